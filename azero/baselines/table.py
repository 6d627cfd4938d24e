"""Every-visit Monte Carlo control from one state, with action values in a table keyed by state.

It is the tree search with a table in the tree's place, and is kept apart from it on purpose: this
is the textbook form, with no proofs and no priors.
"""

import math
from typing import NamedTuple

import numpy as np

from azero.game import states as rules
from azero.game.contract import CHANCE, OVER
from azero.game.states import FIRST_FREE, States
from azero.jit import Array, Record, inline, kernel
from azero.jit.hashing import mix
from azero.jit.random import below, pick, uniform

START, WALKER = FIRST_FREE, FIRST_FREE + 1
"""The slots of the state that is planned from, and of the state that an episode has reached."""
SLOTS, LINE = 2, 0
MAX_STATES, MAX_PAIRS = 2**22, 2**25

ENTRY = np.dtype([("key", "u8"), ("first", "i4"), ("width", "i4")])  # width 0: a free place
PAIR = np.dtype([("value", "f8"), ("action", "i4"), ("visits", "i4")])  # Q(s, a) for the mover
STEP = np.dtype([("pair", "i4"), ("seat", "i4")])
USED = np.dtype([("entries", "i8"), ("pairs", "i8")])


class Table(NamedTuple):
    used: Record  # USED
    entries: Array  # ENTRY [a power of two]: one for each state, by open addressing
    pairs: Array  # PAIR [any]: those of one state lie together, the start's first
    steps: Array  # STEP [max_moves]: the present episode

    @classmethod
    def holding(cls, states: int, actions: int, max_moves: int) -> "Table":
        """An empty table. Once it is full, episodes add no more states to it."""
        states = min(states, MAX_STATES)
        return cls(
            np.zeros(1, USED)[0],
            np.zeros(2 ** (2 * states).bit_length(), ENTRY),
            np.zeros(max(actions, min(states * actions, MAX_PAIRS)), PAIR),
            np.zeros(max_moves, STEP),
        )


@kernel
def run_episodes(
    table: Table, states: States, ply: int, depth: int, c: float, stream: Array, count: int
) -> None:
    """Sample episodes, and move each Q(s, a) on the way towards the return, at every visit."""
    if table.used.entries == 0:  # the start is in the table before any episode
        rules.copy(states, START, WALKER)
        add_state(table, states, find_state(table, states, ply), ply)
    for _ in range(count):
        length = sample_episode(table, states, ply, depth, c, stream)
        for step in table.steps[:length]:
            pair = table.pairs[step.pair]
            pair.visits += 1
            pair.value += (states.values[step.seat] - pair.value) / pair.visits


@inline
def sample_episode(
    table: Table, states: States, ply: int, depth: int, c: float, stream: Array
) -> int:
    """Follow the table for up to `depth` choices, add the first state it lacks, and roll out.

    Leaves the outcome in `states.values`, and returns the number of choices.
    """
    length = 0
    rules.copy(states, START, WALKER)
    while True:
        seat = rules.to_move(states, WALKER, ply)
        if seat == OVER:
            rules.outcome(states, WALKER)
            return length
        if length == depth:
            break
        if seat == CHANCE:
            count = rules.legal(states, WALKER, seat, LINE, ply)
            action = states.actions[pick(states.chances[:count], uniform(stream))]
        else:
            place = find_state(table, states, ply)
            entry = table.entries[place]
            if entry.width == 0:
                add_state(table, states, place, ply)
                break
            pair = entry.first + ucb1(
                table.pairs[entry.first : entry.first + entry.width], c, stream
            )
            table.steps[length].pair, table.steps[length].seat = pair, seat
            action, length = table.pairs[pair].action, length + 1
        rules.play(states, WALKER, action, WALKER)
        ply += 1
    rules.rollout(states, WALKER, LINE, ply, stream)
    return length


@inline
def ucb1(pairs: Array, c: float, stream: Array) -> int:
    """Each action once, in random order; then the one with the greatest Q + c sqrt(ln N / n)."""
    total = untried = 0
    for pair in pairs:
        total += pair.visits
        untried += pair.visits == 0
    skip = below(stream, untried) if untried else 0
    log_total = math.log(max(total, 1))
    best, best_score = 0, -math.inf
    for index, pair in enumerate(pairs):
        if pair.visits == 0:
            if skip == 0:
                return index
            skip -= 1
        elif pair.value + c * math.sqrt(log_total / pair.visits) > best_score:
            best, best_score = index, pair.value + c * math.sqrt(log_total / pair.visits)
    return best


@inline
def find_state(table: Table, states: States, ply: int) -> int:
    """The place of the walker's state, or the free place that is now reserved for it."""
    key = rules.key(states, WALKER)
    if states.game.forbids:  # then one state can have different actions on different paths
        for action in states.actions[: legal_actions(states, ply)]:
            key = mix(key, action)
    mask = len(table.entries) - 1
    place = int(np.int64(mix(key, 0))) & mask
    while table.entries[place].width and table.entries[place].key != key:
        place = (place + 1) & mask
    table.entries[place].key = key
    return place


@inline
def add_state(table: Table, states: States, place: int, ply: int) -> None:
    used, count = table.used, legal_actions(states, ply)
    if 2 * used.entries < len(table.entries) and used.pairs + count <= len(table.pairs):
        table.entries[place].first, table.entries[place].width = used.pairs, count
        for index in range(count):
            table.pairs[used.pairs + index].action = states.actions[index]
        used.entries += 1
        used.pairs += count


@inline
def legal_actions(states: States, ply: int) -> int:
    """List the actions of the seat that is to move in the walker's state."""
    return rules.legal(states, WALKER, 0, LINE, ply)  # any seat will do: it is not chance
