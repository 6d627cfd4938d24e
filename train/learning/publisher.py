"""Turning the learner's weights into evaluators that the workers can run."""

import copy
from collections.abc import Mapping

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
from azero.storage import group

from ..weights import WeightsVersion


class Publisher:
    """On the CPU a network runs in ONNX Runtime, from a graph that is exported only once. On a
    GPU it runs in torch, and so does a network that does not export."""

    def __init__(self, network: nn.Module, shape: tuple[int, ...], device: torch.device) -> None:
        """`device` is where the workers evaluate."""
        self._network, self._device = copy.deepcopy(network), device
        self.graph = export_graph(network, shape)
        self._torch_evaluator: Evaluator | None = None

    def publish(self, weights: dict[str, Array], observations: Array) -> WeightsVersion:
        """These weights, ready to run, with int8 calibrated on `observations`."""
        if self.graph is None:
            return self._version(weights, {})
        calibrated = calibrate(with_weights(self.graph, weights), observations)
        if self._device.type == "cpu":
            return WeightsVersion(weights, calibrated.ranges, calibrated)
        return self._version(weights, calibrated.ranges)

    def load(self, arrays: Mapping[str, Array]) -> WeightsVersion:
        ranges = {name: (pair[0], pair[1]) for name, pair in group("ranges", arrays).items()}
        return self._version(group("weights", arrays), ranges)

    def _version(self, weights: dict[str, Array], ranges: Ranges) -> WeightsVersion:
        if self.graph and self._device.type == "cpu":
            model = with_weights(self.graph, weights)
            return WeightsVersion(weights, ranges, OnnxEvaluator(model, ranges))
        load_weights(self._network, weights)
        self._torch_evaluator = torch_evaluator(self._network, self._device, self._torch_evaluator)
        return WeightsVersion(weights, ranges, self._torch_evaluator)
