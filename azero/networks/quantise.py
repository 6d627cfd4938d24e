"""Static int8 quantisation of an ONNX model, quick enough to repeat for each new set of weights.

We mark tensors with quantise and dequantise nodes, and ONNX Runtime fuses those with the layers
between them into integer kernels. Weights get a scale for each output channel, and activations
one range each, measured on real positions.
"""

from collections import defaultdict
from collections.abc import Mapping
from typing import TypeAlias

import numpy as np
import onnx
from onnx import helper, numpy_helper

from azero.jit import Array

Ranges: TypeAlias = Mapping[str, tuple[float, float]]
"""The least and the greatest value of each activation that is quantised."""


def activations(model: onnx.ModelProto) -> list[str]:
    """The tensors to quantise: those around a layer or a shortcut, but not the heads' outputs."""
    readers = defaultdict(list)
    for node in model.graph.node:
        for name in node.input:
            readers[name].append(node)

    def result(node: onnx.NodeProto) -> str:
        """The node's output, or that of a ReLU after it, which is only a range from 0."""
        following = readers[node.output[0]]
        is_relu = [reader.op_type for reader in following] == ["Relu"]
        return str((following[0] if is_relu else node).output[0])

    layers = _layers(model)
    chosen = {layer.input[0] for layer in layers}
    for layer in layers:
        if layer.op_type == "Conv" or any(n.op_type == "Add" for n in readers[layer.output[0]]):
            chosen.add(result(layer))
    for node in model.graph.node:
        if node.op_type == "Add" and chosen.issuperset(node.input):
            chosen.add(result(node))
    return sorted(chosen - {output.name for output in model.graph.output})


def quantise(model: onnx.ModelProto, ranges: Ranges, weight_limit: int) -> onnx.ModelProto:
    """A copy of `model` with 8-bit activations, and weights of at most `weight_limit` in size."""
    weights = {each.name: numpy_helper.to_array(each) for each in model.graph.initializer}
    layers = {layer.output[0] for layer in _layers(model)}
    builder = _Builder(ranges)
    builder.quantise_activations([each.name for each in model.graph.input])
    for original in model.graph.node:
        node = onnx.NodeProto()
        node.CopyFrom(original)
        if node.output[0] in layers and node.input[0] in ranges:
            builder.quantise_layer(node, weights, weight_limit)
        node.input[:] = [f"{name}/rounded" if name in ranges else name for name in node.input]
        builder.nodes.append(node)
        builder.quantise_activations(list(node.output))
    used = {name for node in builder.nodes for name in node.input}
    kept = [each for each in model.graph.initializer if each.name in used]
    graph = helper.make_graph(
        builder.nodes, "int8", model.graph.input, model.graph.output, kept + builder.constants
    )
    return helper.make_model(graph, ir_version=model.ir_version, opset_imports=model.opset_import)


def _layers(model: onnx.ModelProto) -> list[onnx.NodeProto]:
    """The convolutions and linear layers with stored weights whose first axis is the output's."""
    stored = {each.name for each in model.graph.initializer}
    return [
        node
        for node in model.graph.node
        if stored.issuperset(node.input[1:])
        if node.op_type == "Conv"
        or (node.op_type == "Gemm" and any(a.name == "transB" and a.i for a in node.attribute))
    ]


class _Builder:
    """Collects the nodes and constants of the quantised graph."""

    def __init__(self, ranges: Ranges) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []
        self._ranges = ranges
        self._scales: dict[str, float] = {}

    def quantise_activations(self, names: list[str]) -> None:
        for name in filter(self._ranges.__contains__, names):
            low, high = min(self._ranges[name][0], 0), max(self._ranges[name][1], 1e-6)
            scale = self._scales[name] = (high - low) / 255
            grid = self._grid(name, np.array(scale), np.array(round(-low / scale), np.uint8))
            self.nodes += [
                helper.make_node("QuantizeLinear", [name, *grid], [f"{name}/int"]),
                helper.make_node("DequantizeLinear", [f"{name}/int", *grid], [f"{name}/rounded"]),
            ]

    def quantise_layer(
        self, node: onnx.NodeProto, weights: Mapping[str, Array], limit: int
    ) -> None:
        weight, input_scale = weights[node.input[1]], self._scales[node.input[0]]
        bias = weights[node.input[2]] if len(node.input) > 2 else np.zeros(len(weight))
        scales = np.abs(weight).reshape(len(weight), -1).max(axis=1) / limit
        # Tiny weights must not make the scale so fine that the bias overflows 32 bits.
        scales = np.maximum(scales, np.abs(bias) / input_scale / 2**30 + 1e-12)
        node.input[1:] = [
            self._stored(f"{node.output[0]}/weight", weight, scales, np.int8),
            self._stored(f"{node.output[0]}/bias", bias, scales * input_scale, np.int32),
        ]

    def _stored(self, name: str, array: Array, scales: Array, dtype: type[np.generic]) -> str:
        """Add `array` as integers with a scale for each row, and give the name of its value."""
        rounded = np.rint(array / scales.reshape(-1, *[1] * (array.ndim - 1))).astype(dtype)
        self.constants.append(numpy_helper.from_array(rounded, f"{name}/int"))
        grid = self._grid(name, scales, np.zeros(len(scales), dtype))
        self.nodes.append(
            helper.make_node("DequantizeLinear", [f"{name}/int", *grid], [name], axis=0)
        )
        return name

    def _grid(self, name: str, scale: Array, zero: Array) -> list[str]:
        names = [f"{name}/scale", f"{name}/zero"]
        self.constants += map(numpy_helper.from_array, (scale.astype(np.float32), zero), names)
        return names
