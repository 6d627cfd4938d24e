"""Which seats play together, and how each team did in a game."""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any, Literal, NamedTuple, Self

from azero.agents.base import Agent
from azero.arena.runner import Result, Setup, play_games
from azero.baselines.random import RandomAgent
from azero.game.contract import BEST, WORST, Game
from azero.game.position import Position

TRIAL_GAMES, TRIAL_ACTIONS = 100, 20_000
"""The most random play that `Teams.of` spends on finding whether a game is cooperative."""

Unit = Literal["outcome", "points"]


class TeamResult(NamedTuple):
    """Means over the team's seats. Results compare as tuples: points break a tie of outcomes."""

    outcome: float
    value: float
    """What reports show: points in a game of points, and otherwise the outcome again."""


@dataclass(frozen=True)
class Teams:
    """A seat that plays for itself is a team of one. In a cooperative game there is one team."""

    seats: tuple[tuple[int, ...], ...]
    """The seats of each team."""

    @classmethod
    def of(cls, game: Game[Any], agents: Sequence[Agent], deadline: float = math.inf) -> Self:
        numbers = tuple(game.seat_teams)
        if not numbers:
            is_one_team = game.seats == 1 or _is_cooperative(game, agents, deadline)
            numbers = (0,) * game.seats if is_one_team else tuple(range(game.seats))
        seats = (tuple(s for s, n in enumerate(numbers) if n == team) for team in set(numbers))
        return cls(tuple(sorted(seats)))

    def __len__(self) -> int:
        return len(self.seats)

    @property
    def by_seat(self) -> list[int]:
        """The team of each seat."""
        teams = {seat: team for team, seats in enumerate(self.seats) for seat in seats}
        return [teams[seat] for seat in sorted(teams)]

    def seating(self, team: int) -> tuple[int, ...]:
        """Agent 0 in the seats of `team`, and agent 1 in the others. With no such team, agent 1
        has every seat."""
        return tuple(int(own != team) for own in self.by_seat)

    def results(self, result: Result) -> list[TeamResult]:
        """A team that gives up gets the worst outcome, and the others the best."""
        found = []
        for seats in self.seats:
            outcome = fmean([result.outcome[seat] for seat in seats])
            if result.forfeit:
                outcome = WORST if result.forfeit[0] in seats else BEST
            value = fmean([result.points[seat] for seat in seats]) if result.points else outcome
            found.append(TeamResult(outcome, value))
        return found


def share_of_win(results: Sequence[TeamResult], team: int) -> float:
    """1 for the best team and 0 for the others. Teams that tie for best share the 1."""
    return (results[team] == max(results)) / results.count(max(results))


def unit_of(game: Game[Any]) -> Unit:
    return "points" if game.maximises_points else "outcome"


def _is_cooperative(game: Game[Any], agents: Sequence[Agent], deadline: float) -> bool:
    """Whether the seats share their outcome in every trial game, and not just by always drawing.

    Most games are cleared by the first random game. If random play never separates the seats, the
    agents try too, since it may take skill to win.
    """
    deadline = time.monotonic() + (deadline - time.monotonic()) / 10
    results: list[Result] = []

    def ties(players: Sequence[Agent], seating: tuple[int, ...]) -> bool:
        setup = Setup(Position(game), seating, len(results), len(results))
        ((_, result),) = play_games(players, [setup], 1, deadline=deadline)
        if not result.forfeit:
            results.append(result)
        return bool(result.forfeit) or len(set(result.outcome)) == 1 >= len(set(result.points))

    alone, random = (0,) * game.seats, RandomAgent(game)
    while len(results) < TRIAL_GAMES and sum(len(r.actions) for r in results) < TRIAL_ACTIONS:
        if not ties([random], alone) or results[-1].is_unfinished:
            return False
    for agent in agents:
        if not (ties([agent], alone) and ties([agent, random], (0, *[1] * (game.seats - 1)))):
            return False
    ended = [r for r in results if not r.is_unfinished]
    varies = len({(r.outcome, r.points) for r in ended}) > 1
    return varies or any(r.outcome[0] and not r.is_cut_off for r in ended)
