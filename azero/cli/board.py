"""Drawing a position in the terminal."""

from collections.abc import Iterable, Sequence

from rich.text import Text

from azero.game.contract import EMPTY, MARKS, Item
from azero.game.grid import Grid
from azero.game.position import Position
from azero.scoring import Count

COLOURS = (
    "bold bright_red",
    "bold bright_yellow",
    "bold bright_cyan",
    "bold bright_green",
    "bold bright_magenta",
    "bold bright_blue",
    "bold dark_orange",
    "bold grey62",
)


def mark(seat: int) -> Text:
    return Text(MARKS[seat], COLOURS[seat])


def marks(seats: Iterable[int]) -> Text:
    """As in "X, Y and A"."""
    *others, last = map(mark, seats)
    return Text.assemble(Text(", ").join(others), " and " * bool(others), last)


def draw(position: Position, count: Count | None = None) -> Text:
    """The board and what lies beside it; or, where a game has neither, its own description.

    With the `count` of a game of Go, dead stones are in brackets and territory is in lower case.
    """
    game, state = position.game, position.state
    parts = [_draw_grid(game.grid, _draw_cells(position, count))] if game.grid else []
    if items := game.drawn_items(state):
        parts.append(_draw_items(items))
    return Text("\n\n").join(parts or [Text(game.describe(state))])


def _draw_cells(position: Position, count: Count | None) -> list[Text]:
    """A piece is its seat's mark and then its label. The last move is picked out."""
    game, state = position.game, position.state
    moves = (game.drawn_path(p.state, action) for p, action in position.retrace() if p.seat >= 0)
    picked_out = (position.is_over and game.highlighted_cells(state)) or next(moves, ())
    labels, drawn = game.drawn_labels(state), []
    for cell, seat in enumerate(game.cells(state)):
        label = labels[cell] if labels else ""
        if seat != EMPTY and count and cell in count.dead:
            drawn.append(Text(f"({MARKS[seat]})", COLOURS[seat]))
        elif seat != EMPTY:
            style = COLOURS[seat] + " reverse" * (cell in picked_out)
            drawn.append(Text(f" {MARKS[seat]}{label} ", style))
        elif count and (owner := count.territory[cell]) != EMPTY:
            drawn.append(Text(f" {MARKS[owner].lower()} ", f"{COLOURS[owner]} not bold"))
        else:
            drawn.append(Text(f" {label} ") if label else Text(" . ", "dim"))
    return drawn


def _draw_grid(grid: Grid, cells: list[Text]) -> Text:
    labels = [Text(f"{label:>2} ", "bright_blue") for label in grid.column_labels]
    for hole in grid.holes:
        cells[hole] = Text()
    width = max(text.cell_len for text in cells + labels)
    width += width % 2 * grid.hexagonal
    shift = width // 2 * grid.hexagonal  # each row of hexagons starts half a cell further right
    rows = [cells[start : start + grid.columns] for start in range(0, grid.size, grid.columns)]
    margin = max(map(len, grid.row_labels), default=0)
    lines = []
    for number, row in enumerate([*rows, labels] if labels else rows):
        name = grid.row_labels[number] if number < len(grid.row_labels) else ""
        line = Text.assemble(" " * shift * number, (f" {name:>{margin}}", "dim"))
        for text in row:
            line.append(text).append(" " * (width - text.cell_len))
        lines.append(line)
    return Text("\n").join(lines)


def _draw_items(items: Sequence[Item]) -> Text:
    """A line for each item that is nobody's, and then one line for each seat."""
    lines = [_draw_item(item) for item in items if item.seat == EMPTY]
    for seat in sorted({item.seat for item in items} - {EMPTY}):
        own = (_draw_item(item) for item in items if item.seat == seat)
        lines.append(Text("   ").join([mark(seat), *own]))
    return Text("\n").join(lines)


def _draw_item(item: Item) -> Text:
    values = (f"[{value}]" if item.kind == "dice" else value for value in item.values)
    return Text.assemble((f"{item.label}: " * bool(item.label), "dim"), " ".join(values) or "-")


def result(outcome: Sequence[float]) -> Text:
    """How a game ended, in words."""
    best = max(outcome)
    winners = [seat for seat, value in enumerate(outcome) if value == best]
    if len(outcome) == 1:
        return Text(f"The game is over, with a value of {best:+g}.")
    if len(winners) == len(outcome):
        shared = {1: "Everyone wins.", -1: "Everyone loses."}
        return Text(shared[int(best)] if best in shared else "The game is a draw.")
    return Text.assemble(marks(winners), " wins." if len(winners) == 1 else " share the win.")
