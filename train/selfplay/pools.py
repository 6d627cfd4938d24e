"""Worker pools on this machine. Threads, processes and Ray actors all run the same `Worker`."""

import functools
import pickle
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, Self

import loky

from azero.errors import AzeroError
from azero.evaluators import Evaluator
from azero.parallel.processes import Pool, pack
from azero.parallel.threads import run_until

from .worker import Task, TaskResult, Worker

PROCESS_DIED = "a self-play process died, perhaps for lack of memory; the same command resumes"


class WorkerPool(ABC):
    size: int
    """How many workers there are now."""
    is_local = True
    """A local pool loses no task, so its results can be awaited in the order of submission."""

    @abstractmethod
    def submit(self, worker: Worker, evaluator: Evaluator, task: Task) -> Future[TaskResult]: ...

    @abstractmethod
    def close(self) -> None:
        """Stop all work at once."""

    def refresh(self) -> None:
        """Find out which workers have joined or left."""
        return

    def result(self, future: Future[TaskResult]) -> TaskResult | None:
        """The result of a finished task; None if it was lost with its worker."""
        return future.result()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class ThreadPool(WorkerPool):
    """For compiled rules, which release the GIL, and for sharing a GPU."""

    def __init__(self, size: int) -> None:
        self.size, self._stop, self._threads = size, threading.Event(), ThreadPoolExecutor(size)

    def submit(self, worker: Worker, evaluator: Evaluator, task: Task) -> Future[TaskResult]:
        play = functools.partial(worker.play, evaluator, task)
        return self._threads.submit(run_until, self._stop, play)

    def close(self) -> None:
        self._stop.set()
        self._threads.shutdown(cancel_futures=True)


class ProcessPool(WorkerPool):
    """For plain-Python rules, which hold the GIL, and for many cores."""

    def __init__(self, size: int) -> None:
        self.size, self._pickle, self._processes = size, pickler(), Pool(size)

    def submit(self, worker: Worker, evaluator: Evaluator, task: Task) -> Future[TaskResult]:
        pickled = self._pickle(worker), self._pickle(evaluator)
        try:
            return self._processes.submit(play_pickled, *pickled, task)
        except loky.BrokenProcessPool as error:
            raise AzeroError(PROCESS_DIED) from error

    def result(self, future: Future[TaskResult]) -> TaskResult:
        try:
            return future.result()
        except loky.BrokenProcessPool as error:
            raise AzeroError(PROCESS_DIED) from error

    def close(self) -> None:
        self._processes.close()


# Many tasks in a row have the same worker and evaluator, so both ends remember two objects.


def pickler(store: Callable[[bytes], Any] = bytes) -> Callable[[Any], Any]:
    """A function that pickles an object once, and gives what `store` makes of the bytes."""
    return functools.lru_cache(2)(lambda thing: store(pack(thing)))


_unpickle = functools.lru_cache(2)(pickle.loads)


def play_pickled(worker: bytes, evaluator: bytes, task: Task) -> TaskResult:
    """Runs in the worker process."""
    result: TaskResult = _unpickle(worker).play(_unpickle(evaluator), task)
    return result
