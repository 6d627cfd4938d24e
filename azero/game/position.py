"""A point in a real game: a state, and the way that led to it."""

import copy
import random
import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any, Self

from azero.errors import AzeroError, RulesError
from azero.game.contract import CHANCE, EMPTY, MARKS, OVER, Game

_SEPARATORS = re.compile(r"[\s,;]*")
_WORD = re.compile(r"[^\s,;]{1,20}")


class Position:
    """An immutable position. `Position(game)` is the start, and `play` gives the next one.

    Unlike a bare state it knows its history, so it obeys `max_moves` and `forbids`, and it
    refuses illegal actions.
    """

    def __init__(
        self,
        game: Game[Any],
        state: Any = None,
        previous: "Position | None" = None,
        action: int | None = None,
    ) -> None:
        self.game = game
        self.state = game.initial() if state is None and previous is None else state
        self.previous = previous
        """The position before this one, which undoes a move."""
        self.action = action
        """The action that led here; None at the start, or where the board was set up."""
        self.ply: int = previous.ply + 1 if previous else 0
        self.seat = OVER if self.ply >= game.max_moves else game.to_move(self.state)
        """The seat to move, or `CHANCE` or `OVER`."""
        self.turn: int = self.seat
        """The seat to move; where there is none, the one after the last seat that moved."""
        if self.seat < 0:
            self.turn = (previous.turn + (previous.seat >= 0)) % game.seats if previous else 0
        self.history: tuple[int, ...] = ()
        if game.defines("forbids"):
            earlier = previous.history if previous else ()
            self.history = (*earlier, game.position_key(self.state))

    @classmethod
    def from_board(cls, game: Game[Any], text: str) -> Self:
        """Set up the cells, row by row from the top as `X`, `O` and `-`, then the side to move."""
        if game.grid is None:
            raise AzeroError(f"{game.spec} has no board to set up; give the moves instead")
        seats = {mark: seat for seat, mark in enumerate(MARKS[: game.seats])}
        holders = {**seats, "-": EMPTY, ".": EMPTY}
        marks = re.sub(r"[\s/|,;]", "", text).upper()
        if stray := next((mark for mark in marks if mark not in holders), None):
            raise AzeroError(f"the board holds {stray!r}; use only {', '.join(seats)} and -")
        if len(marks) != game.grid.size + 1 or marks[-1] not in seats:
            raise AzeroError(
                f"a board needs {game.grid.size} cells, then a space and the side to move "
                f"({' or '.join(seats)}); this one has {len(marks)} marks in all"
            )
        position = cls(game, game.arrange([holders[mark] for mark in marks[:-1]], seats[marks[-1]]))
        position.turn = seats[marks[-1]]
        return position

    @property
    def is_over(self) -> bool:
        return self.seat == OVER

    @cached_property
    def legal(self) -> tuple[int, ...]:
        """The legal actions, or the outcomes open to chance; none once the game is over."""
        if self.is_over:
            return ()
        game, state = self.game, self.state
        actions = tuple(game.legal(state))
        if self.history and self.seat != CHANCE:
            actions = tuple(a for a in actions if not game.forbids(state, a, self.history))
        if not actions:
            raise RulesError("the game is not over, but there is no legal action")
        return actions

    @property
    def outcome(self) -> tuple[float, ...] | None:
        """Each seat's final value, or None while the game is open."""
        return tuple(map(float, self.game.outcome(self.state))) if self.is_over else None

    @property
    def moves(self) -> list[str]:
        """The moves that led here, outcomes of chance included, in the game's notation."""
        return [before.name(action) for before, action in reversed(list(self.retrace()))]

    def retrace(self) -> Iterator[tuple["Position", int]]:
        """Each earlier position and the action played there, latest first, back to a set-up."""
        position = self
        while position.previous is not None and position.action is not None:
            yield position.previous, position.action
            position = position.previous

    def name(self, action: int) -> str:
        """A legal action in the game's notation."""
        return self.game.action_name(self.state, action)

    def play(self, action: int) -> "Position":
        """The position after a legal action."""
        if action not in self.legal:
            raise AzeroError(f"action {action!r} is not legal {self._where()}")
        return Position(self.game, self.game.play(self.state, int(action)), self, int(action))

    def random_action(self, rng: random.Random) -> int:
        """A uniform legal action, or an outcome of chance drawn by its probability."""
        if self.seat == CHANCE:
            return rng.choices(self.legal, self.game.chances(self.state))[0]
        return rng.choice(self.legal)

    def with_turn(self, seat: int) -> "Position":
        """The same board with `seat` to move, for a move out of turn."""
        return Position(self.game, self.game.arrange(self.game.cells(self.state), seat), self)

    def without_past(self) -> "Position":
        """A copy that plays alike, but lets go of the earlier positions, to save memory."""
        position = copy.copy(self)
        position.previous = position.action = None
        return position

    def parse(self, move: str) -> int:
        """The legal action that `move` names."""
        action = self._actions_by_name().get(move.strip().casefold())
        if action is None:
            raise self._refuse(move.strip())
        return action

    def after(self, moves: str) -> "Position":
        """The position after a list of moves, separated by spaces, commas or nothing."""
        position, text, start = self, moves.casefold(), 0
        while (start := _SEPARATORS.match(text, start).end()) < len(text):  # type: ignore[union-attr]
            actions = position._actions_by_name()
            name = max((n for n in actions if text.startswith(n, start)), key=len, default="")
            if not name:
                raise position._refuse(_WORD.match(text, start).group())  # type: ignore[union-attr]
            position, start = position.play(actions[name]), start + len(name)
        return position

    def _actions_by_name(self) -> dict[str, int]:
        return {self.name(action).casefold(): action for action in self.legal}

    def _refuse(self, move: str) -> AzeroError:
        if self.is_over:
            return AzeroError(f"cannot play {move!r}: the game is over {self._where()}")
        names = [self.name(action) for action in self.legal]
        listed = " ".join(names[:30]) + (" ..." if len(names) > 30 else "")
        return AzeroError(f"{move!r} is not a legal move {self._where()}; choose from {listed}")

    def _where(self) -> str:
        return f"after move {self.ply}" if self.ply else "at the start"
