"""Tic-tac-toe. It imports only from `azero.game`, so a copy of this file works anywhere."""

from collections.abc import Sequence

import numpy as np

from azero.game import EMPTY, OVER, Array, AzeroError, CompiledGame, Grid, Rules, Symmetry, compiled

# The state: for each seat, the cells that it holds as bits; then the seat to move.
MOVER = 2
FULL = 0b111_111_111
LINES = (0o007, 0o070, 0o700, 0o111, 0o222, 0o444, 0o421, 0o124)
HAS_LINE = np.array([any(held & line == line for line in LINES) for held in range(FULL + 1)])


@compiled
def to_move(state: Array, params: Array) -> int:
    if HAS_LINE[state[0]] or HAS_LINE[state[1]] or state[0] | state[1] == FULL:
        return OVER
    return int(state[MOVER])


@compiled
def legal(state: Array, params: Array, actions: Array) -> int:
    count = 0
    for cell in range(9):
        if not (state[0] | state[1]) >> cell & 1:
            actions[count] = cell
            count += 1
    return count


@compiled
def play(state: Array, params: Array, action: int) -> None:
    state[state[MOVER]] |= 1 << action
    state[MOVER] = 1 - state[MOVER]


@compiled
def outcome(state: Array, params: Array, values: Array) -> None:
    for seat in range(2):
        if HAS_LINE[state[seat]]:
            values[seat], values[1 - seat] = 1, -1


@compiled
def observe(state: Array, params: Array, planes: Array) -> None:
    """Two planes: the mover's marks, then the opponent's."""
    for cell in range(9):
        planes[cell] = state[state[MOVER]] >> cell & 1
        planes[9 + cell] = state[1 - state[MOVER]] >> cell & 1


class TicTacToe(CompiledGame):
    """Three in a row on a 3 x 3 board."""

    rules = Rules(to_move, legal, play, outcome, observe)
    actions = 9
    max_moves = 9
    observation_shape = (2, 3, 3)
    grid: Grid = Grid.lettered(3, 3)

    def initial(self) -> Array:
        return np.zeros(3, np.int64)

    # The rest is optional.

    def symmetries(self) -> list[Symmetry]:
        return self.grid.symmetries(planes=2)

    def action_name(self, state: Array, action: int) -> str:
        return self.grid.cell_name(action)

    def cells(self, state: Array) -> list[int]:
        return [next((s for s in (0, 1) if state[s] >> cell & 1), EMPTY) for cell in range(9)]

    def cell_of(self, state: Array, action: int) -> int:
        return action

    def highlighted_cells(self, state: Array) -> list[int]:
        won = [line for line in LINES for seat in (0, 1) if state[seat] & line == line]
        return [cell for cell in range(9) if any(line >> cell & 1 for line in won)]

    def arrange(self, cells: Sequence[int], seat: int) -> Array:
        held = [sum(1 << cell for cell in range(9) if cells[cell] == s) for s in (0, 1)]
        if HAS_LINE[held[seat]]:
            raise AzeroError("the side to move already has three in a row; check who is to move")
        return np.array([*held, seat], np.int64)
