"""One iteration of the loop: self-play with the latest weights, then learning from the window."""

import copy
import math
import time
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import nn

from azero.evaluators import Evaluator
from azero.evaluators.onnx import OnnxEvaluator, calibrate
from azero.evaluators.torch import torch_evaluator
from azero.game.contract import CHANCE, Game
from azero.game.identity import probe_positions, typical_length
from azero.jit import Array
from azero.jit.random import derive_seed
from azero.networks.export import export_graph
from azero.networks.graph import with_weights
from azero.networks.modules import load_weights
from azero.networks.quantise import Ranges
from azero.storage import group, prefixed

from .foreman import Foreman, Harvest
from .learner import Learner
from .moves import Moves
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


class Published(NamedTuple):
    weights: dict[str, Array]
    ranges: Ranges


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
        self._device = device if staffing.shares_gpu else torch.device("cpu")
        self._twin = copy.deepcopy(module)
        self.graph = export_graph(module, game.observation_shape)
        self.learner = Learner(module, recipe.learner, device, game.defines("ownership"))
        self.window = ReplayWindow(game, recipe.replay)
        self._probe = np.array(
            [game.observe(p.state) for p in probe_positions(game) if p.seat > CHANCE], np.float32
        )
        self._latest: Published | None = None
        self._earlier: Published | None = None
        """What the orders that are under way were given."""
        self.evaluator = torch_evaluator(self._twin, self._device)
        positions = -(-recipe.selfplay.positions // max(1, staffing.crew.size))
        # Few enough games at once that they finish about as fast as iterations do.
        boards = min(recipe.selfplay.parallel_games, math.ceil(positions / typical_length(game)))
        worker = Worker(game, recipe.selfplay, boards)
        self._foreman = Foreman(staffing.crew, worker, positions, recipe.seed)

    def state(self) -> dict[str, Array]:
        arrays = self.learner.state() | self._foreman.state()
        if self._earlier and self._staffing.orders_each > 1:
            ranges = {name: np.array(pair) for name, pair in self._earlier.ranges.items()}
            arrays |= prefixed("earlier/weights", self._earlier.weights)
            arrays |= prefixed("earlier/ranges", ranges)
        return arrays

    def restore(self, arrays: Mapping[str, Array]) -> None:
        self.learner.restore(arrays)
        self._foreman.restore(arrays)
        if weights := group("earlier/weights", arrays):
            ranges = {name: (a[0], a[1]) for name, a in group("earlier/ranges", arrays).items()}
            self._latest = Published(weights, ranges)

    def prepare(self, iteration: int) -> None:
        """Get ready to go on after so many iterations. It compiles all that the loop needs."""
        self.publish(iteration)
        self._foreman.warm_up(self.evaluator)
        empty = ReplayWindow(self._game, self._recipe.replay)
        empty.add(0, Moves.blank(0, 0, self._game.seats))
        empty.sample(0, self._rng("nothing", 0))
        self._resumed_at: int | None = iteration

    @property
    def ranges(self) -> Ranges:
        return self._latest.ranges if self._latest else {}

    def publish(self, iteration: int) -> None:
        """Give the workers the learner's latest weights."""
        weights, calibrated = self.learner.weights(), None
        if self.graph is not None:
            observations = self._probe.reshape(-1, *self._game.observation_shape)
            if len(self.window):
                rng = self._rng("calibration", iteration)
                observations = self.window.sample(CALIBRATION_SAMPLES, rng).observations
            calibrated = calibrate(with_weights(self.graph, weights), observations)
        latest = Published(weights, calibrated.ranges if calibrated else {})
        self._earlier, self._latest = self._latest or latest, latest
        is_enough = not self._staffing.shares_gpu
        self.evaluator = calibrated if calibrated and is_enough else self._evaluator_of(latest)
        self._foreman.publish(self.evaluator, iteration)

    def play(self, seconds: float) -> tuple[Moves, dict[str, float]]:
        """An iteration's finished games, and metrics. New orders take `seconds` at most."""
        foreman, orders_each = self._foreman, self._staffing.orders_each
        foreman.seconds = seconds
        if self._resumed_at is not None:
            if orders_each > 1 and self._earlier:  # give out again what was under way
                foreman.publish(self._evaluator_of(self._earlier), self._resumed_at - 1)
                foreman.top_up(1)
                foreman.publish(self.evaluator, self._resumed_at)
            self._resumed_at, self._collected_at = None, time.perf_counter()
        harvest = foreman.collect(orders_each)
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
        if self._staffing.orders_each > 1:
            self._foreman.top_up(self._staffing.orders_each)

    def _must_make_way(self) -> bool:
        """Against the clock, the learner takes fewer steps rather than let a worker's core idle."""
        staffing, foreman = self._staffing, self._foreman
        has_own_cores = staffing.orders_each > 1 and not staffing.shares_gpu
        if not has_own_cores or foreman.seconds == math.inf:
            return False
        is_delivered = foreman.has_delivery()
        if is_delivered or time.perf_counter() - self._collected_at > SOON * self._order_seconds:
            self.keep_busy()  # new weights would come too late
        return is_delivered

    def _evaluator_of(self, published: Published) -> Evaluator:
        if self.graph is not None and not self._staffing.shares_gpu:
            return OnnxEvaluator(with_weights(self.graph, published.weights), published.ranges)
        load_weights(self._twin, published.weights)
        return torch_evaluator(self._twin, self._device, self.evaluator)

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
