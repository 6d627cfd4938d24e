"""The count by area, after the dead stones are taken off the board."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from azero.errors import AzeroError
from azero.game.contract import EMPTY, PASS, Game
from azero.game.position import Position
from azero.scoring import board
from azero.scoring.dead_stones import dead_stones
from azero.scoring.playouts import final_owners

HOPELESS_BELOW = 0.1
"""A game is hopeless for a side that wins or draws less than this share of the playouts."""


@dataclass(frozen=True)
class Count:
    """The score of a position of Go, given which stones are dead. Black is the first seat."""

    position: Position
    dead: frozenset[int] = frozenset()
    """The cells of the dead stones."""

    @cached_property
    def territory(self) -> list[int]:
        """For each cell, the seat whose territory it is; `EMPTY` if it is neutral, or if a living
        stone is on it."""
        return board.territory(board.without(self._cells, self.dead))

    @property
    def areas(self) -> tuple[int, int]:
        """Each side's living stones plus its territory."""
        held = board.without(self._cells, self.dead) + self.territory
        return held.count(0), held.count(1)

    @property
    def komi(self) -> float:
        return self.position.game.komi or 0

    @property
    def points(self) -> tuple[float, float]:
        """Each side's area, with the komi added to White's."""
        black, white = self.areas
        return black, white + self.komi

    @property
    def lead(self) -> float:
        """Black's points less White's."""
        black, white = self.points
        return black - white

    @property
    def outcome(self) -> tuple[float, float]:
        """Each seat's final value, as `Position.outcome` gives it."""
        return (1.0, -1.0) if self.lead > 0 else (-1.0, 1.0) if self.lead else (0.0, 0.0)

    @property
    def result(self) -> str:
        return format_result(self.lead)

    @property
    def dead_names(self) -> list[str]:
        """The dead stones, in the game's notation."""
        grid = self.position.game.grid
        assert grid is not None
        return [grid.cell_name(cell) for cell in sorted(self.dead)]

    def stone_at(self, name: str) -> int | None:
        """The cell that has this name, in either case, if a stone is on it."""
        grid = self.position.game.grid
        assert grid is not None
        stones = (cell for cell, holder in enumerate(self._cells) if holder != EMPTY)
        return next((cell for cell in stones if grid.cell_name(cell).lower() == name.lower()), None)

    def toggled(self, cell: int) -> "Count":
        """The count in which the chain on `cell` is dead if it lived, and lives if it was dead."""
        if not 0 <= cell < len(self._cells) or self._cells[cell] == EMPTY:
            return self
        chain = next(chain for chain in board.chains(self._cells) if cell in chain)
        dead = self.dead.difference(chain) if cell in self.dead else self.dead.union(chain)
        return Count(self.position, dead)

    def __str__(self) -> str:
        black, white = self.areas
        komi = f" {'+' if self.komi > 0 else '-'} {abs(self.komi):.12g} komi" if self.komi else ""
        return f"Black {black}, White {white}{komi}: {self.result}"

    @cached_property
    def _cells(self) -> list[int]:
        return list(self.position.game.cells(self.position.state))


def is_go(game: Game[Any]) -> bool:
    """Whether a game ends with a count: Go, or a user's version of it."""
    grid = game.grid
    return game.komi is not None and grid is not None and grid.rows == grid.columns


def judge(position: Position) -> Count:
    """The count with the stones that we judge to be dead. A board always gets the same answer."""
    try:
        return Count(position, dead_stones(position.game.cells(position.state)))
    except AzeroError:  # a user's version of Go has a board that standard Go cannot have
        return Count(position)


def is_hopeless(position: Position) -> bool:
    """Whether the side to move loses by the count, and in nearly all playouts too."""
    count, seat = judge(position), position.turn
    try:
        leads = final_owners(position.game.cells(position.state)).sum(axis=1) - count.komi
    except AzeroError:
        return False
    return count.outcome[seat] < 0 and bool(np.mean(leads * (1 - 2 * seat) >= 0) < HOPELESS_BELOW)


def resume(position: Position) -> Position:
    """The position from which play goes on after two passes, to settle a disputed group.

    A game that was cut off at `max_moves` stays over.
    """
    return position.with_turn(position.turn)


def capturing_move(position: Position, dead: Collection[int]) -> int:
    """A move towards capturing the other side's stones among `dead`; a pass if there is none.

    Outside liberties come first: they touch fewer of the stones than an eye does.
    """
    game, cells = position.game, position.game.cells(position.state)
    targets = {cell for cell in dead if cells[cell] == 1 - position.seat}
    beside, touched = board.neighbours(len(cells)), {}
    for action in position.legal:
        cell = game.cell_of(position.state, action)
        if cell is not None and (count := len(targets.intersection(beside[cell]))):
            touched[action] = count
    return min(touched, key=touched.__getitem__, default=position.parse(PASS))


def format_result(lead: float) -> str:
    """The first seat's lead as SGF and GTP write it: `B+2.5`, `W+7` or `0`."""
    return f"{'B' if lead > 0 else 'W'}+{abs(lead):.12g}" if lead else "0"
