"""What the built-in games show of a finished game."""

import pytest

import azero


@pytest.mark.parametrize(
    ("game", "moves", "expected"),
    [
        ("tictactoe", "a1 a2 b2 a3 c3", {0, 4, 8}),
        ("tictactoe", "b2 a1 c1 a3 a2 c2 b1 b3 c3", set()),
        ("connect4", "1 2 1 2 1 2 7 2", {15, 22, 29, 36}),
        ("connect4", "1 1 2 2 4 4 5 5 3", {35, 36, 37, 38, 39}),
        ("gomoku:size=6", "f1 a1 e2 b1 d3 c1 c4 d1 a2 f6 b5", {5, 10, 15, 20, 25}),
        ("hex:size=3", "c1 a1 c3 b1 b2 a2 a3", {2, 4, 6}),
        ("hex:size=3", "a1 a2 b1 b2 a3 c2", {3, 4, 5}),
    ],
)
def test_the_winning_line_is_highlighted(game, moves, expected):
    end = azero.Position(game).after(moves)
    assert end.is_over
    assert set(end.game.highlighted_cells(end.state)) == expected
    assert not end.game.highlighted_cells(end.previous.state)


def test_the_last_board_of_kalah_has_every_seed_in_a_store():
    # X's seeds go to its store and to O's pit, which leaves X's side empty.
    end = azero.Position("kalah:pits=1,seeds=2").after("1")
    assert [pile.amount for pile in end.game.piles(end.state)] == [0, 1, 0, 3]
    assert end.game.seat_points(end.state) == [1, 3]


@pytest.mark.parametrize(
    ("game", "moves", "points"), [("othello", "d3", [4, 1]), ("pig", "roll 5 hold roll 2", [5, 0])]
)
def test_points_are_counted_for_each_seat(game, moves, points):
    position = azero.Position(game).after(moves)
    assert position.game.seat_points(position.state) == points
