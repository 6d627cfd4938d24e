"""Where the trained agent for a game is, when the user names none."""

import importlib
from pathlib import Path
from typing import Any, Literal

from azero.errors import AzeroError, warn_once
from azero.files import user_path
from azero.game.contract import Game
from azero.game.registry import firm_options, variant
from azero.specs import file_name

Trainable = Literal["az", "dyna2"]

LATEST = "latest.safetensors"
"""The checkpoint that a run directory stands for."""


def find_checkpoint(game: Game[Any], agent: Trainable = "az") -> Path | None:
    """The agent that ships for a game, or else the one in its default run directory."""
    for each in (game, variant(game, firm_options(game))):
        run = default_run(each, agent)
        has_run = (run / LATEST).is_file()
        if each.source is None and (shipped := shipped_checkpoint(each.spec, agent)):
            if has_run:
                warn_once(
                    f"The agent that ships for {each.spec} is used, not the one that you trained "
                    f"in {run}. To use yours, name the agent {agent}:checkpoint={run}"
                )
            return shipped
        if has_run:
            return run
    return None


def require_checkpoint(game: Game[Any], named: Path | str | None) -> Path:
    if path := find_checkpoint(game) if named is None else user_path(named):
        return path
    raise AzeroError(
        f"there is no trained agent for {game.spec}; train one with azero train, name one with "
        "az:checkpoint=RUN, or use the agent mcts"
    )


def shipped_checkpoint(spec: str, agent: Trainable = "az") -> Path | None:
    folder = Path(importlib.import_module("azero.checkpoints").__path__[0])
    path = folder / f"{_file_name(spec, agent)}.safetensors"
    return path if path.is_file() else None


def default_run(game: Game[Any], agent: Trainable) -> Path:
    return Path("runs", _file_name(game.spec, agent))


def _file_name(spec: str, agent: Trainable) -> str:
    return file_name(spec) + ("" if agent == "az" else f"-{agent}")
