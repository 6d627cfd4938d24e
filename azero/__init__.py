"""AlphaZero on the computer you already have."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from azero.agent_registry import load_agent as load_agent
    from azero.agents.base import Agent as Agent
    from azero.agents.base import Analysis as Analysis
    from azero.agents.searching import AlphaZero as AlphaZero
    from azero.arena.analysis import analyze as analyze
    from azero.arena.balance import balance as balance
    from azero.arena.comparison import compare as compare
    from azero.arena.mistakes import evaluate as evaluate
    from azero.arena.worth import worth as worth
    from azero.cli.display import show as show
    from azero.errors import AzeroError as AzeroError
    from azero.experiments import experiment as experiment
    from azero.game.check import check as check
    from azero.game.contract import Game as Game
    from azero.game.position import Position as Position
    from azero.game.registry import load_game as load_game
    from azero.game.rules.state import State as State
    from azero.game.starters import new_game as new_game
    from azero.gtp_engine.server import serve_gtp as serve_gtp
    from azero.networks.portable import export as export
    from azero.records import read_record as read_record
    from azero.reports import report as report

# Names are imported on first use, so that `azero --help` does not wait for Numba.
_HOMES = {
    "Agent": "agents.base",
    "AlphaZero": "agents.searching",
    "Analysis": "agents.base",
    "AzeroError": "errors",
    "Game": "game.contract",
    "Position": "game.position",
    "State": "game.rules.state",
    "analyze": "arena.analysis",
    "balance": "arena.balance",
    "check": "game.check",
    "compare": "arena.comparison",
    "evaluate": "arena.mistakes",
    "experiment": "experiments",
    "export": "networks.portable",
    "load_agent": "agent_registry",
    "load_game": "game.registry",
    "new_game": "game.starters",
    "read_record": "records",
    "report": "reports",
    "serve_gtp": "gtp_engine.server",
    "show": "cli.display",
    "worth": "arena.worth",
}
_PACKAGES = ("optimize", "tabular", "train")
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name in _PACKAGES:
        return importlib.import_module(f"azero.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module 'azero' has no attribute {name!r}")
    return getattr(importlib.import_module(f"azero.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, *_PACKAGES]
