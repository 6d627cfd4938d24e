"""Every-visit Monte Carlo control from one state: `azero.tabular.MonteCarloSearch`, compiled.

It works like the tree search, with a table in place of the tree. It is a separate program so that
it can stay in the textbook's form, with no proofs and no priors.
"""

import math
from typing import NamedTuple

import numpy as np

from azero.game import slots
from azero.game.contract import OVER
from azero.game.slots import FIRST_FREE, States
from azero.jit import Array, Record, inline, kernel
from azero.jit.hashing import mix
from azero.jit.random import below
from azero.search.select import inverse_root, root_of_log, select_by_value
from azero.search.settings import UCB1

START, CURRENT = FIRST_FREE, FIRST_FREE + 1
"""The slots of the state that is planned from, and of the state that an episode has reached."""
SLOTS, HISTORY = 2, 0  # HISTORY is the row of `States.history` in use
MAX_STATES, MAX_PAIRS = 2**22, 2**25

ENTRY = np.dtype([("key", "u8"), ("first", "i4"), ("width", "i4")])  # width 0: a free place
PAIR = np.dtype([("value", "f8"), ("action", "i4"), ("visits", "i4")])  # Q(s, a) for the mover
STEP = np.dtype([("pair", "i4"), ("seat", "i4")])
USED = np.dtype([("entries", "i8"), ("pairs", "i8")])


class Control(NamedTuple):
    select: int
    exploration: float
    by_path: bool
    """Whether a state gets an entry for each path to it, as in a tree."""
    depth: int
    """The most choices that the table makes in an episode."""


class Table(NamedTuple):
    used: Record  # USED
    entries: Array  # ENTRY [a power of two]: one for each state, by open addressing
    pairs: Array  # PAIR [any]: those of one state lie together
    steps: Array  # STEP [max_moves]: the present episode
    values: Array  # float64 [actions]: scratch

    @classmethod
    def allocate(cls, states: int, actions: int, max_moves: int) -> "Table":
        """An empty table. Once it is full, episodes add no more states to it."""
        states = min(states, MAX_STATES)
        return cls(
            np.zeros(1, USED)[0],
            np.zeros(2 ** (2 * states).bit_length(), ENTRY),
            np.zeros(max(actions, min(states * actions, MAX_PAIRS)), PAIR),
            np.zeros(max_moves, STEP),
            np.zeros(actions),
        )


@kernel
def run_episodes(
    table: Table, states: States, control: Control, ply: int, stream: Array, count: int
) -> int:
    """Sample episodes, and move each Q(s, a) on the way towards the return, at every visit.

    Returns the place of the start's entry, whose width is 0 if it has yet to be added.
    """
    for _ in range(count):
        length = sample_episode(table, states, control, ply, stream)
        for step in table.steps[:length]:
            pair = table.pairs[step.pair]
            pair.visits += 1
            pair.value += (states.values[step.seat] - pair.value) / pair.visits
    slots.copy(states, START, CURRENT)
    return find_entry(table, key_of(states, np.uint64(0), ply))


@inline
def sample_episode(table: Table, states: States, control: Control, ply: int, stream: Array) -> int:
    """Follow the table, add the first state that it lacks, and roll out from there.

    Leaves the outcome in `states.values`, and returns the number of choices.
    """
    length, path = 0, np.uint64(0)
    slots.copy(states, START, CURRENT)
    while True:
        seat, ply = slots.pass_chance(states, CURRENT, HISTORY, ply, stream)
        if seat == OVER:
            slots.outcome(states, CURRENT)
            return length
        if length == control.depth:
            break
        key = key_of(states, path, ply)
        entry = table.entries[find_entry(table, key)]
        if entry.width == 0:
            add_state(table, states, entry, key, ply)
            break
        pair = entry.first + choose(table, entry, control, stream)
        table.steps[length].pair, table.steps[length].seat = pair, seat
        slots.play(states, CURRENT, table.pairs[pair].action, CURRENT)
        if control.by_path:
            path = mix(key, table.pairs[pair].action)
        length, ply = length + 1, ply + 1
    slots.rollout(states, CURRENT, HISTORY, ply, stream)
    return length


@inline
def choose(table: Table, entry: Record, control: Control, stream: Array) -> int:
    """Each action once, in random order; then by the rule of selection."""
    pairs, values = (
        table.pairs[entry.first : entry.first + entry.width],
        table.values[: entry.width],
    )
    total = untried = 0
    for pair in pairs:
        total += pair.visits
        untried += pair.visits == 0
    if untried:
        skip = below(stream, untried)
        for index, pair in enumerate(pairs):
            skip -= pair.visits == 0
            if skip < 0:
                return index
    if control.select != UCB1:
        for index, pair in enumerate(pairs):
            values[index] = pair.value
        return select_by_value(values, control.select, control.exploration, stream)
    scale, best, best_score = control.exploration * root_of_log(total), 0, -math.inf
    for index, pair in enumerate(pairs):
        score = pair.value + scale * inverse_root(pair.visits)
        if score > best_score:
            best, best_score = index, score
    return best


@inline
def key_of(states: States, path: np.uint64, ply: int) -> np.uint64:
    """The key of the current state, when it is reached by `path`."""
    key = mix(path, slots.key(states, CURRENT))
    if states.game.forbids:  # then one state can have different actions on different paths
        for action in states.actions[: legal_actions(states, ply)]:
            key = mix(key, action)
    return key


@inline
def find_entry(table: Table, key: np.uint64) -> int:
    """The place of a key, or the free place where it would go."""
    mask = len(table.entries) - 1
    place = int(np.int64(key)) & mask
    while table.entries[place].width and table.entries[place].key != key:
        place = (place + 1) & mask
    return place


@inline
def add_state(table: Table, states: States, entry: Record, key: np.uint64, ply: int) -> None:
    used, count = table.used, legal_actions(states, ply)
    if 2 * used.entries < len(table.entries) and used.pairs + count <= len(table.pairs):
        entry.key, entry.first, entry.width = key, used.pairs, count
        for index in range(count):
            table.pairs[used.pairs + index].action = states.actions[index]
        used.entries += 1
        used.pairs += count


@inline
def legal_actions(states: States, ply: int) -> int:
    """List the actions of the seat that is to move in the current state."""
    return slots.legal(states, CURRENT, 0, HISTORY, ply)  # any seat will do: it is not chance
