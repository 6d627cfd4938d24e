"""Random numbers for compiled code (SplitMix64).

A stream is an array of one `uint64`. It belongs to a game, never to a thread, so that a seed
repeats a result however the games are shared out.
"""

import hashlib
import math

import numpy as np

from azero.jit import Array, inline


def derive_seed(*parts: int | str) -> int:
    """A 63-bit seed for the use named by `parts`, unrelated to that of any other use."""
    digest = hashlib.blake2b(" ".join(map(str, parts)).encode(), digest_size=8).digest()
    return int.from_bytes(digest, "little") >> 1


@inline
def scramble(bits: np.uint64) -> np.uint64:
    """A bijection in which every bit of the input affects every bit of the output."""
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@inline
def random_bits(stream: Array) -> np.uint64:
    stream[0] += np.uint64(0x9E3779B97F4A7C15)
    return scramble(stream[0])


@inline
def below(stream: Array, count: int) -> int:
    """A uniform integer from 0 to `count` - 1."""
    high = random_bits(stream) >> np.uint64(32)
    return int(np.int64((high * np.uint64(count)) >> np.uint64(32)))


@inline
def uniform(stream: Array) -> float:
    """A uniform number strictly between 0 and 1."""
    return (np.int64(random_bits(stream) >> np.uint64(12)) + 0.5) * 2.0**-52


@inline
def pick(weights: Array, fraction: float) -> int:
    """The index that lies `fraction` of the way along `weights`; never one of zero weight."""
    total = 0.0
    for weight in weights:
        total += weight
    remaining, chosen = fraction * total, 0
    for index in range(len(weights)):
        if weights[index] > 0:
            chosen = index
            remaining -= weights[index]
            if remaining < 0:
                break
    return chosen


@inline
def gumbel(stream: Array) -> float:
    return -math.log(-math.log(uniform(stream)))


@inline
def gamma(stream: Array, shape: float) -> float:
    """A gamma variate, by Marsaglia and Tsang's method for `shape` + 1, scaled back down."""
    d = shape + 2 / 3
    while True:
        normal = math.sqrt(-2 * math.log(uniform(stream))) * math.cos(math.tau * uniform(stream))
        cube = (1 + normal / math.sqrt(9 * d)) ** 3
        if cube > 0 and math.log(uniform(stream)) < normal**2 / 2 + d * (1 - cube + math.log(cube)):
            return float(d * cube * uniform(stream) ** (1 / shape))
