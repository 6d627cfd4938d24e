"""Choosing how to run a checkpoint."""

from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from azero.errors import AzeroError, summary
from azero.evaluators import Evaluator
from azero.evaluators.scaled import with_scaling
from azero.game.contract import Game, Sizes
from azero.networks.checkpoint import Checkpoint
from azero.networks.finding import require_checkpoint

if TYPE_CHECKING:
    from azero.networks.modules import NetworkFactory


def trained_evaluator(game: Game[Any], checkpoint: Path | None) -> Evaluator:
    """The network in a checkpoint; without one, the network that `az` would use."""
    return load_evaluator(
        Checkpoint.load(require_checkpoint(game, checkpoint), game), Sizes.of(game)
    )


def load_evaluator(
    checkpoint: Checkpoint,
    sizes: Sizes,
    precision: Literal["int8", "fp32"] = "int8",
    device: str = "cpu",
    network: "str | NetworkFactory | None" = None,
) -> Evaluator:
    """ONNX Runtime on the CPU. Torch elsewhere. Only the one that is needed is imported."""
    if device == "auto":
        from azero.evaluators.torch import find_device

        device = find_device(device).type
    if checkpoint.graph is not None and device == "cpu":
        from azero.evaluators.onnx import OnnxEvaluator
        from azero.networks.graph import with_weights

        ranges = checkpoint.header.ranges if precision == "int8" else None
        try:
            model = with_weights(checkpoint.graph, checkpoint.weights)
            evaluator = with_scaling(OnnxEvaluator(model, ranges), checkpoint.scaling)
            outputs = evaluator(np.zeros((1, *sizes.observation_shape), np.float32))
            if list(map(np.shape, outputs)) != [(1, sizes.actions), (1, sizes.seats)]:
                raise ValueError("its outputs do not fit the game")
            return evaluator
        except Exception as error:  # the errors of protobuf and ONNX Runtime share no other base
            raise AzeroError(f"the checkpoint's graph is damaged ({summary(error)})") from error

    from azero.evaluators.torch import find_device, torch_evaluator
    from azero.networks.modules import build_module, find_factory, load_weights

    factory = None if network is None else find_factory(network)
    module = build_module(sizes, checkpoint.header.architecture, factory)
    load_weights(module, checkpoint.weights)
    return with_scaling(torch_evaluator(module, find_device(device)), checkpoint.scaling)
