"""Dyna-2's long-term memory as a method of the training loop. It uses one core, and no torch."""

import math
import platform
import time
from collections.abc import Callable, Mapping
from typing import Any

from azero.baselines.dyna2 import MEMORY, Practice, TDSearch
from azero.baselines.patterns import Sarsa
from azero.game.compiled_game import CompiledGame
from azero.game.contract import Game
from azero.jit import Array
from azero.jit.random import derive_seed
from azero.networks.checkpoint import Checkpoint, Header
from azero.search.settings import Budget

from .recipe import Recipe
from .schedule import Spent, rate_factor


class PatternMethod:
    def __init__(
        self, game: Game[Any], recipe: Recipe, saved: Mapping[str, Array] | None, cores: int
    ) -> None:
        self._game, self._recipe, self._practice = game, recipe, Practice(game)
        self.threads = cores if isinstance(game, CompiledGame) else 1
        self.hardware = f"1 core of {platform.machine()}"
        if saved is not None:
            self._practice.long_term[:] = saved[MEMORY]

    def iterate(
        self, spent: Spent, seconds: float, progress: Callable[[float], float]
    ) -> dict[str, float]:
        recipe, started = self._recipe.dyna2, time.perf_counter()
        alpha = recipe.alpha * rate_factor(progress(0.5))
        games, positions, loss = self._practice.play(
            Sarsa(alpha, recipe.trace, recipe.epsilon, self._game.max_moves),
            Budget(recipe.games, max(seconds, 0.001) if seconds < math.inf else None),
            derive_seed(self._recipe.seed, "practice", spent.iterations),
        )
        spent.games += games
        spent.positions += positions
        return {
            "loss/value": loss,
            "learner/rate": alpha,
            "games/length": 1 + positions / games,
            "speed/positions_per_second": positions / (time.perf_counter() - started),
        }

    def agent(self, simulations: int) -> TDSearch:
        return TDSearch(self._game, self._practice.long_term, sims=simulations)

    def checkpoint(self, **header: Any) -> Checkpoint:
        return Checkpoint(Header(agent="dyna2", **header), self.state()[0], None)

    def state(self) -> tuple[dict[str, Array], list[int]]:
        return {MEMORY: self._practice.long_term}, []
