"""A tree of choices as a game for one, so that the tree search can play it.

The outcome of any state is the value of its own loss, and a playout ends where it starts. So where
a game has a rollout or a network, this has the loss.
"""

import math
import random
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from azero.game.contract import MAX_ACTIONS, MAX_MOVES, OVER, Game
from azero.optimize.ledger import Ledger, Loss, Trail
from azero.optimize.transforms import Transform

LARGEST = 1e290
"""A larger loss counts as infinite. Sums and differences of values must not overflow."""


@dataclass(slots=True, eq=False)
class Choice:
    """One of the user's states, with what its functions said of it."""

    state: Any
    trail: Trail
    parent: "Choice | None"
    depth: int
    loss: Loss
    value: float
    least: Loss
    """The least loss seen here or below, where that is kept."""
    children: Sequence[Any] = ()
    made: "dict[int, Choice]" = field(default_factory=dict)
    """The children that have been evaluated, by action."""
    is_partial: bool = False
    """Whether children were left out here or below, so that exhausting the rest proves nothing."""


@dataclass(eq=False)
class Choices(Game[Choice]):
    start: Any
    ledger: Ledger[Any]
    transform: Transform | None
    """None where search normalises the values."""
    max_children: int | None
    leaves_only: bool
    keeps_least: bool
    rng: random.Random

    seats, actions, max_moves, observation_shape = 1, MAX_ACTIONS, MAX_MOVES, (1,)

    def __post_init__(self) -> None:
        self._numbers: Any = np.arange(MAX_ACTIONS, dtype=np.int32)
        self._first = self._lowest = self._highest = math.nan
        """These three are of the finite losses."""
        self._initial = self._make(self.start, None)

    def initial(self) -> Choice:
        return self._initial

    def begin_at(self, choice: Choice) -> None:
        """Let go of all that is not below `choice`."""
        choice.parent, self._initial = None, choice

    def to_move(self, state: Choice) -> int:
        return 0 if state.children else OVER

    def legal(self, state: Choice) -> Sequence[int]:
        return self._numbers[: len(state.children)]  # type: ignore[no-any-return]

    def play(self, state: Choice, action: int) -> Choice:
        if (child := state.made.get(action)) is None:
            child = state.made[action] = self._make(state.children[action], state)
        return child

    def playout(self, state: Choice, seed: int) -> Choice:
        return state

    def outcome(self, state: Choice) -> Sequence[float]:
        return (state.value,)

    def observe(self, state: Choice) -> list[float]:
        return [state.value]

    def action_name(self, state: Choice, action: int) -> str:
        return str(state.children[action])

    def _make(self, state: Any, parent: Choice | None) -> Choice:
        ledger, trail = self.ledger, (state, parent.trail if parent else None)
        loss = ledger.loss(state)
        if not self.leaves_only:
            ledger.consider(trail, loss)
        if (depth := parent.depth + 1 if parent else 0) >= MAX_MOVES:
            error = ValueError(f"the tree is {MAX_MOVES:,} deep; set evaluations to end the search")
            raise ledger.failure("the children", state, error)
        choice = Choice(state, trail, parent, depth, loss, self._value(state, loss), loss)
        choice.children = children = ledger.children(state)
        if not children:
            ledger.consider(trail, loss)
        elif self.max_children and len(children) > self.max_children:
            drawn = self.rng.sample(range(len(children)), self.max_children)
            choice.children = [children[index] for index in drawn]
            above: Choice | None = choice
            while above and not above.is_partial:
                above.is_partial, above = True, above.parent
        ledger.require_few(state, choice.children)
        while self.keeps_least and parent and loss < parent.least:
            parent.least, parent = loss, parent.parent
        return choice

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
            raise self.ledger.failure("the transformed loss", state, error) from error
        return value
