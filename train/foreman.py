"""Handing out orders and taking in deliveries, for any crew.

Each worker has a fixed number of orders at most, and gets another only when one is taken in. So a
slow learner holds the workers back, and nothing piles up.
"""

import math
import secrets
from collections import deque
from collections.abc import Mapping
from concurrent.futures import FIRST_COMPLETED, Future, wait
from itertools import count
from typing import NamedTuple

from azero.evaluators import Evaluator
from azero.jit import Array
from azero.jit.random import derive_seed
from azero.parallel.threads import PATIENCE
from azero.storage import group, prefixed

from .crew import Crew
from .moves import Moves
from .worker import Delivery, Order, Worker

MAX_STALENESS = 8
"""Games whose weights are more iterations out of date than this are dropped."""


class Issued(NamedTuple):
    order: Order
    version: int


class Harvest(NamedTuple):
    deliveries: list[Delivery]
    staleness: int
    """The most iterations that the learner has made since the weights of any of them."""
    lost: int
    """Orders that died with their worker, or came too late."""


class Foreman:
    def __init__(self, crew: Crew, worker: Worker, positions: int, seed: int) -> None:
        """Each order is for so many `positions`."""
        self.crew, self._worker, self._positions = crew, worker, positions
        # Where deliveries come in any order, a resumed run cannot know which seeds were used.
        self._seed = seed if crew.is_steady else secrets.randbits(63)
        self._issued: dict[Future[Delivery], Issued] = {}
        self._unfinished: deque[Moves] = deque()
        """The games under way, in one bundle for each order that has come back."""
        self._blank = Moves.blank(0, 0, worker.game.seats)
        self.seconds = math.inf
        """The longest that a new order may take."""

    def warm_up(self, evaluator: Evaluator) -> None:
        """Have the kernels compiled and the workers started, before any clock runs."""
        nothing = Order(0, 0, 0, self._blank)
        self._worker.play(evaluator, nothing)
        if self.crew.is_steady:
            jobs = [
                self.crew.submit(self._worker, evaluator, nothing) for _ in range(self.crew.size)
            ]
            while wait(jobs, PATIENCE).not_done:
                pass
            for job in jobs:
                self.crew.receive(job)

    def publish(self, evaluator: Evaluator, version: int) -> None:
        """New orders get these weights, which are from so many iterations."""
        self._evaluator, self._version, self._numbers = evaluator, version, count()

    def top_up(self, orders_each: int) -> None:
        self.crew.muster()
        while len(self._issued) < orders_each * self.crew.size:
            seed = derive_seed(self._seed, "self-play", self._version, next(self._numbers))
            unfinished = self._unfinished.popleft() if self._unfinished else self._blank
            order = Order(self._positions, self.seconds, seed, unfinished)
            future = self.crew.submit(self._worker, self._evaluator, order)
            self._issued[future] = Issued(order, self._version)

    def has_delivery(self) -> bool:
        return any(future.done() for future in self._issued)

    def collect(self, orders_each: int) -> Harvest:
        """Wait for as many deliveries as there are workers: from a steady crew, the oldest."""
        deliveries: list[Delivery] = []
        staleness = lost = 0
        self.top_up(orders_each)
        while len(deliveries) < max(1, self.crew.size):
            if not self.crew.is_steady:
                self.top_up(orders_each)
            for future in self._await():
                order, version = self._issued.pop(future)
                delivery = self.crew.receive(future)
                if delivery is None or self._version - version > MAX_STALENESS:
                    self._unfinished.append(order.unfinished)  # as they were before the order
                    lost += 1
                else:
                    self._unfinished.append(delivery.unfinished)
                    deliveries.append(delivery)
                    staleness = max(staleness, self._version - version)
        return Harvest(deliveries, staleness, lost)

    def state(self) -> dict[str, Array]:
        """The games under way, as the next orders would take them up."""
        bundles = [*(each.order.unfinished for each in self._issued.values()), *self._unfinished]
        arrays: dict[str, Array] = {}
        for number, bundle in enumerate(bundles):
            arrays |= prefixed(f"unfinished/{number}", bundle._asdict())
        return arrays

    def restore(self, arrays: Mapping[str, Array]) -> None:
        while columns := group(f"unfinished/{len(self._unfinished)}", arrays):
            self._unfinished.append(Moves(**columns))

    def _await(self) -> list[Future[Delivery]]:
        """Those that are ready, after a short wait."""
        awaited = list(self._issued)[: 1 if self.crew.is_steady else None]
        done, _ = wait(awaited or [Future()], PATIENCE, FIRST_COMPLETED)
        return [future for future in awaited if future in done]
