"""Running jobs in other processes. Rules in plain Python need this, since they hold the GIL."""

import contextlib
import io
import marshal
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
from types import CodeType, ModuleType
from typing import Any, TypeVar

import cloudpickle
import loky

from azero.errors import AzeroError, summary
from azero.files import USER_MODULE
from azero.parallel.threads import POLL_SECONDS, run_in_threads, stop_if_abandoned

T = TypeVar("T")

START_DELAY = 1.0
"""Seconds before other processes are started. Work that ends sooner would gain nothing."""

_packing = threading.Lock()  # all threads share cloudpickle's list of modules to pickle


class Pool:
    """Worker processes that end when this process does, even if it is killed.

    Loky spawns them without running the user's script again, so that needs no `__main__` guard.
    """

    def __init__(self, size: int) -> None:
        self._parent_pipe = multiprocessing.Pipe(duplex=False)
        self._executor = loky.ProcessPoolExecutor(
            size,
            initializer=_start,
            initargs=self._parent_pipe[:1],
            env={"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"},
        )

    def submit(self, function: Callable[..., T], *arguments: object) -> Future[T]:
        future: Future[T] = self._executor.submit(function, *arguments)
        return future

    def close(self) -> None:
        self._executor.shutdown(kill_workers=True)
        for end in self._parent_pipe:
            end.close()


def share_with_processes(
    jobs: Sequence[Callable[[], T]],
    warm_up: Callable[[], object],
    helpers: int,
    on_result: Callable[[T], None],
) -> list[T]:
    """Run the jobs in this process and in up to `helpers` others, and give the results in order.

    Another process takes jobs only after it has run `warm_up`, so no job waits for a process to
    start. If one cannot start, the rest do its share.
    """
    waiting, results, is_done = deque(range(len(jobs))), dict[int, T](), threading.Event()

    def run_waiting_jobs(run: Callable[[Callable[[], T]], T]) -> None:
        while True:
            try:
                number = waiting.popleft()
            except IndexError:
                return
            results[number] = run(jobs[number])
            on_result(results[number])

    def work_here() -> None:
        try:
            run_waiting_jobs(lambda job: job())
        finally:
            is_done.set()

    def work_in_a_process() -> None:
        if is_done.wait(START_DELAY) or not waiting:
            return
        with contextlib.ExitStack() as stack:
            try:
                pool = stack.enter_context(contextlib.closing(Pool(1)))
                ready = pool.submit(_unpack_and_run, pack(warm_up))
            except (AzeroError, OSError):
                return
            while wait([ready], POLL_SECONDS).not_done:
                if is_done.is_set():
                    return
            if not ready.exception():
                run_waiting_jobs(lambda job: _result(pool.submit(_unpack_and_run, pack(job))))

    warm_up()  # it may compile, and only the main thread can be stopped by Ctrl-C
    may_have_children = not multiprocessing.current_process().daemon
    run_in_threads([work_here, *[work_in_a_process] * (helpers * may_have_children)])
    return [results[number] for number in range(len(jobs))]


def pack(thing: object) -> bytes:
    """Pickle an object with the code of the user's files, which another machine may not have.

    Only azero's own processes unpickle the result.
    """
    with _packing, contextlib.ExitStack() as stack:
        for module in _user_modules():
            cloudpickle.register_pickle_by_value(module)
            stack.callback(cloudpickle.unregister_pickle_by_value, module)
        try:
            _Pickler(file := io.BytesIO()).dump(thing)
            return file.getvalue()
        except Exception as error:
            raise AzeroError(
                f"the game or its network cannot be sent to another process ({summary(error)})"
            ) from error


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, thing: object) -> Any:
        """Cloudpickle drops the file name of code, which errors and compiled rules need."""
        if isinstance(thing, CodeType):
            return marshal.loads, (marshal.dumps(thing),)
        return super().reducer_override(thing)


def _unpack_and_run(job: bytes) -> Any:
    return pickle.loads(job)()


def _result(future: Future[T]) -> T:
    while wait([future], POLL_SECONDS).not_done:
        stop_if_abandoned()
    try:
        return future.result()
    except loky.BrokenProcessPool as error:
        raise AzeroError(
            "a worker process died, perhaps for lack of memory; use fewer workers"
        ) from error


def _start(parent_pipe: Connection) -> None:
    def exit_with_parent() -> None:
        with contextlib.suppress(EOFError, OSError):
            parent_pipe.recv()  # nothing is ever sent, but the pipe closes however the parent ends
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent handles Ctrl-C
    threading.Thread(target=exit_with_parent, daemon=True).start()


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
