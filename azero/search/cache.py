"""The evaluation cache: transpositions share evaluations, though not nodes.

The key is a hash of the state (for plain Python rules, of the observation) and of the legal
actions, so it covers everything that can change an evaluation. Values are stored as the evaluator
gives them, starting with the seat to move. A new entry overwrites the one at its index.
"""

from typing import NamedTuple

import numpy as np

from azero.jit import Array, Record, inline
from azero.jit.hashing import hash_words, mix
from azero.search.tree import Tree

MAX_PRIORS = 384
"""Positions with more legal actions than this are not cached."""
MAX_BYTES = 32 * 2**20


class Cache(NamedTuple):
    keys: Array  # uint64 [entries], a power of two; 0 in an empty place
    entries: Array  # float32 [entries, seats + priors]

    @classmethod
    def allocate(cls, evaluations: int, seats: int, actions: int) -> "Cache":
        """A cache for about this many evaluations, within `MAX_BYTES`. With 0 it stores nothing."""
        width = seats + min(actions, MAX_PRIORS)
        wanted = min(evaluations, MAX_BYTES // (8 + 4 * width))
        size = 2 ** wanted.bit_length() // 2
        return cls(np.zeros(size, np.uint64), np.zeros((size, width), np.float32))


@inline
def key_of(cache: Cache, tree: Tree, node: Record, words: Array) -> np.uint64:
    """The key of a node whose state or observation is `words`, or 0 if it cannot be cached."""
    if len(cache.keys) == 0 or node.width > MAX_PRIORS:
        return np.uint64(0)
    actions = np.uint64(0)
    for index in range(node.first, node.first + node.width):
        actions = actions * np.uint64(0x100000001B3) + np.uint64(tree.edges[index].action + 1)
    return mix(hash_words(words), actions)


@inline
def look_up(cache: Cache, key: np.uint64, tree: Tree, node: Record, values: Array) -> bool:
    """Fill in a node's priors and `values`, if the cache has them."""
    place = key & np.uint64(len(cache.keys) - 1)
    if key == 0 or cache.keys[place] != key:
        return False
    entry = cache.entries[place]
    for seat in range(len(values)):
        values[seat] = entry[seat]
    for choice in range(node.width):
        tree.edges[node.first + choice].prior = entry[len(values) + choice]
    return True


@inline
def store(cache: Cache, key: np.uint64, tree: Tree, node: Record, values: Array) -> None:
    if key != 0:
        place = key & np.uint64(len(cache.keys) - 1)
        cache.keys[place] = key
        entry = cache.entries[place]
        for seat in range(len(values)):
            entry[seat] = values[seat]
        for choice in range(node.width):
            entry[len(values) + choice] = tree.edges[node.first + choice].prior
