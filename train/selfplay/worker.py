"""A self-play worker: it takes weights and a task, and returns games.

It keeps nothing from one task to the next. The games in progress are part of the task, so any
worker can take any task, and a saved run holds everything that resuming needs.
"""

import time
from dataclasses import dataclass
from typing import Any

import numpy as np

from azero.evaluators import Evaluator
from azero.game.contract import Game
from azero.jit.arrays import enlarged
from azero.jit.random import derive_seed
from azero.parallel.threads import stop_if_abandoned
from azero.search import Search, Settings
from azero.search.tree import NONE

from ..recipes.schema import SelfPlay
from ..trajectories import Trajectories
from .kernel import BOARD, TOTALS, SelfPlayState, play_moves


@dataclass(frozen=True)
class Task:
    positions: int
    """Stop after searching this many."""
    seconds: float
    """Or after this long, once at least one position has been searched."""
    seed: int
    unfinished: Trajectories
    """The games to go on with."""


@dataclass(frozen=True)
class TaskResult:
    finished: Trajectories
    unfinished: Trajectories
    totals: dict[str, float]
    """The fields of `TOTALS`, and `evaluations`, `seconds` and `network_seconds`."""


@dataclass(frozen=True, eq=False)
class Worker:
    game: Game[Any]
    recipe: SelfPlay
    boards: int
    """How many games it plays at once. Each has a search tree, and they share network calls."""

    def play(self, evaluator: Evaluator, task: Task) -> TaskResult:
        started = time.perf_counter()
        search, state = self._search(evaluator, task.seed), self._state(task.unfinished)
        totals = state.totals
        while True:
            while not play_moves(search.forest, search.states, search.settings, state):
                larger = (enlarged(column, 2 * len(column) + 1024) for column in state.record)
                state = state._replace(record=Trajectories(*larger))
            is_late = totals["positions"] > 0 and time.perf_counter() > started + task.seconds
            if is_late or totals["positions"] >= task.positions:
                break
            search.step()
            stop_if_abandoned()
        finished, unfinished = state.record.take(np.arange(totals["rows"])).split()
        sums = {name: totals[name].item() for name in TOTALS.names or ()}
        sums |= {"evaluations": search.evaluations, "network_seconds": search.evaluator_seconds}
        return TaskResult(finished, unfinished, sums | {"seconds": time.perf_counter() - started})

    def _search(self, evaluator: Evaluator, seed: int) -> Search:
        recipe = self.recipe
        options = recipe.model_dump(include={"noise", "softness", "sharpness"})
        settings = Settings.of(recipe.select, recipe.exploration, recipe.solver, **options)
        sizes = {"trees": self.boards, "simulations": recipe.simulations}
        search = Search(self.game, evaluator, settings, cache=recipe.cache, **sizes)
        search.forest.streams[:, 0] = [derive_seed(seed, board) for board in range(self.boards)]
        return search

    def _state(self, unfinished: Trajectories) -> SelfPlayState:
        """The first boards go on with the unfinished games. Games with no board are dropped."""
        _, starts = np.unique(unfinished.game, return_index=True)
        bounds = np.append(starts, len(unfinished.game))[: self.boards + 1]
        record, resumed = unfinished.take(np.arange(bounds[-1])), len(bounds) - 1
        boards, totals = np.zeros(self.boards, BOARD), np.zeros(1, TOTALS)[0]
        boards["game"] = NONE
        boards["next_row"][:resumed], boards["end_row"][:resumed] = bounds[:-1], bounds[1:]
        totals["rows"], totals["options"] = len(record.game), len(record.options)
        totals["games"] = record.game.max(initial=-1) + 1
        recipe = self.recipe
        return SelfPlayState(
            boards, record, totals, recipe.simulations, recipe.temperature, recipe.opening_moves
        )
