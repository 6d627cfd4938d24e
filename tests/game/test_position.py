import contextlib
import pickle
import random

import numpy as np
import pytest
import toys
from hypothesis import given
from hypothesis import strategies as st

import azero
from azero import AzeroError, Position


@pytest.mark.parametrize("text", ["443", "4 4 3", " 4,4, 3\r\n", "4;4\t3", "44\u00a03"])
def test_moves_as_people_type_them(connect4, text):
    assert Position(connect4).after(text).moves == ["4", "4", "3"]


def test_names_ignore_case_and_the_longest_one_wins(tictactoe):
    assert Position(tictactoe).after("B2a1").moves == ["b2", "a1"]
    assert Position(azero.load_game("connect4:width=12,height=4")).after("12 1 2").moves == [
        "12",
        "1",
        "2",
    ]


@pytest.mark.parametrize("name", ["a2a3", "a2-a3"])
@pytest.mark.parametrize("typed", ["a2a3", "A2-A3", "a2 a3"])
def test_the_two_cells_of_a_move_may_be_joined_in_any_way(name, typed):
    game = toys.PlainGraph(toys.EXTRA_TURN)
    game.action_name = lambda state, action: ("b2b3", name)[action]
    assert Position(game).parse(typed) == 1
    assert Position(game).after(typed.replace(" ", "")).moves == [name]


def test_an_illegal_number_is_not_read_as_its_digits():
    start = Position(azero.load_game("connect4:width=12,height=4"))
    assert start.after("443 1 13").moves == ["4", "4", "3", "1", "1", "3"]
    with pytest.raises(AzeroError, match="'12' is not a legal move after move 4"):
        start.after("12 12 12 12 12")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("48", "'8' is not a legal move after move 1"),
        ("1111111", "choose from 2 3 4 5 6 7"),
        ("12121213", "the game is over after move 7"),
    ],
)
def test_bad_moves_are_named(connect4, text, message):
    with pytest.raises(AzeroError, match=message):
        Position(connect4).after(text)


@given(st.text(st.sampled_from("abcXO-.123 ,/ßİ"), max_size=14))
def test_any_text_gives_a_position_or_a_clear_error(tictactoe, text):
    for read in (Position(tictactoe).after, lambda t: Position.from_board(tictactoe, t)):
        with contextlib.suppress(AzeroError):
            assert read(text).seat in (0, 1, azero.game.OVER)


@given(toys.graphs(), st.randoms())
def test_records_replay_with_their_chance_moves(graph, nodes, rng):
    position = start = Position(graph(nodes))
    while not position.is_over:
        position = position.play(position.random_action(rng))
    assert start.after(" ".join(position.moves)).outcome == position.outcome


def test_a_board_can_be_set_up_and_played_out_of_turn(tictactoe):
    position = Position.from_board(tictactoe, "xx- / --- / o-- o")
    assert position.seat == 1
    assert position.with_turn(0).after("c1").outcome == (1, -1)


@pytest.mark.parametrize(
    ("text", "message"),
    [("XO- X", "9 cells"), ("XO?------ X", r"'\?'"), ("-" * 10, "side to move")],
)
def test_bad_boards_are_named(tictactoe, text, message):
    with pytest.raises(AzeroError, match=message):
        Position.from_board(tictactoe, text)


def test_a_cycle_is_cut_off_as_a_draw(graph):
    assert Position(graph(toys.LOOP, max_moves=3)).after("000").outcome == (0, 0)


def test_a_long_game_can_be_pickled_with_its_past():
    position = Position(toys.PlainGraph(toys.CORRIDOR, max_moves=6000))
    for _ in range(4000):
        position = position.play(0)
    assert pickle.loads(pickle.dumps(position)).play(0).moves == ["0"] * 4001


@pytest.mark.parametrize("kind", [toys.PlainGraphWithoutRepeats, toys.CompiledGraphWithoutRepeats])
def test_history_forbids_a_repeat(kind):
    assert Position(kind(toys.KO)).play(0).legal == (1,)
    assert azero.check(kind(toys.KO), perft=3).perft == (1, 1, 0)


def test_a_move_that_history_forbids_is_refused_with_that_reason():
    with pytest.raises(AzeroError, match="'0' is forbidden by the earlier positions"):
        Position(toys.PlainGraphWithoutRepeats(toys.KO)).after("0 0")
    with pytest.raises(AzeroError, match=r"'A1' would repeat .* ko"):
        Position("go:size=5").after("A2 B2 E5 A1 E4 C1 B1 A1")


def test_each_move_is_named_once_however_often_the_moves_are_listed():
    game, named = toys.PlainGraph(toys.CORRIDOR), []
    game.action_name = lambda state, action: named.append(state) or "on"
    position = Position(game)
    for ply in range(1, 6):
        position = position.play(0)
        assert position.moves == ["on"] * ply
    assert len(named) == 5


def test_a_position_shows_its_game_and_moves(connect4):
    assert repr(Position(connect4).after("443")) == "<Position of connect4 after '4 4 3'>"


def test_a_class_is_not_taken_for_its_game(connect4):
    with pytest.raises(AzeroError, match=r"give ConnectFour\(\)"):
        azero.analyze(type(connect4))


@pytest.mark.parametrize("state", ["4 4", [4, 4], 44, np.zeros(1, np.int64), np.zeros(3)])
def test_what_is_not_a_state_is_refused(connect4, state):
    with pytest.raises(AzeroError, match=r"not a state of connect4.*after\(moves\)"):
        Position(connect4, state)


def test_moves_are_not_taken_for_a_plain_state():
    with pytest.raises(AzeroError, match="'0 1' is not a state"):
        Position(toys.PlainGraph(toys.EXTRA_TURN), "0 1")


def test_moves_may_be_given_as_numbers(connect4):
    start = Position(connect4)
    assert start.after(443).moves == start.after([4, 4, 3]).moves == ["4", "4", "3"]
    assert start.parse(4) == 3


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Position(None), "None is not a game"),
        (lambda: Position("connect4").after(None), "moves must be text or a list"),
        (lambda: Position.from_board("connect4", None), "as text"),
        (lambda: Position("kalah").board, "has no board"),
        (lambda: Position("connect4").after("1212121").random_action(random.Random()), "is over"),
    ],
)
def test_a_wrong_argument_is_named(call, message):
    with pytest.raises(AzeroError, match=message):
        call()


@given(st.lists(st.integers(0, 5), max_size=8))
def test_names_that_look_like_move_numbers_are_moves(actions):
    names = ["0.5", "1.5", "1.", "5", "15", "2)"]
    game = toys.PlainGraph({"loop": toys.choice(0, *["loop"] * 6)})
    game.action_name = lambda state, action: names[action]
    written = [names[action] for action in actions]
    assert Position(game).after(" ".join(written)).moves == written
