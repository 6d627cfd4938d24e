"""Everything that a game's module imports."""

from azero.errors import AzeroError, require_range
from azero.game.compiled_game import CompiledGame, Rules
from azero.game.contract import CHANCE, EMPTY, MARKS, MAX_KOMI, OVER, Game, Item, Pile
from azero.game.grid import Grid, Symmetry
from azero.game.position import Position
from azero.game.rules.fields import NEUTRAL, OFF, Board, Cards, Cell, Dice, NumberBoard
from azero.game.rules.state import State
from azero.jit import Array, compiled
from azero.jit.bits import count_bits, lowest_bit, shifted, unpack
from azero.jit.internals import scratch
from azero.jit.random import below

__all__ = [
    "CHANCE",
    "EMPTY",
    "MARKS",
    "MAX_KOMI",
    "NEUTRAL",
    "OFF",
    "OVER",
    "Array",
    "AzeroError",
    "Board",
    "Cards",
    "Cell",
    "CompiledGame",
    "Dice",
    "Game",
    "Grid",
    "Item",
    "NumberBoard",
    "Pile",
    "Position",
    "Rules",
    "State",
    "Symmetry",
    "below",
    "compiled",
    "count_bits",
    "lowest_bit",
    "require_range",
    "scratch",
    "shifted",
    "unpack",
]
