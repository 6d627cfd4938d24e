"""Simulations whose leaves are evaluated by a network.

`collect_batch` selects leaves in every tree, Python calls the network on them, and `finish_batch`
sets their priors and backs up their values.
"""

import math
from typing import NamedTuple

import numpy as np

from azero.errors import NetworkError, RulesError
from azero.game import slots
from azero.game.slots import States
from azero.jit import Array, Record, inline, kernel
from azero.search.cache import Cache, key_of, look_up, store
from azero.search.settings import Settings
from azero.search.simulate import back_up, reach_leaf
from azero.search.tree import NONE, ROOT, Forest, Tree, edges_of, is_searching, slot_of, tree_at

VISITS_PER_LEAF = 16
"""A tree adds 1 + visits // this leaves to a batch. Virtual loss would distort a small tree."""
MAX_ROUNDS = 256
"""The most rounds of a tree that one call runs without the network, to keep the call short."""

LEAF = np.dtype(
    [
        ("key", "u8"),
        ("tree", "i4"),  # its number
        ("node", "i4"),
        ("row", "i4"),  # of the observations; NONE if the cache had the answer
        ("virtual", "?"),  # whether its path carries a virtual loss
    ],
    align=True,
)
SIZE = np.dtype([("leaves", "i8"), ("rows", "i8")])


class Batch(NamedTuple):
    size: Record  # SIZE: how much of the arrays is in use
    leaves: Array  # LEAF [capacity]
    values: Array  # float32 [capacity, seats]: of each leaf, starting with its mover's
    observations: Array  # float32 [capacity, observation size]

    @classmethod
    def allocate(cls, leaves: int, seats: int, observation_size: int) -> "Batch":
        return cls(
            np.zeros(1, SIZE)[0],
            np.zeros(leaves, LEAF),
            np.zeros((leaves, seats), np.float32),
            np.zeros((leaves, observation_size), np.float32),
        )


@kernel
def collect_batch(
    forest: Forest, states: States, settings: Settings, batch: Batch, cache: Cache
) -> int:
    """Simulate in each tree until it needs the network. Returns the number of observations."""
    size = batch.size
    size.leaves = size.rows = 0
    for number in range(len(forest.heads)):
        tree = tree_at(forest, number)
        first_leaf, first_row = size.leaves, size.rows
        for _ in range(MAX_ROUNDS):
            if not is_searching(tree):
                break
            blocked = not collect_leaves(tree, states, settings, batch, cache)
            if size.rows > first_row:
                break
            # Cached leaves are backed up after their round, as others are, so visits are the same.
            for index in range(first_leaf, size.leaves):
                back_up_leaf(tree, states, settings, batch, index)
            size.leaves = first_leaf
            if blocked:
                break
    return int(size.rows)


@kernel
def finish_batch(
    forest: Forest,
    states: States,
    settings: Settings,
    batch: Batch,
    cache: Cache,
    logits: Array,
    values: Array,
) -> None:
    """Finish the collected simulations with the network's answers."""
    for index in range(batch.size.leaves):
        leaf = batch.leaves[index]
        tree = tree_at(forest, leaf.tree)
        if leaf.row != NONE:
            node = tree.nodes[leaf.node]
            set_priors(tree, node, logits[leaf.row], settings.softness)
            for seat in range(values.shape[1]):
                value, bounds = values[leaf.row, seat], settings.values
                if not bounds.worst - 0.001 < value < bounds.best + 0.001:
                    raise NetworkError("the network gave a value that is NaN or outside -1 to 1")
                batch.values[index, seat] = value
            store(cache, leaf.key, tree, node, batch.values[index])
        back_up_leaf(tree, states, settings, batch, index)


@inline
def collect_leaves(
    tree: Tree, states: States, settings: Settings, batch: Batch, cache: Cache
) -> bool:
    """Begin a round of simulations in one tree. Returns False if the tree ran out of room."""
    count = min(settings.leaves, 1 + tree.nodes[ROOT].visits // VISITS_PER_LEAF)
    if not tree.nodes[ROOT].evaluated:
        count = 1
    for _ in range(count):
        index, _ply = reach_leaf(tree, states, settings)
        if index == NONE:
            return False
        node = tree.nodes[index]
        if node.proven and index != ROOT:
            back_up(tree, states, settings, index)
        elif node.pending:
            break  # this leaf is already in the batch, so the search needs its value first
        else:
            add_leaf(tree, states, batch, cache, index, count > 1)
        tree.head.simulations += index != ROOT
        if not is_searching(tree):
            break
    return True


@inline
def add_leaf(
    tree: Tree, states: States, batch: Batch, cache: Cache, index: int, virtual: bool
) -> None:
    size, node, slot = batch.size, tree.nodes[index], slot_of(tree, index)
    leaf = batch.leaves[size.leaves]
    if states.game.interpreted:  # a Python object has no bytes to hash, so its observation is used
        slots.observe(states, slot, batch.observations[size.rows])
        leaf.key = key_of(cache, tree, node, states.observation_words)
    else:
        leaf.key = key_of(cache, tree, node, states.words[slot])
    leaf.tree, leaf.node, leaf.row, leaf.virtual = tree.number, index, NONE, virtual
    if not look_up(cache, leaf.key, tree, node, batch.values[size.leaves]):
        leaf.row = size.rows
        if not states.game.interpreted:
            slots.observe(states, slot, batch.observations[size.rows])
        size.rows += 1
    size.leaves += 1
    if virtual:
        add_pending(tree, index, 1)


@inline
def back_up_leaf(tree: Tree, states: States, settings: Settings, batch: Batch, index: int) -> None:
    """Back up a leaf whose values are known."""
    leaf, seats = batch.leaves[index], len(states.values)
    if leaf.virtual:
        add_pending(tree, leaf.node, -1)
    seat = tree.nodes[leaf.node].seat
    for turn in range(seats):
        states.values[seat] = batch.values[index, turn]
        seat = seat + 1 if seat + 1 < seats else 0
    back_up(tree, states, settings, leaf.node)


@inline
def add_pending(tree: Tree, index: int, change: int) -> None:
    while index != NONE:
        tree.nodes[index].pending += change
        index = tree.nodes[index].parent


@inline
def set_priors(tree: Tree, node: Record, logits: Array, softness: float) -> None:
    """A softmax over the legal actions alone."""
    edges = edges_of(tree, node)
    highest = np.float32(-np.inf)
    for edge in edges:
        if not 0 <= edge.action < len(logits):
            raise RulesError("legal gave an action that is out of range; run azero check")
        highest = max(highest, logits[edge.action])
    total, scale = np.float32(0), np.float32(1 / softness)
    for edge in edges:
        edge.prior = math.exp((logits[edge.action] - highest) * scale)
        total += edge.prior
    if not total >= 1:
        raise NetworkError("the network gave a logit that is NaN or infinite")
    for edge in edges:
        edge.prior /= total
