"""The moves of one game, with the variations that other moves have replaced."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

from azero.game.contract import EMPTY, Game
from azero.game.position import Position
from azero.records import Record, format_record, suffix_for
from azero.scoring import is_go, resume
from azero.web.evaluation import Evaluation

MAX_VARIATIONS = 8
AND = " + "
"""In a record, between the names of players who took turns in one seat."""


@dataclass(eq=False)
class Step:
    """A move and the position after it. Stones that are then set up belong to the same step."""

    position: Position
    before: Position | None = None
    """Where the move was made. The first step has no move."""
    action: int = 0
    player: str = ""
    """The name of whoever made the move, if it is known."""
    comment: str = ""
    evaluation: Evaluation | None = None
    """The deepest so far."""
    is_confirmed: bool = False
    """Whether it has had the search that a blunder mark needs."""
    is_studied: bool = False
    """Whether it has had the search that a position on show gets."""

    @cached_property
    def move(self) -> str:
        return self.before.name(self.action) if self.before else ""

    @property
    def seat(self) -> int:
        """The seat that made the move, or `CHANCE`."""
        return self.before.seat if self.before else EMPTY

    def keep(self, evaluation: Evaluation) -> None:
        self.evaluation = evaluation.or_deeper(self.evaluation)


@dataclass(frozen=True, eq=False)
class Variation:
    """A game from its start. A step's index is the number of its move."""

    record: Record
    steps: tuple[Step, ...]
    is_original: bool = False
    """Whether it is the game that was loaded."""

    @classmethod
    def of(cls, record: Record, is_original: bool = False) -> Self:
        steps = [Step(record.position)]
        for position in record.position.path():
            if position.previous is None or position.action is None:
                steps[-1].position = position
            else:
                seat = position.previous.seat
                player = record.players[seat] if 0 <= seat < len(record.players) else ""
                steps.append(Step(position, position.previous, position.action, player))
            comments = steps[-1].comment, record.comments.get(position.ply)
            steps[-1].comment = "\n".join(filter(None, comments))
        return cls(record, tuple(steps), is_original)

    @property
    def is_over(self) -> bool:
        record = self.record
        return record.position.is_over or bool(record.forfeit) or record.dead is not None

    def values(self, number: int) -> tuple[float, ...] | None:
        """Each seat's value after a move, if it is known."""
        step = self.steps[number]
        if step is self.steps[-1] and self.record.outcome:
            return self.record.outcome
        return step.evaluation.values if step.evaluation else None

    def common_moves(self, other: "Variation") -> int:
        """How many moves they share from the start."""
        pairs = list(zip(self.steps, other.steps, strict=False))
        return next((n for n, (a, b) in enumerate(pairs) if a.move != b.move), len(pairs)) - 1

    def players(self, seated: Sequence[str]) -> tuple[str, ...]:
        """Who made each seat's moves. A seat that has made none goes by its name in `seated`."""
        names: list[dict[str, None]] = [{} for _ in seated]  # as sets that keep their order
        for step in self.steps:
            if step.seat >= 0:
                names[step.seat] |= dict.fromkeys(step.player.split(AND))
        return tuple(
            AND.join(filter(None, played)) if played else name
            for played, name in zip(names, seated, strict=True)
        )

    def text(self, seated: Sequence[str]) -> str:
        """As the contents of a record's file."""
        record = replace(self.record, players=self.players(seated))
        if count := self.record.count_to_save:  # so that the copy need not judge again
            record = replace(record, dead=count.dead)
        return format_record(record, suffix_for(record.position.game)).decode("utf-8")


class History:
    """The current variation, with one of its steps on show, and the variations before it."""

    def __init__(self, current: Variation, others: Sequence[Variation] = ()) -> None:
        self.current, self.others = current, list(others)
        self.number = len(current.steps) - 1
        """Of the move after which the position is on show."""

    @property
    def game(self) -> Game[Any]:
        return self.current.record.position.game

    @property
    def shown(self) -> Step:
        return self.current.steps[self.number]

    @property
    def is_at_end(self) -> bool:
        return self.number == len(self.current.steps) - 1

    def show(self, number: int) -> None:
        self.number = min(max(number, 0), len(self.current.steps) - 1)

    def play(self, action: int, player: str) -> None:
        """Move in the position on show. The later moves stay if this is the first of them."""
        before = self.shown.position
        if not self.is_at_end and self.current.steps[self.number + 1].action == action:
            self.number += 1
        else:
            step = Step(before.play(action), before, action, player)
            self._continue_with(*self.current.steps[: self.number + 1], step)

    def play_on(self) -> None:
        """Make the position on show the last, and take back a resignation or a count."""
        *earlier, step = self.current.steps[: self.number + 1]
        if step.position.is_over and is_go(self.game):
            step = replace(step, position=resume(step.position))
        self._continue_with(*earlier, step)

    def take_back(self, number: int) -> None:
        """Undo the moves after this one. If the first of them replaced a longer variation, as a
        stray click does, that variation returns."""
        undone, self.number = self.current, number
        replaced = (
            other
            for other in reversed(self.others)
            if other.common_moves(undone) == number
            and (other.is_original or len(other.steps) > len(undone.steps))
        )
        if other := next(replaced, None):
            self.switch_to(other)
        else:
            self.play_on()

    def switch_to(self, variation: Variation) -> None:
        """Show the last position that it shares with the current one."""
        self.number = variation.common_moves(self.current)
        self._replace_current(variation)

    def resign(self, seat: int, reason: str) -> None:
        self._continue_with(*self.current.steps, forfeit=(seat, reason))

    def mark_dead(self, cells: frozenset[int]) -> None:
        self.current = replace(self.current, record=replace(self.current.record, dead=cells))

    def _continue_with(self, *steps: Step, forfeit: tuple[int, str] | None = None) -> None:
        record = self.current.record.continued(steps[-1].position)
        record = replace(record, forfeit=forfeit, result="", dead=None)
        self._replace_current(Variation(record, steps))
        self.number = len(steps) - 1

    def _replace_current(self, new: Variation) -> None:
        def differs(old: Variation) -> bool:
            has_own_moves = old.common_moves(new) < len(old.steps) - 1
            return has_own_moves or (old.is_original and bool(old.record.result))

        self.others = [
            old for old in (*self.others, self.current) if old is not new and differs(old)
        ]
        if len(self.others) > MAX_VARIATIONS:
            self.others.remove(min(self.others, key=lambda old: (old.is_original, len(old.steps))))
        self.current = new
