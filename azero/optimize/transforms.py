"""From a loss, which is to be low, to a value, which is to be high."""

import math
from collections.abc import Callable
from typing import TypeAlias

Transform: TypeAlias = Callable[[float], float]


def tanh(scale: float = 1.0, centre: float = 0.0) -> Transform:
    """(1 - tanh(scale * (loss - centre))) / 2"""
    return sigmoid(2 * scale, centre)


def sigmoid(scale: float = 1.0, centre: float = 0.0) -> Transform:
    """1 / (1 + exp(scale * (loss - centre)))"""
    return lambda loss: 1 / (1 + math.exp(min(scale * (loss - centre), 700)))


def negation(scale: float = 1.0, centre: float = 0.0) -> Transform:
    """-scale * (loss - centre)"""
    return lambda loss: scale * (centre - loss)


NAMED = {"sigmoid": sigmoid, "tanh": tanh, "negation": negation}
