"""One iteration of the loop: self-play with the latest weights, then learning from the window."""

import math
import time
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import nn

from azero.evaluators import Evaluator
from azero.evaluators.onnx import calibrate
from azero.evaluators.torch import TorchEvaluator
from azero.game.contract import CHANCE, Game
from azero.game.identity import probe_positions, typical_length
from azero.jit import Array
from azero.jit.random import derive_seed
from azero.networks.export import export_graph
from azero.networks.graph import with_weights
from azero.networks.quantise import Ranges
from azero.storage import group, prefixed
from azero.threads import run_side_by_side

from .learner import Learner
from .moves import Moves
from .recipe import Recipe
from .replay import ReplayWindow
from .samples import Samples
from .schedule import rate_factor
from .worker import Order, Worker

CALIBRATION_SAMPLES = 512
SAMPLED_BYTES = 16 * 2**20
"""Samples are drawn several batches at a time, up to this much."""


class Trainer:
    """The workers, the replay window and the learner. It knows nothing of disks or clocks."""

    def __init__(
        self, game: Game[Any], recipe: Recipe, module: nn.Module, device: torch.device, workers: int
    ) -> None:
        self._game, self._recipe, self._device = game, recipe, device
        self.graph = export_graph(module, game.observation_shape)
        self.learner = Learner(module, recipe.learner, device)
        self.window = ReplayWindow(game, recipe.replay)
        self.ranges: Ranges = {}
        self._unfinished = Moves.blank(0, 0, game.seats)
        self._probe = np.array(
            [game.observe(p.state) for p in probe_positions(game) if p.seat > CHANCE], np.float32
        )
        self.evaluator: Evaluator = TorchEvaluator(module, device)
        # Few enough games at once that they finish about as fast as iterations do.
        fitting = math.ceil(recipe.selfplay.positions / workers / typical_length(game))
        boards = min(recipe.selfplay.parallel_games, fitting)
        self._worker, self._workers = Worker(game, recipe.selfplay, boards), workers
        # An empty order and an empty window compile the kernels now, before any clock runs.
        self._worker.play(self.evaluator, Order(0, 0, 0, self._unfinished))
        empty = ReplayWindow(game, recipe.replay)
        empty.add(0, self._unfinished)
        empty.sample(0, self._rng("nothing", 0))

    def state(self) -> dict[str, Array]:
        return self.learner.state() | prefixed("unfinished", self._unfinished._asdict())

    def restore(self, arrays: Mapping[str, Array]) -> None:
        self.learner.restore(arrays)
        self._unfinished = Moves(**group("unfinished", arrays))

    def publish(self, iteration: int) -> None:
        """Give the workers the learner's latest weights."""
        weights = self.learner.weights()
        if self.graph is not None:
            observations = self._probe.reshape(-1, *self._game.observation_shape)
            if len(self.window):
                rng = self._rng("calibration", iteration)
                observations = self.window.sample(CALIBRATION_SAMPLES, rng).observations
            self.evaluator = calibrated = calibrate(with_weights(self.graph, weights), observations)
            self.ranges = calibrated.ranges
        if self.graph is None or self._device.type != "cpu":
            self.evaluator = TorchEvaluator(self.learner.module, self._device)

    def play(self, iteration: int, seconds: float) -> tuple[Moves, dict[str, float]]:
        """Self-play for one iteration, or `seconds` if less: the finished games, and metrics."""
        started, count = time.perf_counter(), self._workers
        jobs = []
        for number in range(count):
            order = Order(
                positions=-(-self._recipe.selfplay.positions // count),
                seconds=seconds,
                seed=derive_seed(self._recipe.seed, "self-play", iteration, number),
                unfinished=self._unfinished.take(
                    np.flatnonzero(self._unfinished.game % count == number)
                ),
            )
            jobs.append(partial(self._worker.play, self.evaluator, order))
        deliveries = run_side_by_side(jobs)
        self._unfinished = Moves.joined([delivery.unfinished for delivery in deliveries])
        finished = Moves.joined([delivery.finished for delivery in deliveries])
        total = {name: sum(d.tally[name] for d in deliveries) for name in deliveries[0].tally}
        elapsed = time.perf_counter() - started
        metrics = {
            f"speed/{name}_per_second": total[name] / elapsed
            for name in ("positions", "simulations", "evaluations")
        }
        metrics["speed/selfplay_seconds"] = elapsed
        metrics["speed/network_share"] = (
            sum(d.network_seconds for d in deliveries) / count / elapsed
        )
        for name in ("policy_shift", "value_shift"):
            metrics[f"memory/{name}"] = total[name] / total["positions"]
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
        rng, losses = self._rng("learning", iteration), []
        torch.manual_seed(rng.integers(2**63).item())  # for a user's network with dropout
        for step in range(steps):
            if step % at_once == 0:
                drawn = self.window.sample(size * min(at_once, steps - step), rng)
            batch = Samples(*(column[step % at_once * size :][:size] for column in drawn))
            factor = rate_factor(now := progress(step / steps))
            losses.append(self.learner.step(batch, factor))
            if now >= 1:
                break
        if not losses:
            return {}
        policy_loss, value_loss = np.mean(losses, axis=0).tolist()
        elapsed = time.perf_counter() - started
        return {
            "loss/policy": policy_loss,
            "loss/value": value_loss,
            "learner/rate": factor * self._recipe.learner.learning_rate,
            "learner/window": len(self.window),
            "speed/samples_per_second": len(losses) * size / elapsed,
            "speed/learner_seconds": elapsed,
        }

    def _rng(self, use: str, iteration: int) -> np.random.Generator:
        return np.random.default_rng(derive_seed(self._recipe.seed, use, iteration))
