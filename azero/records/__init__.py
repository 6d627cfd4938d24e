"""Games on disk: lists of moves for any game, and SGF for Go."""

import re
from pathlib import Path
from typing import Any

from azero.errors import AzeroError
from azero.files import decode, read_bytes, user_path
from azero.game.contract import Game
from azero.records.record import Record
from azero.records.text import format_moves, parse_moves

MAX_BYTES = 4 * 2**20

__all__ = ["Record", "format_record", "is_sgf", "parse_record", "read_record", "suffix_for"]


def read_record(path: str | Path, game: str | Game[Any], number: int = 1) -> Record:
    """The game in a file. Parameters that `game` does not set are taken from the record."""
    path = user_path(path)
    data = read_bytes(path, MAX_BYTES)
    try:
        return parse_record(data, path.suffix, game, number)
    except AzeroError as error:
        raise AzeroError(f"{path}: {error}") from error


def parse_record(data: bytes, suffix: str, game: str | Game[Any], number: int = 1) -> Record:
    if is_sgf(data, suffix):
        from azero.records.sgf import parse_sgf

        return parse_sgf(data, game)
    return parse_moves(decode(data, "the record"), game)


def is_sgf(data: bytes, suffix: str) -> bool:
    return suffix.lower() == ".sgf" or re.match(rb"\W*\(\s*;", data) is not None


def format_record(record: Record, suffix: str) -> bytes:
    """A record as the contents of a file whose name ends in `suffix`."""
    if suffix.lower() == ".sgf":
        from azero.records.sgf import format_sgf

        return format_sgf(record)
    return format_moves(record).encode("utf-8")


def suffix_for(game: Game[Any]) -> str:
    return ".txt" if game.komi is None else ".sgf"
