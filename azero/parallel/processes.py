"""Running jobs in other processes, which may lack the user's files. Plain rules hold the GIL."""

import contextlib
import multiprocessing
import os
import pickle
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from multiprocessing.connection import Connection
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar

import cloudpickle
import loky

from azero.errors import AzeroError, summary
from azero.files import USER_MODULE
from azero.parallel.threads import PATIENCE, run_side_by_side, stop_if_abandoned

T = TypeVar("T")

HEAD_START = 1.0
"""Seconds. Work that ends sooner is not worth starting a process for."""

_packing = threading.Lock()  # cloudpickle has one register for all threads


class Pool:
    """Loky spawns the processes without running the user's script again, so that needs no guard.
    They end with this process, however it ends."""

    def __init__(self, size: int) -> None:
        self._lifeline = multiprocessing.Pipe(duplex=False)
        self._executor = loky.ProcessPoolExecutor(
            size,
            initializer=_start,
            initargs=self._lifeline[:1],
            env={"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"},
        )

    def submit(self, function: Callable[..., T], *arguments: object) -> Future[T]:
        future: Future[T] = self._executor.submit(function, *arguments)
        return future

    def close(self) -> None:
        self._executor.shutdown(kill_workers=True)
        for end in self._lifeline:
            end.close()


def share_with_processes(
    jobs: Sequence[Callable[[], T]],
    warm_up: Callable[[], object],
    helpers: int,
    on_result: Callable[[T], None],
) -> list[T]:
    """Run each job here, unless a helping process gets to it first. A helper takes none until it
    has run `warm_up`, so nobody waits for one to start, and one that cannot is done without."""
    waiting, results, is_done = deque(range(len(jobs))), dict[int, T](), threading.Event()

    def take_turns(run: Callable[[Callable[[], T]], T]) -> None:
        while True:
            try:
                number = waiting.popleft()
            except IndexError:
                return
            results[number] = run(jobs[number])
            on_result(results[number])

    def work() -> None:
        try:
            take_turns(lambda job: job())
        finally:
            is_done.set()

    def help_out() -> None:
        if is_done.wait(HEAD_START) or not waiting:
            return
        with contextlib.ExitStack() as stack:
            try:
                pool = stack.enter_context(contextlib.closing(Pool(1)))
                ready = pool.submit(_unpack_and_run, pack(warm_up))
            except (AzeroError, OSError):
                return
            while wait([ready], PATIENCE).not_done:
                if is_done.is_set():
                    return
            if not ready.exception():
                take_turns(lambda job: _result(pool.submit(_unpack_and_run, pack(job))))

    warm_up()  # in the thread that hears Ctrl-C, since it may compile
    may_have_children = not multiprocessing.current_process().daemon
    run_side_by_side([work, *[help_out] * (helpers * may_have_children)])
    return [results[number] for number in range(len(jobs))]


def pack(thing: object) -> bytes:
    """The code of the user's files goes along. Only azero's own processes unpickle this."""
    with _packing, contextlib.ExitStack() as stack:
        for module in _user_modules():
            cloudpickle.register_pickle_by_value(module)
            stack.callback(cloudpickle.unregister_pickle_by_value, module)
        try:
            return bytes(cloudpickle.dumps(thing))
        except Exception as error:
            raise AzeroError(
                f"the game or its network cannot be sent to another process ({summary(error)})"
            ) from error


def _unpack_and_run(job: bytes) -> Any:
    return pickle.loads(job)()


def _result(future: Future[T]) -> T:
    while wait([future], PATIENCE).not_done:
        stop_if_abandoned()
    try:
        return future.result()
    except loky.BrokenProcessPool as error:
        raise AzeroError(
            "a helping process died, perhaps for lack of memory; use fewer workers"
        ) from error


def _start(lifeline: Connection) -> None:
    def follow_parent() -> None:
        with contextlib.suppress(EOFError, OSError):
            lifeline.recv()  # nothing is ever sent, but the pipe closes however the parent ends
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to answer
    threading.Thread(target=follow_parent, daemon=True).start()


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
