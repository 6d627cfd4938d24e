"""How a run shares out the machine between self-play and the learner."""

import logging
from dataclasses import dataclass
from typing import Any

from azero.errors import AzeroError
from azero.game.compiled_game import CompiledGame
from azero.game.contract import Game

from .crew import Crew, Threads
from .recipe import Recipe

FEW_CORES = 3
"""Up to here, self-play and the learner take turns on all the cores, so that none is ever idle.
It is also the most threads that we let share the GIL beside a learner on the CPU."""
GPU_THREADS = 8
"""Enough to keep a GPU busy. More would only make the batches smaller."""
EVALUATIONS_PER_SAMPLE = 8
"""About what training on one sample costs."""


@dataclass(frozen=True)
class Staffing:
    crew: Crew
    learner_threads: int
    orders_each: int
    """With 2, workers go on to their second order while the learner takes in the first."""
    shares_gpu: bool = False
    """Whether the workers evaluate on the learner's GPU, and not on their own cores."""

    @property
    def overlaps(self) -> bool:
        """Whether self-play goes on while the learner works."""
        return self.orders_each > 1


def staff(game: Game[Any], recipe: Recipe, has_gpu: bool, cores: int) -> Staffing:
    is_compiled = isinstance(game, CompiledGame)
    if has_gpu and (is_compiled or cores == 1):
        return Staffing(Threads(max(1, min(cores - 1, GPU_THREADS))), 1, 2, shares_gpu=True)
    if cores <= FEW_CORES:
        return Staffing(_local_crew(game, cores), cores, 2 if has_gpu else 1)
    learning = EVALUATIONS_PER_SAMPLE * recipe.replay.reuse
    playing = recipe.selfplay.simulations * (1 if is_compiled else 10)
    threads = (
        1 if has_gpu else min(max(1, round(cores * learning / (learning + playing))), cores // 2)
    )
    return Staffing(_local_crew(game, cores - threads), threads, 2)


def staff_cluster(cluster: Crew, cores: int) -> Staffing:
    """The learner keeps this machine's cores, but leaves half to a node that may be on it."""
    return Staffing(cluster, max(1, cores // 2), 2)


def _local_crew(game: Game[Any], size: int) -> Crew:
    is_compiled = isinstance(game, CompiledGame)
    if size == 1 or (is_compiled and size <= FEW_CORES):
        return Threads(size)

    from azero.parallel.processes import pack

    from .processes import Processes

    try:
        pack(game)
    except AzeroError as error:
        logging.getLogger("azero").warning("Self-play will be slower, since %s.", error)
        return Threads(size if is_compiled else 1)
    return Processes(size)
