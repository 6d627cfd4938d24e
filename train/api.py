"""`train`: work out which run is meant, and whether it may go on; then run it."""

import math
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from azero.errors import AzeroError
from azero.game.check import require_sound
from azero.game.contract import Game
from azero.game.identity import Identity
from azero.game.registry import load_game
from azero.networks.finding import Trainable, default_run
from azero.threads import count_workers

from .directory import RunDirectory, RunState
from .dyna2 import PatternMethod
from .loop import Loop
from .moves import MAX_TRAINING_ACTIONS
from .recipe import resolve_recipe
from .report import Report, Result
from .schedule import Schedule, Spent

if TYPE_CHECKING:
    from azero.networks.modules import NetworkFactory


def train(
    game: str | Game[Any],
    *,
    agent: Trainable | None = None,
    minutes: float | None = None,
    iterations: int | None = None,
    out: str | Path | None = None,
    seed: int | None = None,
    workers: int | None = None,
    device: str = "auto",
    config: str | Path | None = None,
    settings: Mapping[str, Any] | None = None,
    network: "str | NetworkFactory | None" = None,
    ray: str | None = None,
    on_report: Callable[[Report], None] = lambda report: None,
) -> Result:
    """Train an agent by self-play, or take up the run that is already in `out`.

    Args:
        agent: `az`, the default; or `dyna2`, for that agent's linear long-term memory.
        minutes, iterations: The budget, as a total for the run: a larger one extends it. Only a
            run that is budgeted in iterations repeats exactly.
        out: The run directory; by default `runs/GAME`.
        workers: The cores to use; by default, all.
        device: `auto`, `cpu`, `cuda` or `mps`.
        config: A TOML recipe, laid over the game's own.
        settings: Single settings laid over that, such as `{"selfplay.simulations": 32}`.
        network: Your own torch module: its class, or `my_net.py:Net`.
        on_report: Called as the run starts, and after each iteration.
    """
    game, cores = load_game(game), count_workers(workers)
    if game.actions > MAX_TRAINING_ACTIONS:
        raise AzeroError(f"training takes games of up to {MAX_TRAINING_ACTIONS:,} actions")
    flags = {"agent": agent, "minutes": minutes, "iterations": iterations, "seed": seed}
    overrides = {**(settings or {}), **{k: v for k, v in flags.items() if v is not None}}
    if network is not None:
        name = network if isinstance(network, str) else getattr(network, "__name__", "Net")
        overrides |= {"network.kind": "custom", "network.name": name.rpartition(":")[2]}
    require_sound(game)
    recipe, has_budget = resolve_recipe(game, Path(config) if config else None, overrides)
    if recipe.agent == "dyna2" and network is not None:
        raise AzeroError("dyna2 has no network; leave out --network or --agent")
    directory = RunDirectory(Path(out or default_run(game, recipe.agent)).expanduser())

    with directory.claimed():
        schedule = Schedule(minutes=recipe.minutes, iterations=recipe.iterations)
        state = RunState(game=Identity.of(game), recipe=recipe, schedule=schedule, spent=Spent())
        saved, arrays = directory.load() or (None, None)
        if saved is not None and saved.spent.iterations > 0:
            state = _resumed(saved, state, has_budget, directory)
        else:
            arrays = None  # there is nothing to lose in a run that never finished an iteration
        progress = state.schedule.progress(state.spent)
        has_work = progress < 1
        starting = Report(directory.path, progress, math.nan, state.spent.model_copy(), {})
        if has_work and recipe.agent == "dyna2":
            on_report(starting)
            Loop(game, directory, state, PatternMethod(game, recipe, arrays, cores)).run(on_report)
        elif has_work:
            # Torch takes seconds to import, so every mistake that can be is refused before this.
            from azero.evaluators.torch import find_device
            from azero.networks.modules import find_factory

            from .alphazero import NetworkMethod, torch_on

            factory = None if network is None else find_factory(network)
            processor = find_device(device)
            on_report(starting)
            with torch_on(cores):
                method = NetworkMethod(game, directory, state, arrays, factory, processor, cores)
                Loop(game, directory, state, method).run(on_report)
    return Result(
        directory.path,
        directory.checkpoint,
        state.spent,
        has_work,
        f"{recipe.agent}:checkpoint={directory.path}",
    )


def _resumed(
    saved: RunState, asked: RunState, has_budget: bool, directory: RunDirectory
) -> RunState:
    """The saved run with the budget asked for, provided that nothing else has changed."""
    saved.game.require_same(asked.game, f"the run in {directory.path}", "choose another --out")
    if saved.game.was_edited(asked.game):
        raise AzeroError(
            f"the rules of {asked.game.spec} have been edited since the run in {directory.path} "
            "began; undo the edit, or choose another --out"
        )
    if changes := saved.recipe.differences(asked.recipe):
        raise AzeroError(
            f"the run in {directory.path} has another recipe ({'; '.join(changes)}); resume it "
            f"with --config {directory.recipe}, or choose another --out"
        )
    if not has_budget:
        return saved
    schedule = saved.schedule.with_budget(asked.recipe, saved.spent)
    return saved.model_copy(update={"recipe": asked.recipe, "schedule": schedule})
