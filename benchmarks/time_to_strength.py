"""Train Connect Four from scratch for several budgets and seeds, and measure each agent.

    python benchmarks/time_to_strength.py POSITIONS.tsv [--minutes 1 2 5] [--seeds 3]
                                          [--plot FILE.png] [--set KEY=VALUE ...]

It runs the commands as a user would, and keeps the runs under `runs/`. Peak memory needs
Linux or macOS.
"""

import argparse
import resource
import statistics
import time
from pathlib import Path

from timing import azero_command, fresh_run_folder, json_of, megabytes, output_of

from azero.plots import Curve, Plot, draw

HEADER = "minutes  seed  wall s  mistakes  network alone  score against mcts  peak MB so far"


def measure(
    positions: str, run: Path, minutes: float, seed: int, options: list[str]
) -> list[float]:
    started = time.perf_counter()
    budget = ("--minutes", minutes, "--seed", seed)
    output_of(azero_command("train", "connect4", *budget, "--out", run, *options))
    wall = time.perf_counter() - started
    peak = megabytes(resource.getrusage(resource.RUSAGE_CHILDREN))
    agent = f"az:checkpoint={run},sims="
    rates = [
        json_of("eval", "connect4", "--positions", positions, "--agent", f"{agent}{sims}")["rate"]
        for sims in (600, 0)
    ]
    match = json_of("compare", "connect4", f"{agent}100", "mcts:sims=1000", "--games", 400)
    return [wall, *rates, match["pairs"][0]["score"], peak]


def show(minutes: float, seed: object, row: list[float]) -> None:
    line = "{:<9g}{:<6}{:>6.0f}{:>10.2%}{:>15.2%}{:>20.1%}{:>16.0f}"
    print(line.format(minutes, seed, *row), flush=True)


def figure(medians: dict[float, list[float]]) -> bytes:
    curves = [
        Curve.plain(label, list(medians), [100 * row[column] for row in medians.values()])
        for column, label in ((2, "the network alone"), (1, "600 simulations"))
    ]
    curves.append(Curve.plain("AlphaZero.jl, 15 GPU hours", [], [2.05]))
    return draw("Connect Four from scratch", [Plot("", "minutes", "mistakes, %", curves)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("positions")
    parser.add_argument("--minutes", type=float, nargs="+", default=[5])
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--plot", type=Path)
    arguments, options = parser.parse_known_args()
    folder, medians = fresh_run_folder("time-to-strength"), {}
    print(HEADER)
    for minutes in arguments.minutes:
        rows = []
        for seed in range(arguments.seeds):
            run = folder / f"minutes-{minutes:g}-seed-{seed}"
            rows.append(measure(arguments.positions, run, minutes, seed, options))
            show(minutes, seed, rows[-1])
        medians[minutes] = [statistics.median(column) for column in zip(*rows, strict=True)]
        if arguments.seeds > 1:
            show(minutes, "median", medians[minutes])
    if arguments.plot:
        arguments.plot.write_bytes(figure(medians))


if __name__ == "__main__":
    main()
