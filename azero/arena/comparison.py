"""Comparing agents by playing them against each other."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

from azero.agents.base import Agent
from azero.agents.registry import AgentLike, load_agent
from azero.arena.archive import Archive
from azero.arena.match import MAX_GAMES, Fixture, Played, count_forfeits, play_games
from azero.arena.openings import draw_openings
from azero.arena.statistics import elo, score_interval
from azero.errors import AzeroError, require_range
from azero.game.contract import Game
from azero.game.position import Position
from azero.game.registry import load_game
from azero.jit.random import derive_seed
from azero.threads import count_workers

DEFAULT_AGENTS = ("az", "mcts:sims=1000")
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


@dataclass(frozen=True)
class Comparison:
    game: str
    games: int
    """In each pair."""
    par: float
    """The score of equal agents."""
    pairs: tuple[Pair, ...]


def compare(
    game: str | Game[Any],
    agents: Sequence[AgentLike] = DEFAULT_AGENTS,
    *,
    games: int = 200,
    seed: int = 0,
    opening_moves: int | None = None,
    workers: int | None = None,
    device: str = "cpu",
    record: str | Path | None = None,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> Comparison:
    """Play a match of `games` games between each two agents.

    Each random opening is played once with `a` in each seat, with the same dice, and copies of `b`
    in the other seats. In a game for one, both play it, and the better outcome wins.

    Args:
        opening_moves: Random moves before the agents take over; by default, the fewest that
            make the openings differ. With 0, every game begins at the true start.
        record: A folder in which to save each game, after those that are there already.
        on_progress: Given the games played so far and their total, from any thread.
    """
    game = load_game(game)
    if isinstance(agents, str) or len(agents) < 2:
        raise AzeroError("compare needs a list of at least two agents, such as az and mcts")
    require_range("games", games, 1, MAX_GAMES)
    if opening_moves is not None and opening_moves < 0:
        raise AzeroError(f"opening moves cannot be {opening_moves}; use 0 or more")
    loaded, threads = [load_agent(agent, game, device) for agent in agents], count_workers(workers)
    count = -(-games // game.seats)
    openings = draw_openings(game, count, opening_moves, derive_seed(seed, "openings"))
    fixtures = _fixtures(openings, game.seats, seed)[: games if game.seats > 1 else None]
    matches, done = list(itertools.combinations(loaded, 2)), itertools.count(1)

    def on_finish() -> None:
        on_progress(next(done), len(matches) * len(fixtures))

    archive = None if record is None else Archive(Path(record).expanduser())
    pairs = []
    for match in matches:
        played = play_games(match, fixtures, threads, on_finish)
        pairs.append(_summarise(match, played, game.seats))
        if archive:
            archive.save(match, played)
    return Comparison(game.spec, games, 1 / max(game.seats, 2), tuple(pairs))


def _fixtures(openings: Sequence[Position], seats: int, seed: int) -> list[Fixture]:
    seatings = [tuple(A if s == seat else B for s in range(seats)) for seat in range(max(seats, 2))]
    return [
        Fixture(start, seating, derive_seed(seed, "dice", n), derive_seed(seed, n, *seating))
        for n, start in enumerate(openings)
        for seating in seatings
    ]


def _summarise(agents: Sequence[Agent], played: Sequence[Played], seats: int) -> Pair:
    # Each contest is the outcome of `a`, and those of its rivals.
    if seats == 1:
        solo = [_values(game, game.fixture.seating[0]) for game in played]
        contests = [(a[0], b) for a, b in zip(solo[::2], solo[1::2], strict=True)]
    else:
        contests = [(_values(game, A)[0], _values(game, B)) for game in played]
    points = [0 if own < max(rivals) else 1 / (1 + rivals.count(own)) for own, rivals in contests]
    score = fmean(points)
    low, high = score_interval([points[i : i + seats] for i in range(0, len(points), seats)])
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
    outcome = game.outcome or ()
    return [value for value, sat in zip(outcome, game.fixture.seating, strict=True) if sat == agent]


def _count_distinct(played: Sequence[Played], seats: int) -> int:
    """Games differ if their moves do. With one seat, a game is the two agents' attempts."""
    lines = [game.line for game in played]
    return len(set(zip(lines[::2], lines[1::2], strict=True) if seats == 1 else lines))


def _seconds_a_move(played: Sequence[Played], agent: int) -> float:
    moves = sum(game.moves.get(agent, 0) for game in played)
    return sum(game.seconds.get(agent, 0) for game in played) / max(moves, 1)
