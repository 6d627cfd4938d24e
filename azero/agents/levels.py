"""Ready-made opponents for people."""

from pathlib import Path
from typing import Any

from azero.errors import AzeroError, OtherGame, warn_once
from azero.game.contract import Game
from azero.networks.checkpoint import Checkpoint
from azero.networks.finding import LATEST, find_checkpoint
from azero.specs import split_spec

# Each with a trained network, and without one.
LEVELS = {
    "easy": ("mcts:sims=50", "mcts:sims=50"),
    "medium": ("az:sims=0", "mcts:seconds=0.02"),
    "hard": ("az", "mcts:seconds=0.5"),
    "max": ("az:seconds=2", "mcts:seconds=3"),
}
DEFAULT_LEVEL = "hard"

_fitting: dict[object, bool] = {}
"""Finding out takes a thousand moves, and the browser asks before each analysis."""


def opponent_for(game: Game[Any], level: str = DEFAULT_LEVEL) -> str:
    """The spec of the agent that plays a game at a level."""
    return LEVELS[level][not _has_network(game)]


def _has_network(game: Game[Any]) -> bool:
    """A designer who has just changed the rules wants to play them, trained or not."""
    if (path := find_checkpoint(game)) is None or game.source is None:
        return path is not None
    key = type(game), game.spec, path.resolve(), (path / LATEST).stat().st_mtime_ns
    if key not in _fitting:
        _fitting[key] = _fits(path, game)
    return _fitting[key]


def _fits(path: Path, game: Game[Any]) -> bool:
    try:
        Checkpoint.load(path, game)
    except OtherGame:
        warn_once(f"The agent in {path} was trained on other rules, so rollout MCTS plays.")
        return False
    return True


def baseline_for(name: str, level: str) -> str:
    """The spec of a planner with the budget that a level gives to a search without a network."""
    return f"{name}:{split_spec(LEVELS[level][1])[1]}"


def require_seating(game: Game[Any], agent: str | None, level: str | None, seat: int) -> None:
    """Refuse options of `azero play` that make no game."""
    if agent and level:
        raise AzeroError("give --agent or --level, not both")
    if not 0 <= seat <= game.seats:
        raise AzeroError(
            f"{game.spec} has no seat {seat}; choose from 1 to {game.seats}, or 0 to watch"
        )
