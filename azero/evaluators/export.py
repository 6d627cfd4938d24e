"""Exporting a torch module to an ONNX graph, once; its weights are swapped in afterwards."""

import contextlib
import copy
import hashlib
import inspect
import io
import logging
import sys
import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
import onnx
import torch
from torch import nn

from azero.errors import summary
from azero.evaluators.onnx import OnnxEvaluator
from azero.jit.cache import cache_folder, keep
from azero.networks import towers
from azero.networks.graph import INPUT, OUTPUTS, with_weights
from azero.networks.modules import weights_of


def export_graph(module: nn.Module, observation_shape: tuple[int, ...]) -> bytes | None:
    """The module's graph without its weights, or None if no graph gives the module's outputs."""
    trial = copy.deepcopy(module).cpu().eval()
    random = torch.Generator().manual_seed(0)
    observations = torch.rand(5, *observation_shape, generator=random)
    try:
        graph = _cached_graph(trial, observations[:2])
        # Check the graph with other weights and another batch size than it was traced with.
        with torch.no_grad():
            for parameter in trial.parameters():
                parameter.add_(torch.randn(parameter.shape, generator=random), alpha=0.01)
            expected = trial(observations)
        actual = OnnxEvaluator(with_weights(graph, weights_of(trial)))(observations.numpy())
        for ours, theirs in zip(actual, expected, strict=True):
            if not np.allclose(ours, theirs.numpy(), rtol=1e-2, atol=1e-3):
                raise ValueError("the exported graph gives different outputs")
    except Exception as error:
        logging.getLogger("azero").warning(
            "The network does not export to ONNX, so torch will run it, more slowly (%s).",
            summary(error.__cause__ or error),
        )
        return None
    return graph


def _cached_graph(module: nn.Module, example: torch.Tensor) -> bytes:
    """Exporting takes seconds, so the graphs of the built-in networks are cached on disk."""
    if type(module).__module__ != towers.__name__:
        return _traced_graph(module, example)
    code = [inspect.getsource(each) for each in (towers, sys.modules[__name__])]
    key = repr([module, module.sizes, code, torch.__version__]).encode()
    path = cache_folder() / f"graph-{hashlib.sha256(key).hexdigest()[:20]}"
    with contextlib.suppress(OSError):
        return path.read_bytes()
    keep(path, graph := _traced_graph(module, example))
    return graph


def _traced_graph(module: nn.Module, example: torch.Tensor) -> bytes:
    with _silence():
        program = torch.onnx.export(
            module,
            (example,),
            input_names=[INPUT],
            output_names=OUTPUTS,
            dynamic_shapes=({0: torch.export.Dim("batch")},),
            optimize=False,  # it would fold the present weights into constants
            verbose=False,
        )
    assert program is not None
    return _stripped(program.model_proto, set(module.state_dict()))


def _stripped(model: onnx.ModelProto, weights: set[str]) -> bytes:
    """A model without its weights, or the exporter's notes, which hold paths of this machine."""
    graph = model.graph
    for initializer in [each for each in graph.initializer if each.name in weights]:
        graph.initializer.remove(initializer)
    del graph.value_info[:]
    parts: list[Any] = [model, graph, *graph.node, *graph.input, *graph.output, *graph.initializer]
    for part in parts:
        part.ClearField("metadata_props")
        part.ClearField("doc_string")
    return bytes(model.SerializeToString())


@contextlib.contextmanager
def _silence() -> Iterator[None]:
    """Torch's exporter writes progress to the log, to warnings and to stderr."""
    disabled = logging.root.manager.disable
    logging.disable()
    try:
        with warnings.catch_warnings(action="ignore"), contextlib.redirect_stderr(io.StringIO()):
            yield
    finally:
        logging.disable(disabled)
