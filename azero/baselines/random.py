"""The weakest baseline."""

import random
from typing import Any

from azero.agents.base import Agent, resolve_seed
from azero.game.check import require_sound
from azero.game.contract import Game
from azero.game.position import Position


class RandomAgent(Agent):
    """Any legal move, all equally likely."""

    name = "random"
    parallel = True
    is_deterministic = False

    def __init__(self, game: Game[Any], /) -> None:
        require_sound(game)

    def choose(self, position: Position, seed: int | None = 0) -> int:
        position.require_choice()
        return position.random_action(random.Random(resolve_seed(seed)))
