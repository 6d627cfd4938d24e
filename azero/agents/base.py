"""The interface of an agent, and what it reports about a position."""

import math
import random
import secrets
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from azero.errors import AzeroError, Forfeit
from azero.game.position import Position
from azero.search.settings import Budget

OPENINGS = 256
"""`RandomOpening` plays at random until a game could have begun in this many ways."""
LONGEST_OPENING = 64
"""It stops after this many plies in any case."""


@dataclass(frozen=True)
class MoveReport:
    """What an agent thinks of one legal move."""

    move: str
    prior: float
    visits: int = 0
    value: float | None = None
    """For the side that makes the move, from -1 to 1. None if the move was never tried."""
    proven: bool = False


@dataclass(frozen=True)
class Analysis:
    """What an agent thinks of a position."""

    best: str | None
    """None once the game is over."""
    value: float
    """For the side to move, from -1 to 1."""
    moves: tuple[MoveReport, ...] = ()
    simulations: int = 0
    seconds: float = 0.0
    proven: bool = False
    line: tuple[str, ...] = ()
    """The principal variation: the moves that the search expects, starting with `best`."""
    outcome: tuple[float, ...] | None = None
    """Each seat's final value, if the game is over."""


class Turn(NamedTuple):
    """A request for a move in one of several games that are played at once."""

    board: int
    position: Position
    seed: int


class Agent(ABC):
    """A way of choosing moves. An agent of your own needs only `choose`."""

    name: str = ""
    """What results call it; by default, its class's name."""
    boards: int = 256
    """The most games that it should be asked to play at once."""
    parallel: bool = False
    """Whether the agents that `seated` returns may run in other threads or processes."""

    @property
    def is_deterministic(self) -> bool | None:
        """True if it draws no move at random, False if it does, and None if that is not known."""
        return None

    @abstractmethod
    def choose(self, position: Position, seed: int) -> int:
        """One of `position.legal`. Any randomness should come from `seed`."""

    def choose_all(self, turns: Sequence[Turn]) -> Sequence[int | Forfeit]:
        """An action for each turn. An agent that gains from batches overrides this."""
        choices: list[int | Forfeit] = []
        for turn in turns:
            try:
                choices.append(self.choose(turn.position, turn.seed))
            except Forfeit as forfeit:
                choices.append(forfeit)
        return choices

    def analyze(self, position: Position, seed: int | None = 0) -> Analysis:
        """The chosen move, with the reasons for it if the agent has any."""
        started = time.perf_counter()
        best = position.name(self.choose(position, resolve_seed(seed)))
        moves = tuple(MoveReport(position.name(a), 1 / len(position.legal)) for a in position.legal)
        return Analysis(best, 0.0, moves, seconds=time.perf_counter() - started)

    def ponder(
        self, position: Position, seed: int | None = 0, interval: float = 0.1
    ) -> Iterator[Analysis]:
        """Yields the result of `analyze` last. Some agents also yield their analysis so far,
        every `interval` seconds. To stop the search, stop iterating."""
        yield self.analyze(position, seed)

    @property
    def has_opinions(self) -> bool:
        """Whether its analyses estimate values. Those of an agent with only `choose` say 0."""
        return type(self).analyze is not Agent.analyze

    def seated(self, boards: int) -> "Agent":
        """A copy that remembers no earlier game, and can play `boards` games at once."""
        return self

    def with_budget(self, budget: Budget) -> "Agent":
        """This agent with another budget, if it has one. The two share their tree or table."""
        return self

    def varied(self) -> "Agent":
        """This agent, changed if need be so that different seeds give different games."""
        return self if self.is_deterministic is False else RandomOpening(self)

    def __str__(self) -> str:
        return self.name or type(self).__name__

    def __repr__(self) -> str:
        return f"<Agent {self}>"


class RandomOpening(Agent):
    """Plays the first rounds of a game at random, and leaves the rest to another agent."""

    is_deterministic = False

    def __init__(self, agent: Agent) -> None:
        self.agent = agent
        self.name, self.boards, self.parallel = str(agent), agent.boards, agent.parallel

    def choose(self, position: Position, seed: int) -> int:
        if _is_in_opening(position):
            return position.random_action(random.Random(seed))
        return self.agent.choose(position, seed)

    def seated(self, boards: int) -> Agent:
        return RandomOpening(self.agent.seated(boards))


def _is_in_opening(position: Position) -> bool:
    """Only whole rounds count, so that the seats make equally many random moves."""
    if position.ply >= LONGEST_OPENING:
        return False
    whole_rounds = position.ply - position.ply % position.game.seats
    return math.prod(len(each.legal) for each in position.path()[:whole_rounds]) < OPENINGS


def resolve_seed(seed: object) -> int:
    """Any whole number as a seed of 63 bits. None stands for a new random seed."""
    if type(seed) is int:
        return seed % 2**63
    if seed is None:
        return secrets.randbits(63)
    if isinstance(seed, int | float | np.integer | np.floating) and seed % 1 == 0:
        return int(seed) % 2**63
    raise AzeroError(f"the seed must be a whole number or None, not {seed!r}")
