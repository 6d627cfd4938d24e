"""Picking among values with some randomness, for whatever keeps the values: a tree or a table."""

import math

from azero.jit import Array, inline
from azero.jit.random import below, pick, uniform
from azero.search.settings import EPSILON_GREEDY


@inline
def dither(values: Array, rule: int, exploration: float, stream: Array) -> int:
    """An index, by epsilon-greedy or by softmax. `values` may be overwritten."""
    if rule == EPSILON_GREEDY and uniform(stream) < exploration:
        return below(stream, len(values))
    best, ties = -math.inf, 0
    for value in values:
        best = max(best, value)
    if rule != EPSILON_GREEDY and exploration > 0:
        for index in range(len(values)):
            values[index] = math.exp((values[index] - best) / exploration)
        return pick(values, uniform(stream))
    for value in values:
        ties += value == best
    skip = below(stream, ties) if ties > 1 else 0
    for index in range(len(values)):
        skip -= values[index] == best
        if skip < 0:
            return index
    return 0
