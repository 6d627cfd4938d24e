"""The game contract: what azero needs to know about a game, and all that it knows."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path
from types import MappingProxyType
from typing import Any, Generic, Literal, NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from azero.errors import AzeroError
from azero.game.grid import Grid, Symmetry
from azero.game.watchdog import watch
from azero.jit.faults import is_own_module
from azero.specs import format_spec

State = TypeVar("State")

CHANCE = -1
"""In place of a seat: the next action is drawn at random."""
OVER = -2
"""In place of a seat: the game has ended."""
EMPTY = -1
"""In place of a seat: nobody holds this cell."""

MAX_SEATS = 8
MAX_ACTIONS = 1_000_000
MAX_MOVES = 1_000_000
MAX_INPUTS = 10_000_000
MAX_KOMI = 10**9
"""Far more than any board has points, so a larger komi would change no result."""
BEST, WORST = 1.0, -1.0
"""The range of a seat's outcome. A draw is 0."""

MARKS = "XOYZABCD"
"""How the seats are written on a board."""
PASS = "pass"
"""The name of a move that a record may leave out, where it is the only legal one."""

BoardStyle = Literal["marks", "stones", "discs", "rack", "edges"]


class Pile(NamedTuple):
    """A number for the browser to draw: a pit of seeds or, with a `goal`, a bar that fills."""

    label: str
    amount: int
    row: int
    column: int = 0
    rows: int = 1
    """How many rows it spans."""
    seat: int = EMPTY
    """Whose colour it has."""
    action: int | None = None
    """What a click on it plays, where that is legal."""
    goal: int | None = None


class Item(NamedTuple):
    """Something to draw beside the board: a counter, a hand of cards, some dice, or text."""

    label: str
    kind: Literal["counter", "cards", "dice", "text"]
    values: tuple[str, ...]
    """The number or the text; or the name of each card, or the face of each die."""
    seat: int = EMPTY
    """Whose it is."""
    actions: tuple[int | None, ...] = ()
    """For each value, the legal action that a click on it plays. Empty where there are none."""


class Game(ABC, Generic[State]):
    """A turn-based game of perfect information, as pure functions of a state.

    A state is any Python object, and is never changed once made. Actions are integers from 0.
    Rules written here run as ordinary Python; `CompiledGame` is the same contract for Numba.
    Parameters such as the board size are keyword arguments of `__init__`, with defaults.
    """

    seats: int = 2
    """The number of players, from 1 to 8."""
    actions: int
    """Every action and every outcome of chance is below this. Few need be legal at once."""
    max_moves: int
    """A game that has not ended after this many actions is cut off, and scored by `outcome`."""
    observation_shape: tuple[int, ...]
    """The shape of the network's input. Convolutions need (planes, rows, columns)."""
    pattern_planes: int | None = None
    """`td-search` and `dyna2` read this many planes, from the first; by default, all."""
    grid: Grid | None = None
    """The board, if there is one. A game with a grid also defines `cells`."""
    board_style: BoardStyle = "marks"
    """How the browser draws the grid."""
    komi: float | None = None
    """In Go and games like it: the points given to the second seat. GTP and SGF pass it on."""
    maximises_points: bool = False
    """Whether seats play for their `seat_points`, not only to win. Reports then show points."""
    seat_teams: tuple[int, ...] = ()
    """The team of each seat, counted from 0. Empty where each seat plays for itself."""
    derives_symmetries: bool = False
    """Whether `symmetries` come from turning states and testing the rules on them. Such a symmetry
    need not keep the initial state or the outcomes of chance, so `check` cannot replay it."""
    loose_options: tuple[str, ...] = ()
    """The parameters that may differ from those that a network was trained with."""
    # `load_game` sets the next three.
    name: str = ""
    source: Path | None = None
    """The user's file that defines the game."""
    options: Mapping[str, object] = MappingProxyType({})
    """The parameters that differ from their defaults."""

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        watch(cls)

    @abstractmethod
    def initial(self) -> State:
        """The state in which every game starts."""

    @abstractmethod
    def to_move(self, state: State) -> int:
        """The seat to move, counted from 0, or `CHANCE` or `OVER`."""

    @abstractmethod
    def legal(self, state: State) -> Sequence[int]:
        """The actions open to the seat to move, or the outcomes open to chance. Never empty."""

    @abstractmethod
    def play(self, state: State, action: int) -> State:
        """The state that follows a legal action."""

    @abstractmethod
    def outcome(self, state: State) -> Sequence[float]:
        """Each seat's final value, from -1 to 1, in a game that is over or has been cut off."""

    @abstractmethod
    def observe(self, state: State) -> ArrayLike:
        """The network's input, from the view of the seat to move."""

    # Optional rules

    def chances(self, state: State) -> Sequence[float]:
        """Where chance is to move, the probability of each outcome in `legal`, in that order."""
        count = len(self.legal(state))
        return [1 / count] * count

    def winning_action(self, state: State) -> int:
        """An action that ends the game at once with the value 1 for its player, or else -1.

        Search finds these anyway. Where the rules can tell cheaply, it saves evaluations.
        """
        return -1

    def playout(self, state: State, seed: int) -> State:
        """The end of a random game from `state`, where the game has a faster or wiser way.

        Only its `outcome` is used.
        """
        raise NotImplementedError

    def ownership(self, state: State) -> ArrayLike:
        """At the end of a game, for each seat, a plane like the first of its observation: 1 where
        the seat has won the cell, -1 where another has, and 0 elsewhere.

        Predicting this teaches a network far more from each game than the outcome does. Early in
        training, the seats also play for a greater share of the cells.
        """
        raise NotImplementedError

    def is_sampled(self, state: State) -> bool:
        """Whether `legal` gives only some of the actions, so that trying all proves nothing."""
        return False

    def position_key(self, state: State) -> int:
        """A 64-bit signed integer that stands for the state in the `history` of `forbids`."""
        raise NotImplementedError

    def forbids(self, state: State, action: int, history: Sequence[int]) -> bool:
        """Whether earlier positions ban an action in `legal`, as under superko.

        `history` has the `position_key` of every state so far, this one last.
        """
        return False

    def key(self, state: State) -> int:
        """A hash of the state for tables: equal for states that play alike."""
        seat = self.to_move(state)
        return hash((seat, np.asarray(self.observe(state), np.float32).tobytes()))

    def symmetries(self) -> Sequence[Symmetry]:
        """Ways to turn the game into itself, other than the identity. Training uses them."""
        return ()

    def defines(self, rule: str) -> bool:
        """Whether this game has its own version of the named method."""
        return getattr(type(self), rule) is not getattr(Game, rule)

    # Notation and drawing

    def action_name(self, state: State, action: int) -> str:
        """How people write a legal action, or an outcome of chance, as one word."""
        return str(action)

    def cells(self, state: State) -> Sequence[int]:
        """The seat that holds each cell of the grid, or `EMPTY`, row by row from the top."""
        raise NotImplementedError

    def cell_of(self, state: State, action: int) -> int | None:
        """The cell of the grid that a legal action is played on, if any."""
        return None

    def drawn_labels(self, state: State) -> Sequence[str]:
        """For each cell, a short text to draw on it: a kind of piece, a number, or nothing.

        It takes the colour of the seat in `cells`. Empty where no cell needs one.
        """
        return ()

    def drawn_path(self, state: State, action: int) -> Sequence[int]:
        """The cells to click for a legal action, in order: from, any stops, and to."""
        cell = self.cell_of(state, action)
        return () if cell is None else (cell,)

    def drawn_items(self, state: State) -> Sequence[Item]:
        """The counters, cards and dice to draw beside the grid, or in place of `describe`."""
        return ()

    def arrange(self, cells: Sequence[int], seat: int) -> State:
        """The state with these `cells` and `seat` to move, however it might have come about."""
        raise AzeroError(f"{self.spec} cannot set up a board; give the moves instead")

    def describe(self, state: State) -> str:
        """The state as text, for a game without a grid."""
        return str(state)

    def piles(self, state: State) -> Sequence[Pile]:
        """For a game without a grid: what the browser draws in place of `describe`."""
        return ()

    def lead(self, state: State) -> float | None:
        """In a game of points for two: how far the first seat is ahead, were it to end here."""
        return None

    def seat_points(self, state: State) -> Sequence[float] | None:
        """In a game that counts points: those of each seat, were it to end here."""
        return None

    def points_at(self, value: float) -> float | None:
        """Where seats play for points: the final points whose outcome is `value`."""
        return None

    def highlighted_cells(self, state: State) -> Sequence[int]:
        """Once the game is over: the cells that decided it, such as a winning line."""
        return ()

    @property
    def defining_class(self) -> type:
        """The class whose keyword arguments are the game's parameters."""
        return type(self)

    @property
    def spec(self) -> str:
        """The game's name and parameters, as `load_game` takes them."""
        return format_spec(self.name or self.defining_class.__name__.lower(), self.options)

    def __repr__(self) -> str:
        return f"<Game {self.spec}>"


class Sizes(NamedTuple):
    """What a network needs to know about a game."""

    observation_shape: tuple[int, ...]
    actions: int
    seats: int

    @classmethod
    def of(cls, game: Game[State]) -> "Sizes":
        return cls(tuple(game.observation_shape), game.actions, game.seats)

    @property
    def cells(self) -> int:
        """The number of cells in one plane of the observation."""
        return math.prod(self.observation_shape[1:])


def is_built_in(game: Game[State]) -> bool:
    """Whether azero wrote all of a game's rules, so that they need no checks."""
    return is_own_module(game.defining_class.__module__)


def owned_cells(game: Game[State]) -> int:
    """The size of one seat's `ownership`, or 0 if the game has none."""
    return Sizes.of(game).cells if game.defines("ownership") else 0
