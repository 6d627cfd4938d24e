"""Random openings, so that deterministic agents do not repeat one game."""

import random
from collections.abc import Callable, Hashable
from typing import Any

from azero.errors import AzeroError
from azero.game.contract import CHANCE, Game
from azero.game.position import Position

SHORTEST, LONGEST = 2, 8
TRIAL_GAMES = 50
MOST_MISSES = 100
"""After so many draws in a row without a new opening, there are taken to be no more."""


def draw_openings(game: Game[Any], count: int, moves: int | None, seed: int) -> list[Position]:
    """`count` open positions after `moves` random moves. They repeat only if there are too few.

    Without `moves`, openings are as short as gives enough different ones, and at most a quarter
    of a long random game. Two orders of the same moves are used only once positions run out.
    """
    rng = random.Random(seed)
    lengths = _default_lengths(game) if moves is None else [moves]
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


def _default_lengths(game: Game[Any]) -> range:
    rng, longest = random.Random(0), 0
    for _ in range(TRIAL_GAMES):
        _, moves = _play_randomly(Position(game), 4 * LONGEST, rng)
        if (longest := max(longest, moves // 4)) == LONGEST:
            break
    return range(min(SHORTEST, longest), longest + 1)


def _play_randomly(position: Position, most: int, rng: random.Random) -> tuple[Position, int]:
    """Make up to `most` moves, not counting those of chance. Returns how many were made too."""
    moves = 0
    while moves < most and not position.is_over:
        moves += position.seat != CHANCE
        position = position.play(position.random_action(rng))
    return position, moves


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
        position, _ = _play_randomly(start, length, rng)
        if position.is_over or key(position) in found:
            misses += 1
        else:
            found[key(position)], misses = position, 0
    return list(found.values())
