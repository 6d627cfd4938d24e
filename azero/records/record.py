"""What a record holds, whatever its format."""

import itertools
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeVar

from azero.errors import AzeroError
from azero.game.contract import PASS, Game
from azero.game.position import Position
from azero.game.registry import load_game, variant
from azero.scoring import Count, format_result, is_go, judge
from azero.specs import parse_spec

T = TypeVar("T")


@dataclass(frozen=True)
class Record:
    position: Position
    """The last position, which links back to all the earlier ones."""
    players: tuple[str, ...] = ()
    """The players' names, by seat."""
    forfeit: tuple[int, str] | None = None
    """The seat that gave up, and how."""
    comments: Mapping[int, str] = field(default_factory=dict)
    """Each comment, by the ply of the position that it is about."""
    result: str = ""
    """The result that the file states, in its own words. It is saved as it was read."""
    dead: frozenset[int] | None = None
    """In Go, the cells of the stones agreed to be dead. If None, they are judged."""
    number: int = 1
    games: int = 1
    """This is game `number`, counted from 1, of the `games` in its file."""
    tags: Mapping[str, str] = field(default_factory=dict)
    """What else the file says about the game, such as its date, by SGF's or PGN's name for it."""

    @cached_property
    def count(self) -> Count | None:
        """Our count, if this is a game of Go that ended by passes or has its dead stones marked."""
        if not is_go(self.position.game) or (self.forfeit and not self.position.is_over):
            return None
        if self.dead is not None:
            return Count(self.position, self.dead)
        has_passed = self.position.is_over and self.position.moves[-1:] == [PASS]
        return judge(self.position) if has_passed else None

    @property
    def count_to_save(self) -> Count | None:
        """The count that is saved. Our own judgement is left out where the file states a result,
        which it might contradict."""
        return None if self.result and self.dead is None else self.count

    @property
    def outcome(self) -> tuple[float, ...] | None:
        """Each seat's final value by the count, or else by the rules; None if the game is open."""
        return self.count.outcome if self.count else self.position.outcome

    @property
    def result_by_seat(self) -> Sequence[float]:
        """The outcome; or, in a finished game that is played for points, each seat's points."""
        game, state = self.position.game, self.position.state
        is_in_points = game.maximises_points and self.position.is_over
        return (game.seat_points(state) if is_in_points else self.outcome) or ()

    @property
    def notices(self) -> list[str]:
        """Sentences for whoever opens the record: which game it is, and how it says it ended."""
        notices = [f"This is game {self.number} of {self.games} in the file."] * (self.games > 1)
        if self.result:
            ours = self._differing_result()
            notices.append(f"The record's result is {self.result}{ours and f', but {ours}'}.")
        return notices

    def _differing_result(self) -> str:
        """Our result in words, if it contradicts the record's; otherwise an empty string."""
        position, stated = self.position, self.result.upper().replace(" ", "")
        if (outcome := self.outcome) is None:
            return ""
        source = "our count by area gives" if self.count else "its moves give"
        if (values := _numbers(self.result.split())) and len(values) == len(outcome):
            ours = format_by_seat(self.result_by_seat)
            return "" if format_by_seat(values) == ours else f"{source} {ours}"
        lead = self.count.lead if self.count else position.game.lead(position.state)
        ours = format_winner(outcome) if lead is None else format_result(lead)
        if stated in ("0", "DRAW", "JIGO"):
            agrees = ours == "0"
        elif stated[:2] in ("B+", "W+"):
            margin = _numbers([stated[2:]]) if lead is not None else []
            agrees = stated[:2] == ours[:2] and margin in ([], [abs(lead or 0)])
        elif found := re.fullmatch(r"(\d{1,2})[-:](\d{1,2})", stated):
            # Othello's discs. Records give the empty cells to the winner, so margins may differ.
            black, white = map(int, found.groups())
            agrees = lead is None or format_result(black - white)[0] == ours[0]
        else:
            agrees = True
        return "" if agrees else f"{source} {ours}"

    def continued(self, position: Position) -> "Record":
        """This record with another last position, and without what it said about the old end."""
        if position is self.position:
            return self
        comments = self.comments
        if comments:  # those about positions that are no longer in the game go
            paths = zip(position.path(), self.position.path(), strict=False)
            shared = sum(new is old for new, old in paths)
            comments = {ply: text for ply, text in comments.items() if ply < shared}
        return replace(
            self, position=position, comments=comments, forfeit=None, result="", dead=None
        )

    @property
    def length(self) -> int:
        """The number of moves, not counting set-ups."""
        return sum(position.action is not None for position in self.position.path())

    def at(self, moves: int) -> Position:
        """The position after this number of moves, and after any set-up that follows them."""
        steps = itertools.pairwise(self.position.path())
        stops = [before for before, after in steps if after.action is not None]
        if not 0 <= moves <= len(stops):
            raise AzeroError(f"the record has {len(stops)} moves, so there is no move {moves}")
        return [*stops, self.position][moves]


def as_recorded(game: str | Game[Any], options: Mapping[str, str]) -> Game[Any]:
    """`game` with a record's parameters.

    A parameter that the user named must agree with the record. If it is one of the game's
    `loose_options`, such as komi, the user's value is taken instead.
    """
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


def format_by_seat(values: Sequence[float]) -> str:
    """A number for each seat, as a list of moves states a result: `1 -1`."""
    return " ".join(f"{value:g}" if value % 1 else f"{value:z.0f}" for value in values)


def pick_game(games: Sequence[T], number: int) -> T:
    """Game `number`, counted from 1, of those in a file."""
    if not 1 <= number <= len(games):
        held = "one game" if len(games) == 1 else f"{len(games)} games"
        raise AzeroError(f"it holds {held}, so there is no game {number}")
    return games[number - 1]


def _numbers(words: Sequence[str]) -> list[float]:
    """The words as numbers; none if any is not a number."""
    try:
        return [float(word) for word in words]
    except ValueError:
        return []
