"""A position in a real game: a state, and the moves that led to it."""

import random
import re
import reprlib
from collections.abc import Iterable, Iterator, Sequence
from numbers import Integral
from typing import Any, Self

import numpy as np

from azero.errors import AzeroError, RulesError
from azero.game.compiled_game import CompiledGame
from azero.game.contract import CHANCE, EMPTY, MARKS, OVER, PASS, Game, is_built_in
from azero.game.guards import valid_actions, valid_chances, valid_outcome, valid_seat
from azero.game.notation import MoveReader, list_moves, where
from azero.game.registry import load_game


class Position:
    """An immutable position. `Position(game)` is the start, and `play` gives the next one.

    Unlike a bare state it knows its history, so it obeys `max_moves` and `forbids`. It refuses
    illegal actions, and checks what the rules of a user's game return.
    """

    def __init__(
        self,
        game: Game[Any] | str,
        state: Any = None,
        previous: "Position | None" = None,
        action: int | None = None,
    ) -> None:
        self.game: Game[Any] = previous.game if previous else load_game(game)
        game = self.game
        self.is_start = state is None and previous is None
        if not (previous or self.is_start):
            _require_state(game, state)
        self.state = game.initial() if self.is_start else state
        self.previous = previous
        """The position before this one, which undoes a move."""
        self.action = action
        """The action that led here; None at the start, or where the board was set up."""
        self.ply: int = previous.ply + 1 if previous else 0
        self._is_guarded: bool = previous._is_guarded if previous else not is_built_in(game)
        self.seat = OVER
        """The seat to move, or `CHANCE` or `OVER`."""
        if self.ply < game.max_moves:
            state = self.state
            self.seat = valid_seat(game, state) if self._is_guarded else game.to_move(state)
        self.turn: int = self.seat
        """The seat to move; where there is none, the one after the last seat that moved."""
        if self.seat < 0:
            self.turn = (previous.turn + (previous.seat >= 0)) % game.seats if previous else 0
        self.has_history: bool = previous.has_history if previous else game.defines("forbids")
        """Whether the rules look at earlier positions."""
        # Computed on first use. `cached_property` would make all threads wait for one lock.
        self._listed: tuple[int, ...] | None = None
        self._legal: tuple[int, ...] | None = None
        self._history: Any = None
        self._move: str | None = None  # the name of `action`
        self._reader: MoveReader = previous._reader if previous else MoveReader()

    @classmethod
    def from_board(cls, game: Game[Any] | str, text: str) -> Self:
        """Set up the cells, row by row from the top as `X`, `O` and `-`, then the side to move."""
        game = load_game(game)
        if game.grid is None:
            raise AzeroError(f"{game.spec} has no board to set up; give the moves instead")
        if not isinstance(text, str):
            raise AzeroError(f"a board must be given as text, not as {text!r}")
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

    def __repr__(self) -> str:
        board = "" if self.origin.is_start else " from a board that was set up"
        return f"<Position of {self.game.spec}{board} after {' '.join(self.moves)!r}>"

    def __getstate__(self) -> list[dict[str, Any]]:
        """A flat list, since pickling a long chain of positions would overflow the stack."""
        return [vars(position) | {"previous": None} for position in self.path()]

    def __setstate__(self, path: list[dict[str, Any]]) -> None:
        previous = None
        for fields in path:
            position = self if fields is path[-1] else object.__new__(Position)
            vars(position).update(fields, previous=previous)
            previous = position

    @property
    def is_over(self) -> bool:
        return self.seat == OVER

    @property
    def legal(self) -> tuple[int, ...]:
        """The legal actions, or the outcomes open to chance; none once the game is over."""
        if (actions := self._legal) is None:
            actions = self._candidates()
            if self.has_history:
                actions = tuple(filter(self._is_permitted, actions))
            if not actions and not self.is_over:
                raise RulesError("the game is not over, but there is no legal action")
            self._legal = actions
        return actions

    def allows(self, action: int) -> bool:
        """Whether `action` is in `legal`. It calls `forbids` for this action alone."""
        return action in self._candidates() and self._is_permitted(action)

    @property
    def history(self) -> Any:
        """An array of the `position_key` of every state so far; None unless `has_history`."""
        if (kept := self._history) is not None or not self.has_history:
            return kept
        keys: list[int] = []
        position: Position | None = self
        while position and (known := position._history) is None:
            keys.append(self.game.position_key(position.state))
            position = position.previous
        latest = np.array(keys[::-1], np.int64)
        self._history = known = np.concatenate((known, latest)) if position else latest
        return known

    @property
    def outcome(self) -> tuple[float, ...] | None:
        """Each seat's final value, or None while the game is open."""
        if not self.is_over:
            return None
        game, state = self.game, self.state
        outcome = valid_outcome(game, state) if self._is_guarded else game.outcome(state)
        return tuple(map(float, outcome))

    @property
    def moves(self) -> list[str]:
        """The moves that led here, outcomes of chance included, in the game's notation."""
        names, position = [], self
        for before, action in self.retrace():
            if position._move is None:
                position._move = before.name(action)
            names.append(position._move)
            position = before
        return names[::-1]

    @property
    def board(self) -> str:
        """The cells and the side to move, as `from_board` reads them."""
        if self.game.grid is None:
            raise AzeroError(f"{self.game.spec} has no board")
        marks = ("-" if cell == EMPTY else MARKS[cell] for cell in self.game.cells(self.state))
        return f"{''.join(marks)} {MARKS[self.turn]}"

    @property
    def origin(self) -> "Position":
        """Where `moves` begin: the start, or the last board that was set up."""
        return [self, *(before for before, _ in self.retrace())][-1]

    @property
    def must_pass(self) -> bool:
        return self.seat >= 0 and len(self.legal) == 1 and self.name(self.legal[0]) == PASS

    def path(self) -> list["Position"]:
        """Every position of the game so far, set-ups included, ending with this one."""
        path = [self]
        while previous := path[-1].previous:
            path.append(previous)
        return path[::-1]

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
        if not self.allows(action):
            hint = "; for a move's name, use after or parse" * isinstance(action, str)
            raise AzeroError(f"action {action!r} is not legal {where(self)}{hint}")
        return Position(self.game, self.game.play(self.state, int(action)), self, int(action))

    def require_choice(self) -> None:
        """Refuse a position in which no seat is to move."""
        if self.is_over:
            raise AzeroError("the game is over, so there is no move to choose")
        if self.seat == CHANCE:
            names = list_moves(self)
            raise AzeroError(f"chance is to move; add its outcome to the moves, one of {names}")

    def random_action(self, rng: random.Random) -> int:
        """A uniform legal action, or an outcome of chance drawn by its probability."""
        if self.seat == CHANCE:
            game, state, legal = self.game, self.state, self.legal
            if self._is_guarded:
                return rng.choices(legal, valid_chances(game, state, len(legal)))[0]
            return rng.choices(legal, game.chances(state))[0]
        if self.is_over:
            self.require_choice()
        return rng.choice(self.legal)

    def with_turn(self, seat: int) -> "Position":
        """The same board with `seat` to move, for a move out of turn."""
        return self if seat == self.seat else self.with_cells(self.game.cells(self.state), seat)

    def with_cells(self, cells: Sequence[int], seat: int) -> "Position":
        """A board that is set up in the course of a game."""
        position = Position(self.game, self.game.arrange(cells, seat), self)
        position.turn = seat
        return position

    def without_past(self) -> "Position":
        """A copy that plays alike but has no `previous`, so that earlier positions can be freed."""
        position = object.__new__(Position)
        vars(position).update(vars(self), previous=None, action=None, _history=self.history)
        return position

    def lighten_past(self) -> None:
        """Save memory in a long game: drop the legal actions and history cached by `previous`."""
        if (before := self.previous) and before.previous:
            self._history = self.history
            before._listed = before._legal = before._history = None

    def parse(self, move: str) -> int:
        """The legal action that `move` names."""
        return self._reader.parse(self, str(move))

    def after(self, moves: str | Iterable[object]) -> "Position":
        """The position after a list of moves, separated by spaces, commas or nothing.

        A forced pass may be left out.
        """
        if isinstance(moves, bytes) or not isinstance(moves, Iterable | Integral):
            raise AzeroError(f"moves must be text or a list of moves' names, not {moves!r}")
        text = str(moves) if isinstance(moves, str | Integral) else " ".join(map(str, moves))
        return self._reader.follow(self, text)

    def _candidates(self) -> tuple[int, ...]:
        """The actions that the rule `legal` gives, before `forbids` has removed any."""
        if (actions := self._listed) is None:
            game, state = self.game, self.state
            if self.is_over:
                return ()
            listed = valid_actions(game, state) if self._is_guarded else game.legal(state)
            actions = self._listed = tuple(listed)
        return actions

    def _is_permitted(self, action: int) -> bool:
        if not self.has_history or self.seat == CHANCE:
            return True
        return not self.game.forbids(self.state, action, self.history)


def _require_state(game: Game[Any], state: Any) -> None:
    """Refuse what cannot be a state of this game, such as a list of moves."""
    initial = game.initial()
    if isinstance(game, CompiledGame):  # whose rules may read an array without checking its size
        is_array = isinstance(state, np.ndarray) and state.flags.c_contiguous
        is_state = is_array and (state.shape, state.dtype) == (initial.shape, initial.dtype)
    else:
        # States need not share a type, least of all those from `arrange`.
        forms_of_moves = str if game.defines("arrange") else str | list | int
        is_state = isinstance(state, type(initial)) or not isinstance(state, forms_of_moves)
    if not is_state:
        raise AzeroError(
            f"{reprlib.repr(state)} is not a state of {game.spec}; to play moves, write "
            "Position(game).after(moves)"
        )
