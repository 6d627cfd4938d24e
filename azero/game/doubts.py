"""What is within the game contract, but is seldom what a game's author meant."""

import difflib
from collections.abc import Iterator
from typing import Any

import numpy as np

from azero.game.contract import Game
from azero.game.probe import Probe

METHODS = [name for name, value in vars(Game).items() if callable(value) and name[0] != "_"]
ALIKE = 0.9
MOVES = 100


def doubts_about(game: Game[Any]) -> Iterator[str]:
    unused = [name for name in METHODS if not game.defines(name)]
    for name in dir(type(game)):
        if not hasattr(Game, name) and name[0] != "_" and callable(getattr(type(game), name)):
            for meant in difflib.get_close_matches(name, unused, 1, ALIKE):
                yield f"azero never calls {name}; did you mean {meant}?"
    for name in METHODS:
        if not callable(getattr(game, name)):
            yield f"the attribute {name} hides the method of that name; rename it"
    observations = Probe(game, MOVES).observations()
    if len(observations) > 1 and np.all(observations == observations[0]):
        yield "observe gives the same in every position tried, so a network can learn nothing"
