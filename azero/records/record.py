"""What a record holds, whatever its format."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from azero.errors import AzeroError
from azero.game.contract import Game
from azero.game.position import Position
from azero.game.registry import load_game, variant
from azero.scoring import Count, is_go, judge
from azero.specs import parse_spec


@dataclass(frozen=True)
class Record:
    position: Position
    """The last one. It knows the way that led to it."""
    players: tuple[str, ...] = ()
    """Their names, by seat."""
    forfeit: tuple[int, str] | None = None
    """The seat that gave up, and how."""
    comments: Mapping[int, str] = field(default_factory=dict)
    """By the ply of the position that they are about."""
    result: str = ""
    """The result that the file states, in its own words. It is saved as it was read."""
    dead: frozenset[int] | None = None
    """In Go, the cells of the stones agreed to be dead. If None, they are judged."""
    number: int = 1
    games: int = 1
    """This is game `number`, from 1, of a file that holds so many."""
    tags: Mapping[str, str] = field(default_factory=dict)
    """What else an SGF file says about the game, such as its date, by the property's name."""

    @cached_property
    def count(self) -> Count | None:
        """Our count, if this is a game of Go that ended by passes or has its dead stones marked."""
        if self.forfeit or not is_go(self.position.game):
            return None
        if self.dead is not None:
            return Count(self.position, self.dead)
        return judge(self.position) if self.position.is_over else None

    @property
    def outcome(self) -> tuple[float, ...] | None:
        """Each seat's final value by the count, or else by the rules; None if the game is open."""
        return self.count.outcome if self.count else self.position.outcome

    @property
    def notices(self) -> list[str]:
        """Sentences for whoever opens the record: which game it is, and how it says it ended."""
        notices = [f"This is game {self.number} of {self.games} in the file."] * (self.games > 1)
        if self.result:
            ours = f"; ours is {self.count.result}" if self.count else ""
            notices.append(f"The record's result is {self.result}{ours}.")
        return notices

    def continued(self, position: Position) -> "Record":
        """This record with another last position, and without what it said about the old end."""
        if position is self.position:
            return self
        shared = sum(a is b for a, b in zip(position.path(), self.position.path(), strict=False))
        comments = {ply: text for ply, text in self.comments.items() if ply < shared}
        return replace(
            self, position=position, comments=comments, forfeit=None, result="", dead=None
        )

    def at(self, moves: int) -> Position:
        """The position after so many of the moves, with whatever was set up before the next."""
        steps = itertools.pairwise(self.position.path())
        stops = [before for before, after in steps if after.action is not None]
        if not 0 <= moves <= len(stops):
            raise AzeroError(f"the record has {len(stops)} moves, so there is no move {moves}")
        return [*stops, self.position][moves]


def as_recorded(game: str | Game[Any], options: Mapping[str, str]) -> Game[Any]:
    """`game` with the parameters that a record gives, if those that the user gave allow it."""
    asked = load_game(game)
    recorded = variant(asked, options)
    named = parse_spec(game)[1] if isinstance(game, str) else asked.options
    differing = {key for key in named if asked.options.get(key) != recorded.options.get(key)}
    if not differing.issubset(asked.loose_options):
        raise AzeroError(f"this is a game of {recorded.spec}, not {asked.spec}")
    kept = {key: value for key, value in recorded.options.items() if key not in differing}
    return variant(asked, kept | {k: v for k, v in asked.options.items() if k in differing})


def format_winner(outcome: Sequence[float]) -> str:
    """A result without a margin, as SGF and GTP write it: `B+`, `W+` or `0`."""
    return "B+" if outcome[0] > 0 else "W+" if outcome[0] < 0 else "0"
