"""Board geometry: cells, their names, and the symmetries of a board."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from string import ascii_lowercase
from typing import NamedTuple

import numpy as np

from azero.errors import RulesError
from azero.jit import Array


class Symmetry(NamedTuple):
    """A turn or reflection that changes neither the rules nor the initial state."""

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
    hexagonal: bool = False
    """Whether each row lies half a cell further right than the one above, as in Hex."""
    holes: tuple[int, ...] = ()
    """The cells that are not part of the board. They are always `EMPTY`, and are not drawn."""

    @classmethod
    def lettered(cls, rows: int, columns: int, hexagonal: bool = False) -> "Grid":
        """A grid whose top left cell is `a1`."""
        numbers = tuple(str(row + 1) for row in range(rows))
        return cls(rows, columns, tuple(ascii_lowercase[:columns]), numbers, hexagonal)

    @property
    def size(self) -> int:
        return self.rows * self.columns

    def cell_name(self, cell: int) -> str:
        if not (len(self.column_labels) == self.columns and len(self.row_labels) == self.rows):
            raise RulesError("cell_name needs a label for each row and column; see Grid.lettered")
        row, column = divmod(cell, self.columns)
        return self.column_labels[column] + self.row_labels[row]

    def symmetry(
        self,
        turn: Callable[[Array], Array],
        planes: int | Sequence[int],
        actions: Array | int = 0,
    ) -> Symmetry:
        """The symmetry that applies `turn`, such as `np.fliplr`, to each plane of the observation.

        Args:
            planes: How many there are; or, if they change places, the image of each.
            actions: The image of each action. Or, where the first actions are the cells, how many
                others follow them and stay as they are, such as a pass.
        """
        cells = np.argsort(turn(np.arange(self.size).reshape(self.rows, self.columns)).ravel())
        order = np.arange(planes) if isinstance(planes, int) else np.array(planes)
        if isinstance(actions, int):
            actions = np.append(cells, self.size + np.arange(actions))
        return Symmetry((order[:, None] * self.size + cells).ravel(), actions)

    def symmetries(self, planes: int, other_actions: int = 0) -> list[Symmetry]:
        """Every rotation and reflection of the grid, for a game whose actions are its cells."""
        turns: list[Callable[[Array], Array]] = [np.fliplr, np.flipud, np.flip]
        if self.rows == self.columns:
            turns += [np.transpose, np.rot90, lambda a: np.rot90(a, 3), lambda a: np.flip(a).T]
        return [self.symmetry(turn, planes, other_actions) for turn in turns]
