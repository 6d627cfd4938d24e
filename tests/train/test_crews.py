"""Threads and processes play the same games, and the learner can run beside them."""

import json
import os
import signal
import subprocess
import sys
from concurrent.futures import Future

import numpy as np
import pytest
import toys

import azero
from azero.train import staffing
from azero.train.crew import Crew
from azero.train.foreman import MAX_STALENESS, Foreman
from azero.train.processes import Processes
from azero.train.recipe import SelfPlay, default_recipe
from azero.train.scaling import scaled
from azero.train.worker import Worker

HELPER = "def bonus():\n    return 0\n"


def even(observations):
    return np.zeros((len(observations), 7)), np.zeros((len(observations), 2))


class ByHand(Crew):
    """The test decides when each order is done, or lost."""

    is_steady = False

    def __init__(self, size, hung=()):
        self.size, self.orders, self.hung, self.late, self.dead = size, [], hung, [], set()

    def submit(self, worker, evaluator, order):
        future, delivery = Future(), worker.play(evaluator, order)
        if len(self.orders) in self.hung:
            self.late.append((future, delivery))
        else:
            future.set_result(None if len(self.orders) in self.dead else delivery)
        self.orders.append(order)
        return future

    def close(self):
        pass


def foreman_of(crew, game):
    foreman = Foreman(crew, Worker(game, SelfPlay(simulations=4), 4), 40, seed=0)
    foreman.publish(even, 0)
    return foreman


def test_a_slow_learner_holds_the_workers_back(connect4):
    foreman = foreman_of(crew := ByHand(3), connect4)
    for _ in range(10):
        foreman.top_up(2)
    assert len(crew.orders) == 6


def test_a_straggler_holds_nobody_up_and_its_stale_games_are_dropped(connect4):
    foreman = foreman_of(crew := ByHand(2, hung={0}), connect4)
    for version in range(1, MAX_STALENESS + 2):
        harvest = foreman.collect(2)
        assert (len(harvest.deliveries), harvest.lost) == (3, 0)
        foreman.publish(even, version)
    future, delivery = crew.late[0]
    future.set_result(delivery)
    harvest = foreman.collect(2)
    assert harvest.lost == 1
    assert not any(each is delivery for each in harvest.deliveries)


def test_the_games_of_a_lost_order_are_taken_up_once(connect4):
    foreman = foreman_of(crew := ByHand(1), connect4)
    crew.dead = {1}
    assert [foreman.collect(1).lost for _ in range(3)] == [0, 1, 0]
    first, lost, again, following = (order.unfinished for order in crew.orders)
    assert len(first.action) == 0 < len(lost.action)
    assert again is lost is not following


@pytest.mark.parametrize("cores", [1, 2, 4, 16, 64])
@pytest.mark.parametrize("has_gpu", [False, True])
def test_every_core_has_one_job(graph, cores, has_gpu, monkeypatch):
    monkeypatch.setattr(Processes, "__init__", lambda self, size: setattr(self, "size", size))
    game = graph(toys.GAMBLE)
    plan = staffing.staff(game, default_recipe(game), has_gpu, cores)
    if plan.shares_gpu:
        assert has_gpu
    elif cores <= 3:
        assert plan.crew.size == plan.learner_threads == cores
    else:
        assert (plan.crew.size + plan.learner_threads, plan.orders_each) == (cores, 2)
        assert isinstance(plan.crew, Processes) == (cores > 4 or graph is toys.PlainGraph)


def test_defaults_follow_the_hardware():
    go = azero.load_game("go")
    recipe = default_recipe(go)
    assert scaled(recipe, go, False, 2, {}) == recipe
    many, gpu = scaled(recipe, go, False, 64, {}), scaled(recipe, go, True, 16, {})
    assert many.selfplay.positions == 32 * recipe.selfplay.positions
    assert many.network == recipe.network
    assert (gpu.network.kind, gpu.network.width) == ("board", 64)
    assert min(r.learner.batch_size for r in (many, gpu)) > recipe.learner.batch_size
    chosen = scaled(recipe, go, True, 16, {"network.width": 8}).network
    assert (chosen.width, chosen.blocks) == (8, recipe.network.blocks)


def test_a_game_that_cannot_be_sent_is_played_here(caplog):
    game = toys.PlainGraph(toys.GAMBLE)
    game.unsendable = (n for n in ())
    with staffing.staff(game, default_recipe(game), False, 2).crew as crew:
        assert crew.size == 1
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
    for crew in (Processes(2), staffing.Threads(2)):
        with crew:
            foreman = Foreman(crew, Worker(game, SelfPlay(simulations=4), 4), 100, seed=0)
            foreman.publish(lambda batch: uniform(len(batch), game.actions), 0)
            games.append([d.finished.action.tolist() for d in foreman.collect(1).deliveries])
    assert games[0] == games[1]
    assert games[0][0] != games[0][1]


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize("victim", ["worker", "parent"])
def test_a_death_is_noticed_and_leaves_no_orphan(victim, tmp_path):
    script = tmp_path / "unguarded.py"
    script.write_text(
        """
import numpy as np, azero
from azero.train.foreman import Foreman
from azero.train.processes import Processes
from azero.train.recipe import SelfPlay
from azero.train.worker import Worker
with Processes(2) as crew:
    foreman = Foreman(crew, Worker(azero.load_game("connect4"), SelfPlay(), 4), 10**9, 0)
    foreman.publish(lambda x: (np.zeros((len(x), 7)), np.zeros((len(x), 2))), 0)
    foreman.top_up(1)
    print(*crew._pool._executor._processes, flush=True)
    foreman.collect(1)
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
