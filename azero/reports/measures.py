"""A quantity that was measured over games, and when the report may make a claim about it."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, Self

from azero.arena.statistics import USUAL_ERROR, Estimate, Sample, estimate_mean, score_interval
from azero.game.contract import BEST

CLAIM_ERROR = 0.01
"""The chance of a false claim in one topic of a report. Five topics make claims: seats, skill,
moves, openings and variants. Each divides this among its tests (Bonferroni's correction)."""

Kind = Literal["share", "edge", "outcome", "gain", "points"]
"""A share is from 0 to 1. An edge is a difference of shares, and a gain one of outcomes. Points are
any other number."""

_BOUNDS = {"outcome": BEST, "gain": 2 * BEST, "points": None}


@dataclass(frozen=True)
class Measure:
    """The mean of `values`, minus `offset`."""

    values: Sample
    kind: Kind
    offset: float = 0.0

    @classmethod
    def of(cls, values: Iterable[float], kind: Kind, effective_share: float = 1.0) -> Self:
        """From one value for each game. `effective_share` is below 1 if some are replays."""
        rounds = [[float(value)] for value in values]
        return cls(Sample(rounds, effective_share * len(rounds)), kind)

    def estimate(self, error: float = USUAL_ERROR) -> Estimate:
        if self.kind in ("share", "edge"):
            found = Estimate(self.values.mean, *score_interval(self.values, error))
        else:
            found = estimate_mean(self.values, _BOUNDS[self.kind], error)
        if found.low is None or found.high is None:
            return Estimate(found.mean - self.offset, None, None)
        return Estimate(*(each - self.offset for each in (found.mean, found.low, found.high)))


def ends(estimate: Estimate) -> tuple[float, float]:
    """The ends of the interval, which are infinite if there is none."""
    low, high = estimate.low, estimate.high
    return (-math.inf, math.inf) if low is None or high is None else (low, high)


def side(estimate: Estimate, reference: float = 0.0) -> int:
    """1 if the whole interval is above `reference`, -1 if it is below, and otherwise 0."""
    low, high = ends(estimate)
    return (low > reference) - (high < reference)


def subtract(a: Estimate, b: Estimate) -> Estimate:
    """The difference of two independent estimates, by Zou and Donner's method (2008): the distances
    from each mean to the ends of its interval add as standard errors do."""
    difference, (a_low, a_high), (b_low, b_high) = a.mean - b.mean, ends(a), ends(b)
    below = math.hypot(a.mean - a_low, b_high - b.mean)
    above = math.hypot(a_high - a.mean, b.mean - b_low)
    if math.isinf(below):
        return Estimate(difference, None, None)
    return Estimate(difference, difference - below, difference + above)


def format_number(value: float, kind: Kind) -> str:
    if kind == "share":
        return f"{value:z.0%}"
    if kind == "edge":
        return f"{value:+z.0%}"
    if kind == "points":
        return f"{value:z,.0f}" if abs(value) >= 99.95 else f"{round(value, 2):z.3g}"
    return f"{value:+z.2f}"


def format_difference(estimate: Estimate, kind: Kind) -> str:
    """Of two measures of this kind."""
    return format_estimate(estimate, "edge" if kind == "share" else kind)


def format_estimate(estimate: Estimate, kind: Kind) -> str:
    mean = format_number(estimate.mean, kind)
    if estimate.low is None or estimate.high is None:
        return f"{mean} (no interval)"
    return f"{mean} ({format_number(estimate.low, kind)} to {format_number(estimate.high, kind)})"
