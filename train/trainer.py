"""One iteration of the loop: self-play with the latest weights, then learning from the window."""

import math
import time
from collections import deque
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import torch
from torch import nn

from azero.game.contract import Game
from azero.game.probe import Probe
from azero.jit import Array
from azero.jit.random import derive_seed
from azero.storage import group, prefixed

from .foreman import Foreman, Harvest
from .learner import Learner
from .moves import Moves
from .publisher import Edition, Publisher
from .recipe import Recipe
from .replay import ReplayWindow
from .samples import Samples
from .schedule import rate_factor
from .staffing import Staffing
from .worker import Worker

CALIBRATION_SAMPLES = 512
SOON = 0.7
"""After this share of the time that an order takes, the next one must be on its way."""
SAMPLED_BYTES = 16 * 2**20
"""Samples are drawn several batches at a time, up to this much."""


class Trainer:
    """The workers, the replay window and the learner. It knows nothing of disks or clocks."""

    def __init__(
        self,
        game: Game[Any],
        recipe: Recipe,
        module: nn.Module,
        device: torch.device,
        staffing: Staffing,
    ) -> None:
        self._game, self._recipe, self._staffing = game, recipe, staffing
        shared = device if staffing.shares_gpu else None
        self.publisher = Publisher(module, game.observation_shape, shared)
        self.learner = Learner(module, recipe.learner, device, game.defines("ownership"))
        self.window = ReplayWindow(game, recipe.replay)
        self._collected_at = self._order_seconds = 0.0
        self._probe = probe = Probe(game)
        self._editions: deque[Edition] = deque(maxlen=2)
        """The latest, last. Where work overlaps, the orders under way have the one before."""
        positions = -(-recipe.selfplay.positions // max(1, staffing.crew.size))
        # Few enough games at once that they finish about as fast as iterations do.
        boards = min(recipe.selfplay.parallel_games, math.ceil(positions / probe.length))
        worker = Worker(game, recipe.selfplay, boards)
        self._foreman = Foreman(staffing.crew, worker, positions, recipe.seed)

    @property
    def latest(self) -> Edition:
        return self._editions[-1]

    def state(self) -> dict[str, Array]:
        earlier = self._editions[0].arrays() if self._staffing.overlaps else {}
        return self.learner.state() | self._foreman.state() | prefixed("earlier", earlier)

    def restore(self, arrays: Mapping[str, Array]) -> None:
        self.learner.restore(arrays)
        self._foreman.restore(arrays)
        if earlier := group("earlier", arrays):
            self._editions.append(Edition.from_arrays(earlier))

    def prepare(self, iteration: int) -> None:
        """Get ready to go on after so many iterations. It compiles all that the loop needs."""
        self.publish(iteration)
        self._foreman.warm_up(self.publisher.evaluator)
        empty = ReplayWindow(self._game, self._recipe.replay)
        empty.blend_margins(nothing := Moves.blank(0, 0, self._game.seats), 1.0)
        empty.add(0, nothing)
        empty.sample(0, self._rng("nothing", 0))
        self._resumed_at: int | None = iteration

    def publish(self, iteration: int) -> None:
        """Give the workers the learner's latest weights."""
        if len(self.window):
            rng = self._rng("calibration", iteration)
            observations = self.window.sample(CALIBRATION_SAMPLES, rng).observations
        else:
            observations = self._probe.observations()
        self._editions.append(self.publisher.publish(self.learner.weights(), observations))
        self._foreman.publish(self.publisher.evaluator, iteration)

    def play(self, seconds: float) -> tuple[Moves, dict[str, float]]:
        """An iteration's finished games, and metrics. New orders take `seconds` at most."""
        foreman = self._foreman
        foreman.seconds = seconds
        if self._resumed_at is not None:
            self._take_up(self._resumed_at)
        harvest = foreman.collect(self._staffing.orders_each)
        finished = Moves.joined([delivery.finished for delivery in harvest.deliveries])
        before, self._collected_at = self._collected_at, time.perf_counter()
        metrics = _metrics(harvest, max(1, foreman.crew.size), self._collected_at - before)
        self._order_seconds = metrics["speed/selfplay_seconds"]
        if finished.games:
            metrics["games/length"] = len(finished.action) / finished.games - 1
        return finished, metrics

    def learn(
        self, iteration: int, new_positions: int, progress: Callable[[float], float]
    ) -> dict[str, float]:
        """Train in proportion to the new positions. `progress` takes the share of that done."""
        started, size = time.perf_counter(), self._recipe.learner.batch_size
        steps = math.ceil(self._recipe.replay.reuse * new_positions / size)
        sample_bytes = 4 * (math.prod(self._game.observation_shape) + self._game.actions)
        at_once = max(1, SAMPLED_BYTES // (size * sample_bytes))
        rng = self._rng("learning", iteration)
        self.learner.seed(rng.integers(2**63).item())
        for step in range(steps):
            if step % at_once == 0:
                drawn = self.window.sample(size * min(at_once, steps - step), rng)
            batch = Samples(*(column[step % at_once * size :][:size] for column in drawn))
            factor = rate_factor(now := progress(step / steps))
            self.learner.step(batch, factor)
            if now >= 1 or self._must_make_way():
                break
        losses = {f"loss/{name}": loss for name, loss in self.learner.losses().items()}
        elapsed, samples = time.perf_counter() - started, (step + 1) * size
        return losses | {
            "learner/rate": factor * self._recipe.learner.learning_rate,
            "learner/window": len(self.window),
            "learner/reuse": samples / new_positions,
            "speed/samples_per_second": samples / elapsed,
            "speed/learner_seconds": elapsed,
        }

    def keep_busy(self) -> None:
        """Give the workers enough to do while the run is saved and tested."""
        if self._staffing.overlaps:
            self._foreman.top_up(self._staffing.orders_each)

    def _must_make_way(self) -> bool:
        """Against the clock, the learner takes fewer steps rather than let a worker's core idle."""
        staffing, foreman = self._staffing, self._foreman
        has_own_cores = staffing.overlaps and not staffing.shares_gpu
        if not has_own_cores or foreman.seconds == math.inf:
            return False
        is_delivered = foreman.has_delivery()
        if is_delivered or time.perf_counter() - self._collected_at > SOON * self._order_seconds:
            self.keep_busy()  # new weights would come too late
        return is_delivered

    def _take_up(self, iteration: int) -> None:
        """Start the clock, and give out again the orders that were under way."""
        if self._staffing.overlaps:
            self._foreman.publish(self.publisher.run(self._editions[0]), iteration - 1)
            self._foreman.top_up(1)
            self._foreman.publish(self.publisher.evaluator, iteration)
        self._resumed_at, self._collected_at = None, time.perf_counter()

    def _rng(self, use: str, iteration: int) -> np.random.Generator:
        return np.random.default_rng(derive_seed(self._recipe.seed, use, iteration))


def _metrics(harvest: Harvest, workers: int, elapsed: float) -> dict[str, float]:
    deliveries = harvest.deliveries
    total = {name: sum(d.tally[name] for d in deliveries) for name in deliveries[0].tally}
    seconds = sum(delivery.seconds for delivery in deliveries) / workers
    rates = ("positions", "simulations", "evaluations")
    return {
        **{f"speed/{name}_per_second": total[name] / seconds for name in rates},
        "speed/selfplay_seconds": seconds,
        "speed/network_share": sum(d.network_seconds for d in deliveries) / workers / seconds,
        **{f"memory/{k}": total[k] / total["positions"] for k in ("policy_shift", "value_shift")},
        "workers/count": workers,
        "workers/busy": seconds / elapsed,
        "workers/staleness": harvest.staleness,
        "workers/lost_orders": harvest.lost,
    }
