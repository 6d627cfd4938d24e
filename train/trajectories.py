"""The record of self-play: all that passes from the workers to the learner, and to the disk.

Games are kept as their actions. States are cheap to rebuild, and need not be storable.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from azero.jit import Array

END = -1
"""In place of an action: the row that closes a game. Its values are the outcome, which
training may blend with the margin."""
WHOLE = 2**16 - 1
"""A probability of 1 in `Trajectories.shares`."""
MAX_TRAINING_ACTIONS = 2**16


class Trajectories(NamedTuple):
    """One row for each action played. A row that was searched is a training position."""

    game: Array  # int32 [rows]: tells the games apart
    action: Array  # int32 [rows]
    width: Array  # int32 [rows]: the legal actions if it was searched, else 0
    explored: Array  # bool [rows]: whether the action was not the search's best
    values: Array  # float32 [rows, seats]: the search's value; if not searched, the luck
    options: Array  # uint16 [sum of widths]: each searched row's legal actions
    shares: Array  # uint16 [sum of widths]: and the search's policy over them

    @classmethod
    def blank(cls, rows: int, options: int, seats: int) -> "Trajectories":
        return cls(
            game=np.zeros(rows, np.int32),
            action=np.zeros(rows, np.int32),
            width=np.zeros(rows, np.int32),
            explored=np.zeros(rows, np.bool_),
            values=np.zeros((rows, seats), np.float32),
            options=np.zeros(options, np.uint16),
            shares=np.zeros(options, np.uint16),
        )

    @classmethod
    def joined(cls, parts: Sequence["Trajectories"]) -> "Trajectories":
        """The games of all the parts, numbered from 0."""
        moves = cls(*map(np.concatenate, zip(*parts, strict=True)))
        part = np.repeat(np.arange(len(parts)), [len(part.game) for part in parts])
        moves.game[:] = np.unique((part << 32) + moves.game, return_inverse=True)[1]
        return moves

    @property
    def positions(self) -> int:
        return int(np.count_nonzero(self.width))

    @property
    def games(self) -> int:
        """How many games end here."""
        return int(np.count_nonzero(self.action == END))

    def take(self, rows: Array) -> "Trajectories":
        """A copy of these rows, in this order."""
        widths = self.width[rows]
        shift = (np.cumsum(self.width) - self.width)[rows] - (np.cumsum(widths) - widths)
        options = np.repeat(shift, widths) + np.arange(widths.sum())
        return Trajectories(
            *(column[rows] for column in self[:-2]), *(c[options] for c in self[-2:])
        )

    def split(self) -> tuple["Trajectories", "Trajectories"]:
        """The finished games and the unfinished ones, each game's rows together and in order."""
        order = np.argsort(self.game, kind="stable")
        is_finished = np.isin(self.game[order], self.game[self.action == END])
        return self.take(order[is_finished]), self.take(order[~is_finished])
