"""What a few random games show about a game."""

import statistics
import time
from functools import cached_property
from typing import Any

import numpy as np

from azero.game.contract import CHANCE, Game
from azero.game.position import Position
from azero.jit import Array
from azero.jit.random import derive_seed

MOVES = 1000
LONG_GAME_SECONDS = 3.0
"""The most time that is spent on finding the end of a game that outlasts those moves."""


class Probe:
    """The games are the same on every machine and in every release: `Identity` depends on them."""

    def __init__(self, game: Game[Any], moves: int = MOVES) -> None:
        self.game, self.positions = game, [Position(game)]
        started = time.perf_counter()
        for step in range(moves - 1):
            last = self.positions[-1]
            self.positions.append(self.positions[0] if last.is_over else _after_move(last, step))
        self.seconds_a_move = (time.perf_counter() - started) / moves
        """For listing the legal actions and playing one, from Python."""

    @cached_property
    def length(self) -> float:
        """About how many actions a game takes."""
        ends = [position.ply for position in self.positions if position.is_over]
        if ends:
            return max(1, statistics.fmean(ends))
        position, deadline = self.positions[-1], time.perf_counter() + LONG_GAME_SECONDS
        while not position.is_over and time.perf_counter() < deadline:
            position = _after_move(position, position.ply).without_past()
        return position.ply

    @property
    def choices(self) -> list[Position]:
        """The positions in which a seat is to move."""
        return [position for position in self.positions if position.seat >= 0]

    @property
    def choices_a_game(self) -> float:
        actions = sum(not position.is_over for position in self.positions)
        return self.length * len(self.choices) / max(1, actions)

    @property
    def width(self) -> float:
        """About how many actions a seat has to choose from."""
        return statistics.fmean(len(p.legal) for p in self.positions if p.seat != CHANCE)

    @property
    def has_chance(self) -> bool:
        return any(position.seat == CHANCE for position in self.positions)

    def observations(self) -> Array:
        """Of the `choices`."""
        return self._observations.copy()

    def legal_masks(self) -> Array:
        """For each of the `choices`, whether each action is legal."""
        masks = np.zeros((len(self.choices), self.game.actions), bool)
        for mask, position in zip(masks, self.choices, strict=True):
            mask[list(position.legal)] = True
        return masks

    @cached_property
    def _observations(self) -> Array:
        seen = [self.game.observe(position.state) for position in self.choices]
        return np.array(seen, np.float32).reshape(-1, *self.game.observation_shape)


def _after_move(position: Position, step: int) -> Position:
    actions = sorted(position.legal)
    return position.play(actions[derive_seed("probe", step) % len(actions)])
