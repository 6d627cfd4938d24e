"""Rules for picking an action from the values and visits of a state. Each gives an index."""

import itertools
import math
from bisect import bisect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol, TypeAlias

from azero.errors import require_range


class Randomness(Protocol):
    """All that is used of `random.Random`."""

    def random(self) -> float: ...

    def randrange(self, stop: int, /) -> int: ...


Select: TypeAlias = Callable[[Sequence[float], Sequence[int], Randomness], int]


def greedy(values: Sequence[float], rng: Randomness) -> int:
    """The greatest value, with ties broken at random."""
    best = max(values)
    ties = [index for index, value in enumerate(values) if value == best]
    return ties[rng.randrange(len(ties))] if ties[1:] else ties[0]


def untried(visits: Sequence[int], rng: Randomness) -> int | None:
    """A random one of the actions without a visit, if there are any."""
    indexes = [index for index, count in enumerate(visits) if not count]
    return indexes[rng.randrange(len(indexes))] if indexes else None


def weighted(weights: Sequence[float], rng: Randomness) -> int:
    bounds = list(itertools.accumulate(weights))
    return bisect(bounds, rng.random() * bounds[-1], hi=len(bounds) - 1)


@dataclass(frozen=True)
class EpsilonGreedy:
    """Any action with probability `epsilon`, and otherwise the best."""

    epsilon: float = 0.1

    def __post_init__(self) -> None:
        require_range("epsilon", self.epsilon, 0, 1)

    def __call__(self, values: Sequence[float], visits: Sequence[int], rng: Randomness) -> int:
        return rng.randrange(len(values)) if rng.random() < self.epsilon else greedy(values, rng)


@dataclass(frozen=True)
class Softmax:
    """Each action with a probability in proportion to exp(Q / temperature)."""

    temperature: float = 1.0

    def __post_init__(self) -> None:
        require_range("temperature", self.temperature, 0, math.inf)

    def __call__(self, values: Sequence[float], visits: Sequence[int], rng: Randomness) -> int:
        if self.temperature == 0:
            return greedy(values, rng)
        best = max(values)
        return weighted([math.exp((value - best) / self.temperature) for value in values], rng)


@dataclass(frozen=True)
class UCB:
    """Each action once; then the first with the greatest Q + c sqrt(ln N / n)."""

    c: float = 1.4

    def __post_init__(self) -> None:
        require_range("c", self.c, 0, math.inf)

    def __call__(self, values: Sequence[float], visits: Sequence[int], rng: Randomness) -> int:
        if (index := untried(visits, rng)) is not None:
            return index
        # In this order of operations, it rounds just as the compiled search does.
        scale = self.c * math.sqrt(math.log(sum(visits)))
        scores = [q + scale * (1 / math.sqrt(n)) for q, n in zip(values, visits, strict=True)]
        return scores.index(max(scores))


EPSILON_GREEDY, UCB1 = EpsilonGreedy(), UCB()
