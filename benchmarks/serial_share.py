"""How much of a run keeps the workers waiting, and how many of them one learner can keep up with.

    python benchmarks/serial_share.py [GAME]

Two cores are enough. The first run is real: one worker process beside a learner on one core. In the
others the workers only sleep for as long as that one played, and hand in a copy of its games, so
everything on the learner's side is real and of full size, as on a machine with many cores.
"""

import dataclasses
import pickle
import statistics
import sys
import tempfile
import time
from concurrent.futures import Future
from typing import Any
from unittest import mock

import azero
from azero.evaluators.device import CPU
from azero.game.probe import Probe
from azero.train.monitoring.report import Report
from azero.train.recipes.defaults import default_recipe
from azero.train.resources import ResourcePlan
from azero.train.selfplay.pools import ProcessPool, ThreadPool, WorkerPool
from azero.train.selfplay.worker import Task, TaskResult, Worker

MINUTES = 0.5
ROW = "{:>7}{:>9.1%}{:>27.2f}"


def measure(game: azero.Game[Any], pool: WorkerPool) -> dict[str, float]:
    """Each metric's mean over the run, after its first iterations."""
    reports: list[Report] = []
    settings = {
        "selfplay.positions": pool.size * default_recipe(Probe(game)).selfplay.positions // 2
    }
    with (
        tempfile.TemporaryDirectory() as out,
        mock.patch(
            "azero.train.resources.plan_resources", return_value=ResourcePlan(2, CPU, pool, 1, True)
        ),
    ):
        azero.train.train(
            game,
            minutes=MINUTES,
            out=out,
            device="cpu",
            settings=settings | {"strength.tests": 0},
            on_report=reports.append,
        )
    rows = [report.metrics for report in reports[4:-1]]
    means = {name: statistics.fmean(row[name] for row in rows) for name in rows[-1]}
    elapsed = statistics.fmean(row["speed/selfplay_seconds"] / row["workers/busy"] for row in rows)
    return means | {"waiting": max(0, 1 - means["speed/selfplay_seconds"] / elapsed)}


def main() -> None:
    game = azero.load_game(sys.argv[1] if len(sys.argv) > 1 else "connect4")
    results: list[TaskResult] = []

    class KeepingResults(ProcessPool):  # type: ignore[misc]
        def result(self, future: Future[TaskResult]) -> TaskResult:
            results.append(super().result(future))
            return results[-1]

    real = measure(game, KeepingResults(1))
    typical = results[len(results) // 2]
    samples, positions = real["speed/samples_per_second"], real["speed/positions_per_second"]
    print(f"{len(pickle.dumps(typical.games)) / typical.games.games:,.0f} bytes a game")
    print(f"a worker plays {positions:,.0f} positions/s; a core learns {samples:,.0f} samples/s")
    print("\nworkers  waiting  samples for each position")
    print(ROW.format(1, real["waiting"], real["learner/reuse"]))

    def pretend(_worker: Worker, _evaluator: object, task: Task) -> TaskResult:
        time.sleep(typical.totals["seconds"] if task.positions else 0)
        return dataclasses.replace(typical)

    for workers in (8, 56):
        with mock.patch.object(Worker, "play", pretend):
            simulated = measure(game, ThreadPool(workers))
        print(ROW.format(workers, simulated["waiting"], simulated["learner/reuse"]))


if __name__ == "__main__":
    main()
