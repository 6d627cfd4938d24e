"""Levels of strength for playing against people.

All levels of a game use the same search and the same evaluator. A higher level runs more
simulations and makes fewer random moves, so the order does not depend on how well the network was
trained, or on how fast the rules are.
"""

from pathlib import Path
from typing import Any, Literal, NamedTuple

from azero.errors import AzeroError, OtherGame, unknown, warn_once
from azero.game.contract import Game
from azero.networks.checkpoint import Checkpoint
from azero.networks.finding import LATEST, find_checkpoint
from azero.search.settings import Budget

LevelName = Literal["easy", "medium", "hard", "max"]


class Level(NamedTuple):
    with_network: Budget
    with_rollouts: Budget
    random_moves: float = 0.0
    """With a network: the share of moves that are drawn at random, since even a few simulations
    of a good network beat most people."""


LEVELS = {
    "easy": Level(Budget(4), Budget(16), random_moves=0.4),
    "medium": Level(Budget(40), Budget(seconds=0.02, min_simulations=64), random_moves=0.1),
    "hard": Level(Budget(600), Budget(seconds=0.5, min_simulations=200)),
    "max": Level(Budget(seconds=2, min_simulations=2400), Budget(seconds=3, min_simulations=600)),
}
DEFAULT_LEVEL = "hard"

_fitting: dict[object, bool] = {}
"""Whether a run fits a game. Finding out takes a thousand moves, and the browser asks often."""


def opponent_for(game: Game[Any], level: str = DEFAULT_LEVEL) -> str:
    """The spec of the agent that plays a game at a level: `az` if it has a network, else `mcts`."""
    return spec_at_level("az" if _has_network(game) else "mcts", level)


def spec_at_level(name: str, level: str) -> str:
    """The spec of the agent `name` at a level."""
    if level not in LEVELS:
        raise unknown("level", level, LEVELS)
    return f"{name}:level={level}"


def choose_budget(
    sims: int | None, seconds: float | None, level: str | None, *, has_network: bool = False
) -> Budget:
    """The budget of an agent that was given one of these options, or none."""
    if level is None:
        return Budget.of(sims, seconds, default=600 if has_network else 1000)
    if sims is not None or seconds is not None:
        raise AzeroError("a level sets the budget, so give it without sims or seconds")
    return LEVELS[level].with_network if has_network else LEVELS[level].with_rollouts


def _has_network(game: Game[Any]) -> bool:
    """Whether a network fits the game. One that was trained on older rules counts as none."""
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


def require_seating(game: Game[Any], agent: str | None, level: str | None, seat: int) -> None:
    """Refuse options of `azero play` that conflict, or that name a seat which does not exist."""
    if agent and level:
        raise AzeroError("give --agent or --level, not both")
    if not 0 <= seat <= game.seats:
        raise AzeroError(
            f"{game.spec} has no seat {seat}; choose from 1 to {game.seats}, or 0 to watch"
        )
