"""Strength during training, against opponents that never change."""

import time
from typing import Any

from azero.agents.base import Agent
from azero.agents.searching import RolloutMCTS
from azero.arena.comparison import compare
from azero.game.contract import Game
from azero.game.position import Position
from azero.game.probe import Probe

from .recipe import Strength
from .report import STRENGTH

LONGEST_MATCH = 4.0
"""Seconds. In a game with slow rollouts, opponents are cut by tens until their matches fit."""
TRIAL_SIMULATIONS = 10
SHARE = 0.05
"""The share of a run's time that tests may take. A slow agent plays fewer games to keep to it."""
FEWEST_GAMES = 6


class StrengthTest:
    def __init__(self, game: Game[Any], recipe: Strength, threads: int) -> None:
        self._game, self._recipe, self._threads = game, recipe, threads
        self._length = Probe(game).length if recipe.tests else 0
        self._opponents = self._affordable_opponents() if recipe.tests else []
        self.seconds = 0.0
        """The time that tests have taken."""

    def run(self, agent: Agent, run_seconds: float, rate: float) -> dict[str, float]:
        """The score against rollout MCTS at each budget, on the same openings every time.

        `rate` is the agent's simulations a second, if that is known, and otherwise infinite.
        """
        started, game, recipe = time.perf_counter(), self._game, self._recipe
        seconds_a_game = self._length / game.seats * recipe.simulations / rate
        allowed = max(LONGEST_MATCH, SHARE * run_seconds / max(1, len(self._opponents)))
        games = recipe.games
        while games * seconds_a_game > allowed and games >= 2 * FEWEST_GAMES:
            games //= 2
        scores: dict[str, float] = {"strength/games": games}
        for sims in self._opponents:
            agents = [agent, RolloutMCTS(game, sims=sims)]
            result = compare(game, agents, games=games, workers=self._threads)
            scores[f"{STRENGTH}{sims}"] = result.pairs[0].score
        self.seconds += time.perf_counter() - started
        return scores

    def _affordable_opponents(self) -> list[int]:
        game, start = self._game, Position(self._game)
        trial = (
            RolloutMCTS(game, sims=TRIAL_SIMULATIONS, solver=False, reuse=False).seated(1).search
        )
        timings = []
        for seed in range(3):
            trial.start(0, start, TRIAL_SIMULATIONS, seed)
            started = time.perf_counter()
            trial.run()
            timings.append((time.perf_counter() - started) / TRIAL_SIMULATIONS)
        # The opponent makes half of the moves, and its rollouts are half as long on average.
        moves = self._recipe.games * self._length / 4
        affordable = max(TRIAL_SIMULATIONS, LONGEST_MATCH * self._threads / moves / min(timings))
        opponents = set()
        for sims in self._recipe.opponents:
            while sims > affordable:
                sims //= 10
            opponents.add(sims)
        return sorted(opponents)
