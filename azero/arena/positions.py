"""Reading a positions file: a table with the columns `moves`, `good` and, optionally, `group`."""

import csv
import io
import re
from pathlib import Path
from typing import Any, NamedTuple

from azero.errors import AzeroError
from azero.files import read_text
from azero.game.contract import PASS, Game
from azero.game.position import Position

COLUMNS = ("moves", "good", "group")
_AS_FLOAT = re.compile(r"^(\d{1,15})\.0$")
"""A data frame writes 443 as 443.0, once its column has an empty cell."""


class Problem(NamedTuple):
    position: Position
    good: frozenset[int]
    """The actions that are not mistakes."""
    group: str


def read_problems(game: Game[Any], path: Path) -> list[Problem]:
    """Every row of the file. Tabs separate the columns; so may commas or semicolons.

    Under `moves,good,group`, the row `4455,3,6` may mean two good moves or a group called 6. It is
    refused, unless another row has such a group beside several good moves.
    """
    lines = io.StringIO(read_text(path)).readlines()
    above, delimiter, header = _find_header(path, lines)
    rows = csv.reader(lines[above + 1 :], delimiter=delimiter, skipinitialspace=True, strict=True)
    start, problems = Position(game), []
    extra = _column_after_moves(header) if delimiter != "\t" else None
    ambiguous, has_clear_row = None, False
    try:
        for row in rows:
            cells = [cell.strip() for cell in row]
            if any(cells[len(header) :]):
                raise AzeroError("the row has more columns than the header")
            if any(cells) and [cell.casefold() for cell in cells] != header:
                problems.append(problem := _problem(start, dict(zip(header, cells, strict=False))))
                if extra is not None and _are_moves(problem.position, cells[extra : extra + 1]):
                    ambiguous = ambiguous or (
                        above + 1 + rows.line_num,
                        cells[extra],
                        header[extra],
                    )
                    has_clear_row |= len(problem.good) > 1
    except (AzeroError, csv.Error) as error:
        raise AzeroError(f"{path}, line {above + 1 + rows.line_num}: {error}") from error
    if ambiguous and not has_clear_row:
        line, text, column = ambiguous
        raise AzeroError(
            f"{path}, line {line}: {text!r} is a legal move, but the {delimiter!r} before it puts "
            f"it in the column {column!r}; separate moves by spaces, or, if it does belong there, "
            "separate the columns by tabs"
        )
    if not problems:
        raise AzeroError(f"{path} has a header but no positions")
    return problems


def _find_header(path: Path, lines: list[str]) -> tuple[int, str, list[str]]:
    """The number of lines above the header, its delimiter, and its names."""
    for number, line in enumerate(lines):
        for delimiter in "\t;,":
            names = [name.strip().strip('"').strip().casefold() for name in line.split(delimiter)]
            if "moves" in names and "good" in names:
                if twice := next((name for name in COLUMNS if names.count(name) > 1), None):
                    raise AzeroError(f"{path} has two columns called {twice}; keep one")
                return number, delimiter, names
    raise AzeroError(f"{path} needs a header row with the tab-separated columns moves and good")


def _column_after_moves(header: list[str]) -> int | None:
    """The column into which a list of moves spills, if the delimiter separates its moves too."""
    first = min(header.index("moves"), header.index("good"))
    return next((n for n in range(first, len(header)) if header[n] not in ("moves", "good")), None)


def _are_moves(position: Position, cells: list[str]) -> bool:
    try:
        return position.after(cells) is not position
    except AzeroError:
        return False


def _problem(start: Position, cells: dict[str, str]) -> Problem:
    moves, listed = (_AS_FLOAT.sub(r"\1", cells.get(name, "")) for name in ("moves", "good"))
    if re.fullmatch(r"\d[.,]\d+e\+\d+", moves, re.IGNORECASE):
        raise AzeroError(
            f"a spreadsheet made the moves a number, {moves}; format the column as text"
        )
    position = start.after(moves)
    names = re.findall(r"[^\s,;]+", listed)
    if position.must_pass and PASS not in map(str.lower, names):
        position = position.after(PASS)
    position.require_choice()
    good = frozenset(map(position.parse, names))
    if not good:
        raise AzeroError("the column good is empty; list every move that keeps the result")
    return Problem(position.without_past(), good, cells.get("group", ""))
