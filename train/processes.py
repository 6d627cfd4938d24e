"""Workers in processes of their own: for plain Python rules, and for many cores."""

import contextlib
import multiprocessing
import os
import signal
import threading
from concurrent.futures import Future
from multiprocessing.connection import Connection

import loky

from azero.errors import AzeroError
from azero.evaluators import Evaluator

from .crew import Crew
from .parcels import Packer, Unpacker
from .worker import Delivery, Order, Worker

_unpacker = Unpacker()


class Processes(Crew):
    """Loky spawns them without running the user's script again, so that needs no guard."""

    def __init__(self, size: int) -> None:
        self.size, self._worker, self._evaluator = size, Packer(), Packer()
        self._lifeline = multiprocessing.Pipe(duplex=False)
        self._pool = loky.ProcessPoolExecutor(
            size,
            initializer=_start,
            initargs=self._lifeline[:1],
            env={"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"},
        )

    def submit(self, worker: Worker, evaluator: Evaluator, order: Order) -> Future[Delivery]:
        parcels = self._worker(worker), self._evaluator(evaluator)
        try:
            return self._pool.submit(_play, *parcels, order)  # type: ignore[no-any-return]
        except loky.BrokenProcessPool as error:
            raise _death() from error

    def receive(self, future: Future[Delivery]) -> Delivery:
        try:
            return future.result()
        except loky.BrokenProcessPool as error:
            raise _death() from error

    def close(self) -> None:
        self._pool.shutdown(kill_workers=True)
        for end in self._lifeline:
            end.close()


def _death() -> AzeroError:
    return AzeroError(
        "a self-play process died, perhaps for lack of memory; the same command resumes the run"
    )


def _start(lifeline: Connection) -> None:
    def follow_parent() -> None:
        with contextlib.suppress(EOFError, OSError):
            lifeline.recv()  # nothing is ever sent, but the pipe closes however the parent ends
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to answer
    threading.Thread(target=follow_parent, daemon=True).start()


def _play(worker: bytes, evaluator: bytes, order: Order) -> Delivery:
    return _unpacker.play(worker, evaluator, order)
