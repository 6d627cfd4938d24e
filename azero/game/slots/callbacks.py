"""The rules of a plain Python game, in the form that compiled code calls."""

import math
import time
from typing import Any

import numpy as np

from azero.errors import RulesError
from azero.game.contract import Game, is_built_in
from azero.game.guards import guarded_play
from azero.game.slots import States

GUARD_ALLOWANCE, GUARD_SECONDS_A_PLAY = 0.05, 3e-7
"""Every `play` of a user's game goes through `guarded_play`, until those calls have taken
GUARD_ALLOWANCE seconds. After that only a sample does, at a mean cost of GUARD_SECONDS_A_PLAY."""


class Callbacks:
    """Holds the Python state of each slot. Each method takes three integers and returns one;
    arrays are passed in the buffers of `states`."""

    def __init__(self, game: Game[Any], states: States) -> None:
        self.objects: dict[int, Any] = {}
        self._game = game
        self._states = states
        self._plays_until_guard = math.inf if is_built_in(game) else 0.0
        self._guard_seconds = 0.0
        self._count = 0
        """How many actions `legal` last gave."""

    def copy(self, source: int, target: int, _: int) -> int:
        self.objects[target] = self.objects[source]
        return 0

    def play(self, source: int, action: int, target: int) -> int:
        if self._plays_until_guard > 0:
            self._plays_until_guard -= 1
            self.objects[target] = self._game.play(self.objects[source], action)
            return 0
        started = time.perf_counter()
        self.objects[target] = guarded_play(self._game, self.objects[source], action)
        self._guard_seconds += (seconds := time.perf_counter() - started)
        if self._guard_seconds > GUARD_ALLOWANCE:
            self._plays_until_guard = seconds / GUARD_SECONDS_A_PLAY
        return 0

    def to_move(self, slot: int, *_: int) -> int:
        return self._game.to_move(self.objects[slot])

    def legal(self, slot: int, *_: int) -> int:
        actions = self._game.legal(self.objects[slot])
        if len(actions) > self._game.actions:
            raise RulesError("legal gave more actions than the game has")
        self._count = count = len(actions)
        self._states.actions[:count] = actions
        return count

    def outcome(self, slot: int, *_: int) -> int:
        self._states.values[:] = self._game.outcome(self.objects[slot])
        return 0

    def observe(self, slot: int, *_: int) -> int:
        self._states.observation[:] = np.asarray(self._game.observe(self.objects[slot])).reshape(-1)
        return 0

    def chances(self, slot: int, *_: int) -> int:
        chances = self._game.chances(self.objects[slot])
        self._states.chances[: len(chances)] = chances
        self._states.chances[len(chances) : self._count] = 0  # in case it gave too few
        return 0

    def winning_action(self, slot: int, *_: int) -> int:
        return self._game.winning_action(self.objects[slot])

    def playout(self, slot: int, seed: int, _: int) -> int:
        self.objects[slot] = self._game.playout(self.objects[slot], seed)
        return 0

    def ownership(self, slot: int, *_: int) -> int:
        self._states.ownership[:] = np.ravel(self._game.ownership(self.objects[slot]))
        return 0

    def is_sampled(self, slot: int, *_: int) -> int:
        return bool(self._game.is_sampled(self.objects[slot]))

    def key(self, slot: int, *_: int) -> int:
        return hash(self._game.key(self.objects[slot]))

    def position_key(self, slot: int, *_: int) -> int:
        return self._game.position_key(self.objects[slot])

    def forbids(self, slot: int, action: int, place: int) -> int:
        row, ply = divmod(place, self._states.history.shape[1])
        history = self._states.history[row, : ply + 1]
        return bool(self._game.forbids(self.objects[slot], action, history))  # type: ignore[arg-type]
