"""A run in progress: its clock, and the logging, testing and saving that follow each iteration."""

import contextlib
import math
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, Protocol

from azero.agents.base import Agent
from azero.errors import AzeroError, warn_once
from azero.game.contract import is_built_in
from azero.game.probe import Probe
from azero.jit import Array
from azero.networks.checkpoint import Checkpoint, Provenance

from .directory import RunDirectory, RunState
from .monitoring.advice import advise_compiling
from .monitoring.figure import draw_run
from .monitoring.metrics import MetricsLog
from .monitoring.report import Report
from .monitoring.strength import MIN_ALLOWANCE, SHARE, StrengthTest
from .recipes.defaults import command_for

SAVE_SECONDS = 5.0
"""A save follows the first iteration that ends this long after the last save."""
MAX_SELFPLAY_SECONDS = 8.0
"""With a budget in minutes, an iteration's self-play stops after this long."""
MIN_ITERATIONS = 30
"""It stops sooner if the budget would not have room for this many iterations."""
SNAPSHOTS = 4
IDENTITY_MOVES, IDENTITY_SECONDS = 1000, 0.1
"""A checkpoint of a user's game stores up to this many self-play moves, or as many as replay in
this time. Loading replays them, to detect changed rules."""


class Trainer(Protocol):
    """What a run needs from AlphaZero's trainer and from Dyna-2's."""

    hardware: str
    match_threads: int
    """How many threads a strength test may use."""

    def agent(self, simulations: int) -> Agent:
        """An agent that plays with what has been learned so far."""

    def sample_games(self) -> Iterable[Sequence[int]]:
        """The actions of some games, as the agent plays now."""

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
        self.directory.save_start(state, trainer.state()[0])
        self._strength = StrengthTest(
            self.probe, self.recipe.strength, trainer.match_threads, state.schedule.seconds
        )
        self._log = MetricsLog(path, self.spent.iterations, state.metrics_bytes)
        self._saved_at = self.spent.seconds
        self._resumed_at = self.spent.seconds, self._reported_progress
        self._clock_zero = time.perf_counter() - self.spent.seconds
        with contextlib.closing(self._log):
            if self.directory.lacks_checkpoint(state):
                self._save(is_snapshot=False)
            yield
        draw_run(path)

    def progress(self, within: float = 0.0) -> float:
        """The share of the budget that is spent. `within` is the share of this iteration."""
        self.spent.seconds = time.perf_counter() - self._clock_zero
        return self.state.schedule.progress(self.spent, within)

    @property
    def max_task_seconds(self) -> float:
        """The longest that an iteration's self-play may take.

        There is no limit for a budget in iterations: the clock must not affect such a run.
        """
        budget = math.inf if self.is_finished else self.state.schedule.seconds
        return budget if budget == math.inf else min(MAX_SELFPLAY_SECONDS, budget / MIN_ITERATIONS)

    def next_task_limit(self) -> float:
        """As `max_task_seconds`, but no more than is left of the budget."""
        return min(self.max_task_seconds, self.state.schedule.seconds * (1 - self.progress()))

    def finish_iteration(self, metrics: dict[str, float]) -> None:
        """Log and report the iteration. Test the agent and save the run, if either is due."""
        spent = self.spent
        spent.iterations += 1
        before, progress = self._reported_progress, self.progress()
        self._reported_progress = progress
        if before == self._resumed_at[1]:
            advise_compiling(self.game, metrics)
        if _passes_a_mark(before, progress, self.recipe.strength.tests):
            agent = self._trainer.agent(self.recipe.strength.simulations)
            rate = metrics.get("speed/simulations_per_second", 0)
            metrics |= self._strength.run(agent, self._seconds_for_a_test(), rate)
        totals = {f"run/{k}": v for k, v in spent.model_dump(exclude={"iterations"}).items()}
        metrics = {"run/progress": progress, **totals, **metrics}
        self._log.add(spent.iterations, metrics)
        is_snapshot = _passes_a_mark(before, progress, SNAPSHOTS)
        if is_snapshot or spent.seconds - self._saved_at >= SAVE_SECONDS:
            self._save(is_snapshot)
        first_seconds, first_progress = self._resumed_at
        left = (1 - progress) * (spent.seconds - first_seconds) / (progress - first_progress)
        self._on_report(Report(self.directory.path, progress, left, spent.model_copy(), metrics))

    def _seconds_for_a_test(self) -> float:
        allowance = SHARE * (self.spent.seconds - self._resumed_at[0])
        if self.state.schedule.minutes is None:
            allowance = max(allowance, MIN_ALLOWANCE)
        return allowance if self.is_finished else allowance - self._strength.seconds

    def _save(self, is_snapshot: bool) -> None:
        """On Windows another program may hold a file for long. Only the last save must succeed."""
        self._saved_at = self.spent.seconds
        try:
            self._write_files(is_snapshot)
        except PermissionError as error:
            problem = f"{error.filename2 or error.filename} cannot be replaced"
            if self.is_finished:
                raise AzeroError(
                    f"{problem}; close any program that has it open, and run the same command again"
                ) from error
            warn_once(f"{problem} now; perhaps a program has it open. The next save tries again.")

    def _write_files(self, is_snapshot: bool) -> None:
        state, trainer = self.state, self._trainer
        if is_snapshot and not is_built_in(self.game):
            state.game = state.game.with_trained_games(self.game, self._first_moves_of_games())
        made = Provenance(
            command=self._command,
            recipe=self.recipe.model_dump(mode="json"),
            hardware=trainer.hardware,
            **self.spent.model_dump(),
        )
        checkpoint, held = trainer.checkpoint(game=state.game, made=made), None
        if is_snapshot:
            self.directory.save_snapshot(checkpoint, state)
        try:
            checkpoint.save(self.directory.checkpoint)
        except PermissionError as error:
            held = error
        arrays, state.shards = trainer.state()
        state.metrics_bytes, state.checkpoint_is_stale = self._log.size, held is not None
        self.directory.save(state, arrays)
        if held:
            raise held

    def _first_moves_of_games(self) -> Iterator[Sequence[int]]:
        left = int(min(IDENTITY_MOVES, IDENTITY_SECONDS / self.probe.seconds_a_move))
        for actions in self._trainer.sample_games():
            yield actions[:left]
            if (left := left - len(actions)) <= 0:
                return


def _passes_a_mark(before: float, after: float, marks: int) -> bool:
    """Whether progress has reached another of `marks` evenly spaced marks, the last at the end."""
    return int(after * marks) > int(before * marks)
