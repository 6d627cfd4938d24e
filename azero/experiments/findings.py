"""What an experiment finds: a table, and the data of its figure."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from numpy.typing import ArrayLike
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


def summarised(runs: ArrayLike) -> list[float]:
    """A mean and its margin, as two cells of a table."""
    return [float(number) for number in mean_and_margin(runs)]


def seeds(seed: int, runs: int) -> Iterator[int]:
    """One for each run. Those of different experiments' seeds do not overlap."""
    return (seed % 2**40 * 2**20 + run for run in range(runs))


def milestones(last: int, count: int = 10) -> list[int]:
    """Numbers from 1 to `last`, evenly spaced on a log scale."""
    return sorted({round(x) for x in np.geomspace(1, last, count)})
