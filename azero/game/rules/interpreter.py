"""Running a `State`'s rules as Python. The compiled form in `runtime` must play exactly alike."""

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
from azero.game.rules.fields import Board, Cards, Dice, NumberBoard
from azero.game.rules.state import ENDED, OPEN, Move, State

T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., Any])

SETUP = Ellipsis
"""In place of a move: the start of the game."""
_UNCHANGING = {int, bool, float, str, type(None), range, frozenset}
LIBRARY = (str(Path(__file__).parent), *map(sysconfig.get_path, ("stdlib", "purelib")), "<frozen")


class Request(NamedTuple):
    """A call of `roll`, `pick` or `draw`, less the options of no weight."""

    options: list[Any]
    weights: list[float]


class Node(NamedTuple):
    """A state of the game as search sees it. Where chance is to move, it is part way through
    a move: `state` is the one before `move`, whose `request` follows these `outcomes`."""

    seat: int
    state: State
    moves: dict[Move, Move]
    """The legal moves as `play` takes them, by the same with any lists made into tuples."""
    move: Move = None
    outcomes: tuple[int, ...] = ()
    request: Request | None = None


class Chance:
    """Answers the calls of one move: first with the given outcomes, and then at random.

    The first call without an outcome is noted as a request. The move still runs to its end, since
    compiled code cannot be left by an exception without losing memory.
    """

    def __init__(self, outcomes: Sequence[int] = (), seed: int = 0) -> None:
        self._outcomes, self._stream = outcomes, seed
        self.calls = self.widest = 0
        self.request: Request | None = None

    def uniform(self) -> float:
        """Knuth's linear congruential generator, which is the same in every release."""
        self._stream = (self._stream * 6364136223846793005 + 1442695040888963407) % 2**64
        return (self._stream >> 11) / 2**53

    def choose(self, options: Collection[Any], weights: Sequence[float] | None) -> int:
        if isinstance(options, set | frozenset):
            raise TypeError("a set has no fixed order; pick from sorted(...) of it")
        weights = [1] * len(options) if weights is None else weights
        if len(weights) != len(options) or not all(weight >= 0 for weight in weights):
            raise ValueError("give one weight, of 0 or more, for each option")
        if not (possible := [index for index, weight in enumerate(weights) if weight]):
            raise ValueError("there is nothing to pick or draw")
        self.calls, self.widest = self.calls + 1, max(self.widest, len(possible))
        if self.calls <= len(self._outcomes):
            return possible[self._outcomes[self.calls - 1]]
        if self.request is None:
            listed = list(options)
            self.request = Request([listed[i] for i in possible], [weights[i] for i in possible])
        remaining = self.uniform() * sum(weights)
        for index in possible:
            if (remaining := remaining - weights[index]) < 0:
                break
        return index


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
            own = [frame for frame in frames if not frame.filename.startswith(LIBRARY)]
            where = f"{place(own[-1].filename, own[-1].lineno or 0)}: " if own else ""
            raise RulesError(f"{where}{summary(error)}") from error

    return cast(F, call)


def place(file: str, line: int) -> str:
    """A line of a file, and its text."""
    text = linecache.getline(file, line).strip()
    return f"{Path(file).name}, line {line}" + f", `{text}`" * bool(text)


def advance(state: State, move: Move, outcomes: tuple[int, ...] = ()) -> Node:
    """The node after a move and the first outcomes of chance in it."""
    after, chance = duplicate(state), Chance(outcomes)
    moves = make_move(after, move, chance)
    if chance.request:
        return Node(CHANCE, state, {}, move, outcomes, chance.request)
    return Node(after.turn if moves else OVER, after, moves)


@names_the_line
def make_move(state: State, move: Move, chance: Chance) -> dict[Move, Move]:
    """Change `state` by a whole move. Returns the next legal moves: none if the game is over."""
    rules = type(state)  # an attribute of the state may have the name of a rule
    state._chance = chance
    returned = rules.setup(state) if move is SETUP else rules.play(state, move)  # type: ignore[func-returns-value]
    if isinstance(returned, State) and returned is not state:
        raise RulesError("play must change the state itself, not return a new one")
    for _ in range(state.seats + 1):
        del state._chance
        if state._result != OPEN:
            return {}
        if not (isinstance(state.turn, Integral) and 0 <= state.turn < state.seats):
            raise RulesError(
                f"after the move {move!r}, turn is {state.turn!r}; "
                f"it must be a seat from 0 to {state.seats - 1}"
            )
        if (moves := list_moves(state)) and state._result == OPEN:
            return moves
        state._chance = chance
        if state._result == OPEN:
            rules.stuck(state)
    del state._chance
    state._result = max(state._result, ENDED)  # every seat is stuck
    return {}


@names_the_line
def list_moves(state: State) -> dict[Move, Move]:
    moves = type(state).moves(state)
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
    if kind in _UNCHANGING or (kind is tuple and _is_constant(source)):
        return value
    copies = {} if copies is None else copies
    if id(value) in copies:
        return cast(T, copies[id(value)])
    if kind is list or kind is Dice:
        twin = copies[id(value)] = list.__new__(kind)
        is_flat = _UNCHANGING.issuperset(map(type, source))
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
            name: item if type(item) in _UNCHANGING else duplicate(item, copies)
            for name, item in vars(value).items()
        }
    else:
        twin = copy.deepcopy(value, copies)
    return cast(T, twin)


def _is_constant(items: tuple[Any, ...]) -> bool:
    try:
        hash(items)
    except TypeError:
        return False
    return not items or not hasattr(items[0], "__dict__")
