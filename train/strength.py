"""Strength during training, against opponents that never change."""

from typing import Any

from azero.agents.searching import AlphaZero, RolloutMCTS
from azero.arena.comparison import compare
from azero.evaluators import Evaluator
from azero.game.contract import Game

from .recipe import Strength
from .report import STRENGTH


def measure_strength(
    game: Game[Any], evaluator: Evaluator, recipe: Strength, workers: int
) -> dict[str, float]:
    """The score against rollout MCTS at each budget, on the same openings every time."""
    agent = AlphaZero(game, evaluator, sims=recipe.simulations)
    agent.parallel = workers > 1
    scores = {}
    for sims in recipe.opponents:
        result = compare(
            game, [agent, RolloutMCTS(game, sims=sims)], games=recipe.games, workers=workers
        )
        scores[f"{STRENGTH}{sims}"] = result.pairs[0].score
    return scores
