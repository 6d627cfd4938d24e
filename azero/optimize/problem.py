"""The user's problem. It counts evaluations, keeps the best state, and names failures."""

import math
import random
import reprlib
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, Generic, TypeAlias, TypeVar, cast

from azero.errors import AzeroError, require_range, summary
from azero.game.contract import MAX_ACTIONS, MAX_MOVES

S = TypeVar("S")
Loss: TypeAlias = Any
"""A real number of any type, such as a float or a `Fraction`. It is compared as it is."""

MAX_EVALUATIONS = 10**15
MAX_CACHED = 2**20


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
    """Whether it is certain that no state is better."""
    history: tuple[tuple[int, Loss], ...]
    """The evaluations so far and the loss, at each improvement."""


class OptimizeError(AzeroError):
    """One of the user's functions failed. `result` is the best that was found before."""

    def __init__(self, message: str, result: Result[Any]) -> None:
        super().__init__(message)
        self.result = result


@dataclass(slots=True, eq=False, repr=False)
class Path:
    """A state, and the choices that led to it from the start."""

    state: Any
    parent: "Path | None" = None
    index: int = 0
    """Among the parent's children."""
    depth: int = 0
    key: int = 0
    """A hash of the indexes from the start. States need not be hashable."""
    is_sampled: bool = False
    """Whether `Problem.children` left out some of its children."""
    label: Hashable = None
    """Local search's name for the last choice, once it has been worked out."""

    def to(self, children: Sequence[Any], index: int) -> "Path":
        return Path(children[index], self, index, self.depth + 1, hash((self.key, index)))

    def last(self, count: int) -> "list[Path]":
        """The last `count` paths on the way from the start to this one, in that order."""
        paths = [self]
        while len(paths) < count and (parent := paths[-1].parent):
            paths.append(parent)
        return paths[::-1]


class Problem(Generic[S]):
    """A tree of states and their losses. `Optimizer` explains the options."""

    def __init__(
        self,
        start: S,
        children: Callable[[S], Iterable[S]],
        loss: Callable[[S], Loss],
        *,
        leaves_only: bool,
        evaluations: int | None,
        max_children: int | None = None,
        seed: int = 0,
    ) -> None:
        if evaluations is not None:
            require_range("evaluations", evaluations, 1, MAX_EVALUATIONS)
        if max_children is not None:
            require_range("max_children", max_children, 1, MAX_ACTIONS)
        self.start = self.best = Path(start)
        self.leaves_only, self.rng = leaves_only, random.Random(seed)
        self.evaluations, self.max_evaluations = 0, int(evaluations or MAX_EVALUATIONS)
        self.is_proven = False
        self.caches_losses = True
        self._children, self._loss, self._max_children = children, loss, max_children
        self._sample_seed = self.rng.getrandbits(62)
        self._losses: dict[int, Loss] = {}
        self._history: list[tuple[int, Loss]] = []

    @property
    def evaluations_left(self) -> int:
        return 0 if self.is_proven else self.max_evaluations - self.evaluations

    @property
    def has_answer(self) -> bool:
        return bool(self._history)

    @property
    def least_loss(self) -> Loss:
        return self._history[-1][1] if self._history else math.inf

    def loss(self, path: Path, *, afresh: bool = False) -> Loss:
        """The loss of a state, from the cache unless `afresh`. The best answer is kept."""
        if not afresh and (loss := self._losses.get(path.key)) is not None:
            return loss
        loss = self._evaluate(path)
        if self.caches_losses:
            if len(self._losses) == MAX_CACHED:
                self._losses.clear()
            self._losses[path.key] = loss
        return loss

    def children(self, path: Path) -> Sequence[S]:
        """The children of a state, or a sample of `max_children` that is the same every time."""
        try:
            children: Any = self._children(path.state)
            is_sequence = isinstance(children, (list, tuple, range, Sequence))  # the last is slow
            if not is_sequence:
                children = list(islice(children, MAX_ACTIONS + 1))
            if len(children) > MAX_ACTIONS and not (is_sequence and self._max_children):
                remedy = "give them as a sequence, and set max_children"
                raise ValueError(f"there are over {MAX_ACTIONS:,}; {remedy}")
            if path.depth >= MAX_MOVES:
                raise ValueError(f"the tree is {MAX_MOVES:,} deep; set evaluations to end it")
            if self._max_children and len(children) > self._max_children:
                rng, path.is_sampled = random.Random(self._sample_seed ^ path.key), True
                return [children[n] for n in rng.sample(range(len(children)), self._max_children)]
        except Exception as error:
            raise self.failure("the children", path.state, error) from error
        return cast("Sequence[S]", children)

    def result(self) -> Result[S]:
        states = tuple(path.state for path in self.best.last(MAX_MOVES + 1))
        facts = self.evaluations, self.is_proven, tuple(self._history)
        return Result(states[-1], self.least_loss, states, *facts)

    def failure(self, what: str, state: S, error: Exception) -> OptimizeError:
        return OptimizeError(
            f"cannot use {what} of {reprlib.repr(state)} ({summary(error)}). "
            "The best result so far is this error's .result",
            self.result(),
        )

    def _evaluate(self, path: Path) -> Loss:
        self.evaluations += 1
        try:
            loss = self._loss(path.state)
            if not -math.inf <= loss <= math.inf:
                raise ValueError("it is NaN; use math.inf for a state that is not allowed")
        except Exception as error:
            raise self.failure("the loss", path.state, error) from error
        is_least = not self._history or loss < self.least_loss
        if is_least and not (self.leaves_only and self.children(path)):
            self.best = path
            self._history.append((self.evaluations, loss))
        return loss
