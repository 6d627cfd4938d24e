"""Capturing dead stones, for rules that count every stone on the board as alive."""

from collections.abc import Collection

from azero.game.contract import PASS
from azero.game.position import Position
from azero.scoring.board import neighbours

CLEANUP = "kgs-genmove_cleanup"
"""As `genmove`, but an engine may not pass while it thinks that there are dead stones."""


def capturing_move(position: Position, dead: Collection[int]) -> int:
    """Take a liberty of the other side's stones among `dead`, outer ones first; or else pass."""
    game, cells = position.game, position.game.cells(position.state)
    targets = {cell for cell in dead if cells[cell] == 1 - position.seat}
    beside, touched = neighbours(len(cells)), {}
    for action in position.legal:
        cell = game.cell_of(position.state, action)
        if cell is not None and (count := len(targets.intersection(beside[cell]))):
            touched[action] = count
    return min(touched, key=touched.__getitem__, default=position.parse(PASS))
