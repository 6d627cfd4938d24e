"""What requests do to a tab's game, with no server."""

import base64
import contextlib
import json
import random
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

import azero
from azero.errors import AzeroError
from azero.game.registry import built_in_games
from azero.game.source import digest_of_rules
from azero.web.history import Step
from azero.web.menu import Menu
from azero.web.messages import MAX_RECORD_BYTES, read_request
from azero.web.session import Session
from azero.web.view import describe_board, describe_session


def do(session, what, **request):
    session.apply(read_request(json.dumps({"do": what, **request})))


def load(session, text):
    do(session, "load", data=base64.b64encode(text.encode()).decode())


def moves_of(session):
    return [step.move for step in session.history.current.steps[1:]]


def test_the_page_cannot_name_a_file_or_a_program(tmp_path):
    trap = tmp_path / "trap.py"
    trap.write_text(f"open({str(tmp_path / 'sprung')!r}, 'w').close()", encoding="utf-8")
    session = Session(Menu("tictactoe"))
    before = describe_session(session)
    saved = before["saved"] | {"current": {"record": f"# game: {trap}"}}
    for what, request in [
        ("new", {"game": str(trap)}),
        ("new", {"game": "openspiel:chess"}),
        ("new", {"game": "go", "options": {"size": str(trap)}}),
        ("seat", {"players": [{}, {"kind": f"gtp:{sys.executable} {trap}"}]}),
        ("seat", {"players": [{}, {"kind": "azero", "level": f"az:network={trap}"}]}),
        ("seat", {"players": [{}, {"kind": "own"}]}),
        ("open", {"saved": saved}),
        ("load", {"data": base64.b64encode(f"# game: {trap}".encode()).decode()}),
    ]:
        with pytest.raises(AzeroError):
            do(session, what, **request)
    assert not (tmp_path / "sprung").exists()
    assert describe_session(session) == before


@pytest.mark.parametrize("name", built_in_games())
def test_no_parameter_makes_a_huge_game(name):
    session = Session(Menu(name))
    for option in set(session.menu.games()[name]) - {"komi"}:
        for value in (-1, 10**9):
            with pytest.raises(AzeroError):
                do(session, "new", game=name, options={option: value})
    assert session.history.game.spec == name


def test_records_are_read_as_people_save_them_and_within_limits():
    session = Session(Menu("tictactoe"))
    load(session, "\ufeff# Game: Connect4\r\n\r\n1. 4, 4\r\n2. 3\r\n")
    assert (session.history.game.spec, moves_of(session)) == ("connect4", ["4", "4", "3"])
    load(session, "123")  # it names no game
    assert (session.history.game.spec, moves_of(session)) == ("connect4", ["1", "2", "3"])
    for text, message in [
        ("", "empty"),
        ("4 4 9", "'9' is not a legal move"),
        (" " * (MAX_RECORD_BYTES + 1), "limit of 1 MB"),
        ("(;SZ[5]" + ";AB[aa];AE[aa]" * 5_000 + ")", "moves and set-ups"),
    ]:
        with pytest.raises(AzeroError, match=message):
            load(session, text)
    assert moves_of(session) == ["1", "2", "3"]


def test_an_earlier_move_keeps_the_rest_only_if_it_is_the_same():
    session = Session(Menu("connect4"))
    load(session, "1 2 3 4")
    do(session, "show", number=1)
    do(session, "play", move="2", number=1)
    do(session, "play", move="2", number=1)  # the second half of a double click
    assert (moves_of(session), session.history.number) == (["1", "2", "3", "4"], 2)
    do(session, "play", move="7", number=2)
    assert moves_of(session) == ["1", "2", "7"]


def test_undo_passes_over_the_dice_and_the_agent():
    session = Session(Menu("pig"))
    load(session, "roll 3 roll 1 roll 5 hold")
    do(session, "seat", players=[{}, {"kind": "random"}])
    do(session, "undo")
    assert moves_of(session) == ["roll", "3"]


REQUESTS = st.one_of(
    st.tuples(st.just("play"), st.integers(0, 50)),
    st.tuples(st.just("play"), st.integers(0, 50)),
    st.tuples(st.sampled_from(["show", "undo", "resign", "play_on"]), st.integers(-2, 12)),
)


@given(
    st.sampled_from(["tictactoe", "go:size=5", "kalah", "pig:players=3", "hex:size=3,swap=true"]),
    st.lists(REQUESTS, max_size=25),
)
def test_a_reload_restores_any_game(spec, requests):
    session = Session(Menu(spec))
    do(session, "seat", players=[{}] * session.history.game.seats)
    for what, number in requests:
        position = session.history.shown.position
        if what == "play":
            if session.can_move:
                move = position.name(position.legal[number % len(position.legal)])
                do(session, "play", move=move, number=session.history.number)
        elif what == "show":
            do(session, "show", number=number)
        else:
            with contextlib.suppress(AzeroError):
                do(session, what)
    before, reloaded = describe_session(session), Session(Menu("connect4"))
    do(reloaded, "open", saved=before["saved"])
    assert describe_session(reloaded) | {"isInPlay": None} == before | {"isInPlay": None}


def test_each_pit_of_kalah_plays_its_own_seeds():
    """Pit 1's four seeds go to pits 2 to 5. The second seat's pits run from right to left."""
    board = describe_board(Step(azero.Position("kalah").after("1")))
    pits = sorted((p["row"], p["column"], p["amount"]) for p in board["piles"] if p["rows"] == 1)
    assert [amount for *_, amount in pits] == [4, 4, 4, 4, 4, 4, 0, 5, 5, 5, 5, 4]
    places = {move["move"]: board["piles"][move["path"][0]] for move in board["moves"]}
    assert {move: (pile["row"], pile["column"]) for move, pile in places.items()} == {
        str(pit): (0, 7 - pit) for pit in range(1, 7)
    }


def test_the_last_board_of_kalah_agrees_with_the_result():
    position, rng = azero.Position("kalah"), random.Random(0)
    while not position.is_over:
        position = position.play(position.random_action(rng))
    session = Session(Menu("kalah"))
    load(session, " ".join(position.moves))
    shown = describe_session(session)
    stores = {pile["seat"]: pile["amount"] for pile in shown["board"]["piles"] if pile["rows"] > 1}
    assert stores[0] + stores[1] == 48
    assert stores[0] - stores[1] == shown["ending"]["lead"] != 0


def test_a_record_names_everyone_who_moved_for_a_seat():
    session = Session(Menu("connect4"))
    load(session, "# X: Ann\n# O: random\n4 4")
    do(session, "play", move="3", number=2)
    assert "# X: Ann + you\n# O: random\n" in session.saved().current.record


def test_changing_how_a_game_is_drawn_is_no_change_of_its_rules(tmp_path):
    digests = []
    for body in ("", "board_style = 'discs'", "def piles(self, state): ...", "seats = 3"):
        path = tmp_path / f"game{len(digests)}" / "game.py"
        path.parent.mkdir()
        path.write_text(f"class Mine:\n    actions = 2\n    {body}\n", encoding="utf-8")
        digests.append(digest_of_rules(path))
    assert digests[0] == digests[1] == digests[2] != digests[3]


@pytest.mark.parametrize("name", built_in_games())
def test_a_person_can_resign_every_game_and_the_record_says_so(name):
    session = Session(Menu(name))
    do(session, "resign")
    reloaded = Session(Menu("tictactoe"))
    load(reloaded, session.saved().current.record)
    for each in (session, reloaded):
        assert describe_session(each)["ending"]["forfeit"] == (0, "resigned")
