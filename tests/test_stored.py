"""What an earlier release stored must open, whole. Never change the files in `stored/`: a new
format gets a folder of its own, and the old ones a migration."""

import json
import shutil
from pathlib import Path

import pytest

import azero
from azero.storage import FORMAT_VERSION
from azero.train.directory import RunDirectory

STORED = Path(__file__).with_name("stored")
RUNS = sorted(path.parent for path in STORED.glob("format-*/*/state.safetensors"))
each_run = pytest.mark.parametrize("run", RUNS, ids=lambda run: f"{run.parent.name}/{run.name}")


@pytest.fixture(autouse=True)
def beside_the_users_games(monkeypatch):
    monkeypatch.chdir(STORED)


def noted(run):
    """What the release that made the run said of it."""
    return json.loads(run.with_suffix(".json").read_text(encoding="utf-8"))


def test_the_present_format_is_among_them():
    assert f"format-{FORMAT_VERSION}" in {run.parent.name for run in RUNS}


@each_run
def test_a_stored_checkpoint_thinks_what_it_thought(run):
    then = noted(run)
    now = azero.analyze(then["game"], f"{then['agent']},checkpoint={run}", moves=then["moves"])
    assert now.value == pytest.approx(then["value"], abs=1e-4)
    assert [move.prior for move in now.moves] == pytest.approx(then["priors"], abs=1e-4)


@each_run
def test_a_stored_run_goes_on_from_where_it_was(run, tmp_path):
    then, copy = noted(run), shutil.copytree(run, tmp_path / "run")
    directory = RunDirectory(copy)
    shards = directory.load_shards(directory.load()[0])
    assert sum(shard.positions for _, shard in shards) == then["window"]
    spent = azero.train.train(then["game"], iterations=then["iterations"] + 3, out=copy).spent
    assert spent.positions > then["positions"]
    log = (copy / "metrics.jsonl").read_bytes()
    assert log.startswith((run / "metrics.jsonl").read_bytes())
    assert log.count(b"\n") == spent.iterations == then["iterations"] + 3
