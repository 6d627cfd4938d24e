"""A trained network with all that is needed to run it, and a record of how it was made."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
from pydantic import BaseModel, Field

from azero.errors import AzeroError, warn_once
from azero.game.contract import Game
from azero.game.identity import Identity
from azero.game.registry import firm_options, variant
from azero.jit import Array
from azero.networks.finding import LATEST, Trainable
from azero.search.settings import PUCT_EXPLORATION, Exploration, Softness
from azero.specs import parse_spec
from azero.storage import group, load_arrays, prefixed, save_arrays


class Architecture(BaseModel, extra="forbid", frozen=True, allow_inf_nan=False):
    """Which network: a tower of ours, or `custom` for the user's own, called `name`."""

    kind: Literal["dense", "conv", "board", "custom"] = "dense"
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
    agent: Trainable = "az"
    architecture: Architecture = Architecture()
    ranges: dict[str, tuple[float, float]] = {}
    """For int8 inference. Empty if the network must run in fp32."""
    exploration: Exploration = PUCT_EXPLORATION
    """The constant of PUCT that the network was trained with."""
    softness: Softness = 1.0
    """The temperature of the priors that suits it in play."""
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
    def load(cls, path: Path, game: Game[Any], agent: Trainable = "az") -> Self:
        """Read a checkpoint, or a run directory's latest one, that was trained on `game`."""
        path = path / LATEST if path.is_dir() else path
        header, arrays = load_arrays(path, "checkpoint", Header)
        if header.agent != agent:
            raise AzeroError(f"{path} was trained for the agent {header.agent}, not for {agent}")
        _require_trained_on(game, header.game, path)
        weights = group("weights", arrays)
        if "graph" not in arrays or not all(np.isfinite(w).all() for w in weights.values()):
            raise AzeroError(f"{path} is a damaged checkpoint")
        return cls(header, weights, arrays["graph"].tobytes() or None)


def _require_trained_on(game: Game[Any], trained: Identity, path: Path) -> None:
    if game.loose_options:
        loose = {k: v for k, v in parse_spec(trained.spec)[1].items() if k in game.loose_options}
        game = variant(game, firm_options(game) | loose)
    present = Identity.of(game)
    trained.require_same(present, str(path), "train one with azero train, or use the agent mcts")
    if trained.was_edited(present):
        warn_once(
            f"{game.source} has been edited since {path} was trained. It plays alike in random "
            "games, so the network is used."
        )
