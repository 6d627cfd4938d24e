"""Who plays. Threads, processes and a cluster all run the same worker on the same orders."""

import threading
from abc import ABC, abstractmethod
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import Self

from azero.evaluators import Evaluator
from azero.parallel.threads import run_until

from .worker import Delivery, Order, Worker


class Crew(ABC):
    size: int
    """How many workers there are now."""
    is_steady = True
    """Whether every order will be delivered soon, so that they can be awaited in turn."""

    @abstractmethod
    def submit(self, worker: Worker, evaluator: Evaluator, order: Order) -> Future[Delivery]: ...

    @abstractmethod
    def close(self) -> None:
        """Stop all work at once."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def muster(self) -> None:
        """Find out who has joined or left."""
        return

    def receive(self, future: Future[Delivery]) -> Delivery | None:
        """The result of an order that is done; None if it was lost with its worker."""
        return future.result()


class Threads(Crew):
    """For compiled rules, which release the GIL, and for sharing a GPU."""

    def __init__(self, size: int) -> None:
        self.size, self._abandoned = size, threading.Event()
        self._pool = ThreadPoolExecutor(size)

    def submit(self, worker: Worker, evaluator: Evaluator, order: Order) -> Future[Delivery]:
        return self._pool.submit(run_until, self._abandoned, partial(worker.play, evaluator, order))

    def close(self) -> None:
        self._abandoned.set()
        self._pool.shutdown(cancel_futures=True)
