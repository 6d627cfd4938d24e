"""`train`: start a run, or resume the one in the run directory."""

import contextlib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from azero.errors import AzeroError
from azero.files import user_path
from azero.game.check import require_trainable
from azero.game.contract import Game
from azero.game.probe import Probe
from azero.game.registry import load_game
from azero.networks.finding import Trainable, default_run
from azero.parallel.threads import count_workers

from .directory import RunDirectory
from .dyna2 import Dyna2Trainer
from .monitoring.report import Report, Result
from .recipes.defaults import default_recipe, recipe_for_hardware
from .recipes.schema import chosen_settings
from .resuming import open_run
from .run import Run
from .selfplay.cluster import RayPool
from .trajectories import MAX_TRAINING_ACTIONS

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
    """Train an agent by self-play, or resume the run that is already in `out`.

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
    probe = _probe_if_trainable(game)
    flags = {"agent": agent, "minutes": minutes, "iterations": iterations, "seed": seed}
    chosen = _chosen(config, settings or {}, flags, network)
    recipe = default_recipe(probe, chosen.get("agent")).with_settings(chosen)
    if recipe.agent == "dyna2" and (network is not None or ray is not None):
        raise AzeroError("dyna2 takes neither --network nor --ray; leave them or --agent out")
    directory = RunDirectory(user_path(out or default_run(game, recipe.agent)))

    with directory.locked(), contextlib.ExitStack() as stack:
        state, saved = open_run(directory, probe, chosen)
        has_budget = state.schedule.progress(state.spent) < 1
        if has_budget or directory.lacks_checkpoint(state):
            if state.recipe.agent == "dyna2":
                Dyna2Trainer(Run(probe, directory, state, on_report), saved, cores).train()
            else:
                # Torch takes seconds to import, so the user's mistakes are looked for before this.
                from azero.networks.modules import find_factory

                from .learning.device import find_learner_device
                from .loop import AlphaZeroTrainer
                from .resources import plan_resources

                factory = None if network is None else find_factory(network)
                found = find_learner_device(device)
                cluster = None if ray is None else stack.enter_context(RayPool(ray, cores))
                if saved is None:
                    has_gpu = found.type == "cuda" and cluster is None
                    workers = cores if cluster is None else cluster.size
                    state.recipe = recipe_for_hardware(probe, has_gpu, workers, chosen)
                plan = plan_resources(game, state.recipe, found, cores, cluster)
                stack.enter_context(plan.applied(repeats_exactly=state.recipe.minutes is None))
                run = Run(probe, directory, state, on_report)
                AlphaZeroTrainer(run, saved, factory, plan).train()
    if not state.spent.games:
        raise AzeroError(
            f"the run in {directory.path} learned nothing: no game of {game.spec} ended within its "
            "budget. Give a larger total with --minutes or --iterations, and it goes on"
        )
    agent_spec = f"{state.recipe.agent}:checkpoint={directory.path}"
    return Result(directory.path, directory.checkpoint, state.spent, has_budget, agent_spec)


def _probe_if_trainable(game: Game[Any]) -> Probe:
    if game.actions > MAX_TRAINING_ACTIONS:
        raise AzeroError(f"training takes games of up to {MAX_TRAINING_ACTIONS:,} actions")
    require_trainable(game)
    probe = Probe(game)
    if not probe.choices:
        raise AzeroError(f"no seat ever has a move in {game.spec}, so there is nothing to learn")
    return probe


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
