"""What an experiment finds: a table, and the data of its figure."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field

Count = Annotated[int, Field(ge=1, le=10**8)]
Z_95 = 1.96


@dataclass(frozen=True)
class Curve:
    """Values with their 95% band. A curve without `x` is a level, drawn across the plot."""

    label: str
    x: list[float]
    y: list[float]
    low: list[float]
    high: list[float]

    @classmethod
    def of_runs(cls, label: str, x: ArrayLike, runs: ArrayLike) -> Self:
        """The mean of `runs`, which has a row for each run."""
        mean, margin = mean_and_margin(runs)
        return cls(
            label, np.ravel(x).tolist(), *(y.tolist() for y in (mean, mean - margin, mean + margin))
        )


@dataclass(frozen=True)
class Plot:
    title: str
    x_label: str
    y_label: str
    curves: Sequence[Curve]
    log_x: bool = False
    log_y: bool = False


@dataclass(frozen=True)
class Findings:
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str | float]]
    plots: Sequence[Plot]
    notes: Sequence[str] = ()
    files: Sequence[str] = ()


def mean_and_margin(runs: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """The mean over the first axis, and half the width of its 95% interval; 0 for a single run."""
    runs = np.asarray(runs, float)
    spread = runs.std(axis=0, ddof=min(1, len(runs) - 1))
    return runs.mean(axis=0), Z_95 * spread / len(runs) ** 0.5


def summarised(runs: ArrayLike) -> list[float]:
    """A mean and its margin, as two cells of a table."""
    return [float(number) for number in mean_and_margin(runs)]


def seeds(seed: int, runs: int) -> Iterator[int]:
    """One for each run. Those of different experiments' seeds do not overlap."""
    return (seed % 2**40 * 2**20 + run for run in range(runs))


def milestones(last: int, count: int = 10) -> list[int]:
    """Numbers from 1 to `last`, evenly spaced on a log scale."""
    return sorted({round(x) for x in np.geomspace(1, last, count)})
