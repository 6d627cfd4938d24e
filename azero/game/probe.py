"""What a few random games show about a game."""

import statistics
from typing import Any

import numpy as np

from azero.game.contract import CHANCE, Game
from azero.game.position import Position
from azero.jit import Array
from azero.jit.random import derive_seed

MOVES = 1000


class Probe:
    """The games are the same on every machine and in every release: `Identity` depends on them."""

    def __init__(self, game: Game[Any], moves: int = MOVES) -> None:
        self.game, self.positions = game, [Position(game)]
        for step in range(moves - 1):
            position, following = self.positions[-1], self.positions[0]
            if actions := sorted(position.legal):
                following = position.play(actions[derive_seed("probe", step) % len(actions)])
            self.positions.append(following)

    @property
    def length(self) -> float:
        """About how many actions a game takes."""
        return len(self.positions) / max(1, sum(position.is_over for position in self.positions))

    @property
    def width(self) -> float:
        """About how many actions a seat has to choose from."""
        return statistics.fmean(len(p.legal) for p in self.positions if p.seat != CHANCE)

    @property
    def has_chance(self) -> bool:
        return any(position.seat == CHANCE for position in self.positions)

    def observations(self) -> Array:
        """Of the positions in which a seat is to move."""
        seen = [self.game.observe(p.state) for p in self.positions if p.seat >= 0]
        return np.array(seen, np.float32).reshape(-1, *self.game.observation_shape)
