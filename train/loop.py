"""The AlphaZero loop: play, store, learn, publish."""

import math
import time
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import torch

from azero.agents.searching import AlphaZero
from azero.evaluators import Evaluator
from azero.game.contract import Sizes
from azero.jit import Array
from azero.jit.random import derive_seed
from azero.networks.checkpoint import Checkpoint, Header
from azero.networks.modules import NetworkFactory, build_module

from .learning.inputs import InputRanges
from .learning.learner import Learner
from .learning.publisher import Publisher
from .learning.replay import ReplayWindow
from .learning.samples import ILLEGAL
from .recipes.schedule import rate_factor
from .resources import ResourcePlan
from .run import Run
from .selfplay.scheduler import Scheduler
from .selfplay.worker import Worker
from .trajectories import Trajectories
from .weights import WeightsVersion

CALIBRATION_SAMPLES = 512
SLOW_RULES_REUSE, SLOW_RULES_SHARE = 4, 0.25
"""If an iteration's time yields under half of its positions, the learner takes up to
SLOW_RULES_REUSE times its usual steps, within SLOW_RULES_SHARE of self-play's time."""
FREEZE_SCALING_AT = 0.6
"""From this progress on, the learning rate is too low to follow a change of input scaling."""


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
        self._latest_games = Trajectories.blank(0, 0, game.seats)
        self._inputs = InputRanges(recipe.network.kind, run.probe.observations())
        if saved is not None:
            self._learner.restore(saved)
            self._inputs.restore(saved)
            for header, games in run.directory.load_shards(run.state):
                self._replay.add(header.iteration, games, header.margin_weight or 0.0)
                self._latest_games = games
        self._replay.warm_up()
        self._selfplay = self._scheduler(plan, self._publish(run.spent.iterations).evaluator)
        if saved is not None:
            self._selfplay.restore(saved, self._publisher.load)
        self._selfplay.set_weights(self._latest, run.spent.iterations)
        self._selfplay.warm_up()

    def train(self) -> None:
        """Run iterations until the budget is spent."""
        run, selfplay = self._run, self._selfplay
        with run.started(self):
            while not run.is_finished:
                games, metrics = selfplay.collect(run.next_task_limit())  # play
                if games.positions:
                    self._store(games)
                    metrics |= self._learn(games.positions, metrics["speed/selfplay_seconds"])
                selfplay.set_weights(self._publish(run.iteration), run.iteration)
                if run.progress(within=1) < 1:
                    selfplay.keep_busy()  # while the run is saved and tested
                run.finish_iteration(metrics)

    def _store(self, games: Trajectories) -> None:
        """Add new games to the replay window and to the disk, and drop the oldest."""
        run, replay = self._run, self._replay
        run.spent.games += games.games
        run.spent.positions += games.positions
        factor = run.state.schedule.margin_factor(run.progress())
        margin_weight = factor * self._recipe.replay.margin_weight
        run.directory.save_shard(run.iteration, games, margin_weight)
        replay.add(run.iteration, games, margin_weight)
        replay.trim(run.spent.positions)
        self._latest_games = games

    def _learn(self, new_positions: int, selfplay_seconds: float) -> dict[str, float]:
        """Train on `replay.reuse` samples of the window for each new position."""
        recipe, started = self._recipe, time.perf_counter()
        batch_size = recipe.learner.batch_size
        steps = usual_steps = math.ceil(recipe.replay.reuse * new_positions / batch_size)
        if recipe.minutes is not None and new_positions < recipe.selfplay.positions / 2:
            steps *= SLOW_RULES_REUSE
        rng = self._rng("learning", self._run.iteration)
        self._learner.seed(rng.integers(2**63).item())
        for step, batch in enumerate(self._replay.batches(steps, batch_size, rng)):
            progress = self._run.progress(within=step / steps)
            if step == 0 and progress < FREEZE_SCALING_AT:
                self._inputs.widen(batch.observations)
            if scaling := self._inputs.scaling:
                batch = batch._replace(observations=scaling(batch.observations))
            self._learner.step(batch, rate_factor(progress))
            has_time = time.perf_counter() - started < SLOW_RULES_SHARE * selfplay_seconds
            if step + 1 >= usual_steps and not has_time:
                break
            self._selfplay.refill_if_due()
            if progress >= 1 or self._selfplay.is_waiting():
                break
        losses = {f"loss/{name}": loss for name, loss in self._learner.losses().items()}
        seconds, samples = time.perf_counter() - started, (step + 1) * batch_size
        return losses | {
            "learner/rate": rate_factor(progress) * recipe.learner.learning_rate,
            "learner/window": len(self._replay),
            "learner/reuse": samples / new_positions,
            "speed/samples_per_second": samples / seconds,
            "speed/learner_seconds": seconds,
        }

    def _publish(self, iteration: int) -> WeightsVersion:
        """The learner's weights, ready for the workers to run."""
        self._examples = partial(self._calibration_positions, iteration)
        weights, scaling = self._learner.weights(), self._inputs.scaling
        self._latest = self._publisher.publish(weights, scaling, self._examples)
        return self._latest

    def _calibration_positions(self, iteration: int) -> tuple[Array, Array]:
        if not len(self._replay):
            return self._run.probe.observations(), self._run.probe.legal_masks()
        samples = self._replay.sample(CALIBRATION_SAMPLES, self._rng("calibration", iteration))
        return samples.observations, samples.policies != ILLEGAL

    def _scheduler(self, plan: ResourcePlan, evaluator: Evaluator) -> Scheduler:
        """Self-play, with as many games at once as suit the positions that a task will search."""
        probe, recipe, seconds = self._run.probe, self._recipe, self._run.max_task_seconds
        positions = math.ceil(recipe.selfplay.positions / max(1, plan.pool.size))
        worker = Worker.for_task_size(probe, recipe.selfplay, positions)
        if seconds < math.inf:
            in_time = seconds * worker.positions_a_second(evaluator, probe.seconds_a_move)
            worker = Worker.for_task_size(probe, recipe.selfplay, min(positions, in_time))
        return Scheduler(plan.pool, worker, positions, recipe.seed, plan.overlaps)

    # What `Run` needs to test and to save.

    def agent(self, simulations: int) -> AlphaZero:
        agent = AlphaZero(
            self._run.game, self._latest.evaluator, sims=simulations, **self._play_settings()
        )
        agent.parallel = True
        return agent

    def sample_games(self) -> Iterable[Sequence[int]]:
        return (actions.tolist() for actions in self._latest_games.finished_actions())

    def checkpoint(self, **header: Any) -> Checkpoint:
        latest, publisher = self._latest, self._publisher
        header |= {"ranges": publisher.int8_ranges(latest, self._examples), **self._play_settings()}
        whole = Header(architecture=self._recipe.network, **header)
        return Checkpoint(whole, latest.weights, publisher.graph, latest.scaling)

    def state(self) -> tuple[dict[str, Array], list[int]]:
        arrays = self._learner.state() | self._inputs.state() | self._selfplay.state()
        return arrays, list(self._replay.shards)

    def _play_settings(self) -> dict[str, Any]:
        """The search settings that the trained agent plays with."""
        recipe = self._recipe
        return {"exploration": recipe.selfplay.exploration, "softness": recipe.play.softness}

    def _rng(self, use: str, iteration: int) -> np.random.Generator:
        return np.random.default_rng(derive_seed(self._recipe.seed, use, iteration))
