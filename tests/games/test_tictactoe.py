import shutil

import minimax

import azero
from azero.games import tictactoe as module


def test_every_position_agrees_with_a_plain_implementation(tictactoe):
    for board in minimax.open_boards():
        position = azero.Position.from_board(tictactoe, f"{board} {minimax.mover(board)}")
        assert list(position.legal) == minimax.moves(board)
        assert minimax.board_seen(tictactoe.observe(position.state)) == board
        for cell in position.legal:
            following, expected = position.play(cell), minimax.after(board, cell)
            assert minimax.board_of(following) == expected
            assert following.is_over == (not minimax.moves(expected))
            if following.is_over:
                assert following.outcome[position.seat] == minimax.is_won(expected)


def test_a_copy_of_the_file_works_anywhere(tmp_path):
    copy = shutil.copy(module.__file__, tmp_path / "my game.py")
    expected = (9, 72, 504, 3024, 15120, 54720, 148176, 200448, 127872, 0)  # OEIS A061221
    assert azero.check(str(copy), perft=10).perft == expected
