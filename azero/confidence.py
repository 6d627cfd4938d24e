"""Means with their intervals. Every interval in azero is a 95% one."""

from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike

Z_95 = NormalDist().inv_cdf(0.975)
"""Half the width of an interval, in standard errors. Its square bounds a deviance."""


def mean_and_margin(runs: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """The mean over the first axis, and half the width of its 95% interval, by Student's t.
    A single run has no interval, and gets 0."""
    from scipy.special import stdtrit  # slow to import

    runs = np.asarray(runs, float)
    spread = runs.std(axis=0, ddof=min(1, len(runs) - 1))
    return runs.mean(axis=0), stdtrit(max(1, len(runs) - 1), 0.975) * spread / len(runs) ** 0.5


def amount(value: float, unit: str = "points") -> str:
    """An outcome with its sign, or points to about four digits."""
    if unit == "outcome":
        return f"{value:+z.3f}"
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"


def estimate(mean: float, low: float | None, high: float | None, unit: str = "points") -> str:
    """A mean and its interval, as text."""
    if low is None or high is None:
        return f"{amount(mean, unit)} (no interval)"
    return f"{amount(mean, unit)} ({amount(low, unit)} to {amount(high, unit)})"
