"""My game. For now it is a race of pawns and a king: change it into yours.

azero play my_game.py             play it, even before training
azero check my_game.py            find mistakes in the rules
azero train my_game.py            train an agent by self-play
azero balance my_game.py:size=7   is this variant fair?
"""

from collections.abc import Iterator

from azero.game import EMPTY, Board, Cell, State


class Escort(State):
    """Bring your king to the far row, or capture the other king."""

    def __init__(self, size: int = 5) -> None:
        self.board = Board(size, size, kinds=("pawn", "king"))  # row 0 is at the top
        for column in range(size):
            kind = "king" if column == size // 2 else "pawn"
            self.board.put((size - 1, column), 0, kind)
            self.board.put((0, size - 1 - column), 1, kind)

    def moves(self) -> Iterator[tuple[Cell, Cell]]:
        """Pieces step forward, straight or diagonally. Only a king captures straight ahead."""
        forward = -1 if self.turn == 0 else 1
        for row, column in self.board.cells_of(self.turn):
            for side in (-1, 0, 1):
                target = (row + forward, column + side)
                owner = self.board.get(target)  # OFF beyond the edge
                may_capture = side != 0 or self.board.kind((row, column)) == "king"
                if owner == EMPTY or (owner == 1 - self.turn and may_capture):
                    yield (row, column), target

    def play(self, move: tuple[Cell, Cell]) -> None:
        source, target = move
        far_row = 0 if self.turn == 0 else self.board.rows - 1
        arrives = self.board.kind(source) == "king" and target[0] == far_row
        if arrives or self.board.kind(target) == "king":
            self.win(self.turn)
        self.board.move(source, target)
        self.next_turn()

    def stuck(self) -> None:
        """A seat that cannot move loses."""
        self.lose(self.turn)
