"""Turning the learner's weights into evaluators that the workers can run."""

import copy
from collections.abc import Callable, Mapping
from typing import TypeAlias

from torch import nn

from azero.evaluators import Evaluator
from azero.evaluators.device import Device
from azero.evaluators.export import export_graph
from azero.evaluators.onnx import OnnxEvaluator, calibrate
from azero.evaluators.scaled import with_scaling
from azero.evaluators.torch import torch_evaluator
from azero.jit import Array
from azero.networks.graph import with_weights
from azero.networks.modules import load_weights
from azero.networks.quantise import Ranges
from azero.networks.scaling import InputScaling
from azero.storage import group

from ..weights import WeightsVersion

Examples: TypeAlias = Callable[[], tuple[Array, Array]]
"""Gives the observations of some real positions, and a mask of their legal actions."""


class Publisher:
    """On the CPU a network runs in ONNX Runtime, from a graph that is exported only once. On a
    GPU it runs in torch, and so does a network that does not export."""

    def __init__(self, network: nn.Module, shape: tuple[int, ...], device: Device) -> None:
        """`device` is where the workers evaluate."""
        self._network, self._device = copy.deepcopy(network), device
        self.graph = export_graph(network, shape)
        self._uses_onnx = self.graph is not None and device.type == "cpu"
        self._torch_evaluator: Evaluator | None = None

    def publish(
        self, weights: dict[str, Array], scaling: InputScaling | None, examples: Examples
    ) -> WeightsVersion:
        if not self._uses_onnx:
            return self._version(weights, {}, scaling)
        evaluator = self._calibrated(weights, scaling, examples)
        return WeightsVersion(with_scaling(evaluator, scaling), weights, evaluator.ranges, scaling)

    def int8_ranges(self, version: WeightsVersion, examples: Examples) -> Ranges:
        """For a checkpoint. Self-play on a GPU has no use for them, so they are found only now."""
        if self._uses_onnx or self.graph is None:
            return version.ranges
        return self._calibrated(version.weights, version.scaling, examples).ranges

    def load(self, arrays: Mapping[str, Array]) -> WeightsVersion:
        ranges = {name: (pair[0], pair[1]) for name, pair in group("ranges", arrays).items()}
        return self._version(group("weights", arrays), ranges, InputScaling.from_arrays(arrays))

    def _calibrated(
        self, weights: dict[str, Array], scaling: InputScaling | None, examples: Examples
    ) -> OnnxEvaluator:
        observations, is_legal = examples()
        inputs = scaling(observations) if scaling else observations
        return calibrate(with_weights(self.graph or b"", weights), inputs, is_legal)

    def _version(
        self, weights: dict[str, Array], ranges: Ranges, scaling: InputScaling | None
    ) -> WeightsVersion:
        evaluator: Evaluator
        if self._uses_onnx:
            evaluator = OnnxEvaluator(with_weights(self.graph or b"", weights), ranges)
        else:
            load_weights(self._network, weights)
            evaluator = torch_evaluator(self._network, self._device, self._torch_evaluator)
            self._torch_evaluator = evaluator
        return WeightsVersion(with_scaling(evaluator, scaling), weights, ranges, scaling)
