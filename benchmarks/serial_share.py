"""How much of a run keeps the workers waiting, and how many of them one learner can feed on.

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
from typing import Any
from unittest import mock

import azero
from azero.train.crew import Crew, Threads
from azero.train.foreman import Foreman, Harvest
from azero.train.processes import Processes
from azero.train.recipe import default_recipe
from azero.train.report import Report
from azero.train.staffing import Staffing
from azero.train.worker import Delivery, Order, Worker

MINUTES = 0.5
ROW = "{:>7}{:>9.1%}{:>27.2f}"


def measure(game: azero.Game[Any], crew: Crew) -> dict[str, float]:
    """Each metric's mean over the run, after its first iterations."""
    reports: list[Report] = []
    settings = {"selfplay.positions": crew.size * default_recipe(game).selfplay.positions // 2}
    with (
        tempfile.TemporaryDirectory() as out,
        mock.patch("azero.train.api.staff", return_value=Staffing(crew, 1, 2)),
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
    game, collect = (
        azero.load_game(sys.argv[1] if len(sys.argv) > 1 else "connect4"),
        Foreman.collect,
    )
    deliveries: list[Delivery] = []

    def keep(foreman: Foreman, orders_each: int) -> Harvest:
        harvest = collect(foreman, orders_each)
        deliveries.extend(harvest.deliveries)
        return harvest

    with mock.patch.object(Foreman, "collect", keep):
        real = measure(game, Processes(1))
    delivery = deliveries[len(deliveries) // 2]
    samples, positions = real["speed/samples_per_second"], real["speed/positions_per_second"]
    print(f"{len(pickle.dumps(delivery.finished)) / delivery.finished.games:,.0f} bytes a game")
    print(f"a worker plays {positions:,.0f} positions/s; a core learns {samples:,.0f} samples/s")
    print("\nworkers  waiting  samples for each position")
    print(ROW.format(1, real["waiting"], real["learner/reuse"]))

    def pretend(_worker: Worker, _evaluator: object, order: Order) -> Delivery:
        time.sleep(delivery.seconds if order.positions else 0)
        return dataclasses.replace(delivery)

    for workers in (8, 56):
        with mock.patch.object(Worker, "play", pretend):
            simulated = measure(game, Threads(workers))
        print(ROW.format(workers, simulated["waiting"], simulated["learner/reuse"]))


if __name__ == "__main__":
    main()
