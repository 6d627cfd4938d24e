"""Choosing how to run a checkpoint."""

from typing import TYPE_CHECKING, Literal

from azero.errors import AzeroError, summary
from azero.evaluators import Evaluator
from azero.evaluators.onnx import OnnxEvaluator
from azero.game.contract import Sizes
from azero.networks.checkpoint import Checkpoint
from azero.networks.graph import with_weights

if TYPE_CHECKING:
    from azero.networks.modules import NetworkFactory


def load_evaluator(
    checkpoint: Checkpoint,
    sizes: Sizes,
    precision: Literal["int8", "fp32"] = "int8",
    device: str = "cpu",
    network: "str | NetworkFactory | None" = None,
) -> Evaluator:
    """ONNX Runtime on the CPU. Torch, which is slow to import, only where it is needed."""
    if checkpoint.graph is not None and device == "cpu":
        ranges = checkpoint.header.ranges if precision == "int8" else None
        try:
            return OnnxEvaluator(with_weights(checkpoint.graph, checkpoint.weights), ranges)
        except Exception as error:  # the errors of protobuf and ONNX Runtime share no other base
            raise AzeroError(f"the checkpoint's graph is damaged ({summary(error)})") from error

    from azero.evaluators.torch import TorchEvaluator, find_device
    from azero.networks.modules import build_module, find_factory, load_weights

    factory = None if network is None else find_factory(network)
    module = build_module(sizes, checkpoint.header.architecture, factory)
    load_weights(module, checkpoint.weights)
    return TorchEvaluator(module, find_device(device))
