"""Playouts of Go in which groups that are alive stay alive, and dead ones are captured.

Uniform random moves often do the opposite. Here a side first tries to answer the last move. It
does not fill its own eye space, nor put itself in atari, which would also undo a seki.
"""

import math
from collections.abc import Sequence

import numpy as np

from azero.game import scratch
from azero.games.go import (
    BLACK,
    EDGE,
    FREE,
    MOST_POINTS,
    NO_KO,
    POINTS,
    SEEN,
    SIZE,
    STRIDE,
    WHITE,
    Go,
    find_areas,
    is_eye,
    neighbours,
    place,
    walk_chain,
)
from azero.jit import Array, inline, kernel
from azero.jit.random import below

PLAYOUTS = 500
ATARI, VITAL_POINT, TWO_LIBERTIES, CONTACT, ANYWHERE = range(5)
"""The kinds of move, in the order in which they are tried."""
PERCENT_TRIED = (100, 100, 50, 90, 100)
"""For each kind, how often it is tried."""
LARGEST_NAKADE = 6
"""A nakade is an eye space that one stone on its vital point reduces to a single eye."""
LARGEST_EYE_SPACE = 8
NO_POINT = 0
MOST_MOVES = 2 * MOST_POINTS


def final_owners(cells: Sequence[int]) -> Array:
    """For each playout and cell, who owns it at the end: 1 for Black, -1 for White, or 0.

    Each side moves first in half of the playouts. The random numbers are always the same.
    """
    game = Go(math.isqrt(len(cells)))
    start = game.arrange(cells, 0)[: game.params[POINTS]]
    owners, stream = np.zeros((PLAYOUTS, len(start)), np.int32), np.zeros(1, np.uint64)
    _play_out(start, start.copy(), start.copy(), game.params, stream, owners)
    return owners[:, start != EDGE]


@kernel
def _play_out(
    start: Array, board: Array, trial: Array, params: Array, stream: Array, owners: Array
) -> None:
    """Fill in `owners`. A playout runs on `board`, and tries out its moves on `trial`."""
    stride, chain, freed = params[STRIDE], scratch(MOST_POINTS), scratch(MOST_POINTS)
    for playout in range(PLAYOUTS):
        _copy(start, board)
        colour, last, ko, passes = BLACK + playout % 2, NO_POINT, NO_KO, 0
        for _ in range(3 * params[SIZE] ** 2):
            last = _choose(board, trial, stride, colour, last, ko, stream)
            ko = place(board, stride, last, colour, chain, freed)[1] if last else NO_KO
            colour, passes = _other(colour), 0 if last else passes + 1
            if passes == 3:  # the first of them may have been forced by a ko
                break
        find_areas(board, params, owners[playout])


@inline
def _choose(
    board: Array, trial: Array, stride: int, colour: int, last: int, ko: int, stream: Array
) -> int:
    """A random sensible move of the first kind that has one; else `NO_POINT`, which is a pass."""
    moves = scratch(MOST_MOVES)
    for kind in range(ATARI if last else ANYWHERE, ANYWHERE + 1):
        if below(stream, 100) >= PERCENT_TRIED[kind]:
            continue
        if kind in (ATARI, TWO_LIBERTIES):
            count = _liberty_moves(board, stride, colour, last, 1 if kind == ATARI else 2, moves)
        elif kind == VITAL_POINT:
            count = _vital_points(board, stride, last, moves)
        elif kind == CONTACT:
            count = _contact_moves(board, stride, last, moves)
        else:
            count = 0
            for point in range(len(board)):
                moves[count] = point
                count += board[point] == FREE
        for left in range(count, 0, -1):
            index = below(stream, left)
            point, moves[index] = int(np.int64(moves[index])), moves[left - 1]
            if point != ko and _is_sensible(board, trial, stride, colour, point, kind):
                return point
    return NO_POINT


@inline
def _liberty_moves(
    board: Array, stride: int, colour: int, last: int, most: int, moves: Array
) -> int:
    """List the moves that attack the last stone, or save a chain of `colour` beside it, where
    these have `most` liberties or fewer. A chain is saved by extending it, or by a capture."""
    chain, attacker, count = scratch(MOST_POINTS), scratch(MOST_POINTS), 0
    for point in (last, last - stride, last - 1, last + 1, last + stride):
        if point != last and board[point] != colour:
            continue
        length, liberties = walk_chain(board, stride, point, most + 1, chain)
        if liberties > most:
            continue
        count = _add_liberties(chain, liberties, moves, count)
        for index in range(0 if point == last else length):
            for near in neighbours(chain[index], stride):
                if board[near] == _other(colour) and count < MOST_POINTS:
                    stone = int(np.int64(near))
                    liberties = walk_chain(board, stride, stone, most + 1, attacker)[1]
                    if liberties <= most:
                        count = _add_liberties(attacker, liberties, moves, count)
    return count


@inline
def _add_liberties(chain: Array, liberties: int, moves: Array, count: int) -> int:
    """`trace` leaves a chain's liberties at the end of its array."""
    for index in range(liberties):
        moves[count + index] = chain[MOST_POINTS - 1 - index]
    return count + liberties


@inline
def _vital_points(board: Array, stride: int, last: int, moves: Array) -> int:
    """List the vital point of each nakade that the last stone has just closed."""
    space, count = scratch(MOST_POINTS), 0
    for point in (last - stride, last - 1, last + 1, last + stride):
        size = _eye_space(board, stride, point, board[last], space) if board[point] == FREE else 0
        if size > 2:
            moves[count] = _vital_point(board, stride, space, size)
            count += moves[count] != NO_POINT
    return count


@inline
def _contact_moves(board: Array, stride: int, last: int, moves: Array) -> int:
    """List the free points around the last stone that touch it, or stones of both sides."""
    count = 0
    for row in (last - stride, last, last + stride):
        for point in range(row - 1, row + 2):
            if board[point] == FREE:
                moves[count] = point
                is_beside = row == last or point == row
                count += is_beside or (
                    _touches(board, stride, point, BLACK) and _touches(board, stride, point, WHITE)
                )
    return count


@inline
def _is_sensible(
    board: Array, trial: Array, stride: int, colour: int, point: int, kind: int
) -> bool:
    """Whether a move is legal and harms neither the mover's eyes nor its liberties."""
    chain, freed, free = scratch(MOST_POINTS), scratch(MOST_POINTS), 0
    size = _eye_space(board, stride, point, colour, chain) if kind == ANYWHERE else 0
    if size and point != _vital_point(board, stride, chain, size):
        return False
    for near in neighbours(point, stride):
        free += board[near] == FREE
    if free >= 2:
        return True
    if is_eye(board, stride, point, colour):
        return False
    _copy(board, trial)
    captured = place(trial, stride, point, colour, chain, freed)[0]
    length, liberties = walk_chain(trial, stride, point, 2, chain)
    if captured or liberties != 1:
        return bool(captured or liberties)
    # Stones may be given up only if their capture would leave a nakade.
    return (
        kind in (VITAL_POINT, ANYWHERE) and _vital_point(trial, stride, chain, length) != NO_POINT
    )


@inline
def _eye_space(board: Array, stride: int, start: int, colour: int, space: Array) -> int:
    """List the free points that are joined to `start`, and return how many there are; or 0, if
    they touch the other side's stones or are over `LARGEST_EYE_SPACE`."""
    space[0], board[start] = start, SEEN
    size, done, is_enclosed = 1, 0, True
    while done < size <= LARGEST_EYE_SPACE and is_enclosed:
        for near in neighbours(space[done], stride):
            is_enclosed &= board[near] != _other(colour)
            if board[near] == FREE:
                space[size], board[near] = near, SEEN
                size += 1
        done += 1
    for index in range(size):
        board[space[index]] = FREE
    return size if is_enclosed and size <= LARGEST_EYE_SPACE else 0


@inline
def _vital_point(board: Array, stride: int, shape: Array, size: int) -> int:
    """The point of a nakade that has the most neighbours in it; `NO_POINT` for any other shape.

    In a nakade that point touches all the others, but for the far corner of one 2 x 2 square.
    """
    if size > LARGEST_NAKADE:
        return NO_POINT
    best, most, contacts = NO_POINT, -1, 0
    for index in range(size):
        degree = 0
        for near in neighbours(shape[index], stride):
            degree += board[near] == board[shape[0]]
        contacts += degree
        if degree > most:
            best, most = int(np.int64(shape[index])), degree
    squares = contacts // 2 - (size - 1)
    return best if squares <= 1 and most + squares >= size - 1 else NO_POINT


@inline
def _touches(board: Array, stride: int, point: int, colour: int) -> bool:
    found = False
    for near in neighbours(point, stride):
        found |= board[near] == colour
    return found


@inline
def _other(colour: int) -> int:
    return int(BLACK + WHITE - colour)


@inline
def _copy(source: Array, target: Array) -> None:
    for point in range(len(source)):
        target[point] = source[point]
