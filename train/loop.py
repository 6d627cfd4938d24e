"""The AlphaZero loop: play, store, learn, publish."""

import math
import time
from collections.abc import Mapping
from typing import Any

import numpy as np
import torch

from azero.agents.searching import AlphaZero
from azero.game.contract import Sizes
from azero.jit import Array
from azero.jit.random import derive_seed
from azero.networks.checkpoint import Checkpoint, Header
from azero.networks.modules import NetworkFactory, build_module

from .learning.learner import Learner
from .learning.publisher import Publisher
from .learning.replay import ReplayWindow
from .recipes.schedule import margin_factor, rate_factor
from .resources import ResourcePlan
from .run import Run
from .selfplay.scheduler import Scheduler
from .selfplay.worker import Worker
from .trajectories import Trajectories

CALIBRATION_SAMPLES = 512


class AlphaZeroTrainer:
    """Trains a policy and value network on the games that it plays against itself."""

    def __init__(
        self,
        run: Run,
        saved: Mapping[str, Array] | None,
        factory: NetworkFactory | None,
        plan: ResourcePlan,
    ) -> None:
        """`saved` holds the arrays of a run that is resumed. `factory` makes a user's network."""
        game, recipe = run.game, run.recipe
        self._run, self._recipe = run, recipe
        self.hardware, self.match_threads = plan.describe(), plan.match_threads
        torch.manual_seed(derive_seed(recipe.seed, "network"))
        network = build_module(Sizes.of(game), recipe.network, factory)
        self._publisher = Publisher(network, game.observation_shape, plan.selfplay_device)
        self._learner = Learner(network, recipe.learner, plan.device, game.defines("ownership"))
        self._replay = ReplayWindow(game, recipe.replay)
        positions = math.ceil(recipe.selfplay.positions / max(1, plan.pool.size))
        # Few enough games at once that they finish about as fast as iterations do.
        boards = min(recipe.selfplay.parallel_games, math.ceil(positions / run.probe.length))
        worker = Worker(game, recipe.selfplay, boards)
        self._selfplay = Scheduler(plan.pool, worker, positions, recipe.seed, plan.overlaps)
        if saved is not None:
            self._learner.restore(saved)
            self._selfplay.restore(saved, self._publisher.load)
            for iteration in run.state.shards:
                self._replay.add(iteration, run.directory.load_shard(iteration))
        self._publish(run.spent.iterations)
        self._selfplay.warm_up()
        self._replay.warm_up()

    def train(self) -> None:
        """Run iterations until the budget is spent."""
        run, selfplay = self._run, self._selfplay
        with run.started(self):
            while not run.is_finished:
                games, metrics = selfplay.collect(run.selfplay_seconds())  # play
                if games.positions:
                    self._store(games)
                    metrics |= self._learn(games.positions)
                self._publish(run.iteration)
                if run.progress(within=1) < 1:
                    selfplay.keep_busy()  # while the run is saved and tested
                run.finish_iteration(metrics)

    def _store(self, games: Trajectories) -> None:
        """Add new games to the replay window and to the disk, and drop the oldest."""
        run, replay = self._run, self._replay
        run.spent.games += games.games
        run.spent.positions += games.positions
        replay.blend_margins(games, margin_factor(run.progress()))
        run.directory.save_shard(run.iteration, games)
        replay.add(run.iteration, games)
        replay.trim(run.spent.positions)

    def _learn(self, new_positions: int) -> dict[str, float]:
        """Train on `replay.reuse` samples of the window for each new position."""
        started, batch_size = time.perf_counter(), self._recipe.learner.batch_size
        steps = math.ceil(self._recipe.replay.reuse * new_positions / batch_size)
        rng = self._rng("learning", self._run.iteration)
        self._learner.seed(rng.integers(2**63).item())
        for step, batch in enumerate(self._replay.batches(steps, batch_size, rng)):
            progress = self._run.progress(within=step / steps)
            self._learner.step(batch, rate_factor(progress))
            if progress >= 1 or self._selfplay.needs_the_learner_to_stop():
                break
        losses = {f"loss/{name}": loss for name, loss in self._learner.losses().items()}
        seconds, samples = time.perf_counter() - started, (step + 1) * batch_size
        return losses | {
            "learner/rate": rate_factor(progress) * self._recipe.learner.learning_rate,
            "learner/window": len(self._replay),
            "learner/reuse": samples / new_positions,
            "speed/samples_per_second": samples / seconds,
            "speed/learner_seconds": seconds,
        }

    def _publish(self, iteration: int) -> None:
        """Give the workers the learner's weights, with int8 calibrated on replay positions."""
        if len(self._replay):
            rng = self._rng("calibration", iteration)
            observations = self._replay.sample(CALIBRATION_SAMPLES, rng).observations
        else:
            observations = self._run.probe.observations()
        self._latest = self._publisher.publish(self._learner.weights(), observations)
        self._selfplay.set_weights(self._latest, iteration)

    # What `Run` needs to test and to save.

    def agent(self, simulations: int) -> AlphaZero:
        agent = AlphaZero(self._run.game, self._latest.evaluator, sims=simulations, **self._style())
        agent.parallel = True
        return agent

    def checkpoint(self, **header: Any) -> Checkpoint:
        header |= {"architecture": self._recipe.network, "ranges": dict(self._latest.ranges)}
        whole = Header(**header, **self._style())
        return Checkpoint(whole, self._latest.weights, self._publisher.graph)

    def state(self) -> tuple[dict[str, Array], list[int]]:
        return self._learner.state() | self._selfplay.state(), list(self._replay.shards)

    def _style(self) -> dict[str, Any]:
        """The search settings that the trained agent plays with."""
        recipe = self._recipe
        return {"exploration": recipe.selfplay.exploration, "softness": recipe.play.softness}

    def _rng(self, use: str, iteration: int) -> np.random.Generator:
        return np.random.default_rng(derive_seed(self._recipe.seed, use, iteration))
