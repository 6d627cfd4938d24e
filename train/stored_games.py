"""Checking that a run's stored games are still games of the present rules."""

from typing import Any

import numpy as np

from azero.game import slots
from azero.game.contract import OVER, Game
from azero.game.slots import INITIAL, SCRATCH, States
from azero.game.slots.store import StateStore
from azero.jit import Array, kernel

from .trajectories import END, Trajectories


def replays_alike(game: Game[Any], games: Trajectories, has_true_outcomes: bool = True) -> bool:
    """Whether the rules give the stored legal actions, ends and outcomes."""
    store = StateStore(game, 0)
    return _replays_alike(store.states, games, has_true_outcomes, np.full(game.actions, -1))


@kernel
def _replays_alike(states: States, games: Trajectories, outcomes: bool, legal_at: Array) -> bool:
    """`legal_at` is scratch: for each action, the last row in which it was legal."""
    ply = start = 0
    for row, action in enumerate(games.action):
        if row == 0 or games.game[row] != games.game[row - 1]:
            slots.copy(states, INITIAL, SCRATCH)
            ply = 0
        seat, width = slots.to_move(states, SCRATCH, ply), games.width[row]
        if (seat == OVER) != (action == END):
            return False
        if action == END and outcomes:
            slots.outcome(states, SCRATCH)
            for each in range(len(states.values)):
                if abs(states.values[each] - games.value[row, each]) > 1e-5:
                    return False
        if action < 0:
            continue
        count = slots.legal(states, SCRATCH, seat, 0, ply)
        for index in range(count):
            legal_at[states.actions[index]] = row
        if legal_at[action] != row or (width and (seat < 0 or width != count)):
            return False
        for index in range(start, start + width):
            if legal_at[games.legal[index]] != row:
                return False
        slots.play(states, SCRATCH, action, SCRATCH)
        ply, start = ply + 1, start + width
    return True
