"""How a run divides the machine between self-play and the learner."""

import contextlib
import logging
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import torch

from azero.errors import AzeroError
from azero.evaluators.device import CPU, Device
from azero.evaluators.torch import checked_for_inference
from azero.game.compiled_game import CompiledGame
from azero.game.contract import Game
from azero.parallel.processes import pack

from .recipes.defaults import FEW_CORES, gpu_workers
from .recipes.schema import Recipe
from .selfplay.pools import ProcessPool, ThreadPool, WorkerPool

EVALUATIONS_PER_SAMPLE = 8
"""Training on one sample costs about as much as this many evaluations."""


@dataclass(frozen=True)
class ResourcePlan:
    cores: int
    device: Device
    """The learner's."""
    pool: WorkerPool
    learner_threads: int
    overlaps: bool
    """Whether self-play goes on while the learner works. If not, they take turns."""
    selfplay_device: Device = CPU

    @property
    def match_threads(self) -> int:
        """How many threads a strength test can use without slowing the workers."""
        return self.learner_threads if self.selfplay_device == CPU else self.cores

    @contextlib.contextmanager
    def applied(self, repeats_exactly: bool) -> Iterator[None]:
        """Set torch up for the run. Afterwards, close the pool and restore torch as it was."""
        threads, cudnn = torch.get_num_threads(), torch.backends.cudnn
        torch.set_num_threads(self.learner_threads)
        choices = cudnn.deterministic, cudnn.benchmark
        if repeats_exactly:  # cuDNN's fastest gradients add their terms in any order
            cudnn.deterministic, cudnn.benchmark = True, False
        local_pool = self.pool if self.pool.is_local else contextlib.nullcontext()
        try:
            with local_pool, torch.random.fork_rng(devices=[]):
                yield
        finally:
            torch.set_num_threads(threads)
            cudnn.deterministic, cudnn.benchmark = choices

    def describe(self) -> str:
        name = torch.cpu.get_capabilities().get("cpu_name") or "a CPU"
        processor = f"{self.cores} core{'s' * (self.cores > 1)} of {name}"
        if not self.pool.is_local:
            processor += f", and {self.pool.size} workers on Ray"
        if self.device.type == "cuda":
            return f"{torch.cuda.get_device_name()}, {processor}"
        return processor if self.device.type == "cpu" else f"{self.device.type}, {processor}"


def plan_resources(
    game: Game[Any], recipe: Recipe, device: Device, cores: int, cluster: WorkerPool | None
) -> ResourcePlan:
    if cluster is not None:  # half of the cores are left to a node that may be on this machine
        return ResourcePlan(cores, device, cluster, max(1, cores // 2), overlaps=True)
    is_compiled, has_gpu = isinstance(game, CompiledGame), device.type != "cpu"
    # Self-play uses the GPU only with CUDA. On MPS, only one thread may call the GPU.
    if device.type == "cuda" and (is_compiled or cores == 1):
        pool = ThreadPool(gpu_workers(cores))
        return ResourcePlan(cores, device, pool, 1, True, checked_for_inference(device.type))
    if cores <= FEW_CORES:
        return ResourcePlan(cores, device, _local_pool(game, cores), cores, overlaps=has_gpu)
    # The learner gets its share of the work of one position, and half of the cores at most.
    learning = EVALUATIONS_PER_SAMPLE * recipe.replay.reuse
    playing = recipe.selfplay.simulations * (1 if is_compiled else 10)
    share = round(cores * learning / (learning + playing))
    threads = 1 if has_gpu else min(max(1, share), cores // 2)
    return ResourcePlan(cores, device, _local_pool(game, cores - threads), threads, overlaps=True)


def _local_pool(game: Game[Any], size: int) -> WorkerPool:
    is_compiled = isinstance(game, CompiledGame)
    if size == 1 or (is_compiled and size <= FEW_CORES):
        return ThreadPool(size)
    try:
        pack(game)
    except AzeroError as error:
        logging.getLogger("azero").warning("Self-play will be slower, since %s.", error)
        return ThreadPool(size if is_compiled else 1)
    return ProcessPool(size)
