"""The training loop: iterations on a schedule, with their saves, logs and strength tests."""

import contextlib
import math
import time
from collections.abc import Callable
from typing import Any

from azero.game.contract import Game
from azero.networks.checkpoint import Provenance

from .directory import RunDirectory, RunState
from .figure import draw_run
from .method import Method
from .metrics import MetricsLog
from .recipe import Recipe, command_for
from .report import Report
from .strength import SHARE, StrengthTest

SAVE_SECONDS = 5.0
"""A save follows the first iteration that ends this long after the last save."""
SELFPLAY_SECONDS = 8.0
FEWEST_ITERATIONS = 30
"""A run that is budgeted in minutes cuts self-play short to keep to these two."""
SNAPSHOTS = 4


class Loop:
    """Takes a run from its saved state, if it has one, to the end of its schedule."""

    def __init__(
        self,
        game: Game[Any],
        directory: RunDirectory,
        state: RunState,
        method: Method,
        default: Recipe,
    ) -> None:
        self._directory, self._state, self._method = directory, state, method
        self._command = command_for(game, state.recipe, default)
        directory.save(state, method.state()[0])
        directory.save_recipe(state.recipe)
        self._strength = StrengthTest(game, state.recipe.strength, method.threads)

    def run(self, on_report: Callable[[Report], None]) -> None:
        state, spent = self._state, self._state.spent
        log = MetricsLog(self._directory.path, spent.iterations, state.metrics_bytes)
        self._origin = time.perf_counter() - spent.seconds
        saved_at = begun_at = spent.seconds
        progress = begun_from = state.schedule.progress(spent)
        with contextlib.closing(log):
            while progress < 1:
                metrics = self._method.iterate(spent, self._selfplay_seconds(), self._progress)
                spent.iterations += 1
                before, progress = progress, self._progress()
                if self._is_time_for_a_test(before, progress):
                    metrics |= self._strength.run(
                        self._method.agent(state.recipe.strength.simulations),
                        spent.seconds,
                        metrics.get("speed/simulations_per_second", 0),
                    )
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
        draw_run(self._directory.path)

    def _progress(self, within: float = 0.0) -> float:
        self._state.spent.seconds = time.perf_counter() - self._origin
        return self._state.schedule.progress(self._state.spent, within)

    def _is_time_for_a_test(self, before: float, progress: float) -> bool:
        state = self._state
        is_affordable = self._strength.seconds <= SHARE * state.spent.seconds
        is_due = _passes_a_mark(before, progress, state.recipe.strength.tests)
        return is_due and (is_affordable or progress >= 1 or state.schedule.minutes is None)

    def _selfplay_seconds(self) -> float:
        schedule = self._state.schedule
        if schedule.minutes is None:
            return math.inf  # the clock must not affect a run that is to repeat exactly
        length = 60 * schedule.minutes - schedule.start.seconds
        return min(SELFPLAY_SECONDS, length / FEWEST_ITERATIONS, length * (1 - self._progress()))

    def _save(self, metrics_bytes: int, is_snapshot: bool) -> None:
        state, method = self._state, self._method
        made = Provenance(
            command=self._command,
            recipe=state.recipe.model_dump(mode="json"),
            hardware=method.hardware,
            **state.spent.model_dump(),
        )
        checkpoint = method.checkpoint(game=state.game, made=made)
        checkpoint.save(self._directory.checkpoint)
        if is_snapshot:
            self._directory.save_snapshot(checkpoint)
        (arrays, state.shards), state.metrics_bytes = method.state(), metrics_bytes
        self._directory.save(state, arrays)


def _passes_a_mark(before: float, after: float, marks: int) -> bool:
    """Whether progress has reached another of `marks` evenly spaced marks, the last at the end."""
    return int(after * marks) > int(before * marks)
