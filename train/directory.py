"""The run directory.

Replacing the state file commits a save. Everything else is written before that, or can be made
again from it, so a crash at any moment leaves a whole run. Only files that the run wrote are ever
deleted or overwritten.
"""

import contextlib
import logging
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import tomli_w
from filelock import FileLock, Timeout
from pydantic import BaseModel

from azero.errors import AzeroError
from azero.files import is_partial, read_text, remove, write_atomically
from azero.game.identity import Identity
from azero.jit import Array
from azero.networks.checkpoint import Checkpoint
from azero.networks.finding import LATEST
from azero.storage import load_arrays, save_arrays

from .recipes.schedule import Schedule, Spent
from .recipes.schema import Recipe, read_settings
from .trajectories import Trajectories

LOCK, RECIPE, STATE = "azero.lock", "recipe.toml", "state.safetensors"
SNAPSHOTS_KEPT = 8


class RunState(BaseModel):
    """With the arrays of the learner and of the unfinished games, all that a run resumes from."""

    game: Identity
    recipe: Recipe
    schedule: Schedule
    spent: Spent
    shards: list[int] = []
    """The iterations whose games are in the replay window."""
    snapshots: list[int] = []
    """The iterations of the snapshots that the run has written and not yet deleted."""
    metrics_bytes: int = 0
    recipe_file: dict[str, Any] | None = None
    """The settings in `recipe.toml` as they were last seen, if the user has edited that file."""
    checkpoint_is_stale: bool = False
    """Whether the last save could not replace the checkpoint."""


class ShardHeader(BaseModel):
    iteration: int
    margin_weight: float | None = None
    """The weight of margins in its value targets. In format 2 they are in its outcomes already."""


class RunDirectory:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.checkpoint = path / LATEST
        self.recipe = path / RECIPE
        self._replay, self._snapshots = path / "replay", path / "snapshots"
        self._saved_recipe: Recipe | None = None

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other trainers out. The system frees the lock if this process is killed."""
        if self.path.exists() and not self.path.is_dir():
            raise AzeroError(f"{self.path} is a file; choose a directory with --out")
        self.path.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.path / LOCK, timeout=0)
        try:
            lock.acquire()
        except Timeout:
            raise AzeroError(
                f"another trainer is using {self.path}; stop it, or choose another --out"
            ) from None
        try:
            yield
        finally:
            lock.release()

    def load(self) -> tuple[RunState, dict[str, Array]] | None:
        """The last save; or None, if a new run may be made here without overwriting anything."""
        if (self.path / STATE).exists():
            state, arrays = load_arrays(self.path / STATE, "run", RunState)
            self._saved_recipe = state.recipe
            return state, arrays
        for path in self.path.iterdir():
            is_ours = path.name == LOCK or (path.name.startswith(STATE) and is_partial(path))
            if not is_ours and not path.name.startswith("."):
                raise AzeroError(
                    f"{self.path} holds other files, and no run to resume; choose another --out"
                )
        return None

    def save(self, state: RunState, arrays: Mapping[str, Array]) -> None:
        """Commit a save, then delete what it no longer needs."""
        for iteration in state.snapshots[:-SNAPSHOTS_KEPT]:
            remove(self._snapshot(iteration))
        state.snapshots = state.snapshots[-SNAPSHOTS_KEPT:]
        save_arrays(self.path / STATE, "run", state, arrays)
        needed = set(map(self._shard, state.shards))
        for path in self._replay.glob("*"):
            if re.fullmatch(r"[0-9]{7,}\.safetensors", path.name) and path not in needed:
                remove(path)
        for folder in (self.path, self._replay, self._snapshots):
            for path in filter(is_partial, folder.glob("*")):
                remove(path)

    def save_start(self, state: RunState, arrays: Mapping[str, Array]) -> None:
        """Save a run as it starts or resumes, with its `recipe.toml` unless that was edited."""
        if self._saved_recipe is None:  # any other file in a folder without a run is not ours
            self.save(state, arrays)
        if self._recipe_is_edited():
            state.recipe_file = read_settings(self.recipe)
        else:
            write_atomically(self.recipe, _as_toml(state.recipe).encode("utf-8"))
            state.recipe_file = None
        self.save(state, arrays)

    def recipe_edits(self, state: RunState) -> dict[str, Any]:
        """The settings that the user has changed in `recipe.toml` since the run last read it."""
        if not self._recipe_is_edited():
            return {}
        known = state.recipe_file or state.recipe.settings()
        return {k: v for k, v in read_settings(self.recipe).items() if known.get(k) != v}

    def save_shard(self, iteration: int, games: Trajectories, margin_weight: float) -> None:
        self._replay.mkdir(exist_ok=True)
        header = ShardHeader(iteration=iteration, margin_weight=margin_weight)
        save_arrays(self._shard(iteration), "replay shard", header, games._asdict())

    def load_shards(self, state: RunState) -> Iterator[tuple[ShardHeader, Trajectories]]:
        """Those of the replay window. One that is missing or damaged is dropped from `state`."""
        for iteration in list(state.shards):
            try:
                header, arrays = load_arrays(self._shard(iteration), "replay shard", ShardHeader)
            except AzeroError as error:
                state.shards.remove(iteration)
                reason = str(error).partition(";")[0]
                logging.getLogger("azero").warning("Going on without some games: %s.", reason)
            else:
                yield header, Trajectories.from_arrays(arrays)

    def save_snapshot(self, checkpoint: Checkpoint, state: RunState) -> None:
        self._snapshots.mkdir(exist_ok=True)
        checkpoint.save(self._snapshot(state.spent.iterations))
        state.snapshots = [*state.snapshots, state.spent.iterations]

    def lacks_checkpoint(self, state: RunState) -> bool:
        is_current = self.checkpoint.exists() and not state.checkpoint_is_stale
        return state.spent.iterations > 0 and not is_current

    def _recipe_is_edited(self) -> bool:
        saved = self._saved_recipe
        return bool(saved and self.recipe.exists() and read_text(self.recipe) != _as_toml(saved))

    def _shard(self, iteration: int) -> Path:
        return self._replay / f"{iteration:07}.safetensors"

    def _snapshot(self, iteration: int) -> Path:
        return self._snapshots / f"iteration-{iteration:07}.safetensors"


def _as_toml(recipe: Recipe) -> str:
    return tomli_w.dumps(recipe.model_dump(exclude_none=True))
