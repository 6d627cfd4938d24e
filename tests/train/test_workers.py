"""ThreadPool and processes play the same games, and the learner can run beside them."""

import json
import math
import os
import signal
import subprocess
import sys
from concurrent.futures import Future

import numpy as np
import pytest
import toys

import azero
from azero.evaluators.device import CPU, Device
from azero.game.probe import Probe
from azero.train.recipes.defaults import default_recipe, recipe_for_hardware
from azero.train.recipes.schema import SelfPlay
from azero.train.resources import plan_resources
from azero.train.selfplay.pools import ProcessPool, ThreadPool, WorkerPool
from azero.train.selfplay.scheduler import MAX_STALENESS, Scheduler
from azero.train.selfplay.worker import Worker
from azero.train.weights import WeightsVersion

HELPER = "def bonus():\n    return 0\n"


def even(observations):
    return np.zeros((len(observations), 7)), np.zeros((len(observations), 2))


class ByHand(WorkerPool):
    """The test decides when each task is done, or lost."""

    is_local = False

    def __init__(self, size, hung=()):
        self.size, self.tasks, self.hung, self.late, self.dead = size, [], hung, [], set()

    def submit(self, worker, evaluator, task):
        future, result = Future(), worker.play(evaluator, task)
        if len(self.tasks) in self.hung:
            self.late.append((future, result))
        else:
            future.set_result(None if len(self.tasks) in self.dead else result)
        self.tasks.append(task)
        return future

    def close(self):
        pass


def scheduler_of(pool, game, evaluator=even, overlaps=True):
    scheduler = Scheduler(pool, Worker(game, SelfPlay(simulations=4), 4), 100, 0, overlaps)
    scheduler.set_weights(WeightsVersion(evaluator, {}, {}), 0)
    return scheduler


def test_a_slow_learner_holds_the_workers_back(connect4):
    scheduler = scheduler_of(pool := ByHand(3), connect4)
    for _ in range(10):
        scheduler.keep_busy()
    assert len(pool.tasks) == 6


@pytest.mark.parametrize("staleness", [MAX_STALENESS, MAX_STALENESS + 1])
def test_a_straggler_holds_nobody_up_and_its_games_are_dropped_once_stale(connect4, staleness):
    scheduler = scheduler_of(pool := ByHand(2, hung={2}), connect4)
    for iteration in range(1, staleness + 1):
        assert scheduler.collect(math.inf)[1]["workers/lost_orders"] == 0
        scheduler.set_weights(WeightsVersion(even, {}, {}), iteration)
    future, result = pool.late[0]
    result.games.value[:] = 0.125  # no other game has this
    future.set_result(result)
    games, metrics = scheduler.collect(math.inf)
    is_kept = staleness <= 8
    assert (games.value == 0.125).any() == is_kept
    assert metrics["workers/lost_orders"] == (not is_kept)
    assert metrics["workers/staleness"] == (staleness if is_kept else 0)


def test_the_games_of_a_lost_task_go_to_one_other(connect4):
    scheduler = scheduler_of(pool := ByHand(1), connect4, overlaps=False)
    pool.dead = {1}
    assert [scheduler.collect(math.inf)[1]["workers/lost_orders"] for _ in range(3)] == [0, 1, 0]
    first, lost, again, following = (task.unfinished for task in pool.tasks)
    assert len(first.action) == 0 < len(lost.action)
    assert again is lost is not following


@pytest.mark.parametrize("cores", [1, 2, 4, 16, 64])
@pytest.mark.parametrize("device", [CPU, Device("cuda")])
def test_every_core_has_one_job(graph, cores, device, monkeypatch):
    monkeypatch.setattr(ProcessPool, "__init__", lambda self, size: setattr(self, "size", size))
    monkeypatch.setattr("azero.train.resources.checked_for_inference", Device)
    game = graph(toys.GAMBLE)
    plan = plan_resources(game, default_recipe(Probe(game)), device, cores, None)
    if plan.selfplay_device != CPU:
        assert device != CPU
    elif cores <= 3:
        assert plan.pool.size == plan.learner_threads == cores
    else:
        assert (plan.pool.size + plan.learner_threads, plan.overlaps) == (cores, True)
        assert isinstance(plan.pool, ProcessPool) == (cores > 4 or graph is toys.PlainGraph)


def test_defaults_follow_the_hardware():
    go = Probe(azero.load_game("go"))
    recipe = default_recipe(go)
    assert recipe_for_hardware(go, False, 2, {}) == recipe
    many, gpu = recipe_for_hardware(go, False, 64, {}), recipe_for_hardware(go, True, 16, {})
    assert many.selfplay.positions == 32 * recipe.selfplay.positions
    assert many.network == recipe.network
    assert (gpu.network.kind, gpu.network.width) == ("board", 64)
    assert min(r.learner.batch_size for r in (many, gpu)) > recipe.learner.batch_size
    chosen = recipe_for_hardware(go, True, 16, {"network.width": 8}).network
    assert (chosen.width, chosen.blocks) == (8, recipe.network.blocks)


def test_a_game_that_cannot_be_sent_is_played_here(caplog):
    game = toys.PlainGraph(toys.GAMBLE)
    game.unsendable = (n for n in ())
    with plan_resources(game, default_recipe(Probe(game)), CPU, 2, None).pool as pool:
        assert pool.size == 1
    assert "cannot be sent" in caplog.text


def test_processes_play_a_users_file_as_a_thread_does_without_reading_it(tmp_path):
    azero.new_game(path := tmp_path / "mine.py", like="plain")
    (neighbour := tmp_path / "beside_mine.py").write_text(HELPER, encoding="utf-8")
    source = path.read_text(encoding="utf-8")
    source += "\nimport beside_mine\n\ndef uniform(rows, actions):\n"
    source += "    return [[beside_mine.bonus()] * actions] * rows, [[0, 0]] * rows\n"
    path.write_text(source, encoding="utf-8")
    game = azero.load_game(str(path))
    uniform = sys.modules[type(game).__module__].uniform
    path.unlink(), neighbour.unlink()
    games = []
    for pool in (ProcessPool(2), ThreadPool(2)):
        with pool:
            scheduler = scheduler_of(pool, game, lambda x: uniform(len(x), game.actions), False)
            games.append(scheduler.collect(math.inf)[0].action.tolist())
    assert games[0] == games[1]
    assert games[0][: len(games[0]) // 2] != games[0][len(games[0]) // 2 :]


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize("victim", ["worker", "parent"])
def test_a_death_is_noticed_and_leaves_no_orphan(victim, tmp_path):
    script = tmp_path / "unguarded.py"
    script.write_text(
        """
import numpy as np, azero
from azero.train.recipes.schema import SelfPlay
from azero.train.selfplay.pools import ProcessPool
from azero.train.selfplay.scheduler import Scheduler
from azero.train.selfplay.worker import Worker
from azero.train.weights import WeightsVersion
def even(x):
    return np.zeros((len(x), 7)), np.zeros((len(x), 2))
with ProcessPool(2) as pool:
    scheduler = Scheduler(pool, Worker(azero.load_game("connect4"), SelfPlay(), 4), 10**9, 0, True)
    scheduler.set_weights(WeightsVersion(even, {}, {}), 0)
    scheduler.keep_busy()
    print(*pool._processes._executor._processes, flush=True)
    scheduler.collect(np.inf)
""",
        encoding="utf-8",
    )
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen([sys.executable, script], **pipes) as parent:
        workers = list(map(int, parent.stdout.readline().split()))
        os.kill(workers[0] if victim == "worker" else parent.pid, signal.SIGKILL)
        _, errors = parent.communicate(timeout=60)  # the workers hold these pipes too
    assert len(workers) == 2
    assert ("a self-play process died" in errors) == (victim == "worker")


def test_against_the_clock_a_slow_learner_makes_way(tiny, tmp_path):
    settings = tiny | {"replay.reuse": 1000}
    azero.train.train("connect4", minutes=0.03, out=tmp_path, settings=settings, workers=4)
    rows = list(map(json.loads, (tmp_path / "metrics.jsonl").read_text("utf-8").splitlines()))
    assert max(row.get("learner/reuse", 0) for row in rows) < 500
    assert 1 <= max(row["workers/staleness"] for row in rows) <= 2
