"""The network's input, derived from the state.

The sources are the state's row, what a look one move ahead shows, and the user's own features.
Each input is a simple function of one source, chosen by the values that random play gives it. A
table lists the inputs for each mover, who sees its own pieces and counters first.
"""

import contextlib
import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from azero.errors import RulesError
from azero.game.rules.fields import KIND, NEUTRAL, Board, Cards, NumberBoard
from azero.game.rules.interpreter import Chance, duplicate, list_moves, names_the_line
from azero.game.rules.layout import FIRST_WORD, FRACTION, Layout, List, Object, code_of
from azero.game.rules.state import OPEN, State
from azero.game.rules.survey import Survey
from azero.jit import Array, compiled

EQUAL, RAMP, SCALE = range(3)
"""x == a; (x - a) / b, clipped to 0 and 1; the same, growing as a logarithm beyond -1 and 1."""
Function = tuple[int, int, int]
"""One of those, and its a and b."""

LOOKAHEAD_PLANES = 4
"""For the mover and then the other seat: the cells that a move changes, and a winning move."""
WIDEST_LOOKAHEAD = 32
"""With more moves on average, trying them all costs more than the network does."""
EXAMPLES = 500
MOST_CONSTANT_PLANES, MOST_UNCHANGED = 8, 32
RAMPS, FEWEST_STEPS, MOST_STEPS, BOARD_STEPS = 640, 4, 40, 8
"""A number is also shown as a bar of steps. So many steps are shared among all the numbers."""
LARGEST_TILE = 17


def suits_lookahead(survey: Survey) -> bool:
    start, positions = survey.start, survey.positions
    if not isinstance(survey.board, Board) or start.seats != 2 or survey.most_chances:
        return False
    width = sum(len(node.moves) for node in positions) / len(positions)
    return width <= WIDEST_LOOKAHEAD if start.lookahead is None else start.lookahead


class Inputs:
    shape: tuple[int, ...]
    table: Array
    """int64 [seats, inputs, 4]: the source, and the `Function`."""
    planes: int
    """So many of the first inputs' planes lie on the board."""
    turns: Array
    """[seats, any]: the inputs that say that it is each seat's turn."""

    def __init__(self, survey: Survey, lookahead: bool) -> None:
        self._layout, self._board_name, self._seats = (
            survey.layout,
            survey.board_name,
            survey.start.seats,
        )
        board, layout = survey.board, survey.layout
        self.cells = board.rows * board.columns if board else 0
        self.lookahead = LOOKAHEAD_PLANES * self.cells * lookahead
        nodes = survey.positions[:: 1 + len(survey.positions) // EXAMPLES]
        self.own, self.own_planes = (len(part) for part in self._own(nodes[0].state))
        self.own_planes //= max(self.cells, 1)
        self._movers = np.array([node.seat for node in nodes])
        blank = [0] * self.lookahead
        self._rows = np.array(
            [layout.write(n.state) + blank + self._own_row(n.state) for n in nodes]
        )

        planes, numbers = self._planes_and_numbers(board)
        self.planes = len(planes) // max(self.cells, 1)
        turn = np.full(self._seats, layout.starts["turn"])
        turns = [self._input(turn, (EQUAL, s, 1)) for s in range(self._seats)] * (self._seats > 1)
        plain = self._numbers(numbers, steps=0)
        if board and len(plain) <= MOST_CONSTANT_PLANES:
            repeats, others = self.cells, plain
            self.shape = (self.planes + len(turns) + len(plain), board.rows, board.columns)
        else:
            wide = sum(len(self._functions(source, FEWEST_STEPS)) > 1 for source in numbers)
            steps = max(FEWEST_STEPS, min(RAMPS // max(wide, 1), MOST_STEPS))
            repeats, others = 1, self._numbers(numbers, steps) or [self._input(turn, (EQUAL, 0, 1))]
            self.shape = (len(planes) + len(turns) + len(others),)
        inputs = planes + [each for each in turns + others for _ in range(repeats)]
        self.table = np.ascontiguousarray(np.stack(inputs, axis=1))
        self.turns = len(planes) + np.arange(len(turns) * repeats).reshape(self._seats, -1)
        del self._rows, self._movers

    def observe(self, state: State) -> Array:
        row = self._layout.write(state) + self._look_ahead(state) + self._own_row(state)
        observation = np.zeros(self.shape, np.float32)
        write_inputs(np.array(row, np.int32), self.table[state.turn].ravel(), observation.ravel())
        return observation

    # The sources

    def _look_ahead(self, state: State) -> list[int]:
        planes = [0] * self.lookahead
        for side in range(2 * bool(self.lookahead)):
            before = duplicate(state)
            before.turn = seat = state.turn ^ side
            cells, moves = getattr(state, self._board_name)._values, {}
            # The other seat's turn is imagined, and the rules need not be ready for it.
            with contextlib.suppress(RulesError):
                moves = list_moves(before)
            for move in moves.values():
                after = duplicate(before)
                after._chance = Chance()
                try:
                    type(after).play(after, move)
                except Exception:
                    continue
                for cell, piece in enumerate(getattr(after, self._board_name)._values):
                    if piece != cells[cell]:
                        planes[2 * side * self.cells + cell] = 1
                        planes[(2 * side + 1) * self.cells + cell] |= after._result == 1 << seat
        return planes

    @names_the_line
    def _own(self, state: Any) -> tuple[list[float], list[float]]:
        """The user's `features`, and its `cell_features` cell by cell; 0 for a hole."""
        numbers = list(state.features()) if hasattr(type(state), "features") else []
        if not (self.cells and hasattr(type(state), "cell_features")):
            return numbers, []
        board = getattr(state, self._board_name)
        found = {board._index(cell): list(state.cell_features(cell)) for cell in board.cells}
        blank = [0.0] * len(next(iter(found.values())))
        return numbers, [n for cell in range(self.cells) for n in found.get(cell, blank)]

    def _own_row(self, state: State) -> list[int]:
        numbers, cells = self._own(state)
        if (len(numbers), len(cells)) != (self.own, self.own_planes * self.cells):
            raise RulesError("features and cell_features must always give as many numbers")
        try:
            return [code_of(math.floor(number * FRACTION)) for number in numbers + cells]
        except (TypeError, ValueError, OverflowError):
            raise RulesError(
                "features and cell_features must give a flat list of numbers"
            ) from None

    # The table. A source is an array of places in the row: [seats], or on a board [seats, cells].

    def _planes_and_numbers(self, main: NumberBoard | None) -> tuple[list[Array], list[Array]]:
        """The inputs that lie on the board; and the sources of all the others."""
        planes: list[Array] = []
        numbers: list[Array] = []
        layout, self._flat = self._layout, list[Array]()
        views = [_parts(layout, 0, mover, self._seats) for mover in range(self._seats)]
        for parts in zip(*views, strict=True):
            part, starts = parts[0][0], np.array([start for _, start in parts])
            sources = starts[:, None] + np.arange(part.size)
            if not _is_board(part):
                numbers += [source for source in sources.T if source[0] not in _reserved(layout)]
                continue
            sides = [getattr(part, "constants", {}).get(side) for side in ("rows", "columns")]
            is_main = main is not None and sides == [main.rows, main.columns]
            (planes if is_main else self._flat).extend(self._board(part, sources))
        seen = layout.size + np.zeros((self._seats, 1), int)
        planes += [self._input(s, (EQUAL, 1, 1)) for s in (seen + np.arange(self.lookahead)).T]
        own = seen + self.lookahead
        numbers += list((own + np.arange(self.own)).T)
        for plane in range(self.own_planes):
            sources = own + self.own + plane + self.own_planes * np.arange(self.cells)
            planes += [self._input(s, f) for f in self._functions(sources, 0) for s in sources.T]
        if main and not main._is_whole:
            result = np.full(self._seats, layout.starts["_result"])
            planes += [self._input(result, (EQUAL, OPEN * inside, 1)) for inside in main._inside]
        unchanged = [np.ptp(self._values(source)) == 0 for source in numbers]
        if sum(unchanged) > MOST_UNCHANGED:  # tables, by the look of them
            numbers = [n for n, same in zip(numbers, unchanged, strict=True) if not same]
        return planes, numbers

    def _board(self, board: Any, sources: Array) -> list[Array]:
        values = self._values(sources)
        if issubclass(board.kind, Board):
            movers, kinds = np.arange(self._seats), range(len(board.constants["kinds"]))
            owners = [(movers + step) % self._seats for step in range(self._seats)]
            pieces: list[Any] = [owner + KIND * kind for owner in owners for kind in kinds]
            pieces += [code for kind in kinds if (code := NEUTRAL + KIND * kind) in values]
            functions = [(EQUAL, piece, 1) for piece in pieces]
        elif values.max() >= 16 and not (values & (values - 1)).any():  # tiles that double
            functions = [(EQUAL, 1 << power >> 1, 1) for power in range(LARGEST_TILE + 2)]
            functions = [each for each in functions if each[1] != 1 or 1 in values]
        else:
            functions = self._functions(sources, BOARD_STEPS)
        return [self._input(source, function) for function in functions for source in sources.T]

    def _numbers(self, sources: Sequence[Array], steps: int) -> list[Array]:
        return self._flat + [self._input(s, f) for s in sources for f in self._functions(s, steps)]

    def _functions(self, sources: Array, steps: int) -> list[Function]:
        """One for each word that is seen there, one for the number, and up to `steps` ramps."""
        values = np.unique(self._values(sources))
        is_word = np.abs(values) >= FIRST_WORD
        functions = [(EQUAL, int(word), 1) for word in values[is_word]]
        if len(numbers := values[~is_word]):
            least, span = int(numbers[0]), int(numbers[-1] - numbers[0])
            functions.append((SCALE, least, max(span, 1)))
            if steps and len(numbers) > 2:
                unit = int(np.gcd.reduce(numbers - least))
                step = unit * -(-span // unit // steps)
                functions += [(RAMP, a, step) for a in range(least, least + span, step)]
        return functions

    def _values(self, sources: Array) -> Array:
        """What each example holds there, in its own mover's view."""
        places = sources[self._movers].reshape(len(self._movers), -1)
        return np.take_along_axis(self._rows, places, axis=1)

    def _input(self, source: Array, function: tuple[int, Any, int]) -> Array:
        rows = np.empty((self._seats, 4), np.int64)
        rows[:, 0], rows[:, 1], rows[:, 2], rows[:, 3] = source, *function
        return rows


def _is_board(layout: Layout) -> bool:
    return isinstance(layout, Object) and issubclass(layout.kind, NumberBoard)


def _reserved(layout: Object) -> tuple[int, int]:
    return layout.starts["turn"], layout.starts["_result"]


def _parts(layout: Layout, start: int, mover: int, seats: int) -> Iterator[tuple[Layout, int]]:
    """The boards and values of a layout. A list with an item for each seat begins at the mover."""
    if isinstance(layout, Object) and layout.kind is Cards:
        yield layout, start
    elif isinstance(layout, Object) and not _is_board(layout):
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
    """`table` is the mover's, flattened."""
    for index in range(np.uint64(len(inputs))):
        at = np.uint64(4) * index
        x = row[np.uint64(table[at])]
        function, a = table[at + np.uint64(1)], table[at + np.uint64(2)]
        if function == EQUAL:
            inputs[index] = x == a
        elif -FIRST_WORD < x < FIRST_WORD:
            z = (x - a) / table[at + np.uint64(3)]
            if function == RAMP:
                inputs[index] = min(max(z, 0.0), 1.0)
            else:
                inputs[index] = z if abs(z) <= 1 else math.copysign(1 + math.log(abs(z)), z)
