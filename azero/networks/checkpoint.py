"""A trained network with all that is needed to run it, and a record of how it was made."""

import importlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
from pydantic import BaseModel, Field

from azero.errors import AzeroError
from azero.game.contract import Game
from azero.game.identity import Identity
from azero.jit import Array
from azero.storage import group, load_arrays, prefixed, save_arrays

LATEST = "latest.safetensors"
"""The checkpoint that a run directory stands for."""


class Architecture(BaseModel, extra="forbid", frozen=True, allow_inf_nan=False):
    """Which network: a tower of ours, or `custom` for the user's own, called `name`."""

    kind: Literal["dense", "conv", "custom"] = "dense"
    width: int = Field(default=128, ge=1, le=4096)
    blocks: int = Field(default=2, ge=0, le=80)
    name: str = ""


class Provenance(BaseModel):
    """How a checkpoint was made."""

    command: str
    recipe: dict[str, Any]
    hardware: str
    seconds: float
    iterations: int
    games: int
    positions: int


class Header(BaseModel):
    game: Identity
    architecture: Architecture
    ranges: dict[str, tuple[float, float]]
    """For int8 inference. Empty if the network must run in fp32."""
    made: Provenance


@dataclass(frozen=True)
class Checkpoint:
    header: Header
    weights: dict[str, Array]
    graph: bytes | None
    """The ONNX graph without its weights. None for a network that does not export."""

    def save(self, path: Path) -> None:
        arrays = {
            **prefixed("weights", self.weights),
            "graph": np.frombuffer(self.graph or b"", "u1"),
        }
        save_arrays(path, "checkpoint", self.header, arrays)

    @classmethod
    def load(cls, path: Path, game: Game[Any]) -> Self:
        """Read a checkpoint, or a run directory's latest one, that was trained on `game`."""
        path = path / LATEST if path.is_dir() else path
        header, arrays = load_arrays(path, "checkpoint", Header)
        header.game.require_same(Identity.of(game), str(path), "train one with azero train")
        weights = group("weights", arrays)
        if "graph" not in arrays or not all(np.isfinite(w).all() for w in weights.values()):
            raise AzeroError(f"{path} is a damaged checkpoint")
        return cls(header, weights, arrays["graph"].tobytes() or None)


def shipped_checkpoint(spec: str) -> Path | None:
    """The trained agent that ships for a game's spec, if there is one."""
    folder = Path(importlib.import_module("azero.checkpoints").__path__[0])
    path = folder / f"{file_name(spec)}.safetensors"
    return path if path.is_file() else None


def file_name(spec: str) -> str:
    """A spec as a name that every file system takes: `connect4-width8-height7`."""
    safe = "".join(c if c.isalnum() or c in "._" else "-" for c in spec.replace("=", ""))
    return safe.strip("-.")
