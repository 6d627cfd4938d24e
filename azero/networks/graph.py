"""A network's ONNX graph is stored without weights. This puts them back."""

from collections.abc import Mapping

import onnx
from onnx import numpy_helper

from azero.jit import Array

INPUT = "observations"
OUTPUTS = ["logits", "values"]


def with_weights(graph: bytes, weights: Mapping[str, Array]) -> onnx.ModelProto:
    """The graph with these weights, as an fp32 model."""
    model = onnx.load_from_string(graph)
    used = {name for node in model.graph.node for name in node.input}
    model.graph.initializer.extend(
        numpy_helper.from_array(array, name) for name, array in weights.items() if name in used
    )
    return model
