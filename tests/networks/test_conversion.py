from collections import Counter

import numpy as np
import onnx
import pytest
import torch
from torch import nn

import azero
from azero.evaluators import onnx as onnx_evaluator
from azero.evaluators.device import CPU
from azero.evaluators.export import export_graph
from azero.evaluators.loading import load_evaluator
from azero.evaluators.onnx import calibrate
from azero.evaluators.torch import TorchEvaluator, find_device
from azero.game.contract import Sizes
from azero.game.probe import Probe
from azero.networks.checkpoint import Checkpoint
from azero.networks.graph import with_weights
from azero.networks.modules import build_module, load_weights, weights_of
from azero.networks.quantise import quantise


@pytest.fixture(scope="module")
def observations(connect4):
    return Probe(connect4).observations()


@pytest.fixture(scope="module", params=["dense", "conv"])
def checkpoint(request, connect4, tiny, tmp_path_factory):
    settings = tiny | {"network.kind": request.param, "network.width": 16}
    run = azero.train.train(
        connect4, iterations=10, out=tmp_path_factory.mktemp("run"), settings=settings
    )
    return Checkpoint.load(run.checkpoint, connect4)


def in_torch(checkpoint, game, device=CPU):
    module = build_module(Sizes.of(game), checkpoint.header.architecture)
    load_weights(module, checkpoint.weights)
    return TorchEvaluator(module, device)


@pytest.mark.parametrize(("precision", "limit"), [("fp32", None), ("int8", 127), ("int8", 63)])
def test_after_training_torch_and_onnx_runtime_agree(
    checkpoint, connect4, observations, precision, limit, monkeypatch
):
    if limit == 63:
        monkeypatch.setattr(onnx_evaluator, "_weight_limit", lambda: 63)
    evaluator = load_evaluator(checkpoint, Sizes.of(connect4), precision)
    assert bool(evaluator.ranges) == (precision == "int8")
    for ours, expected in zip(
        evaluator(observations), in_torch(checkpoint, connect4)(observations), strict=True
    ):
        error = np.abs(ours - expected).mean() / expected.std()
        assert error < (1e-5 if precision == "fp32" else 0.05)


def test_a_position_scores_the_same_alone_and_in_a_batch(checkpoint, connect4, observations):
    evaluator = load_evaluator(checkpoint, Sizes.of(connect4))
    for alone, together in zip(evaluator(observations[7:8]), evaluator(observations), strict=True):
        assert alone[0] == pytest.approx(together[7], abs=1e-6)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
def test_a_gpu_agrees_with_the_cpu(checkpoint, connect4, observations):
    on_gpu = load_evaluator(checkpoint, Sizes.of(connect4), device="cuda")(observations)
    for ours, expected in zip(on_gpu, in_torch(checkpoint, connect4)(observations), strict=True):
        assert ours == pytest.approx(expected, abs=2e-2)


def test_a_missing_device_is_a_clear_error(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert find_device("auto") == CPU
    with pytest.raises(azero.AzeroError, match="no cuda device"):
        find_device("cuda")


class Spiky(nn.Module):
    """One feature dwarfs the others, so 8 bits would round those away."""

    def __init__(self):
        super().__init__()
        self.first, self.second = nn.Linear(210, 16), nn.Linear(16, 9)
        with torch.no_grad():
            self.first.bias[0], self.second.weight[:, 0] = 1e4, 0
            self.second.weight *= 20

    def forward(self, x):
        y = self.second(self.first(x.flatten(1)).relu())
        return y[:, :7], y[:, 7:].tanh()


def test_int8_is_not_used_where_it_would_be_wrong(observations):
    module, observations = Spiky(), observations[:, :5].copy()
    model = with_weights(export_graph(module, (5, 6, 7)), weights_of(module))
    logits, _ = calibrate(model, observations, np.ones((len(observations), 7), bool))(observations)
    assert logits == pytest.approx(TorchEvaluator(module, CPU)(observations)[0], abs=1e-3)


class Lopsided(Spiky):
    """The first logit is huge. Int8 keeps it, and spoils the others."""

    def forward(self, x):
        logits, values = super().forward(x)
        return logits + torch.tensor([100.0, 0, 0, 0, 0, 0, 0]), 0 * values


@pytest.mark.parametrize("first_is_legal", [True, False])
def test_int8_is_judged_by_the_priors_of_legal_moves_only(observations, first_is_legal):
    torch.manual_seed(0)
    module, observations = Lopsided(), observations[:, :5].copy()
    model = with_weights(export_graph(module, (5, 6, 7)), weights_of(module))
    is_legal = np.tile([first_is_legal] + [True] * 6, (len(observations), 1))
    assert bool(calibrate(model, observations, is_legal).ranges) == first_is_legal


def test_every_layer_of_an_int8_network_is_fused_into_an_integer_kernel(checkpoint, tmp_path):
    """If ONNX Runtime does not recognise the pattern, it gives the same outputs, but slowly."""
    model = with_weights(checkpoint.graph, checkpoint.weights)
    options = onnx_evaluator.onnxruntime.SessionOptions()
    options.optimized_model_filepath, options.log_severity_level = str(tmp_path / "fused.onnx"), 4
    quantised = quantise(model, checkpoint.header.ranges, 127).SerializeToString()
    onnx_evaluator.onnxruntime.InferenceSession(quantised, options, ["CPUExecutionProvider"])
    before, after = (
        Counter(node.op_type for node in each.graph.node)
        for each in (model, onnx.load(tmp_path / "fused.onnx"))
    )
    assert before["Gemm"] + before["Conv"] >= 5
    assert (after["QGemm"], after["QLinearConv"]) == (before["Gemm"], before["Conv"])
    assert (after["QLinearAdd"], after["Relu"]) == (before["Add"], 0)


def test_the_graph_holds_no_paths(checkpoint):
    assert b".py" not in checkpoint.graph
