"""The moves of one game, and what analysis has found out about them."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from azero.game.contract import CHANCE, WORST
from azero.game.position import Position
from azero.records import Record

BLUNDER = 0.4
"""A move that loses this much value, which is 20 points of winning chances, is a blunder."""
CLOSE_CALL = 0.1
"""Two short searches may disagree. So a move that the first found this near to its best is a
blunder only if it is proven to lose."""


class Verdict(NamedTuple):
    """What a search made of a position."""

    values: tuple[float, ...]
    """For each seat."""
    best: str
    moves: Mapping[str, float]
    """The value of each move that was tried, for the seat that makes it."""


@dataclass
class Step:
    position: Position
    move: str = ""
    """The one that led here. There is none at the start, or where the board was set up."""
    comment: str = ""
    verdict: Verdict | None = None

    @property
    def values(self) -> tuple[float, ...] | None:
        """For each seat, if they are known."""
        return self.verdict.values if self.verdict else self.position.outcome


class Line:
    """A game from its start, with one of its positions on show. A step's index is its ply."""

    def __init__(self, record: Record) -> None:
        self.game, self.forfeit = record.position.game, record.forfeit
        self.steps = [
            Step(position, _move_to(position), record.comments.get(position.ply, ""))
            for position in record.position.path()
        ]
        self.shown = self.steps[-1]

    @property
    def is_live(self) -> bool:
        """Whether the latest position is on show, and the game goes on from it."""
        return self.shown is self.steps[-1] and not (self.shown.position.is_over or self.forfeit)

    def show(self, ply: int) -> None:
        self.shown = self.steps[min(max(ply, 0), len(self.steps) - 1)]

    def cut(self, ply: int) -> None:
        """Forget all that follows a position, and show it."""
        del self.steps[ply + 1 :]
        self.shown, self.forfeit = self.steps[-1], None

    def play(self, action: int) -> None:
        """Move in the position on show. The later moves are kept if this is the first of them."""
        position = self.shown.position.play(action)
        if position.ply == len(self.steps) or self.steps[position.ply].position.action != action:
            self.cut(position.ply - 1)
            self.steps.append(Step(position, _move_to(position)))
        self.show(position.ply)

    def record(self, players: tuple[str, ...]) -> Record:
        comments = {ply: step.comment for ply, step in enumerate(self.steps) if step.comment}
        return Record(self.steps[-1].position, players, self.forfeit, comments)

    def blunders(self) -> dict[int, str]:
        """The ply after each blunder, and the move that should have been played."""
        return {
            after.position.ply: before.verdict.best
            for before, after in pairwise(self.steps)
            if before.verdict and _loss(before.verdict, before.position.seat, after) >= BLUNDER
        }


def _loss(verdict: Verdict, seat: int, after: Step) -> float:
    if after.move in ("", verdict.best):
        return 0.0
    best, foreseen = verdict.values[seat], verdict.moves.get(after.move)
    if after.position.seat == CHANCE:  # judged before the dice fall: bad luck is no blunder
        return 0.0 if foreseen is None else best - foreseen
    if after.values is None:
        return 0.0
    value = after.values[seat]
    is_close_call = foreseen is not None and best - foreseen < CLOSE_CALL and value > WORST
    return 0.0 if is_close_call else best - value


def _move_to(position: Position) -> str:
    return next((before.name(action) for before, action in position.retrace()), "")
