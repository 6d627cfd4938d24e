"""Is the game fair? Equal agents play it from the true start, at several strengths."""

import itertools
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from azero.agent_registry import AGENTS, AgentLike, load_agent
from azero.agents.base import Agent, RandomOpening, resolve_seed
from azero.arena.arguments import MAX_GAMES, OnProgress, convert_keywords
from azero.arena.replays import count_observations
from azero.arena.runner import Played, Setup, count_forfeits, play_games
from azero.arena.saving import RecordFolder
from azero.arena.statistics import Sample, estimate_mean, score_interval
from azero.arena.teams import TeamResult, Teams, Unit, unit_of
from azero.errors import require_range
from azero.game.contract import BEST, Game
from azero.game.position import Position
from azero.game.registry import load_game
from azero.jit.random import derive_seed
from azero.parallel.threads import count_workers
from azero.specs import defaults_of, format_spec, parse_spec

SIMULATIONS = (10, 100, 1000, 10_000)
SECONDS_FOR_ONE_MORE = 6.0
"""A stronger level takes about ten times as long, so it follows only one that took less."""
TRIAL_GAMES = 16
"""Enough to see whether an agent of unknown kind replays one game."""


@dataclass(frozen=True)
class Share:
    """Some of the games: how many, and their share with its 95% interval."""

    games: int
    share: float
    low: float
    high: float

    @classmethod
    def of(cls, happened: Sequence[bool], observations: float) -> "Share":
        interval = score_interval(Sample([[each] for each in happened], observations))
        return cls(sum(happened), fmean(happened), *interval)


@dataclass(frozen=True)
class Spread:
    """One team's outcomes or points: their mean with its 95% interval, and how they are spread."""

    mean: float
    low: float | None
    high: float | None
    """Points have no interval if one game was replayed throughout."""
    quartiles: tuple[float, ...]
    """The least, the first quartile, the median, the third quartile and the most."""

    @classmethod
    def of(cls, values: Sequence[float], observations: float, bound: float | None) -> "Spread":
        quartiles = np.quantile(values, [0, 0.25, 0.5, 0.75, 1], method="inverted_cdf")
        estimate = estimate_mean(Sample([[each] for each in values], observations), bound)
        return cls(estimate.mean, estimate.low, estimate.high, tuple(quartiles.tolist()))


@dataclass(frozen=True)
class Level:
    """The games in which one agent had every seat. Seats of one team have the same figures."""

    agent: str
    wins: tuple[Share, ...]
    """By seat, the games in which its team alone did best. With one team: outcomes above 0."""
    ties: Share
    """The games without one such winner. With one team: outcomes of exactly 0."""
    outcomes: tuple[float, ...]
    """Each seat's mean outcome or, in a game of points, its mean points."""
    spreads: tuple[Spread, ...]
    """The same means, with their intervals and quartiles."""
    mean_length: float
    longest: int
    """Lengths count the players' moves, and not those of chance."""
    cut_off: int
    """The games that were still open at `max_moves`. They are scored as they stood."""
    distinct_games: int
    effective_games: float
    """How many games the intervals rest on, once the replays of a game are counted as one."""
    forfeits: dict[str, int]
    random_opening: bool
    """Whether the first moves were random, because the agent has no other way to vary its games."""

    @classmethod
    def of(cls, agent: Agent, played: Sequence[Played], teams: Teams) -> "Level":
        observations = count_observations(played, 1)[-1]
        results = [teams.results(result) for _, result in played]
        winners = list(map(winner, results))
        is_solo, bound = len(teams) == 1, None if played[0].result.points else BEST
        ties = [r[0].outcome == 0 for r in results] if is_solo else [w is None for w in winners]
        spreads = [
            Spread.of([each.value for each in team], observations, bound)
            for team in zip(*results, strict=True)
        ]
        lengths = [sum(result.moves.values()) for _, result in played]
        return cls(
            agent=str(agent),
            wins=tuple(Share.of([w == t for w in winners], observations) for t in teams.by_seat),
            ties=Share.of(ties, observations),
            outcomes=tuple(spreads[team].mean for team in teams.by_seat),
            spreads=tuple(spreads[team] for team in teams.by_seat),
            mean_length=fmean(lengths),
            longest=max(lengths),
            cut_off=sum(result.is_cut_off for _, result in played),
            distinct_games=len({result.actions for _, result in played}),
            effective_games=observations,
            forfeits=count_forfeits([agent], played),
            random_opening=isinstance(agent, RandomOpening),
        )


@dataclass(frozen=True)
class Balance:
    game: str
    games: int
    """At each level."""
    teams: tuple[tuple[int, ...], ...]
    """The seats of each team. A seat that plays for itself is a team of one."""
    par: float | None
    """In a fair game, each team's share of the games that have a winner. None with one team."""
    unit: Unit
    levels: tuple[Level, ...]
    skipped: tuple[str, ...]
    """The stronger agents that would have taken over a minute. Name one to have it played."""


@convert_keywords
def balance(
    game: str | Game[Any],
    agent: AgentLike | None = None,
    *,
    games: int = 400,
    seed: int | None = 0,
    workers: int | None = None,
    device: str = "cpu",
    record: str | Path | None = None,
    on_progress: OnProgress = None,
) -> Balance:
    """How often each seat or team wins, how outcomes or points are spread, and how long games last.

    Args:
        agent: A spec without a budget, such as `az`, is tried at several. Any other agent is the
            one level. By default: `random`, and `mcts` at several budgets.
        seed: None picks one at random.
        record: A folder in which to save each game, after those that are there already.
        on_progress: Given the games played so far and their total, from any thread.
    """
    game, workers = load_game(game), count_workers(workers)
    require_range("games", games, 1, MAX_GAMES)
    specs = ["random", *_at_each_budget("mcts")] if agent is None else _at_each_budget(agent)
    waiting = [load_agent(spec, game, device) for spec in specs]
    folder = None if record is None else RecordFolder(record)
    teams, setups = Teams.of(game, waiting[:3]), self_play_setups(game, games, resolve_seed(seed))
    done, total = itertools.count(1), games * len(waiting)

    def on_finish() -> None:
        if on_progress:
            on_progress(next(done), total)

    levels: list[Level] = []
    seconds = 0.0
    while waiting and (seconds < SECONDS_FOR_ONE_MORE or len(levels) < 2):
        player = with_variety(waiting.pop(0), setups, workers)
        player.seated(1)  # so that compiling is not timed
        started = time.perf_counter()
        played = play_games([player], setups, workers, on_finish)
        seconds = time.perf_counter() - started
        if folder:
            folder.save([player], played)
        levels.append(Level.of(player, played, teams))
    par, skipped = 1 / len(teams) if len(teams) > 1 else None, tuple(map(str, waiting))
    return Balance(game.spec, games, teams.seats, par, unit_of(game), tuple(levels), skipped)


def self_play_setups(game: Game[Any], games: int, seed: int) -> list[Setup]:
    start, seating = Position(game), (0,) * game.seats
    return [
        Setup(start, seating, derive_seed(seed, "dice", n), derive_seed(seed, n))
        for n in range(games)
    ]


def with_variety(agent: Agent, setups: Sequence[Setup], workers: int) -> Agent:
    """An agent that does not say whether it is deterministic is varied only if it replays games."""
    if agent.is_deterministic is None:
        trial = play_games([agent], setups[:TRIAL_GAMES], workers)
        if count_observations(trial, 1)[-1] == len(trial):
            return agent
    return agent.varied()


def winner(results: Sequence[TeamResult]) -> int | None:
    """The team that alone did best. A single team wins with an outcome above 0."""
    best = max(results)
    stands_out = results.count(best) == 1 if len(results) > 1 else best.outcome > 0
    return results.index(best) if stands_out else None


def _at_each_budget(agent: AgentLike) -> list[AgentLike]:
    if isinstance(agent, str):
        name, options = parse_spec(agent)
        factory = AGENTS.get(name.lower().replace("_", "-"))
        takes_sims = factory is not None and "sims" in defaults_of(factory)
        if takes_sims and not {"sims", "seconds", "level", "depth"} & set(options):
            return [format_spec(name, {**options, "sims": sims}) for sims in SIMULATIONS]
    return [agent]
