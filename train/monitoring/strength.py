"""Strength during training, against opponents that never change."""

import time
from typing import Any

from azero.agents.base import Agent
from azero.agents.searching import RolloutMCTS
from azero.arena.comparison import compare
from azero.game.compiled_game import CompiledGame
from azero.game.contract import Game
from azero.game.position import Position
from azero.game.probe import Probe

from ..recipes.schema import Strength
from .report import STRENGTH

LONGEST_MATCH = 4.0
"""Seconds. In a game with slow rollouts, opponents are cut by tens until their matches fit."""
TRIAL_SIMULATIONS = 10
SHARE = 0.05
"""The share of a run's time that tests may take. Slow matches have fewer games, to keep to it."""
FEWEST_GAMES = 6
BEATEN = 0.9
"""After this score against the strongest opponent, one that was cut gets ten times the budget."""


class StrengthTest:
    def __init__(self, probe: Probe, recipe: Strength, threads: int) -> None:
        game = probe.game
        threads = threads if isinstance(game, CompiledGame) else 1  # plain rules hold the GIL
        self._game, self._recipe, self._threads = game, recipe, threads
        self._opponents: list[int] = []
        self.seconds = 0.0
        """The time that tests have taken."""
        if recipe.tests and recipe.opponents:
            self._moves = probe.length / max(game.seats, 2)
            """Of one side in a game."""
            # Rollouts are half as long, on average, as those from the start.
            self._rollout_seconds = _time_a_rollout(game) / 2 / threads
            self._opponents = sorted(set(map(self._cut_to_fit, recipe.opponents)))

    def run(self, agent: Agent, run_seconds: float, rate: float) -> dict[str, float]:
        """The score against rollout MCTS at each budget, on the same openings every time.

        `rate` is the agent's simulations a second, if that is known, and otherwise 0.
        """
        if not self._opponents:
            return {}
        started, game, recipe = time.perf_counter(), self._game, self._recipe
        metrics: dict[str, float] = {}
        allowed = max(LONGEST_MATCH, SHARE * run_seconds / len(self._opponents))
        own_seconds = recipe.simulations / rate if rate else 0

        def fits(games: int, sims: int) -> bool:
            return games * self._moves * (own_seconds + sims * self._rollout_seconds) <= allowed

        for sims in self._opponents:
            games = recipe.games
            while not fits(games, sims) and games >= 2 * FEWEST_GAMES:
                games //= 2
            agents = [agent, RolloutMCTS(game, sims=sims)]
            score = compare(game, agents, games=games, workers=self._threads).pairs[0].score
            metrics |= {f"{STRENGTH}{sims}": score, f"strength/games_vs_mcts_{sims}": games}
        harder = 10 * sims
        if score > BEATEN and harder <= max(recipe.opponents) and fits(2 * FEWEST_GAMES, harder):
            self._opponents = [*self._opponents[1:], harder]
        self.seconds += time.perf_counter() - started
        return metrics

    def _cut_to_fit(self, sims: int) -> int:
        affordable = LONGEST_MATCH / (self._recipe.games * self._moves * self._rollout_seconds)
        while sims > max(TRIAL_SIMULATIONS, affordable):
            sims //= 10
        return sims


def _time_a_rollout(game: Game[Any]) -> float:
    trial = RolloutMCTS(game, sims=TRIAL_SIMULATIONS, solver=False, reuse=False).seated(1).search
    timings = []
    for seed in range(3):
        trial.start(0, Position(game), TRIAL_SIMULATIONS, seed)
        started = time.perf_counter()
        trial.run()
        timings.append((time.perf_counter() - started) / TRIAL_SIMULATIONS)
    return min(timings)
