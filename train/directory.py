"""The run directory. Replacing the state file commits a save; everything else is written before
that, or can be made again from it, so a crash at any moment leaves a whole run."""

import contextlib
from collections.abc import Iterator, Mapping
from pathlib import Path

import tomli_w
from filelock import FileLock, Timeout
from pydantic import BaseModel

from azero.errors import AzeroError
from azero.files import PARTIAL_SUFFIX, write_atomically
from azero.game.identity import Identity
from azero.jit import Array
from azero.networks.checkpoint import Checkpoint
from azero.networks.finding import LATEST
from azero.storage import load_arrays, save_arrays

from .recipes.schedule import Schedule, Spent
from .recipes.schema import Recipe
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
    metrics_bytes: int = 0


class ShardHeader(BaseModel):
    iteration: int


class RunDirectory:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.checkpoint = path / LATEST
        self.recipe = path / RECIPE
        self._replay, self._snapshots = path / "replay", path / "snapshots"

    @contextlib.contextmanager
    def claimed(self) -> Iterator[None]:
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
            return load_arrays(self.path / STATE, "run", RunState)
        for path in self.path.iterdir():
            is_ours = path.name == LOCK or (path.name.startswith(STATE) and _is_partial(path))
            if not is_ours and not path.name.startswith("."):
                raise AzeroError(
                    f"{self.path} holds other files, and no run to resume; choose another --out"
                )
        return None

    def save(self, state: RunState, arrays: Mapping[str, Array]) -> None:
        """Commit a save, then clear away what it no longer needs."""
        save_arrays(self.path / STATE, "run", state, arrays)
        needed = set(map(self._shard, state.shards))
        for path in self._replay.glob("[0-9]*.safetensors"):
            if path not in needed:
                path.unlink()
        for folder in (self.path, self._replay, self._snapshots):
            for path in filter(_is_partial, folder.glob("*")):
                path.unlink()

    def save_recipe(self, recipe: Recipe) -> None:
        text = tomli_w.dumps(recipe.model_dump(exclude_none=True))
        write_atomically(self.recipe, text.encode("utf-8"))

    def save_shard(self, iteration: int, games: Trajectories) -> None:
        self._replay.mkdir(exist_ok=True)
        header = ShardHeader(iteration=iteration)
        save_arrays(self._shard(iteration), "replay shard", header, games._asdict())

    def load_shard(self, iteration: int) -> Trajectories:
        return Trajectories(**load_arrays(self._shard(iteration), "replay shard", ShardHeader)[1])

    def save_snapshot(self, checkpoint: Checkpoint) -> None:
        self._snapshots.mkdir(exist_ok=True)
        iteration = checkpoint.header.made.iterations
        checkpoint.save(self._snapshots / f"iteration-{iteration:07}.safetensors")
        for path in sorted(self._snapshots.glob("iteration-*.safetensors"))[:-SNAPSHOTS_KEPT]:
            path.unlink()

    def _shard(self, iteration: int) -> Path:
        return self._replay / f"{iteration:07}.safetensors"


def _is_partial(path: Path) -> bool:
    return path.suffix == PARTIAL_SUFFIX
