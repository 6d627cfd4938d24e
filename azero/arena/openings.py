"""Varied openings, so that agents which always play alike do not repeat one game."""

import random
from typing import Any

from azero.errors import AzeroError
from azero.game.contract import CHANCE, Game
from azero.game.position import Position

SHORTEST, LONGEST = 2, 8
_PATIENCE = 100  # draws in a row that bring nothing new


def draw_openings(game: Game[Any], count: int, moves: int | None, seed: int) -> list[Position]:
    """`count` open positions after `moves` random moves, as different as they can be.

    Without `moves`, openings are as short as gives enough different ones, and at most a quarter
    of the longest game.
    """
    rng = random.Random(seed)
    longest = min(LONGEST, game.max_moves // 4)
    lengths = range(min(SHORTEST, longest), longest + 1) if moves is None else [moves]
    best: list[Position] = []
    for length in lengths:
        best = max(best, _distinct_openings(game, count, length, rng), key=len)
        if len(best) == count:
            break
    if not best and moves:
        raise AzeroError(
            f"{game.spec} is over within {moves} random moves; use fewer opening moves"
        )
    best = best or [Position(game)]
    return [best[index % len(best)] for index in range(count)]


def _distinct_openings(
    game: Game[Any], count: int, length: int, rng: random.Random
) -> list[Position]:
    found: dict[tuple[int, ...], Position] = {}
    start, misses = Position(game), 0
    while len(found) < count and misses < _PATIENCE:
        position, actions, moves = start, [], 0
        while moves < length and not position.is_over:
            moves += position.seat != CHANCE
            actions.append(position.random_action(rng))
            position = position.play(actions[-1])
        if position.is_over or tuple(actions) in found:
            misses += 1
        else:
            found[tuple(actions)], misses = position, 0
    return list(found.values())
