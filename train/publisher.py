"""Turning the learner's weights into evaluators that the workers can run."""

import copy
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import torch
from torch import nn

from azero.evaluators import Evaluator
from azero.evaluators.onnx import OnnxEvaluator, calibrate
from azero.evaluators.torch import torch_evaluator
from azero.jit import Array
from azero.networks.export import export_graph
from azero.networks.graph import with_weights
from azero.networks.modules import load_weights
from azero.networks.quantise import Ranges
from azero.storage import group, prefixed


class Edition(NamedTuple):
    """One set of weights, and the ranges with which it runs in int8."""

    weights: dict[str, Array]
    ranges: Ranges

    def arrays(self) -> dict[str, Array]:
        ranges = {name: np.array(pair) for name, pair in self.ranges.items()}
        return prefixed("weights", self.weights) | prefixed("ranges", ranges)

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> "Edition":
        ranges = {name: (pair[0], pair[1]) for name, pair in group("ranges", arrays).items()}
        return cls(group("weights", arrays), ranges)


class Publisher:
    """The graph is exported once. On the CPU it runs in ONNX Runtime, and otherwise in torch."""

    def __init__(self, module: nn.Module, shape: tuple[int, ...], device: torch.device | None):
        """`device` is the learner's, where the workers share it."""
        self._twin, self._shares_device = copy.deepcopy(module), device is not None
        self._device = device or torch.device("cpu")
        self.graph = export_graph(module, shape)
        self.evaluator = torch_evaluator(self._twin, self._device)
        """Of the latest edition."""

    def publish(self, weights: dict[str, Array], observations: Array) -> Edition:
        """Make these weights the latest, with int8 fitted to `observations`."""
        fitted = calibrate(with_weights(self.graph, weights), observations) if self.graph else None
        edition = Edition(weights, fitted.ranges if fitted else {})
        self.evaluator = fitted if fitted and not self._shares_device else self.run(edition)
        return edition

    def run(self, edition: Edition) -> Evaluator:
        if self.graph and not self._shares_device:
            return OnnxEvaluator(with_weights(self.graph, edition.weights), edition.ranges)
        load_weights(self._twin, edition.weights)
        return torch_evaluator(self._twin, self._device, self.evaluator)
