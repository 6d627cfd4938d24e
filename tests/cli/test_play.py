import io
import random
import re

import toys
from rich.console import Console

import azero
from azero.cli import board
from azero.cli.play import TerminalGame


def test_a_whole_game_with_typos_a_hint_and_undo(cli):
    typed = (
        "undo\nz9\n\nA1\nundo\n B2 \nb2\nhint\n"
        + "".join(f"{c}{r}\n" for c in "abc" for r in "123") * 2
    )
    done = cli("play", "tictactoe", "--agent", "mcts:sims=20000", typed=typed)
    assert done.status == 0
    for expected in (
        "no move of yours to undo",
        "'z9' is not a legal move",
        "'b2' is not",
        "Hint: ",
        "rates its chances",
    ):
        assert expected in done.out
    result, moves = re.search(r"(O wins\.|The game is a draw\.) Moves: (.*)", done.out).groups()
    assert moves.startswith("b2 ")
    assert azero.Position(azero.load_game("tictactoe")).after(moves).outcome[
        1
    ] == result.startswith("O")


def test_the_agent_moves_first_when_the_user_sits_second(cli):
    done = cli("play", "connect4", "--seat", 2, "--level", "easy", typed="quit\n")
    assert done.status == 0
    assert done.out.index("You are O") < done.out.index("X plays") < done.out.index("Your move")


def test_watching_needs_no_input(cli):
    assert "Moves: " in cli("play", "tictactoe", "--seat", 0, "--agent", "random").out


def test_chance_is_shown_and_a_game_needs_no_grid(capsys, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("0\n"))
    game = toys.PlainGraph(toys.GAMBLE)
    start, agent = azero.Position(game), azero.load_agent("random", game)
    TerminalGame(start, agent, 0, random.Random(0), "random").run()
    assert re.search(r"Chance: (0.*X wins|1.*O wins)", capsys.readouterr().out, re.DOTALL)


def test_the_board_is_coloured_and_shows_the_last_move(tictactoe):
    drawn = board.draw(azero.Position(tictactoe).after("b2 c1"))
    assert [line.split() for line in drawn.plain.splitlines()] == [
        ["1", ".", ".", "O"], ["2", ".", "X", "."], ["3", ".", ".", "."], ["a", "b", "c"],
    ]  # fmt: skip
    x, o = (drawn.get_style_at_offset(Console(), drawn.plain.index(mark)) for mark in "XO")
    assert x.color != o.color
    assert o.reverse and not x.reverse
