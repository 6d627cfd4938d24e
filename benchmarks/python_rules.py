"""Where self-play's time goes when the rules are not compiled.

    python benchmarks/python_rules.py

Timing each call would cost more than the call. So the calls of one order are recorded, then made
again with nothing around them, and set against the time of the same order without recording.
"""

import math
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import torch
from any_game import located, write_tutorial_games

import azero
from azero.game.contract import Sizes
from azero.networks.modules import build_module
from azero.train.recipe import default_recipe
from azero.train.staffing import staff
from azero.train.trainer import Trainer

GAMES = ("my_game.py", "uttt.py", "openspiel:breakthrough,rows=6,columns=6", "openspiel:chess")
RULES = ("to_move", "legal", "play", "outcome", "observe", "chances")
Call = tuple[Callable[..., object], tuple[Any, ...]]


def recording(calls: list[Call], rule: Callable[..., object], *arguments: Any) -> object:
    calls.append((rule, arguments))
    return rule(*arguments)


def measure(game: azero.Game[Any]) -> tuple[float, float, float]:
    """Simulations a second, and the shares of the rules and of the network."""
    recipe = default_recipe(game)
    module = build_module(Sizes.of(game), recipe.network)
    trainer = Trainer(game, recipe, module, torch.device("cpu"), staff(game, recipe, False, 1))
    trainer.prepare(0)
    _, metrics = trainer.play(math.inf)
    again = Trainer(game, recipe, module, torch.device("cpu"), staff(game, recipe, False, 1))
    again.prepare(0)
    calls: list[Call] = []
    for name in RULES:
        setattr(game, name, partial(recording, calls, getattr(game, name)))
    again.play(math.inf)
    started = time.perf_counter()
    for rule, arguments in calls:
        rule(*arguments)
    rules = (time.perf_counter() - started) / metrics["speed/selfplay_seconds"]
    return metrics["speed/simulations_per_second"], rules, metrics["speed/network_share"]


def main() -> None:
    print(f"{'game':<40} simulations/s  rules  network  both")
    with tempfile.TemporaryDirectory() as name:
        write_tutorial_games(folder := Path(name))
        azero.new_game(folder / "my_game.py", like="plain")
        for game in GAMES:
            rate, rules, network = measure(azero.load_game(located(game, folder)))
            print(
                f"{game:<40} {rate:>13,.0f} {rules:>6.0%} {network:>8.0%} {rules + network:>5.0%}"
            )


if __name__ == "__main__":
    main()
