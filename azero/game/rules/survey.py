"""What random games show about a `State`'s rules. All that azero derives comes from this.

The games are the same on every machine and in every release, since checkpoints depend on them.
"""

import dis
import inspect
import itertools
import random
import types
from collections.abc import Iterator
from typing import Any

import numpy as np

from azero.errors import AzeroError, RulesError
from azero.game.contract import MAX_SEATS
from azero.game.rules.fields import Board, Cards, NumberBoard, sort_key
from azero.game.rules.interpreter import (
    SETUP,
    Node,
    PythonChance,
    duplicate,
    frozen,
    list_moves,
    make_move,
    names_the_line,
)
from azero.game.rules.layout import Hints, Layout, Object, infer
from azero.game.rules.state import OPEN, State

POSITIONS, MOVES_LISTED, FEWEST_GAMES = 2000, 100_000, 3
"""New games begin until there are this many positions, or their legal moves add up to this."""
LONGEST_GAME, POSITIONS_RELISTED = 1000, 100
SETTINGS = [name for name in State.__annotations__ if name != "turn"]
"""The attributes that describe the game, and are not part of its state."""
_RULES = ("moves", "play", "setup", "stuck")
_RESIZING = ("append", "extend", "insert", "pop", "remove")


class Survey:
    def __init__(self, start: State) -> None:
        self.start = start
        self.games: list[list[Node]] = []
        """The positions of each game in which a seat was to move."""
        self.positions: list[Node] = []
        self.ends: list[State] = []
        self.longest = 0
        """The most actions in a game, outcomes of chance among them."""
        self.widest_chance = self.most_chances = 0
        """The most options of one `roll`, `pick` or `draw`, and the most of those in one move."""
        self._play_games()
        self.moves = {frozen(move) for node in self.positions for move in node.moves}
        self.states = [node.state for node in self.positions] + self.ends
        hints = _hints(type(start), self.ends)
        layout = infer(self.states, "self", hints)
        if not isinstance(layout, Object):
            raise RulesError(f"{type(start).__name__} must not be a list, a dict or the like")
        self.layout = layout
        self._require_moves_to_change_nothing()
        first = vars(self.states[0])
        boards = [name for name, value in first.items() if isinstance(value, NumberBoard)]
        boards.sort(key=lambda name: (-len(first[name].cells), not isinstance(first[name], Board)))
        self.board_name = boards[0] if boards else ""
        """The attribute that is drawn as the grid: the largest board."""
        self.board: NumberBoard | None = first.get(self.board_name)
        self.changing = {
            name
            for name, part in layout.fields.items()
            if name in hints.assigned or name in boards or _varies(name, part, self.states)
        }
        """The attributes that are part of the game's state, and not only tables."""

    def _require_moves_to_change_nothing(self) -> None:
        for node in self.positions[:: 1 + len(self.positions) // POSITIONS_RELISTED]:
            list_moves(after := duplicate(node.state))
            if self.layout.write(after) != self.layout.write(node.state):
                raise RulesError("moves changes the state; only setup, play and stuck may do that")

    def _play_games(self) -> None:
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
        if self.start.seats > 1 and len({node.seat for node in self.positions}) == 1:
            raise RulesError("only one seat ever moves; call self.next_turn(), or set seats = 1")

    def _play(self, seed: int) -> list[Node]:
        chance, state, move = PythonChance(seed=seed), self.start, SETUP
        game: list[Node] = []
        while True:
            state, calls = duplicate(state), chance.calls
            moves = make_move(state, move, chance)
            self.most_chances = max(self.most_chances, chance.calls - calls)
            if not moves or len(game) == min(LONGEST_GAME, self.start.max_moves or LONGEST_GAME):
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
    state, generators = _with_class_attributes(object.__new__(kind)), _random_generators()
    kind.__init__(state, **options)
    if _random_generators() != generators:
        raise RulesError("__init__ uses random; shuffle and deal in setup, with self.draw")
    return state


def checked_start(state: State) -> State:
    """A copy of the state before `setup`, complete and with sound settings."""
    state = _with_class_attributes(duplicate(state))
    if not (isinstance(state.seats, int) and 1 <= state.seats <= MAX_SEATS):
        raise AzeroError(f"a game has from 1 to {MAX_SEATS} seats, not {state.seats!r}")
    teams = list(state.teams) or list(range(state.seats))
    if len(teams) != state.seats:
        raise RulesError(f"teams must give a team for each of the {state.seats} seats")
    if state.plays_for not in (None, "win", "rank", "points"):
        raise RulesError(f'plays_for is {state.plays_for!r}, not "win", "rank" or "points"')
    for name in _RULES:
        if not callable(getattr(state, name)):
            raise RulesError(f"the attribute self.{name} hides the method {name}; rename it")
    state._teams = tuple(list(dict.fromkeys(teams)).index(team) for team in teams)
    state.teams, state._result = tuple(state.teams), OPEN
    return state


def _with_class_attributes(state: State) -> State:
    """So that `board = Board(6, 7)` in the class gives each state a board of its own."""
    for name in dir(kind := type(state)):
        value = inspect.getattr_static(kind, name)
        is_data = not (name.startswith("__") or callable(value) or hasattr(value, "__get__"))
        if is_data and name not in vars(state) and name != "_chance":
            setattr(state, name, duplicate(value))
    return state


def _hints(kind: type[State], ends: list[State]) -> Hints:
    parts: dict[int, Any] = {}
    duplicate(ends, parts)  # which finds every object in them
    decks = {frozenset(part._kinds) for part in parts.values() if isinstance(part, Cards)}
    steps = [step for code in _rules_of(kind) for step in dis.get_instructions(code)]
    assigned = {step.argval for step in steps if step.opname == "STORE_ATTR"}
    resized = {
        step.argval
        for step, following in itertools.pairwise(steps)
        if step.opname == "LOAD_ATTR" and following.argval in _RESIZING
    }
    return Hints(assigned, resized, list(decks))


def _rules_of(kind: type[State]) -> Iterator[types.CodeType]:
    """The code of the methods that run after `__init__`, and of the functions inside them."""
    codes = [
        function.__code__
        for base in kind.__mro__
        for name, function in vars(base).items()
        if isinstance(function, types.FunctionType) and name not in ("__init__", "__post_init__")
    ]
    for code in codes:
        codes += [inner for inner in code.co_consts if isinstance(inner, types.CodeType)]
        yield code


def _varies(name: str, layout: Layout, states: list[State]) -> bool:
    rows = (layout.write(vars(state)[name]) for state in states if name in vars(state))
    first = next(rows)
    return any(row != first for row in rows)


def _sorted(moves: dict[Any, Any]) -> list[Any]:
    """So that the games do not depend on the order in which the rules list the moves."""
    try:
        return sorted(moves)
    except TypeError:
        return sorted(moves, key=sort_key)


def _random_generators() -> object:
    return random.getstate(), np.random.get_state(legacy=True)[2]  # type: ignore[index]
