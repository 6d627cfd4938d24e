"""AlphaZero as a method of the training loop: a trainer, with its replay kept on disk."""

import contextlib
import logging
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import torch

from azero.agents.searching import AlphaZero
from azero.game.compiled_game import CompiledGame
from azero.game.contract import Game, Sizes
from azero.game.openspiel import OpenSpielGame
from azero.jit import Array
from azero.jit.random import derive_seed
from azero.networks.checkpoint import Checkpoint, Header
from azero.networks.modules import NetworkFactory, build_module

from .directory import RunDirectory, RunState
from .schedule import Spent, margin_factor
from .staffing import Staffing
from .trainer import Trainer

COMPILED_SIMULATION_SECONDS = 1e-6


class NetworkMethod:
    def __init__(
        self,
        game: Game[Any],
        directory: RunDirectory,
        state: RunState,
        saved: Mapping[str, Array] | None,
        factory: NetworkFactory | None,
        device: torch.device,
        cores: int,
        staffing: Staffing,
    ) -> None:
        self._game, self._directory, self._recipe = game, directory, state.recipe
        # Threads cannot share out rules that hold the GIL.
        threads = cores if staffing.shares_gpu else staffing.learner_threads
        self.threads = threads if isinstance(game, CompiledGame) else 1
        self.hardware = _describe_hardware(device, cores, staffing)
        self._style: dict[str, Any] = {
            "exploration": state.recipe.selfplay.exploration,
            "softness": state.recipe.play.softness,
        }
        self._has_advice = not isinstance(game, CompiledGame | OpenSpielGame)
        torch.manual_seed(derive_seed(state.recipe.seed, "network"))
        module = build_module(Sizes.of(game), state.recipe.network, factory)
        self._trainer = trainer = Trainer(game, state.recipe, module, device, staffing)
        if saved is not None:
            trainer.restore(saved)
            for iteration in state.shards:
                trainer.window.add(iteration, directory.load_shard(iteration))
        trainer.prepare(state.spent.iterations)

    def iterate(
        self, spent: Spent, seconds: float, progress: Callable[[float], float]
    ) -> dict[str, float]:
        trainer, iteration = self._trainer, spent.iterations + 1
        moves, metrics = trainer.play(seconds)
        if self._has_advice:
            self._has_advice = False
            _tell_what_compiling_gains(metrics)
        spent.games += moves.games
        spent.positions += moves.positions
        if moves.positions:
            trainer.window.blend_margins(moves, margin_factor(progress(0)))
            self._directory.save_shard(iteration, moves)
            trainer.window.add(iteration, moves)
            trainer.window.trim(spent.positions)
            metrics |= trainer.learn(iteration, moves.positions, progress)
        trainer.publish(iteration)
        if progress(1) < 1:
            trainer.keep_busy()
        return metrics

    def agent(self, simulations: int) -> AlphaZero:
        evaluator = self._trainer.publisher.evaluator
        agent = AlphaZero(self._game, evaluator, sims=simulations, **self._style)
        agent.parallel = True
        return agent

    def checkpoint(self, **header: Any) -> Checkpoint:
        recipe, trainer = self._recipe, self._trainer
        whole = Header(
            architecture=recipe.network,
            ranges=dict(trainer.latest.ranges),
            **self._style,
            **header,
        )
        return Checkpoint(whole, trainer.latest.weights, trainer.publisher.graph)

    def state(self) -> tuple[dict[str, Array], list[int]]:
        return self._trainer.state(), list(self._trainer.window.shards)


def _tell_what_compiling_gains(metrics: Mapping[str, float]) -> None:
    network = metrics["speed/network_share"]
    search = COMPILED_SIMULATION_SECONDS * metrics["speed/simulations_per_second"]
    search /= metrics["workers/count"]
    logging.getLogger("azero").warning(
        "These rules are plain Python, and take %.0f%% of self-play's time. Compiled, self-play "
        "would be about %.0f times as fast; the manual's tutorial shows how.",
        100 * (1 - network),
        1 / min(1, network + search),
    )


def _describe_hardware(device: torch.device, cores: int, staffing: Staffing) -> str:
    name = torch.cpu.get_capabilities().get("cpu_name") or "a CPU"
    processor = f"{cores} core{'s' * (cores > 1)} of {name}"
    if not staffing.crew.is_steady:
        processor += f", and {staffing.crew.size} workers on Ray"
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
