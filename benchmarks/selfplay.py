"""What self-play costs besides the network, and what a second worker adds.

    python benchmarks/selfplay.py [GAME] [CHECKPOINT]

It uses the game's recipe and the network that ships, unless another is named.
"""

import math
import statistics
import sys
from functools import partial
from pathlib import Path

from timing import median_seconds

import azero
from azero.evaluators.loading import trained_evaluator
from azero.game.probe import Probe
from azero.parallel.threads import run_in_threads
from azero.train.recipes.defaults import default_recipe
from azero.train.selfplay.worker import Task, Worker
from azero.train.trajectories import Trajectories

ROUNDS = 7


def main() -> None:
    game = azero.load_game(sys.argv[1] if len(sys.argv) > 1 else "connect4")
    checkpoint = Path(sys.argv[2]) if sys.argv[2:] else None
    evaluator, recipe = trained_evaluator(game, checkpoint), default_recipe(Probe(game)).selfplay
    order = Task(recipe.positions // 2, math.inf, 0, Trajectories.blank(0, 0, game.seats))
    print("cache  simulations/s  µs a simulation besides the network  two workers against one")
    for cache in (False, True):
        worker = Worker(game, recipe.model_copy(update={"cache": cache}), recipe.parallel_games)
        play = partial(worker.play, evaluator, order)
        seconds = median_seconds({"1": play, "2": partial(run_in_threads, [play] * 2)}, ROUNDS)
        played = [play() for _ in range(ROUNDS)]
        simulations = played[0].totals["simulations"]
        rest = statistics.median(r.totals["seconds"] - r.totals["network_seconds"] for r in played)
        print(
            f"{'on' if cache else 'off':<5}{simulations / seconds['1']:>15,.0f}"
            f"{1e6 * rest / simulations:>37.2f}{2 * seconds['1'] / seconds['2']:>25.2f}"
        )


if __name__ == "__main__":
    main()
