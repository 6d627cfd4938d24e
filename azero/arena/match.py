"""A match between two agents, `a` and `b`, and its summary.

A match is played in rounds. In a round, one opening is played with the same dice once for each
team: `a` has that team's seats, and copies of `b` have the rest. Where there is only one team, each
agent plays the opening alone, and the two attempts make one game.
"""

import itertools
import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any, NamedTuple

from azero.agents.base import Agent
from azero.arena.arguments import MAX_GAMES, OnProgress
from azero.arena.openings import draw_openings
from azero.arena.replays import count_observations
from azero.arena.runner import Played, Setup, count_forfeits, play_games
from azero.arena.statistics import Estimate, Sample, elo, estimate_mean, score_interval
from azero.arena.teams import Teams, share_of_win
from azero.errors import AzeroError, require_range
from azero.game.contract import BEST, Game
from azero.jit.random import derive_seed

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
    """From 0 to 1. A win that several teams share counts as a draw, and scores its share."""
    score_low: float
    score_high: float
    elo: float
    elo_low: float
    elo_high: float
    distinct_games: int
    effective_games: float
    """How many games the intervals rest on, once the replays of a game are counted as one."""
    cut_off: int
    """The games that were still open at the game's `max_moves`."""
    unfinished: int
    """The games that were still open at the time limit. Both kinds are scored as they stood."""
    outcome_a: float
    """The mean outcome of `a`'s seats or, in a game of points, their mean points."""
    outcome_a_low: float | None
    outcome_a_high: float | None
    outcome_b: float
    outcome_b_low: float | None
    outcome_b_high: float | None
    difference: float
    """`outcome_a` minus `outcome_b`. These three have no interval if a game was unfinished, and
    points have none if one round was replayed throughout."""
    difference_low: float | None
    difference_high: float | None
    seconds_a: float
    seconds_b: float
    """Each agent's time for a move on one core. Moves are made in batches, which share it."""
    forfeits: dict[str, int]
    """The games that were lost by resigning, crashing and so on, by who did what."""


class Schedule:
    """The rounds that every match of a comparison plays, and the cores that they are played on."""

    def __init__(
        self,
        game: Game[Any],
        teams: Teams,
        games: int,
        seed: int,
        opening_moves: int | None,
        workers: int,
        on_progress: OnProgress = None,
    ) -> None:
        require_range("games", games, 1, MAX_GAMES)
        if opening_moves is not None and opening_moves < 0:
            raise AzeroError(f"opening moves cannot be {opening_moves}; use 0 or more")
        self.teams, self._workers, self._on_progress = teams, workers, on_progress
        self.rounds, self.round_size = -(-games // len(teams)), max(len(teams), 2)
        self.par = 1 / self.round_size
        """The score of equal agents."""
        openings = draw_openings(game, self.rounds, opening_moves, derive_seed(seed, "openings"))
        seatings = [teams.seating(team) for team in range(self.round_size)]
        self.setups = [
            Setup(start, seating, derive_seed(seed, "dice", n), derive_seed(seed, n, *seating))
            for n, start in enumerate(openings)
            for seating in seatings
        ][: games if len(teams) > 1 else None]
        self.planned = 0
        """The games that progress counts towards. The total grows if more are played."""
        self._begun, self._done = 0, itertools.count(1)

    def play(
        self, agents: Sequence[Agent], start: int, stop: int, deadline: float = math.inf
    ) -> list[Played]:
        """Play the rounds from `start` up to `stop`."""
        setups = self.setups[start * self.round_size : stop * self.round_size]
        self._begun += len(setups)
        total = max(self.planned, self._begun)

        def on_finish() -> None:
            if self._on_progress:
                self._on_progress(next(self._done), total)

        return play_games(agents, setups, self._workers, on_finish, deadline)


class _GameScore(NamedTuple):
    score: float
    """`a`'s share of the win."""
    value_a: float
    value_b: float
    is_cut_off: bool
    is_unfinished: bool
    actions: tuple[tuple[int, ...], ...]


class Match:
    """The games that two agents have played so far."""

    def __init__(self, schedule: Schedule, a: Agent, b: Agent) -> None:
        self.schedule, self.agents = schedule, (a, b)
        self.played: list[Played] = []
        self._rounds: list[list[_GameScore]] = []

    @property
    def rounds(self) -> int:
        return len(self._rounds)

    def play(self, rounds: int, deadline: float = math.inf) -> None:
        """Play so many more rounds, or as many as the schedule has left."""
        played = self.schedule.play(self.agents, self.rounds, self.rounds + rounds, deadline)
        size, teams = self.schedule.round_size, self.schedule.teams
        self.played += played
        self._rounds += [
            _score_round(played[first : first + size], teams)
            for first in range(0, len(played), size)
        ]

    def play_until(self, deadline: float) -> None:
        """Play as many rounds as end before `deadline`, a time of `time.monotonic`.

        Counting only the games that end in time would favour short games. So every game that is
        begun counts, and each batch of rounds is sized to take at most half of the time left.
        """
        batch = 1
        while batch and self.rounds < self.schedule.rounds:
            started = time.monotonic()
            self.play(batch, deadline)
            now = time.monotonic()
            batch = max(0, int(batch * min(8, (deadline - now) / 2 / max(now - started, 1e-3))))

    def keep_first(self, rounds: int) -> None:
        del self._rounds[rounds:], self.played[rounds * self.schedule.round_size :]

    def observations(self) -> list[float]:
        """The effective number of independent rounds, after each round."""
        return count_observations(self.played, self.schedule.round_size)

    def scores(self) -> Sample:
        rounds = [[game.score for game in each] for each in self._rounds]
        return Sample(rounds, self.observations()[-1])

    def summary(self) -> Pair:
        scores, teams = self.scores(), len(self.schedule.teams)
        games = list(itertools.chain.from_iterable(self._rounds))
        unfinished = sum(game.is_unfinished for game in games)
        has_points = bool(self.played[0].result.points)

        def sample(value: Callable[[_GameScore], float]) -> Sample:
            return Sample([list(map(value, each)) for each in self._rounds], scores.observations)

        def estimate(value: Callable[[_GameScore], float], bound: float) -> Estimate:
            if unfinished:
                return Estimate(sample(value).mean, None, None)
            return estimate_mean(sample(value), None if has_points else bound)

        low, high = score_interval(scores)
        if unfinished:  # `a` might have lost them all, or won them all
            low, _ = score_interval(sample(lambda game: 0 if game.is_unfinished else game.score))
            _, high = score_interval(sample(lambda game: 1 if game.is_unfinished else game.score))
        a = estimate(lambda game: game.value_a, BEST)
        b = estimate(lambda game: game.value_b, BEST)
        difference = estimate(lambda game: game.value_a - game.value_b, 2 * BEST)
        wins, losses = (sum(game.score == score for game in games) for score in (1, 0))
        return Pair(
            a=str(self.agents[A]),
            b=str(self.agents[B]),
            wins=wins,
            draws=len(games) - wins - losses,
            losses=losses,
            score=scores.mean,
            score_low=low,
            score_high=high,
            elo=elo(scores.mean, len(games), teams),
            elo_low=elo(low, 2 * len(games), teams),
            elo_high=elo(high, 2 * len(games), teams),
            distinct_games=len({game.actions for game in games}),
            effective_games=len(games) * scores.observations / self.rounds,
            cut_off=sum(game.is_cut_off for game in games),
            unfinished=unfinished,
            outcome_a=a.mean,
            outcome_a_low=a.low,
            outcome_a_high=a.high,
            outcome_b=b.mean,
            outcome_b_low=b.low,
            outcome_b_high=b.high,
            difference=difference.mean,
            difference_low=difference.low,
            difference_high=difference.high,
            seconds_a=self._seconds_a_move(A),
            seconds_b=self._seconds_a_move(B),
            forfeits=count_forfeits(self.agents, self.played),
        )

    def _seconds_a_move(self, agent: int) -> float:
        moves = sum(result.moves.get(agent, 0) for _, result in self.played)
        return sum(result.seconds.get(agent, 0) for _, result in self.played) / max(moves, 1)


def _score_round(played: Sequence[Played], teams: Teams) -> list[_GameScore]:
    if len(teams) == 1:
        return [_score_game(played, teams, 0)]
    return [_score_game([game], teams, team) for team, game in enumerate(played)]


def _score_game(attempts: Sequence[Played], teams: Teams, team_of_a: int) -> _GameScore:
    rivals = [each for _, result in attempts for each in teams.results(result)]
    score, own = share_of_win(rivals, team_of_a), rivals.pop(team_of_a)
    return _GameScore(
        score=score,
        value_a=own.value,
        value_b=fmean([rival.value for rival in rivals]),
        is_cut_off=any(result.is_cut_off for _, result in attempts),
        is_unfinished=any(result.is_unfinished for _, result in attempts),
        actions=tuple(attempt.all_actions for attempt in attempts),
    )
