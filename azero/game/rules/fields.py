"""Boards, cards and dice: the attributes of a `State` that azero can draw and show to a network.

Their methods are compiled like the user's own, so they keep to the same plain Python.
"""

from bisect import bisect
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, Self

from azero.errors import require_range
from azero.game.contract import EMPTY

Cell = tuple[int, int]
"""A row, counted from 0 at the top, and a column, counted from 0 at the left."""

NEUTRAL = 8
"""In place of a seat: a piece that belongs to nobody, such as a wall."""
OFF = -3
"""What `get` gives for a cell that is not on the board."""
KIND = 16
"""A piece is stored as its owner + KIND * the index of its kind."""
MAX_SIDE = 26

STRAIGHT = ((-1, 0), (0, -1), (0, 1), (1, 0))
DIAGONAL = ((-1, -1), (-1, 1), (1, -1), (1, 1))
HEXAGONAL = ((-1, 0), (-1, 1), (0, -1), (0, 1), (1, -1), (1, 0))


class NumberBoard:
    """A board with a whole number in each cell, at first 0: tiles, heights or seeds.

    Args:
        hexagonal: Each row lies half a cell further right than the one above, as in Hex.
        holes: Cells of the rectangle that are not part of the board.
    """

    _blank = 0

    def __init__(
        self, rows: int, columns: int, *, hexagonal: bool = False, holes: Iterable[Cell] = ()
    ) -> None:
        require_range("a board's rows", rows, 1, MAX_SIDE)
        require_range("a board's columns", columns, 1, MAX_SIDE)
        self.rows, self.columns, self.hexagonal = rows, columns, hexagonal
        rectangle = [(row, column) for row in range(rows) for column in range(columns)]
        inside = set(rectangle) - set(holes)
        self.cells = tuple(cell for cell in rectangle if cell in inside)
        """Every cell, row by row."""
        self.directions = HEXAGONAL if hexagonal else STRAIGHT
        """The steps to the cells that share a side with a cell."""
        around = HEXAGONAL if hexagonal else tuple(sorted(STRAIGHT + DIAGONAL))
        self._lines = around[len(around) // 2 :]
        self._neighbours = tuple(
            tuple((row + r, column + c) for r, c in steps if (row + r, column + c) in inside)
            for row, column in rectangle
            for steps in (self.directions, around)
        )
        self._inside = tuple(cell in inside for cell in rectangle)
        self._is_whole = all(self._inside)
        self._values = [self._blank] * len(rectangle)

    @classmethod
    def hexagon(cls, side: int, **options: Any) -> Self:
        """Hexagonal cells in the shape of a hexagon. The centre is (side - 1, side - 1)."""
        size = 2 * side - 1
        corners = [
            (r, c) for r in range(size) for c in range(size) if abs(r + c - size + 1) >= side
        ]
        return cls(size, size, hexagonal=True, holes=corners, **options)

    def __contains__(self, cell: Cell) -> bool:
        row, column = cell
        if 0 <= row < self.rows and 0 <= column < self.columns:
            return self._is_whole or bool(self._inside[row * self.columns + column])
        return False

    def __getitem__(self, cell: Cell) -> int:
        return self._values[self._index(cell)]

    def __setitem__(self, cell: Cell, value: int) -> None:
        self._values[self._index(cell)] = value

    def get(self, cell: Cell) -> int:
        """As `board[cell]`, but `OFF` for a cell that is not on the board."""
        return self[cell] if cell in self else OFF  # noqa: SIM401

    def cells_of(self, value: int) -> list[Cell]:
        """The cells where `board[cell] == value`."""
        return [cell for cell in self.cells if self[cell] == value]

    def count(self, value: int) -> int:
        """In how many cells `board[cell] == value`."""
        return sum(self[cell] == value for cell in self.cells)

    def neighbours(self, cell: Cell, diagonal: bool = False) -> Sequence[Cell]:
        """The cells that share a side with this one; with `diagonal`, or a corner."""
        return self._neighbours[2 * self._index(cell) + diagonal]

    def longest_line(self, cell: Cell) -> int:
        """The length of the longest straight or diagonal line through `cell` of cells like it."""
        value, longest = self[cell], 1
        for down, across in self._lines:
            length = 1
            for sign in (1, -1):
                row, column = cell[0] + sign * down, cell[1] + sign * across
                while (row, column) in self and self[row, column] == value:
                    row, column, length = row + sign * down, column + sign * across, length + 1
            longest = max(longest, length)
        return longest

    def group(self, cell: Cell, diagonal: bool = False) -> list[Cell]:
        """`cell`, and the cells like it that are joined to it through `neighbours`."""
        value, found, done = self[cell], [(cell[0], cell[1])], 0
        is_found = [False] * len(self._values)
        is_found[self._index(cell)] = True
        while done < len(found):
            for other in self.neighbours(found[done], diagonal):
                if self[other] == value and not is_found[self._index(other)]:
                    is_found[self._index(other)] = True
                    found.append(other)
            done += 1
        return found

    def line(self, cell: Cell, step: Cell) -> list[Cell]:
        """The cells beyond `cell`, in steps of (rows down, columns right), up to the edge."""
        cells, here = [], (cell[0] + step[0], cell[1] + step[1])
        while here in self and (step[0] != 0 or step[1] != 0):
            cells.append(here)
            here = (here[0] + step[0], here[1] + step[1])
        return cells

    def move(self, source: Cell, target: Cell) -> None:
        """Move what is in one cell to another, in place of whatever is there."""
        value = self._values[self._index(source)]
        self._values[self._index(source)] = self._blank
        self._values[self._index(target)] = value

    def _index(self, cell: Cell) -> int:
        if cell not in self:
            raise IndexError(f"the cell {cell} is not on the board")
        return cell[0] * self.columns + cell[1]


class Board(NumberBoard):
    """A board of pieces. `board[row, column]` is the seat that owns the piece, or `EMPTY`.

    Args:
        kinds: The kinds of piece, as words; or a dict from each to the label to draw on it.
    """

    _blank = EMPTY

    def __init__(
        self,
        rows: int,
        columns: int,
        *,
        kinds: Sequence[str] | Mapping[str, str] = ("piece",),
        hexagonal: bool = False,
        holes: Iterable[Cell] = (),
    ) -> None:
        super().__init__(rows, columns, hexagonal=hexagonal, holes=holes)
        require_range("the number of kinds of piece", len(kinds), 1, 64)
        self.kinds = tuple(kinds)
        self._labels = tuple(kinds.values()) if isinstance(kinds, Mapping) else _labels(kinds)

    def __getitem__(self, cell: Cell) -> int:
        piece = self._values[self._index(cell)]
        return piece if len(self.kinds) == 1 or piece < 0 else piece & KIND - 1

    def __setitem__(self, cell: Cell, owner: int) -> None:
        """Put a piece of the first kind in a cell, or with `EMPTY` clear it."""
        if not EMPTY <= owner <= NEUTRAL:
            raise ValueError(
                f"a Board holds a seat, EMPTY or NEUTRAL, not {owner}; see NumberBoard"
            )
        self._values[self._index(cell)] = owner

    def put(self, cell: Cell, owner: int, kind: str) -> None:
        """Put a piece of any kind in a cell."""
        if kind not in self.kinds:
            raise ValueError(f"{kind!r} is not among the board's kinds, {self.kinds}")
        self[cell] = owner
        if owner != EMPTY:
            self._values[self._index(cell)] += KIND * self.kinds.index(kind)

    def kind(self, cell: Cell) -> str:
        """The kind of the piece in a cell; "" if there is none."""
        piece = self._values[self._index(cell)]
        return "" if piece < 0 else self.kinds[piece // KIND]


def _labels(kinds: Sequence[str]) -> tuple[str, ...]:
    """None for the first kind; for the others, as few letters as tell them apart."""
    names = [str(kind).capitalize() for kind in kinds[1:]]
    length = next((n for n in (1, 2) if len({name[:n] for name in names}) == len(names)), None)
    return ("", *(name[:length] for name in names))


class Cards:
    """A deck, a hand or a bag of tokens. It has no order, and may hold several of a card.

    A card is a number, a word, or a tuple of them.

    Args:
        kinds: Cards that it may hold later, if no `Cards` of the game holds them at the start.
    """

    def __init__(self, cards: Iterable[Any] = (), *, kinds: Iterable[Any] = ()) -> None:
        self._kinds: list[Any] = []  # sorted; copies of the state share it, so it is only replaced
        self._counts: list[int] = []
        for card in cards:
            self.add(card)
        for card in kinds:
            self.add(card, 0)

    def __len__(self) -> int:
        return sum(self._counts)

    def __contains__(self, card: Any) -> bool:
        return self.count(card) > 0

    def __iter__(self) -> Iterator[Any]:
        """In sorted order. Cards may be added and removed meanwhile."""
        return iter(self._listed())

    def __repr__(self) -> str:
        return f"Cards({self._listed()})"

    def count(self, card: Any) -> int:
        return self._counts[self._kinds.index(card)] if card in self._kinds else 0

    def add(self, card: Any, copies: int = 1) -> None:
        if copies < 0:
            raise ValueError(f"cannot add {copies} copies of a card")
        if card not in self._kinds:
            self._add_kind(card)
        self._counts[self._kinds.index(card)] += copies

    def remove(self, card: Any, copies: int = 1) -> None:
        if not 0 <= copies <= self.count(card):
            raise ValueError(f"cannot remove {copies} of {card!r}; there are {self.count(card)}")
        if copies:
            self._counts[self._kinds.index(card)] -= copies

    def clear(self) -> None:
        for index in range(len(self._counts)):
            self._counts[index] = 0

    def move_to(self, other: "Cards") -> None:
        """Move every card to `other`, as when the discards become the deck."""
        for card in self._listed():
            self.remove(card)
            other.add(card)

    def _listed(self) -> list[Any]:
        return [card for i, card in enumerate(self._kinds) for _ in range(self._counts[i])]

    def _add_kind(self, card: Any) -> None:
        index = bisect(self._kinds, sort_key(card), key=sort_key)
        self._kinds = [*self._kinds[:index], card, *self._kinds[index:]]
        self._counts.insert(index, 0)


class Dice(list[int]):
    """A list of `count` numbers that are drawn as dice. A die that shows 0 is not drawn."""

    def __init__(self, count: int) -> None:
        super().__init__([0] * count)


def sort_key(value: Any) -> tuple[Any, ...]:
    """Orders numbers, words and tuples together, in the same way in every process."""
    if isinstance(value, tuple | list):
        return 2, *map(sort_key, value)
    if isinstance(value, frozenset):
        return 3, *sorted(map(sort_key, value))
    return (0, value) if hasattr(value, "__float__") else (1, str(value))
