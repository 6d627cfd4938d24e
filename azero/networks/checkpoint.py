"""A trained network with all that is needed to run it, and a record of how it was made."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
from pydantic import BaseModel, Field

from azero.errors import AzeroError, OtherGame, warn_once
from azero.game.contract import Game, Sizes
from azero.game.identity import Identity
from azero.game.registry import firm_options, variant
from azero.jit import Array
from azero.networks.finding import LATEST, Trainable
from azero.networks.scaling import InputScaling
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
    scaling: InputScaling | None = None

    def save(self, path: Path) -> None:
        arrays = {
            **prefixed("weights", self.weights),
            "graph": np.frombuffer(self.graph or b"", "u1"),
            **(self.scaling.arrays() if self.scaling else {}),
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
        return cls(
            header, weights, arrays["graph"].tobytes() or None, InputScaling.from_arrays(arrays)
        )


def _require_trained_on(game: Game[Any], trained: Identity, path: Path) -> None:
    remedy, as_trained = "train one with azero train, or use the agent mcts", game
    if game.loose_options:
        loose = {k: v for k, v in parse_spec(trained.spec)[1].items() if k in game.loose_options}
        as_trained = variant(game, firm_options(game) | loose)
    present = Identity.of(as_trained)
    trained.require_same(present, str(path), remedy)
    if Sizes.of(as_trained) != Sizes.of(game):
        raise OtherGame(
            f"{path} is for {trained.spec}, whose observation, actions or seats have other sizes "
            f"than those of {game.spec}; {remedy}"
        )
    if not trained.trained_games_replay_alike(as_trained):
        warn_once(
            f"The rules of {game.spec} have changed since {path} was trained, in positions that "
            "only good play reaches. The network is used, but may misjudge them."
        )
    elif trained.was_edited(present):
        warn_once(
            f"{game.source} has been edited since {path} was trained. It plays alike in the games "
            "that were tried, so the network is used."
        )
