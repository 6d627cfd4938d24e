"""One interactive search, as the browser and GTP run it, with the Connect Four agent that ships.

    python benchmarks/interactive.py POSITIONS.tsv [SIMULATIONS]

A lone tree fills its batches with virtual loss. This shows what that gains and what it costs. All
of it runs on one core, and rates are by the CPU clock. Mistakes are counted at SIMULATIONS, by
default the agent's usual 600.
"""

import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import azero
from azero.arena.mistakes import evaluate
from azero.arena.openings import draw_openings
from azero.arena.positions import read_problems
from azero.evaluators.loading import trained_evaluator
from azero.game.probe import Probe
from azero.train.recipes.defaults import default_recipe
from azero.train.selfplay.worker import Task, Worker
from azero.train.trajectories import Trajectories

ROUNDS = 3
SECONDS_A_MOVE, GAMES = 0.004, 200


def self_play(game: azero.Game[Any]) -> Callable[[], float]:
    """One worker of `azero train` at work on an order. The job returns its simulations."""
    recipe, evaluator = default_recipe(Probe(game)).selfplay, trained_evaluator(game, None)
    worker = Worker(game, recipe, recipe.parallel_games)
    share = recipe.positions // 2  # as on two cores
    order = Task(share, seconds=60, seed=0, unfinished=Trajectories.blank(0, 0, game.seats))
    return lambda: worker.play(evaluator, order).totals["simulations"]


def lone_search(game: azero.Game[Any], spec: str, positions: int) -> Callable[[], float]:
    """An agent thinking aloud, with a tree and a cache that start empty in each position."""
    agent, openings = azero.load_agent(spec, game), draw_openings(game, positions, 4, seed=0)

    def think(position: azero.Position) -> int:
        *_, last = agent.seated(1).ponder(position, seed=0)
        return last.simulations

    return lambda: sum(map(think, openings))


def rate_of(job: Callable[[], float]) -> float:
    started = time.process_time()
    return job() / (time.process_time() - started)


def show_speed(game: azero.Game[Any]) -> None:
    jobs = {
        "batched self-play": self_play(game),
        "az:sims=600": lone_search(game, "az:sims=600", 50),
        "az:sims=3000": lone_search(game, "az:sims=3000", 20),
        "az:sims=20000": lone_search(game, "az:sims=20000", 4),
        "az:seconds=1": lone_search(game, "az:seconds=1", 1),
        "az:sims=600,leaves=1": lone_search(game, "az:sims=600,leaves=1", 10),
    }
    # They take turns, so that a busy moment hits them alike. The first round warms up.
    _, *rounds = ([rate_of(job) for job in jobs.values()] for _ in range(ROUNDS + 1))
    rates = [statistics.median(column) for column in zip(*rounds, strict=True)]
    for name, rate in zip(jobs, rates, strict=True):
        print(f"{name:<22}{rate:>9,.0f} simulations/s {rate / rates[0]:>6.2f}")


def show_strength(game: azero.Game[Any]) -> None:
    batched = f"az:seconds={SECONDS_A_MOVE}"
    (pair,) = azero.compare(game, [batched, f"{batched},leaves=1"], games=GAMES, workers=1).pairs
    interval = f"{pair.score_low:.1%} to {pair.score_high:.1%}"
    print(f"{pair.a} scores {pair.score:.1%} ({interval}) against {pair.b} in {GAMES} games")


def show_mistakes(game: azero.Game[Any], path: Path, simulations: int) -> None:
    spec, problems = f"az:sims={simulations}", read_problems(game, path)
    agent = azero.load_agent(spec, game).seated(1)
    alone = sum(agent.choose(problem.position, 0) not in problem.good for problem in problems)
    batched = evaluate(game, path, spec, workers=1).mistakes
    print(
        f"{spec} makes {alone} mistakes in {len(problems):,} positions one at a time, "
        f"and {batched} in azero eval: {alone / max(batched, 1):.2f} times as many"
    )


def main() -> None:
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    game = azero.load_game("connect4")
    show_speed(game)
    show_strength(game)
    show_mistakes(game, Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 600)


if __name__ == "__main__":
    main()
