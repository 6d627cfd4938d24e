"""Dead stones. The rules count every stone as alive, but people and most engines pass without
capturing those that are lost, and expect a score that leaves them out."""

from collections.abc import Collection, Iterator, Sequence

import numpy as np

from azero.game.contract import EMPTY, PASS
from azero.game.position import Position
from azero.jit.random import derive_seed

CLEANUP = "kgs-genmove_cleanup"
"""As `genmove`, but an engine may not pass while it thinks that there are dead stones."""
PLAYOUTS = 1000
DEAD_SHARE = 0.55
"""A chain is dead if the other side ends up owning its cells in over this share of them."""


def dead_chains(position: Position) -> list[list[int]]:
    """An estimate from random games that start here, with each side first in half of them."""
    game, cells = position.game, position.game.cells(position.state)
    if game.komi is None or not game.defines("playout"):
        return []
    starts = [game.arrange(cells, seat) for seat in (0, 1)]
    ends = np.array(
        [game.cells(game.playout(starts[n % 2], derive_seed(n))) for n in range(PLAYOUTS)]
    )
    for cell in range(len(cells)):  # what is left empty is an eye of the stones around it
        eyes = ends[:, cell] == EMPTY
        ends[eyes, cell] = ends[eyes, _beside(cell, len(cells))[0]]
    lost = (ends == np.subtract(1, cells)).mean(axis=0)
    return [chain for chain in chains(cells) if lost[chain].mean() > DEAD_SHARE]


def without_dead_stones(position: Position) -> Position:
    if not (dead := {cell for chain in dead_chains(position) for cell in chain}):
        return position
    cells = enumerate(position.game.cells(position.state))
    return position.with_cells(
        [EMPTY if c in dead else holder for c, holder in cells], position.turn
    )


def chains(cells: Sequence[int]) -> Iterator[list[int]]:
    """The cells of each connected set of one side's stones, on a square board."""
    waiting = {cell for cell, holder in enumerate(cells) if holder != EMPTY}
    while waiting:
        waiting.remove(first := min(waiting))
        chain = [first]
        for cell in chain:
            joined = [
                c for c in _beside(cell, len(cells)) if c in waiting and cells[c] == cells[first]
            ]
            waiting.difference_update(joined)
            chain += joined
        yield chain


def capturing_move(position: Position, dead: Collection[int]) -> int:
    """Take a liberty of the other side's stones among `dead`, outer ones first; or else pass."""
    game, cells = position.game, position.game.cells(position.state)
    targets = {cell for cell in dead if cells[cell] == 1 - position.seat}
    touched = {}
    for action in position.legal:
        cell = game.cell_of(position.state, action)
        if cell is not None and (count := len(targets.intersection(_beside(cell, len(cells))))):
            touched[action] = count
    return min(touched, key=touched.__getitem__, default=position.parse(PASS))


def _beside(cell: int, cells: int) -> list[int]:
    size = round(cells**0.5)
    row, column = divmod(cell, size)
    places = (row - 1, column), (row, column - 1), (row, column + 1), (row + 1, column)
    return [r * size + c for r, c in places if 0 <= r < size and 0 <= c < size]
