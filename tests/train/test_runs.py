"""Runs survive, repeat, and are never silently overwritten."""

import errno
import functools
import itertools
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import toys
from filelock import FileLock

import azero
from azero.errors import NetworkError
from azero.networks.checkpoint import Checkpoint
from azero.train.directory import RunDirectory
from azero.train.learning.learner import Learner


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    """Saves after each iteration, and draws nothing."""
    monkeypatch.setattr("azero.train.run.SAVE_SECONDS", 0)
    monkeypatch.setattr("azero.train.run.draw_run", lambda directory: None)


@pytest.fixture
def train(tiny, tmp_path):
    def run(out="run", game="connect4", settings=None, workers=2, **options):
        settings = tiny | (settings or {})
        return azero.train.train(
            game, out=tmp_path / out, settings=settings, workers=workers, **options
        )

    return run


def contents(directory):
    """All that a run has learned and played."""
    run = RunDirectory(directory)
    state, arrays = run.load()
    shards = {h.iteration: [c.tobytes() for c in games] for h, games in run.load_shards(state)}
    return {name: array.tobytes() for name, array in arrays.items()}, shards, state.spent.games


def metrics(directory):
    return list(
        map(json.loads, (directory / "metrics.jsonl").read_text(encoding="utf-8").splitlines())
    )


def stop_after(iterations):
    def on_report(report):
        if report.spent.iterations == iterations:
            raise KeyboardInterrupt

    return on_report


@pytest.mark.parametrize(("simulations", "workers"), [(2, 2), (64, 2), (8, 4)])
def test_a_seed_repeats_a_run_and_two_iterations_plus_two_equal_four(train, simulations, workers):
    """With four cores the learner runs beside the workers."""
    settings = {"selfplay.simulations": simulations}
    train = functools.partial(train, settings=settings, workers=workers)
    whole = contents(train("whole", iterations=4).directory)
    with pytest.raises(KeyboardInterrupt):
        train(iterations=4, on_report=stop_after(2))
    assert contents(train(iterations=4).directory) == whole
    assert contents(train("other", iterations=4, seed=1).directory) != whole


def test_no_game_is_played_twice_across_workers_and_resumes(train, tmp_path):
    settings = {"replay.fraction": 1, "selfplay.simulations": 32}
    for total in (3, 6):
        train(iterations=total, settings=settings)
    run = RunDirectory(tmp_path / "run")
    shards = run.load_shards(run.load()[0])
    games = [tuple(actions) for _, shard in shards for actions in shard.finished_actions()]
    assert len(set(games)) == len(games) > 50


@pytest.mark.parametrize("failure", [OSError(errno.ENOSPC, "No space left"), KeyboardInterrupt()])
def test_after_a_failure_at_any_write_the_run_resumes_whole(train, tmp_path, monkeypatch, failure):
    whole, fsync = contents(train("whole", iterations=3).directory), os.fsync
    for fatal in itertools.count():
        writes = itertools.count()

        def failing(descriptor, writes=writes, fatal=fatal):
            if next(writes) >= fatal:
                raise failure
            fsync(descriptor)

        with monkeypatch.context() as patch:
            patch.setattr(os, "fsync", failing)
            try:
                train(f"run{fatal}", iterations=3)
                break
            except type(failure):
                pass
        directory = train(f"run{fatal}", iterations=3).directory
        assert contents(directory) == whole
        assert [row["iteration"] for row in metrics(directory)] == [1, 2, 3]
    assert fatal > 10


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such signal")
def test_the_same_command_resumes_after_ctrl_c(train, tiny, tmp_path):
    command = [sys.executable, "-m", "azero.train", "connect4", "--iterations=50", "--workers=2"]
    command += [
        f"--out={tmp_path / 'run'}",
        *(f"--set={key}={value}" for key, value in tiny.items()),
    ]
    with subprocess.Popen(command, stderr=subprocess.PIPE, encoding="utf-8") as process:
        next(line for line in process.stderr if line.startswith("30%"))
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.stderr.read()
    assert process.returncode == 130
    reports = []
    resumed = train(iterations=50, on_report=reports.append)
    assert 50 / 4 <= reports[0].spent.iterations < 50  # there is a save at each quarter
    assert contents(resumed.directory) == contents(train("whole", iterations=50).directory)
    assert not list(resumed.directory.rglob("*.partial"))


@pytest.mark.skipif(sys.platform != "linux", reason="it forks a process that has loaded torch")
def test_a_run_that_is_killed_at_random_moments_ends_as_an_unbroken_one(python, tiny, tmp_path):
    kills = os.environ.get("KILLS", "10")
    python(Path(__file__).with_name("killed_often.py"), kills, json.dumps(tiny), timeout=1800)
    whole, runs = contents(tmp_path / "whole"), list(tmp_path.glob("killed-*"))
    assert runs
    for run in runs:
        assert contents(run) == whole
        assert [row["iteration"] for row in metrics(run)] == list(range(1, 9))
        assert not list(run.rglob("*.partial"))
        assert azero.analyze("connect4", f"az:sims=9,checkpoint={run}").best


def test_a_finished_run_is_left_alone_and_can_be_extended_with_a_fresh_decay(train):
    directory = train(iterations=10).directory
    before = contents(directory)
    assert not any(
        train(**budget).trained for budget in ({}, {"iterations": 10}, {"iterations": 5})
    )
    assert contents(directory) == before
    assert train(iterations=20).spent.iterations == 20
    rates = [row["learner/rate"] for row in metrics(directory)]
    assert rates[11] == max(rates) > 10 * max(rates[9], rates[19])


def test_resuming_without_a_budget_keeps_the_runs_own(train):
    with pytest.raises(KeyboardInterrupt):
        train(iterations=5, on_report=stop_after(2))
    assert train().spent.iterations == 5


def test_a_dyna2_run_that_is_resumed_without_its_agent_records_its_own_command(tictactoe, tmp_path):
    options = {"out": tmp_path / "run", "settings": {"strength.tests": 0}}
    azero.train.train(tictactoe, agent="dyna2", iterations=1, **options)
    run = azero.train.train(tictactoe, iterations=2, **options)
    assert Checkpoint.load(run.checkpoint, tictactoe, "dyna2").header.made.command == (
        "azero train tictactoe --agent dyna2 --iterations 2 --seed 0 --set strength.tests=0"
    )


def test_a_changed_recipe_or_game_is_not_resumed(train, tmp_path):
    game = toys.PlainGraph(toys.GAMBLE)
    before = contents(train(game=game, iterations=1, workers=1).directory)
    for change, message in (
        ({"settings": {"selfplay.simulations": 9}}, "selfplay.simulations was 8, not 9"),
        ({"seed": 3}, "seed was 0, not 3"),
        ({"game": toys.PlainGraph(toys.GAMBLE | {"draw": toys.LOSS})}, "have changed"),
        ({"game": "tictactoe"}, "not tictactoe"),
    ):
        with pytest.raises(azero.AzeroError, match=message):
            train(iterations=2, **({"game": game} | change))
    assert contents(tmp_path / "run") == before
    config = tmp_path / "run/recipe.toml"
    assert azero.train.train(
        game, iterations=2, out=tmp_path / "run", config=config, workers=1
    ).trained
    resumed = azero.train.train(game, iterations=3, out=tmp_path / "run", workers=1)
    assert "width = 32" in config.read_text(encoding="utf-8"), "it keeps its own settings"
    assert resumed.spent.iterations == 3


def test_a_directory_that_is_in_use_or_holds_other_things_is_refused(train, tmp_path):
    (tmp_path / "run").mkdir()
    with (
        FileLock(tmp_path / "run/azero.lock"),
        pytest.raises(azero.AzeroError, match="another trainer"),
    ):
        train(iterations=1)
    (tmp_path / "run/latest.safetensors").write_bytes(b"precious")
    with pytest.raises(azero.AzeroError, match="holds other files"):
        train(iterations=1)
    assert (tmp_path / "run/latest.safetensors").read_bytes() == b"precious"


def test_disk_use_is_bounded(train):
    for total in (8, 16, 24):
        directory = train(iterations=total, settings={"replay.window": 600}).directory
    assert len(list((directory / "replay").iterdir())) <= 4
    assert len(list((directory / "snapshots").iterdir())) == 8


def test_a_nan_is_a_named_error_and_the_last_good_checkpoint_stays(train, tmp_path, monkeypatch):
    with pytest.raises(KeyboardInterrupt):
        train(iterations=4, on_report=stop_after(2))
    before, step = contents(tmp_path / "run"), Learner.step
    checkpoint = (tmp_path / "run/latest.safetensors").read_bytes()
    monkeypatch.setattr(Learner, "step", lambda self, samples, _: step(self, samples, np.nan))
    with pytest.raises(NetworkError, match="NaN"):
        train(iterations=4)
    assert contents(tmp_path / "run") == before
    assert (tmp_path / "run/latest.safetensors").read_bytes() == checkpoint


def test_a_broken_game_is_refused_before_anything_is_written(train, tmp_path):
    with pytest.raises(azero.AzeroError, match=r"no legal action \(after the moves 1\)"):
        train(game=toys.PlainGraph(toys.EXTRA_TURN | {"again": toys.choice(0)}))
    assert not (tmp_path / "run").exists()


def test_an_edited_recipe_file_is_read_and_never_overwritten(train, tmp_path):
    path = train(iterations=2).directory / "recipe.toml"
    text = "# mine\n" + path.read_text("utf-8").replace("iterations = 2", "iterations = 3")
    path.write_text(text, "utf-8")
    assert train().spent.iterations == 3
    with pytest.raises(KeyboardInterrupt):
        train(iterations=5, on_report=stop_after(4))
    assert train().spent.iterations == 5, "the file's budget is older than the command's"
    assert path.read_text("utf-8") == text
    path.write_text(text := text.replace("reuse = 2.0", "reuse = 3.0"), "utf-8")
    with pytest.raises(azero.AzeroError, match=r"reuse was 2.0, not 3.0.*undo that edit"):
        train(iterations=6)
    assert path.read_text("utf-8") == text


def test_files_that_the_run_did_not_write_are_kept(train):
    directory = train(iterations=4).directory
    names = "iteration-0000001-best.safetensors", "iteration-0000000.safetensors", "notes.partial"
    kept = [directory / "snapshots" / name for name in names]
    kept += [directory / "replay/0000001-copy.safetensors", directory / "draft.partial"]
    for path in kept:
        path.write_bytes(b"mine")
    for total in (8, 12):
        train(iterations=total)
    assert [path.read_bytes() for path in kept] == [b"mine"] * 5
    assert not (directory / "snapshots/iteration-0000001.safetensors").exists()


@pytest.mark.parametrize("harm", [Path.unlink, lambda path: path.write_bytes(b"cut")])
@pytest.mark.parametrize("count", [1, 3])
def test_a_run_goes_on_without_lost_replay_files(train, harm, count, caplog):
    train = functools.partial(train, settings={"replay.fraction": 1})
    for path in sorted((train(iterations=3).directory / "replay").iterdir())[:count]:
        harm(path)
    assert list(contents(train(iterations=4).directory)[1]) == [1, 2, 3, 4][count:]
    assert caplog.text.count("Going on without") == count


@pytest.mark.parametrize("agent", ["az", "dyna2"])
def test_the_deleted_agent_of_a_finished_run_is_written_again(train, connect4, agent):
    train = functools.partial(train, agent=agent, iterations=2, settings={"dyna2.games": 10})
    before = Checkpoint.load(path := train().checkpoint, connect4, agent)
    path.unlink()
    assert not train().trained
    after = Checkpoint.load(path, connect4, agent)
    assert after.header == before.header
    assert all((after.weights[name] == array).all() for name, array in before.weights.items())


def test_margins_never_return_to_a_run_that_is_extended(train):
    train = functools.partial(train, game="go:size=5", settings={"replay.fraction": 1})
    with pytest.raises(KeyboardInterrupt):
        train(iterations=3, on_report=stop_after(1))
    for total in (6, 12):
        run = RunDirectory(train(iterations=total).directory)
    weights = [header.margin_weight for header, _ in run.load_shards(run.load()[0])]
    assert weights == sorted(weights, reverse=True)
    assert (weights[0], weights[5:]) == (0.5, [0] * 7)


class Windows:
    """Refuses, as Windows does, to replace or delete a file that another program has open."""

    def __init__(self, monkeypatch, is_held):
        monkeypatch.setattr("azero.files.REPLACE_PAUSES", (0, 0, 0))
        for name in ("replace", "unlink"):
            monkeypatch.setattr(os, name, self.refusing(getattr(os, name), is_held))

    @staticmethod
    def refusing(call, is_held):
        def refuse(*paths, **options):
            if Path(paths[-1]).exists() and is_held(Path(paths[-1])):
                raise PermissionError(errno.EACCES, "Access is denied", str(paths[-1]))
            call(*paths, **options)

        return refuse


def test_a_scanner_that_holds_every_file_briefly_changes_nothing(train, monkeypatch):
    whole, tries = contents(train("whole", iterations=4).directory), itertools.count(1)
    Windows(monkeypatch, lambda path: next(tries) % 3)
    assert contents(train(iterations=4).directory) == whole


def test_a_checkpoint_that_is_held_throughout_loses_no_training(train, monkeypatch, connect4):
    with monkeypatch.context() as patch, pytest.raises(azero.AzeroError, match="close any program"):
        Windows(patch, lambda path: path.name == "latest.safetensors")
        train(iterations=4)
    run = train(iterations=4)
    assert not run.trained
    assert Checkpoint.load(run.checkpoint, connect4).header.made.iterations == 4
