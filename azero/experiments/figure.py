"""Drawing findings."""

import io
from typing import Any

from matplotlib.figure import Figure

from azero.experiments.findings import Findings, Plot

FEW_POINTS = 15


def draw(findings: Findings) -> bytes:
    """The plots side by side, as a PNG file."""
    count = len(findings.plots)
    figure = Figure(figsize=(2.5 + 4.5 * count, 4.4), dpi=100, layout="constrained")
    figure.suptitle(findings.title, fontweight="bold", parse_math=False)
    for axes, plot in zip(figure.subplots(1, count, squeeze=False)[0], findings.plots, strict=True):
        _draw_plot(axes, plot)
    figure.savefig(file := io.BytesIO(), format="png")
    return file.getvalue()


def _draw_plot(axes: Any, plot: Plot) -> None:
    for number, curve in enumerate(plot.curves):
        colour = f"C{number}"
        if not curve.x:
            axes.axhline(curve.y[0], color=colour, linestyle="--", label=curve.label)
            axes.axhspan(curve.low[0], curve.high[0], color=colour, alpha=0.15, linewidth=0)
            continue
        marker = "o" if len(curve.x) <= FEW_POINTS else None
        axes.plot(curve.x, curve.y, color=colour, marker=marker, markersize=4, label=curve.label)
        if len(curve.x) == 1:
            axes.vlines(curve.x, curve.low, curve.high, color=colour, alpha=0.4)
        axes.fill_between(curve.x, curve.low, curve.high, color=colour, alpha=0.15, linewidth=0)
    axes.set(title=plot.title, xlabel=plot.x_label, ylabel=plot.y_label)
    axes.set(xscale="log" if plot.log_x else "linear", yscale="log" if plot.log_y else "linear")
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.2)
    outside = {"loc": "center left", "bbox_to_anchor": (1, 0.5)} if len(plot.curves) > 5 else {}
    axes.legend(frameon=False, **outside)
