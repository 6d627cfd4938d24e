"""Running a `State`'s rules as Python.

`Chance` and `find_mover` are also compiled with the user's rules, so both forms play alike.
"""

import copy
import enum
import functools
import linecache
import sysconfig
import traceback
from collections.abc import Callable, Collection, Iterable, Sequence
from numbers import Integral
from pathlib import Path
from typing import Any, NamedTuple, TypeVar, cast

from azero.errors import AzeroError, RulesError, summary
from azero.game.contract import CHANCE, OVER
from azero.game.rules.fields import Board, Cards, Dice, NumberBoard, sort_key
from azero.game.rules.state import ENDED, OPEN, Move, State

T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., Any])

SETUP = Ellipsis
"""In place of a move: the start of the game."""
MULTIPLIER, MODULUS = 48271, 2**31 - 1
"""Of Park and Miller's random number generator."""
LIBRARY = (str(Path(__file__).parent), sysconfig.get_path("stdlib"), "<frozen")
"""How the paths of files that are not the user's begin."""
_IMMUTABLE = {int, bool, float, str, type(None), range, frozenset}


class Request(NamedTuple):
    """A call of `roll`, `pick` or `draw`, less the options of no weight."""

    options: list[Any]
    weights: list[float]


class Node(NamedTuple):
    """A state of the game as search sees it.

    Where chance is to move, a move is partly played: `state` is the one before `move`, which has
    had these `outcomes` of chance and now makes `request`.
    """

    seat: int
    state: State
    moves: dict[Move, Move]
    """From each legal move, with any lists made into tuples, to the move as `play` takes it."""
    move: Move = None
    outcomes: tuple[int, ...] = ()
    request: Request | None = None


class Chance:
    """Answers the calls of `roll`, `pick` and `draw`: with the given outcomes, then at random.

    An outcome is an index among the options that have weight. The first call that has no outcome
    is noted, and becomes a chance node. The move still runs to its end, because compiled code
    would leak memory if an exception left it.
    """

    def __init__(self, outcomes: Sequence[int] = (), seed: int = 0) -> None:
        self.outcomes, self.known = outcomes, len(outcomes)
        self.calls = 0
        self.stream = 1 + (seed + MULTIPLIER) ** 5 % (MODULUS - 1)
        # Of the call that was noted:
        self.width = 0
        self.is_weighted = False
        self.weights: dict[int, float] = {}

    def uniform(self) -> float:
        self.stream = self.stream * MULTIPLIER % MODULUS
        return self.stream / MODULUS

    def choose(self, options: Collection[Any], weights: Sequence[float] | None = None) -> int:
        """The index of the option that chance takes."""
        is_noted = self.calls == self.known and self.width == 0
        width, total = len(options), float(len(options))
        if weights is not None:
            if len(weights) != width or not all(weight >= 0 for weight in weights):
                raise ValueError("give one weight, of 0 or more, for each option")
            width, total = 0, 0.0
            for weight in weights:
                if weight > 0 and is_noted:
                    self.weights[width] = weight
                width, total = width + (weight > 0), total + weight
        if width == 0:
            raise ValueError("there is nothing to pick or draw")
        if is_noted:
            self.width, self.is_weighted = width, weights is not None
        given = self.outcomes[self.calls] if self.calls < self.known else -1
        self.calls += 1
        remaining = self.uniform() * total
        if weights is None:
            return given if given >= 0 else int(remaining)
        chosen = passed = 0
        for index, weight in enumerate(weights):
            if weight > 0:
                chosen, passed, remaining = index, passed + 1, remaining - weight
                if passed > given if given >= 0 else remaining < 0:
                    break
        return chosen


class PythonChance(Chance):
    """It also keeps the options of the noted call, so that outcomes can be named."""

    request: Request | None = None
    widest = 0

    def choose(self, options: Collection[Any], weights: Sequence[float] | None = None) -> int:
        if isinstance(options, set | frozenset):  # its order differs from process to process
            ordered = sorted(options, key=sort_key)
            return list(options).index(ordered[self.choose(ordered, weights)])
        chosen = super().choose(options, weights)
        self.widest = max(self.widest, len(options))
        if self.width and self.request is None:
            pairs = zip(options, [1] * len(options) if weights is None else weights, strict=True)
            possible = [(option, weight) for option, weight in pairs if weight > 0]
            self.request = Request(*map(list, zip(*possible, strict=True)))
        return chosen


def names_the_line(function: F) -> F:
    """Turn an exception in the user's rules into one line that says where it arose."""

    @functools.wraps(function)
    def call(*arguments: Any, **options: Any) -> Any:
        try:
            return function(*arguments, **options)
        except (AzeroError, MemoryError):
            raise
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            own = [frame for frame in frames if not is_library(frame.filename)]
            where = f"{place(own[-1].filename, own[-1].lineno or 0)}: " if own else ""
            raise RulesError(f"{where}{summary(error)}") from error

    return cast(F, call)


def is_library(file: str) -> bool:
    """Whether a file is of this package or of Python's own. A game may be an installed package."""
    return file.startswith(LIBRARY[0]) or (file.startswith(LIBRARY) and "-packages" not in file)


def place(file: str, line: int) -> str:
    """A line of a file, and its text."""
    text = linecache.getline(file, line).strip()
    return f"{Path(file).name}, line {line}" + (f", `{text}`" if text else "")


def advance(state: State, move: Move, outcomes: tuple[int, ...] = ()) -> Node:
    """The node after a move and the first outcomes of chance in it."""
    after, chance = duplicate(state), PythonChance(outcomes)
    moves = make_move(after, move, chance)
    if chance.request:
        return Node(CHANCE, state, {}, move, outcomes, chance.request)
    return Node(after.turn if moves else OVER, after, moves)


@names_the_line
def make_move(state: State, move: Move, chance: Chance) -> dict[Move, Move]:
    """Change `state` by a whole move. Returns the next legal moves: none if the game is over."""
    moves: dict[Move, Move] = {}

    def has_moves(state: State) -> bool:
        nonlocal moves
        if not isinstance(state.turn, Integral):
            raise RulesError(f"turn is {state.turn!r}; it must be a whole number")
        del state._chance
        moves = list_moves(state)
        state._chance = chance
        return bool(moves)

    state._chance = chance
    returned = state.setup() if move is SETUP else state.play(move)  # type: ignore[func-returns-value]
    if isinstance(returned, State) and returned is not state:
        raise RulesError("play must change the state itself, not return a new one")
    is_open = find_mover(state, has_moves)
    del state._chance
    return moves if is_open else {}


def find_mover(state: State, has_moves: Callable[[State], bool]) -> bool:
    """After a move, call `stuck` until a seat can move. Returns whether the game goes on."""
    for _ in range(state.seats + 1):
        if state._result != OPEN:
            return False
        if not 0 <= state.turn < state.seats:
            raise RulesError(f"turn became {state.turn}, which is no seat; seats count from 0")
        if has_moves(state):
            return state._result == OPEN
        if state._result == OPEN:
            state.stuck()
    state._result = max(state._result, ENDED)  # every seat is stuck
    return False


@names_the_line
def list_moves(state: State) -> dict[Move, Move]:
    """As `Node.moves`."""
    moves = state.moves()
    if isinstance(moves, str) or not isinstance(moves, Iterable):
        raise RulesError(f"moves gave {moves!r}; it must return a list of moves, or yield them")
    moves = list(moves)
    try:
        return dict(zip(moves, moves, strict=True))
    except TypeError:
        return {frozen(move): move for move in moves}


def frozen(move: Move) -> Move:
    """A move with its lists made into tuples."""
    if isinstance(move, list | tuple):
        return tuple(map(frozen, move))
    if not (move is None or isinstance(move, str | enum.Enum) or hasattr(move, "__float__")):
        raise RulesError(f"moves gave {move!r}; a move is a number, a word, or a tuple of them")
    return move


def duplicate(value: T, copies: dict[int, Any] | None = None) -> T:
    """`copy.deepcopy`, several times as fast on what states usually hold."""
    kind: Any = type(value)
    source: Any = value
    twin: Any
    if kind in _IMMUTABLE or (kind is tuple and _is_immutable(source)):
        return value
    copies = {} if copies is None else copies
    if id(value) in copies:
        return cast(T, copies[id(value)])
    if kind is list or kind is Dice:
        twin = copies[id(value)] = list.__new__(kind)
        is_flat = _IMMUTABLE.issuperset(map(type, source))
        twin += source if is_flat else [duplicate(item, copies) for item in source]
    elif kind is dict:
        twin = copies[id(value)] = {key: duplicate(item, copies) for key, item in source.items()}
    elif kind is set:
        twin = copies[id(value)] = set(source)
    elif kind in (Board, NumberBoard, Cards):
        twin = copies[id(value)] = object.__new__(kind)
        name = "_counts" if kind is Cards else "_values"
        twin.__dict__ = source.__dict__ | {name: source.__dict__[name][:]}
    elif isinstance(value, State):
        twin = copies[id(value)] = object.__new__(kind)
        twin.__dict__ = {
            name: item if type(item) in _IMMUTABLE else duplicate(item, copies)
            for name, item in vars(value).items()
        }
    else:
        twin = copy.deepcopy(value, copies)
    return cast(T, twin)


def _is_immutable(items: tuple[Any, ...]) -> bool:
    return all(type(x) in _IMMUTABLE or (type(x) is tuple and _is_immutable(x)) for x in items)
