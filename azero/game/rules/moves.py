"""Moves as actions, and as names.

Each move that random play meets has an action, and so a logit, of its own. Good play finds others.
Those share the spare actions, which are handed out afresh in each position. So an action always
names one legal move, however rare.
"""

import enum
import re
from collections import Counter
from collections.abc import Collection, Iterator
from numbers import Integral
from string import ascii_lowercase
from typing import Any

import numpy as np

from azero.errors import RulesError
from azero.game.grid import Grid
from azero.game.rules.fields import NumberBoard, sort_key
from azero.game.rules.layout import ABSENT, Layout, List, codes_of, infer_value, shape_of
from azero.game.rules.state import Move
from azero.game.rules.survey import Survey
from azero.jit import Array, compiled

MOST_KNOWN, FEWEST_SPARE, MOST_SPARE = 2048, 16, 512
TOO_MANY_CHOICES = (
    "a position has far more choices than any had in random play; "
    "set max_choices in the game's class to the most that there can be"
)


class Numbering:
    known: list[Move]
    """The moves that have an action of their own, in the order of their actions."""
    layout: Layout
    """How a move is written as numbers."""

    def __init__(self, survey: Survey, notation: "Notation") -> None:
        games = Counter(m for game in survey.games for m in {m for n in game for m in n.moves})
        board = survey.board
        cells: list[Move] = []
        if board and any(move in games for move in board.cells) and notation.are_cells(games):
            # With an action for each cell, a convolutional network can give each its logit.
            cells = [divmod(n, board.columns) for n in range(board.rows * board.columns)]
        others = sorted(games.keys() - cells, key=lambda move: (-games[move], sort_key(move)))
        self.known = cells + sorted(others[:MOST_KNOWN], key=sort_key)
        self.action_of = {move: action for action, move in enumerate(self.known)}
        # Moves that were met in one game only are a sign of how many were never met.
        rare = {move for move in others if games[move] == 1 or move not in self.action_of}
        at_once = max(len(rare.intersection(node.moves)) for node in survey.positions)
        spare = FEWEST_SPARE + min(len(rare), MOST_SPARE) + 4 * at_once
        spare = max(spare, survey.start.max_choices or 0)
        self.actions = max(len(self.known) + spare, 2 * survey.widest_chance)
        self.layout = _layout_of(survey)

    def number(self, moves: dict[Move, Move]) -> dict[int, Move]:
        """The legal moves by their actions."""
        numbered = {self.action_of.get(key, -1): move for key, move in moves.items()}
        if -1 not in numbered:
            return numbered
        del numbered[-1]
        unknown = sorted(moves.keys() - self.action_of.keys(), key=sort_key)
        keys = np.array([self.key_of(move) for move in unknown], np.int64)
        owners = np.full(self.actions - len(self.known), -1, np.int32)
        for index in range(len(unknown)):
            give_spare_action(index, keys, owners)
        taken = {len(self.known) + int(n): unknown[owners[n]] for n in np.flatnonzero(owners >= 0)}
        return numbered | {action: moves[key] for action, key in taken.items()}

    def key_of(self, move: Move) -> int:
        codes = codes_of(move, shape_of(move))
        if isinstance(self.layout, List):
            codes = self.layout.write(move if isinstance(move, tuple) else (move,))
        return hash_codes(np.array(codes, np.int32))


def _layout_of(survey: Survey) -> Layout:
    """Paths, such as the squares of a multiple jump, are lists. Other moves have one shape."""
    paths = [move for move in survey.moves if isinstance(move, tuple)]
    stops = {stop for path in paths for stop in path}
    is_listed = any(type(move) is list for n in survey.positions for move in n.moves.values())
    is_uniform = len(set(map(shape_of, stops))) == 1 and not any(map(_is_word, stops))
    if is_uniform and (is_listed or len(set(map(len, paths))) > 1):
        item = infer_value(stops | survey.moves.difference(paths), "a move")
        return List(item, 4 * max(map(len, paths)) + 16, is_ragged=True)
    return infer_value(survey.moves, "a move")


@compiled
def hash_codes(codes: Array) -> int:
    key = 1
    for code in codes:
        if code != ABSENT:
            key = (key + code) * 0x2545F4914F6CDD1D & 0x7FFFFFFFFFFFFFFF
            key ^= key >> 29
    return key


@compiled
def give_spare_action(move: int, keys: Array, owners: Array) -> None:
    """Write the index of a move at a spare action in `owners`, which is -1 where one is free.

    This is linear probing in which the larger key keeps a place, so the order of moves is of no
    account. A move that is listed twice gets one action.
    """
    place = keys[move] % len(owners)
    for _ in range(len(owners)):
        owner = int(owners[place])
        if owner < 0 or keys[owner] == keys[move]:
            owners[place] = move
            return
        if keys[owner] < keys[move]:
            owners[place], move = move, owner
        place = (place + 1) % len(owners)
    raise RulesError(TOO_MANY_CHOICES)


class Notation:
    """Names moves. Two numbers in a row are a cell, if at that place in a move they always are."""

    def __init__(self, survey: Survey) -> None:
        self._board = board = survey.board
        self._not_cells: set[tuple[Any, ...]] = set()
        self._not_cells = {
            place
            for move in survey.moves
            for place, part in self._split(move, ())
            if isinstance(part, tuple) and board and part not in board
        }
        self.grid = _grid_of(board, survey.moves) if board else None

    def cells(self, move: Move) -> list[int]:
        """The numbers in the grid of the cells that a move names."""
        board = self._board
        cells = [part for part in self._parts(move) if isinstance(part, tuple)]
        return [board._index(cell) for cell in cells if cell in board] if board else []

    def are_cells(self, moves: Collection[Move]) -> bool:
        """Whether every move that names a cell is just that cell."""
        return all(self._parts(move) == [move] for move in moves if self.cells(move))

    def name(self, move: Move) -> str:
        return "-".join(map(self._name_part, self._parts(move)))

    def _name_part(self, part: Any) -> str:
        if not isinstance(part, tuple):
            return part.name.lower() if isinstance(part, enum.Enum) else str(part)
        if self._board and self.grid and self.grid.row_labels and part in self._board:
            return self.grid.cell_name(self._board._index(part))
        return "-".join(map(str, part))

    def _parts(self, move: Move) -> list[Any]:
        """The words, numbers and cells of a move. Only the cells are tuples."""
        return [part for _, part in self._split(move, ())]

    def _split(self, move: Move, place: tuple[Any, ...]) -> Iterator[tuple[Any, Any]]:
        """Each part, and its place: the leading words and the indexes that lead to it."""
        if not isinstance(move, tuple | list):
            yield place, move
            return
        index, place = 0, (*place, *filter(_is_word, move[:1]))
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


def _is_word(part: object) -> bool:
    return isinstance(part, str | enum.Enum)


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
