"""Records of Go in the Smart Game Format. Of several variations, the main line is read."""

import contextlib
import itertools
from typing import Any

from sgfmill import sgf

from azero.errors import RESIGNED, AzeroError
from azero.game.contract import EMPTY, PASS, Game
from azero.game.position import Position
from azero.game.registry import load_game
from azero.records.record import Record, as_recorded

COLOURS = "bw"


def parse_sgf(data: bytes, game: str | Game[Any]) -> Record:
    _require_go(load_game(game))
    try:
        tree = sgf.Sgf_game.from_bytes(data)
        root = tree.get_root()
        if root.has_property("GM") and root.get("GM") != 1:
            raise AzeroError("this SGF is of another game than Go")
        options = {"size": str(tree.get_size())}
        if root.has_property("KM") and root.get_raw("KM").strip():
            options["komi"] = str(_komi(root.get("KM")))
        position, comments = Position(as_recorded(game, options)), {}
        moves = itertools.count(1)
        for node in tree.main_sequence_iter():
            position = _set_up(position, node)
            if node.get_raw_move()[0] is not None:
                position = _move(position, node, next(moves))
            # Moves end at `max_moves` by themselves, but set-ups would go on using memory.
            if position.ply > (most := 2 * position.game.max_moves):
                raise AzeroError(f"it is over the limit of {most:,} moves and set-ups")
            if comment := _text(node, "C"):
                comments[position.ply] = comment
    except ValueError as error:
        raise AzeroError(f"it is not valid SGF ({error or 'a value cannot be read'})") from error
    players = _text(root, "PB"), _text(root, "PW")
    return Record(position, players, comments=comments, result=_text(root, "RE"))


def format_sgf(record: Record) -> bytes:
    game, (start, *path) = record.position.game, record.position.path()
    size = _require_go(game)
    tree = sgf.Sgf_game(size)
    root = node = tree.get_root()
    root.set("KM", game.komi)
    root.set("RU", "Chinese")
    for key, name in zip(("PB", "PW"), record.players, strict=False):
        root.set(key, name)
    if result := _result(record):
        root.set("RE", result)
    before = Position(game)
    for position in [start, *path]:
        if position.action is not None:
            node, cell = tree.extend_main_sequence(), game.cell_of(before.state, position.action)
            node.set_move(COLOURS[before.seat], None if cell is None else _point(cell, size))
        elif not position.is_start:
            node = (
                root
                if node is root and not root.has_setup_stones()
                else tree.extend_main_sequence()
            )
            old, new = game.cells(before.state), game.cells(position.state)
            changed = [cell for cell in range(size * size) if old[cell] != new[cell]]
            node.set_setup_stones(
                *(
                    [_point(c, size) for c in changed if new[c] == holder]
                    for holder in (0, 1, EMPTY)
                )
            )
            node.set("PL", COLOURS[position.turn])
        if position.ply in record.comments:
            node.set("C", record.comments[position.ply])
        before = position
    return bytes(tree.serialise())


def _result(record: Record) -> str | None:
    if record.result:
        return record.result
    if record.forfeit:
        seat, reason = record.forfeit
        return f"{COLOURS[1 - seat].upper()}+{'R' if reason == RESIGNED else 'F'}"
    return record.count.result if record.count else None


def _require_go(game: Game[Any]) -> int:
    """The size of the board."""
    if game.komi is None or game.grid is None:
        raise AzeroError(
            f"SGF is for Go; a record of {game.spec} is a list of moves in a .txt file"
        )
    return game.grid.rows


def _komi(written: float) -> float:
    """The Fox server writes 6.5 as 650, and 7.5 as 375, counting stones in place of points."""
    if written < 200 or written % 25:
        return written
    return written / (50 if written % 50 else 100)


def _set_up(position: Position, node: Any) -> Position:
    seat = COLOURS.index(node.get("PL")) if node.has_property("PL") else position.turn
    if not node.has_setup_stones():
        return position.with_turn(seat) if node.has_property("PL") else position
    cells, size = list(position.game.cells(position.state)), node.get_size()
    for holder, points in zip((0, 1, EMPTY), node.get_setup_stones(), strict=True):
        for point in points:
            cells[_cell(point, size)] = holder
    if position.is_start and 1 not in cells and not node.has_property("PL"):
        seat = 1  # handicap stones
    return position.with_cells(cells, seat)


def _move(position: Position, node: Any, number: int) -> Position:
    colour, point = node.get_move()
    position, grid = position.with_turn(COLOURS.index(colour)), position.game.grid
    assert grid is not None
    name = PASS if point is None else grid.cell_name(_cell(point, grid.rows))
    try:
        return position.play(position.parse(name))
    except AzeroError as error:
        raise AzeroError(
            f"move {number}, {colour.upper()} {name}, is on a stone, is suicide, or repeats a board"
        ) from error


def _text(node: Any, key: str) -> str:
    """A name or a comment. Many files misstate their encoding, which must not cost the moves."""
    with contextlib.suppress(KeyError, ValueError):
        return str(node.get(key))
    return ""


def _cell(point: tuple[int, int], size: int) -> int:
    return (size - 1 - point[0]) * size + point[1]


def _point(cell: int, size: int) -> tuple[int, int]:
    return size - 1 - cell // size, cell % size
