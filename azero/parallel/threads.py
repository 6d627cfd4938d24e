"""Running jobs in threads. Compiled search and inference release the GIL, so threads scale."""

import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextvars import ContextVar
from typing import TypeVar

from azero.errors import require_range

T = TypeVar("T")

MAX_WORKERS = 1024
POLL_SECONDS = 0.2
"""Seconds to wait at a time. On Windows, Ctrl-C cannot interrupt a wait that has no timeout."""

_abandoned: ContextVar[threading.Event | None] = ContextVar("abandoned", default=None)


class Abandoned(Exception):
    """Ends a job whose result nobody is waiting for any more."""


class Pace:
    """Chooses how much work to do in each compiled call, so that a call takes 1 or 2 ms.

    Ctrl-C and deadlines are noticed only between calls. `with pace as amount:` times a call.
    """

    def __init__(self) -> None:
        self.amount = 1

    def restart(self) -> None:
        """Reduce the amount, because the next work may be much slower than the last."""
        self.amount = max(1, self.amount // 4)

    def __enter__(self) -> int:
        self._started = time.perf_counter()
        return self.amount

    def __exit__(self, *_: object) -> None:
        if time.perf_counter() - self._started < 0.001:
            self.amount = min(2 * self.amount, 4096)
        else:
            self.amount = max(1, self.amount * 3 // 4)


def count_workers(requested: int | None) -> int:
    """The number of workers asked for, or else one for each core that this process may use."""
    if requested is None:
        import loky  # slow to import, and playing and analysing never ask

        return int(loky.cpu_count())  # it heeds affinity and the limits of a container
    require_range("workers", requested, 1, MAX_WORKERS)
    return requested


def stop_if_abandoned() -> None:
    """Long loops call this, so that Ctrl-C or another job's failure ends them promptly."""
    if (abandoned := _abandoned.get()) and abandoned.is_set():
        raise Abandoned


def run_until(abandoned: threading.Event, job: Callable[[], T]) -> T:
    """Run a job in this thread. Another thread may end it, by setting `abandoned`."""
    token = _abandoned.set(abandoned)
    try:
        return job()
    finally:
        _abandoned.reset(token)


def run_in_threads(jobs: Sequence[Callable[[], T]]) -> list[T]:
    """Run each job in a thread. The first failure stops the others, and is raised here."""
    if len(jobs) == 1:
        return [jobs[0]()]
    abandoned = threading.Event()
    with ThreadPoolExecutor(len(jobs)) as pool:
        try:
            futures = [pool.submit(run_until, abandoned, job) for job in jobs]
            running = set(futures)
            while running:
                done, running = wait(running, POLL_SECONDS, return_when=FIRST_EXCEPTION)
                for future in done:
                    future.result()
            return [future.result() for future in futures]
        finally:
            abandoned.set()
