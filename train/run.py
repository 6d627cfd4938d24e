"""A run in progress: its clock, and the logging, testing and saving that follow each iteration."""

import contextlib
import math
import time
from collections.abc import Callable, Iterator
from typing import Any, Protocol

from azero.agents.base import Agent
from azero.game.probe import Probe
from azero.jit import Array
from azero.networks.checkpoint import Checkpoint, Provenance

from .directory import RunDirectory, RunState
from .monitoring.figure import draw_run
from .monitoring.metrics import MetricsLog
from .monitoring.report import Report
from .monitoring.strength import SHARE, StrengthTest
from .recipes.defaults import command_for

SAVE_SECONDS = 5.0
"""A save follows the first iteration that ends this long after the last save."""
MAX_SELFPLAY_SECONDS = 8.0
"""With a budget in minutes, an iteration's self-play stops after this long."""
MIN_ITERATIONS = 30
"""It stops sooner if the budget would not have room for so many iterations."""
SNAPSHOTS = 4


class Trainer(Protocol):
    """What a run needs from AlphaZero's trainer and from Dyna-2's."""

    hardware: str
    match_threads: int
    """How many threads a strength test may use."""

    def agent(self, simulations: int) -> Agent:
        """An agent that plays with what has been learned so far."""

    def checkpoint(self, **header: Any) -> Checkpoint:
        """What has been learned so far. The arguments are fields of its header."""

    def state(self) -> tuple[dict[str, Array], list[int]]:
        """What resuming needs: arrays, and the numbers of the replay shards."""


class Run:
    def __init__(
        self,
        probe: Probe,
        directory: RunDirectory,
        state: RunState,
        on_report: Callable[[Report], None],
    ) -> None:
        self.probe, self.game, self.directory, self.state = probe, probe.game, directory, state
        self.recipe, self.spent, self._on_report = state.recipe, state.spent, on_report
        self._reported_progress = state.schedule.progress(self.spent)
        spent = self.spent.model_copy()
        on_report(Report(directory.path, self._reported_progress, math.nan, spent, {}))

    @property
    def iteration(self) -> int:
        """The number of the iteration in progress, from 1."""
        return self.spent.iterations + 1

    @property
    def is_finished(self) -> bool:
        return self._reported_progress >= 1

    @contextlib.contextmanager
    def started(self, trainer: Trainer) -> Iterator[None]:
        """The clock runs inside this block. At its end the figure is drawn."""
        state, path = self.state, self.directory.path
        self._trainer, self._command = trainer, command_for(self.probe, self.recipe)
        self.directory.save(state, trainer.state()[0])
        self.directory.save_recipe(self.recipe)
        self._strength = StrengthTest(self.probe, self.recipe.strength, trainer.match_threads)
        self._log = MetricsLog(path, self.spent.iterations, state.metrics_bytes)
        self._saved_at = self.spent.seconds
        self._resumed_at = self.spent.seconds, self._reported_progress
        self._clock_zero = time.perf_counter() - self.spent.seconds
        with contextlib.closing(self._log):
            yield
        draw_run(path)

    def progress(self, within: float = 0.0) -> float:
        """The share of the budget that is spent. `within` is the share of this iteration."""
        self.spent.seconds = time.perf_counter() - self._clock_zero
        return self.state.schedule.progress(self.spent, within)

    def selfplay_seconds(self) -> float:
        """The longest that this iteration's self-play may take."""
        budget = self.state.schedule.seconds
        if budget == math.inf:
            return math.inf  # the clock must not affect a run that is to repeat exactly
        return min(MAX_SELFPLAY_SECONDS, budget / MIN_ITERATIONS, budget * (1 - self.progress()))

    def finish_iteration(self, metrics: dict[str, float]) -> None:
        """Log and report the iteration. Test the agent and save the run, if either is due."""
        spent = self.spent
        spent.iterations += 1
        before, progress = self._reported_progress, self.progress()
        self._reported_progress = progress
        if self._is_time_for_a_test(before, progress):
            agent = self._trainer.agent(self.recipe.strength.simulations)
            rate = metrics.get("speed/simulations_per_second", 0)
            metrics |= self._strength.run(agent, spent.seconds, rate)
        totals = {f"run/{k}": v for k, v in spent.model_dump(exclude={"iterations"}).items()}
        metrics = {"run/progress": progress, **totals, **metrics}
        self._log.add(spent.iterations, metrics)
        is_snapshot = _passes_a_mark(before, progress, SNAPSHOTS)
        if is_snapshot or spent.seconds - self._saved_at >= SAVE_SECONDS:
            self._save(is_snapshot)
        first_seconds, first_progress = self._resumed_at
        left = (1 - progress) * (spent.seconds - first_seconds) / (progress - first_progress)
        self._on_report(Report(self.directory.path, progress, left, spent.model_copy(), metrics))

    def _is_time_for_a_test(self, before: float, progress: float) -> bool:
        is_affordable = self._strength.seconds <= SHARE * self.spent.seconds
        is_due = _passes_a_mark(before, progress, self.recipe.strength.tests)
        return is_due and (is_affordable or progress >= 1 or self.state.schedule.minutes is None)

    def _save(self, is_snapshot: bool) -> None:
        made = Provenance(
            command=self._command,
            recipe=self.recipe.model_dump(mode="json"),
            hardware=self._trainer.hardware,
            **self.spent.model_dump(),
        )
        checkpoint = self._trainer.checkpoint(game=self.state.game, made=made)
        checkpoint.save(self.directory.checkpoint)
        if is_snapshot:
            self.directory.save_snapshot(checkpoint)
        arrays, self.state.shards = self._trainer.state()
        self.state.metrics_bytes, self._saved_at = self._log.size, self.spent.seconds
        self.directory.save(self.state, arrays)


def _passes_a_mark(before: float, after: float, marks: int) -> bool:
    """Whether progress has reached another of `marks` evenly spaced marks, the last at the end."""
    return int(after * marks) > int(before * marks)
