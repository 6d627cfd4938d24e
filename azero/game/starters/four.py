"""My game. For now it is Connect Four: change it into yours.

azero play my_game.py              play it, even before training
azero check my_game.py             find mistakes in the rules
azero train my_game.py             train an agent by self-play
azero balance my_game.py:width=8   is this variant fair?
"""

from azero.game import EMPTY, Board, State


class Four(State):
    """Drop discs into columns; four in a line wins."""

    def __init__(self, width: int = 7, height: int = 6, line: int = 4) -> None:
        self.board = Board(height, width)  # row 0 is at the top
        self.line = line

    def moves(self) -> list[int]:
        """With no move left the game ends, in a draw."""
        return [c + 1 for c in range(self.board.columns) if self.board[0, c] == EMPTY]

    def play(self, move: int) -> None:
        row, column = self.board.rows - 1, move - 1
        while self.board[row, column] != EMPTY:
            row -= 1
        self.board[row, column] = self.turn
        if self.board.longest_line((row, column)) >= self.line:
            self.win(self.turn)
        self.next_turn()
