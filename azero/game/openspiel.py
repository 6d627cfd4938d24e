"""OpenSpiel's sequential games of perfect information, under our game contract."""

import contextlib
import importlib
import random
import re
import threading
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from azero.errors import AzeroError, summary, unknown
from azero.game.contract import BEST, CHANCE, MAX_MOVES, OVER, WORST, Game
from azero.jit import Array
from azero.specs import convert_text, format_spec, parse_spec

OPENSPIEL = "openspiel"
_SEATS = {-1: CHANCE, -4: OVER}  # by OpenSpiel's numbers for them


class OpenSpielGame(Game[Any]):
    """`NAME` or `NAME,key=value`: one of OpenSpiel's games, with its parameters."""

    def __init__(self, text: str) -> None:
        try:
            pyspiel = importlib.import_module("pyspiel")
        except ImportError:
            raise AzeroError("OpenSpiel is not installed; run pip install open_spiel") from None
        name, _, rest = text.partition(",")
        self.name = f"{OPENSPIEL}:{(name := name.strip().lower())}"
        kinds = {kind.short_name: kind for kind in pyspiel.registered_games()}
        if name not in kinds:
            raise unknown("OpenSpiel game", name, kinds)
        given = _parameters(name, kinds[name], parse_spec(f"{name}:{rest}")[1])
        self.options = given
        try:
            self._game = game = pyspiel.load_game(name, given)
            self.options = _without_defaults(pyspiel, kinds[name], given)
            if reason := _why_unplayable(game):
                raise AzeroError(f"{self.spec} cannot be played here: {reason}")
            self._lowest, self._highest = game.min_utility(), game.max_utility()
            shape = tuple(game.observation_tensor_shape())
            game.new_initial_state()
        except RuntimeError as error:
            raise AzeroError(f"OpenSpiel refuses {self.spec}: {summary(error)}") from error
        self.seats = game.num_players()
        self.actions = max(game.num_distinct_actions(), game.max_chance_outcomes())
        self.max_moves = min(game.max_history_length(), MAX_MOVES)
        # Many games show every seat the same board, so the seat to move gets planes of its own.
        self._tensor_size = int(np.prod(shape))
        shape = shape if len(shape) == 3 else (self._tensor_size,)
        self.observation_shape = (shape[0] + self.seats, *shape[1:])
        self._blanks = np.zeros((self.seats, *self.observation_shape), np.float32)
        for seat in range(self.seats):
            self._blanks[seat, shape[0] + seat] = 1
        self._per_thread = threading.local()
        """Each thread's own `observer`, which holds the last observation that it made."""
        self._named: tuple[Any, dict[int, str]] = (None, {})
        """The last state whose actions were named, and their names."""

    def __reduce__(self) -> tuple[object, ...]:
        return OpenSpielGame, (self.spec.partition(":")[2],)

    @property
    def spec(self) -> str:
        return self.name + format_spec("", self.options).replace(":", ",", 1)

    def initial(self) -> Any:
        return self._game.new_initial_state()

    def to_move(self, state: Any) -> int:
        player: int = state.current_player()
        return _SEATS.get(player, player)

    def legal(self, state: Any) -> Sequence[int]:
        actions: list[int] = state.legal_actions()
        return actions

    def play(self, state: Any, action: int) -> Any:
        return state.child(action)

    def outcome(self, state: Any) -> list[float]:
        """OpenSpiel's returns, scaled from the game's own range to that from -1 to 1."""
        span = (self._highest - self._lowest) or 1
        stretched = (2 * (value - self._lowest) / span - 1 for value in state.returns())
        return [min(max(value, WORST), BEST) for value in stretched]

    def observe(self, state: Any) -> Array:
        seat = state.current_player()
        if (observer := getattr(self._per_thread, "observer", None)) is None:
            module = importlib.import_module("open_spiel.python.observation")
            observer = self._per_thread.observer = module.make_observation(self._game)
        observer.set_from(state, seat)
        observation: Array = self._blanks[seat].copy()
        observation.ravel()[: self._tensor_size] = observer.tensor
        return observation

    def chances(self, state: Any) -> list[float]:
        probabilities = dict(state.chance_outcomes())
        return [probabilities[action] for action in state.legal_actions()]

    def playout(self, state: Any, seed: int) -> Any:
        """It changes one copy of the state, where `play` makes a copy for each move."""
        state, rng = state.clone(), random.Random(seed)
        while actions := state.legal_actions():
            if state.is_chance_node():
                state.apply_action(rng.choices(actions, self.chances(state))[0])
            else:
                state.apply_action(actions[int(rng.random() * len(actions))])
        return state

    def action_name(self, state: Any, action: int) -> str:
        """OpenSpiel's name as one word, with the action's number if the name is not unique."""
        named_state, names = self._named  # read once, since another thread may replace it
        if named_state is not state:
            words = {a: _one_word(state.action_to_string(a)) for a in state.legal_actions()}
            uses = Counter(words.values())
            names = {a: w if w and uses[w] == 1 else f"{w}@{a}" for a, w in words.items()}
            self._named = state, names
        return names[action]

    def describe(self, state: Any) -> str:
        return str(state).rstrip()


def _one_word(name: str) -> str:
    return re.sub(r"[\s,;]+", "_", name.strip())


def _parameters(name: str, kind: Any, text: dict[str, str]) -> dict[str, Any]:
    """The parameters, converted from text to the types of their defaults."""
    defaults = {key.lower(): (key, value) for key, value in kind.parameter_specification.items()}
    parameters = {}
    for written, value in sorted(text.items()):
        if written not in defaults:
            raise unknown(f"option of {name}", written, defaults)
        key, default = defaults[written]
        parameters[key] = convert_text(f"{name},{key}", type(default), value)
    return parameters


def _without_defaults(pyspiel: Any, kind: Any, given: dict[str, Any]) -> dict[str, Any]:
    """Leave out each parameter that makes no difference, so that one game has one spec.

    The listed default does not always apply: that of Hex's `num_rows` follows `board_size`.
    """
    kept, in_effect = dict(given), pyspiel.load_game(kind.short_name, given).get_parameters()
    for key, value in given.items():
        if value == kind.parameter_specification[key]:
            others = {other: kept[other] for other in kept if other != key}
            with contextlib.suppress(RuntimeError):
                if pyspiel.load_game(kind.short_name, others).get_parameters() == in_effect:
                    kept = others
    return kept


def _why_unplayable(game: Any) -> str | None:
    kind = game.get_type()
    if kind.dynamics.name != "SEQUENTIAL":
        return "its players do not move in turn"
    if kind.information.name != "PERFECT_INFORMATION":
        return "it has hidden information"
    if kind.chance_mode.name == "SAMPLED_STOCHASTIC":
        return "it does not tell the probabilities of its chance moves"
    if not kind.provides_observation_tensor:
        return "it gives no observation tensor for a network to read"
    return None
