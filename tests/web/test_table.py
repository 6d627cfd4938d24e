"""What requests do to a tab's game, with no server."""

import base64
import contextlib
import json
import sys

import pytest
import toys
from hypothesis import given
from hypothesis import strategies as st

import azero
from azero.errors import AzeroError
from azero.game.registry import built_in_games
from azero.game.source import digest_of_rules
from azero.records import Record
from azero.web.line import Line, Verdict
from azero.web.menu import Menu
from azero.web.messages import MAX_RECORD_BYTES, read_request
from azero.web.scene import describe_board, describe_table
from azero.web.table import Table
from azero.web.thoughts import verdict_of


def do(table, what, **request):
    table.apply(read_request(json.dumps({"do": what, **request})))


def load(table, text):
    do(table, "load", data=base64.b64encode(text.encode()).decode())


def moves_of(table):
    return [step.move for step in table.line.steps[1:]]


def test_the_page_cannot_name_a_file_or_a_program(tmp_path):
    trap = tmp_path / "trap.py"
    trap.write_text(f"open({str(tmp_path / 'sprung')!r}, 'w').close()", encoding="utf-8")
    table = Table(Menu("tictactoe"))
    before = describe_table(table)
    memento = before["memento"] | {"record": f"# game: {trap}"}
    for what, request in [
        ("new", {"game": str(trap)}),
        ("new", {"game": "openspiel:chess"}),
        ("new", {"game": "go", "options": {"size": str(trap)}}),
        ("seat", {"players": [{}, {"kind": f"gtp:{sys.executable} {trap}"}]}),
        ("seat", {"players": [{}, {"kind": "azero", "level": f"az:network={trap}"}]}),
        ("seat", {"players": [{}, {"kind": "own"}]}),
        ("resume", {"memento": memento}),
        ("load", {"data": base64.b64encode(f"# game: {trap}".encode()).decode()}),
    ]:
        with pytest.raises(AzeroError):
            do(table, what, **request)
    assert not (tmp_path / "sprung").exists()
    assert describe_table(table) == before


@pytest.mark.parametrize("name", built_in_games())
def test_no_parameter_makes_a_huge_game(name):
    table = Table(Menu(name))
    for option in set(table.menu.games()[name]) - {"komi"}:
        for value in (-1, 10**9):
            with pytest.raises(AzeroError):
                do(table, "new", game=name, options={option: value})
    assert table.line.game.spec == name


def test_records_are_read_as_people_save_them_and_within_limits():
    table = Table(Menu("tictactoe"))
    load(table, "\ufeff# Game: Connect4\r\n\r\n1. 4, 4\r\n2. 3\r\n")
    assert (table.line.game.spec, moves_of(table)) == ("connect4", ["4", "4", "3"])
    load(table, "123")  # it names no game
    assert (table.line.game.spec, moves_of(table)) == ("connect4", ["1", "2", "3"])
    for text, message in [
        ("", "empty"),
        ("4 4 9", "'9' is not a legal move"),
        (" " * (MAX_RECORD_BYTES + 1), "limit of 1 MB"),
        ("(;SZ[5]" + ";AB[aa]" * 10_000 + ")", "moves and set-ups"),
    ]:
        with pytest.raises(AzeroError, match=message):
            load(table, text)
    assert moves_of(table) == ["1", "2", "3"]


def test_an_earlier_move_keeps_the_rest_only_if_it_is_the_same():
    table = Table(Menu("connect4"))
    load(table, "1 2 3 4")
    do(table, "go", ply=1)
    do(table, "play", move="2", ply=1)
    do(table, "play", move="2", ply=1)  # the second half of a double click
    assert (moves_of(table), table.line.shown.position.ply) == (["1", "2", "3", "4"], 2)
    do(table, "play", move="7", ply=2)
    assert moves_of(table) == ["1", "2", "7"]


def test_undo_passes_over_the_dice_and_the_agent():
    table = Table(Menu("pig"))
    load(table, "roll 3 roll 1 roll 5 hold")
    do(table, "seat", players=[{}, {"kind": "random"}])
    do(table, "undo")
    assert moves_of(table) == ["roll", "3"]


REQUESTS = st.one_of(
    st.tuples(st.just("play"), st.integers(0, 50)),
    st.tuples(st.just("play"), st.integers(0, 50)),
    st.tuples(st.sampled_from(["go", "undo"]), st.integers(-2, 12)),
)


@given(
    st.sampled_from(["tictactoe", "go:size=5", "kalah", "pig:players=3", "hex:size=3,swap=true"]),
    st.lists(REQUESTS, max_size=25),
)
def test_a_reload_restores_any_game(spec, requests):
    table = Table(Menu(spec))
    for what, number in requests:
        position = table.line.shown.position
        if what == "play" and position.legal:
            table.line.play(position.legal[number % len(position.legal)])
        elif what == "go":
            do(table, "go", ply=number)
        else:
            with contextlib.suppress(AzeroError):
                do(table, "undo")
    before, reloaded = describe_table(table), Table(Menu("connect4"))
    do(reloaded, "resume", memento=before["memento"])
    assert describe_table(reloaded) | {"names": None} == before | {"names": None}


def test_the_one_move_that_throws_away_a_draw_is_flagged(tictactoe):
    """A centre opening must be answered in a corner. O then blocks, and loses to a fork."""
    line = Line(Record(azero.Position(tictactoe).after("b2 b1 a1 c3 a3 c1 a2")))
    agent = azero.load_agent("mcts:sims=1000000,exploration=20", tictactoe).seated(1)
    for step in line.steps[:-1]:
        step.verdict = verdict_of(agent, step.position, agent.analyze(step.position, 0))
    assert [step.values[0] for step in line.steps] == [0, 0, 1, 1, 1, 1, 1, 1]
    assert list(line.blunders()) == [2]
    assert line.blunders()[2] in ("a1", "a3", "c1", "c3")


@pytest.mark.parametrize(("worth", "flagged"), [(-0.5, [1]), (-0.1, [])])
def test_a_gamble_is_judged_before_the_dice_fall(worth, flagged):
    lost = azero.Position(toys.PlainGraph(toys.GAMBLE)).play(0).play(1)
    line = Line(Record(lost))
    line.steps[0].verdict = Verdict((0, 0), "sure", {"sure": 0, line.steps[1].move: worth})
    assert list(line.blunders()) == flagged


@pytest.mark.parametrize(
    ("foreseen", "found", "flagged"),
    [(-0.3, -0.5, [1]), (-0.3, -0.3, []), (-0.05, -0.5, []), (-0.05, -1, [1])],
)
def test_a_close_call_is_a_blunder_only_if_it_is_lost(connect4, foreseen, found, flagged):
    line = Line(Record(azero.Position(connect4).after("3")))
    line.steps[0].verdict = Verdict((0, 0), "4", {"4": 0, "3": foreseen})
    line.steps[1].verdict = Verdict((found, -found), "4", {})
    assert list(line.blunders()) == flagged


def test_each_pit_of_kalah_plays_its_own_seeds():
    """Pit 1's four seeds go to pits 2 to 5. The second seat's pits run from right to left."""
    board = describe_board(azero.Position(azero.load_game("kalah")).after("1"))
    pits = sorted((p["row"], p["column"], p["amount"]) for p in board["piles"] if p["rows"] == 1)
    assert [amount for *_, amount in pits] == [4, 4, 4, 4, 4, 4, 0, 5, 5, 5, 5, 4]
    places = {move["move"]: board["piles"][move["spot"]] for move in board["moves"]}
    assert {move: (pile["row"], pile["column"]) for move, pile in places.items()} == {
        str(pit): (0, 7 - pit) for pit in range(1, 7)
    }


def test_changing_how_a_game_is_drawn_is_no_change_of_its_rules(tmp_path):
    digests = []
    for body in ("", "board_style = 'discs'", "def piles(self, state): ...", "seats = 3"):
        path = tmp_path / f"game{len(digests)}" / "game.py"
        path.parent.mkdir()
        path.write_text(f"class Mine:\n    actions = 2\n    {body}\n", encoding="utf-8")
        digests.append(digest_of_rules(path))
    assert digests[0] == digests[1] == digests[2] != digests[3]
