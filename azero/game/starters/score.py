"""My game. For now it is a puzzle for points: change it into yours.

azero play my_game.py                  play it, even before training
azero check my_game.py                 find mistakes in the rules
azero train my_game.py                 train an agent by self-play
azero compare my_game.py az mcts       how many points does each get?
"""

from azero.game import Cards, Cell, NumberBoard, State


class Neighbours(State):
    """Place each tile that you draw. It scores its number for every neighbour that is equal."""

    seats = 1  # one seat plays for as many points as it can get

    def __init__(self, size: int = 4, highest: int = 5) -> None:
        self.board = NumberBoard(size, size)  # 0 where there is no tile
        self.bag = Cards(list(range(1, highest + 1)) * size)
        self.tile = 0
        self.points = 0

    def setup(self) -> None:
        self.tile = self.draw(self.bag)

    def moves(self) -> list[Cell]:
        """The game ends when the board is full, or there is no tile left."""
        return self.board.cells_of(0) if self.tile else []

    def play(self, move: Cell) -> None:
        self.board[move] = self.tile
        for neighbour in self.board.neighbours(move):
            if self.board[neighbour] == self.tile:
                self.points += self.tile
        self.tile = self.draw(self.bag) if self.bag else 0
