"""A record as text: the moves in the game's notation, under lines such as `# game: connect4`."""

import re
import textwrap
from collections.abc import Sequence
from typing import Any

from azero.errors import AzeroError, warn_once
from azero.game.contract import MARKS, Game
from azero.game.position import Position
from azero.game.registry import load_game
from azero.records.record import Record, as_recorded
from azero.specs import defaults_of, format_spec, parse_spec, split_spec

_COMMENT = re.compile(r"(?<!\S)#(.*)")  # in chess, a # may also end a move
_MOVE_NUMBER = re.compile(r"(?<!\S)\d+\.(?!\d+\S)\.*")


def parse_notes(text: str) -> dict[str, str]:
    """What the `# key: value` lines say, by their keys in lower case."""
    notes: dict[str, str] = {}
    for comment in _COMMENT.findall(text):
        key, _, value = (part.strip() for part in comment.partition(":"))
        if key.lower() == "game" and "game" in notes:
            raise AzeroError("it holds more than one game; keep each in a file of its own")
        notes.setdefault(key.lower(), value)
    return notes


def without_numbers(moves: str) -> str:
    """A list of moves, less the numbers such as `1.` that people put among them."""
    return _MOVE_NUMBER.sub(" ", moves)


def parse_moves(text: str, game: str | Game[Any]) -> Record:
    if not text.strip():
        raise AzeroError("the record is empty")
    notes, loaded = parse_notes(text), load_game(game)
    if (spec := notes.get("game", loaded.spec)) != loaded.spec:
        if split_spec(spec)[0].lower() != loaded.name.lower():
            raise AzeroError(f"its game line says {spec}, not {loaded.spec}")
        loaded = as_recorded(game, parse_spec(spec)[1])
    start = Position.from_board(loaded, notes["board"]) if "board" in notes else Position(loaded)
    position = start.after(without_numbers(_COMMENT.sub("", text)))
    result = notes.get("result", "")
    if position.outcome is not None and _is_other_outcome(result, position.outcome):
        warn_once(
            f"The record's result is {result}, but its moves give {_result(position.outcome)}."
        )
    return Record(position, tuple(notes.get(mark.lower(), "") for mark in MARKS[: loaded.seats]))


def format_moves(record: Record) -> str:
    position, origin = record.position, record.position.origin
    notes = {"game": lasting_spec(position.game), **dict(zip(MARKS, record.players, strict=False))}
    if not origin.is_start:
        notes["board"] = origin.board
    if record.forfeit:
        notes["result"] = f"{MARKS[record.forfeit[0]]} {record.forfeit[1]}"
    elif position.outcome is not None:
        notes["result"] = _result(position.outcome)
    header = [f"# {key}: {' '.join(value.splitlines())}" for key, value in notes.items() if value]
    moves = textwrap.wrap(
        " ".join(position.moves), 80, break_long_words=False, break_on_hyphens=False
    )
    return "".join(f"{line}\n" for line in header + moves)


def lasting_spec(game: Game[Any]) -> str:
    """The defaults in a user's file may change, so they are spelled out."""
    if game.source is None:
        return game.spec
    simple = {
        key: value
        for key, value in defaults_of(type(game)).items()
        if key.islower()  # a spec can hold no other
        and (type(value) in (bool, int, float) or (type(value) is str and value.isalnum()))
    }
    return format_spec(game.name, {**simple, **game.options})


def _result(outcome: Sequence[float]) -> str:
    return " ".join(f"{value + 0:g}" for value in outcome)


def _is_other_outcome(result: str, outcome: Sequence[float]) -> bool:
    """People also write results in words, or as 1-0. Those are not compared."""
    try:
        values = [float(word) for word in result.split()]
    except ValueError:
        return False
    return len(values) == len(outcome) and _result(values) != _result(outcome)
