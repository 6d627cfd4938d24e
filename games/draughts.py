"""English draughts, written as rules only. A move is the list of squares that its piece visits."""

from collections.abc import Sequence

from azero.game import EMPTY, Board, Cell, State

SIZE, ROWS_OF_MEN = 8, 3
QUIET_LIMIT = 80
"""The game is drawn after 40 moves each in which no man moves and nothing is captured."""
STEPS = ((-1, -1), (-1, 1), (1, -1), (1, 1))


class Draughts(State):
    """English draughts: captures are forced, and a seat that cannot move loses."""

    max_moves = 1000

    def __init__(self) -> None:
        self.board = Board(SIZE, SIZE, kinds=("man", "king"))
        for row, column in self.board.cells:
            if (row + column) % 2 and not ROWS_OF_MEN <= row < SIZE - ROWS_OF_MEN:
                self.board[row, column] = 1 if row < ROWS_OF_MEN else 0
        self.quiet_moves = 0

    def moves(self) -> list[Sequence[Cell]]:
        moves: list[Sequence[Cell]] = []
        pieces = self.board.cells_of(self.turn)
        for piece in pieces:
            if any(self.can_jump(piece, piece, step) for step in STEPS):
                moves += self.jumps([piece])
        if not moves:
            for piece in pieces:
                for step in STEPS:
                    target = (piece[0] + step[0], piece[1] + step[1])
                    if self.may_go(piece, step) and self.board.get(target) == EMPTY:
                        moves.append((piece, target))
        return moves

    def jumps(self, path: list[Cell]) -> list[list[Cell]]:
        """Every way to jump on from `path` until no jump is left. A man stays a man meanwhile, so
        reaching the far row ends its move."""
        (row, column), found = path[-1], []
        captured = [between(path[n], path[n + 1]) for n in range(len(path) - 1)]
        for step in STEPS:
            is_new = (row + step[0], column + step[1]) not in captured
            if is_new and self.can_jump(path[0], path[-1], step):
                found += self.jumps([*path, (row + 2 * step[0], column + 2 * step[1])])
        if not found:
            found.append(path)
        return found

    def may_go(self, piece: Cell, step: Cell) -> bool:
        return step[0] == 2 * self.turn - 1 or self.board.kind(piece) == "king"

    def can_jump(self, piece: Cell, square: Cell, step: Cell) -> bool:
        """Whether the piece that began its move on `piece` can jump from `square`."""
        over = (square[0] + step[0], square[1] + step[1])
        target = (over[0] + step[0], over[1] + step[1])
        if self.board.get(over) != 1 - self.turn or not self.may_go(piece, step):
            return False
        return self.board.get(target) == EMPTY or target == piece

    def play(self, move: Sequence[Cell]) -> None:
        is_jump = abs(move[1][0] - move[0][0]) == 2
        is_quiet = self.board.kind(move[0]) == "king" and not is_jump
        self.quiet_moves = self.quiet_moves + 1 if is_quiet else 0
        for n in range(len(move) - 1 if is_jump else 0):
            self.board[between(move[n], move[n + 1])] = EMPTY
        self.board.move(move[0], move[-1])
        if move[-1][0] == self.turn * (SIZE - 1):
            self.board.put(move[-1], self.turn, "king")
        self.next_turn()
        if self.quiet_moves == QUIET_LIMIT:
            self.end()

    def stuck(self) -> None:
        self.lose(self.turn)


def between(a: Cell, b: Cell) -> Cell:
    return (a[0] + b[0]) // 2, (a[1] + b[1]) // 2
