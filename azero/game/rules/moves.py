"""Moves as actions, and as names.

Each move that random play meets has an action, and so a logit, of its own. Good play finds others.
Those share the spare actions, which are handed out afresh in each position. So an action always
names one legal move, however rare.
"""

import enum
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from numbers import Integral
from string import ascii_lowercase
from typing import Any

from azero.errors import RulesError
from azero.game.grid import Grid
from azero.game.rules.fields import NumberBoard, sort_key
from azero.game.rules.layout import codes_of
from azero.game.rules.state import Move
from azero.game.rules.survey import Survey
from azero.jit import Array, compiled

MOST_KNOWN, FEWEST_SPARE, MOST_SPARE = 2048, 16, 512
TOO_MANY_CHOICES = (
    "a position has far more choices than any had in random play; "
    "set max_choices in the game's class to the most that there can be"
)


class Numbering:
    def __init__(self, survey: Survey, notation: "Notation") -> None:
        games = Counter(m for game in survey.games for m in {m for n in game for m in n.moves})
        board = survey.board
        cells: list[Move] = []
        if board and any(move in games for move in board.cells) and notation.places(games):
            # With an action for each cell, a convolutional network can give each its logit.
            cells = [divmod(n, board.columns) for n in range(board.rows * board.columns)]
        others = sorted(games.keys() - cells, key=lambda move: (-games[move], sort_key(move)))
        self.known = cells + sorted(others[:MOST_KNOWN], key=sort_key)
        self.action_of = {move: action for action, move in enumerate(self.known)}
        # Moves that were met in one game only are a sign of how many were never met.
        rare = {move for move in others if games[move] == 1 or move not in self.action_of}
        at_once = max(len(rare.intersection(node.moves)) for node in survey.positions)
        spare = FEWEST_SPARE + min(len(rare), MOST_SPARE) + 4 * at_once
        self.actions = max(
            len(self.known) + max(spare, survey.start.max_choices or 0), 2 * survey.widest_chance
        )

    def number(self, moves: dict[Move, Move]) -> dict[int, Move]:
        """The legal moves by their actions."""
        numbered = {self.action_of.get(key, -1): move for key, move in moves.items()}
        if numbered.pop(-1, self) is self:
            return numbered
        first, spare = len(self.known), self.actions - len(self.known)
        unknown = [(key_of(move), move) for key, move in moves.items() if key not in self.action_of]
        if len(unknown) > spare:
            raise RulesError(TOO_MANY_CHOICES)
        taken: dict[int, Move] = {}
        for key, move in sorted(unknown, key=lambda pair: (-pair[0], sort_key(pair[1]))):
            slot = key % spare
            while first + slot in taken:
                slot = (slot + 1) % spare
            taken[first + slot] = move
        return numbered | dict(sorted(taken.items()))


def entry_of(move: Move) -> list[int]:
    """A move as numbers: how many codes it has, its length (0 if it is no tuple), the codes."""
    codes = codes_of(move)
    return [len(codes), len(move) if isinstance(move, tuple | list) else 0, *codes]


def key_of(move: Move) -> int:
    return int(hash_entry.py_func(entry_of(move), 0))  # type: ignore[attr-defined]


@compiled
def hash_entry(words: Array, start: int) -> int:
    key = 1
    for index in range(start, start + 2 + words[start]):
        key = (key + words[index]) * 0x2545F4914F6CDD1D & 0x7FFFFFFFFFFFFFFF
        key ^= key >> 29
    return key


class Notation:
    """Names moves. Two numbers in a row are a cell, if at that place in a move they always are."""

    def __init__(self, survey: Survey) -> None:
        self._board = survey.board
        self._not_cells: set[tuple[Any, ...]] = set()
        moves = {move for node in survey.positions for move in node.moves}
        self._not_cells = {
            place
            for move in moves
            for place, part in self._split(move, ())
            if isinstance(part, tuple) and self._board and part not in self._board
        }
        self.grid = self._board and _grid_of(self._board, moves)

    def parts(self, move: Move) -> list[Any]:
        """The words, numbers and cells of a move. Only the cells are tuples."""
        return [part for _, part in self._split(move, ())]

    def cells(self, move: Move) -> list[int]:
        """The numbers in the grid of the cells that a move names."""
        board = self._board
        cells = [part for part in self.parts(move) if isinstance(part, tuple)]
        return [board._index(cell) for cell in cells if cell in board] if board else []

    def places(self, moves: Sequence[Move] | Counter[Move]) -> bool:
        """Whether every move that names a cell is just that cell."""
        return all(self.parts(move) == [move] for move in moves if self.cells(move))

    def name(self, move: Move) -> str:
        return "-".join(map(self._name_part, self.parts(move)))

    def _name_part(self, part: Any) -> str:
        if not isinstance(part, tuple):
            return part.name.lower() if isinstance(part, enum.Enum) else str(part)
        if self._board and self.grid and self.grid.row_labels and part in self._board:
            return self.grid.cell_name(self._board._index(part))
        return "-".join(map(str, part))

    def _split(self, move: Move, place: tuple[Any, ...]) -> Iterator[tuple[Any, Any]]:
        if not isinstance(move, tuple | list):
            yield place, move
            return
        index, place = 0, (*place, *(part for part in move[:1] if isinstance(part, str)))
        while index < len(move):
            pair = tuple(move[index : index + 2])
            is_pair = len(pair) == 2 and all(map(_is_number, pair))
            if self._board and is_pair and (*place, index) not in self._not_cells:
                yield (*place, index), pair
                index += 1
            else:
                yield from self._split(move[index], (*place, index))
            index += 1


def distinct_words(names: dict[int, str]) -> dict[int, str]:
    """Each name as one word, with primes to tell apart any that are the same."""
    uses: Counter[str] = Counter()
    words = {}
    for action, name in sorted(names.items()):
        word = re.sub(r"[\s,;]+", "-", str(name).strip()) or "-"
        words[action] = word + "'" * uses[word]
        uses[word] += 1
    return words


def _is_number(part: object) -> bool:
    return isinstance(part, Integral) and not isinstance(part, bool | enum.Enum)


def _grid_of(board: NumberBoard, moves: set[Move]) -> Grid:
    """Cell a1 is at the bottom left, as in chess; among hexagons at the top left, as in Hex."""
    columns = tuple(ascii_lowercase[: board.columns])
    rows = tuple(str(row + 1) for row in range(board.rows))[:: 1 if board.hexagonal else -1]
    for first in (0, 1):
        if moves == set(numbers := range(first, first + board.columns)):  # moves are columns
            columns, rows = tuple(map(str, numbers)), ()
    holes = tuple(cell for cell, is_inside in enumerate(board._inside) if not is_inside)
    return Grid(board.rows, board.columns, columns, rows, board.hexagonal, holes)
