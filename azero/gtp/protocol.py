"""The syntax of GTP's commands and responses."""

import re
from typing import NamedTuple

COLOURS = ("black", "white")
CLEANUP = "kgs-genmove_cleanup"
"""As `genmove`, but an engine may not pass while it thinks that there are dead stones."""
SYNTAX_ERROR = "syntax error"
LONGEST_COMMAND = 2**16

_IGNORED = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]|#.*", re.DOTALL)
_WHOLE = re.compile(r"[0-9]{1,10}")
_REAL = re.compile(r"[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]{1,2})?")


class Failure(Exception):
    """A command cannot be carried out, and has changed nothing. The message is the response."""


class Command(NamedTuple):
    id: str
    """Empty if the controller gave none."""
    name: str
    arguments: list[str]


def parse_command(line: str) -> Command | None:
    """None if the line holds only space and comments."""
    if not (words := re.findall(r"[^ \t]+", _IGNORED.sub("", line))):
        return None
    number = words.pop(0) if _WHOLE.fullmatch(words[0]) else ""
    return Command(number, "".join(words[:1]), words[1:])


def format_response(mark: str, number: str, text: str) -> str:
    """An empty line ends a response, so the text must hold none."""
    first, *rest = text.splitlines() or [""]
    return "\n".join([f"{mark}{number} {first}", *filter(str.strip, rest), "", ""])


def read_colour(word: str) -> int:
    """The seat that a colour names: 0 for black and 1 for white."""
    for seat, colour in enumerate(COLOURS):
        if word.lower() in (colour, colour[0]):
            return seat
    raise Failure(SYNTAX_ERROR)


def read_whole(word: str) -> int:
    if not _WHOLE.fullmatch(word):
        raise Failure(SYNTAX_ERROR)
    return int(word)


def read_real(word: str) -> float:
    if len(word) > 100 or not _REAL.fullmatch(word):
        raise Failure(SYNTAX_ERROR)
    return float(word)
