"""Reading moves as people write them."""

import re
from typing import Any, Protocol, TypeVar

from azero.errors import AzeroError
from azero.game.contract import Game

_SEPARATORS = re.compile(r"[\s,;]*")
_WORD = re.compile(r"[^\s,;]+")
_NUMBER = re.compile(r"[1-9][0-9]*")
_JOINT = re.compile(r"(?<=\d)[-\s]+(?=[a-z])")
LONGEST_WORD = 20
"""At most this many letters of a word are remembered, or quoted in an error."""
MOST_LISTED = 30


class Playable(Protocol):
    """What reading moves needs of a `Position`."""

    game: Game[Any]
    state: Any
    ply: int

    @property
    def legal(self) -> tuple[int, ...]: ...
    @property
    def is_over(self) -> bool: ...
    @property
    def must_pass(self) -> bool: ...
    def allows(self, action: int) -> bool: ...
    def name(self, action: int) -> str: ...
    def play(self, action: int) -> Any: ...


P = TypeVar("P", bound=Playable)


class MoveReader:
    """Turns the names of moves into actions. The positions of one game share a reader."""

    def __init__(self) -> None:
        self._last_named: dict[str, int] = {}
        """The action that each word last named. Trying it first saves naming all the others."""

    def parse(self, position: Playable, move: str) -> int:
        action, length = self._read(position, move := move.strip(), 0)
        if action is None or length < len(move):
            action = _read_loosely(position, move)
        if action is None:
            raise _refusal(position, move)
        return action

    def follow(self, position: P, moves: str) -> P:
        start = 0
        while (start := _SEPARATORS.match(moves, start).end()) < len(moves):  # type: ignore[union-attr]
            action, length = self._read(position, moves, start)
            if action is None and position.must_pass:
                action = position.legal[0]
            if action is None:
                word = _WORD.findall(moves, start, start + LONGEST_WORD)[0]
                action, length = self.parse(position, word), len(word)
            position, start = position.play(action), start + length
        return position

    def _read(self, position: Playable, text: str, start: int) -> tuple[int | None, int]:
        """The action with the longest name that stands at `start`, and the length of that name."""
        found = _WORD.match(text, start, start + LONGEST_WORD + 1)
        action = self._last_named.get(word := found[0] if found else "")
        if action is not None and position.allows(action) and position.name(action) == word:
            return action, len(word)
        action, length = _longest_name(position, text, start)
        if action is None or _splits_a_number(position, text[start : start + length + 1], length):
            return None, 0
        if length <= LONGEST_WORD:
            self._last_named[text[start : start + length]] = action
        return action, length


def list_moves(position: Playable) -> str:
    names = " ".join(map(position.name, position.legal[:MOST_LISTED]))
    return names + " ..." * (len(position.legal) > MOST_LISTED)


def where(position: Playable) -> str:
    return f"after move {position.ply}" if position.ply else "at the start"


def _longest_name(position: Playable, text: str, start: int) -> tuple[int | None, int]:
    """Case counts only between names that nothing else tells apart, as bxc3 and Bxc3 in chess."""
    best, best_rank = None, (0, False)
    for action in position.legal:
        name = position.name(action)
        written = text[start : start + len(name)]
        if written.lower() == name.lower() and (len(name), written == name) > best_rank:
            best, best_rank = action, (len(name), written == name)
    return best, best_rank[0]


def _splits_a_number(position: Playable, text: str, length: int) -> bool:
    """An illegal 12 must not be taken for 1 and then 2."""
    is_longer = len(text) > length and _NUMBER.fullmatch(text) is not None
    return is_longer and int(text) <= position.game.actions


def _read_loosely(position: Playable, move: str) -> int | None:
    """The one action that `move` names, if a2a3, a2-a3 and a2 a3 are all the same."""
    bare = _JOINT.sub("", move.lower())
    alike = [a for a in position.legal if _JOINT.sub("", position.name(a).lower()) == bare]
    return alike[0] if len(alike) == 1 else None


def _refusal(position: Playable, move: str) -> AzeroError:
    if position.is_over:
        return AzeroError(f"cannot play {move!r}: the game is over {where(position)}")
    game, state = position.game, position.state
    if game.defines("forbids"):
        names = (game.action_name(state, action).lower() for action in game.legal(state))
        if move.lower() in names:
            if game.komi is None:
                return AzeroError(f"{move!r} is forbidden by the earlier positions of this game")
            return AzeroError(f"{move!r} would repeat an earlier board, which the ko rule forbids")
    return AzeroError(
        f"{move!r} is not a legal move {where(position)}; choose from {list_moves(position)}"
    )
