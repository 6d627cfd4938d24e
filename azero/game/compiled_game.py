"""The game contract for rules that Numba compiles."""

import functools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numba
import numpy as np
from numba import types
from numba.extending import is_jitted

from azero.errors import RulesError
from azero.game.contract import Game, is_built_in
from azero.jit import Array, checked
from azero.jit.internals import NumbaError, address_of


class Rules(NamedTuple):
    """The methods of `Game` that search calls, as `@compiled` functions.

    Each takes the state and the game's `params` first. None returns an array: `play` and
    `playout` change the state in place, and the others fill the array that they are given.
    """

    to_move: Callable[[Array, Array], int]
    legal: Callable[[Array, Array, Array], int]
    """Writes the actions at the start of the array, and returns how many there are."""
    play: Callable[[Array, Array, int], None]
    outcome: Callable[[Array, Array, Array], None]
    """Writes each seat's value into an array of zeros."""
    observe: Callable[[Array, Array, Array], None]
    """Writes the flattened observation into an array of zeros."""
    chances: Callable[[Array, Array, Array], None] | None = None
    winning_action: Callable[[Array, Array], int] | None = None
    playout: Callable[[Array, Array, Array], None] | None = None
    """Takes a random stream, for `azero.game.below`."""
    position_key: Callable[[Array, Array], int] | None = None
    forbids: Callable[[Array, Array, int, Array], bool] | None = None
    ownership: Callable[[Array, Array, Array], None] | None = None
    """Writes one seat's plane after another into an array of zeros."""


# The result of each rule, then its arguments after the state and the parameters.
_TYPES = {
    "to_move": (types.int64,),
    "legal": (types.int64, types.int32[::1]),
    "play": (types.none, types.int64),
    "outcome": (types.none, types.float64[::1]),
    "observe": (types.none, types.float32[::1]),
    "chances": (types.none, types.float64[::1]),
    "winning_action": (types.int64,),
    "playout": (types.none, types.uint64[::1]),
    "position_key": (types.int64,),
    "forbids": (types.boolean, types.int64, types.int64[::1]),
    "ownership": (types.none, types.float32[::1]),
}

_NOT_PICKLED = ("addresses", "_rules")

# What to do about a compile error, by words in Numba's message.
_REMEDIES = {
    "Cannot determine Numba type of <class 'function'>": "decorate that helper with @compiled",
    "Untyped global name": "a constant must be a number, a tuple or a numpy array",
    "reflected list": "make that constant a tuple or a numpy array",
    "No conversion from none": "it must return a number on every path",
    "with 3 indices": "its arrays are flat, so give one index",
    "with 2 indices": "its arrays are flat, so give one index",
}


class CompiledGame(Game[Array]):
    """A game whose state is a small, flat array of a fixed length, of any numeric type."""

    rules: Rules
    params: Array = np.zeros(0, np.int64)
    """Whatever the rules need that play does not change, as `int64`: sizes, variants, tables."""
    checks_own_bounds = False
    """True for a rules-only game: azero wrote its `rules`, and the user's code that they call is
    already compiled with checks."""

    @functools.cached_property
    def addresses(self) -> dict[str, int]:
        """The address of each rule's machine code. The rules are compiled on first use of this."""
        state, params = self.initial(), self.params
        if not (isinstance(state, np.ndarray) and state.ndim == 1 and state.dtype.kind in "iufb"):
            raise RulesError("initial() of a compiled game must return a flat array of numbers")
        if numba.typeof(params) != types.int64[::1]:
            raise RulesError("params must be a flat array of int64")
        state_type = numba.from_dtype(state.dtype)[::1]
        return {name: _compile_rule(name, rule, state_type) for name, rule in self._rules.items()}

    @functools.cached_property
    def _rules(self) -> dict[str, Any]:
        """The rules that the game defines. In a user's game all get bounds checks, even those that
        it imports from a built-in game."""
        rules = {name: rule for name, rule in self.rules._asdict().items() if rule is not None}
        for name, rule in rules.items():
            if not is_jitted(rule):
                raise RulesError(f"the rule {name} is not compiled; decorate it with @compiled")
        if is_built_in(self) or self.checks_own_bounds:
            return rules
        return {name: checked(rule) for name, rule in rules.items()}

    def __getstate__(self) -> dict[str, object]:
        """Addresses mean nothing in another process."""
        return {name: value for name, value in vars(self).items() if name not in _NOT_PICKLED}

    def defines(self, rule: str) -> bool:
        if rule in Rules._fields:
            return getattr(self.rules, rule) is not None
        return super().defines(rule)

    def to_move(self, state: Array) -> int:
        return int(self._call("to_move", state))

    def legal(self, state: Array) -> list[int]:
        actions = np.zeros(self.actions, np.int32)
        count = self._call("legal", state, actions)
        if not 0 <= count <= self.actions:
            raise RulesError(f"legal returned {count}; it must return the number of actions")
        return list(actions[:count].tolist())

    def play(self, state: Array, action: int) -> Array:
        following = state.copy()
        self._call("play", following, int(action))
        return following

    def outcome(self, state: Array) -> list[float]:
        values = np.zeros(self.seats)
        self._call("outcome", state, values)
        return list(values.tolist())

    def observe(self, state: Array) -> Array:
        observation = np.zeros(self.observation_shape, np.float32)
        self._call("observe", state, observation.reshape(-1))
        return observation

    def chances(self, state: Array) -> Sequence[float]:
        if not self.defines("chances"):
            return super().chances(state)
        probabilities = np.zeros(len(self.legal(state)))
        self._call("chances", state, probabilities)
        return list(probabilities.tolist())

    def winning_action(self, state: Array) -> int:
        return int(self._call("winning_action", state)) if self.defines("winning_action") else -1

    def playout(self, state: Array, seed: int) -> Array:
        end = state.copy()
        self._call("playout", end, np.array([seed], np.uint64))
        return end

    def ownership(self, state: Array) -> Array:
        planes = np.zeros((self.seats, *self.observation_shape[1:]), np.float32)
        self._call("ownership", state, planes.reshape(-1))
        return planes

    def key(self, state: Array) -> int:
        return hash(state.tobytes())

    def position_key(self, state: Array) -> int:
        return int(self._call("position_key", state))

    def forbids(self, state: Array, action: int, history: Sequence[int]) -> bool:
        keys = np.asarray(history, np.int64)
        return self.defines("forbids") and bool(self._call("forbids", state, int(action), keys))

    def _call(self, rule: str, state: Array, *arguments: object) -> Any:
        _ = self.addresses  # so that Python runs the very code that search runs
        return self._rules[rule](state, self.params, *arguments)


def _compile_rule(name: str, rule: Any, state_type: Any) -> int:
    result, *arguments = _TYPES[name]
    try:
        return address_of(rule, result(state_type, types.int64[::1], *arguments))
    except (NumbaError, TypeError, AssertionError, NotImplementedError) as error:
        lines = [line.strip() for line in str(error).splitlines()]
        reason = next((line for line in lines if line and not line.startswith("Failed in")), "")
        place = next((line for line in lines if line.startswith('File "')), "").rstrip(":")
        remedy = next((f"; {fix}" for sign, fix in _REMEDIES.items() if sign in str(error)), "")
        problem = f"{reason} {place}".strip() or "it uses something that Numba does not support"
        raise RulesError(f"the rule {name} does not compile: {problem}{remedy}") from error
