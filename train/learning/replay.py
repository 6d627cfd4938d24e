"""The replay window: the latest games, in one shard for each iteration."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from azero.game.contract import Game, owned_cells
from azero.game.slots.store import StateStore
from azero.jit import Array

from ..recipes.schema import Replay
from ..trajectories import Trajectories
from .samples import (
    UNKNOWN,
    Positions,
    Samples,
    Symmetries,
    replay_games,
    value_targets,
    write_samples,
)

SAMPLED_BYTES = 16 * 2**20
"""Samples are drawn several batches at a time, up to this much."""


class Shard:
    """One iteration's games, ready to be sampled."""

    def __init__(
        self, game: Game[Any], games: Trajectories, outcome_weight: float, margin_weight: float
    ) -> None:
        self.size, seats, is_searched = games.positions, game.seats, games.width > 0
        self.store, count = StateStore(game, self.size), np.count_nonzero(games.action < 0)
        self.positions = positions = Positions(
            starts=np.append(0, np.cumsum(games.width[is_searched], dtype=np.int64)),
            legal=games.legal,
            policy=games.policy,
            targets=np.empty((self.size, seats), np.float32),
            ownership_rows=np.empty(self.size, np.int32),
            ownership=np.full((count * seats, owned_cells(game)), UNKNOWN, np.int8),
        )
        targets = games.value.copy()
        replay_games(self.store.states, games, margin_weight, targets, positions)
        value_targets(games, outcome_weight, targets)
        from_the_mover = (positions.ownership_rows[:, None] + np.arange(seats)) % seats
        positions.targets[:] = np.take_along_axis(targets[is_searched], from_the_mover, axis=1)


class ReplayWindow:
    def __init__(self, game: Game[Any], recipe: Replay) -> None:
        self._game, self._recipe = game, recipe
        self.shards: dict[int, Shard] = {}
        """By the iteration that made them, oldest first."""
        identity = np.arange(math.prod(game.observation_shape)), np.arange(game.actions)
        symmetries = [identity, *(game.symmetries() if recipe.symmetries else ())]
        observations, actions = (np.array(c, np.int32) for c in zip(*symmetries, strict=True))
        cells = observations[:, : owned_cells(game)] % max(1, owned_cells(game))
        self._symmetries = Symmetries(observations, actions, cells)

    def __len__(self) -> int:
        return sum(shard.size for shard in self.shards.values())

    def add(self, iteration: int, games: Trajectories, margin_weight: float = 0.0) -> None:
        self.shards[iteration] = Shard(
            self._game, games, self._recipe.outcome_weight, margin_weight
        )

    def trim(self, positions_played: int) -> None:
        """Drop the oldest shards that the window can do without. It grows with the run."""
        wanted = min(self._recipe.window, max(1, self._recipe.fraction * positions_played))
        surplus = len(self) - wanted
        for iteration, shard in list(self.shards.items()):
            if (surplus := surplus - shard.size) < 0:
                break
            del self.shards[iteration]

    def warm_up(self) -> None:
        """Compile the kernels, before the clock runs."""
        empty = ReplayWindow(self._game, self._recipe)
        empty.add(0, Trajectories.blank(0, 0, self._game.seats))
        empty.sample(0, np.random.default_rng(0))

    def batches(self, count: int, size: int, rng: np.random.Generator) -> Iterator[Samples]:
        sample_bytes = 4 * (math.prod(self._game.observation_shape) + self._game.actions)
        at_once = max(1, SAMPLED_BYTES // (size * sample_bytes))
        for first in range(0, count, at_once):
            drawn = self.sample(size * min(at_once, count - first), rng)
            for start in range(0, len(drawn.values), size):
                yield Samples(*(column[start : start + size] for column in drawn))

    def sample(self, count: int, rng: np.random.Generator) -> Samples:
        """Positions drawn evenly from the window, each under a random symmetry."""
        game, shards = self._game, list(self.shards.values())
        widths = math.prod(game.observation_shape), game.actions, game.seats, owned_cells(game)
        samples = Samples(*(np.empty((count, width), np.float32) for width in widths))
        bounds = np.cumsum([0, *(shard.size for shard in shards)])
        positions = np.sort(rng.integers(bounds[-1], size=count))
        symmetries = rng.integers(len(self._symmetries.actions), size=count)
        draws: Array = np.stack([positions, symmetries, rng.permutation(count)], axis=1)
        parts = np.split(draws, np.searchsorted(positions, bounds[1:-1]))
        for shard, first, part in zip(shards, bounds, parts, strict=False):
            part[:, 0] -= first
            write_samples(shard.store.states, shard.positions, self._symmetries, part, samples)
        return samples._replace(
            observations=samples.observations.reshape(count, *game.observation_shape)
        )
