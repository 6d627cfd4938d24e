"""Board geometry: cells, their names, and the symmetries of a board."""

from collections.abc import Callable
from dataclasses import dataclass
from string import ascii_lowercase
from typing import NamedTuple

import numpy as np

from azero.jit import Array


class Symmetry(NamedTuple):
    """A relabelling under which the game, from its initial state, is the same game."""

    observation: Array
    """Element `i` of the flattened observation becomes element `observation[i]`."""
    actions: Array
    """A seat's action `a` becomes `actions[a]`. Outcomes of chance stay as they are."""


@dataclass(frozen=True)
class Grid:
    """A rectangle of cells, numbered row by row from the top left."""

    rows: int
    columns: int
    column_labels: tuple[str, ...] = ()
    row_labels: tuple[str, ...] = ()
    """From the top row down. Empty where moves do not name a row."""

    @classmethod
    def lettered(cls, rows: int, columns: int) -> "Grid":
        """A grid whose top left cell is `a1`."""
        numbers = tuple(str(row + 1) for row in range(rows))
        return cls(rows, columns, tuple(ascii_lowercase[:columns]), numbers)

    @property
    def size(self) -> int:
        return self.rows * self.columns

    def cell_name(self, cell: int) -> str:
        row, column = divmod(cell, self.columns)
        return self.column_labels[column] + self.row_labels[row]

    def symmetry(
        self, turn: Callable[[Array], Array], planes: int, actions: Array | None = None
    ) -> Symmetry:
        """The symmetry that applies `turn`, such as `np.fliplr`, to each plane of the observation.

        Actions are taken to be cells, unless `actions` gives the image of each.
        """
        cells = np.argsort(turn(np.arange(self.size).reshape(self.rows, self.columns)).ravel())
        observation = (np.arange(planes)[:, None] * self.size + cells).ravel()
        return Symmetry(observation, cells if actions is None else actions)

    def symmetries(self, planes: int) -> list[Symmetry]:
        """Every rotation and reflection of the grid, for a game whose actions are its cells."""
        turns: list[Callable[[Array], Array]] = [np.fliplr, np.flipud, np.flip]
        if self.rows == self.columns:
            turns += [np.transpose, np.rot90, lambda a: np.rot90(a, 3), lambda a: np.flip(a).T]
        return [self.symmetry(turn, planes) for turn in turns]
