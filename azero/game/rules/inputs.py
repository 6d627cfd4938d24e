"""The network's input, derived from the state.

The sources are one row of numbers: the state, what a look one move ahead shows, the points, and
the user's own features. Each input is a simple function of one source, chosen by the values that
random play gives it. A table lists the inputs for each mover, who sees its own pieces and counters
first.
"""

import contextlib
import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from azero.errors import RulesError
from azero.game.rules.fields import KIND, NEUTRAL, Board, Cards, NumberBoard
from azero.game.rules.interpreter import Chance, duplicate, list_moves, names_the_line
from azero.game.rules.layout import (
    ABSENT,
    FIRST_WORD,
    NONE,
    Layout,
    List,
    Object,
    Real,
    Value,
    fixed_point,
)
from azero.game.rules.scoring import has_points, points_of
from azero.game.rules.state import OPEN, State
from azero.game.rules.survey import Survey
from azero.jit import Array, compiled

# The functions of a source x, each with two constants a and b.
EQUAL = 0
"""x == a."""
CELL = 1
"""x == a, and the source after it == b."""
RAMP = 2
"""z = (x - a) / b, clipped to 0 and 1."""
SCALE = 3
"""z; but beyond -1 and 1 it grows as a logarithm."""
Function = tuple[int, Any, int]

LOOKAHEAD_PLANES = 4
"""For the mover and then the other seat: the cells that a move changes, and a winning move."""
WIDEST_LOOKAHEAD = 32
"""With more moves on average, trying them all costs more than the network does."""
EXAMPLES = 500
CONSTANT_PLANES = 8
"""So many numbers can each fill a plane; on a large board, one for every 5 cells. With more, the
input is flat."""
RAMPS, FEWEST_RAMPS, MOST_RAMPS, BOARD_RAMPS = 640, 4, 40, 8
"""In a flat input a number is also a bar of ramps. All the numbers share so many."""
LARGEST_TILE = 17
"""As a power of 2."""


class Inputs:
    shape: tuple[int, ...]
    table: Array
    """int64 [seats, inputs, 4]: the source, the function, a and b."""
    planes: int
    """So many of the first inputs' planes lie on the board."""
    turns: Array
    """[seats, any]: the inputs that say that it is each seat's turn."""
    cell_attributes: list[str]
    """The attributes that hold a cell of the board, such as the last move."""

    # How many sources follow the state's own, in this order:
    lookahead: int
    points: int
    features: int
    cell_features: int
    """For each cell."""

    def __init__(self, survey: Survey) -> None:
        self._layout, self._board_name = survey.layout, survey.board_name
        board, seats = survey.board, survey.start.seats
        self.cells = board.rows * board.columns if board else 0
        nodes = survey.positions[:: 1 + len(survey.positions) // EXAMPLES]
        example = nodes[0].state
        self.lookahead = LOOKAHEAD_PLANES * self.cells if _suits_lookahead(survey) else 0
        self.points = seats if has_points(example) and callable(example.points) else 0  # type: ignore[attr-defined]
        features, cell_features = self._features(example)
        self.features, self.cell_features = len(features), len(cell_features) // (self.cells or 1)

        blank = [0] * self.lookahead
        rows = [self._layout.write(n.state) + blank + self._derived(n.state) for n in nodes]
        found = _Finder(self, survey, np.array(rows), np.array([node.seat for node in nodes]))
        self.planes, self.cell_attributes = len(found.planes), found.cell_attributes
        turn = np.full(seats, self._layout.starts["turn"])
        turns = [_input(turn, (EQUAL, seat, 0)) for seat in range(seats) if seats > 1]
        numbers, repeats = found.number_inputs(ramps=0), 1
        if board and len(numbers) <= max(CONSTANT_PLANES, self.cells // 5):
            repeats = self.cells
            self.shape = (self.planes + len(turns) + len(numbers), board.rows, board.columns)
        else:
            ramps = max(FEWEST_RAMPS, min(RAMPS // max(found.wide_numbers(), 1), MOST_RAMPS))
            numbers = found.number_inputs(ramps) or [_input(turn, (EQUAL, 0, 0))]
            self.shape = (self.planes * self.cells + len(turns) + len(numbers),)
        inputs = [each for plane in found.planes for each in plane]
        self.turns = len(inputs) + np.arange(len(turns) * repeats).reshape(seats, -1)
        inputs += [each for each in turns + numbers for _ in range(repeats)]
        self.table = np.ascontiguousarray(np.stack(inputs, axis=1))

    def observe(self, state: State) -> Array:
        row = self._layout.write(state) + self._look_ahead(state) + self._derived(state)
        observation = np.zeros(self.shape, np.float32)
        write_inputs(np.array(row, np.int32), self.table[state.turn].ravel(), observation.ravel())
        return observation

    def _look_ahead(self, state: State) -> list[int]:
        """The other seat's turn is imagined, and the rules need not be ready for it. So whatever
        fails is left out."""
        planes = [0] * self.lookahead
        for side in range(2 if self.lookahead else 0):
            before = duplicate(state)
            before.turn = seat = state.turn ^ side
            cells, moves = getattr(state, self._board_name)._values, {}
            with contextlib.suppress(RulesError):
                moves = list_moves(duplicate(before))
            for move in moves.values():
                after = duplicate(before)
                after._chance = Chance()
                try:
                    after.play(move)
                except Exception:
                    continue
                for cell, piece in enumerate(getattr(after, self._board_name)._values):
                    if piece != cells[cell]:
                        planes[2 * side * self.cells + cell] = 1
                        planes[(2 * side + 1) * self.cells + cell] |= after._result == 1 << seat
        return planes

    def _derived(self, state: State) -> list[int]:
        features, cell_features = self._features(state)
        if (len(features), len(cell_features)) != (self.features, self.cell_features * self.cells):
            raise RulesError("features and cell_features must always give as many numbers")
        numbers = (points_of(state) if self.points else []) + features + cell_features
        try:
            return list(map(fixed_point, numbers))
        except (TypeError, ValueError):
            raise RulesError("features and cell_features must give flat lists of numbers") from None

    @names_the_line
    def _features(self, state: Any) -> tuple[list[float], list[float]]:
        """The user's `features`, and its `cell_features` cell by cell, with 0 for a hole."""
        numbers = list(state.features()) if hasattr(type(state), "features") else []
        if not (self.cells and hasattr(type(state), "cell_features")):
            return numbers, []
        board = getattr(state, self._board_name)
        found = {board._index(cell): list(state.cell_features(cell)) for cell in board.cells}
        blank = [0.0] * len(next(iter(found.values())))
        return numbers, [n for cell in range(self.cells) for n in found.get(cell, blank)]


def _suits_lookahead(survey: Survey) -> bool:
    start, positions = survey.start, survey.positions
    if not isinstance(survey.board, Board) or start.seats != 2 or survey.most_chances:
        return False
    if start.lookahead is not None:
        return start.lookahead
    return sum(len(node.moves) for node in positions) <= WIDEST_LOOKAHEAD * len(positions)


class _Finder:
    """Sorts the sources into planes of the board and plain numbers.

    A source is given as its place in the row for each mover: [seats], or [seats, cells].
    """

    def __init__(self, inputs: Inputs, survey: Survey, rows: Array, movers: Array) -> None:
        self._rows, self._movers, self._seats = rows, movers, survey.start.seats
        self._main, layout = survey.board, survey.layout
        self.planes: list[list[Array]] = []
        self.cell_attributes: list[str] = []
        self._numbers: list[Array] = []
        self._other_boards: list[Array] = []
        for name in sorted(layout.fields, key=lambda name: self._order(survey, name)):
            if name not in ("turn", "_result") and name in survey.changing:
                self._add_attribute(name, layout.fields[name], layout.starts[name])

        seats, cells = np.arange(self._seats)[:, None], np.arange(inputs.cells)
        start = np.full_like(seats, layout.size)
        for plane in range(LOOKAHEAD_PLANES if inputs.lookahead else 0):
            self._add_planes(start + plane * inputs.cells + cells, [(EQUAL, 1, 0)])
        start += inputs.lookahead
        self._numbers += list((start + (seats + np.arange(inputs.points)) % self._seats).T)
        self._numbers += list((start + inputs.points + np.arange(inputs.features)).T)
        for plane in range(inputs.cell_features):
            sources = start + inputs.points + inputs.features + plane + inputs.cell_features * cells
            self._add_planes(sources, self._functions(sources, ramps=0))
        if self._main and not self._main._is_whole:  # a plane that is 1 on the board
            result = np.full(self._seats, layout.starts["_result"])
            self.planes.append([_input(result, (EQUAL, OPEN * n, 0)) for n in self._main._inside])

    def number_inputs(self, ramps: int) -> list[Array]:
        numbers = [_input(s, f) for s in self._numbers for f in self._functions(s, ramps)]
        return self._other_boards + numbers

    def wide_numbers(self) -> int:
        return sum(len(self._functions(source, FEWEST_RAMPS)) > 1 for source in self._numbers)

    def _order(self, survey: Survey, name: str) -> tuple[bool, list[int]]:
        """By values, so that attributes can be renamed and reordered without changing the input."""
        start, size = survey.layout.starts[name], survey.layout.fields[name].size
        return name != survey.board_name, self._rows[:, start : start + size].ravel().tolist()

    def _add_attribute(self, name: str, layout: Layout, start: int) -> None:
        views = [_parts(layout, start, mover, self._seats) for mover in range(self._seats)]
        for parts in zip(*views, strict=True):
            part, starts = parts[0][0], np.array([start for _, start in parts])
            sources = starts[:, None] + np.arange(1 if isinstance(part, Real) else part.size)
            if isinstance(part, Object) and issubclass(part.kind, NumberBoard):
                self._add_board(part, sources)
            elif self._main and part is layout and self._holds_cell(part, sources):
                self.cell_attributes.append(name)
                rectangle = np.ndindex(self._main.rows, self._main.columns)
                self.planes.append([_input(starts, (CELL, a, b)) for a, b in rectangle])
            else:
                self._numbers += list(sources.T)

    def _holds_cell(self, layout: Layout, sources: Array) -> bool:
        if not (self._main and isinstance(layout, Value) and layout.shape == (None, None)):
            return False
        pairs = {(a, b) for a, b in self._values(sources).tolist() if a != NONE}
        return bool(pairs) and all(pair in self._main for pair in pairs)

    def _add_board(self, board: Object, sources: Array) -> None:
        values = self._values(sources)
        functions: list[Function]
        if issubclass(board.kind, Board):
            movers, kinds = np.arange(self._seats), range(len(board.constants["kinds"]))
            owners = [(movers + step) % self._seats for step in range(self._seats)]
            pieces: list[Any] = [owner + KIND * kind for owner in owners for kind in kinds]
            pieces += [code for kind in kinds if (code := NEUTRAL + KIND * kind) in values]
            functions = [(EQUAL, piece, 0) for piece in pieces]
        elif 16 <= values.max() < FIRST_WORD and not (values & (values - 1)).any():
            tiles = [0, *(2**power for power in range(LARGEST_TILE + 1))]  # tiles that double
            functions = [(EQUAL, tile, 0) for tile in tiles if tile != 1 or 1 in values]
        else:
            functions = self._functions(sources, BOARD_RAMPS)
        rows, columns, main = board.constants["rows"], board.constants["columns"], self._main
        if main and main.rows % rows == main.columns % columns == 0:  # stretched over the main one
            stretched = sources.reshape(-1, rows, columns).repeat(main.rows // rows, axis=1)
            stretched = stretched.repeat(main.columns // columns, axis=2)
            self._add_planes(stretched.reshape(self._seats, -1), functions)
        else:
            self._other_boards += [_input(s, f) for f in functions for s in sources.T]

    def _add_planes(self, sources: Array, functions: Sequence[Function]) -> None:
        self.planes += [[_input(source, each) for source in sources.T] for each in functions]

    def _functions(self, sources: Array, ramps: int) -> list[Function]:
        """One for each word that is seen there, one for the number, and up to `ramps` ramps."""
        values = np.unique(self._values(sources))
        is_word = np.abs(values) >= FIRST_WORD
        words = [int(word) for word in values[is_word] if word != ABSENT]
        functions: list[Function] = [(EQUAL, word, 0) for word in words]
        if len(numbers := values[~is_word]):
            least, span = int(numbers[0]), int(numbers[-1] - numbers[0])
            functions.append((SCALE, least, max(span, 1)))
            if ramps and len(numbers) > 2:
                unit = int(np.gcd.reduce(numbers - least))
                step = unit * math.ceil(span / unit / ramps)
                functions += [(RAMP, a, step) for a in range(least, least + span, step)]
        return functions

    def _values(self, sources: Array) -> Array:
        """What each example holds there, in its own mover's view."""
        places = sources[self._movers].reshape(len(self._movers), -1)
        return np.take_along_axis(self._rows, places, axis=1)


def _input(source: Array, function: Function) -> Array:
    """One input's entry in the table, for each mover."""
    rows = np.empty((len(source), 4), np.int64)
    rows[:, 0], rows[:, 1], rows[:, 2], rows[:, 3] = source, *function
    return rows


def _parts(layout: Layout, start: int, mover: int, seats: int) -> Iterator[tuple[Layout, int]]:
    """The boards and values of a layout. A list with an item for each seat begins at the mover."""
    if isinstance(layout, Object) and not issubclass(layout.kind, NumberBoard | Cards):
        for name, part in layout.fields.items():
            yield from _parts(part, start + layout.starts[name], mover, seats)
    elif isinstance(layout, List) and not layout.is_ragged:
        first = mover if layout.length == seats else 0
        for index in range(first, first + layout.length):
            at = start + index % layout.length * layout.item.size
            yield from _parts(layout.item, at, mover, seats)
    elif layout.size:
        yield layout, start


@compiled
def write_inputs(row: Array, table: Array, inputs: Array) -> None:
    """`table` is the mover's, flattened. Unsigned indexes spare Numba's test for negative ones."""
    for index in range(np.uint64(len(inputs))):
        at = np.uint64(4) * index
        source, function = np.uint64(table[at]), table[at + np.uint64(1)]
        x, a = row[source], table[at + np.uint64(2)]
        if function == EQUAL:
            inputs[index] = x == a
        elif function == CELL:
            inputs[index] = x == a and row[source + np.uint64(1)] == table[at + np.uint64(3)]
        elif -FIRST_WORD < x < FIRST_WORD:
            z = (x - a) / table[at + np.uint64(3)]
            if function == RAMP:
                inputs[index] = min(max(z, 0.0), 1.0)
            else:
                inputs[index] = z if abs(z) <= 1 else math.copysign(1 + math.log(abs(z)), z)
