"""2048, written as rules only."""

from azero.game import Cell, NumberBoard, State, require_range

DIRECTIONS = {"left": (0, -1), "right": (0, 1), "up": (-1, 0), "down": (1, 0)}


class Game2048(State):
    """Slide the tiles; two equal ones merge, and score their sum. Play goes on past 2048."""

    seats = 1

    def __init__(self, size: int = 4) -> None:
        require_range("2048:size", size, 2, 6)
        self.board = NumberBoard(size, size)
        self.points = 0

    def setup(self) -> None:
        self.add_tile()
        self.add_tile()

    def add_tile(self) -> None:
        cell = self.pick(self.board.cells_of(0))
        self.board[cell] = self.pick((2, 4), weights=(9, 1))

    def moves(self) -> list[str]:
        return [name for name in DIRECTIONS if self.can_slide(DIRECTIONS[name])]

    def can_slide(self, step: Cell) -> bool:
        for row, column in self.board.cells:
            tile = self.board[row, column]
            if tile and self.board.get((row + step[0], column + step[1])) in (0, tile):
                return True
        return False

    def play(self, move: str) -> None:
        down, across = DIRECTIONS[move]
        edge = self.board.rows - 1 if down + across > 0 else 0
        for line in range(self.board.rows):
            self.slide((edge, line) if down else (line, edge), (-down, -across))
        self.add_tile()

    def slide(self, end: Cell, step: Cell) -> None:
        """Move the tiles of one line towards its `end`, from which `step` leads along it."""
        target = end
        for distance in range(1, self.board.rows):
            cell = (end[0] + distance * step[0], end[1] + distance * step[1])
            tile, self.board[cell] = self.board[cell], 0
            if tile and self.board[target] == tile:
                self.board[target] = 2 * tile
                self.points += 2 * tile
                target = (target[0] + step[0], target[1] + step[1])
            elif tile:
                if self.board[target]:
                    target = (target[0] + step[0], target[1] + step[1])
                self.board[target] = tile
