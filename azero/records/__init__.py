"""Games on disk: a list of moves for any game, SGF for Go, Hex and Othello, and PGN."""

from pathlib import Path
from typing import Any

from azero.errors import AzeroError
from azero.files import decode, read_bytes, user_path
from azero.game.contract import Game
from azero.records import pgn, sgf, text
from azero.records.record import Record
from azero.records.sgf_syntax import is_sgf
from azero.scoring import is_go

MAX_BYTES = 4 * 2**20

__all__ = ["Record", "format_record", "game_of", "parse_record", "read_record", "suffix_for"]


def read_record(path: str | Path, game: str | Game[Any], number: int = 1) -> Record:
    """The game in a file. Parameters that `game` does not set are taken from the record.

    If the file holds several games, `number` picks one, counted from 1.
    """
    path = user_path(path)
    data = read_bytes(path, MAX_BYTES)
    try:
        return parse_record(data, path.suffix, game, number)
    except AzeroError as error:
        raise AzeroError(f"{path}: {error}") from error


def parse_record(data: bytes, suffix: str, game: str | Game[Any], number: int = 1) -> Record:
    """As `read_record`, for the contents of a file whose name ends in `suffix`."""
    if is_sgf(data, suffix):
        return sgf.parse_sgf(data, game, number)
    if not (contents := decode(data, "the record")).strip():
        raise AzeroError("the record is empty")
    parse = pgn.parse_pgn if pgn.is_pgn(contents, suffix) else text.parse_moves
    return parse(contents, game, number)


def game_of(data: bytes, number: int = 1) -> str | None:
    """The spec of the game that a record is of, or None if it does not say. Nothing is loaded."""
    if is_sgf(data, ""):
        return sgf.game_of(data, number)
    if pgn.is_pgn(contents := decode(data, "the record"), ""):
        return pgn.game_of(contents, number)
    return text.parse_notes(contents).get("game")


def format_record(record: Record, suffix: str) -> bytes:
    """A record as the contents of a file whose name ends in `suffix`."""
    if suffix.lower() == ".sgf":
        return sgf.format_sgf(record)
    as_pgn = suffix.lower() == ".pgn" and pgn.can_hold(record)
    return (pgn.format_pgn if as_pgn else text.format_moves)(record).encode("utf-8")


def suffix_for(game: Game[Any]) -> str:
    return ".sgf" if is_go(game) else ".txt"
