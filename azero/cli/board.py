"""Drawing a position in the terminal."""

from rich.text import Text

from azero.game.contract import EMPTY, MARKS
from azero.game.position import Position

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


def draw(position: Position) -> Text:
    """The board with its last move picked out; or, without a grid, the game's own description."""
    game, grid = position.game, position.game.grid
    if grid is None:
        return Text(game.describe(position.state))
    cells = game.cells(position.state)
    last = next(
        (game.cell_of(p.state, action) for p, action in position.retrace() if p.seat >= 0), None
    )
    margin = max(map(len, grid.row_labels), default=0)
    slanted = grid.hexagonal
    gap = " " * slanted
    lines = []
    for row in range(grid.rows):
        line = Text(" " * (2 * row if slanted else 0))
        line.append(f" {grid.row_labels[row] if grid.row_labels else '':>{margin}}", "dim")
        for cell in range(row * grid.columns, (row + 1) * grid.columns):
            if cells[cell] == EMPTY:
                line.append(" . ", "dim")
            else:
                style = COLOURS[cells[cell]] + (" reverse" if cell == last else "")
                line.append(f" {MARKS[cells[cell]]} ", style)
            line.append(gap)
        lines.append(line)
    if grid.column_labels:
        labels = "".join(f"{label:>2} {gap}" for label in grid.column_labels)
        lines.append(Text(" " * (margin + 1 + 2 * grid.rows * slanted) + labels, "bright_blue"))
    return Text("\n").join(lines)


def result(outcome: tuple[float, ...]) -> Text:
    """How a game ended, in words."""
    winners = [seat for seat, value in enumerate(outcome) if value == max(outcome)]
    if len(outcome) == 1:
        return Text(f"The game is over, with a value of {outcome[0]:+g}.")
    if len(winners) == len(outcome):
        return Text("The game is a draw.")
    names = Text(" and ").join(map(mark, winners))
    return Text.assemble(names, " wins." if len(winners) == 1 else " share the win.")
