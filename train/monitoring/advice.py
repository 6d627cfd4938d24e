"""Telling the author of plain-Python rules what compiling them would gain."""

import logging
from collections.abc import Mapping
from typing import Any

from azero.game.compiled_game import CompiledGame
from azero.game.contract import Game
from azero.game.openspiel import OpenSpielGame
from azero.game.rules.state import State

COMPILED_SIMULATION_SECONDS = 1e-6


def advise_compiling(game: Game[Any], metrics: Mapping[str, float]) -> None:
    is_plain = not isinstance(game, CompiledGame | OpenSpielGame)
    # A rules-only game that does not compile has had a notice of its own.
    if (
        not is_plain
        or issubclass(game.defining_class, State)
        or "speed/network_share" not in metrics
    ):
        return
    network = metrics["speed/network_share"]
    search = COMPILED_SIMULATION_SECONDS * metrics["speed/simulations_per_second"]
    search /= metrics["workers/count"]
    logging.getLogger("azero").warning(
        "These rules are plain Python, and take %.0f%% of self-play's time. Compiled, self-play "
        "would be about %.0f times as fast. A game that is written as rules only, like the one "
        "from azero new, is compiled for you.",
        100 * (1 - network),
        1 / min(1, network + search),
    )
