"""Run by `test_cluster.py` in a network namespace. Prints what happened, as JSON."""

import json
import sys

from two_nodes import NODE, two_nodes

import azero
from azero.train import run

game, out, settings = sys.argv[1], sys.argv[2], json.loads(sys.argv[3])
rows, stage = [], "start"


def on_report(report):
    """Kill a node, replace it when that has been noticed, and then stop the driver."""
    global stage
    rows.append(report.metrics)
    if not report.metrics:
        return
    if stage == "start" and report.spent.iterations >= 4:
        cluster.remove_node(next(iter(cluster.worker_nodes)), allow_graceful=False)
        stage = "killed"
    elif stage == "killed" and report.metrics["workers/count"] == 1:
        cluster.add_node(**NODE)
        stage = "replaced"
    elif stage == "replaced" and report.metrics["workers/count"] == 2:
        raise KeyboardInterrupt


run.SAVE_SECONDS = 0
with two_nodes() as cluster:
    options = {"out": out, "ray": cluster.address, "settings": settings, "device": "cpu"}
    try:
        azero.train.train(game, iterations=400, on_report=on_report, **options)
    except KeyboardInterrupt:
        stopped_at = len(rows) - 1
    reports = []
    azero.train.train(game, iterations=stopped_at + 30, on_report=reports.append, **options)
print(json.dumps({"stopped_at": stopped_at, "resumed_at": reports[0].spent.iterations}))
