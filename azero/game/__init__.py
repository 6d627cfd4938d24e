"""Everything that a game's module imports."""

from azero.errors import AzeroError
from azero.game.contract import CHANCE, EMPTY, OVER, Game
from azero.game.grid import Grid, Symmetry
from azero.game.position import Position
from azero.game.rules import CompiledGame, Rules
from azero.jit import Array, compiled
from azero.jit.random import below

__all__ = [
    "CHANCE",
    "EMPTY",
    "OVER",
    "Array",
    "AzeroError",
    "CompiledGame",
    "Game",
    "Grid",
    "Position",
    "Rules",
    "Symmetry",
    "below",
    "compiled",
]
