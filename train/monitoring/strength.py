"""Strength during training: matches against rollout MCTS, within a share of the run's time."""

import time

from azero.agents.base import Agent
from azero.agents.searching import RolloutMCTS
from azero.arena.comparison import compare
from azero.game.compiled_game import CompiledGame
from azero.game.position import Position
from azero.game.probe import Probe

from ..recipes.schema import Strength
from .report import PAR, STRENGTH

SHARE = 0.05
"""Of a run's time, for the tests along the way. The last test may take as much again."""
MIN_ALLOWANCE = 2.0
"""Seconds for the tests of a run in iterations, however short it is."""
USUAL_MATCH = 4.0
"""Seconds. An opponent's simulations are divided by 10 until its match is about this short."""
FEWEST_GAMES = 6
BEATEN = 0.9
"""After this score against the strongest opponent, one that was weakened is made stronger again."""


class StrengthTest:
    def __init__(self, probe: Probe, recipe: Strength, threads: int, run_seconds: float) -> None:
        """`run_seconds` is the length of the run, or infinite if that is not known."""
        self._game, self._recipe = probe.game, recipe
        self._threads = (
            threads if isinstance(probe.game, CompiledGame) else 1
        )  # others need the GIL
        self._opponents: list[int] = []
        self.seconds = 0.0
        """The time that tests have taken."""
        if recipe.tests and recipe.opponents:
            self._own_moves = probe.choices_a_game / max(probe.game.seats, 2)
            self._other_moves = self._own_moves * max(probe.game.seats - 1, 1)
            # Rollouts are half as long, on average, as those from the start.
            self._rollout_seconds = _time_a_rollout(probe) / 2 / self._threads
            self._opponents = sorted({self._weakened(n, run_seconds) for n in recipe.opponents})

    def run(self, agent: Agent, seconds: float, rate: float) -> dict[str, float]:
        """The score against each opponent that there is time for, always on the same openings.

        `rate` is the agent's simulations a second, if that is known, and otherwise 0.
        """
        started, metrics = time.perf_counter(), dict[str, float]()
        own_seconds = self._own_moves * self._recipe.simulations / rate if rate else 0
        for number, sims in enumerate(self._opponents):
            left = seconds - (time.perf_counter() - started)
            costs = [own_seconds + self._opponent_seconds(n) for n in self._opponents[number:]]
            # The opponents get equal numbers of games. A weaker one goes first if not all fit.
            games = min(self._recipe.games, max(int(left / sum(costs)), FEWEST_GAMES))
            if games * costs[0] > left:
                break
            agents = [agent, RolloutMCTS(self._game, sims=sims)]
            match = compare(
                self._game, agents, games=games, workers=self._threads, max_seconds=left
            )
            if match.pairs[0].unfinished:
                break
            metrics |= {f"{STRENGTH}{sims}": match.pairs[0].score, PAR: match.par}
            metrics[f"strength/games_vs_mcts_{sims}"] = match.games
        strongest = self._opponents[-1] if self._opponents else 0
        if metrics.get(f"{STRENGTH}{strongest}", 0) > BEATEN:
            has_time = 2 * FEWEST_GAMES * self._opponent_seconds(10 * strongest) <= seconds
            if has_time and strongest < 10 * strongest <= max(self._recipe.opponents):
                self._opponents = [*self._opponents[1:], 10 * strongest]
        self.seconds += time.perf_counter() - started
        return metrics

    def _opponent_seconds(self, sims: int) -> float:
        """In one game."""
        return self._other_moves * max(sims, 1) * self._rollout_seconds

    def _weakened(self, sims: int, run_seconds: float) -> int:
        while sims > 10 and self._recipe.games * self._opponent_seconds(sims) > USUAL_MATCH:
            sims //= 10
        is_too_slow = FEWEST_GAMES * self._opponent_seconds(sims) > SHARE * run_seconds / 2
        return min(sims, 1) if is_too_slow and sims <= 10 else sims


def _time_a_rollout(probe: Probe) -> float:
    """From the start of the game. One that would take a second in Python is not tried."""
    game, in_python = probe.game, probe.length * probe.seconds_a_move
    if in_python > 1 and not isinstance(game, CompiledGame):
        return in_python
    count = max(1, min(10, int(0.1 / in_python)))
    search, timings = RolloutMCTS(game, sims=count, solver=False, reuse=False).seated(1).search, []
    for seed in range(3 if count > 1 else 1):
        search.start(0, Position(game), count, seed)
        started = time.perf_counter()
        search.run()
        timings.append((time.perf_counter() - started) / (count + 1))  # the root has one too
    return min(timings)
