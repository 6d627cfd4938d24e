"""Records in Portable Game Notation, as Othello players keep them: tags, then numbered moves."""

import re
from dataclasses import dataclass, field
from typing import Any

from azero.errors import AzeroError
from azero.game.contract import PASS, Game
from azero.game.position import Position
from azero.game.registry import load_game
from azero.records.record import Record, pick_game
from azero.records.text import parse_notes, play_moves

OTHELLO = "othello"
PLAYERS = ("Black", "White")
"""The tags for Othello's seats. In other games White is first."""
UNKNOWN = ("*", "?")

_TOKEN = re.compile(
    r"""\[ [ \t]* (?P<tag> \w+ ) [ \t]+ " (?P<value> (?: [^"\\\n]++ | \\. )*+ ) " [ \t]* \]
      | \{ (?P<comment> [^}]* ) (?P<closed> \} )?
      | (?: ; | ^% ) [^\n]* | \$ \d+ | [!?]+       # remarks and annotations, which are dropped
      | (?P<bracket> [()] )
      | (?P<word> [^\s(){;$!?]+ )
    """,
    re.VERBOSE | re.MULTILINE,
)
_END = re.compile(r"\*|1-0|0-1|1/2-1/2")
_DISCS = re.compile(r"\d{1,2}[-:]\d{1,2}")
_OTHELLO_PASS = re.compile(r"(\d+\.+)?(pa|ps|pass|--)", re.IGNORECASE)
_OTHELLO_MOVES = re.compile(r"(\d+\.+)?([a-h][1-8],?)*", re.IGNORECASE)


@dataclass
class Entry:
    """One game of a file, without its variations."""

    tags: dict[str, str] = field(default_factory=dict)
    words: list[str] = field(default_factory=list)
    comments: dict[int, list[str]] = field(default_factory=dict)
    """The comments, by the number of words before them."""
    has_ended: bool = False


def is_pgn(text: str, suffix: str) -> bool:
    if re.match(r'\s*(%.*\s*)?\[\s*\w+\s+"', text):
        return True
    return suffix.lower() == ".pgn" and "game" not in parse_notes(text)


def game_of(text: str, number: int) -> str | None:
    """PGN does not name its game, but Othello's moves are cells and nothing else."""
    words = pick_game(_entries(text), number).words
    forms = _OTHELLO_MOVES, _OTHELLO_PASS, _DISCS
    return OTHELLO if all(any(f.fullmatch(word) for f in forms) for word in words) else None


def parse_pgn(text: str, game: str | Game[Any], number: int) -> Record:
    entry = pick_game(entries := _entries(text), number)
    position, tags, words = Position(load_game(game)), entry.tags, entry.words
    if "FEN" in tags:
        raise AzeroError("its FEN tag sets up a board, which cannot be read; give all the moves")
    if is_othello := position.game.name == OTHELLO:
        if words and _DISCS.fullmatch(words[-1]):
            tags.setdefault("Result", words.pop())
        words = [PASS if _OTHELLO_PASS.fullmatch(word) else word for word in words]
    comments, played = {}, 0
    for place, remarks in entry.comments.items():
        position, played = play_moves(position, " ".join(words[played:place])), place
        comments[position.ply] = "\n".join(remarks)
    position = play_moves(position, " ".join(words[played:]))
    known = {tag: value for tag, value in tags.items() if value not in UNKNOWN}
    return Record(
        position,
        players=tuple(known.pop(tag, "") for tag in PLAYERS[:: 1 if is_othello else -1]),
        comments=comments,
        result=known.pop("Result", ""),
        number=number,
        games=len(entries),
        tags=known,
    )


def _entries(text: str) -> list[Entry]:
    entries, depth = [entry := Entry()], 0
    for token in _TOKEN.finditer(text):
        if token["comment"] is not None and not token["closed"]:
            raise AzeroError("it is not valid PGN: a comment lacks its closing }")
        if token["bracket"]:
            if (depth := depth + (1 if token["bracket"] == "(" else -1)) < 0:
                break
        elif depth:
            continue
        elif token["comment"]:
            entry.comments.setdefault(len(entry.words), []).append(token["comment"].strip())
        elif (tag := token["tag"]) or token["word"]:
            if entry.has_ended or (tag and (entry.words or tag in entry.tags)):
                entries.append(entry := Entry())
            if tag:
                entry.tags[tag[0].upper() + tag[1:]] = re.sub(r"\\(.)", r"\1", token["value"])
            elif _END.fullmatch(token["word"]):
                entry.tags.setdefault("Result", token["word"])
                entry.has_ended = True
            else:
                entry.words.append(token["word"])
    if depth:
        raise AzeroError("it is not valid PGN: the brackets of its variations do not match")
    return entries


def can_hold(record: Record) -> bool:
    """We write PGN for standard Othello from the start. It has no word for a resignation."""
    position = record.position
    return position.game.spec == OTHELLO and position.origin.is_start and not record.forfeit


def format_pgn(record: Record) -> str:
    """As in the Othello databases, passes are left out, and a result is the count of discs."""
    position = record.position
    cells = list(position.game.cells(position.state))
    discs = f"{cells.count(0)}-{cells.count(1)}" if position.is_over else "*"
    tags = {"Event": "?", **record.tags, **dict(zip(PLAYERS, record.players, strict=False))}
    tags["Result"] = record.result or discs
    escaped = {tag: re.sub(r'["\\]', r"\\\g<0>", " ".join(v.split())) for tag, v in tags.items()}
    lines = [f'[{tag} "{value}"]' for tag, value in escaped.items()]
    played = position.moves  # a last pass stays, as no later move implies it
    moves = [move.upper() for n, move in enumerate(played, 1) if move != PASS or n == len(played)]
    lines += [f"{n // 2 + 1}. {' '.join(moves[n : n + 2])}" for n in range(0, len(moves), 2)]
    return "".join(f"{line}\n" for line in lines)
