"""Kalah. A last seed in your store earns another turn. One in an empty pit of yours captures,
if the pit opposite has seeds. When either side is empty, the other keeps what it has.

A side is one integer, with a byte for each pit and then one for the store. So sowing is adding.
"""

import numpy as np

from azero.game import (
    OVER,
    Array,
    CompiledGame,
    Pile,
    Rules,
    below,
    compiled,
    count_bits,
    require_range,
)

MINE, THEIRS, MOVER = range(3)  # the state
# The parameters: two numbers, then a table. For each pit and each number of seeds in it, the table
# has what sowing them adds to each side, and the pit in which the last seed lands.
PITS, SEEDS, SOWINGS = range(3)
MOST_PITS, MOST_SEEDS = 7, 127
ONES = 0x01_0101_0101_0101  # in the byte of each pit
COUNTS = 16
"""The network sees each pit as one of this many counts."""


@compiled
def seeds_in(side: int, pit: int) -> int:
    return side >> 8 * pit & 255


@compiled
def total_of(side: int) -> int:
    return side % 255  # the sum of its bytes, since 256 leaves a remainder of 1


@compiled
def is_over(mine: int, theirs: int, pits: int) -> bool:
    all_pits = (1 << 8 * pits) - 1
    return (mine & all_pits == 0) | (theirs & all_pits == 0)


@compiled
def sow(mine: int, theirs: int, mover: int, pit: int, params: Array) -> tuple[int, int, int]:
    pits, handful = params[PITS], seeds_in(mine, pit)
    sowing = SOWINGS + 3 * (handful * pits + pit)
    mine, theirs, last = mine + params[sowing], theirs + params[sowing + 1], params[sowing + 2]
    if last == pits:
        return mine, theirs, mover
    if last < pits and seeds_in(mine, last) == 1 and seeds_in(theirs, pits - 1 - last):
        captured = seeds_in(theirs, pits - 1 - last)
        mine += ((captured + 1) << 8 * pits) - (1 << 8 * last)
        theirs -= captured << 8 * (pits - 1 - last)
    return theirs, mine, 1 - mover


@compiled
def to_move(state: Array, params: Array) -> int:
    return OVER if is_over(state[MINE], state[THEIRS], params[PITS]) else int(state[MOVER])


@compiled
def legal(state: Array, params: Array, actions: Array) -> int:
    count = 0
    for pit in range(params[PITS]):
        actions[count] = pit
        count += seeds_in(state[MINE], pit) > 0
    return count


@compiled
def play(state: Array, params: Array, action: int) -> None:
    state[MINE], state[THEIRS], state[MOVER] = sow(
        state[MINE], state[THEIRS], state[MOVER], action, params
    )


@compiled
def outcome(state: Array, params: Array, values: Array) -> None:
    result = np.sign(total_of(state[MINE]) - total_of(state[THEIRS]))
    values[state[MOVER]], values[1 - state[MOVER]] = result, -result


@compiled
def observe(state: Array, params: Array, features: Array) -> None:
    """For each side: each pit's count; then the seeds in each pit, in the store and in all, scaled;
    and last how far its store is ahead, in steps."""
    pits, width = params[PITS], len(features) // 2
    for side in (MINE, THEIRS):
        row = features[side * width : (side + 1) * width]
        for pit in range(pits):
            seeds = seeds_in(state[side], pit)
            row[pit * COUNTS + min(seeds, COUNTS - 1)] = 1
            row[pits * COUNTS + pit] = min(seeds / 24, 1)
        store, rest = seeds_in(state[side], pits), pits * (COUNTS + 1)
        row[rest], row[rest + 1] = store / params[SEEDS], total_of(state[side]) / params[SEEDS]
        for step in range(min(store - seeds_in(state[1 - side], pits), COUNTS)):
            row[rest + 2 + step] = 1


@compiled
def random_pit(side: int, pits: int, stream: Array) -> int:
    """One of the pits with seeds, found for all the bytes at once."""
    has_seeds = (side + 127 * ONES) >> 7 & ONES & ((1 << 8 * pits) - 1)
    rank = below(stream, count_bits(has_seeds))
    # Multiplying leaves in each byte the number of such pits up to it. Count those within `rank`.
    return int(count_bits(((128 + rank) * ONES - has_seeds * ONES) >> 7 & ONES))


@compiled
def playout(state: Array, params: Array, stream: Array) -> None:
    """Stops as soon as a store holds most of the seeds, since nothing can change the result."""
    mine, theirs, mover = state[MINE], state[THEIRS], state[MOVER]
    pits, half = params[PITS], params[SEEDS] // 2
    while not is_over(mine, theirs, pits) and max(mine, theirs) >> 8 * pits <= half:
        pit = random_pit(mine, pits, stream)
        mine, theirs, mover = sow(mine, theirs, mover, pit, params)
    state[MINE], state[THEIRS], state[MOVER] = mine, theirs, mover


class Kalah(CompiledGame):
    """Sow seeds around the pits; the fuller store wins."""

    rules = Rules(to_move, legal, play, outcome, observe, playout=playout)

    def __init__(self, pits: int = 6, seeds: int = 4) -> None:
        require_range("kalah:pits", pits, 1, MOST_PITS)
        require_range("kalah:seeds", seeds, 1, MOST_SEEDS // (2 * pits))
        self.actions, self._seeds, total = pits, seeds, 2 * pits * seeds
        self.max_moves = 4 * pits * total
        self.observation_shape = (2, pits * (COUNTS + 1) + 2 + COUNTS)
        sowings = (self._sowing(pit, count) for count in range(total + 1) for pit in range(pits))
        self.params = np.append([pits, total], list(sowings)).astype(np.int64)

    def _sowing(self, pit: int, handful: int) -> tuple[int, int, int]:
        """Seeds go to the mover's pits, its store and the other pits, but not the other store."""
        own = self.actions + 1
        sides = [-handful << 8 * pit, 0]
        for _ in range(handful):
            pit = (pit + 1) % (2 * own - 1)
            sides[pit // own] += 1 << 8 * (pit % own)
        return sides[0], sides[1], pit

    def initial(self) -> Array:
        side = sum(self._seeds << 8 * pit for pit in range(self.actions))
        return np.array([side, side, 0], np.int64)

    def action_name(self, state: Array, action: int) -> str:
        return str(action + 1)

    def sides(self, state: Array) -> list[list[int]]:
        """For each seat, the seeds in its pits and then in its store. Once the game is over,
        the seeds left on a side are in that side's store."""
        sides = [list(side.to_bytes(self.actions + 1, "little")) for side in state[:MOVER].tolist()]
        if self.to_move(state) == OVER:
            sides = [[0] * self.actions + [sum(side)] for side in sides]
        return sides[::-1] if state[MOVER] else sides

    def describe(self, state: Array) -> str:
        (*near, near_store), (*far, far_store) = self.sides(state)
        numbers = range(1, self.actions + 1)
        return "\n".join(
            [
                "O pit" + "".join(f"{number:>4} " for number in reversed(numbers)),
                f"({far_store:>2}) " + "".join(f" [{seeds:>2}]" for seeds in reversed(far)),
                "     " + "".join(f" [{seeds:>2}]" for seeds in near) + f"  ({near_store:>2})",
                "X pit" + "".join(f"{number:>4} " for number in numbers),
            ]
        )

    def piles(self, state: Array) -> list[Pile]:
        piles, pits = [], self.actions
        for seat, (*side, store) in enumerate(self.sides(state)):
            columns = range(pits, -1, -1) if seat else range(1, pits + 2)  # counter-clockwise
            for pit, seeds in enumerate(side):
                action = pit if seat == state[MOVER] else None
                piles.append(Pile(str(pit + 1), seeds, 1 - seat, columns[pit], 1, seat, action))
            piles.append(Pile("store", store, 0, columns[pits], rows=2, seat=seat))
        return piles

    def seat_points(self, state: Array) -> list[int]:
        return [sum(side) for side in self.sides(state)]

    def lead(self, state: Array) -> int:
        first, second = self.seat_points(state)
        return first - second
