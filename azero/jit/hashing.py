"""Hashing in compiled code."""

import numpy as np

from azero.jit import Array, inline
from azero.jit.random import scramble


@inline
def mix(key: np.uint64, word: int | np.uint64) -> np.uint64:
    """Fold one integer into a 64-bit key."""
    return scramble(key ^ np.uint64(word)) + np.uint64(1)


@inline
def hash_words(words: Array) -> np.uint64:
    """A 64-bit key for an array of 64-bit integers.

    Each word is salted with its place and scrambled on its own, so that the loop vectorises.
    """
    key = salt = np.uint64(0)
    for index in range(len(words)):
        salt += np.uint64(0x9E3779B97F4A7C15)
        key += scramble(np.uint64(words[index]) + salt)
    return key
