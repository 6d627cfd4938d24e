"""Judging which stones are dead. A board is given as the holder of each cell, row by row."""

from collections.abc import Sequence

from azero.game.contract import EMPTY
from azero.scoring import board
from azero.scoring.playouts import final_owners

DEAD_BELOW = -0.2
"""A chain is dead if its ownership is below this. Ownership runs from -1, if the chain is lost in
every playout, to 1, if it is never lost. So a chain in doubt stays alive."""


def dead_stones(cells: Sequence[int]) -> frozenset[int]:
    """The cells of the chains that playouts lose, and of invaders that were given up."""
    owned = final_owners(cells).mean(axis=0) * [1 - 2 * holder for holder in cells]
    lost = {c for chain in board.chains(cells) if owned[chain].mean() < DEAD_BELOW for c in chain}
    living = board.without(cells, lost)
    for region in board.regions(living, [EMPTY]):  # only a living stone can capture
        around = {living[cell] for cell in board.border(living, region)}
        lost.difference_update(cell for cell in region if 1 - cells[cell] not in around)
    return frozenset(lost | _abandoned_invaders(board.without(cells, lost)))


def _abandoned_invaders(cells: Sequence[int]) -> set[int]:
    """Stones without eye space, in an open area that at least twice as many stones wall off.

    They often live in playouts, but a player who passes has given them up.
    """
    owners, invaders = board.territory(cells), set[int]()
    for seat in (0, 1):
        areas = board.regions(cells, [EMPTY, seat])
        for area in areas if len(areas) > 1 else ():
            stones = {cell for cell in area if cells[cell] == seat}
            has_eye_space = sum(owners[cell] == seat for cell in area) >= 2
            is_open = not set(area) <= stones | board.border(cells, stones)  # a seki is not
            if is_open and not has_eye_space and 2 * len(stones) <= len(board.border(cells, area)):
                invaders |= stones
    return invaders
