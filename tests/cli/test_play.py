import io
import random
import re

import pytest
import toys
from rich.console import Console

import azero
from azero.cli import board
from azero.cli.play import TerminalGame
from azero.records import Record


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
    TerminalGame(Record(start), agent, 0, random.Random(0), "random").run()
    assert re.search(r"Chance: (0.*X wins|1.*O wins)", capsys.readouterr().out, re.DOTALL)


def test_the_board_is_coloured_and_shows_the_last_move(tictactoe):
    drawn = board.draw(azero.Position(tictactoe).after("b2 c1"))
    assert [line.split() for line in drawn.plain.splitlines()] == [
        ["1", ".", ".", "O"], ["2", ".", "X", "."], ["3", ".", ".", "."], ["a", "b", "c"],
    ]  # fmt: skip
    x, o = (drawn.get_style_at_offset(Console(), drawn.plain.index(mark)) for mark in "XO")
    assert x.color != o.color
    assert o.reverse and not x.reverse


class Keyboard(io.StringIO):
    def isatty(self):
        return True


class Passer(azero.Agent):
    def choose(self, position, seed):
        return position.legal[-1]


@pytest.fixture
def play(capsys, monkeypatch, tmp_path):
    """Play as the first seat against `Passer`. Gives the output and the saved record."""

    def run(start, typed):
        monkeypatch.setattr("sys.stdin", Keyboard(typed))
        TerminalGame(Record(start), Passer(), 0, random.Random(0), None).run(tmp_path / "game.txt")
        return capsys.readouterr().out, azero.read_record(tmp_path / "game.txt", start.game)

    return run


def test_a_person_can_resign(play):
    out, record = play(azero.Position("connect4"), "4\nResign\n")
    assert out.endswith("X resigned, and loses.\nYou lose.\n")
    assert (record.forfeit, record.position.moves) == ((0, "resigned"), ["4", "7"])


def test_the_result_is_announced_with_its_points(play):
    out, _ = play(azero.Position("othello").after("d3 c3 b3 d2 e1 d6 d7 e3"), "f4\n\n")
    assert re.search(r"Points: X 13, O 0\.\nX wins\. .*\nYou win!", out)


def test_go_ends_with_a_count_that_can_be_corrected_or_played_on(play):
    start = azero.Position.from_board("go:size=5,komi=0.5", "--XO- --XO- O-XO- --XO- --XO- X")
    out, record = play(
        start, "pass\nalive e5\nalive a3\nresume\nA2\nundo\nundo\npass\nalive A3\n\n"
    )
    judged, corrected, *_ = re.findall(r"Dead stones: (.*)\n.*territory: (.*)\n.*\n(You .*)", out)
    assert judged == ("A3.", "Black 15, White 10 + 0.5 komi: B+4.5", "You win!")
    assert corrected == ("none.", "Black 5, White 11 + 0.5 komi: W+6.5", "You lose.")
    assert "There is no stone on E5" in out
    assert "not a legal move" not in out
    assert (record.position.moves, record.dead) == (["pass", "pass"], frozenset())
