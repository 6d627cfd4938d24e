"""Where the trained agent for a game is, when the user names none."""

import importlib
from pathlib import Path
from typing import Any

from azero.errors import AzeroError
from azero.game.contract import Game
from azero.game.registry import firm_options, variant

LATEST = "latest.safetensors"
"""The checkpoint that a run directory stands for."""


def find_checkpoint(game: Game[Any]) -> Path | None:
    """The agent that ships for a game, or else the one in its default run directory."""
    for each in (game, variant(game, firm_options(game))):
        if each.source is None and (shipped := shipped_checkpoint(each.spec)):
            return shipped
        if (default_run(each) / LATEST).is_file():
            return default_run(each)
    return None


def require_checkpoint(game: Game[Any], named: Path | str | None) -> Path:
    if path := find_checkpoint(game) if named is None else Path(named).expanduser():
        return path
    raise AzeroError(
        f"there is no trained agent for {game.spec}; train one with azero train, name one with "
        "az:checkpoint=RUN, or use the agent mcts"
    )


def shipped_checkpoint(spec: str) -> Path | None:
    folder = Path(importlib.import_module("azero.checkpoints").__path__[0])
    path = folder / f"{_file_name(spec)}.safetensors"
    return path if path.is_file() else None


def default_run(game: Game[Any]) -> Path:
    return Path("runs", _file_name(game.spec))


def _file_name(spec: str) -> str:
    """A spec as a name that every file system takes: `connect4-width8-height7`."""
    safe = "".join(c if c.isalnum() or c in "._" else "-" for c in spec.replace("=", ""))
    return safe.strip("-.")
