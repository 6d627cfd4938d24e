"""Workers as Ray actors: one on each CPU that the cluster has at the moment."""

import contextlib
import importlib
import logging
import os
from collections.abc import Iterator
from concurrent.futures import Future
from typing import Any

from azero.errors import AzeroError, summary
from azero.evaluators import Evaluator

from .crew import Crew
from .parcels import Packer, Unpacker
from .worker import Delivery, Order, Worker

LOCAL = "local"


class Cluster(Crew):
    is_steady = False

    def __init__(self, address: str, cores: int) -> None:
        """`local` starts a cluster of so many cores, and `close` stops it."""
        self._ray = ray = import_ray(loopback=address == LOCAL)
        self._is_ours = not ray.is_initialized()  # or else the user's program has connected
        if self._is_ours:
            _connect(ray, address, cores)
        self._actor = ray.remote(num_cpus=1)(Unpacker)
        self._worker, self._evaluator = Packer(ray.put), Packer(ray.put)
        self._orders: dict[Any, set[Future[Delivery]]] = {}
        """For each actor, those that have not been received."""
        self._untried: list[Any] = []
        """The actors that have yet to deliver, and so may be waiting for a CPU."""
        self.size = -1
        self.muster()

    def muster(self) -> None:
        cpus = int(self._ray.cluster_resources().get("CPU", 0))
        while len(self._orders) < cpus:
            self._untried.append(actor := self._actor.remote())
            self._orders[actor] = set()
        while len(self._orders) > cpus and self._untried:
            self._dismiss(self._untried.pop())
        if self.size and not self._orders:
            logging.getLogger("azero").warning("The cluster has no CPU; waiting for a node.")
        self.size = len(self._orders)

    def submit(self, worker: Worker, evaluator: Evaluator, order: Order) -> Future[Delivery]:
        actor = min(self._orders, key=lambda each: len(self._orders[each]))
        result = actor.play.remote(self._worker(worker), self._evaluator(evaluator), order)
        future: Future[Delivery] = result.future()
        self._orders[actor].add(future)
        return future

    def receive(self, future: Future[Delivery]) -> Delivery | None:
        errors = self._ray.exceptions
        actor = next((actor for actor, orders in self._orders.items() if future in orders), None)
        self._orders.get(actor, set()).discard(future)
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
                self._dismiss(actor)  # it may be only out of reach
            return None

    def close(self) -> None:
        for actor in self._orders:
            self._ray.kill(actor)
        if self._is_ours:
            self._ray.shutdown()

    def _dismiss(self, actor: Any) -> None:
        self._ray.kill(actor)
        del self._orders[actor]


def import_ray(loopback: bool) -> Any:
    """Ray reads these settings as it loads, and its processes inherit them."""
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    if loopback:
        os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"  # in spite of its name, on Linux too
    try:
        return importlib.import_module("ray")
    except ImportError:
        raise AzeroError("Ray is not installed; run pip install 'ray>=2.61,<3'") from None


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
