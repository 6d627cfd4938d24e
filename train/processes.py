"""Workers in processes of their own: for plain Python rules, and for many cores."""

from concurrent.futures import Future

import loky

from azero.errors import AzeroError
from azero.evaluators import Evaluator
from azero.parallel.processes import Pool

from .crew import Crew
from .parcels import Packer, Unpacker
from .worker import Delivery, Order, Worker

_unpacker = Unpacker()


class Processes(Crew):
    def __init__(self, size: int) -> None:
        self.size, self._worker, self._evaluator = size, Packer(), Packer()
        self._pool = Pool(size)

    def submit(self, worker: Worker, evaluator: Evaluator, order: Order) -> Future[Delivery]:
        parcels = self._worker(worker), self._evaluator(evaluator)
        try:
            return self._pool.submit(_play, *parcels, order)
        except loky.BrokenProcessPool as error:
            raise _death() from error

    def receive(self, future: Future[Delivery]) -> Delivery:
        try:
            return future.result()
        except loky.BrokenProcessPool as error:
            raise _death() from error

    def close(self) -> None:
        self._pool.close()


def _death() -> AzeroError:
    return AzeroError(
        "a self-play process died, perhaps for lack of memory; the same command resumes the run"
    )


def _play(worker: bytes, evaluator: bytes, order: Order) -> Delivery:
    return _unpacker.play(worker, evaluator, order)
