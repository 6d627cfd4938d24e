"""What the peers cannot vouch for: counts, notation, set-ups, observations and fast playouts."""

import itertools
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from toys import lines_of

import azero
from azero import AzeroError, Position
from azero.game import EMPTY
from azero.search import Budget


def start(spec):
    return Position(azero.load_game(spec))


def test_othello_perft():
    expected = (4, 12, 56, 244, 1396, 8200, 55092, 390216, 3005288)
    assert azero.check("othello", perft=9).perft == expected


@given(st.sampled_from([4, 6]), st.randoms())
def test_small_othello_agrees_with_a_plain_implementation(size, rng):
    def flips(board, cell, seat):
        found = []
        for step in (1, -1, 1j, -1j, 1 + 1j, 1 - 1j, -1 + 1j, -1 - 1j):
            run = [cell + step]
            while board.get(run[-1]) == 1 - seat:
                run.append(run[-1] + step)
            found += run[:-1] if board.get(run[-1]) == seat else []
        return found

    def moves(seat):
        return [n for n, c in enumerate(board) if board[c] == EMPTY and flips(board, c, seat)]

    position = start(f"othello:size={size}")
    places = [complex(*place) for place in np.ndindex(size, size)]
    board = dict(zip(places, position.game.cells(position.state), strict=True))
    while moves(0) or moves(1):
        assert list(position.legal) == (moves(position.seat) or [size * size])
        action = rng.choice(position.legal)
        if action < size * size:
            for cell in [places[action], *flips(board, places[action], position.seat)]:
                board[cell] = position.seat
        position = position.play(action)
        assert position.game.cells(position.state) == list(board.values())
    assert position.outcome[0] == np.sign(
        list(board.values()).count(0) - list(board.values()).count(1)
    )


def test_a_forced_pass_may_be_left_out():
    rng, position = random.Random(1), start("othello:size=6")
    while "pass" not in position.moves[:-1]:
        position = (
            position.path()[0] if position.is_over else position.play(position.random_action(rng))
        )
    written = " ".join(move for move in position.moves if move != "pass")
    assert start("othello:size=6").after(written.upper()).moves == position.moves


def test_hex_names_are_the_same_cells_for_both_seats_and_a_swap_mirrors_the_stone():
    assert start("hex:size=3").after("a1 c2").board == "X----O--- X"
    assert start("hex:size=3,swap=true").after("b1 swap").board == "---O----- X"
    assert start("hex:size=3").after("b1 a1 b2 a2 a3").outcome == (1, -1)
    assert start("hex:size=3").after("a1 a2 b1 b2 a3 c1").outcome == (-1, 1)


def test_go_vertices_skip_i_and_count_rows_from_the_bottom():
    assert start("go").after("j9 A1").board == "-" * 8 + "X" + "-" * 63 + "O" + "-" * 8 + " X"


def test_a_ko_is_forbidden_for_a_move_and_shown_to_the_network():
    game = azero.load_game("go:size=5")
    taken = Position.from_board(game, "-XO-- XO-O- -XO-- ----- ----- X").after("C4")
    with pytest.raises(AzeroError, match="which the ko rule forbids"):
        taken.after("B4")
    assert np.flatnonzero(game.observe(taken.state)[9]).tolist() == [6]
    assert taken.after("E1 A1 B4").board.startswith("-XO--XO-O-")


def test_the_cache_tells_a_ko_and_a_pass_from_the_same_stones_without():
    def evaluator(planes):
        value = planes[:, 9].sum(axis=(1, 2)) / 2 + planes[:, 10, 0, 0] / 4
        return np.zeros((len(planes), 26)), np.stack([value, -value], axis=1)

    game = azero.load_game("go:size=5")
    taken = Position.from_board(game, "-XO-- XO-O- -XO-- ----- ----- X").after("C4")
    plain = Position.from_board(game, taken.board)
    passed = plain.with_turn(0).after("pass")
    agent = azero.AlphaZero(game, evaluator, sims=1000).seated(1).with_budget(Budget(0))
    assert [agent.analyze(p).value for p in (taken, plain, passed, taken)] == [0.5, 0, 0.25, 0.5]
    assert agent.search.evaluations == 3


def test_go_shows_liberties_and_komi():
    game = azero.load_game("go:size=5,komi=5")
    planes = game.observe(Position.from_board(game, "XO--- ----- --X-- ----- OO--- O").state)
    assert [np.flatnonzero(plane).tolist() for plane in planes[:8]] == [
        [1, 20, 21], [], [1], [20, 21], [0, 12], [0], [], [],
    ]  # fmt: skip
    assert np.all(planes[11] == 0.5)


@pytest.mark.parametrize(("komi", "first"), [(4.9, 1), (5, 0), (5.001, -1), (-400, 1)])
def test_any_komi_is_scored_rightly(komi, first):
    game = azero.load_game(f"go:size=5,komi={komi}")
    end = Position.from_board(game, "--XO- " * 5 + "X").after("pass pass")
    assert (end.outcome, game.lead(end.state)) == ((first, -first), pytest.approx(5 - komi))


def test_go_rollouts_leave_their_own_eyes_open():
    game = azero.load_game("go:size=5")
    alive = Position.from_board(game, "-X-XO XXXXO OOOOO OOOOO -O-OO X")
    for seed in range(20):
        assert game.cells(game.playout(alive.state, seed)) == game.cells(alive.state)


@pytest.mark.parametrize(
    ("spec", "moves"),
    [
        ("hex:size=4", "b2"),
        ("hex:size=3,swap=true", ""),
        ("gomoku:size=6", "c3 a1 c4"),
        ("kalah", "3"),
        ("pig:players=3,target=12", "roll 5"),
    ],
)
def test_a_fast_playout_plays_like_random_moves(spec, moves):
    fast, general = azero.load_game(spec), azero.load_game(spec)
    general.rules = general.rules._replace(playout=None)
    sims = 8000 * len(Position(fast).after(moves).legal)
    results = (azero.analyze(g, f"rollout:sims={sims}", moves=moves).moves for g in (fast, general))
    ours, expected = ([move.value for move in result] for result in results)
    assert ours == pytest.approx(expected, abs=0.06)


@given(
    st.sampled_from(["hex:size=4", "gomoku:size=6", "othello:size=6", "go:size=5"]), st.randoms()
)
def test_a_board_that_is_set_up_plays_like_the_one_it_was_copied_from(spec, rng):
    position = start(spec)
    for _ in range(rng.randrange(30)):
        if not (following := position.play(position.random_action(rng))).is_over:
            position = following
    game, copy = position.game, Position.from_board(position.game, position.board)
    assert copy.board == position.board
    assert game.legal(copy.state) == game.legal(position.state)
    assert np.array_equal(game.observe(copy.state)[:9], game.observe(position.state)[:9])
    if game.defines("winning_action"):
        wins = [a for a in copy.legal if (copy.play(a).outcome or (0, 0))[copy.seat] == 1]
        assert game.winning_action(copy.state) == min(wins, default=-1)


def test_kalah_gives_an_extra_turn_and_captures():
    again = start("kalah").after("3")
    assert (again.seat, again.game.sides(again.state)) == (
        0,
        [[4, 4, 0, 5, 5, 5, 1], [4] * 6 + [0]],
    )
    captured = start("kalah:pits=3,seeds=1").after("3 2")
    assert captured.game.sides(captured.state) == [[1, 0, 0, 3], [0, 1, 1, 0]]


@pytest.mark.parametrize(
    "spec",
    [
        "othello:size=7",
        "hex:size=14",
        "gomoku:size=20",
        "go:size=4",
        "go:komi=nan",
        "pig:players=5",
        "kalah:seeds=11",
    ],
)
def test_sizes_out_of_range_are_refused(spec):
    with pytest.raises(AzeroError, match="must be"):
        azero.load_game(spec)


@pytest.mark.parametrize("size", [5, 9, 19])
def test_gomoku_shows_the_open_lines_through_each_free_cell(size):
    game, rng = azero.load_game(f"gomoku:size={size}"), np.random.default_rng(size)
    position = Position(game)
    while not position.is_over:
        if position.ply % size == size // 2:
            board = np.reshape(game.cells(position.state), (size, size))
            sides, counts = (position.seat, 1 - position.seat), np.zeros((2, 5, size, size))
            for line, side in itertools.product(lines_of(board, 5), (0, 1)):
                if sides[1 - side] not in board[line]:
                    counts[side, 4 - (board[line] >= 0).sum()][line] += (board[line] < 0) / 4
            expected = [
                *(board == holder for holder in (*sides, -1)),
                *counts[0, :3],
                *counts[1, :3],
            ]
            assert np.array_equal(game.observe(position.state), expected)
        position = position.play(int(rng.choice(position.legal)))


def test_ownership_is_the_final_area():
    go = azero.load_game("go:size=5")
    end = Position.from_board(go, "-X-O- -X-O- -X-O- XX-O- -X-OO X").state
    black = np.tile([1, 1, 0, -1, -1], (5, 1))
    assert np.array_equal(go.ownership(end), [black, -black])
