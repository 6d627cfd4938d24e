"""What an experiment finds: a table, and the data of its figure."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from pydantic import Field

from azero.confidence import mean_and_margin
from azero.plots import Plot

Count = Annotated[int, Field(ge=1, le=10**8)]


@dataclass(frozen=True)
class Findings:
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str | float]]
    plots: Sequence[Plot]
    notes: Sequence[str] = ()
    files: Sequence[str] = ()


def mean_cells(runs: Sequence[float] | np.ndarray) -> list[str | float]:
    """A mean and its margin, as two cells of a table. A single run has no margin."""
    mean, margin = mean_and_margin(runs)
    return [float(mean), float(margin) if len(runs) > 1 else "unknown"]


def seeds(seed: int, runs: int) -> Iterator[int]:
    """A seed for each run. Two values of `seed` never share one."""
    return (seed % 2**40 * 2**20 + run for run in range(runs))


def log_spaced(last: int, count: int = 10) -> list[int]:
    """Numbers from 1 to `last`, evenly spaced on a log scale."""
    return sorted({round(x) for x in np.geomspace(1, last, count)})
