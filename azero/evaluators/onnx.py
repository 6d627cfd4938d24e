"""Inference on the CPU, by ONNX Runtime."""

import functools
import os

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from azero.jit import Array
from azero.networks.graph import INPUT, OUTPUTS
from azero.networks.quantise import Ranges, activations, quantise

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read when the library loads

import onnxruntime

onnxruntime.disable_telemetry_events()  # in case the user's program loaded it first

MAX_PRIOR_ERROR, MAX_VALUE_ERROR = 0.1, 0.04
"""Int8 is used only if it moves the priors (in total variation) and the values by less, on average.
The limit for values is tighter, because search can correct priors but not values."""


class OnnxEvaluator:
    """Runs a model in the calling thread. Several threads may share one.

    With `ranges` from `calibrate` it runs in int8, and otherwise in fp32.
    """

    def __init__(self, model: onnx.ModelProto, ranges: Ranges | None = None) -> None:
        self._model, self.ranges = model, ranges or {}
        self._session = _session(quantise(model, ranges, _weight_limit()) if ranges else model)

    def __call__(self, observations: Array) -> tuple[Array, Array]:
        logits, values = self._session.run(OUTPUTS, {INPUT: observations})
        return logits, values

    def __reduce__(self) -> tuple[object, ...]:
        """Pickle the fp32 model, so that another machine quantises it for its own processor."""
        return OnnxEvaluator, (self._model, self.ranges)


def calibrate(model: onnx.ModelProto, observations: Array, is_legal: Array) -> OnnxEvaluator:
    """An int8 evaluator fitted to `observations`; or an fp32 one, if int8 is too inexact.

    `is_legal` is a mask of each position's actions. Search ignores the logits of the others.
    """
    names = [name for name in activations(model) if name != INPUT]
    probe = onnx.ModelProto()
    probe.CopyFrom(model)
    probe.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names)
    logits, values, *tensors = _session(probe).run(OUTPUTS + names, {INPUT: observations})
    seen = {INPUT: observations, **dict(zip(names, tensors, strict=True))}
    ranges = {
        name: (float(seen[name].min()), float(seen[name].max())) for name in activations(model)
    }
    if np.isfinite(list(ranges.values())).all():
        evaluator = OnnxEvaluator(model, ranges)
        rounded_logits, rounded_values = evaluator(observations)
        priors, rounded_priors = (_softmax(each, is_legal) for each in (logits, rounded_logits))
        policy_error = np.abs(priors - rounded_priors).sum(axis=1).mean() / 2
        value_error = np.abs(values - rounded_values).mean()
        if policy_error < MAX_PRIOR_ERROR and value_error < MAX_VALUE_ERROR:
            return evaluator
    return OnnxEvaluator(model)


def _softmax(logits: Array, is_legal: Array) -> Array:
    logits = np.where(is_legal, logits, -np.inf)
    weights = np.exp(logits - logits.max(axis=1, keepdims=True))
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))


def _session(model: onnx.ModelProto) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.enable_mem_pattern = False  # it plans memory for each batch size, and ours all differ
    options.log_severity_level = 4
    return onnxruntime.InferenceSession(
        model.SerializeToString(), options, providers=["CPUExecutionProvider"]
    )


@functools.cache
def _weight_limit() -> int:
    """The largest int8 weight: 127, or 63 if a trial product saturates (x86 without VNNI)."""
    size = 64
    graph = helper.make_graph(
        [helper.make_node("MatMulInteger", ["x", "w"], ["y"])],
        "saturation",
        [helper.make_tensor_value_info("x", TensorProto.UINT8, [size, size])],
        [helper.make_tensor_value_info("y", TensorProto.INT32, [size, size])],
        [numpy_helper.from_array(np.full((size, size), 127, np.int8), "w")],
    )
    model = helper.make_model(graph, ir_version=10, opset_imports=[helper.make_opsetid("", 20)])
    (product,) = _session(model).run(None, {"x": np.full((size, size), 255, np.uint8)})
    return 127 if (product == size * 255 * 127).all() else 63
