"""The user's own file, from `azero new` on."""

import json
import shutil

import pytest

import azero


@pytest.fixture(scope="module")
def trained_folder(tmp_path_factory, tiny):
    folder = tmp_path_factory.mktemp("own")
    game = azero.new_game(folder / "mine.py", like="plain")
    azero.train.train(f"{game}:size=3", iterations=2, out=folder / "runs/mine-size3", settings=tiny)
    return folder


@pytest.fixture
def folder(trained_folder, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(trained_folder, tmp_path / "copy"))
    return tmp_path / "copy"


def edit(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new), encoding="utf-8")


def test_the_new_game_works_with_every_command(cli, folder):
    result = json.loads(cli("check", "mine.py:size=3", "--perft", 6, "--json").out)
    assert result["perft"] == [9, 72, 504, 3024, 15120, 54720]  # at this size it is tic-tac-toe
    assert "against az" in cli("play", "mine.py:size=3", typed="b2\n").out
    assert "against mcts" in cli("play", "mine.py", typed="quit\n").out
    assert "4 games" in cli("compare", "mine.py:size=3", "az:sims=5", "random", "--games", 4).out
    assert "Best: c1" in cli("analyze", "mine.py:size=3", "--moves", "a1 a2 b1 b2").out
    assert "X wins" in cli("balance", "mine.py", "--agent", "random", "--games", 10).out


def test_new_never_overwrites(cli, folder):
    edit(folder / "mine.py", "My game", "Hours of work")
    assert "already exists" in cli("new", "mine.py").err
    assert "Hours of work" in (folder / "mine.py").read_text(encoding="utf-8")


def test_training_says_what_compiling_would_gain(folder, tiny, caplog):
    azero.train.train("mine.py:size=3", iterations=3, settings=tiny)
    assert "times as fast" in caplog.text


def test_a_checkpoint_loads_no_code(cli, folder):
    (folder / "mine.py").write_text("open('was run', 'w')", encoding="utf-8")
    done = cli("analyze", "tictactoe", "--agent", "az:checkpoint=runs/mine-size3")
    assert "is for mine:size=3" in done.err
    assert not (folder / "was run").exists()


def test_a_broken_game_is_not_trained_and_the_line_is_named(cli, folder):
    edit(folder / "mine.py", "mover = state.mover\n", "mover = state.mover // (action - 5)\n")
    line = (folder / "mine.py").read_text(encoding="utf-8").partition("action - 5")[0].count("\n")
    edit(folder / "mine.py", "state.mover // (action - 5)", "state.mover + 0 // (action - 5)")
    done = cli("train", "mine.py")
    assert done.status == 2
    assert (
        f"play raised ZeroDivisionError: integer division or modulo by zero (line {line + 1})"
        in done.err
    )
    assert not (folder / "runs" / "mine").exists()


def test_a_crash_in_any_command_is_put_down_to_the_rule_at_fault(cli, folder):
    edit(folder / "mine.py", "return [cell for cell, holder", "return {cell for cell, holder")
    edit(folder / "mine.py", "if holder == EMPTY]", "if holder == EMPTY}")
    done = cli("analyze", "mine.py", "--agent", "mcts")
    assert done.status == 2
    assert "legal gave a set" in done.err


def test_an_attribute_is_not_overwritten(cli, folder):
    edit(folder / "mine.py", "self.seats = 2", "self.options = [1]")
    assert "attribute options" in cli("play", "mine.py").err


def test_a_record_outlives_a_change_of_defaults_and_can_be_resumed(cli, folder):
    edit(folder / "mine.py", "line: int = 3", "line: int = 3, N=1, text='a,b=c'")
    cli("play", "mine.py", "--agent", "random", "--record", "a.txt", "--seed", 0, typed="d4\n")
    edit(folder / "mine.py", "size: int = 4", "size: int = 5")
    cli("play", "mine.py", "--agent", "random", "--resume", "a.txt", "--record", "b.txt")
    first, second = (azero.read_record(name, "mine.py").position for name in ("a.txt", "b.txt"))
    assert (second.game.spec, second.ply, second.moves) == ("mine:size=4", 2, first.moves)


def test_a_package_registers_a_game_by_entry_point(cli, folder, monkeypatch):
    (info := folder / "fun-1.0.dist-info").mkdir()
    (info / "METADATA").write_text("Name: fun\nVersion: 1.0\n", encoding="utf-8")
    (info / "entry_points.txt").write_text("[azero.games]\nrows = mine:MyGame\n", encoding="utf-8")
    monkeypatch.syspath_prepend(folder)
    assert azero.load_game("rows:size=5").spec == "rows:size=5"
    assert "rows" in cli("list").out
