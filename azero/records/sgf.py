"""Records of Go, Hex and Othello in the Smart Game Format. Black is the first seat."""

import math
import re
from collections.abc import Iterable
from string import ascii_lowercase
from typing import Any, NamedTuple

from azero.errors import RESIGNED, AzeroError
from azero.game.contract import EMPTY, PASS, Game
from azero.game.position import Position
from azero.game.registry import load_game
from azero.records.record import Record, as_recorded, format_winner
from azero.records.sgf_syntax import Node, format_nodes, read_main_line
from azero.scoring import Count, format_result, is_go


class Kind(NamedTuple):
    """A game that SGF has a number for."""

    name: str
    number: str
    """The value of `GM`."""
    size: int
    """Of the board, in a file without `SZ`."""


GO, OTHELLO, HEX = KINDS = Kind("go", "1", 19), Kind("othello", "2", 8), Kind("hex", "11", 11)
COLOURS = "BW"
SET_UP = {"AB": 0, "AW": 1, "AE": EMPTY}
TERRITORY = ("TB", "TW")
KEPT = re.compile("AN|BR|BT|CP|DT|EV|GC|GN|HA|ON|OT|PC|RO|RU|SO|TM|US|WR|WT")
"""The properties that describe a game, and are only saved again."""
APPLICATION = "azero"
HANDICAP_KOMI = 0.5
"""For a handicap game whose record gives no komi."""
SWAPS = ("swap", "swap-pieces")
FORFEITS = {"resign": RESIGNED, "time": "ran out of time", "forfeit": "forfeited"}
"""By the word for each in a result, which may be cut to its first letter, as in `B+R`."""


def game_of(data: bytes, number: int) -> str:
    return _recorded_kind(_header(read_main_line(data, number)[0]), GO).name


def parse_sgf(data: bytes, game: str | Game[Any], number: int) -> Record:
    kind = _kind_of(asked := load_game(game))
    nodes, games = read_main_line(data, number)
    header = _header(nodes)
    if (recorded := _recorded_kind(header, kind)) != kind:
        raise AzeroError(f"this SGF is of another game: {recorded.name}, not {kind.name}")
    options = {key: str(value) for key, value in asked.options.items()}
    options |= _options(kind, header, nodes)
    position, moves = Position(as_recorded(game, options)), 0
    comments: dict[int, list[str]] = {}
    result = _first(header, "RE")
    forfeit, colours = _forfeit_in(result), _colours(kind, nodes)
    for node in nodes:
        if node.keys() & {*SET_UP, "PL"}:
            position = _set_up(position, node)
        for colour in filter(colours.__contains__, node):
            seat, move = colours.index(colour), _only(node, colour).lower()
            if move in FORFEITS:
                forfeit = seat, FORFEITS[move]
            elif move != "swap-sides":  # the players change colours, and no stone moves
                position = _play(position, seat, move, moves := moves + 1)
        # Moves end at `max_moves` by themselves, but set-ups would go on using memory.
        if position.ply > (most := 2 * position.game.max_moves):
            raise AzeroError(f"it is over the limit of {most:,} moves and set-ups")
        if any(node.get("C", ())):
            comments.setdefault(position.ply, []).extend(node["C"])
    is_counted = kind == GO and (position.is_over or (result and not forfeit))
    return Record(
        position,
        players=(_first(header, "PB"), _first(header, "PW")),
        forfeit=forfeit,
        comments={ply: "\n".join(texts) for ply, texts in comments.items()},
        result=result,
        dead=_marked_dead(position, nodes[-1]) if is_counted else None,
        number=number,
        games=games,
        tags={name: values[0] for name, values in header.items() if KEPT.fullmatch(name)},
    )


def _kind_of(game: Game[Any]) -> Kind:
    if is_go(game):
        return GO
    if game.grid and (kind := next((k for k in (OTHELLO, HEX) if k.name == game.name), None)):
        return kind
    raise AzeroError(
        f"SGF is for Go, Hex and Othello; a record of {game.spec} is a list of moves in a .txt file"
    )


def _header(nodes: list[Node]) -> Node:
    """Each property where it first stands. What describes the game need not be in the root."""
    return {name: values for node in reversed(nodes) for name, values in node.items()}


def _recorded_kind(header: Node, default: Kind) -> Kind:
    if not (number := _only(header, "GM")):  # Little Golem names the game only in its event
        return HEX if _first(header, "EV").lower().startswith("hex") else default
    if kind := next((kind for kind in KINDS if kind.number == number), None):
        return kind
    raise AzeroError(f"this SGF is of another game than Go, Hex or Othello: GM[{number[:20]}]")


def _options(kind: Kind, header: Node, nodes: list[Node]) -> dict[str, str]:
    """The game's parameters, as far as the record gives them."""
    sides = {side.strip() for side in (_only(header, "SZ") or str(kind.size)).split(":")}
    if len(sides) > 1:
        raise AzeroError(f"its board, SZ[{_first(header, 'SZ')[:20]}], is not square")
    options = {"size": sides.pop()}
    words = [_first(header, "RU"), *(_first(node, colour) for node in nodes for colour in COLOURS)]
    if kind == HEX and any(word.lower() in SWAPS for word in words):
        options["swap"] = "true"
    if kind == GO and _only(header, "KM"):
        options["komi"] = str(_komi(header))
    elif kind == GO and _is_handicap_game(header, nodes):
        options["komi"] = str(HANDICAP_KOMI)
    return options


def _komi(header: Node) -> float:
    """In points. The Fox server writes hundredths, and Chinese records count stones, each of
    which is worth two points: 650 is 6.5, and both 375 and 3.75 are 7.5."""
    written, programs = _only(header, "KM"), " ".join(header.get("AP", ())).lower()
    try:
        komi = float(written.replace(",", "."))
    except ValueError:
        raise AzeroError(f"it is not valid SGF: KM[{written[:20]}] is not a number") from None
    if programs == APPLICATION:
        return komi
    if komi % 25 == 0 and (abs(komi) >= 200 or "foxwq" in programs):
        komi /= 100
        return 2 * komi if komi % 0.5 or 2.5 <= komi <= 4 else komi
    return 2 * komi if komi in (2.75, 3.25, 3.75) else komi


def _is_handicap_game(header: Node, nodes: list[Node]) -> bool:
    """`HA` says so, or Black alone has set up several stones."""
    stones = sum(len(node.get("AB", ())) for node in nodes)
    return bool(re.match("0*[1-9]", _first(header, "HA"))) or (stones > 1 and "AW" not in header)


def _colours(kind: Kind, nodes: list[Node]) -> list[str]:
    """The property for each seat's moves. In Little Golem's Hex, whose cells are two letters,
    the first seat's is `W`."""
    first = next((node for node in nodes if node.keys() & {*COLOURS, *SET_UP}), {})
    is_reversed = kind == HEX and re.fullmatch("[a-z]{2}", _first(first, "W"))
    return list(reversed(COLOURS) if is_reversed else COLOURS)


def _forfeit_in(result: str) -> tuple[int, str] | None:
    if found := re.fullmatch(r"([bw])\s*\+\s*([a-z]+)\.?", result.lower()):
        for word, reason in FORFEITS.items():
            if word.startswith(found[2]) or found[2].startswith(word):
                return 1 - COLOURS.index(found[1].upper()), reason
    return None


def _set_up(position: Position, node: Node) -> Position:
    before = list(position.game.cells(position.state))
    cells, seat = before.copy(), position.turn
    for name, holder in SET_UP.items():
        for cell in _cells(node, name, len(cells)):
            cells[cell] = holder
    if player := _only(node, "PL"):
        if (seat := {"b": 0, "1": 0, "w": 1, "2": 1}.get(player[0].lower(), EMPTY)) == EMPTY:
            raise AzeroError(f"it is not valid SGF: PL[{player[:20]}] is not B or W")
    elif position.is_start and set(cells) == {0, EMPTY}:
        seat = 1  # after handicap stones
    if cells != before:
        return position.with_cells(cells, seat)
    return position.with_turn(seat) if player else position


def _play(position: Position, seat: int, move: str, number: int) -> Position:
    """Play a move, in or out of turn. `number` is for the message if it is illegal."""
    game, grid = position.game, position.game.grid
    assert grid is not None
    if position.seat != seat and position.must_pass and not is_go(game):
        position = position.play(position.legal[0])
    cell = None if move in ("", "tt", PASS, *SWAPS) else _cell(move, grid.size)
    name = grid.cell_name(cell) if cell is not None else "swap" if move in SWAPS else PASS
    if name == PASS and grid.hexagonal:  # some servers allow it; the next move is out of turn
        return position
    position = position.with_turn(seat)
    try:
        return position.play(position.parse(name))
    except AzeroError as error:
        if position.is_over:
            fault = "comes after the end of the game"
        elif cell is not None and game.cells(position.state)[cell] != EMPTY:
            fault = "is on a stone"
        elif is_go(game):
            is_ko = cell in (game.cell_of(position.state, a) for a in game.legal(position.state))
            fault = "repeats a board, which ko forbids" if is_ko else "is suicide"
        else:
            fault = "is not legal"
        raise AzeroError(f"move {number}, {COLOURS[seat]} {name}, {fault}") from error


def _marked_dead(position: Position, node: Node) -> frozenset[int] | None:
    """The stones that stand in the other side's territory, if territory is marked."""
    if not node.keys() & TERRITORY:
        return None
    cells = position.game.cells(position.state)
    return frozenset(
        cell
        for seat, name in enumerate(TERRITORY)
        for cell in _cells(node, name, len(cells))
        if cells[cell] == 1 - seat
    )


def _first(node: Node, name: str) -> str:
    """A property's first value, on one line; empty if the node lacks it."""
    return node.get(name, [""])[0].replace("\n", " ").strip()


def _only(node: Node, name: str) -> str:
    """As `_first`, for a property that may be repeated only with the same value."""
    if len({value.strip() for value in node.get(name, ())}) > 1:
        raise AzeroError(f"it is not valid SGF: {name} has several values in one node")
    return _first(node, name)


def _cells(node: Node, name: str, count: int) -> set[int]:
    """The cells in a list of points, in which `aa:cc` is a rectangle."""
    size, cells = math.isqrt(count), set[int]()
    for value in filter(str.strip, dict.fromkeys(node.get(name, ()))):
        rows, columns = zip(*(divmod(_cell(p, count), size) for p in value.split(":")), strict=True)
        for row in range(min(rows), max(rows) + 1):
            cells.update(range(row * size + min(columns), row * size + max(columns) + 1))
    return cells


def _cell(point: str, count: int) -> int:
    """A point is a column's letter, then a row from the top as a letter or, in Hex, a number."""
    size = math.isqrt(count)
    if found := re.fullmatch("([a-z])(?:([a-z])|([0-9]{1,2}))", point.strip().lower()):
        column = ascii_lowercase.index(found[1])
        row = ascii_lowercase.index(found[2]) if found[2] else int(found[3]) - 1
        if 0 <= row < size and column < size:
            return row * size + column
    raise AzeroError(f"it is not valid SGF: [{point[:20]}] is no point of a board of size {size}")


# Writing


def format_sgf(record: Record) -> bytes:
    game = record.position.game
    nodes, before = [_root(record)], Position(game)
    for position in record.position.path():
        if position.action is not None:
            cell = game.cell_of(before.state, position.action)
            word = "swap-pieces" if before.name(position.action) in SWAPS else ""
            nodes.append({COLOURS[before.seat]: [word] if cell is None else _points(game, [cell])})
        elif not position.is_start:
            if not before.is_start:  # the first set-up stands in the root
                nodes.append({})
            nodes[-1] |= _changes(before, position)
        if position.ply in record.comments:
            nodes[-1].setdefault("C", []).append(record.comments[position.ply])
            nodes[-1]["C"] = ["\n".join(nodes[-1]["C"])]
        before = position
    if count := record.count_to_save:
        nodes[-1] |= _territory(count)
    root = nodes[0]
    if is_go(game) and len(root.get("AB", ())) > 1 and not root["AW"] and root["PL"] == ["W"]:
        root.setdefault("HA", [str(len(root["AB"]))])
    return format_nodes(nodes)


def _root(record: Record) -> Node:
    game = record.position.game
    kind, cells = _kind_of(game), game.cells(record.position.state)
    root = {"RU": "Chinese", "KM": f"{game.komi:.12g}"} if kind == GO else {}
    root |= {name: value for name, value in record.tags.items() if KEPT.fullmatch(name)}
    if kind == HEX and game.options.get("swap"):
        root["RU"] = "swap"
    root |= {"FF": "4", "CA": "UTF-8", "AP": APPLICATION, "GM": kind.number}
    root |= {"SZ": str(math.isqrt(len(cells))), "RE": _result(record)}
    root.update(zip(("PB", "PW"), record.players, strict=False))
    return {name: [value] for name, value in root.items() if value}


def _result(record: Record) -> str:
    position = record.position
    if record.result:
        return record.result
    if record.forfeit:
        seat, reason = record.forfeit
        word = next((word for word, known in FORFEITS.items() if known == reason), "forfeit")
        return f"{COLOURS[1 - seat]}+{word[0].upper()}"
    if record.count:
        return record.count.result
    if position.outcome is None:
        return ""
    lead = position.game.lead(position.state)
    return format_winner(position.outcome) if lead is None else format_result(lead)


def _changes(before: Position, after: Position) -> Node:
    game = after.game
    old, new = game.cells(before.state), game.cells(after.state)
    changed = [cell for cell in range(len(new)) if old[cell] != new[cell]]
    stones = {
        name: _points(game, (cell for cell in changed if new[cell] == holder))
        for name, holder in SET_UP.items()
    }
    return stones | {"PL": [COLOURS[after.turn]]}


def _territory(count: Count) -> Node:
    """SGF has no property for dead stones: they are those in the other side's territory."""
    game, owners = count.position.game, list(count.territory)
    cells = game.cells(count.position.state)
    for cell in count.dead:
        owners[cell] = 1 - cells[cell]
    return {
        name: _points(game, (cell for cell, owner in enumerate(owners) if owner == seat)) or [""]
        for seat, name in enumerate(TERRITORY)
    }


def _points(game: Game[Any], cells: Iterable[int]) -> list[str]:
    assert game.grid is not None
    places = (divmod(cell, game.grid.columns) for cell in cells)
    return [
        ascii_lowercase[column] + (str(row + 1) if game.grid.hexagonal else ascii_lowercase[row])
        for row, column in places
    ]
