"""My game. For now it is "get some marks in a row": change it into yours.

azero check my_game.py            find mistakes in the rules
azero play my_game.py             play it, even before training
azero train my_game.py            train an agent by self-play
azero balance my_game.py:size=5   is this variant fair?
"""

from typing import NamedTuple

import numpy as np

from azero.game import EMPTY, OVER, Array, Game, Grid, Symmetry


class State(NamedTuple):
    """A state can be any object, as long as nothing changes it once it is made."""

    cells: tuple[int, ...]  # the seat that holds each cell, or EMPTY
    mover: int
    winner: int | None


class MyGame(Game[State]):
    """Take turns to mark a cell; the first to fill a line wins."""

    grid: Grid

    # Parameters with defaults are the variants of the game, as in my_game.py:size=5,line=4.
    def __init__(self, size: int = 4, line: int = 3) -> None:
        self.seats = 2  # from 1 to 4
        self.actions = size * size  # actions are the numbers from 0 up to this
        self.max_moves = size * size  # a game that lasts longer is cut off
        self.observation_shape = (2, size, size)  # of what `observe` gives
        self.grid = Grid.lettered(size, size)  # leave this out if there is no board
        self.lines = [
            [(row + step * down) * size + column + step * across for step in range(line)]
            for row, column in np.ndindex(size, size)
            for down, across in ((0, 1), (1, 0), (1, 1), (1, -1))
            if row + (line - 1) * down < size and 0 <= column + (line - 1) * across < size
        ]

    def initial(self) -> State:
        return State((EMPTY,) * self.actions, mover=0, winner=None)

    def to_move(self, state: State) -> int:
        """The seat to move, from 0, or OVER. For dice give CHANCE, and the faces in `legal`."""
        return OVER if state.winner is not None or EMPTY not in state.cells else state.mover

    def legal(self, state: State) -> list[int]:
        """Never empty: a player who is stuck needs a pass among the actions."""
        return [cell for cell, holder in enumerate(state.cells) if holder == EMPTY]

    def play(self, state: State, action: int) -> State:
        mover = state.mover
        cells = (*state.cells[:action], mover, *state.cells[action + 1 :])
        won = any(all(cells[c] == mover for c in line) for line in self.lines if action in line)
        return State(cells, mover=1 - mover, winner=mover if won else None)

    def outcome(self, state: State) -> list[float]:
        """Each seat's result, from -1 to 1."""
        return [0 if state.winner is None else 1 if state.winner == s else -1 for s in (0, 1)]

    def observe(self, state: State) -> Array:
        """What the network sees, from the side of the seat to move: its marks, then the other's."""
        cells = np.array(state.cells).reshape(self.observation_shape[1:])
        return np.array([cells == state.mover, cells == 1 - state.mover])

    # The rest is optional.

    def symmetries(self) -> list[Symmetry]:
        """Training learns from every turned and mirrored copy of a position."""
        return self.grid.symmetries(planes=2)

    def action_name(self, state: State, action: int) -> str:
        return self.grid.cell_name(action)

    def cells(self, state: State) -> tuple[int, ...]:
        return state.cells

    def cell_of(self, state: State, action: int) -> int:
        return action
