"""Settings that suit a game, judged from its sizes and a few random games."""

from typing import Any

from azero.game.compiled_game import CompiledGame
from azero.game.contract import Game, Sizes
from azero.game.probe import Probe

LARGE_BOARD = 100
"""Cells. On larger boards, sharing weights between cells is worth the cost of convolutions."""
MANY_MOVES = 16
"""With so many legal cells it is worth it on any board. With fewer, as in Othello, it is not."""


def suggest_settings(game: Game[Any]) -> dict[str, Any]:
    probe = Probe(game)
    # In a few minutes, many games with a small search teach more than few games with a large one,
    # and Gumbel's targets improve on the prior even then, where PUCT's visit counts do not.
    settings: dict[str, Any] = {
        "selfplay.select": "gumbel",
        "selfplay.simulations": 16,
        "selfplay.exploration": 1.2,
        # Each of Gumbel's targets sharpens the last, until search no longer tries the other moves.
        "selfplay.softness": 1.25,
        "selfplay.opening_moves": min(round(probe.length / 4), 10),
        "play.softness": 1.5,
        "replay.reuse": 2,
        "replay.outcome_weight": 0.9,
        "learner.batch_size": 1024,
        "learner.learning_rate": 0.005,
    }
    if probe.width < MANY_MOVES:
        settings["play.softness"] = 2
    else:
        # A target moves the priors only a little from those that played the game. Among many moves
        # that takes many rounds, so the steps must be bold, and old games soon forgotten.
        settings |= {"selfplay.sharpness": 0.3, "replay.fraction": 0.08}
    if not isinstance(game, CompiledGame):  # positions come slowly
        settings |= {
            "selfplay.positions": 4096,
            "replay.reuse": 3,
            "learner.batch_size": 512,
            "learner.learning_rate": 0.004,
        }
    kind, is_large = convolutional_kind(probe), Sizes.of(game).cells > LARGE_BOARD
    if kind and (is_large or (kind == "board" and probe.width >= MANY_MOVES)):
        settings |= {
            "network.kind": kind,
            "network.width": 16 if is_large and kind == "board" else 32,
            "network.blocks": 3,
            "selfplay.positions": 4096,
            "learner.batch_size": 256,
            "learner.learning_rate": 0.008 if kind == "board" else 0.004,
        }
    if probe.has_chance:
        # Dice leave only small differences between moves. Seeing them takes a larger and greedier
        # search, which also judges the luck of each roll, so that whole returns can be trusted.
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


def convolutional_kind(probe: Probe) -> str | None:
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
