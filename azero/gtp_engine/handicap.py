"""Where handicap stones go, as columns and rows counted from A1."""

import itertools
import math

from azero.gtp.protocol import Failure

INVALID_NUMBER = "invalid number of stones"

Point = tuple[int, int]


def fixed_handicap(size: int, stones: int) -> list[Point]:
    """The protocol's own placement."""
    if not 2 <= stones <= _most_fixed(size):
        raise Failure(INVALID_NUMBER)
    near = 3 if size >= 13 else 2
    far, middle = size - 1 - near, size // 2
    corners = [(near, near), (far, far), (near, far), (far, near)]
    sides = [(near, middle), (far, middle), (middle, near), (middle, far)]
    if stones > 4 and stones % 2:
        return [*(corners + sides)[: stones - 1], (middle, middle)]
    return (corners + sides)[:stones]


def free_handicap(size: int, stones: int) -> list[Point]:
    """The fixed stones, and then each one in the middle of the widest space."""
    if not 2 <= stones < size * size:
        raise Failure(INVALID_NUMBER)
    fixed = min(stones, _most_fixed(size))
    points = fixed_handicap(size, fixed) if fixed else []
    room = {
        point: min(min(point) + 1, size - max(point), *(math.dist(point, p) for p in points))
        for point in itertools.product(range(size), range(size))
    }
    while len(points) < stones:
        points.append(widest := max(room, key=room.__getitem__))
        room = {point: min(space, math.dist(point, widest)) for point, space in room.items()}
    return points


def _most_fixed(size: int) -> int:
    return 0 if size < 7 else 4 if size == 7 or size % 2 == 0 else 9
