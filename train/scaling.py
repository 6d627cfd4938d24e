"""Settings that suit the hardware, for a recipe that was tuned on two cores."""

import math
from collections.abc import Mapping
from typing import Any

from azero.game.compiled_game import CompiledGame
from azero.game.contract import Game
from azero.game.probe import Probe

from .recipe import Recipe
from .staffing import FEW_CORES, GPU_THREADS
from .suggestions import convolutional_kind

LARGEST_STEP = 4
"""The most that the batch and the window grow."""
GPU_BOARDS = 512
"""For each thread."""
NARROWEST_TO_GROW = 128
"""A dense network below this width is for a game that needs no more."""


def scaled(
    recipe: Recipe, game: Game[Any], has_gpu: bool, cores: int, chosen: Mapping[str, Any]
) -> Recipe:
    """The recipe fitted to the hardware, with the user's `chosen` settings over that.

    `has_gpu` says that self-play has one; `cores` counts those of a cluster too.
    """
    fitted = _fitted(recipe, game, has_gpu, cores)
    if any(key.startswith("network.") for key in chosen):  # a width means nothing in another kind
        fitted = fitted.model_copy(update={"network": recipe.network})
    return fitted.with_settings(chosen)


def _fitted(recipe: Recipe, game: Game[Any], has_gpu: bool, cores: int) -> Recipe:
    if has_gpu and isinstance(game, CompiledGame):
        return recipe.with_settings(_for_a_gpu(recipe, game, min(cores, GPU_THREADS)))
    if cores <= FEW_CORES:
        return recipe
    # Each worker keeps its batch of games, and the learner's threads get more to share.
    positions = min(recipe.selfplay.positions * cores // 2, 10_000_000)
    step = min(LARGEST_STEP, 2 ** int(math.log2(cores / 4)))
    return recipe.with_settings({"selfplay.positions": positions, **_larger_steps(recipe, step)})


def _for_a_gpu(recipe: Recipe, game: Game[Any], threads: int) -> dict[str, Any]:
    """A GPU runs a larger network at little more cost, but only in large batches."""
    if recipe.network.kind == "dense" and recipe.network.width < NARROWEST_TO_GROW:
        return {}
    probe = Probe(game)
    kind = convolutional_kind(probe)
    return {
        "network.kind": kind or "dense",
        "network.width": 64 if kind else 512,
        "network.blocks": 6 if kind else 3,
        "selfplay.parallel_games": GPU_BOARDS,
        "selfplay.positions": threads * GPU_BOARDS * min(round(probe.length), 64),
        **_larger_steps(recipe, LARGEST_STEP),
    }


def _larger_steps(recipe: Recipe, step: int) -> dict[str, Any]:
    return {
        "learner.batch_size": step * recipe.learner.batch_size,
        "replay.window": step * recipe.replay.window,
    }
