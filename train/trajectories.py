"""Self-play's games, as they pass from the workers to the learner and to the disk.

A game is kept as its actions. Its states are cheap to rebuild, and need not be storable.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from azero.jit import Array

END = -1
"""In place of an action, in the last row of a finished game. Its value is the outcome."""
TRUNCATED = -2
"""In place of an action, in the last row of a game that is learned from before it has ended. Its
value is search's estimate."""
POLICY_SCALE = 2**16 - 1
"""Probabilities are stored as uint16, multiplied by this."""
MAX_TRAINING_ACTIONS = 2**16


class Trajectories(NamedTuple):
    """One row for each action played. Each row that was searched is a training position.

    The rows that were not searched are rolls of the dice, random opening moves, and moves that an
    earlier, truncated copy of the game has already given to the learner.
    """

    game: Array  # int32 [rows]: the number of the game
    action: Array  # int32 [rows]
    width: Array  # int32 [rows]: the number of legal actions if it was searched, else 0
    explored: Array  # bool [rows]: whether the action was not search's best
    value: Array  # float32 [rows, seats]: of the position before the action, if it is known
    luck: Array  # float32 [rows, seats]: of a roll, search's value after it less that before it
    legal: Array  # uint16 [sum of widths]: the legal actions of each searched row
    policy: Array  # uint16 [sum of widths]: and search's probability for each

    @classmethod
    def blank(cls, rows: int, legal: int, seats: int) -> "Trajectories":
        return cls(
            *(np.zeros(rows, dtype) for dtype in (np.int32, np.int32, np.int32, np.bool_)),
            *np.zeros((2, rows, seats), np.float32),
            *np.zeros((2, legal), np.uint16),
        )

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> "Trajectories":
        """Stored columns. Format 2 had other names, and kept value and luck in one column."""
        if "values" not in arrays:
            return cls(**arrays)
        has_value = ((arrays["width"] > 0) | (arrays["action"] == END))[:, None]
        return cls(
            *(arrays[name] for name in ("game", "action", "width", "explored")),
            *(arrays["values"] * rows for rows in (has_value, ~has_value)),
            *(arrays[name] for name in ("options", "shares")),
        )

    @classmethod
    def joined(cls, parts: Sequence["Trajectories"]) -> "Trajectories":
        """The games of all the parts, numbered from 0."""
        games = cls(*map(np.concatenate, zip(*parts, strict=True)))
        part = np.repeat(np.arange(len(parts)), [len(part.game) for part in parts])
        games.game[:] = np.unique((part << 32) + games.game, return_inverse=True)[1]
        return games

    @property
    def positions(self) -> int:
        return int(np.count_nonzero(self.width))

    @property
    def games(self) -> int:
        """How many of the games are finished."""
        return int(np.count_nonzero(self.action == END))

    def finished_actions(self) -> list[Array]:
        """The actions of each finished game."""
        games = np.split(self.action, np.flatnonzero(self.action < 0) + 1)[:-1]
        return [actions[:-1] for actions in games if actions[-1] == END]

    def take(self, rows: Array) -> "Trajectories":
        """A copy of these rows, in this order."""
        widths = self.width[rows]
        shift = (np.cumsum(self.width) - self.width)[rows] - (np.cumsum(widths) - widths)
        legal = np.repeat(shift, widths) + np.arange(widths.sum())
        return Trajectories(*(c[rows] for c in self[:-2]), *(c[legal] for c in self[-2:]))

    def split(self) -> tuple["Trajectories", "Trajectories"]:
        """The finished games and the unfinished ones, each game's rows together and in order."""
        order = np.argsort(self.game, kind="stable")
        is_finished = np.isin(self.game[order], self.game[self.action == END])
        return self.take(order[is_finished])._with_positions(), self.take(order[~is_finished])

    def truncate(self) -> tuple["Trajectories", "Trajectories"]:
        """Of unfinished games: copies that can be learned from now, and the games to go on with.

        Each copy stops at the last searched position, whose value stands in for the outcome. In
        the games that go on, the positions before that one no longer count as searched.
        """
        rows, last = np.arange(len(self.game)), np.full(self.game.max(initial=0) + 1, -1)
        np.maximum.at(last, self.game[self.width > 0], rows[self.width > 0])
        last = last[self.game]
        copies = self._unsearched(rows == last)
        copies = copies._replace(action=np.where(rows == last, np.int32(TRUNCATED), self.action))
        return copies.take(rows[rows <= last])._with_positions(), self._unsearched(rows < last)

    def _unsearched(self, is_chosen: Array) -> "Trajectories":
        """A copy in which the chosen rows are no training positions."""
        kept = np.repeat(~is_chosen, self.width)
        width = self.width * ~is_chosen
        return self._replace(width=width, legal=self.legal[kept], policy=self.policy[kept])

    def _with_positions(self) -> "Trajectories":
        """Without the games that have no training position."""
        is_kept = np.isin(self.game, self.game[self.width > 0])
        return self if is_kept.all() else self.take(np.flatnonzero(is_kept))
