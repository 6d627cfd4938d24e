"""A game as a model for `azero.tabular`, on the random stream that compiled code uses.

With it, the plain planners, the compiled table and the tree search simulate exactly the same games.
"""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from azero.game import slots
from azero.game.contract import CHANCE, Game
from azero.game.position import Position
from azero.game.slots import FIRST_FREE, States
from azero.game.slots.store import StateStore
from azero.jit import Array, kernel
from azero.jit.random import below, uniform
from azero.tabular.model import Model, Step
from azero.tabular.selection import Randomness, weighted


class Stream:
    """The random numbers that a compiled search with this seed gets."""

    def __init__(self, seed: int) -> None:
        self.state = np.array([seed], np.uint64)

    def random(self) -> float:
        return _uniform(self.state)

    def randrange(self, stop: int, /) -> int:
        return _below(self.state, stop)


class GameModel(Model):
    """States are positions with a seat to move. The one reward, at the end, is for every seat."""

    def __init__(self, game: Game[Any]) -> None:
        self._game, self._store = game, StateStore(game, 1)

    def actions(self, state: Position) -> Sequence[int]:
        return state.legal

    def sample(self, state: Position, action: int, rng: Randomness) -> Step:
        after = state.play(action)
        while after.seat == CHANCE:
            after = after.play(after.legal[weighted(self._game.chances(after.state), rng)])
        return Step(state, action, np.array(after.outcome or 0.0), after, after.is_over)

    def key(self, state: Position) -> Hashable:
        return self._game.key(state.state), state.legal

    def own_return(self, state: Position, total: Any) -> float:
        return float(np.broadcast_to(total, self._game.seats)[state.seat])

    def rollout(self, state: Position, gamma: float, horizon: int, rng: Randomness) -> Any:
        if gamma < 1 or not isinstance(rng, Stream):
            return super().rollout(state, gamma, horizon, rng)
        self._store.put(FIRST_FREE, 0, state)
        _rollout(self._store.states, state.ply, rng.state)
        return self._store.states.values.copy()


@kernel
def _uniform(stream: Array) -> float:
    return uniform(stream)


@kernel
def _below(stream: Array, count: int) -> int:
    return below(stream, count)


@kernel
def _rollout(states: States, ply: int, stream: Array) -> None:
    slots.rollout(states, FIRST_FREE, 0, ply, stream)
