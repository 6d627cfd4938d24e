"""Ready-made opponents for people."""

from typing import Any

from azero.game.contract import Game
from azero.networks.finding import find_checkpoint

# Each with a trained network, and without one.
LEVELS = {
    "easy": ("mcts:sims=50", "mcts:sims=50"),
    "medium": ("az:sims=0", "mcts:seconds=0.02"),
    "hard": ("az", "mcts:seconds=0.5"),
    "max": ("az:seconds=2", "mcts:seconds=3"),
}
DEFAULT_LEVEL = "hard"


def opponent_for(game: Game[Any], level: str = DEFAULT_LEVEL) -> str:
    """The spec of the agent that plays a game at a level."""
    return LEVELS[level][find_checkpoint(game) is None]
