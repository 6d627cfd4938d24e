"""A problem as a game for one, so that the tree search can play it.

The outcome of any state is the value of its own loss, and a playout ends where it starts. So where
a game has a rollout or a network, this has the loss.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from azero.game.contract import MAX_ACTIONS, MAX_MOVES, OVER, Game
from azero.optimize.problem import Loss, Path, Problem
from azero.optimize.transforms import Transform

LARGEST = 1e290
"""A larger loss counts as infinite. Sums and differences of values must not overflow."""


@dataclass(slots=True, eq=False)
class Evaluated:
    """One of the user's states, with its loss and its children."""

    path: Path
    parent: "Evaluated | None"
    loss: Loss
    value: float
    least: Loss
    """The least loss seen here or below, if `ProblemGame.keeps_least`."""
    children: Sequence[Any]
    evaluated: "dict[int, Evaluated]" = field(default_factory=dict)
    """The children that have been evaluated, by action."""
    is_partial: bool = False
    """Whether children were left out here or below, so that exhausting the rest proves nothing."""


@dataclass(eq=False)
class ProblemGame(Game[Evaluated]):
    problem: Problem[Any]
    transform: Transform | None
    """None where search normalises the values."""
    keeps_least: bool
    reuse: bool

    seats, actions, max_moves, observation_shape = 1, MAX_ACTIONS, MAX_MOVES, (1,)

    def __post_init__(self) -> None:
        self._numbers: Any = np.arange(MAX_ACTIONS, dtype=np.int32)
        self._first = self._lowest = self._highest = math.nan
        """The first, lowest and highest of the finite losses so far."""
        self._start_loss = self.problem.loss(self.problem.start)
        self.restart()

    def restart(self) -> None:
        """Make the problem's start the initial state again."""
        self._initial = self._evaluated(self.problem.start, None, self._start_loss)

    def begin_at(self, state: Evaluated) -> None:
        """Make `state` the initial one, and free all that is not below it."""
        state.parent, self._initial = None, state
        if not self.reuse:
            state.evaluated, state.least = {}, state.loss

    def initial(self) -> Evaluated:
        return self._initial

    def to_move(self, state: Evaluated) -> int:
        return 0 if state.children else OVER

    def legal(self, state: Evaluated) -> Sequence[int]:
        return self._numbers[: len(state.children)]  # type: ignore[no-any-return]

    def play(self, state: Evaluated, action: int) -> Evaluated:
        if (child := state.evaluated.get(action)) is None:
            path = state.path.to(state.children, action)
            loss = self.problem.loss(path, afresh=not self.reuse and self._initial.path.depth > 0)
            child = state.evaluated[action] = self._evaluated(path, state, loss)
        return child

    def playout(self, state: Evaluated, seed: int) -> Evaluated:
        return state

    def outcome(self, state: Evaluated) -> Sequence[float]:
        return (state.value,)

    def observe(self, state: Evaluated) -> list[float]:
        return [state.value]

    def action_name(self, state: Evaluated, action: int) -> str:
        return str(state.children[action])

    def _evaluated(self, path: Path, parent: Evaluated | None, loss: Loss) -> Evaluated:
        value, children = self._value(path.state, loss), self.problem.children(path)
        state = Evaluated(path, parent, loss, value, loss, children)
        above = state if path.is_sampled else None
        while above and not above.is_partial:
            above.is_partial, above = True, above.parent
        while self.keeps_least and parent and loss < parent.least:
            parent.least, parent = loss, parent.parent
        return state

    def _value(self, state: Any, loss: Loss) -> float:
        if -LARGEST < loss < LARGEST:
            number = float(loss)
            if math.isnan(self._first):
                self._first = self._lowest = self._highest = number
            self._lowest, self._highest = min(self._lowest, number), max(self._highest, number)
        elif math.isnan(self._first):
            return 0.0
        else:  # a mean with an infinity in it says nothing, so it counts as the extreme so far
            number = self._highest if loss > 0 else self._lowest
        if self.transform is None:
            return self._first - number
        try:
            if not abs(value := float(self.transform(number))) < LARGEST:
                raise ValueError(f"it is {value}")
        except Exception as error:
            raise self.problem.failure("the transformed loss", state, error) from error
        return value
