"""A record as text: the moves in the game's notation, under lines such as `# game: connect4`."""

import re
import textwrap
from dataclasses import replace
from typing import Any

from azero.errors import AzeroError
from azero.game.contract import MARKS, Game
from azero.game.position import Position
from azero.game.registry import load_game
from azero.records.record import Record, as_recorded, format_by_seat, pick_game
from azero.scoring import Count, is_go, resume
from azero.specs import defaults_of, format_spec, parse_spec, split_spec

NO_STONES = "none"

_COMMENT = re.compile(r"(?<!\S)#(.*)")  # in chess, a # may also end a move
_NUMBERED = re.compile(r"(?<![^\s,;])(?P<number>\d+\.+)[^\s,;]*")
_DECIMAL = re.compile(r"\d+\.\d")
_FORFEIT = re.compile("resign")
"""A result such as `X resigned`. Other words after a seat's mark may say that it won."""


def parse_notes(text: str) -> dict[str, str]:
    """What the `# key: value` lines say, by their keys in lower case."""
    notes: dict[str, str] = {}
    for comment in _COMMENT.findall(text):
        key, _, value = (part.strip() for part in comment.partition(":"))
        if key.lower() == "game" and "game" in notes:
            raise AzeroError("it holds more than one game; keep each in a file of its own")
        notes.setdefault(key.lower(), value)
    return notes


def play_moves(position: Position, moves: str) -> Position:
    """As `position.after`, but skips move numbers, as in `1. a b 2.c`. A legal move's name is never
    taken for a number. In Go, a move after two passes resumes the game."""
    for part in re.split("(?i)(?<=pass)", moves) if is_go(position.game) else [moves]:
        if position.is_over and is_go(position.game) and re.search("[A-Za-z]", part):
            position = resume(position)
        start = 0
        for word in _NUMBERED.finditer(part):
            position = position.after(part[start : word.start()])
            start = word.start() if _is_move(position, word) else word.end("number")
        position = position.after(part[start:])
    return position


def _is_move(position: Position, word: re.Match[str]) -> bool:
    """Where moves are decimal numbers, an illegal 1.5 must be refused, and not read as 5."""
    names = [position.name(action).lower() for action in position.legal]
    is_decimal = _DECIMAL.match(word[0]) and any(map(_DECIMAL.match, names))
    return word[0].lower() in names or bool(is_decimal)


def parse_moves(text: str, game: str | Game[Any], number: int) -> Record:
    notes, loaded = pick_game([parse_notes(text)], number), load_game(game)
    if (spec := notes.get("game", loaded.spec)) != loaded.spec:
        if split_spec(spec)[0].lower() != split_spec(loaded.spec)[0].lower():
            raise AzeroError(f"its game line says {spec}, not {loaded.spec}")
        loaded = as_recorded(game, parse_spec(spec)[1])
    start = Position.from_board(loaded, notes["board"]) if "board" in notes else Position(loaded)
    position, marks = play_moves(start, _COMMENT.sub("", text)), list(MARKS[: loaded.seats])
    players = tuple(notes.get(mark.lower(), "") for mark in marks)
    dead = _stones(position, notes["dead"]) if "dead" in notes and is_go(loaded) else None
    record, result = Record(position, players, dead=dead), notes.get("result", "")
    mark, _, reason = notes.get("forfeit", result).partition(" ")
    if mark in marks and ("forfeit" in notes or _FORFEIT.match(reason)):
        record = replace(record, forfeit=(marks.index(mark), reason))
    # A result that only repeats what the rest of the record says is not its own.
    return record if not result or result == _result(record) else replace(record, result=result)


def _stones(position: Position, names: str) -> frozenset[int]:
    """The cells that a `# dead:` line names."""
    cells = set()
    for name in names.replace(",", " ").split() if names.lower() != NO_STONES else ():
        if (cell := Count(position).stone_at(name)) is None:
            raise AzeroError(f"its dead line names {name[:20]!r}, where there is no stone")
        cells.add(cell)
    return frozenset(cells)


def format_moves(record: Record) -> str:
    game, origin, played = record.position.game, record.position.origin, record.position.moves
    while (end := origin.previous) and is_go(game) and end.is_over and end.board == origin.board:
        origin, played = end.origin, end.moves + played  # play was resumed after two passes
    notes = {"game": lasting_spec(game), **dict(zip(MARKS, record.players, strict=False))}
    if not origin.is_start:
        notes["board"] = origin.board
    notes["result"] = record.result or _result(record)
    if record.forfeit and (record.result or not _FORFEIT.match(record.forfeit[1])):
        notes["forfeit"] = _result(record)
    if count := record.count_to_save:
        notes["dead"] = " ".join(count.dead_names) or NO_STONES
    header = [f"# {key}: {' '.join(value.splitlines())}" for key, value in notes.items() if value]
    # After a comma, a move whose name starts with # is not taken for a comment.
    names = " ".join(f",{move}" if move.startswith("#") else move for move in played)
    moves = textwrap.wrap(names, 80, break_long_words=False, break_on_hyphens=False)
    return "".join(f"{line}\n" for line in header + moves)


def lasting_spec(game: Game[Any]) -> str:
    """The game's spec. For a user's game it includes the defaults, since they may be edited."""
    if game.source is None:
        return game.spec
    spelled = {key: value for key, value in defaults_of(type(game)).items() if _fits(key, value)}
    return format_spec(game.name, {**spelled, **game.options})


def _fits(key: str, value: object) -> bool:
    """Whether a spec can hold this parameter."""
    is_word = type(value) is str and re.fullmatch(r"[\w.+/-]+( [\w.+/-]+)*", value) is not None
    return key.islower() and (type(value) in (bool, int, float) or is_word)


def _result(record: Record) -> str:
    if record.forfeit:
        return f"{MARKS[record.forfeit[0]]} {record.forfeit[1]}"
    return format_by_seat(record.result_by_seat)
