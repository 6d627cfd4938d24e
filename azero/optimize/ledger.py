"""Calling the user's functions: counting evaluations, keeping the best, and naming failures."""

import math
import reprlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, Generic, TypeAlias, TypeVar

from azero.errors import AzeroError, require_range, summary
from azero.game.contract import MAX_ACTIONS

S = TypeVar("S")
Loss: TypeAlias = Any
"""A real number of any type, such as a float or a `Fraction`. It is compared as it is."""
Trail: TypeAlias = "tuple[Any, Trail] | None"
"""A state, and the trail of its parent."""


@dataclass(frozen=True)
class Result(Generic[S]):
    state: S
    """The best that was seen; the start, with an infinite loss, if none has counted yet."""
    loss: Loss
    path: tuple[S, ...]
    """From the start to `state`."""
    evaluations: int
    """Calls of the loss."""
    proven: bool
    """Whether the whole tree was searched, so that no state is better."""
    history: tuple[tuple[int, Loss], ...]
    """The evaluations so far and the loss, at each improvement."""


class OptimizeError(AzeroError):
    """One of the user's functions failed. `result` is the best that was found before."""

    def __init__(self, message: str, result: Result[Any]) -> None:
        super().__init__(message)
        self.result = result


class Ledger(Generic[S]):
    def __init__(
        self,
        start: S,
        children: Callable[[S], Iterable[S]],
        loss: Callable[[S], Loss],
        evaluations: int | None,
    ) -> None:
        if evaluations is not None:
            require_range("evaluations", evaluations, 1, 10**15)
        self._children, self._loss, self._allowed = children, loss, evaluations or 10**15
        self._best: Trail = (start, None)
        self._history: list[tuple[int, Loss]] = []
        self._evaluations = 0

    @property
    def evaluations_left(self) -> int:
        return self._allowed - self._evaluations

    def loss(self, state: S) -> Loss:
        self._evaluations += 1
        try:
            loss = self._loss(state)
            if not -math.inf <= loss <= math.inf:
                raise ValueError("it is NaN; use math.inf for a state that is not allowed")
        except Exception as error:
            raise self.failure("the loss", state, error) from error
        return loss

    def children(self, state: S) -> Sequence[S]:
        """A sequence is taken as it is, so a lazy one such as a `range` may be of any length."""
        try:
            children = self._children(state)
            if not isinstance(children, (list, tuple, range, Sequence)):  # the last is slow
                self.require_few(state, children := list(islice(children, MAX_ACTIONS + 1)))
        except OptimizeError:
            raise
        except Exception as error:
            raise self.failure("the children", state, error) from error
        return children

    def require_few(self, state: S, children: Sequence[S]) -> None:
        if len(children) > MAX_ACTIONS:
            remedy = "give them as a sequence, and set max_children"
            error = ValueError(f"there are over {MAX_ACTIONS:,}; {remedy}")
            raise self.failure("the children", state, error)

    def consider(self, trail: Trail, loss: Loss) -> None:
        """Keep a state if it is the best so far."""
        if not self._history or loss < self._history[-1][1]:
            self._best = trail
            self._history.append((self._evaluations, loss))

    def result(self, proven: bool = False) -> Result[S]:
        path, trail = [], self._best
        while trail is not None:
            state, trail = trail
            path.append(state)
        loss = self._history[-1][1] if self._history else math.inf
        history = tuple(self._history)
        return Result(path[0], loss, tuple(path[::-1]), self._evaluations, proven, history)

    def failure(self, what: str, state: S, error: Exception) -> OptimizeError:
        return OptimizeError(
            f"cannot use {what} of {reprlib.repr(state)} ({summary(error)}). "
            "The best result so far is this error's .result",
            self.result(),
        )
