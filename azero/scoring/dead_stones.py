"""Judging which stones are dead."""

import numpy as np

from azero.game.contract import EMPTY
from azero.game.position import Position
from azero.jit.random import derive_seed
from azero.scoring.board import chains, neighbours

PLAYOUTS = 1000
DEAD_SHARE = 0.55
"""A chain is dead if the other side ends up owning its cells in over this share of them."""


def dead_stones(position: Position) -> frozenset[int]:
    """An estimate from random games that start here, with each side first in half of them."""
    game, cells = position.game, position.game.cells(position.state)
    starts = [game.arrange(cells, seat) for seat in (0, 1)]
    ends = np.array(
        [game.cells(game.playout(starts[n % 2], derive_seed(n))) for n in range(PLAYOUTS)]
    )
    for cell in range(len(cells)):  # what is left empty is an eye of the stones around it
        eyes = ends[:, cell] == EMPTY
        ends[eyes, cell] = ends[eyes, neighbours(len(cells))[cell][0]]
    lost = (ends == np.subtract(1, cells)).mean(axis=0)
    return frozenset(c for chain in chains(cells) if lost[chain].mean() > DEAD_SHARE for c in chain)
