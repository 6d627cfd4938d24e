"""How the protocol writes cells and moves, which is not always as a game does."""

import re
from string import ascii_lowercase, ascii_uppercase
from typing import Any

from azero.errors import AzeroError
from azero.game.contract import EMPTY, MARKS, PASS, Game
from azero.game.position import Position
from azero.gtp.protocol import SYNTAX_ERROR, Failure

RESIGN = "resign"
SWAP = "swap-pieces"
SWAP_SIDES = "swap-sides"
"""The players exchange colours, and the board stays as it is."""

_WORDS = {"swap": SWAP}
_CELL = re.compile(r"[a-z][0-9]{1,2}")


class Vertices:
    """GTP's names for cells. Rows keep the game's numbers. Columns are capitals without I, except
    in Hex, where they are `a` to `z`.

    GoGui names the cells of Hex as in Go, with row 1 at the bottom. `as_in_go` gives those names.
    """

    def __init__(self, game: Game[Any], as_in_go: bool = False) -> None:
        grid, self._game, self.as_in_go = game.grid, game, as_in_go
        if grid is None or grid.rows != grid.columns or game.seats != 2:
            raise AzeroError(f"GTP is for two players on a square board, which {game.spec} is not")
        self.size, self.hexagonal = grid.rows, grid.hexagonal
        is_as_in_hex = grid.hexagonal and not as_in_go
        letters = ascii_lowercase if is_as_in_hex else ascii_uppercase.replace("I", "")
        if grid.rows > len(letters):
            raise AzeroError(f"GTP has no names for the cells of {game.spec}; use a smaller board")
        numbers = [str(row + 1) for row in range(grid.rows)]
        counts_upwards = list(grid.row_labels) == numbers[::-1] or (grid.hexagonal and as_in_go)
        self._letters = letters[: grid.rows]
        self._numbers = numbers[::-1] if counts_upwards else numbers
        self.names = [letter + number for number in self._numbers for letter in self._letters]
        """The name of each cell."""
        self._cells = {name.lower(): cell for cell, name in enumerate(self.names)}

    def cell(self, vertex: str) -> int | None:
        return self._cells.get(vertex.lower())

    def at(self, column: int, row: int) -> int:
        """The cell at this column and row, both counted from 0 at A1."""
        return self._numbers.index(str(row + 1)) * self.size + column

    def name(self, position: Position, action: int) -> str:
        if (cell := self._game.cell_of(position.state, action)) is not None:
            return self.names[cell]
        return _WORDS.get(word := position.name(action), word)

    def action(self, position: Position, move: str) -> int | None:
        """The legal action that a move names, if there is one."""
        move = _WORDS.get(move.lower(), move.lower())
        return next((a for a in position.legal if self.name(position, a).lower() == move), None)

    def rows(self, position: Position) -> dict[str, list[str]]:
        """The marks in each row, by its number, in the order in which a GUI shows the rows."""
        marks = ["." if s == EMPTY else MARKS[s] for s in self._game.cells(position.state)]
        rows = {n: marks[row * self.size :][: self.size] for row, n in enumerate(self._numbers)}
        return rows if self.hexagonal else {n: rows[n] for n in sorted(rows, key=int, reverse=True)}

    def diagram(self, position: Position) -> str:
        lines = [
            f"{' ' * index * self.hexagonal}{number:>2} {' '.join(marks)}"
            for index, (number, marks) in enumerate(self.rows(position).items())
        ]
        return "\n".join(["", f"   {' '.join(self._letters)}", *lines])


def read_move(word: str) -> str:
    move = word.lower()
    if not (_CELL.fullmatch(move) or move in (PASS, RESIGN, SWAP, SWAP_SIDES, *_WORDS)):
        raise Failure(SYNTAX_ERROR)
    return move
