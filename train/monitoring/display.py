"""The live view of a run. It answers two questions: is it learning, and when will it finish?"""

from collections import defaultdict
from typing import Self

from rich.console import RenderableType
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table

from azero.console import duration, make_console

from .report import PAR, STRENGTH, Report, opponent_of

LINES_WITHOUT_A_TERMINAL = 20
TREND_POINTS = 8


class Display:
    """Redraws itself on a terminal. Elsewhere it prints a line now and then."""

    def __init__(self) -> None:
        self._console = make_console(stderr=True)
        self._live = Live(console=self._console, auto_refresh=False, redirect_stdout=False)
        self._history: dict[str, list[float]] = defaultdict(list)
        self._lines = -1

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._live.stop()

    def show(self, report: Report) -> None:
        for name, value in report.metrics.items():
            self._history[name].append(value)
        if not report.metrics:
            verb = "Resuming" if report.spent.iterations else "Starting"
            self._console.print(f"{verb} the run in {report.directory}")
        elif self._console.is_terminal:
            self._live.start()
            self._live.update(self._panel(report), refresh=True)
        elif (lines := int(report.progress * LINES_WITHOUT_A_TERMINAL)) > self._lines:
            self._lines = lines
            latest = (f"{label} {values[-1]}" for label, values in self._trends())
            self._console.print("; ".join([_status(report), *latest]))

    def _panel(self, report: Report) -> RenderableType:
        rows = Table.grid(padding=(0, 2))
        rows.add_row(ProgressBar(total=1, completed=report.progress, width=24), _status(report))
        for label, values in self._trends():
            rows.add_row(label, " ".join(f"{value:>5}" for value in values))
        metrics = report.metrics
        speed = f"{metrics['speed/positions_per_second']:,.0f} positions a second"
        length = (
            f", {metrics['games/length']:.0f} moves a game" if "games/length" in metrics else ""
        )
        rows.add_row("self-play", speed + length)
        return rows

    def _trends(self) -> list[tuple[str, list[str]]]:
        """Evenly spaced values of the figures that show learning, from the first to the latest."""
        par = self._history[PAR][-1] if PAR in self._history else None
        shown = [
            (name, f"score against {opponent_of(name, par)}", "{:.0%}")
            for name in self._history
            if name.startswith(STRENGTH)
        ]
        shown += [("loss/policy", "policy loss", "{:.3f}"), ("loss/value", "value loss", "{:.3f}")]
        return [
            (label, [form.format(value) for value in _thinned(self._history[name])])
            for name, label, form in shown
            if name in self._history
        ]


def _status(report: Report) -> str:
    left = "done" if report.progress >= 1 else f"{duration(round(report.seconds_left) or 1)} left"
    return f"{report.progress:.0%}, {left}, {report.spent.games:,} games"


def _thinned(values: list[float]) -> list[float]:
    if len(values) <= TREND_POINTS:
        return values
    return [values[(len(values) - 1) * i // (TREND_POINTS - 1)] for i in range(TREND_POINTS)]
