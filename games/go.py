"""Go with area scoring, positional superko and no suicide. Two passes in a row end the game.

Every stone that is on the board at the end counts as alive, so dead ones must be captured first.
"""

import math
from collections.abc import Sequence

import numpy as np

from azero.game import (
    EMPTY,
    MAX_KOMI,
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
    scratch,
)

# The state has three parts: the points of the board, row by row, with an edge all around; a flag
# for each point, set if a stone has ever been captured there; and these four numbers.
MOVER, PASSES, KO_ROW, KO_COLUMN = range(-4, 0)
FREE, BLACK, WHITE, EDGE, SEEN = range(5)  # a point; a seat's colour is its number plus 1
SIZE, STRIDE, POINTS, HALF_KOMI = range(4)  # the parameters
NO_KO = 0  # a point on the edge
LARGEST = 19
MOST_POINTS = (LARGEST + 2) ** 2
PLANES = 12
POINT_KEYS = np.random.default_rng(0).integers(-(2**63), 2**63, MOST_POINTS)


@compiled
def point_of(cell: int, size: int) -> int:
    return cell + cell // size + size + 2


@compiled
def neighbours(point: int, stride: int) -> tuple[np.uint64, ...]:
    up, down = np.uint64(point - stride), np.uint64(point + stride)
    return up, np.uint64(point - 1), np.uint64(point + 1), down


@compiled
def walk_chain(state: Array, stride: int, start: int, enough: int, chain: Array) -> tuple[int, int]:
    """List the points of the chain at `start`, until it has `enough` liberties.

    Returns how many of each were found. The chain may be one of free points.
    """
    colour, length, done, liberties = state[start], 1, 0, 0
    chain[0], state[start] = start, SEEN
    while done < length and liberties < enough:
        for point in neighbours(chain[done], stride):
            if state[point] == colour:
                chain[length], state[point] = point, SEEN
                length += 1
            elif state[point] == FREE:
                liberties += 1
                chain[MOST_POINTS - liberties], state[point] = point, SEEN
        done += 1
    for index in range(length):
        state[chain[index]] = colour
    for index in range(MOST_POINTS - liberties, MOST_POINTS):
        state[chain[index]] = FREE
    return length, liberties


@compiled
def has_free_neighbour(state: Array, stride: int, point: int) -> bool:
    free = False
    for other in neighbours(point, stride):
        free |= state[other] == FREE
    return free


@compiled
def is_suicide(state: Array, stride: int, point: int, colour: int, chain: Array) -> bool:
    if has_free_neighbour(state, stride, point):
        return False
    for other in neighbours(point, stride):
        if state[other] != EDGE:
            has_spare_liberty = walk_chain(state, stride, int(np.int64(other)), 2, chain)[1] >= 2
            if has_spare_liberty == (state[other] == colour):
                return False  # it joins a chain that lives, or captures one that does not
    return True


@compiled
def place(
    state: Array, stride: int, point: int, colour: int, chain: Array, freed: Array
) -> tuple[int, int]:
    """Put down a stone, and list its captures in `freed`. Returns their number, and the ko."""
    state[point] = colour
    captured, is_enclosed = 0, True
    for other in neighbours(point, stride):
        is_enclosed &= (state[other] != FREE) & (state[other] != colour)
    for other in neighbours(point, stride):
        stone = int(np.int64(other))
        if state[other] == BLACK + WHITE - colour and not has_free_neighbour(state, stride, stone):
            length, liberties = walk_chain(state, stride, stone, 1, chain)
            for index in range(0 if liberties else length):
                state[chain[index]], freed[captured] = FREE, chain[index]
                captured += 1
    return captured, freed[0] + 0 if captured == 1 and is_enclosed else NO_KO


@compiled
def is_eye(state: Array, stride: int, point: int, colour: int) -> bool:
    """Whether a colour surrounds a free point, and holds enough of its corners to keep it."""
    is_surrounded = True
    for other in neighbours(point, stride):
        is_surrounded &= (state[other] == colour) | (state[other] == EDGE)
    if not is_surrounded:
        return False
    enemies, on_edge = 0, False
    for corner in (point - stride - 1, point - stride + 1, point + stride - 1, point + stride + 1):
        enemies += state[corner] == BLACK + WHITE - colour
        on_edge |= state[corner] == EDGE
    return enemies + on_edge < 2


@compiled
def find_areas(state: Array, params: Array, areas: Array) -> int:
    """Mark Black's stones and the free points that touch only them with 1, and White's with -1.
    Returns the sum."""
    chain, lead = scratch(MOST_POINTS), 0
    areas[: params[POINTS]] = SEEN
    for point in range(params[POINTS]):
        if state[point] != FREE:
            areas[point] = (state[point] == BLACK) - (state[point] == WHITE)
        elif areas[point] == SEEN:
            length, touched = walk_chain(state, params[STRIDE], point, MOST_POINTS, chain)[0], 0
            for index in range(length):
                for other in neighbours(chain[index], params[STRIDE]):
                    touched |= 1 << state[other]
            for index in range(length):
                areas[chain[index]] = (touched >> BLACK & 1) - (touched >> WHITE & 1)
        lead += areas[point]
    return lead


@compiled
def area_lead(state: Array, params: Array) -> int:
    return find_areas(state, params, scratch(MOST_POINTS))


@compiled
def ko_of(state: Array, params: Array) -> int:
    return int(state[KO_ROW] * params[STRIDE] + state[KO_COLUMN])


@compiled
def to_move(state: Array, params: Array) -> int:
    return int(state[MOVER]) if state[PASSES] < 2 else OVER


@compiled
def legal(state: Array, params: Array, actions: Array) -> int:
    size, stride, chain = params[SIZE], params[STRIDE], scratch(MOST_POINTS)
    colour, count = state[MOVER] + 1, 0
    for row in range(size):
        for column in range(size):
            point = (row + 1) * stride + column + 1
            if state[point] == FREE and not is_suicide(state, stride, point, colour, chain):
                actions[count] = row * size + column
                count += 1
    actions[count] = size * size
    return count + 1


@compiled
def play(state: Array, params: Array, action: int) -> None:
    ko = NO_KO
    if action == params[SIZE] ** 2:
        state[PASSES] += 1
    else:
        point = point_of(action, params[SIZE])
        chain, freed = scratch(MOST_POINTS), scratch(MOST_POINTS)
        captured, ko = place(state, params[STRIDE], point, state[MOVER] + 1, chain, freed)
        for index in range(captured):
            state[params[POINTS] + freed[index]] = True
        state[PASSES] = 0
    state[KO_ROW], state[KO_COLUMN] = divmod(ko, params[STRIDE])
    state[MOVER] = 1 - state[MOVER]


@compiled
def position_key(state: Array, params: Array) -> int:
    key = 0
    for point in range(params[POINTS]):
        key += POINT_KEYS[point] * state[point]
    return key


@compiled
def forbids(state: Array, params: Array, action: int, history: Array) -> bool:
    # A board can come back only by a stone that goes where one was captured.
    if action == params[SIZE] ** 2 or not state[params[POINTS] + point_of(action, params[SIZE])]:
        return False
    following = state.copy()
    play(following, params, action)
    return position_key(following, params) in history


@compiled
def outcome(state: Array, params: Array, values: Array) -> None:
    values[0] = np.sign(2 * area_lead(state, params) - params[HALF_KOMI])
    values[1] = 0 - values[0]


@compiled
def observe(state: Array, params: Array, planes: Array) -> None:
    """For each side its stones, and those with 1, 2 and 3 liberties; then the free points, the
    ko, whether a pass would end the game, and the mover's komi."""
    size, chain, liberties = params[SIZE], scratch(MOST_POINTS), scratch(MOST_POINTS)
    cells, ko = size * size, ko_of(state, params)
    liberties[: params[POINTS]] = 0
    for cell in range(cells):
        point = point_of(cell, size)
        if state[point] == FREE:
            planes[8 * cells + cell], planes[9 * cells + cell] = 1, point == ko
            continue
        if not liberties[point]:
            length, count = walk_chain(state, params[STRIDE], point, 4, chain)
            for index in range(length):
                liberties[chain[index]] = count
        first = 0 if state[point] == state[MOVER] + 1 else 4
        planes[first * cells + cell] = 1
        if liberties[point] < 4:
            planes[(first + liberties[point]) * cells + cell] = 1
    planes[10 * cells : 11 * cells] = state[PASSES]
    planes[11 * cells :] = (2 * state[MOVER] - 1) * min(max(params[HALF_KOMI] / 20, -1), 1)


@compiled
def ownership(state: Array, params: Array, planes: Array) -> None:
    areas, cells = scratch(MOST_POINTS), params[SIZE] ** 2
    find_areas(state, params, areas)
    for cell in range(cells):
        planes[cell] = areas[point_of(cell, params[SIZE])]
        planes[cells + cell] = -planes[cell]


@compiled
def playout(state: Array, params: Array, stream: Array) -> None:
    """Random moves that fill no own eye, until neither side has any. Only simple ko applies."""
    stride, chain, free, count = params[STRIDE], scratch(MOST_POINTS), scratch(MOST_POINTS), 0
    for point in range(params[POINTS]):
        free[count] = point
        count += state[point] == FREE
    colour, passes, ko = state[MOVER] + 1, state[PASSES] + 0, ko_of(state, params)
    for _ in range(3 * params[SIZE] ** 2):
        passes, banned, ko = passes + 1, ko, NO_KO
        for left in range(count, 0, -1):
            index = below(stream, left)
            point = free[index] + 0
            free[index], free[left - 1] = free[left - 1], point
            if point == banned or is_eye(state, stride, point, colour):
                continue
            if not is_suicide(state, stride, point, colour, chain):
                free[left - 1] = free[count - 1]
                captured, ko = place(state, stride, point, colour, chain, free[count - 1 :])
                count, passes = count - 1 + captured, 0
                break
        if passes >= 2:
            break
        colour = BLACK + WHITE - colour
    state[PASSES] = 2


class Go(CompiledGame):
    """Surround the larger area. Area scoring, positional superko, no suicide."""

    rules = Rules(
        to_move,
        legal,
        play,
        outcome,
        observe,
        playout=playout,
        position_key=position_key,
        forbids=forbids,
        ownership=ownership,
    )
    loose_options = ("komi",)
    grid: Grid
    board_style = "stones"
    komi: float

    def __init__(self, size: int = 9, komi: float = 7) -> None:
        require_range("go:size", size, 5, LARGEST)
        require_range("go:komi", komi, -MAX_KOMI, MAX_KOMI)
        self.komi = komi
        self.actions = size * size + 1
        self.max_moves = 4 * size * size
        self.observation_shape = (PLANES, size, size)
        rows = tuple(str(size - row) for row in range(size))
        self.grid = Grid(size, size, tuple("ABCDEFGHJKLMNOPQRST"[:size]), rows)
        # Areas are whole numbers, so any fraction of a point decides games as a half does.
        half_komi = math.floor(komi) + math.ceil(komi)
        self.params = np.array([size, size + 1, (size + 2) * (size + 1) + 1, half_komi], np.int64)
        self._points = ((np.arange(size)[:, None] + 1) * (size + 1) + np.arange(size) + 1).ravel()

    def initial(self) -> Array:
        state = np.zeros(2 * self.params[POINTS] + 4, np.int8)
        state[: self.params[POINTS]] = EDGE
        state[self._points] = FREE
        return state

    def symmetries(self) -> list[Symmetry]:
        return self.grid.symmetries(PLANES, other_actions=1)

    def action_name(self, state: Array, action: int) -> str:
        return self.grid.cell_name(action) if action < self.grid.size else "pass"

    def cells(self, state: Array) -> list[int]:
        return list((state[self._points] + EMPTY).tolist())

    def cell_of(self, state: Array, action: int) -> int | None:
        return action if action < self.grid.size else None

    def arrange(self, cells: Sequence[int], seat: int) -> Array:
        state, stride, chain = self.initial(), self.params[STRIDE], np.empty(MOST_POINTS, np.int32)
        state[self._points], state[MOVER] = np.subtract(cells, EMPTY), seat
        state[self.params[POINTS] + self._points] = True  # earlier captures are unknown
        for cell, point in enumerate(self._points):
            if state[point] != FREE and not walk_chain(state, stride, point, 1, chain)[1]:
                raise AzeroError(f"the stone on {self.grid.cell_name(cell)} has no liberty")
        return state

    def seat_points(self, state: Array) -> tuple[float, float]:
        areas = np.empty(MOST_POINTS, np.int32)
        find_areas(state, self.params, areas)
        black, white = (int(np.sum(areas[self._points] == sign)) for sign in (1, -1))
        return black, white + self.komi

    def lead(self, state: Array) -> float:
        return area_lead(state, self.params) - self.komi
