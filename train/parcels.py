"""Sending a worker and an evaluator to another process."""

import functools
import pickle
from typing import Any

from azero.parallel.processes import pack

from .worker import Delivery, Order


class Unpacker:
    """The far end. It opens each parcel once, however many orders come with it."""

    def __init__(self) -> None:
        self._worker, self._evaluator = (functools.lru_cache(1)(pickle.loads) for _ in range(2))

    def play(self, worker: bytes, evaluator: bytes, order: Order) -> Delivery:
        delivery: Delivery = self._worker(worker).play(self._evaluator(evaluator), order)
        return delivery


class Packer:
    """The near end. It packs each thing once, for as long as that is the latest."""

    def __init__(self, store: Any = bytes) -> None:
        self._store, self._thing, self._parcel = store, None, None

    def __call__(self, thing: Any) -> Any:
        if thing is not self._thing:
            self._thing, self._parcel = thing, self._store(pack(thing))
        return self._parcel
