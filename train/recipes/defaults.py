"""The settings that the user leaves open.

Each layer overrides the one before: the schema's defaults, what suits the game, a built-in game's
TOML file, what suits the hardware, and last the user's own settings.
"""

import json
import math
import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from azero.game.compiled_game import CompiledGame
from azero.game.contract import Sizes, is_built_in
from azero.game.probe import Probe

from .schema import Recipe, SelfPlay, read_settings

DEFAULT_MINUTES, DYNA2_MINUTES = 5.0, 1.0
LARGE_BOARD = 100
"""Cells. On larger boards, sharing weights between cells is worth the cost of convolutions."""
MANY_MOVES = 16
"""With at least this many legal cells, convolutions are worth their cost on any board."""
FEW_CORES = 3
"""With at most this many cores, self-play and learning alternate. It is also the largest pool
of threads on a CPU; larger pools use processes."""
GPU_THREADS = 8
"""Enough workers to keep a GPU busy. More would only make the batches smaller."""
GPU_BOARDS = 512
"""The games that each of them plays at once."""
MAX_GROWTH = 4
"""The most by which larger hardware multiplies the batch and the window."""
SMALL_NETWORK = 128
"""A dense network below this width is for a game that needs no more, even on a GPU."""


def gpu_workers(cores: int) -> int:
    """How many self-play threads share a GPU. One core is left to the learner."""
    return max(1, min(cores - 1, GPU_THREADS))


def default_recipe(probe: Probe, agent: object = "az") -> Recipe:
    """The recipe for a game on two cores."""
    if agent == "dyna2":
        return Recipe(minutes=DYNA2_MINUTES)
    game, recipe = probe.game, Recipe(minutes=DEFAULT_MINUTES).with_settings(_for_the_game(probe))
    path = Path(__file__).with_name(f"{game.name}.toml")
    if is_built_in(game) and path.is_file():
        return recipe.with_settings(read_settings(path))
    return recipe


def recipe_for_hardware(
    probe: Probe, has_gpu: bool, cores: int, chosen: Mapping[str, Any]
) -> Recipe:
    """The default recipe fitted to the hardware, with the user's `chosen` settings over that.

    `has_gpu` says that self-play has one. `cores` counts those of a cluster too.
    """
    recipe, settings = default_recipe(probe), {}
    if has_gpu and isinstance(probe.game, CompiledGame):
        settings = _for_a_gpu(recipe, probe, gpu_workers(cores))
    elif cores > FEW_CORES:  # each worker keeps its number of games, and the learner gets more
        settings = _larger_steps(recipe, min(MAX_GROWTH, 2 ** int(math.log2(cores / 4))))
        settings["selfplay.positions"] = min(recipe.selfplay.positions * cores // 2, 10_000_000)
    if any(key.startswith("network.") for key in chosen):  # a width means nothing in another kind
        settings = {key: value for key, value in settings.items() if not key.startswith("network.")}
    return recipe.with_settings(settings).with_settings(chosen)


def command_for(probe: Probe, recipe: Recipe) -> str:
    """The command that trains by `recipe` on two cores."""
    words = ["azero", "train", probe.game.spec, *["--agent", "dyna2"] * (recipe.agent == "dyna2")]
    budget = f"minutes {recipe.minutes:g}" if recipe.minutes else f"iterations {recipe.iterations}"
    words += f"--{budget} --seed {recipe.seed}".split()
    if is_custom := recipe.network.kind == "custom":
        words += "--network", f"YOUR_FILE.py:{recipe.network.name}"  # a checkpoint names no file
    for key, (_, value) in default_recipe(probe, recipe.agent).differences(recipe).items():
        if "." in key and not (is_custom and key.startswith("network.")):
            words += "--set", f"{key}={value if isinstance(value, str) else json.dumps(value)}"
    return shlex.join(words)


def _for_a_gpu(recipe: Recipe, probe: Probe, threads: int) -> dict[str, Any]:
    """A GPU runs a larger network at little more cost, but only in large batches."""
    if recipe.network.kind == "dense" and recipe.network.width < SMALL_NETWORK:
        return {}
    kind = _convolutional_kind(probe)
    return {
        "network.kind": kind or "dense",
        "network.width": 64 if kind else 512,
        "network.blocks": 6 if kind else 3,
        "selfplay.parallel_games": GPU_BOARDS,
        "selfplay.positions": threads * GPU_BOARDS * min(round(probe.length), 64),
        **_larger_steps(recipe, MAX_GROWTH),
    }


def _larger_steps(recipe: Recipe, factor: int) -> dict[str, Any]:
    return {
        "learner.batch_size": factor * recipe.learner.batch_size,
        "replay.window": factor * recipe.replay.window,
    }


def _for_the_game(probe: Probe) -> dict[str, Any]:
    game = probe.game
    opening_moves = min(round(probe.length / 4), SelfPlay().opening_moves)
    settings: dict[str, Any] = {"selfplay.opening_moves": opening_moves}
    if probe.width >= MANY_MOVES:
        # A target moves the priors only a little from those that played the game. With many moves
        # that takes many iterations, so targets must be sharper and old games be dropped sooner.
        settings |= {"selfplay.sharpness": 0.3, "replay.fraction": 0.08, "play.softness": 1.5}
    if not isinstance(game, CompiledGame):  # positions come slowly
        settings |= {
            "selfplay.positions": 4096,
            "replay.reuse": 3,
            "learner.batch_size": 512,
            "learner.learning_rate": 0.004,
        }
    kind, is_large = _convolutional_kind(probe), Sizes.of(game).cells > LARGE_BOARD
    if kind and (is_large or (kind == "board" and probe.width >= MANY_MOVES)):
        settings |= {
            "network.kind": kind,
            "network.width": 16 if is_large and kind == "board" else 32,
            "network.blocks": 3,
            "selfplay.positions": 4096,
            "learner.batch_size": 256,
            "learner.learning_rate": 0.008 if kind == "board" else 0.004,
        }
    if game.maximises_points:
        # Their values differ little, so the value loss is small beside the policy loss. They are
        # often long, and with a lower λ the final points take too long to reach the first moves.
        settings |= {"learner.value_weight": 50, "replay.outcome_weight": 0.98}
    elif probe.has_chance:
        # With dice, moves differ little in value, so search more and explore less. A larger search
        # also estimates the luck of each roll, so returns are less noisy, and λ can be higher.
        settings |= {
            "selfplay.select": "puct",
            "selfplay.simulations": 48,
            "selfplay.exploration": 0.3,
            "selfplay.softness": 1,
            "selfplay.temperature": 0.3,
            "play.softness": 1,
            "replay.reuse": 3,
            "replay.outcome_weight": 0.95,
        }
    return settings


def _convolutional_kind(probe: Probe) -> str | None:
    """`board` where the first actions are the cells of the observation, `conv` for other planes."""
    game = probe.game
    shape, grid = game.observation_shape, game.grid
    if len(shape) != 3:
        return None
    if grid is None or (grid.rows, grid.columns) != shape[1:] or game.actions < grid.size:
        return "conv"
    cells_are_actions = all(
        game.cell_of(position.state, action) == (action if action < grid.size else None)
        for position in probe.positions[:50]
        if position.seat == 0  # another seat may see the board turned
        for action in position.legal
    )
    return "board" if cells_are_actions else "conv"
