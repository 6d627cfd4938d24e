"""The owner of a `States`: it allocates the slots, and moves states in and out of them."""

import math
from typing import Any

import numpy as np

from azero.game.compiled_game import CompiledGame
from azero.game.contract import Game, is_built_in, owned_cells
from azero.game.position import Position
from azero.game.slots import FIRST_FREE, GAME, INITIAL, States
from azero.game.slots.callbacks import Callbacks
from azero.jit.arrays import enlarged


class StateStore:
    """Room for `slots` states besides the fixed ones, and for the `histories` of that many games.

    Compiled code may use `states` for as long as this object lives, and in one thread at a time.
    """

    def __init__(self, game: Game[Any], slots: int, histories: int = 1) -> None:
        self._game = game
        initial = game.initial()
        addresses = game.addresses if isinstance(game, CompiledGame) else {}
        words = -(-initial.nbytes // 8) if addresses else 0
        observation_size = math.prod(game.observation_shape)
        observation = np.zeros(observation_size + observation_size % 2, np.float32)
        record = np.zeros(1, GAME)[0]
        record["seats"], record["max_moves"] = game.seats, game.max_moves
        is_safe = is_built_in(game) or (isinstance(game, CompiledGame) and game.checks_own_bounds)
        record["guarded"] = not is_safe
        plies = game.max_moves + 1 if game.defines("forbids") else 0
        self.states = States(
            game=record,
            words=np.zeros((FIRST_FREE + slots, words), np.int64),
            params=game.params if isinstance(game, CompiledGame) else np.zeros(0, np.int64),
            history=np.zeros((histories, plies), np.int64),
            actions=np.zeros(game.actions, np.int32),
            chances=np.zeros(game.actions),
            values=np.zeros(game.seats),
            observation=observation[:observation_size],
            observation_words=observation.view(np.int64),
            ownership=np.zeros(game.seats * owned_cells(game), np.float32),
        )
        self._objects: dict[int, Any] | None = None
        if isinstance(game, CompiledGame):
            record["length"], record["itemsize"] = initial.size, initial.itemsize
        else:
            record["interpreted"] = True
            callbacks = Callbacks(game, self.states)
            self._objects = callbacks.objects
            # Compiled code holds only the addresses of these methods, so we keep them alive.
            self._methods = {
                rule: getattr(callbacks, rule)
                for rule in GAME.names or ()
                if hasattr(callbacks, rule) and (rule in ("copy", "key") or game.defines(rule))
            }
            addresses = {rule: id(method) for rule, method in self._methods.items()}
        for rule, address in addresses.items():
            record[rule] = address
        self._put_state(INITIAL, initial)

    def put(self, slot: int, row: int, position: Position) -> None:
        """Place a position's state in a slot, and its history in a row of `states.history`."""
        self._put_state(slot, position.state)
        if position.has_history:
            keys = position.history
            self.states.history[row, : len(keys)] = keys

    def reserve(self, slots: int) -> None:
        """Make room for at least `slots` states, keeping those there are."""
        self.states = self.states._replace(words=enlarged(self.states.words, FIRST_FREE + slots))

    def _put_state(self, slot: int, state: Any) -> None:
        if self._objects is None:
            self.states.words[slot].view(state.dtype)[: len(state)] = state
        else:
            self._objects[slot] = state


def state_bytes(game: Game[Any]) -> int:
    """The memory that a slot takes; for a Python object, a guess."""
    return game.initial().nbytes if isinstance(game, CompiledGame) else 1000
