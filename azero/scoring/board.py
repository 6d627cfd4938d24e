"""Connected sets of cells on a square board, given as the holder of each cell, row by row."""

import functools
import math
from collections.abc import Collection, Iterable, Sequence

from azero.game.contract import EMPTY


@functools.cache
def neighbours(cells: int) -> list[list[int]]:
    """For each cell of a square board with this many cells, the cells beside it."""
    size = math.isqrt(cells)
    return [
        [
            r * size + c
            for r, c in ((row - 1, column), (row, column - 1), (row, column + 1), (row + 1, column))
            if 0 <= r < size and 0 <= c < size
        ]
        for row in range(size)
        for column in range(size)
    ]


def regions(cells: Sequence[int], holders: Collection[int]) -> list[list[int]]:
    """Each connected set of the cells that have one of these holders."""
    waiting = {cell for cell, holder in enumerate(cells) if holder in holders}
    beside, found = neighbours(len(cells)), []
    while waiting:
        waiting.remove(first := min(waiting))
        found.append(region := [first])
        for cell in region:
            region += (joined := [other for other in beside[cell] if other in waiting])
            waiting.difference_update(joined)
    return found


def chains(cells: Sequence[int]) -> list[list[int]]:
    """Each connected set of one side's stones."""
    return sorted(regions(cells, [0]) + regions(cells, [1]))


def border(cells: Sequence[int], region: Iterable[int]) -> set[int]:
    """The cells beside a region."""
    inside, beside = set(region), neighbours(len(cells))
    return {other for cell in inside for other in beside[cell]} - inside


def without(cells: Sequence[int], stones: Collection[int]) -> list[int]:
    return [EMPTY if cell in stones else holder for cell, holder in enumerate(cells)]


def territory(cells: Sequence[int]) -> list[int]:
    """For each empty cell that only one side surrounds, that seat; for any other, `EMPTY`."""
    owners = [EMPTY] * len(cells)
    for region in regions(cells, [EMPTY]):
        if len(seats := {cells[cell] for cell in border(cells, region)}) == 1:
            (seat,) = seats
            for cell in region:
                owners[cell] = seat
    return owners
