"""Experiments that show where AlphaZero comes from. Each gives a table and a figure."""

import dataclasses
import importlib
import json
from collections.abc import Callable
from pathlib import Path

from azero.agents.base import resolve_seed
from azero.arena.arguments import convert_keywords
from azero.errors import require_range, unknown
from azero.experiments.findings import Findings
from azero.files import user_path, write_atomically
from azero.plots import draw
from azero.specs import convert_options, file_name, format_spec, parse_spec

EXPERIMENTS = {
    "blackjack": "episodes",
    "ab": "episodes",
    "dyna-maze": "mazes",
    "blocking-maze": "mazes",
    "shortcut-maze": "mazes",
    "prioritized-sweeping": "mazes",
    "equivalence": "equivalence",
    "memories": "tournaments",
    "ladder": "tournaments",
    "polydisc": "padic",
}
"""The module that holds each experiment: a function of the seed, the runs or None, and options."""


def find_experiment(name: str) -> Callable[..., Findings]:
    if name not in EXPERIMENTS:
        raise unknown("experiment", name, EXPERIMENTS)
    module = importlib.import_module(f"{__name__}.{EXPERIMENTS[name]}")
    function: Callable[..., Findings] = getattr(module, name.replace("-", "_"))
    return function


@convert_keywords
def experiment(
    spec: str, *, out: str | Path | None = None, seed: int | None = 0, runs: int | None = None
) -> Findings:
    """Run the experiment that a spec such as `dyna-maze:alpha=0.5` names.

    Args:
        out: A folder in which to write the figure and its data, named after the spec and the seed.
        runs: How many repeats to average, or games to play in each match.
    """
    name, text = parse_spec(spec)
    seed = resolve_seed(seed)
    function = find_experiment(name := name.lower().replace("_", "-"))
    options = convert_options(name, function, text)
    if runs is not None:
        require_range("runs", runs, 1, 100_000)
    if out is None:
        return function(seed, runs, **options)
    (folder := user_path(out)).mkdir(parents=True, exist_ok=True)
    findings = function(seed, runs, **options)
    varied = text | {key: value for key, value in (("seed", seed), ("runs", runs)) if value}
    figure, data = (
        folder / f"{file_name(format_spec(name, varied))[:200]}.{kind}" for kind in ("png", "json")
    )
    findings = dataclasses.replace(findings, files=(str(figure), str(data)))
    write_atomically(data, json.dumps(dataclasses.asdict(findings)).encode())
    write_atomically(figure, draw(findings.title, findings.plots))
    return findings
