import ctypes
import inspect
import json
import os
import shlex
import signal

import pytest

import azero
from azero.games import tictactoe


def test_help_needs_no_heavy_library(python):
    done = python("-X", "importtime", "-m", "azero", "--help")
    assert all(command in done.stdout for command in ("train", "play", "compare"))
    assert not any(f" {library}\n" in done.stderr for library in ("numpy", "numba", "torch"))


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("trian connect4", "train"),
        ("compare", "GAME"),
        ("compare conect4", "did you mean connect4"),
        ("compare connect4 mcts", "at least two"),
        ("compare connect4 mcts random --games 0", "from 1 to"),
        ("compare connect4 mcts random --games many", "--games"),
        ("compare tictactoe mcts random --opening-moves 20", "fewer opening moves"),
        ("analyze connect4 --agent mcts --moves 49", "'9' is not a legal move"),
        ("analyze connect4 --agent az:checkpoint=nowhere", "no checkpoint at nowhere"),
        ("analyze missing.py", "cannot read missing.py"),
        ("eval connect4 --agent random --positions missing.tsv", "cannot read missing.tsv"),
        ("eval connect4 --agent random --positions ~$copy.tsv", "cannot read ~$copy.tsv"),
        ("check connect4 --perft 30", "limit of about 1,000,000,000,000 sequences"),
        ("analyze openspiel:breakthrough,rows=99999999999999999999", "OpenSpiel refuses"),
        pytest.param("compare connect4" + " random" * 101, "at most 100", id="many agents"),
        ("play connect4 --seat 3", "no seat 3"),
        ("play connect4 --level easy --agent mcts", "not both"),
        ("train connect4 --set nonsense=1", "unknown setting"),
        ("train connect4 --minutes 1 --iterations 1", "not both"),
        ("train connect4 --workers 0", "workers"),
        ("train connect4 --device gpu", "unknown device"),
    ],
)
def test_a_mistake_gets_one_line_and_status_2(cli, command, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    done = cli(*command.split())
    assert (done.status, done.out, done.err.count("\n")) == (2, "", 1)
    assert cause in done.err


def test_ctrl_c_in_a_callback_of_the_compiler_still_stops_the_command(cli, monkeypatch):
    def compiling(*_, **__):
        ctypes.CFUNCTYPE(None)(lambda: signal.default_int_handler(signal.SIGINT, None))()
        raise RuntimeError("no compiled object yet")

    monkeypatch.setattr("azero.game.check.check", compiling)
    done = cli("check", "tictactoe")
    assert (done.status, done.err) == (130, "")


@pytest.mark.skipif(os.name == "nt", reason="Windows has no endless file")
def test_an_endless_file_is_refused_at_the_limit(cli):
    assert "limit of 4 MB" in cli("analyze", "connect4", "--record", "/dev/zero").err


def test_compare(cli):
    arguments = ("compare", "tictactoe", "mcts", "random", "rollout", "--games", 20)
    pairs = json.loads(cli(*arguments, "--json").out)["pairs"]
    assert [(p["a"], p["b"]) for p in pairs] == [
        ("mcts", "random"),
        ("mcts", "rollout"),
        ("random", "rollout"),
    ]
    first = pairs[0]
    assert first["wins"] + first["draws"] + first["losses"] == 20 >= first["distinct_games"]
    assert 0 < first["elo_low"] < first["elo"] < first["elo_high"]
    text = cli(*arguments).out
    assert f"Score {first['score']:.1%}" in text
    assert "mcts is stronger." in text


def test_analyze(cli):
    arguments = ("analyze", "connect4", "--agent", "mcts", "--moves")
    result = json.loads(cli(*arguments, "4 4 5 5", "--json").out)
    assert (result["best"] in "36", result["value"], result["outcome"]) == (True, 1, None)
    assert [move["move"] for move in result["moves"]] == list("1234567")
    assert {"prior", "visits", "value"} <= set(result["moves"][0])
    over = json.loads(cli(*arguments, "1212121", "--json").out)
    assert (over["best"], over["value"], over["outcome"], over["moves"]) == (None, -1, [1, -1], [])
    assert azero.analyze("tictactoe", "mcts", board="XXXOO---- O").value == -1
    assert "X wins." in cli(*arguments, "1212121").out
    assert (
        "O to move. Best: c2"
        in cli("analyze", "tictactoe", "--agent", "mcts", "--board", "XX-OO---X O").out
    )


def test_eval_shows_users_text_as_text(cli, tmp_path):
    (tmp_path / "p.tsv").write_text(
        "group\tmoves\tgood\n[red]:smile:\t121212\t1\nb\t121212\t2\n", encoding="utf-8"
    )
    arguments = ("eval", "connect4", "--agent", "mcts", "--positions", tmp_path / "p.tsv")
    result = json.loads(cli(*arguments, "--json").out)
    assert (result["positions"], result["mistakes"], result["rate"]) == (2, 1, 0.5)
    assert result["groups"]["b"] == {"positions": 1, "mistakes": 1, "rate": 1}
    assert "[red]:smile:" in cli(*arguments).out


def test_check(cli, tmp_path):
    done = cli("check", "tictactoe", "--perft", 3, "--json")
    assert (done.status, json.loads(done.out)["ok"], json.loads(done.out)["perft"]) == (
        0,
        True,
        [9, 72, 504],
    )
    source = inspect.getsource(tictactoe)
    (tmp_path / "broken.py").write_text(source.replace("= 1, -1", "= 2, -2"), encoding="utf-8")
    done = cli("check", tmp_path / "broken.py")
    assert done.status == 1
    assert "from -1 to 1" in done.out
    assert "The moves that lead there" in done.out


def test_list(cli):
    text = cli("list").out
    assert all(
        word in text for word in ("connect4", "width=7", "tictactoe", "every-visit", "solver=true")
    )


def test_the_commands_that_training_prints_work(cli, tiny, tmp_path):
    settings = [f"--set={key}={value}" for key, value in tiny.items()]
    arguments = (
        "train",
        "tictactoe",
        "--iterations",
        3,
        "--out",
        tmp_path / "my run; é",
        *settings,
    )
    done = cli(*arguments)
    assert "100%, done" in done.err
    play, compare = (
        shlex.split(line.partition(" azero ")[2])
        for line in done.out.splitlines()
        if " azero " in line
    )
    assert "O plays" in cli(*play, typed="b2\n").out
    assert "200 games" in cli(*compare).out
    assert "is left as it is" in cli(*arguments).out


def test_a_game_that_opens_with_chance_is_analysed_after_a_deal_from_the_seed(cli):
    runs = [cli("analyze", "2048", "--agent", "random", "--seed", seed) for seed in (1, 1, 2)]
    first, again, other = (run.out.partition("to move")[0] for run in runs)
    assert runs[0].status == 0 and first == again != other
    assert "chance is to move" in cli("analyze", "pig", "--moves", "roll").err
