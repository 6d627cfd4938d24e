"""One game of a match: before it is played, while it is, and after."""

import random
from collections import Counter
from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

from azero.agents.base import Agent
from azero.game.contract import BEST, CHANCE, OVER, WORST
from azero.game.position import Position


class Fixture(NamedTuple):
    """One game to be played."""

    start: Position
    seating: tuple[int, ...]
    """For each seat, the index of the agent that sits there."""
    dice: int
    """The seed of the game's chance, which no agent sees."""
    seed: int
    """The seed of the agents' own randomness."""


class Sheet(NamedTuple):
    """All that is kept of a finished game. It is small, and holds no object of the user's."""

    actions: tuple[int, ...]
    """From the fixture's start, with those of chance."""
    outcome: tuple[float, ...]
    is_cut_off: bool
    forfeit: tuple[int, str] | None
    """The seat that gave up, and how."""
    seconds: dict[int, float]
    moves: dict[int, int]
    """These two are by the agent's index."""


class Played(NamedTuple):
    fixture: Fixture
    sheet: Sheet

    @property
    def line(self) -> tuple[int, ...]:
        """The actions from the true start. Games are distinct if these differ."""
        opening = [action for _, action in self.fixture.start.retrace()]
        return (*opening[::-1], *self.sheet.actions)

    def replay(self) -> Position:
        return reduce(Position.play, self.sheet.actions, self.fixture.start)


class Playing:
    """A game in progress."""

    def __init__(self, fixture: Fixture) -> None:
        self.fixture, self.position = fixture, fixture.start
        self.forfeit: tuple[int, str] | None = None
        self._dice: random.Random | None = None
        self._actions: list[int] = []
        self._seconds = dict.fromkeys(fixture.seating, 0.0)
        self._moves = dict.fromkeys(fixture.seating, 0)

    def move(self, agent: int, action: int, seconds: float) -> None:
        self._play(action)
        self._seconds[agent] += seconds
        self._moves[agent] += 1

    def roll(self) -> None:
        """Let chance move for as long as it is to."""
        while self.position.seat == CHANCE:
            self._dice = self._dice or random.Random(self.fixture.dice)
            self._play(self.position.random_action(self._dice))

    def sheet(self) -> Sheet:
        position, game = self.position, self.position.game
        outcome = position.outcome or ()
        if self.forfeit:
            outcome = tuple(WORST if s == self.forfeit[0] else BEST for s in range(game.seats))
        is_cut_off = position.is_over and game.to_move(position.state) != OVER
        actions = tuple(self._actions)
        return Sheet(actions, outcome, is_cut_off, self.forfeit, self._seconds, self._moves)

    def _play(self, action: int) -> None:
        self.position = self.position.play(action)
        self.position.lighten_past()
        self._actions.append(int(action))


def count_forfeits(agents: Sequence[Agent], played: Sequence[Played]) -> dict[str, int]:
    """How many games were given up, by who gave up and how."""
    forfeits = [(fixture.seating, *sheet.forfeit) for fixture, sheet in played if sheet.forfeit]
    return dict(Counter(f"{agents[seating[seat]]} {how}" for seating, seat, how in forfeits))
