"""A user's own game, written as rules only. Runs of it are stored here."""

from azero.game import EMPTY, Board, State


class Three(State):
    def __init__(self):
        self.board = Board(3, 4)

    def moves(self):
        return self.board.cells_of(EMPTY)

    def play(self, cell):
        self.board[cell] = self.turn
        if self.board.longest_line(cell) >= 3:
            self.win(self.turn)
        self.next_turn()
