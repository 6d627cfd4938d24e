"""Workers as Ray actors: one on each CPU that the cluster has at the moment."""

import contextlib
import importlib
import logging
import os
import sys
from collections.abc import Iterator
from concurrent.futures import Future
from typing import Any

from azero.errors import AzeroError, summary
from azero.evaluators import Evaluator

from .pools import WorkerPool, pickler, play_pickled
from .worker import Task, TaskResult, Worker

LOCAL = "local"


class Actor:
    """Runs in a worker process of the cluster."""

    def play(self, worker: bytes, evaluator: bytes, task: Task) -> TaskResult:
        return play_pickled(worker, evaluator, task)


class RayPool(WorkerPool):
    is_local = False

    def __init__(self, address: str, cores: int) -> None:
        """`local` starts a cluster of `cores` cores, and `close` stops it."""
        if address != LOCAL and sys.platform != "linux":
            raise AzeroError("Ray joins machines only on Linux; run this there, or leave out --ray")
        self._ray = ray = import_ray(loopback=address == LOCAL)
        self._is_ours = not ray.is_initialized()  # or else the user's program has connected
        if self._is_ours:
            _connect(ray, address, cores)
        self._actor = ray.remote(num_cpus=1)(Actor)
        self._pickle = pickler(ray.put)
        self._tasks: dict[Any, set[Future[TaskResult]]] = {}
        """For each actor, its tasks that have not been collected."""
        self._untried: list[Any] = []
        """The actors that have returned no result yet, and so may be waiting for a CPU."""
        self.size = -1
        self.refresh()

    def refresh(self) -> None:
        cpus = int(self._ray.cluster_resources().get("CPU", 0))
        while len(self._tasks) < cpus:
            self._untried.append(actor := self._actor.remote())
            self._tasks[actor] = set()
        while len(self._tasks) > cpus and self._untried:
            self._remove(self._untried.pop())
        if self.size and not self._tasks:
            logging.getLogger("azero").warning("The cluster has no CPU; waiting for a node.")
        self.size = len(self._tasks)

    def submit(self, worker: Worker, evaluator: Evaluator, task: Task) -> Future[TaskResult]:
        actor = min(self._tasks, key=lambda each: len(self._tasks[each]))
        result = actor.play.remote(self._pickle(worker), self._pickle(evaluator), task)
        future: Future[TaskResult] = result.future()
        self._tasks[actor].add(future)
        return future

    def result(self, future: Future[TaskResult]) -> TaskResult | None:
        errors = self._ray.exceptions
        actor = next((actor for actor, tasks in self._tasks.items() if future in tasks), None)
        self._tasks.get(actor, set()).discard(future)
        if actor in self._untried:
            self._untried.remove(actor)
        try:
            return future.result()
        except errors.RayTaskError as error:
            raise error.cause from error
        except errors.RayError as error:
            if getattr(error, "actor_init_failed", False):
                raise AzeroError(
                    "a worker failed to start; every node needs the same Python and azero"
                ) from error
            if actor is not None:
                self._remove(actor)  # it may be alive, but unreachable
            return None

    def close(self) -> None:
        for actor in self._tasks:
            self._ray.kill(actor)
        if self._is_ours:
            self._ray.shutdown()

    def _remove(self, actor: Any) -> None:
        self._ray.kill(actor)
        del self._tasks[actor]


def import_ray(loopback: bool) -> Any:
    """Ray reads these settings as it loads, and its processes inherit them."""
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    if loopback:
        os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"  # in spite of its name, on Linux too
    try:
        return importlib.import_module("ray")
    except ImportError:
        raise AzeroError("Ray is not installed; run pip install 'ray==2.61.*'") from None


@contextlib.contextmanager
def without_api_server() -> Iterator[None]:
    """For starting a head node. Even with the dashboard and usage statistics off, Ray's API server
    asks cloud metadata addresses where it is. No setting prevents that, and actors do not need it.
    """
    from unittest import mock

    with mock.patch("ray._private.node.Node.start_api_server"):
        yield


def _connect(ray: Any, address: str, cores: int) -> None:
    # To name a TPU's type, Ray would ask a metadata address too.
    local = {"num_cpus": cores, "num_gpus": 0, "resources": {"TPU": 0}, "include_dashboard": False}
    try:
        with without_api_server():
            options = local if address == LOCAL else {}
            ray.init(address, logging_level=logging.ERROR, log_to_driver=False, **options)
    except (OSError, ValueError, RuntimeError, ray.exceptions.RayError) as error:
        raise AzeroError(f"cannot use the Ray cluster {address} ({summary(error)})") from error
