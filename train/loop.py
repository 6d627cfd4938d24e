"""The training loop: iterations on a schedule, with their saves, logs and strength tests."""

import contextlib
import logging
import math
import time
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import torch

from azero.game.contract import Game, Sizes
from azero.game.openspiel import OpenSpielGame
from azero.game.rules import CompiledGame
from azero.jit import Array
from azero.jit.random import derive_seed
from azero.networks.checkpoint import Checkpoint, Header, Provenance
from azero.networks.modules import NetworkFactory, build_module

from .directory import RunDirectory, RunState
from .metrics import MetricsLog
from .report import Report
from .strength import StrengthTest
from .trainer import Trainer

SAVE_SECONDS = 5.0
"""A save follows the first iteration that ends this long after the last save."""
SELFPLAY_SECONDS = 8.0
FEWEST_ITERATIONS = 30
"""A run that is budgeted in minutes cuts self-play short to keep to these two."""
STRENGTH_SHARE = 0.05
"""It also skips strength tests while they have taken more than this share of its time."""
SNAPSHOTS = 4
COMPILED_SIMULATION_SECONDS = 1e-6


class Loop:
    """Takes a run from its saved state, if it has one, to the end of its schedule."""

    def __init__(
        self,
        game: Game[Any],
        directory: RunDirectory,
        state: RunState,
        saved: Mapping[str, Array] | None,
        factory: NetworkFactory | None,
        device: torch.device,
        workers: int,
    ) -> None:
        self._directory, self._state = directory, state
        # Threads cannot share out rules that hold the GIL.
        threads = workers if isinstance(game, CompiledGame) else 1
        self._cores = workers
        self._could_be_compiled = not isinstance(game, CompiledGame | OpenSpielGame)
        self._hardware = _describe_hardware(device, workers)
        torch.manual_seed(derive_seed(state.recipe.seed, "network"))
        module = build_module(Sizes.of(game), state.recipe.network, factory)
        self._trainer = trainer = Trainer(game, state.recipe, module, device, threads)
        if saved is not None:
            trainer.restore(saved)
            for iteration in state.shards:
                trainer.window.add(iteration, directory.load_shard(iteration))
        trainer.publish(state.spent.iterations)
        directory.save(state, trainer.state())
        directory.save_recipe(state.recipe)
        self._strength = StrengthTest(game, state.recipe.strength, threads)

    def run(self, on_report: Callable[[Report], None]) -> None:
        state, spent = self._state, self._state.spent
        log = MetricsLog(self._directory.path, spent.iterations, state.metrics_bytes)
        self._origin = time.perf_counter() - spent.seconds
        saved_at = begun_at = spent.seconds
        progress = begun_from = state.schedule.progress(spent)
        with contextlib.closing(log):
            while progress < 1:
                metrics = self._iterate()
                before, progress = progress, self._progress()
                if self._is_time_for_a_test(before, progress):
                    metrics |= self._strength.run(self._trainer.evaluator)
                totals = {
                    f"run/{k}": v for k, v in spent.model_dump(exclude={"iterations"}).items()
                }
                metrics = {"run/progress": progress, **totals, **metrics}
                log.add(spent.iterations, metrics)
                is_snapshot = _passes_a_mark(before, progress, SNAPSHOTS)
                if is_snapshot or spent.seconds - saved_at >= SAVE_SECONDS:
                    self._save(log.size, is_snapshot)
                    saved_at = spent.seconds
                left = (1 - progress) * (spent.seconds - begun_at) / (progress - begun_from)
                on_report(Report(self._directory.path, progress, left, spent.model_copy(), metrics))

    def _iterate(self) -> dict[str, float]:
        trainer, spent = self._trainer, self._state.spent
        iteration = spent.iterations + 1
        moves, metrics = trainer.play(iteration, self._selfplay_seconds())
        if self._could_be_compiled:
            self._could_be_compiled = False
            _tell_what_compiling_gains(metrics, self._cores)
        spent.games += moves.games
        spent.positions += moves.positions
        if moves.positions:
            self._directory.save_shard(iteration, moves)
            trainer.window.add(iteration, moves)
            trainer.window.trim(spent.positions)
            metrics |= trainer.learn(iteration, moves.positions, self._progress)
            trainer.publish(iteration)
        spent.iterations = iteration
        return metrics

    def _progress(self, within: float = 0.0) -> float:
        self._state.spent.seconds = time.perf_counter() - self._origin
        return self._state.schedule.progress(self._state.spent, within)

    def _is_time_for_a_test(self, before: float, progress: float) -> bool:
        state = self._state
        is_affordable = self._strength.seconds <= STRENGTH_SHARE * state.spent.seconds
        is_due = _passes_a_mark(before, progress, state.recipe.strength.tests)
        return is_due and (is_affordable or progress >= 1 or state.schedule.minutes is None)

    def _selfplay_seconds(self) -> float:
        schedule = self._state.schedule
        if schedule.minutes is None:
            return math.inf  # the clock must not affect a run that is to repeat exactly
        length = 60 * schedule.minutes - schedule.start.seconds
        return min(SELFPLAY_SECONDS, length / FEWEST_ITERATIONS, length * (1 - self._progress()))

    def _save(self, metrics_bytes: int, is_snapshot: bool) -> None:
        state, trainer = self._state, self._trainer
        made = Provenance(
            command=_command(state),
            recipe=state.recipe.model_dump(mode="json"),
            hardware=self._hardware,
            **state.spent.model_dump(),
        )
        header = Header(
            game=state.game,
            architecture=state.recipe.network,
            ranges=dict(trainer.ranges),
            exploration=state.recipe.selfplay.exploration,
            made=made,
        )
        checkpoint = Checkpoint(header, trainer.learner.weights(), trainer.graph)
        checkpoint.save(self._directory.checkpoint)
        if is_snapshot:
            self._directory.save_snapshot(checkpoint)
        state.shards, state.metrics_bytes = list(trainer.window.shards), metrics_bytes
        self._directory.save(state, trainer.state())


def _tell_what_compiling_gains(metrics: Mapping[str, float], cores: int) -> None:
    network = metrics["speed/network_share"]
    search = COMPILED_SIMULATION_SECONDS * metrics["speed/simulations_per_second"]
    logging.getLogger("azero").warning(
        "These rules are plain Python, and take %.0f%% of self-play's time. Compiled, self-play "
        "would be about %.0f times as fast; docs/tutorial.md shows how.",
        100 * (1 - network),
        cores / min(1, network + search),
    )


def _passes_a_mark(before: float, after: float, marks: int) -> bool:
    """Whether progress has reached another of `marks` evenly spaced marks, the last at the end."""
    return int(after * marks) > int(before * marks)


def _command(state: RunState) -> str:
    """The command that, with the recipe beside it in the checkpoint, repeats the run."""
    recipe = state.recipe
    budget = (
        f"--minutes {recipe.minutes:g}" if recipe.minutes else f"--iterations {recipe.iterations}"
    )
    return f"azero train {state.game.spec} {budget} --seed {recipe.seed}"


def _describe_hardware(device: torch.device, workers: int) -> str:
    processor = f"{workers} cores of {torch.cpu.get_capabilities().get('cpu_name') or 'a CPU'}"
    if device.type == "cuda":
        return f"{torch.cuda.get_device_name(device)}, {processor}"
    return processor if device.type == "cpu" else f"{device.type}, {processor}"


@contextlib.contextmanager
def torch_on(workers: int) -> Iterator[None]:
    """Give torch so many threads; afterwards, restore the caller's threads and random state."""
    threads = torch.get_num_threads()
    torch.set_num_threads(workers)
    try:
        with torch.random.fork_rng(devices=[]):
            yield
    finally:
        torch.set_num_threads(threads)
