"""A real Ray cluster of two nodes on this machine, one core each.

    python benchmarks/two_nodes.py

It sets self-play's rate there beside that of two threads. On Linux it first moves into a network
namespace of its own, so the cluster can reach nothing and nothing can reach it.
"""

import contextlib
import importlib
import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from typing import Any

import azero
from azero.train.monitoring.report import Report
from azero.train.selfplay.cluster import import_ray, without_api_server

NODE = {"num_cpus": 1, "num_gpus": 0, "resources": {"TPU": 0}, "object_store_memory": 2**27}
ISOLATED = "AZERO_ISOLATED"


def isolated(*command: str) -> list[str]:
    """The command in a network namespace that has only loopback."""
    inside = f'ip link set lo up && {ISOLATED}=1 exec "$@"'
    return ["unshare", "--map-root-user", "--net", "sh", "-c", inside, "sh", *command]


@contextlib.contextmanager
def two_nodes() -> Iterator[Any]:
    import_ray(loopback=True)
    # By default Ray takes half a minute to give up on a node.
    quick = {"health_check_initial_delay_ms": 0, "health_check_period_ms": 500}
    head = NODE | {"include_dashboard": False, "_system_config": quick}
    with without_api_server():
        cluster = importlib.import_module("ray.cluster_utils").Cluster(True, head_node_args=head)
    try:
        cluster.add_node(**NODE)
        yield cluster
    finally:
        cluster.shutdown()


def rate(ray: str | None) -> float:
    """Positions a second by the wall clock, once the workers are up, with next to no learning."""
    reports: list[Report] = []
    settings = {"replay.reuse": 0.001, "strength.tests": 0, "selfplay.positions": 65536}
    with tempfile.TemporaryDirectory() as out:
        azero.train.train(
            "connect4",
            iterations=16,
            out=out,
            ray=ray,
            workers=2,
            device="cpu",
            settings=settings,
            on_report=reports.append,
        )
    first, last = reports[4].spent, reports[-2].spent
    return float((last.positions - first.positions) / (last.seconds - first.seconds))


def main() -> None:
    if sys.platform == "linux" and ISOLATED not in os.environ:
        sys.exit(subprocess.call(isolated(sys.executable, __file__)))
    before = rate(None)
    with two_nodes() as cluster:
        on_ray = rate(cluster.address)
    local = statistics.fmean([before, rate(None)])
    print(f"threads {local:,.0f} positions/s; Ray {on_ray:,.0f}, which is {on_ray / local:.0%}")


if __name__ == "__main__":
    main()
