"""Othello on bitboards. Cell (row, column) is bit `8 * row + column`, whatever the size."""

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
    compiled,
    count_bits,
    lowest_bit,
    require_range,
    shifted,
    unpack,
)

MINE, THEIRS, MOVES, MOVER = range(4)  # the state: the mover's discs, the others, where it may play
SIZE, BOARD, BITS = range(3)  # the parameters; from BITS on, the bit of each cell
STEPS = (1, 7, 8, 9)
INNER_COLUMNS = 0x7E7E_7E7E_7E7E_7E7E
PLANES = 4


@compiled
def runs_from(cells: int, theirs: int, step: int) -> int:
    """The unbroken rows of their discs that start next to `cells`, in one direction."""
    if abs(step) != 8:
        theirs &= INNER_COLUMNS  # a disc at the side cannot be enclosed, so nothing wraps around
    runs = shifted(cells, step) & theirs
    for _ in range(5):
        runs |= shifted(runs, step) & theirs
    return runs


@compiled
def playable_cells(mine: int, theirs: int, board: int) -> int:
    cells = 0
    for step in STEPS:
        cells |= shifted(runs_from(mine, theirs, step), step)
        cells |= shifted(runs_from(mine, theirs, -step), -step)
    return cells & board & ~(mine | theirs)


@compiled
def flipped_by(disc: int, mine: int, theirs: int, step: int) -> int:
    run = runs_from(disc, theirs, step)
    return run * (shifted(run, step) & mine != 0)


@compiled
def to_move(state: Array, params: Array) -> int:
    if state[MOVES] or playable_cells(state[THEIRS], state[MINE], params[BOARD]):
        return int(state[MOVER])
    return OVER


@compiled
def legal(state: Array, params: Array, actions: Array) -> int:
    moves, count = state[MOVES], 0
    actions[0] = params[SIZE] ** 2  # the pass, if there is nothing else
    while moves:
        bit = lowest_bit(moves)
        actions[count] = (bit >> 3) * params[SIZE] + (bit & 7)
        moves, count = moves & (moves - 1), count + 1
    return max(count, 1)


@compiled
def play(state: Array, params: Array, action: int) -> None:
    mine, theirs, size = state[MINE], state[THEIRS], params[SIZE]
    if action < size * size:
        disc, flips = 1 << (action // size * 8 + action % size), 0
        for step in STEPS:
            flips |= flipped_by(disc, mine, theirs, step) | flipped_by(disc, mine, theirs, -step)
        mine, theirs = mine | disc | flips, theirs & ~flips
    state[MINE], state[THEIRS], state[MOVER] = theirs, mine, 1 - state[MOVER]
    state[MOVES] = playable_cells(theirs, mine, params[BOARD])


@compiled
def outcome(state: Array, params: Array, values: Array) -> None:
    result = np.sign(count_bits(state[MINE]) - count_bits(state[THEIRS]))
    values[state[MOVER]], values[1 - state[MOVER]] = result, -result


@compiled
def observe(state: Array, params: Array, planes: Array) -> None:
    """Each side's discs, then the cells where each could play."""
    replies = playable_cells(state[THEIRS], state[MINE], params[BOARD])
    for plane, cells in enumerate((state[MINE], state[THEIRS], state[MOVES], replies)):
        unpack(cells, params[BITS:], planes, plane)


class Othello(CompiledGame):
    """Enclose discs to flip them; the most discs win."""

    rules = Rules(to_move, legal, play, outcome, observe)
    grid: Grid
    board_style = "discs"

    def __init__(self, size: int = 8) -> None:
        require_range("othello:size", size, 4, 8)
        if size % 2:
            raise AzeroError(f"othello:size must be 4, 6 or 8, not {size}")
        self.actions = size * size + 1
        self.max_moves = 2 * size * size
        self.observation_shape = (PLANES, size, size)
        self.grid = Grid.lettered(size, size)
        self._bits = 1 << (8 * np.arange(size)[:, None] + np.arange(size)).ravel()
        self.params = np.array([size, self._bits.sum(), *self._bits], np.int64)
        cells, middle = np.full((size, size), EMPTY), slice(size // 2 - 1, size // 2 + 1)
        cells[middle, middle] = [[1, 0], [0, 1]]
        self._start = cells.ravel().tolist()

    def initial(self) -> Array:
        return self.arrange(self._start, 0)

    def symmetries(self) -> list[Symmetry]:
        """The symmetries of the square that keep the four discs of the start in place."""
        turns = (np.flip, np.transpose, lambda cells: np.flip(cells).T)
        return [self.grid.symmetry(turn, PLANES, actions=1) for turn in turns]

    def action_name(self, state: Array, action: int) -> str:
        return self.grid.cell_name(action) if action < self.grid.size else "pass"

    def cells(self, state: Array) -> list[int]:
        holds = [self._bits & state[side] != 0 for side in (MINE, THEIRS)]
        return list(np.select(holds, [state[MOVER], 1 - state[MOVER]], EMPTY).tolist())

    def cell_of(self, state: Array, action: int) -> int | None:
        return action if action < self.grid.size else None

    def arrange(self, cells: Sequence[int], seat: int) -> Array:
        mine, theirs = (self._bits[np.equal(cells, holder)].sum() for holder in (seat, 1 - seat))
        moves = playable_cells(mine, theirs, self.params[BOARD])
        return np.array([mine, theirs, moves, seat], np.int64)

    def seat_points(self, state: Array) -> list[int]:
        cells = self.cells(state)
        return [cells.count(0), cells.count(1)]

    def lead(self, state: Array) -> int:
        first, second = self.seat_points(state)
        return first - second
