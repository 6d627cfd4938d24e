"""Is the game fair? Equal agents play it from the true start, at several strengths."""

import itertools
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from azero.agent_registry import AGENTS, AgentLike, load_agent
from azero.agents.base import Agent
from azero.arena.fixture import Fixture, Played, count_forfeits
from azero.arena.match import MAX_GAMES, play_games
from azero.arena.statistics import score_interval
from azero.errors import require_range
from azero.game.contract import Game
from azero.game.position import Position
from azero.game.registry import load_game
from azero.jit.random import derive_seed
from azero.parallel.threads import count_workers
from azero.specs import defaults_of, format_spec, parse_spec

SIMULATIONS = (10, 100, 1000, 10_000)
SECONDS_FOR_ONE_MORE = 6.0
"""A stronger level takes about ten times as long, so it follows only one that took less."""


@dataclass(frozen=True)
class Share:
    """Some of the games: how many, and their share with its 95% interval."""

    games: int
    share: float
    low: float
    high: float

    @classmethod
    def of(cls, happened: Sequence[bool]) -> "Share":
        return cls(sum(happened), fmean(happened), *score_interval([[h] for h in happened]))


@dataclass(frozen=True)
class Level:
    """The games in which one agent had every seat."""

    agent: str
    wins: tuple[Share, ...]
    """For each seat, the games in which it alone did best. With one seat: those above 0."""
    ties: Share
    """The games without one such winner."""
    outcomes: tuple[float, ...]
    """Each seat's mean final value."""
    mean_length: float
    longest: int
    """Lengths count the players' moves, and not those of chance."""
    cut_off: int
    """The games that were still open at `max_moves`. They are scored as they stood."""
    distinct_games: int
    forfeits: dict[str, int]


@dataclass(frozen=True)
class Balance:
    game: str
    games: int
    """At each level."""
    levels: tuple[Level, ...]
    skipped: tuple[str, ...]
    """The stronger agents that would have taken over a minute. Name one to have it played."""


def balance(
    game: str | Game[Any],
    agent: AgentLike | None = None,
    *,
    games: int = 400,
    seed: int = 0,
    workers: int | None = None,
    device: str = "cpu",
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> Balance:
    """How often each seat wins, and how long games last.

    Args:
        agent: A spec without a budget, such as `az`, is tried at several. Any other agent is the
            one level. By default: `random`, and `mcts` at several budgets.
        on_progress: Given the games played so far and their total, from any thread.
    """
    game, threads = load_game(game), count_workers(workers)
    require_range("games", games, 1, MAX_GAMES)
    waiting = ["random", *_strengths("mcts")] if agent is None else _strengths(agent)
    start, done, total = Position(game), itertools.count(1), games * len(waiting)
    fixtures = [
        Fixture(start, (0,) * game.seats, derive_seed(seed, "dice", n), derive_seed(seed, n))
        for n in range(games)
    ]
    levels: list[Level] = []
    seconds = 0.0
    while waiting and (seconds < SECONDS_FOR_ONE_MORE or len(levels) < 2):
        player = load_agent(waiting.pop(0), game, device).varied()
        player.seated(1)  # so that compiling is not timed
        started = time.perf_counter()
        played = play_games([player], fixtures, threads, lambda: on_progress(next(done), total))
        seconds = time.perf_counter() - started
        levels.append(_summarise(player, played, game))
    return Balance(game.spec, games, tuple(levels), tuple(map(str, waiting)))


def _strengths(agent: AgentLike) -> list[AgentLike]:
    if isinstance(agent, str):
        name, options = parse_spec(agent)
        takes_sims = name.lower() in AGENTS and "sims" in defaults_of(AGENTS[name.lower()])
        if takes_sims and not {"sims", "seconds"} & set(options):
            return [format_spec(name, {**options, "sims": sims}) for sims in SIMULATIONS]
    return [agent]


def _summarise(agent: Agent, played: Sequence[Played], game: Game[Any]) -> Level:
    outcomes = [sheet.outcome for _, sheet in played]
    winners = [_winner(outcome) for outcome in outcomes]
    lengths = [sum(sheet.moves.values()) for _, sheet in played]
    return Level(
        agent=str(agent),
        wins=tuple(Share.of([winner == seat for winner in winners]) for seat in range(game.seats)),
        ties=Share.of([winner is None for winner in winners]),
        outcomes=tuple(map(fmean, zip(*outcomes, strict=True))),
        mean_length=fmean(lengths),
        longest=max(lengths),
        cut_off=sum(sheet.is_cut_off for _, sheet in played),
        distinct_games=len({each.line for each in played}),
        forfeits=count_forfeits([agent], played),
    )


def _winner(outcome: tuple[float, ...]) -> int | None:
    best = max(outcome)
    stands_out = outcome.count(best) == 1 if len(outcome) > 1 else best > 0
    return outcome.index(best) if stands_out else None
