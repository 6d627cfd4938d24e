"""`azero.show`: results from Python, as the commands print them."""

from collections.abc import Callable
from typing import Any

from rich.console import RenderableType
from rich.text import Text

from azero import console
from azero.agents.base import Analysis
from azero.arena.analysis import GameAnalysis
from azero.arena.balance import Balance
from azero.arena.comparison import Comparison
from azero.arena.mistakes import Evaluation
from azero.arena.worth import Worth
from azero.cli import board, results
from azero.experiments.findings import Findings
from azero.game.check import CheckResult
from azero.game.position import Position
from azero.reports.results import Report

_RENDERERS: dict[type, Callable[[Any], RenderableType]] = {
    Analysis: results.agent_analysis,
    Balance: results.balance,
    CheckResult: results.check,
    Comparison: results.comparison,
    Evaluation: results.evaluation,
    Findings: results.experiment,
    GameAnalysis: results.game_analysis,
    Position: board.draw,
    Report: results.report,
    Worth: results.worth,
}


def show(*things: object) -> None:
    """Print positions and results for people to read. Anything else is printed as it is."""
    for thing in things:
        render = _RENDERERS.get(type(thing))
        console.make_console().print(render(thing) if render else Text(str(thing)))
