"""From game results to a score, a mean, an Elo difference and their 95% intervals.

Intervals are of the empirical likelihood (Owen, 1988): they hold every mean that a likelihood-ratio
test accepts, where the likelihood of a mean is that of the likeliest distribution with that mean.
This needs no estimate of the variance, so a result of 40-0, or of all draws, gets a real interval.
"""

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from statistics import NormalDist
from typing import NamedTuple, Self

import numpy as np

USUAL_ERROR = 0.05
"""The chance that an interval misses the truth."""


class Sample(NamedTuple):
    """A number for each game of a match. The games of one round may depend on each other."""

    rounds: Sequence[Sequence[float]]
    observations: float
    """The effective number of independent rounds. It is below the real one if some are replays."""

    @classmethod
    def independent(cls, rounds: Sequence[Sequence[float]]) -> Self:
        return cls(rounds, len(rounds))

    @property
    def mean(self) -> float:
        return math.fsum(map(sum, self.rounds)) / sum(map(len, self.rounds))


@dataclass(frozen=True)
class Estimate:
    """A mean and its 95% interval. The ends are None where the games allow no interval."""

    mean: float
    low: float | None
    high: float | None


class Likelihood:
    """The empirical likelihood of a mean score, where each game scores from 0 to 1."""

    def __init__(self, counts: Mapping[tuple[float, int], int], observations: float) -> None:
        """`counts` says how many rounds had each (total score, number of games)."""
        totals, games = np.array(list(counts), float).T
        weights = np.array(list(counts.values()), float)
        self._totals, self._games = totals / games.max(), games / games.max()
        self._weights = weights * (observations / weights.sum())

    @classmethod
    def of(cls, scores: Sample) -> Self:
        return cls(Counter((sum(each), len(each)) for each in scores.rounds), scores.observations)

    def deviance(self, mean: float) -> float:
        """-2 log(likelihood of `mean` / likelihood of the observed mean).

        It is the maximum over t of 2 Σ log(1 + t x), where x is a round's score less `mean`.
        Keeping t from -1 / (1 - mean) to 1 / mean lets scores of 0 and 1 count as possible, even
        if no round had them.
        """
        x, weights = self._totals - mean * self._games, self._weights
        t, low, high = 0.0, -(1 - 1e-12) / (1 - mean), (1 - 1e-12) / mean
        bound = high if weights @ x > 0 else low
        if bound * (weights @ (x / (1 + bound * x))) >= 0:
            return float(2 * weights @ np.log1p(bound * x))
        for _ in range(100):  # Newton's method, which halves the bracket rather than leave it
            ratios = x / (1 + t * x)
            slope, curvature = float(weights @ ratios), float(weights @ ratios**2)
            if slope**2 <= 1e-12 * curvature:
                break
            low, high = (t, high) if slope > 0 else (low, t)
            t = t + slope / curvature if low < t + slope / curvature < high else (low + high) / 2
        return float(2 * weights @ np.log1p(t * x))


def critical_deviance(observations: float, error: float = USUAL_ERROR) -> float:
    """The largest deviance inside an interval: χ² (1 + 6 / (n + 10)).

    χ² alone covers as little as 89% at 20 games. The factor is a Bartlett correction, sized by the
    exact coverage at scores from 0.1 to 0.9.
    """
    return NormalDist().inv_cdf(error / 2) ** 2 * (1 + 6 / (observations + 10))


def score_interval(scores: Sample, error: float = USUAL_ERROR) -> tuple[float, float]:
    """The interval for the mean of scores that lie from 0 to 1."""
    likelihood, mean = Likelihood.of(scores), scores.mean
    critical = critical_deviance(scores.observations, error)

    def is_accepted(candidate: float) -> bool:
        return likelihood.deviance(candidate) <= critical

    return (
        find_boundary(is_accepted, mean, 0) if mean > 1e-6 else 0.0,
        find_boundary(is_accepted, mean, 1) if mean < 1 - 1e-6 else 1.0,
    )


def estimate_mean(values: Sample, bound: float | None, error: float = USUAL_ERROR) -> Estimate:
    """The mean of values that lie within ± `bound`, or of points, which have no bound.

    Points are taken to reach beyond those seen by their range times 1 + 8 / (n - 1)², which keeps
    the interval of a few rounds wider than Student's. One round of points gives no interval.
    """
    if bound is not None:
        least, most = -bound, bound
    elif values.observations < 2:
        return Estimate(values.mean, None, None)
    else:
        least, most = min(map(min, values.rounds)), max(map(max, values.rounds))
        reach = (most - least or max(abs(most), 1)) * (1 + 8 / (values.observations - 1) ** 2)
        least, most = least - reach, most + reach
    scaled = [[(value - least) / (most - least) for value in each] for each in values.rounds]
    low, high = score_interval(Sample(scaled, values.observations), error)
    return Estimate(values.mean, least + low * (most - least), least + high * (most - least))


def elo(score: float, games: int, teams: int = 2) -> float:
    """The Elo difference that predicts `score`: 400 log10(rivals · score / (1 - score)).

    A perfect score says only that the gap is large. It is taken as a quarter of a point short of
    perfect, which keeps every figure finite.
    """
    margin = 0.25 / games
    score = min(max(score, margin), 1 - margin)
    return 400 * math.log10(score / (1 - score) * max(teams - 1, 1))


def expected_score(difference: float, teams: int = 2) -> float:
    """The inverse of `elo`."""
    return 1 / (1 + max(teams - 1, 1) * math.pow(10, -difference / 400))


def find_boundary(holds: Callable[[float], bool], inside: float, outside: float) -> float:
    """Where `holds` stops being true between two points, by bisection."""
    for _ in range(30):
        middle = (inside + outside) / 2
        inside, outside = (middle, outside) if holds(middle) else (inside, middle)
    return inside
