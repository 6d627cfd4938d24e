"""Where self-play's time goes when the rules are not compiled.

    python benchmarks/python_rules.py

Timing each call would cost more than the call. So the calls of one task are recorded, then made
again with nothing around them, and set against the time of the same task without recording.
"""

import math
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from any_game import located

import azero
from azero.evaluators.device import CPU
from azero.game.contract import Sizes
from azero.game.probe import Probe
from azero.networks.modules import build_module, weights_of
from azero.train.learning.publisher import Publisher
from azero.train.recipes.defaults import default_recipe
from azero.train.selfplay.worker import Task, Worker
from azero.train.trajectories import Trajectories

GAMES = ("my_game.py", "openspiel:breakthrough,rows=6,columns=6", "openspiel:chess")
RULES = ("to_move", "legal", "play", "outcome", "observe", "chances")
Call = tuple[Callable[..., object], tuple[Any, ...]]


def recording(calls: list[Call], rule: Callable[..., object], *arguments: Any) -> object:
    calls.append((rule, arguments))
    return rule(*arguments)


def measure(game: azero.Game[Any]) -> tuple[float, float, float]:
    """Simulations a second, and the shares of the rules and of the network."""
    probe = Probe(game)
    recipe = default_recipe(probe)
    network = build_module(Sizes.of(game), recipe.network)
    publisher = Publisher(network, game.observation_shape, CPU)
    examples = partial(tuple, (probe.observations(), probe.legal_masks()))
    evaluator = publisher.publish(weights_of(network), None, examples).evaluator
    worker = Worker.for_task_size(probe, recipe.selfplay, recipe.selfplay.positions)
    task = Task(recipe.selfplay.positions, math.inf, 0, Trajectories.blank(0, 0, game.seats))
    totals = [worker.play(evaluator, task).totals for _ in range(2)][-1]  # the first compiles
    calls: list[Call] = []
    for name in RULES:
        setattr(game, name, partial(recording, calls, getattr(game, name)))
    worker.play(evaluator, task)
    started = time.perf_counter()
    for rule, arguments in calls:
        rule(*arguments)
    rules, seconds = time.perf_counter() - started, totals["seconds"]
    return totals["simulations"] / seconds, rules / seconds, totals["network_seconds"] / seconds


def main() -> None:
    print(f"{'game':<40} simulations/s  rules  network  both")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        azero.new_game(folder / "my_game.py", like="plain")
        for game in GAMES:
            rate, rules, network = measure(azero.load_game(located(game, folder)))
            print(
                f"{game:<40} {rate:>13,.0f} {rules:>6.0%} {network:>8.0%} {rules + network:>5.0%}"
            )


if __name__ == "__main__":
    main()
