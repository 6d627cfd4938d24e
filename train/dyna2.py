"""Training Dyna-2's linear long-term memory by Sarsa(λ). It uses one core, and no torch."""

import math
import platform
import random
import time
from collections.abc import Iterator, Mapping
from typing import Any

from azero.baselines.dyna2 import MEMORY, LongTermLearner, TDSearch
from azero.baselines.patterns import Sarsa
from azero.game.contract import CHANCE
from azero.game.position import Position
from azero.jit import Array
from azero.jit.random import derive_seed
from azero.networks.checkpoint import Checkpoint, Header
from azero.search.settings import Budget

from .recipes.schedule import rate_factor
from .run import Run

SAMPLE_GAMES, SAMPLE_MOVES = 4, 250


class Dyna2Trainer:
    def __init__(self, run: Run, saved: Mapping[str, Array] | None, cores: int) -> None:
        self._run, self._learner = run, LongTermLearner(run.game)
        self.hardware, self.match_threads = f"1 core of {platform.machine()}", cores
        if saved is not None:
            self._learner.long_term[:] = saved[MEMORY]

    def train(self) -> None:
        """Run iterations until the budget is spent."""
        with self._run.started(self):
            while not self._run.is_finished:
                self._run.finish_iteration(self._play_and_learn())

    def _play_and_learn(self) -> dict[str, float]:
        run, recipe, started = self._run, self._run.recipe.dyna2, time.perf_counter()
        alpha, seconds = recipe.alpha * rate_factor(run.progress(0.5)), run.next_task_limit()
        games, positions, loss = self._learner.play(
            Sarsa(alpha, recipe.trace, recipe.epsilon, run.game.max_moves),
            Budget(recipe.games, max(seconds, 0.001) if seconds < math.inf else None),
            derive_seed(run.recipe.seed, "practice", run.spent.iterations),
        )
        run.spent.games += games
        run.spent.positions += positions
        return {
            "loss/value": loss,
            "learner/rate": alpha,
            "games/length": 1 + positions / games,
            "speed/positions_per_second": positions / (time.perf_counter() - started),
        }

    def agent(self, simulations: int) -> TDSearch:
        return TDSearch(self._run.game, self._learner.long_term, sims=simulations)

    def sample_games(self) -> Iterator[list[int]]:
        agent, rng = self.agent(1), random.Random(self._run.spent.iterations)
        for _ in range(SAMPLE_GAMES):
            position, actions = Position(self._run.game), list[int]()
            while not position.is_over and position.ply < SAMPLE_MOVES:
                is_chance, seed = position.seat == CHANCE, rng.getrandbits(62)
                action = position.random_action(rng) if is_chance else agent.choose(position, seed)
                position = position.play(action)
                actions.append(action)
            yield actions

    def checkpoint(self, **header: Any) -> Checkpoint:
        return Checkpoint(Header(agent="dyna2", **header), self.state()[0], None)

    def state(self) -> tuple[dict[str, Array], list[int]]:
        return {MEMORY: self._learner.long_term}, []
