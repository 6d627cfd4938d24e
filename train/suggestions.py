"""Settings that suit a game, judged from its sizes alone."""

import math
from statistics import fmean
from typing import Any

from azero.game.contract import CHANCE, Game
from azero.game.identity import probe_positions, typical_length
from azero.game.rules import CompiledGame

LARGEST_DENSE_BOARD = 100
"""Cells. On larger boards, sharing weights between cells is worth the cost of convolutions."""
FEW_CHOICES = 12


def suggest_settings(game: Game[Any]) -> dict[str, Any]:
    shape, positions = game.observation_shape, list(probe_positions(game))
    choices = fmean([len(p.legal) for p in positions if p.seat >= 0] or [1])
    settings: dict[str, Any] = {
        "network.width": 128 if math.prod(shape) <= 128 else 256,
        "selfplay.opening_moves": min(round(typical_length(game) / 4), 10),
        "selfplay.positions": 16384,
        "learner.batch_size": 1024,
        "learner.learning_rate": 0.005,
    }
    is_convolutional = len(shape) == 3 and shape[1] * shape[2] > LARGEST_DENSE_BOARD
    if is_convolutional:
        settings |= {"network.kind": "conv", "network.width": 32, "network.blocks": 3}
    if is_convolutional or not isinstance(game, CompiledGame):  # positions come slowly
        settings |= {
            "selfplay.positions": 2048,
            "selfplay.simulations": 32,
            "learner.batch_size": 256,
            "learner.learning_rate": 0.003,
        }
    if choices > FEW_CHOICES:  # PUCT's visit counts say little with so few simulations to each
        settings |= {"selfplay.select": "gumbel", "selfplay.simulations": 32}
    if any(position.seat == CHANCE for position in positions):  # outcomes are mostly luck
        settings["replay.outcome_weight"] = 0.5
    return settings
