"""Giving the workers tasks and collecting their games, with or without overlap with learning.

`plan_resources` decides which. Without overlap, a worker has one task, and the learner runs while
the workers wait. With overlap, a worker has two: it plays the second, with the previous weights,
while the learner trains on the games of the first. A worker gets a new task only when one is
collected, so games do not pile up.
"""

import math
import secrets
import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, wait
from itertools import count

import numpy as np

from azero.evaluators import Evaluator
from azero.jit import Array
from azero.jit.random import derive_seed
from azero.parallel.threads import POLL_SECONDS
from azero.storage import group, prefixed

from ..trajectories import END, Trajectories
from ..weights import WeightsVersion
from .pools import WorkerPool
from .worker import Task, TaskResult, Worker

MAX_STALENESS = 8
"""Games are dropped if their weights are out of date by more iterations than this."""
REFILL_AFTER = 0.7
"""After this share of the time that a task takes, its worker must be given the next one."""


class Scheduler:
    def __init__(
        self, pool: WorkerPool, worker: Worker, positions: int, seed: int, overlaps: bool
    ) -> None:
        """`positions` is the number that each task is to search."""
        self._pool, self._worker = pool, worker
        self._positions, self._overlaps = positions, overlaps
        # A cluster's results come in any order, so a resumed run cannot know which seeds were used.
        self._seed = seed if pool.is_local else secrets.randbits(63)
        self._running: dict[Future[TaskResult], tuple[Task, int]] = {}
        """Each task that has not been collected, and the iteration of its weights."""
        self._unfinished: deque[Trajectories] = deque()
        """The games in progress that each collected task left, for a new task to go on with."""
        self._no_games = Trajectories.blank(0, 0, worker.game.seats)
        self._weights: deque[WeightsVersion] = deque(maxlen=2)
        """The previous weights, then the latest."""
        self._time_limit, self._last_task_seconds = math.inf, 0.0
        self._collected_at: float | None = None

    def set_weights(self, weights: WeightsVersion, iteration: int) -> None:
        """New tasks use these weights. `iteration` is the iteration that produced them."""
        self._weights.append(weights)
        self._use(weights.evaluator, iteration)

    def warm_up(self) -> None:
        """Compile the kernels and start the workers, before the clock runs."""
        nothing, pool = Task(0, 0, 0, self._no_games), self._pool
        self._worker.play(self._evaluator, nothing)
        if pool.is_local:
            futures = [
                pool.submit(self._worker, self._evaluator, nothing) for _ in range(pool.size)
            ]
            while wait(futures, POLL_SECONDS).not_done:
                pass
            for future in futures:
                pool.result(future)

    def collect(self, seconds: float) -> tuple[Trajectories, dict[str, float]]:
        """An iteration's games, and metrics. New tasks stop after `seconds`."""
        self._time_limit = seconds
        before = self._collected_at or self._start()
        results, staleness, lost = self._wait_for_results()
        self._collected_at, workers = time.perf_counter(), max(1, self._pool.size)
        games = Trajectories.joined([result.games for result in results])
        metrics = _speed_metrics(results, workers)
        self._last_task_seconds = metrics["speed/selfplay_seconds"]
        if games.games:
            rows = np.isin(games.game, games.game[games.action == END]).sum().item()
            metrics["games/length"] = rows / games.games - 1
        return games, metrics | {
            "workers/count": workers,
            "workers/busy": self._last_task_seconds / (self._collected_at - before),
            "workers/staleness": staleness,
            "workers/lost_orders": lost,
        }

    def keep_busy(self) -> None:
        """With overlap, give each worker its next task now."""
        if self._overlaps:
            self._submit_tasks(2)

    def refill_if_due(self) -> None:
        """While the learner works: submit the next tasks now, if new weights would be too late."""
        if self._must_not_wait:
            elapsed = time.perf_counter() - (self._collected_at or 0)
            if self.is_waiting() or elapsed > REFILL_AFTER * self._last_task_seconds:
                self.keep_busy()

    def is_waiting(self) -> bool:
        """Whether the next games are ready, so that the learner should stop."""
        return self._must_not_wait and any(future.done() for future in self._running)

    @property
    def _must_not_wait(self) -> bool:
        """With a budget in minutes, the learner takes fewer steps so that no worker waits."""
        return self._overlaps and self._time_limit < math.inf

    def state(self) -> dict[str, Array]:
        """The games in progress, and the previous weights, which running tasks use (`earlier`)."""
        arrays = prefixed("earlier", self._weights[0].arrays() if self._overlaps else {})
        running = (task.unfinished for task, _ in self._running.values())
        for number, games in enumerate([*running, *self._unfinished]):
            arrays |= prefixed(f"unfinished/{number}", games._asdict())
        return arrays

    def restore(
        self, arrays: Mapping[str, Array], load: Callable[[Mapping[str, Array]], WeightsVersion]
    ) -> None:
        self._unfinished.extend(unfinished_games(arrays))
        if previous := group("earlier", arrays):
            self._weights.append(load(previous))

    def _use(self, evaluator: Evaluator, iteration: int) -> None:
        self._evaluator, self._iteration, self._task_numbers = evaluator, iteration, count()

    def _start(self) -> float:
        """With overlap, give each worker a first task with the previous iteration's weights.

        In a resumed run, this repeats the tasks that were running at the save. Returns the time.
        """
        if self._overlaps:
            self._use(self._weights[0].evaluator, self._iteration - 1)
            self._submit_tasks(1)
            self._use(self._weights[-1].evaluator, self._iteration + 1)
        return time.perf_counter()

    def _submit_tasks(self, per_worker: int) -> None:
        self._pool.refresh()
        while len(self._running) < per_worker * self._pool.size:
            seed = derive_seed(self._seed, "self-play", self._iteration, next(self._task_numbers))
            unfinished = self._unfinished.popleft() if self._unfinished else self._no_games
            task = Task(self._positions, self._time_limit, seed, unfinished, self._iteration < 1)
            future = self._pool.submit(self._worker, self._evaluator, task)
            self._running[future] = task, self._iteration

    def _wait_for_results(self) -> tuple[list[TaskResult], int, int]:
        """One result for each worker, the most that any is out of date, and the tasks lost.

        From a local pool they are those of the oldest tasks, so that a run repeats exactly.
        """
        pool, per_worker = self._pool, 2 if self._overlaps else 1
        results: list[TaskResult] = []
        most_stale = lost = 0
        self._submit_tasks(per_worker)
        while len(results) < max(1, pool.size):
            if not pool.is_local:
                self._submit_tasks(per_worker)
            awaited = list(self._running)[: 1 if pool.is_local else None]
            done, _ = wait(awaited or [Future()], POLL_SECONDS, FIRST_COMPLETED)
            for future in filter(done.__contains__, awaited):
                task, iteration = self._running.pop(future)
                result, staleness = pool.result(future), self._iteration - iteration
                if result is None or staleness > MAX_STALENESS:
                    self._unfinished.append(task.unfinished)  # as they were before the task
                    lost += 1
                else:
                    self._unfinished.append(result.unfinished)
                    results.append(result)
                    most_stale = max(most_stale, staleness)
        return results, most_stale, lost


def unfinished_games(arrays: Mapping[str, Array]) -> Iterator[Trajectories]:
    """The games in progress of a saved run."""
    for number in count():
        if not (columns := group(f"unfinished/{number}", arrays)):
            return
        yield Trajectories.from_arrays(columns)


def _speed_metrics(results: list[TaskResult], workers: int) -> dict[str, float]:
    total = {name: sum(result.totals[name] for result in results) for name in results[0].totals}
    seconds = total["seconds"] / workers
    rates = ("positions", "simulations", "evaluations")
    return {
        **{f"speed/{name}_per_second": total[name] / seconds for name in rates},
        "speed/selfplay_seconds": seconds,
        "speed/network_share": total["network_seconds"] / total["seconds"],
        **{f"memory/{k}": total[k] / total["positions"] for k in ("policy_shift", "value_shift")},
    }
