"""Random openings, so that deterministic agents do not repeat one game."""

import random
from collections.abc import Callable, Hashable
from typing import Any

from azero.errors import AzeroError
from azero.game.contract import CHANCE, Game
from azero.game.position import Position

SHORTEST, LONGEST = 2, 8
MOST_MISSES = 100
"""After so many draws in a row without a new opening, there are taken to be no more."""


def draw_openings(game: Game[Any], count: int, moves: int | None, seed: int) -> list[Position]:
    """`count` open positions after `moves` random moves. They repeat only if there are too few.

    Without `moves`, openings are as short as gives enough different ones, and at most a quarter
    of the longest game. Two orders of the same moves are used only if different positions run out.
    """
    rng = random.Random(seed)
    longest = min(LONGEST, game.max_moves // 4)
    lengths = range(min(SHORTEST, longest), longest + 1) if moves is None else [moves]
    best: list[Position] = []
    for key in (position_key, _actions):
        for length in lengths:
            best = max(best, _distinct_openings(game, count, length, key, rng), key=len)
            if len(best) == count:
                return best
    if not best and moves:
        raise AzeroError(
            f"{game.spec} is over within {moves} random moves; use fewer opening moves"
        )
    best = best or [Position(game)]
    return [best[index % len(best)] for index in range(count)]


def position_key(position: Position) -> Hashable:
    """Equal for positions that play alike. `Game.key` needs a seat to move."""
    return position.game.key(position.state) if position.seat >= 0 else _actions(position)


def _actions(position: Position) -> Hashable:
    return tuple(action for _, action in position.retrace())


def _distinct_openings(
    game: Game[Any],
    count: int,
    length: int,
    key: Callable[[Position], Hashable],
    rng: random.Random,
) -> list[Position]:
    found: dict[Hashable, Position] = {}
    start, misses = Position(game), 0
    while len(found) < count and misses < MOST_MISSES:
        position, moves = start, 0
        while moves < length and not position.is_over:
            moves += position.seat != CHANCE
            position = position.play(position.random_action(rng))
        if position.is_over or key(position) in found:
            misses += 1
        else:
            found[key(position)], misses = position, 0
    return list(found.values())
