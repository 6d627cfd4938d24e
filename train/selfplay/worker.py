"""A self-play worker: it takes weights and a task, and returns games.

It keeps nothing from one task to the next. The games in progress are part of the task, so any
worker can take any task, and a saved run holds everything that resuming needs.
"""

import math
import time
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from azero.evaluators import Evaluator
from azero.game.contract import Game
from azero.game.probe import Probe
from azero.jit.arrays import enlarged
from azero.jit.random import derive_seed
from azero.parallel.threads import stop_if_abandoned
from azero.search import Search, Settings
from azero.search.tree import NONE

from ..recipes.schema import SelfPlay
from ..trajectories import Trajectories
from .kernel import BOARD, TOTALS, SelfPlayState, play_moves

MIN_BOARDS, MIN_MOVES = 16, 32
"""Play at least MIN_BOARDS games at once, to fill the network's batches, provided that each game
still advances MIN_MOVES moves in a task."""
TRIAL_SECONDS = 0.15
MAX_BACKLOG = 2
"""If the unfinished games hold over this many times the positions that the task searched,
truncated copies of them go to the learner."""


@dataclass(frozen=True)
class Task:
    positions: int
    """Stop after searching this many."""
    seconds: float
    """Or after this long, once at least one position has been searched."""
    seed: int
    unfinished: Trajectories
    """The games to go on with."""
    starts_the_run: bool = False
    """Whether the learner has had no games yet."""


@dataclass(frozen=True)
class TaskResult:
    games: Trajectories
    """To learn from: finished games, and truncated copies of long ones."""
    unfinished: Trajectories
    totals: dict[str, float]
    """The fields of `TOTALS`, and `evaluations`, `seconds` and `network_seconds`."""


@dataclass(frozen=True, eq=False)
class Worker:
    game: Game[Any]
    recipe: SelfPlay
    boards: int
    """How many games it plays at once. Each has a search tree, and they share network calls."""
    first_openings: tuple[int, ...] = ()
    """For long games: the random moves that open each board's first game of the run."""

    @classmethod
    def for_task_size(cls, probe: Probe, recipe: SelfPlay, positions: float) -> "Worker":
        """A worker that plays as many games at once as end in a task of `positions`.

        If even a few games last many tasks, the run starts them at staggered depths, so that some
        end in the first task.
        """
        game, length = probe.game, probe.length
        boards = math.ceil(positions / length)
        if not game.defines("ownership"):  # whose targets need whole games
            # Each task replays its games from the start, which must cost less than its searches.
            boards = max(
                boards, int(min(MIN_BOARDS, positions / MIN_MOVES, 16 * positions / length))
            )
        boards = min(boards, recipe.parallel_games)
        moves, choices = positions / boards, probe.choices_a_game
        if moves >= 0.75 * choices:
            return cls(game, recipe, boards)
        depths = (choices * (board + 1) / boards - moves / 2 for board in range(boards))
        return cls(game, recipe, boards, tuple(max(0, int(depth)) for depth in depths))

    def play(self, evaluator: Evaluator, task: Task) -> TaskResult:
        started = time.perf_counter()
        search, state = self._search(evaluator, task.seed), self._state(task)
        totals, deadline = state.totals, math.inf
        while True:
            while not play_moves(search.forest, search.states, search.settings, state):
                larger = (enlarged(column, 2 * len(column) + 1024) for column in state.games)
                state = state._replace(games=Trajectories(*larger))
            deadline = min(deadline, time.perf_counter() + task.seconds)  # from the first search
            is_late = totals["positions"] > 0 and time.perf_counter() > deadline
            if is_late or totals["positions"] >= task.positions:
                break
            search.step()
            stop_if_abandoned()
        games, unfinished = state.games.take(np.arange(totals["rows"])).split()
        has_backlog = unfinished.positions > MAX_BACKLOG * totals["positions"]
        if has_backlog or (task.starts_the_run and not games.positions):
            truncated, unfinished = unfinished.truncate()
            games = Trajectories.joined([games, truncated])
        sums = {name: totals[name].item() for name in TOTALS.names or ()}
        sums |= {"evaluations": search.evaluations, "network_seconds": search.evaluator_seconds}
        return TaskResult(games, unfinished, sums | {"seconds": time.perf_counter() - started})

    def positions_a_second(self, evaluator: Evaluator, seconds_a_move: float) -> float:
        """Estimated from a short trial at 2 simulations a move. Slow rules play fewer games."""
        recipe = self.recipe.model_copy(update={"simulations": 2, "opening_moves": 0})
        trial = Worker(self.game, recipe, min(self.boards, math.ceil(0.01 / seconds_a_move)))
        task = Task(2**62, TRIAL_SECONDS, 0, Trajectories.blank(0, 0, self.game.seats))
        trial.play(evaluator, replace(task, positions=0))  # it compiles
        totals = trial.play(evaluator, task).totals
        nodes = totals["simulations"] + totals["positions"]
        return nodes / totals["seconds"] / self.recipe.simulations

    def _search(self, evaluator: Evaluator, seed: int) -> Search:
        recipe = self.recipe
        options = recipe.model_dump(include={"noise", "softness", "sharpness"})
        settings = Settings.of(recipe.select, recipe.exploration, recipe.solver, **options)
        sizes = {"trees": self.boards, "simulations": recipe.simulations}
        search = Search(self.game, evaluator, settings, cache=recipe.cache, **sizes)
        search.forest.streams[:, 0] = [derive_seed(seed, board) for board in range(self.boards)]
        return search

    def _state(self, task: Task) -> SelfPlayState:
        """Resume the unfinished games. If there are more than `boards`, the rest are dropped."""
        unfinished = task.unfinished
        _, starts = np.unique(unfinished.game, return_index=True)
        bounds = np.append(starts, len(unfinished.game))[: self.boards + 1]
        record, resumed = unfinished.take(np.arange(bounds[-1])), len(bounds) - 1
        boards, totals = np.zeros(self.boards, BOARD), np.zeros(1, TOTALS)[0]
        boards["game"] = NONE
        if task.starts_the_run and not resumed and self.first_openings:
            boards["first_opening"] = self.first_openings
        boards["next_row"][:resumed], boards["end_row"][:resumed] = bounds[:-1], bounds[1:]
        totals["rows"], totals["legal"] = len(record.game), len(record.legal)
        totals["games"] = record.game.max(initial=-1) + 1
        recipe = self.recipe
        return SelfPlayState(
            boards, record, totals, recipe.simulations, recipe.temperature, recipe.opening_moves
        )
