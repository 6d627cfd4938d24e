"""`State`: the one class that the author of a rules-only game writes."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any, Literal, TypeVar

from azero.errors import RulesError
from azero.game.rules.fields import Cards
from azero.game.watchdog import watch

Option = TypeVar("Option")
Move = Any
"""A number, a word, or a tuple or list of moves."""

OPEN, ENDED = -2, -1
"""In `State._result`, which is otherwise the set of winners, with a bit for each seat."""


class _NoChance:
    def choose(self, *_: object) -> int:
        raise ValueError("roll, pick and draw belong in setup, play or stuck")


class State:
    """A game as its rules alone: the attributes are the state, and `play` changes them.

    Make the attributes in `__init__`, whose keyword arguments are the game's parameters. Define
    `moves` and `play`, and any of these: `setup`, `stuck`, `points(seat)`, `features()`,
    `cell_features(cell)`, `move_name(move)` and `describe()`.
    """

    turn: int = 0
    """The seat to move."""
    seats: int = 2
    teams: Sequence[int] = ()
    """The team of each seat. By default each seat plays for itself."""
    plays_for: Literal["win", "rank", "points"] | None = None
    """What `points` are for: to have the most, to be placed high, or for their own sake.

    By default it is "points" where all seats are on one team, and otherwise "win".
    """

    # Azero works these out, unless they are set.
    max_moves: int | None = None
    """A game still open after this many moves is cut off; with dice or cards, somewhat later."""
    max_choices: int | None = None
    """Room for this many legal moves, or outcomes of chance, at once."""
    symmetric: bool = True
    """Whether to look for symmetries of the board."""
    lookahead: bool | None = None
    """Whether the network is shown what each move would do to the board."""
    compiled: bool = True
    """False runs the rules as Python, for a debugger or `print`."""

    _result: int = OPEN
    _teams: tuple[int, ...]
    """The team of each seat, numbered from 0."""
    _chance: Any = _NoChance()
    """An `interpreter.Chance`, while a move is being played."""

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        watch(cls)

    def moves(self) -> Iterable[Move]:
        """Return or yield the legal moves of the seat whose `turn` it is."""
        raise RulesError(f"{type(self).__name__} must define moves(self)")

    def play(self, move: Move) -> None:
        """Make a move: change the attributes, and pass the turn or end the game."""
        raise RulesError(f"{type(self).__name__} must define play(self, move)")

    def setup(self) -> None:
        """Runs at the start of each game. Unlike `__init__`, it may roll dice and deal cards."""

    def stuck(self) -> None:
        """Runs when the seat to move has no move. By default the game ends, as by `end`."""
        self._result = ENDED

    def next_turn(self) -> None:
        """Pass the turn to the next seat."""
        self.turn = self.turn + 1 if self.turn + 1 < self.seats else 0

    def win(self, seat: int) -> None:
        """End the game: this seat and its team win. Call it again for a shared win."""
        self._result = max(self._result, 0) | self._team_of(seat)

    def lose(self, seat: int) -> None:
        """End the game: this seat and its team lose, and all others win."""
        winners = self._result if self._result >= 0 else (1 << self.seats) - 1
        self._result = winners & ~self._team_of(seat)

    def end(self) -> None:
        """End the game. Unless somebody has won, `points` decide it; without any, it is a draw."""
        self._result = max(self._result, ENDED)

    def roll(self, sides: int = 6) -> int:
        """Roll a die: a number from 1 to `sides`."""
        return 1 + int(self._chance.choose(range(1, sides + 1)))

    def pick(self, options: Collection[Option], weights: Sequence[float] | None = None) -> Option:
        """One of `options` at random: all equally likely, or in proportion to `weights`."""
        chosen = self._chance.choose(options, weights)
        return next(option for index, option in enumerate(options) if index == chosen)

    def draw(self, cards: Cards) -> Any:
        """Take a card at random out of `cards`, as from the top of a shuffled deck."""
        index = self._chance.choose(cards._kinds, cards._counts)
        cards._counts[index] -= 1
        return cards._kinds[index]

    def _team_of(self, seat: int) -> int:
        """A bit for each seat of the team."""
        if not 0 <= seat < self.seats:
            raise IndexError(f"there is no seat {seat}; seats are counted from 0")
        teams = self._teams
        return sum(1 << other for other in range(self.seats) if teams[other] == teams[seat])
