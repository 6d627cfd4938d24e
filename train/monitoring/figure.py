"""The figure of a run: its strength and its losses over time."""

import json
from collections.abc import Sequence
from pathlib import Path

from azero.errors import AzeroError
from azero.files import write_atomically
from azero.plots import Curve, Plot, draw

from .report import PAR, STRENGTH

LOSS = "loss/"
SECONDS = "run/seconds"


def draw_run(directory: Path) -> Path:
    """Draw a run's `metrics.jsonl` as `curves.png` beside it, and return that file."""
    path = directory / "curves.png"
    write_atomically(path, draw(directory.resolve().name, plots_of(directory / "metrics.jsonl")))
    return path


def plots_of(log: Path) -> list[Plot]:
    """The strength, if it was tested, and then each loss: their scales differ."""
    lines = _read(log)
    names = list(dict.fromkeys(name for line in lines for name in line))
    opponents = sorted(int(name[len(STRENGTH) :]) for name in names if name.startswith(STRENGTH))
    strengths = [_curve(f"{n:,} simulations", f"{STRENGTH}{n}", lines) for n in opponents]
    if pars := [line[PAR] for line in lines if PAR in line]:
        strengths.append(Curve.plain("par", [], pars[-1:]))
    plots = [Plot("Strength against rollout MCTS", "minutes", "score", strengths)] * bool(strengths)
    for name in names:
        if name.startswith(LOSS):
            curve = _curve(name, name, lines)
            plots.append(Plot(f"{name[len(LOSS) :].capitalize()} loss", "minutes", "", [curve]))
    return plots or [Plot("Nothing has been learned or tested yet", "minutes", "", [])]


def _read(log: Path) -> list[dict[str, float]]:
    *whole, _ = log.read_bytes().split(b"\n")  # a run that was killed may leave half a line
    try:
        lines = [json.loads(line) for line in whole]
    except ValueError as error:
        raise AzeroError(f"{log} is damaged: a line is not JSON") from error
    return lines


def _curve(label: str, name: str, lines: Sequence[dict[str, float]]) -> Curve:
    having = [line for line in lines if name in line]
    return Curve.plain(label, [at[SECONDS] / 60 for at in having], [at[name] for at in having])
