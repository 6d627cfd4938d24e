"""Gomoku, freestyle: five or more in a row wins, and no move is restricted."""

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

# The state: three numbers, then for each seat a word of bits for each row. Blank rows lie before,
# between and after the two boards, so that looking along a line needs no test for the edge.
MOVER, WINNER, FREE, FIRST_ROW = range(4)
MARGIN = 4
SIZE = 0  # the parameter
NOBODY = -1
LARGEST = 19
MOST_CELLS = LARGEST * LARGEST
PLANES = 9
LINES = ((0, 1), (1, 0), (1, 1), (1, -1))


@compiled
def top_row(size: int, seat: int) -> int:
    return FIRST_ROW + MARGIN + seat * (size + MARGIN)


@compiled
def free_cells(state: Array, size: int, row: int) -> int:
    taken = state[top_row(size, 0) + row] | state[top_row(size, 1) + row]
    return int(~taken & ((1 << size) - 1))


@compiled
def runs(state: Array, row: int, down: int, across: int) -> tuple[int, int, int, int]:
    """The cells of a row that have 1, 2, 3 and 4 stones next to them in one direction."""
    one = state[np.uint64(row + down)] << MARGIN >> (MARGIN + across)
    two = state[np.uint64(row + 2 * down)] << MARGIN >> (MARGIN + 2 * across) & one
    three = state[np.uint64(row + 3 * down)] << MARGIN >> (MARGIN + 3 * across) & two
    four = state[np.uint64(row + 4 * down)] << MARGIN >> (MARGIN + 4 * across) & three
    return one, two, three, four


@compiled
def completing_along(state: Array, row: int, down: int, across: int) -> int:
    a1, a2, a3, a4 = runs(state, row, down, across)
    b1, b2, b3, b4 = runs(state, row, -down, -across)
    return a4 | a3 & b1 | a2 & b2 | a1 & b3 | b4


@compiled
def completing_cells(state: Array, row: int) -> int:
    """The cells of a seat's row, taken or not, in which one more of its stones would make five."""
    straight = completing_along(state, row, 0, 1) | completing_along(state, row, 1, 0)
    return straight | completing_along(state, row, 1, 1) | completing_along(state, row, 1, -1)


@compiled
def to_move(state: Array, params: Array) -> int:
    return int(state[MOVER]) if state[WINNER] == NOBODY and state[FREE] else OVER


@compiled
def legal(state: Array, params: Array, actions: Array) -> int:
    size, count = params[SIZE], 0
    for row in range(size):
        free = free_cells(state, size, row)
        while free:
            actions[count] = row * size + lowest_bit(free)
            free, count = free & (free - 1), count + 1
    return count


@compiled
def play(state: Array, params: Array, action: int) -> None:
    size, seat = params[SIZE], state[MOVER]
    row, column = divmod(action, size)
    if completing_cells(state, top_row(size, seat) + row) >> column & 1:
        state[WINNER] = seat
    state[top_row(size, seat) + row] |= 1 << column
    state[MOVER], state[FREE] = 1 - seat, state[FREE] - 1


@compiled
def outcome(state: Array, params: Array, values: Array) -> None:
    if state[WINNER] != NOBODY:
        values[state[WINNER]], values[1 - state[WINNER]] = 1, -1


@compiled
def holds(state: Array, size: int, seat: int, row: int, column: int) -> int:
    return int(state[np.uint64(top_row(size, seat) + row)] >> column & 1)


@compiled
def mark_open_lines(
    state: Array, size: int, seat: int, row: int, down: int, across: int, out: Array
) -> None:
    """Mark the free cells of each line of five that starts in `row`, and holds at least two of a
    seat's stones and none of the other's. `out` has a plane for lines of 4, of 3 and of 2."""
    some = two = blocked = 0
    for step in range(5):
        place, shift = row + step * down, MARGIN + step * across
        stones = state[top_row(size, seat) + place] << MARGIN >> shift
        blocked |= state[top_row(size, 1 - seat) + place] << MARGIN >> shift
        some, two = some | stones, two | some & stones
    starts = two & ~blocked & ((1 << size - 4 * abs(across)) - 1) << 4 * (across < 0)
    while starts:
        first, count = lowest_bit(starts), 0
        starts &= starts - 1
        for step in range(5):
            count += holds(state, size, seat, row + step * down, first + step * across)
        for step in range(5):
            place, column = row + step * down, first + step * across
            if not holds(state, size, seat, place, column):
                out[((4 - count) * size + place) * size + column] += 0.25


@compiled
def observe(state: Array, params: Array, planes: Array) -> None:
    """Each side's stones, and the free cells. Then three planes for each side, for the open lines
    of five that hold 4, 3 and 2 of its stones: a free cell gets 1/4 for each line through it."""
    size, seat = params[SIZE], state[MOVER]
    cells = size * size
    for row in range(size):
        for column in range(size):
            mine, theirs = (
                holds(state, size, seat, row, column),
                holds(state, size, 1 - seat, row, column),
            )
            cell = row * size + column
            planes[cell], planes[cells + cell], planes[2 * cells + cell] = (
                mine,
                theirs,
                1 - mine - theirs,
            )
    for side in range(2):
        out = planes[(3 + 3 * side) * cells :]
        for down, across in LINES:
            for row in range(size - 4 * down):
                mark_open_lines(state, size, seat ^ side, row, down, across, out)


@compiled
def winning_action(state: Array, params: Array) -> int:
    size = params[SIZE]
    for row in range(size):
        cells = completing_cells(state, top_row(size, state[MOVER]) + row)
        cells &= free_cells(state, size, row)
        if cells:
            return int(row * size + lowest_bit(cells))
    return -1


@compiled
def playout(state: Array, params: Array, stream: Array) -> None:
    free = scratch(MOST_CELLS)
    for left in range(legal(state, params, free), 0, -1):
        index = below(stream, left)
        play(state, params, free[index])
        if state[WINNER] != NOBODY:
            break
        free[index] = free[left - 1]


class Gomoku(CompiledGame):
    """Five or more in a row."""

    rules = Rules(
        to_move, legal, play, outcome, observe, winning_action=winning_action, playout=playout
    )
    pattern_planes = 4
    grid: Grid
    board_style = "stones"

    def __init__(self, size: int = 15) -> None:
        require_range("gomoku:size", size, 5, LARGEST)
        self.actions = self.max_moves = size * size
        self.observation_shape = (PLANES, size, size)
        self.grid = Grid.lettered(size, size)
        self.params = np.array([size], np.int64)

    def initial(self) -> Array:
        state = np.zeros(FIRST_ROW + 3 * MARGIN + 2 * self.grid.rows, np.int32)
        state[WINNER], state[FREE] = NOBODY, self.grid.size
        return state

    def symmetries(self) -> list[Symmetry]:
        return self.grid.symmetries(PLANES)

    def action_name(self, state: Array, action: int) -> str:
        return self.grid.cell_name(action)

    def cells(self, state: Array) -> list[int]:
        size = self.grid.rows
        rows = state[FIRST_ROW + MARGIN :].reshape(2, -1)[:, :size]
        first, second = rows[:, :, None] >> np.arange(size) & 1
        return list((EMPTY + first + 2 * second).ravel().tolist())

    def cell_of(self, state: Array, action: int) -> int:
        return action

    def highlighted_cells(self, state: Array) -> list[int]:
        size, cells, in_fives = self.grid.rows, self.cells(state), set()
        for row, column in np.ndindex(size, size):
            for down, across in LINES:
                if row + 4 * down < size and 0 <= column + 4 * across < size:
                    five = [(row + n * down) * size + column + n * across for n in range(5)]
                    if all(cells[cell] == state[WINNER] != NOBODY for cell in five):
                        in_fives.update(five)
        return sorted(in_fives)

    def arrange(self, cells: Sequence[int], seat: int) -> Array:
        state = self.initial()
        for holder in (seat, 1 - seat):
            for cell in np.flatnonzero(np.equal(cells, holder)):
                state[MOVER] = holder
                state = self.play(state, int(cell))
            if state[WINNER] == seat:
                raise AzeroError("the side to move already has five in a row; check who is to move")
        state[MOVER] = seat
        return state
