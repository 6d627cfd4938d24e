"""Hex. The first seat joins the top to the bottom, and the second the left to the right.

The second seat's cells are stored, observed and numbered as actions with rows and columns
exchanged. So each seat joins its own top to its own bottom, and one network plays both alike.
"""

from collections.abc import Sequence

import numpy as np

from azero.game import (
    EMPTY,
    OVER,
    Array,
    AzeroError,
    CompiledGame,
    Grid,
    Rules,
    Symmetry,
    below,
    compiled,
    lowest_bit,
    require_range,
    scratch,
)

# The state: three numbers, then four sets of cells for each seat. A set has a word of bits for
# each row, and a spare row at each end, which stands for that edge of the board.
MOVER, WINNER, MOVES, FIRST_SET = range(4)
STONES, JOINED_TO_TOP, JOINED_TO_BOTTOM, TAKEN = range(4)
SIZE, SWAP = range(2)  # the parameters
NOBODY = -1
LARGEST = 13
MOST_ACTIONS = LARGEST * LARGEST + 1
PLANES = 7
NEIGHBOURS = ((-1, 0), (-1, 1), (0, -1), (0, 1), (1, -1), (1, 0))


@compiled
def top_row(size: int, seat: int, which: int) -> int:
    """Where in the state one of a seat's sets begins."""
    return FIRST_SET + (4 * seat + which) * (size + 2) + 1


@compiled
def adjacent_cells(state: Array, row: int) -> int:
    """The cells of a row that touch the set that the row belongs to."""
    above, here, under = state[row - 1], state[row], state[row + 1]
    return int(above | above >> 1 | here << 1 | here >> 1 | under | under << 1)


@compiled
def flood_fill(state: Array, size: int, seat: int, which: int) -> None:
    """Grow a set that is joined to an edge through all the stones that it can reach."""
    stones, joined = top_row(size, seat, STONES), top_row(size, seat, which)
    grown = 1
    while grown:
        grown = 0
        for row in range(size):
            new = adjacent_cells(state, joined + row) & state[stones + row] & ~state[joined + row]
            state[joined + row] |= new
            grown |= new


@compiled
def has_joined(state: Array, size: int, seat: int) -> bool:
    return bool(state[top_row(size, seat, JOINED_TO_TOP) + size - 1] != 0)


@compiled
def place(state: Array, size: int, seat: int, row: int, column: int) -> None:
    state[top_row(size, seat, STONES) + row] |= 1 << column
    state[top_row(size, seat, TAKEN) + row] |= 1 << column
    state[top_row(size, 1 - seat, TAKEN) + column] |= 1 << row
    for which in (JOINED_TO_TOP, JOINED_TO_BOTTOM):
        if adjacent_cells(state, top_row(size, seat, which) + row) >> column & 1:
            flood_fill(state, size, seat, which)
    if has_joined(state, size, seat):
        state[WINNER] = seat


@compiled
def may_swap(state: Array, params: Array) -> bool:
    return bool(params[SWAP] != 0 and state[MOVES] == 1)


@compiled
def to_move(state: Array, params: Array) -> int:
    return int(state[MOVER]) if state[WINNER] == NOBODY else OVER


@compiled
def legal(state: Array, params: Array, actions: Array) -> int:
    size, count = params[SIZE], 0
    taken = top_row(size, state[MOVER], TAKEN)
    for row in range(size):
        free = ~state[taken + row] & ((1 << size) - 1)
        while free:
            actions[count] = row * size + lowest_bit(free)
            free, count = free & (free - 1), count + 1
    if may_swap(state, params):
        actions[count] = size * size
        count += 1
    return count


@compiled
def play(state: Array, params: Array, action: int) -> None:
    size, seat = params[SIZE], state[MOVER]
    row, column = divmod(action, size)
    if row == size:  # the swap: the first stone changes colour, and is mirrored
        for each in range(size):
            if state[top_row(size, 0, STONES) + each]:
                row, column = each, lowest_bit(state[top_row(size, 0, STONES) + each])
        for which in range(8):
            state[top_row(size, 0, which) : top_row(size, 0, which) + size] = 0
    place(state, size, seat, row, column)
    state[MOVER], state[MOVES] = 1 - seat, state[MOVES] + 1


@compiled
def outcome(state: Array, params: Array, values: Array) -> None:
    values[state[WINNER]], values[1 - state[WINNER]] = 1, -1


@compiled
def observe(state: Array, params: Array, planes: Array) -> None:
    """For each side its stones, and those joined to each of its edges; then whether it may swap."""
    size, seat = params[SIZE], state[MOVER]
    cells = size * size
    for which in range(3):
        mine, theirs = top_row(size, seat, which), top_row(size, 1 - seat, which)
        for row in range(size):
            for column in range(size):
                cell = row * size + column
                planes[which * cells + cell] = state[mine + row] >> column & 1
                planes[(3 + which) * cells + cell] = state[theirs + column] >> row & 1
    if may_swap(state, params):
        planes[6 * cells :] = 1


@compiled
def winning_action(state: Array, params: Array) -> int:
    size, seat = params[SIZE], state[MOVER]
    for row in range(size):
        cells = ~state[top_row(size, seat, TAKEN) + row] & ((1 << size) - 1)
        for which in (JOINED_TO_TOP, JOINED_TO_BOTTOM):
            cells &= adjacent_cells(state, top_row(size, seat, which) + row)
        if cells:
            return int(row * size + lowest_bit(cells))
    return -1


@compiled
def playout(state: Array, params: Array, stream: Array) -> None:
    """Later stones never undo a win, so deal out all the free cells, and look once."""
    size, free = params[SIZE], scratch(MOST_ACTIONS)
    while params[SWAP] and state[MOVES] < 2:
        play(state, params, free[below(stream, legal(state, params, free))])
    seat, count = state[MOVER], legal(state, params, free)
    stones, inverse = top_row(size, seat, STONES), 2**16 // size + 1
    for left in range(count, count // 2, -1):
        index = below(stream, left)
        row = free[index] * inverse >> 16  # a division by the size, without its cost
        state[stones + row] |= 1 << (free[index] - row * size)
        free[index] = free[left - 1]
    flood_fill(state, size, seat, JOINED_TO_TOP)
    state[WINNER] = seat if has_joined(state, size, seat) else 1 - seat


class Hex(CompiledGame):
    """Join your two edges: X top and bottom, O left and right."""

    rules = Rules(
        to_move, legal, play, outcome, observe, winning_action=winning_action, playout=playout
    )
    grid: Grid
    board_style = "edges"

    def __init__(self, size: int = 7, swap: bool = False) -> None:
        require_range("hex:size", size, 3, LARGEST)
        self.actions = self.max_moves = size * size + swap
        self.observation_shape = (PLANES, size, size)
        self.grid = Grid.lettered(size, size, hexagonal=True)
        self.params = np.array([size, swap], np.int64)

    def initial(self) -> Array:
        sets = np.zeros((2, 4, self.grid.rows + 2), np.int16)
        sets[:, JOINED_TO_TOP, 0] = sets[:, JOINED_TO_BOTTOM, -1] = -1
        return np.append(np.array([0, NOBODY, 0], np.int16), sets)

    def symmetries(self) -> list[Symmetry]:
        """A half turn, which exchanges each side's two edges."""
        return [self.grid.symmetry(np.flip, [0, 2, 1, 3, 5, 4, 6], int(self.params[SWAP]))]

    def action_name(self, state: Array, action: int) -> str:
        cell = self.cell_of(state, action)
        return "swap" if cell is None else self.grid.cell_name(cell)

    def cells(self, state: Array) -> list[int]:
        rows = state[FIRST_SET:].reshape(2, 4, -1)[:, STONES, 1:-1]
        first, second = rows[:, :, None] >> np.arange(self.grid.rows) & 1
        return list((EMPTY + first + 2 * second.T).ravel().tolist())

    def cell_of(self, state: Array, action: int) -> int | None:
        row, column = divmod(action, self.grid.rows)
        if row == self.grid.rows:
            return None
        return column * self.grid.rows + row if state[MOVER] else action

    def highlighted_cells(self, state: Array) -> list[int]:
        """A shortest chain between the winner's edges, by breadth-first search."""
        size, winner = self.grid.rows, int(state[WINNER])
        cells = enumerate(self.cells(state))
        unvisited = {divmod(cell, size) for cell, holder in cells if holder == winner != NOBODY}
        # The first seat's chain runs along the first coordinate, and the second's along the second.
        chains = [[stone] for stone in sorted(unvisited) if stone[winner] == 0]
        for chain in chains:
            row, column = chain[-1]
            if chain[-1][winner] == size - 1:
                return [row * size + column for row, column in chain]
            for down, across in NEIGHBOURS:
                if (stone := (row + down, column + across)) in unvisited:
                    unvisited.remove(stone)
                    chains.append([*chain, stone])
        return []

    def arrange(self, cells: Sequence[int], seat: int) -> Array:
        state, size = self.initial(), self.grid.rows
        stones = [(holder, cell) for cell, holder in enumerate(cells) if holder != EMPTY]
        for holder, cell in stones:
            place(state, size, holder, *divmod(cell, size)[:: -1 if holder else 1])
        if state[WINNER] == seat:
            raise AzeroError("the side to move has already joined its edges; check who is to move")
        is_opening = len(stones) == seat and all(holder == 0 for holder, _ in stones)
        state[MOVER], state[MOVES] = seat, seat if is_opening else 2
        return state
