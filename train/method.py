"""What the training loop needs from a way of learning a long-term memory."""

from collections.abc import Callable
from typing import Any, Protocol

from azero.agents.base import Agent
from azero.jit import Array
from azero.networks.checkpoint import Checkpoint

from .schedule import Spent


class Method(Protocol):
    hardware: str
    threads: int
    """How many can play games side by side."""

    def iterate(
        self, spent: Spent, seconds: float, progress: Callable[[float], float]
    ) -> dict[str, float]:
        """Play for an iteration, or `seconds` if less, and learn. Adds the games and positions to
        `spent`, and returns metrics. `progress` takes the share of the learning that is done."""

    def agent(self, simulations: int) -> Agent:
        """What has been learned so far, as a player."""

    def checkpoint(self, **header: Any) -> Checkpoint:
        """What has been learned so far, under a header with these fields among others."""

    def state(self) -> tuple[dict[str, Array], list[int]]:
        """What resuming needs: arrays, and the numbers of the replay shards."""
