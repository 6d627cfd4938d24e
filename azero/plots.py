"""Plots as plain data, and drawing them."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from azero.confidence import mean_and_margin

FEW_POINTS = 15
LONGEST_LABEL = 60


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

    @classmethod
    def plain(cls, label: str, x: Sequence[float], y: Sequence[float]) -> Self:
        """Values without a band."""
        return cls(label, list(x), list(y), list(y), list(y))


@dataclass(frozen=True)
class Plot:
    title: str
    x_label: str
    y_label: str
    curves: Sequence[Curve]
    log_x: bool = False
    log_y: bool = False


@dataclass(frozen=True)
class Ranking:
    """A row for each name, with its value and the two ends of its interval."""

    x_label: str
    rows: Sequence[tuple[str, float, float, float]]


def draw(title: str, plots: Sequence[Plot | Ranking], kind: str = "png") -> bytes:
    """The plots side by side, as the contents of a file."""
    from matplotlib.figure import Figure  # slow to import

    count = len(plots)
    figure = Figure(figsize=(2.5 + 4.5 * count, 4.4), dpi=100, layout="constrained")
    figure.suptitle(title, fontweight="bold", parse_math=False)
    for axes, plot in zip(figure.subplots(1, count, squeeze=False)[0], plots, strict=True):
        if isinstance(plot, Ranking):
            _draw_ranking(axes, plot)
        else:
            _draw_plot(axes, plot)
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.2)
    figure.savefig(file := io.BytesIO(), format=kind)
    return file.getvalue()


def _draw_plot(axes: Any, plot: Plot) -> None:
    for number, curve in enumerate(plot.curves):
        colour, label = f"C{number}", _as_text(curve.label)
        if not curve.x:
            axes.axhline(curve.y[0], color=colour, linestyle="--", label=label)
            axes.axhspan(curve.low[0], curve.high[0], color=colour, alpha=0.15, linewidth=0)
            continue
        marker = "o" if len(curve.x) <= FEW_POINTS else None
        axes.plot(curve.x, curve.y, color=colour, marker=marker, markersize=4, label=label)
        if len(curve.x) == 1:
            axes.vlines(curve.x, curve.low, curve.high, color=colour, alpha=0.4)
        axes.fill_between(curve.x, curve.low, curve.high, color=colour, alpha=0.15, linewidth=0)
    axes.set(title=plot.title, xlabel=plot.x_label, ylabel=plot.y_label)
    axes.set(xscale="log" if plot.log_x else "linear", yscale="log" if plot.log_y else "linear")
    outside = {"loc": "center left", "bbox_to_anchor": (1, 0.5)} if len(plot.curves) > 5 else {}
    if plot.curves:
        axes.legend(edgecolor="none", framealpha=0.9, **outside)


def _draw_ranking(axes: Any, ranking: Ranking) -> None:
    names, values, lows, highs = zip(*sorted(ranking.rows, key=lambda row: row[1]), strict=True)
    places = range(len(names))
    axes.hlines(places, lows, highs, alpha=0.4, linewidth=4)
    axes.plot(values, places, "o")
    axes.set_yticks(places, map(_as_text, names))
    axes.set(xlabel=ranking.x_label, ylim=(-0.5, len(names) - 0.5))


def _as_text(label: str) -> str:
    """A user's label must not crowd out the plot, or be read as a formula."""
    if len(label) > LONGEST_LABEL:
        label = f"{label[: LONGEST_LABEL // 2]}…{label[-LONGEST_LABEL // 2 :]}"
    return label.replace("$", r"\$")
