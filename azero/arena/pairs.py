"""A match between two agents, in which each opening is played from every seat."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

from azero.agents.base import Agent
from azero.arena.archive import Archive
from azero.arena.fixture import Fixture, Played, count_forfeits
from azero.arena.match import MAX_GAMES, play_games
from azero.arena.openings import draw_openings
from azero.arena.statistics import elo, score_interval
from azero.errors import AzeroError, require_range
from azero.files import user_path
from azero.game.contract import Game
from azero.game.position import Position
from azero.jit.random import derive_seed
from azero.parallel.threads import count_workers

DEFAULT_GAMES = 200
A, B = 0, 1


@dataclass(frozen=True)
class Pair:
    """The result of one match, from the side of `a`. Intervals are 95%."""

    a: str
    b: str
    wins: int
    draws: int
    losses: int
    score: float
    """From 0 to 1. A win that several seats share counts as a draw, and scores its share."""
    score_low: float
    score_high: float
    elo: float
    elo_low: float
    elo_high: float
    distinct_games: int
    outcome_a: float
    outcome_b: float
    """Each agent's mean final value."""
    seconds_a: float
    seconds_b: float
    """Each agent's time for a move on one core. Moves are made in batches, which share it."""
    forfeits: dict[str, int]
    """The games that were lost by resigning, crashing and so on, by who did what."""


class Matches:
    """What several matches have in common: their fixtures, their cores and their folder."""

    def __init__(
        self,
        game: Game[Any],
        games: int,
        seed: int,
        opening_moves: int | None,
        workers: int | None,
        record: str | Path | None,
        on_progress: Callable[[int, int], None],
    ) -> None:
        require_range("games", games, 1, MAX_GAMES)
        if opening_moves is not None and opening_moves < 0:
            raise AzeroError(f"opening moves cannot be {opening_moves}; use 0 or more")
        self.seats, self._threads, self._on_progress = (
            game.seats,
            count_workers(workers),
            on_progress,
        )
        self.sides = max(game.seats, 2)
        """How many times each opening is played."""
        count = -(-games // game.seats)
        openings = draw_openings(game, count, opening_moves, derive_seed(seed, "openings"))
        self.fixtures = _fixtures(openings, game.seats, seed)[: games if game.seats > 1 else None]
        self.planned = 0
        """The games that progress counts towards. It grows if more are played."""
        self._begun, self._done = 0, itertools.count(1)
        self._archive = None if record is None else Archive(user_path(record))

    def play(
        self, agents: Sequence[Agent], start: int = 0, stop: int | None = None
    ) -> list[Played]:
        """Play the openings from `start` up to `stop`."""
        fixtures = self.fixtures[start * self.sides : None if stop is None else stop * self.sides]
        self._begun += len(fixtures)
        total = max(self.planned, self._begun)
        return play_games(
            agents, fixtures, self._threads, lambda: self._on_progress(next(self._done), total)
        )

    def conclude(self, agents: Sequence[Agent], played: Sequence[Played]) -> Pair:
        """Save the games that count, and sum them up."""
        if self._archive:
            self._archive.save(agents, played)
        return _summarise(agents, played, self.seats)


def points_by_opening(played: Sequence[Played], seats: int) -> list[list[float]]:
    """What `a` scored in the games of each opening."""
    points = [
        0 if own < max(rivals) else 1 / (1 + rivals.count(own))
        for own, rivals in _contests(played, seats)
    ]
    return [points[i : i + seats] for i in range(0, len(points), seats)]


def _fixtures(openings: Sequence[Position], seats: int, seed: int) -> list[Fixture]:
    seatings = [tuple(A if s == seat else B for s in range(seats)) for seat in range(max(seats, 2))]
    return [
        Fixture(start, seating, derive_seed(seed, "dice", n), derive_seed(seed, n, *seating))
        for n, start in enumerate(openings)
        for seating in seatings
    ]


def _contests(played: Sequence[Played], seats: int) -> list[tuple[float, list[float]]]:
    """For each game, the outcome of `a` and those of its rivals."""
    if seats == 1:
        solo = [_values(game, game.fixture.seating[0]) for game in played]
        return [(a[0], b) for a, b in zip(solo[::2], solo[1::2], strict=True)]
    return [(_values(game, A)[0], _values(game, B)) for game in played]


def _summarise(agents: Sequence[Agent], played: Sequence[Played], seats: int) -> Pair:
    contests, groups = _contests(played, seats), points_by_opening(played, seats)
    points = list(itertools.chain.from_iterable(groups))
    score, (low, high) = fmean(points), score_interval(groups)
    wins, losses = points.count(1), points.count(0)
    return Pair(
        a=str(agents[A]),
        b=str(agents[B]),
        wins=wins,
        draws=len(points) - wins - losses,
        losses=losses,
        score=score,
        score_low=low,
        score_high=high,
        elo=elo(score, len(points), seats),
        elo_low=elo(low, 2 * len(points), seats),
        elo_high=elo(high, 2 * len(points), seats),
        distinct_games=_count_distinct(played, seats),
        outcome_a=fmean(own for own, _ in contests),
        outcome_b=fmean(fmean(rivals) for _, rivals in contests),
        seconds_a=_seconds_a_move(played, A),
        seconds_b=_seconds_a_move(played, B),
        forfeits=count_forfeits(agents, played),
    )


def _values(game: Played, agent: int) -> list[float]:
    """The final values of the seats that an agent had."""
    outcome = game.sheet.outcome
    return [value for value, sat in zip(outcome, game.fixture.seating, strict=True) if sat == agent]


def _count_distinct(played: Sequence[Played], seats: int) -> int:
    """Games differ if their moves do. With one seat, a game is the two agents' attempts."""
    lines = [game.line for game in played]
    return len(set(zip(lines[::2], lines[1::2], strict=True) if seats == 1 else lines))


def _seconds_a_move(played: Sequence[Played], agent: int) -> float:
    moves = sum(game.sheet.moves.get(agent, 0) for game in played)
    return sum(game.sheet.seconds.get(agent, 0) for game in played) / max(moves, 1)
