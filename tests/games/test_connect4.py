import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from toys import lines_of

import azero


def has_four(board, seat):
    """On a plain array, top row first."""
    rows, columns = board.shape
    return any(
        all(
            0 <= r + k * dr < rows
            and 0 <= c + k * dc < columns
            and board[r + k * dr, c + k * dc] == seat
            for k in range(4)
        )
        for r, c in zip(*np.nonzero(board == seat), strict=True)
        for dr, dc in ((0, 1), (1, 0), (1, 1), (1, -1))
    )


def wins_at(board, cell, seat):
    trial = board.copy()
    trial[cell] = seat
    return board[cell] < 0 and has_four(trial, seat)


@given(st.sampled_from([(7, 6), (4, 4), (8, 7), (12, 4), (4, 15)]), st.randoms())
def test_the_rules_agree_with_a_plain_implementation(size, rng):
    width, height = size
    game = azero.load_game(f"connect4:width={width},height={height}")
    position, board, seat = azero.Position(game), np.full((height, width), -1), 0
    while not has_four(board, 1 - seat) and (board < 0).any():
        landings = {c: ((board[:, c] < 0).sum() - 1, c) for c in range(width) if board[0, c] < 0}
        assert (position.seat, position.legal) == (seat, tuple(landings))
        winning = [column for column, cell in landings.items() if wins_at(board, cell, seat)]
        assert game.winning_action(position.state) == min(winning, default=-1)
        if rng.random() < 0.1:
            planes = [board == seat, board == 1 - seat]
            for side in (seat, 1 - seat):
                planes.append([wins_at(board, cell, side) for cell in np.ndindex(board.shape)])
            planes.append([cell in landings.values() for cell in np.ndindex(board.shape)])
            planes.append([(height - 1 - row) % 2 == seat for row, _ in np.ndindex(board.shape)])
            for side in (seat, 1 - seat):
                lines = [line for line in lines_of(board, 4) if 1 - side not in board[line]]
                usable, promising = np.zeros((2, height, width), bool)
                for line in lines:
                    usable[line] = True
                    promising[line] |= (board[line] == side).sum() >= 2
                planes += [usable, promising & (board < 0)]
            assert game.observe(position.state).ravel().tolist() == [
                float(x) for plane in planes for x in np.ravel(plane)
            ]
        column = rng.choice(position.legal)
        assert divmod(game.cell_of(position.state, column), width) == landings[column]
        board[landings[column]] = seat
        position, seat = position.play(column), 1 - seat
        assert game.cells(position.state) == board.ravel().tolist()
    first = has_four(board, 0) - has_four(board, 1)
    assert position.outcome == (first, -first)


def test_perft_matches_the_published_counts():
    expected = (7, 49, 343, 2401, 16807, 117649, 823536, 5673234)  # OEIS A090224
    assert azero.check("connect4", perft=8).perft == expected


def test_a_win_on_the_last_free_cell_is_a_win():
    game = azero.load_game("connect4:width=4,height=4")
    position = azero.Position.from_board(game, "OOO- XXOX XOXX XXOO O").after("4")
    assert position.outcome == (-1, 1)


@pytest.mark.parametrize(
    ("size", "limit"),
    [("width=3", "from 4 to 12"), ("width=10", "at most 64"), ("height=1000000000", "4 to 15")],
)
def test_boards_that_do_not_fit_are_refused(size, limit):
    with pytest.raises(azero.AzeroError, match=limit):
        azero.load_game(f"connect4:{size}")


def test_a_floating_disc_is_refused(connect4):
    with pytest.raises(azero.AzeroError, match="above an empty cell"):
        azero.Position.from_board(connect4, "X" + "-" * 41 + " O")
