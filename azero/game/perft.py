"""Perft: counting a game's move sequences, to compare its rules with published counts."""

import random
from typing import Any

import numpy as np

from azero.game import slots
from azero.game.contract import OVER, Game
from azero.game.position import Position
from azero.game.slots import FIRST_FREE, States
from azero.game.slots.store import StateStore
from azero.jit import Array, kernel

UNLISTED = -1
STEPS_A_CALL = 100_000
MAX_SEQUENCES = 10**12
TRIAL_GAMES = 20


def perft(game: Game[Any], depth: int) -> tuple[int, ...]:
    """The number of sequences of each length from 1 to `depth`. Chance's outcomes are moves."""
    store = StateStore(game, depth)
    store.put(FIRST_FREE, 0, Position(game))
    counts, left = np.zeros(depth, np.int64), np.full(depth, UNLISTED)
    actions = np.zeros((depth, game.actions), np.int32)
    ply = 0
    while ply >= 0:
        ply = walk(store.states, ply, actions, left, counts)
    return tuple(counts.tolist())


def is_countable(game: Game[Any], depth: int) -> bool:
    """Knuth's estimate: the mean, over random games, of the product of the numbers of actions."""
    rng, total = random.Random(0), 0
    for _ in range(TRIAL_GAMES):
        position, sequences = Position(game), 1
        while position.ply < depth and not position.is_over:
            sequences *= len(position.legal)
            position = position.play(rng.choice(position.legal))
        total += sequences
    return total <= TRIAL_GAMES * MAX_SEQUENCES


@kernel
def walk(states: States, ply: int, actions: Array, left: Array, counts: Array) -> int:
    """Go on with a depth-first walk for a while, and return the ply reached; -1 at the end.

    At each ply, the first `left` of its `actions` have yet to be tried.
    """
    for _ in range(STEPS_A_CALL):
        slot = FIRST_FREE + ply
        if left[ply] == UNLISTED:
            seat = slots.to_move(states, slot, ply)
            count = 0 if seat == OVER else slots.legal(states, slot, seat, 0, ply)
            counts[ply] += count
            left[ply] = count if ply + 1 < len(counts) else 0
            for index in range(left[ply]):
                actions[ply, index] = states.actions[index]
        if left[ply]:
            left[ply] -= 1
            slots.play(states, slot, actions[ply, left[ply]], slot + 1)
            ply += 1
        else:
            left[ply] = UNLISTED
            ply -= 1
            if ply < 0:
                break
    return ply
