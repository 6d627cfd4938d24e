"""`train`: work out which run is meant, and whether it may go on; then run it."""

import contextlib
import math
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from azero.errors import AzeroError
from azero.files import user_path
from azero.game.check import require_sound
from azero.game.contract import Game
from azero.game.identity import Identity
from azero.game.registry import load_game
from azero.jit import Array
from azero.networks.finding import Trainable, default_run
from azero.parallel.threads import count_workers

from .cluster import Cluster
from .directory import RunDirectory, RunState
from .dyna2 import PatternMethod
from .loop import Loop
from .method import Method
from .moves import MAX_TRAINING_ACTIONS
from .recipe import BUDGETS, Recipe, chosen_settings, default_recipe
from .report import Report, Result
from .scaling import scaled
from .schedule import Schedule, Spent
from .staffing import staff, staff_cluster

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
        ray: The address of a Ray cluster to play on, or `local` to start one here.
        on_report: Called as the run starts, and after each iteration.
    """
    game, cores = load_game(game), count_workers(workers)
    _require_trainable(game)
    flags = {"agent": agent, "minutes": minutes, "iterations": iterations, "seed": seed}
    chosen = _chosen(config, settings or {}, flags, network)
    default = default_recipe(game, chosen.get("agent"))
    recipe = default.with_settings(chosen)
    if recipe.agent == "dyna2" and (network is not None or ray is not None):
        raise AzeroError("dyna2 takes neither --network nor --ray; leave them or --agent out")
    directory = RunDirectory(user_path(out or default_run(game, recipe.agent)))

    with directory.claimed(), contextlib.ExitStack() as stack:
        state, arrays = _taken_up(directory, Identity.of(game), recipe, chosen)
        progress = state.schedule.progress(state.spent)
        if progress >= 1:
            return _result(directory, state, trained=False)
        starting = Report(directory.path, progress, math.nan, state.spent.model_copy(), {})
        method: Method
        if state.recipe.agent == "dyna2":
            on_report(starting)
            default = default_recipe(game, "dyna2")  # a resumed run need not have named its agent
            method = PatternMethod(game, state.recipe, arrays, cores)
        else:
            # Torch takes seconds to import, so every mistake that can be is refused before this.
            from azero.evaluators.torch import find_device
            from azero.networks.modules import find_factory

            from .alphazero import NetworkMethod, torch_on

            factory = None if network is None else find_factory(network)
            processor = find_device(device)
            cluster = None if ray is None else stack.enter_context(Cluster(ray, cores))
            has_gpu = processor.type != "cpu" and cluster is None
            if arrays is None:
                players = cores if cluster is None else cluster.size
                state.recipe = scaled(default, game, has_gpu, players, chosen)
            if cluster is None:
                staffing = staff(game, state.recipe, has_gpu, cores)
                stack.enter_context(staffing.crew)
            else:
                staffing = staff_cluster(cluster, cores)
            on_report(starting)
            stack.enter_context(torch_on(staffing.learner_threads))
            method = NetworkMethod(
                game, directory, state, arrays, factory, processor, cores, staffing
            )
        Loop(game, directory, state, method, default).run(on_report)
    return _result(directory, state, trained=True)


def _require_trainable(game: Game[Any]) -> None:
    if game.actions > MAX_TRAINING_ACTIONS:
        raise AzeroError(f"training takes games of up to {MAX_TRAINING_ACTIONS:,} actions")
    require_sound(game)


def _chosen(
    config: str | Path | None,
    settings: Mapping[str, Any],
    flags: Mapping[str, Any],
    network: "str | NetworkFactory | None",
) -> dict[str, Any]:
    overrides = {**settings, **{key: value for key, value in flags.items() if value is not None}}
    if network is not None:
        name = network if isinstance(network, str) else getattr(network, "__name__", "Net")
        overrides |= {"network.kind": "custom", "network.name": name.rpartition(":")[2]}
    return chosen_settings(user_path(config) if config else None, overrides)


def _taken_up(
    directory: RunDirectory, game: Identity, recipe: Recipe, chosen: Mapping[str, Any]
) -> tuple[RunState, dict[str, Array] | None]:
    """The saved run and its arrays, or else a new run."""
    saved, arrays = directory.load() or (None, None)
    # There is nothing to lose in a run that never finished an iteration.
    if saved is not None and saved.spent.iterations > 0:
        return _resumed(saved, game, chosen, directory), arrays
    schedule = Schedule(minutes=recipe.minutes, iterations=recipe.iterations)
    return RunState(game=game, recipe=recipe, schedule=schedule, spent=Spent()), None


def _result(directory: RunDirectory, state: RunState, trained: bool) -> Result:
    agent = f"{state.recipe.agent}:checkpoint={directory.path}"
    return Result(directory.path, directory.checkpoint, state.spent, trained, agent)


def _resumed(
    saved: RunState, game: Identity, chosen: Mapping[str, Any], directory: RunDirectory
) -> RunState:
    """The saved run with the budget asked for, provided that no other change is asked for."""
    remedy = "to start afresh, delete or rename that folder, or choose another --out"
    saved.game.require_same(game, f"the run in {directory.path}", remedy)
    if saved.game.was_edited(game):
        raise AzeroError(
            f"the rules of {game.spec} have been edited since the run in {directory.path} "
            f"began; undo the edit, or {remedy}"
        )
    recipe = saved.recipe.with_settings(chosen)
    if differences := saved.recipe.differences(recipe):
        changes = (f"{key} was {old!r}, not {new!r}" for key, (old, new) in differences.items())
        raise AzeroError(
            f"the run in {directory.path} has another recipe ({'; '.join(changes)}); resume it "
            "without those settings, or choose another --out"
        )
    if not any(budget in chosen for budget in BUDGETS):
        return saved
    schedule = saved.schedule.with_budget(recipe, saved.spent)
    return saved.model_copy(update={"recipe": recipe, "schedule": schedule})
