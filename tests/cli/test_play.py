import io
import random
import re
from dataclasses import replace

import pytest
import toys
from rich.console import Console

import azero
from azero.agents.base import Analysis, MoveReport
from azero.cli import board
from azero.cli.play import TerminalGame
from azero.game.contract import EMPTY, OVER, Item
from azero.game.grid import Grid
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


def test_the_count_shows_dead_stones_and_territory(play):
    start = azero.Position.from_board("go:size=5,komi=0.5", "--XO- --XO- O-XO- --XO- --XO- X")
    assert " 3(O) x  X  O  o " in play(start, "pass\n\n")[0]


def test_an_agent_claims_no_win_that_rests_on_dead_stones(cli, tmp_path):
    (path := tmp_path / "game.sgf").write_bytes(
        b"(;SZ[5]KM[0.5]AB[ca:ce]AW[da:de][ac];B[];W[];PL[B])"
    )
    out = cli("play", "go", "--agent", "mcts:sims=200", "--resume", path, typed="pass\n").out
    assert "O plays pass.\n" in out
    assert "X wins. Moves: pass pass pass pass\nYou win!" in out


def test_a_resumed_record_keeps_its_result_until_play_goes_on(cli, tmp_path):
    (old := tmp_path / "old.sgf").write_bytes(b"(;SZ[5]PB[Ann]RE[W+R];B[cc];W[bb])")
    for typed, result in ("quit\n", "W+R"), ("e1\n", ""):
        new = tmp_path / f"new{result}.sgf"
        done = cli("play", "go", "--agent", "random", "--resume", old, "--record", new, typed=typed)
        assert "The record's result is W+R." in done.out
        assert azero.read_record(new, "go").result == result


class Table(azero.Game):
    """Eight seats in two teams, at a board of hexagons. One move ends the game."""

    seats, actions, max_moves, observation_shape = 8, 1, 1, (1,)
    seat_teams = (0, 1) * 4
    grid = replace(Grid.lettered(2, 3, hexagonal=True), holes=(0,))

    def initial(self):
        return 0

    def to_move(self, state):
        return OVER if state else 0

    def legal(self, state):
        return [0]

    def play(self, state, action):
        return 1

    def outcome(self, state):
        return (1, -1) * 4

    def observe(self, state):
        return [state]

    def action_name(self, state, action):
        return "king-a2"

    def cells(self, state):
        return [EMPTY, 0, 7, EMPTY, EMPTY, 1]

    def drawn_labels(self, state):
        return ["", "K", "", "128", "", ""]

    def drawn_path(self, state, action):
        return (1, 3)

    def drawn_items(self, state):
        return [
            Item("hand", "cards", ("[red]", "Q"), 7),
            Item("dice", "dice", ("3", "6")),
            Item("coins", "counter", ("12",), 7),
            Item("hand", "cards", (), 0),
        ]

    def seat_points(self, state):
        return range(8)


def test_pieces_holes_cards_dice_and_counters_are_drawn():
    lines = [line.rstrip() for line in board.draw(azero.Position(Table())).plain.splitlines()]
    assert lines == [
        " 1       XK    D",
        "    2 128   .     O",
        "         a     b     c",
        "",
        "dice: [3] [6]",
        "X   hand: -",
        "D   hand: [red] Q   coins: 12",
    ]


def test_teams_and_points_are_announced(capsys, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("King a2\n"))
    TerminalGame(Record(azero.Position(Table())), Passer(), 0, random.Random(0), None).run()
    out = capsys.readouterr().out
    assert "You are X, in a team with Y, A and C." in out
    assert "Choose from: king-a2" in out
    assert "Points: X 0, O 1, Y 2, Z 3, A 4, B 5, C 6, D 7." in out
    assert out.endswith("X, Y, A and C share the win. Moves: king-a2\nYou win!\n")


class TableForPoints(Table):
    maximises_points = True

    def points_at(self, value):
        return 2000 + 1000 * value


class Hopeful(Passer):
    has_opinions = True

    def analyze(self, position, seed=0):
        return Analysis("king-a2", 0.5, (MoveReport("king-a2", 1.0, visits=9, value=0.25),))


def test_in_a_game_for_points_a_hint_is_in_points(capsys, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("hint\n"))
    monkeypatch.setattr(TerminalGame, "_adviser", Hopeful())
    start = Record(azero.Position(TableForPoints()))
    TerminalGame(start, Passer(), 0, random.Random(0), None).run()
    out = capsys.readouterr().out
    assert "Hint: king-a2. In your seat it expects to end on about 2,500 points." in out
    assert re.search(r"points\s+king-a2\s+100.0%\s+9\s+2,250", out)
