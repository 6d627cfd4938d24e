"""What random games show about a `State`'s rules. All that azero derives comes from this.

The games are the same on every machine and in every release, since checkpoints depend on them.
"""

import dis
import inspect
import random
import types
from collections.abc import Iterator
from typing import Any

import numpy as np

from azero.errors import AzeroError, RulesError
from azero.game.contract import MAX_SEATS
from azero.game.rules.fields import Board, Cards, NumberBoard, sort_key
from azero.game.rules.interpreter import SETUP, Chance, Node, duplicate, make_move, names_the_line
from azero.game.rules.layout import Hints, Object, infer
from azero.game.rules.state import OPEN, State

POSITIONS, MOVES_LISTED, FEWEST_GAMES = 2000, 100_000, 3
"""New games begin until there are this many positions, or their legal moves add up to this."""
LONGEST_GAME = 1000
SETTINGS = [name for name in State.__annotations__ if name != "turn"]
"""The attributes that describe the game, and are not part of its state."""


class Survey:
    def __init__(self, start: State) -> None:
        self.start = start
        self.games: list[list[Node]] = []
        """The positions of each game in which a seat was to move."""
        self.ends: list[State] = []
        self.longest = self.widest_chance = self.most_chances = 0
        """The most actions in a game, options of one chance, and chances in one move."""
        self.positions: list[Node] = []
        generators, listed = _random_generators(), 0
        while len(self.games) < FEWEST_GAMES or (
            len(self.positions) < POSITIONS and listed < MOVES_LISTED
        ):
            game = self._play(seed=len(self.games))
            self.games.append(game)
            self.positions += game
            listed += sum(len(node.moves) for node in game)
            if not self.positions and len(self.games) == FEWEST_GAMES:
                raise RulesError("the game is over before its first move: moves gives none")
        if _random_generators() != generators:
            raise RulesError("the rules use random; use self.roll, self.pick or self.draw instead")
        if start.seats > 1 and len({node.seat for node in self.positions}) == 1:
            raise RulesError("only one seat ever moves; call self.next_turn(), or set seats = 1")
        self.states = [node.state for node in self.positions] + self.ends
        hints = Hints(assigned_attributes(type(start)), _decks(self.ends))
        layout = infer(self.states, "self", hints)
        assert isinstance(layout, Object)
        self.layout = layout
        boards = [name for name, value in vars(self.states[0]).items() if _is_board(value)]
        boards.sort(key=lambda name: not isinstance(getattr(self.states[0], name), Board))
        self.board_name = boards[0] if boards else ""
        """The attribute that is drawn as the grid: the first board, one of pieces if any is."""

    @property
    def board(self) -> NumberBoard | None:
        return getattr(self.states[0], self.board_name, None)

    def _play(self, seed: int) -> list[Node]:
        chance, state, move, game = Chance(seed=seed), self.start, SETUP, []
        while True:
            state, calls = duplicate(state), chance.calls
            moves = make_move(state, move, chance)
            self.most_chances = max(self.most_chances, chance.calls - calls)
            if not moves or len(game) == LONGEST_GAME:
                break
            game.append(Node(state.turn, state, moves))
            move = moves[_sorted(moves)[int(chance.uniform() * len(moves))]]
        self.ends.append(state)
        self.longest = max(self.longest, len(game) + chance.calls)
        self.widest_chance = max(self.widest_chance, chance.widest)
        return game


@names_the_line
def new_state(kind: type[State], options: dict[str, Any]) -> State:
    """An instance whose `__init__` already has its own copy of the class's attributes."""
    state, generators = with_class_attributes(object.__new__(kind)), _random_generators()
    kind.__init__(state, **options)
    if _random_generators() != generators:
        raise RulesError("__init__ uses random; shuffle and deal in setup, with self.draw")
    return state


def with_class_attributes(state: State) -> State:
    for name in dir(kind := type(state)):
        value = inspect.getattr_static(kind, name)
        is_data = not (name.startswith("__") or callable(value) or hasattr(value, "__get__"))
        if is_data and name not in vars(state) and name != "_chance":
            setattr(state, name, duplicate(value))
    return state


def checked_start(state: State) -> State:
    """A copy of the state before `setup`, complete and with sound settings."""
    state = with_class_attributes(duplicate(state))
    if not (isinstance(state.seats, int) and 1 <= state.seats <= MAX_SEATS):
        raise AzeroError(f"a game has from 1 to {MAX_SEATS} seats, not {state.seats!r}")
    teams = list(state.teams) or list(range(state.seats))
    if len(teams) != state.seats:
        raise RulesError(f"teams must give a team for each of the {state.seats} seats")
    if state.goal not in (None, "win", "rank", "points"):
        raise RulesError(f'goal is {state.goal!r}; it must be "win", "rank" or "points"')
    state._teams = tuple(list(dict.fromkeys(teams)).index(team) for team in teams)
    state.teams, state._result = tuple(state.teams), OPEN
    return state


def assigned_attributes(kind: type[State]) -> set[str]:
    """The names of the attributes that the class's methods assign to, after `__init__`."""
    functions = [
        function.__code__
        for base in kind.__mro__
        for name, function in vars(base).items()
        if isinstance(function, types.FunctionType) and name not in ("__init__", "__post_init__")
    ]
    return {
        instruction.argval
        for function in functions
        for code in _nested(function)
        for instruction in dis.get_instructions(code)
        if instruction.opname == "STORE_ATTR"
    }


def _nested(code: types.CodeType) -> Iterator[types.CodeType]:
    yield code
    for inner in code.co_consts:
        if isinstance(inner, types.CodeType):
            yield from _nested(inner)


def _decks(states: list[State]) -> list[frozenset[Any]]:
    parts: dict[int, Any] = {}
    duplicate(states, parts)
    return list({frozenset(part._kinds) for part in parts.values() if isinstance(part, Cards)})


def _is_board(value: object) -> bool:
    return isinstance(value, NumberBoard)


def _sorted(moves: dict[Any, Any]) -> list[Any]:
    """The order of a set of words differs from one process to the next."""
    try:
        return sorted(moves)
    except TypeError:
        return sorted(moves, key=sort_key)


def _random_generators() -> object:
    return random.getstate(), np.random.get_state(legacy=True)[2]  # type: ignore[index]
