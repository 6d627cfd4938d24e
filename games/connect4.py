"""Connect Four on bitboards.

Cell (column, row), with row 0 at the bottom, is bit `column * stride + row`, where the stride is
the height plus one. The spare bit on top of each column stays empty, so no line wraps around.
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
    require_range,
    unpack,
)

MINE, THEIRS, MOVER = range(3)  # the state: the mover's discs, the other seat's, the mover
# The parameters: two sizes, three sets of cells, and from BITS on, the bit of each cell.
WIDTH, STRIDE, BOTTOM, BOARD, ODD_ROWS, BITS = range(6)
PLANES = 10


@compiled
def has_four(discs: int, stride: int) -> bool:
    fours = 0
    for step in (1, stride - 1, stride, stride + 1):
        pairs = discs & (discs >> step)
        fours |= pairs & (pairs >> 2 * step)
    return fours != 0


@compiled
def completing_cells(discs: int, stride: int) -> int:
    """The cells, taken or not, in which one more disc would make four."""
    cells = (discs << 1) & (discs << 2) & (discs << 3)
    for step in (stride - 1, stride, stride + 1):
        cells |= (discs << step) & (discs << 2 * step) & ((discs << 3 * step) | (discs >> step))
        cells |= (discs >> step) & (discs >> 2 * step) & ((discs >> 3 * step) | (discs << step))
    return cells


@compiled
def open_lines(discs: int, usable: int, stride: int) -> tuple[int, int]:
    """The cells of the lines of four that are all `usable`; and of those with two or more discs."""
    cells = promising = 0
    for step in (1, stride - 1, stride, stride + 1):
        pairs, some, both = usable & usable >> step, discs | discs >> step, discs & discs >> step
        starts = pairs & pairs >> 2 * step
        cells |= cells_of_lines(starts, step)
        promising |= cells_of_lines(
            starts & (some & some >> 2 * step | both | both >> 2 * step), step
        )
    return cells, promising


@compiled
def cells_of_lines(starts: int, step: int) -> int:
    pairs = starts | starts << step
    return pairs | pairs << 2 * step


@compiled
def is_over(mine: int, theirs: int, stride: int, board: int) -> bool:
    return has_four(theirs, stride) or mine | theirs == board


@compiled
def playable_cells(taken: int, bottom: int, board: int) -> int:
    return ((taken << 1) | bottom) & ~taken & board


@compiled
def column_cells(column: int, stride: int) -> int:
    return ((1 << stride) - 1) << column * stride


@compiled
def to_move(state: Array, params: Array) -> int:
    if is_over(state[MINE], state[THEIRS], params[STRIDE], params[BOARD]):
        return OVER
    return int(state[MOVER])


@compiled
def legal(state: Array, params: Array, actions: Array) -> int:
    playable, count = playable_cells(state[MINE] | state[THEIRS], params[BOTTOM], params[BOARD]), 0
    for column in range(params[WIDTH]):
        actions[count] = column
        count += playable & column_cells(column, params[STRIDE]) != 0
    return count


@compiled
def play(state: Array, params: Array, action: int) -> None:
    disc = playable_cells(
        state[MINE] | state[THEIRS], params[BOTTOM], params[BOARD]
    ) & column_cells(action, params[STRIDE])
    state[MINE], state[THEIRS] = state[THEIRS], state[MINE] | disc
    state[MOVER] = 1 - state[MOVER]


@compiled
def outcome(state: Array, params: Array, values: Array) -> None:
    if has_four(state[THEIRS], params[STRIDE]):
        values[state[MOVER]], values[1 - state[MOVER]] = -1, 1


@compiled
def observe(state: Array, params: Array, planes: Array) -> None:
    """The planes, with the mover's first where each side has one:

    0, 1: the discs
    2, 3: the empty cells that would make four
    4:    the playable cells
    5:    the rows that the mover gets if each column is filled in turn
    6, 8: the cells in lines that the side can still complete
    7, 9: the empty cells of those lines in which it has two discs or more
    """
    mine, theirs, stride, board = state[MINE], state[THEIRS], params[STRIDE], params[BOARD]
    empty = ~(mine | theirs)
    my_lines, my_twos = open_lines(mine, board & ~theirs, stride)
    their_lines, their_twos = open_lines(theirs, board & ~mine, stride)
    sets = (
        mine,
        theirs,
        completing_cells(mine, stride) & empty,
        completing_cells(theirs, stride) & empty,
        playable_cells(mine | theirs, params[BOTTOM], board),
        ~params[ODD_ROWS] if state[MOVER] else params[ODD_ROWS] + 0,
        my_lines,
        my_twos & empty,
        their_lines,
        their_twos & empty,
    )
    for plane, cells in enumerate(sets):
        unpack(cells, params[BITS:], planes, plane)


@compiled
def winning_action(state: Array, params: Array) -> int:
    wins = completing_cells(state[MINE], params[STRIDE]) & playable_cells(
        state[MINE] | state[THEIRS], params[BOTTOM], params[BOARD]
    )
    if wins:
        for column in range(params[WIDTH]):
            if wins & column_cells(column, params[STRIDE]):
                return column
    return -1


@compiled
def playout(state: Array, params: Array, stream: Array) -> None:
    mine, theirs, mover = state[MINE], state[THEIRS], state[MOVER]
    width, stride, bottom, board = params[WIDTH], params[STRIDE], params[BOTTOM], params[BOARD]
    while not is_over(mine, theirs, stride, board):
        disc = playable_cells(mine | theirs, bottom, board) & column_cells(
            below(stream, width), stride
        )
        if disc:
            mine, theirs, mover = theirs, mine | disc, 1 - mover
    state[MINE], state[THEIRS], state[MOVER] = mine, theirs, mover


class ConnectFour(CompiledGame):
    """Drop discs into columns; four in a line wins."""

    rules = Rules(
        to_move, legal, play, outcome, observe, winning_action=winning_action, playout=playout
    )
    pattern_planes = 5
    grid: Grid
    board_style = "rack"

    def __init__(self, width: int = 7, height: int = 6) -> None:
        require_range("connect4:width", width, 4, 12)
        require_range("connect4:height", height, 4, 15)
        stride = height + 1
        if width * stride > 64:
            raise AzeroError(
                f"connect4 cannot be {width} x {height}: width x (height + 1) must be at most 64"
            )
        self.actions = width
        self.max_moves = width * height
        self.observation_shape = (PLANES, height, width)
        self.grid = Grid(height, width, tuple(str(c + 1) for c in range(width)))
        self._bits = [
            1 << column * stride + row for row in reversed(range(height)) for column in range(width)
        ]
        rows = np.array(self._bits).reshape(height, width).sum(axis=1)[::-1]
        sets = rows[0], rows.sum(), rows[::2].sum()
        self.params = np.array([width, stride, *sets, *self._bits], np.int64)

    def initial(self) -> Array:
        return np.zeros(3, np.int64)

    def symmetries(self) -> list[Symmetry]:
        return [self.grid.symmetry(np.fliplr, PLANES, actions=np.arange(self.actions)[::-1])]

    def action_name(self, state: Array, action: int) -> str:
        return self.grid.column_labels[action]

    def cells(self, state: Array) -> list[int]:
        mine, theirs, mover = state.tolist()
        return [mover if mine & bit else 1 - mover if theirs & bit else EMPTY for bit in self._bits]

    def cell_of(self, state: Array, action: int) -> int:
        cells = self.cells(state)
        return max(c for c in range(action, self.grid.size, self.actions) if cells[c] == EMPTY)

    def highlighted_cells(self, state: Array) -> list[int]:
        discs = int(state[THEIRS])
        in_fours, _ = open_lines(discs, discs, self.grid.rows + 1)
        return [cell for cell, bit in enumerate(self._bits) if in_fours & bit]

    def arrange(self, cells: Sequence[int], seat: int) -> Array:
        beneath = cells[self.grid.columns :]
        if any(cell != EMPTY == under for cell, under in zip(cells, beneath, strict=False)):
            raise AzeroError("the board has a disc above an empty cell; rows go from the top down")
        discs = [
            sum(bit for bit, cell in zip(self._bits, cells, strict=True) if cell == holder)
            for holder in (seat, 1 - seat)
        ]
        if has_four(discs[MINE], self.grid.rows + 1):
            raise AzeroError("the side to move already has four in a line; check who is to move")
        return np.array([*discs, seat], np.int64)
