"""Training on a real Ray cluster, which has only loopback."""

import json
import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

import azero
from azero.jit.cache import cache_folder
from azero.train.directory import RunDirectory
from azero.train.selfplay import cluster

ROOT = Path(__file__).parents[2]


@pytest.fixture
def isolated(program, monkeypatch, tmp_path):
    program("unshare"), program("ip")
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    from two_nodes import isolated

    if subprocess.call(isolated("true")) and not os.environ.get("CI"):
        pytest.skip("this system allows no network namespaces")

    def run(*arguments):
        env = os.environ | {"PYTHONPATH": str(ROOT / "benchmarks"), "HOME": str(tmp_path)}
        env["AZERO_CACHE_DIR"] = str(cache_folder())
        command = isolated(sys.executable, *map(str, arguments))
        done = subprocess.run(command, env=env, capture_output=True, encoding="utf-8", timeout=200)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


def test_a_users_game_is_learned_though_a_node_dies_and_the_driver_stops(isolated, tiny, tmp_path):
    game, out = tmp_path / "mine.py", tmp_path / "run"
    game.write_text((ROOT / "games/connect4.py").read_text("utf-8"), "utf-8")
    settings = tiny | {"selfplay.positions": 4096, "replay.fraction": 1, "learner.batch_size": 512}
    settings |= {"selfplay.opening_moves": 12}
    script = Path(__file__).with_name("on_two_nodes.py")
    told = json.loads(isolated(script, game, out, json.dumps(settings)).splitlines()[-1])
    assert told["resumed_at"] == told["stopped_at"]

    rows = list(map(json.loads, (out / "metrics.jsonl").read_text("utf-8").splitlines()))
    assert 1 <= sum(row["workers/lost_orders"] for row in rows) <= 4, (
        "those of the dead actor, and of a hasty replacement"
    )
    assert any(row["workers/staleness"] for row in rows), "the nodes played while it learned"
    run = RunDirectory(out)
    state, _ = run.load()
    shards = [shard for _, shard in run.load_shards(state)]
    assert sum(shard.games for shard in shards) == state.spent.games
    games = [
        tuple(game)
        for shard in shards
        for game in shard.finished_actions()
        if len(game) >= 20  # shorter ones may be the same by chance
    ]
    assert len(set(games)) > 0.995 * len(games) > 500
    agents = [f"az:checkpoint={out},sims=0", "random"]
    assert azero.compare(str(game), agents, games=100).pairs[0].score > 0.9


def test_a_missing_ray_is_a_clear_error(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "ray", None)
    monkeypatch.setattr(os, "environ", dict(os.environ))
    with pytest.raises(azero.AzeroError, match="pip install 'ray"):
        azero.train.train("tictactoe", out=tmp_path, ray="local")


@pytest.mark.parametrize("platform", ["darwin", "win32"])
def test_joining_a_cluster_is_refused_where_ray_cannot(monkeypatch, platform):
    monkeypatch.setattr(cluster, "sys", SimpleNamespace(platform=platform))
    with pytest.raises(azero.AzeroError, match="only on Linux"):
        cluster.RayPool("127.0.0.1:1", 1)
