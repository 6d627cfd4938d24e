"""Sending a worker and an evaluator to another process, which may lack the user's files."""

import functools
import pickle
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

import cloudpickle

from azero.errors import AzeroError, summary
from azero.files import USER_MODULE

from .worker import Delivery, Order


def pack(thing: object) -> bytes:
    """The code of the user's files goes along. Only azero's own processes unpickle this."""
    modules = _user_modules()
    for module in modules:
        cloudpickle.register_pickle_by_value(module)
    try:
        return bytes(cloudpickle.dumps(thing))
    except Exception as error:
        raise AzeroError(
            f"the game or its network cannot be sent to another process ({summary(error)})"
        ) from error
    finally:
        for module in modules:
            cloudpickle.unregister_pickle_by_value(module)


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


def _user_modules() -> list[ModuleType]:
    """The files that the user named, and the modules that were imported from beside them."""
    files = {
        name: Path(file)
        for name, module in list(sys.modules.items())
        if type(module) is ModuleType and (file := vars(module).get("__file__"))
    }
    folders = {file.parent for name, file in files.items() if name.startswith(USER_MODULE)}
    return [
        sys.modules[name]
        for name, file in files.items()
        if file.suffix == ".py" and not name.startswith(("azero.", "__")) and name != "azero"
        if folders.intersection(file.parents[name.count(".") + (file.stem == "__init__") :][:1])
    ]
