"""A `State` as the terminal and the browser draw it."""

from collections.abc import Iterator, Sequence
from typing import Any

from azero.game.contract import EMPTY, MARKS, Item
from azero.game.rules.fields import KIND, NEUTRAL, Board, Cards, Dice, NumberBoard
from azero.game.rules.layout import List
from azero.game.rules.moves import Notation
from azero.game.rules.state import Move, State
from azero.game.rules.survey import SETTINGS, Survey

MOST_CARDS = 26
"""A larger pile is drawn as its size."""


def owners(board: NumberBoard) -> list[int]:
    if not isinstance(board, Board):
        return [EMPTY] * len(board._values)
    return [piece % KIND if 0 <= piece % KIND < NEUTRAL else EMPTY for piece in board._values]


def labels(board: NumberBoard) -> list[str]:
    if not isinstance(board, Board):
        return [str(value or "") for value in board._values]
    return [
        "" if piece == EMPTY else board._labels[piece // KIND] or "#" * (piece % KIND == NEUTRAL)
        for piece in board._values
    ]


class Table:
    """What lies beside the board: each attribute that changes in play, unless its name begins
    with an underscore."""

    def __init__(self, survey: Survey, notation: Notation) -> None:
        self._notation, self._seats = notation, survey.start.seats
        self.numbers_name = _numbers_on_the_board(survey)
        self._layouts = {
            name: part
            for name, part in survey.layout.fields.items()
            if name in survey.changing and not name.startswith("_")
            if name not in (*SETTINGS, "turn", "points", survey.board_name, self.numbers_name)
        }
        self._dice = {name for name, value in vars(survey.start).items() if isinstance(value, Dice)}

    def items(self, state: State, moves: dict[int, Move]) -> Iterator[Item]:
        for name, layout in self._layouts.items():
            value, label = getattr(state, name, None), name.replace("_", " ")
            if name in self._dice:
                yield Item(label, "dice", tuple(str(die) for die in value or () if die))
            elif isinstance(layout, List) and layout.length == self._seats == len(value or ()):
                for seat, each in enumerate(value or ()):
                    yield from self._item(label, each, seat, moves if seat == state.turn else {})
            else:
                yield from self._item(label, value, EMPTY, moves)

    def _item(self, label: str, value: Any, seat: int, moves: dict[int, Move]) -> Iterator[Item]:
        if isinstance(value, Cards) and len(value) > MOST_CARDS:
            yield Item(label, "counter", (str(len(value)),), seat)
        elif isinstance(value, Cards):
            names = tuple(map(self._notation.name, value))
            yield Item(label, "cards", names, seat, tuple(_playing(card, moves) for card in value))
        elif isinstance(value, Dice):
            yield Item(label, "dice", tuple(str(die) for die in value if die), seat)
        elif type(value) is int:
            yield Item(label, "counter", (str(value),), seat)
        elif (
            hasattr(value, "__dict__")
            and not isinstance(value, NumberBoard | str)
            and not hasattr(value, "name")
        ):
            for name, each in vars(value).items():
                yield from self._item(name.replace("_", " "), each, seat, moves)
        elif value is not None:
            yield Item(label, "text", (self._text(value),), seat)

    def _text(self, value: Any) -> str:
        if isinstance(value, NumberBoard):
            marks = [label or "." for label in labels(value)]
            if isinstance(value, Board):
                marks = [
                    str(seat) if seat != EMPTY else m
                    for seat, m in zip(owners(value), marks, strict=True)
                ]
            rows = range(0, len(marks), value.columns)
            return " / ".join(" ".join(marks[row : row + value.columns]) for row in rows)
        if isinstance(value, dict):
            return ", ".join(f"{self._text(k)}: {self._text(v) or '-'}" for k, v in value.items())
        if isinstance(value, set | frozenset):
            return " ".join(sorted(map(self._text, value), key=lambda text: (len(text), text)))
        if isinstance(value, list | Cards):
            is_nested = any(isinstance(item, list | Cards | set) for item in value)
            return (" / " if is_nested else " ").join(map(self._text, value))
        return "-" if value is None else self._notation.name(value)


def _numbers_on_the_board(survey: Survey) -> str:
    """The name of a `NumberBoard` that has the cells of the main `Board`, and is drawn in them."""
    if isinstance(survey.board, Board):
        for name, value in vars(survey.states[0]).items():
            is_drawn = type(value) is NumberBoard and not name.startswith("_")
            if is_drawn and (value._inside, value.rows) == (
                survey.board._inside,
                survey.board.rows,
            ):
                return name
    return ""


def _playing(card: Any, moves: dict[int, Move]) -> int | None:
    """The one action that is this card, or a word and then this card."""
    found = [
        action
        for action, move in moves.items()
        if move == card or (isinstance(move, tuple) and move[1:] == (card,))
    ]
    return found[0] if len(found) == 1 else None


def lines(items: Sequence[Item]) -> list[str]:
    """A line for each item that is nobody's, and then one for each seat."""
    texts: dict[int, list[str]] = {}
    for item in items:
        shown = " ".join(f"[{v}]" if item.kind == "dice" else v for v in item.values) or "-"
        texts.setdefault(item.seat, []).append(f"{item.label}: {shown}" if item.label else shown)
    shared = texts.pop(EMPTY, [])
    return shared + [f"{MARKS[seat]}  {'   '.join(own)}" for seat, own in sorted(texts.items())]
