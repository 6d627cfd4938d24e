"""An engine's board. A controller may move either side at any time, and take moves back."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from azero.errors import AzeroError
from azero.game.contract import EMPTY, PASS, Game
from azero.game.position import Position
from azero.gtp.protocol import Failure
from azero.gtp.vertices import RESIGN, SWAP_SIDES, Vertices

ILLEGAL_MOVE = "illegal move"


class Move(NamedTuple):
    seat: int
    vertex: str
    is_ours: bool = False
    """Whether the engine chose it."""


class Board:
    def __init__(self, game: Game[Any], as_in_go: bool = False) -> None:
        self.game, self.vertices = game, Vertices(game, as_in_go)
        self._positions = [Position(game)]
        """The start or the set-up, then one for each move."""
        self._moves: list[Move] = []
        start = self.position
        names = {self.vertices.name(start, action) for action in start.legal}
        is_placing = game.defines("cell_of") and len(names) == len(start.legal)
        if not (is_placing and game.defines("arrange") and game.grid and game.grid.row_labels):
            raise AzeroError(
                f"GTP is for games in which a move names a cell and a board can be set up, "
                f"which {game.spec} is not"
            )

    @property
    def position(self) -> Position:
        return self._positions[-1]

    @property
    def cells(self) -> list[int]:
        return list(self.game.cells(self.position.state))

    @property
    def stones(self) -> int:
        return sum(holder != EMPTY for holder in self.cells)

    @property
    def is_new(self) -> bool:
        return self.position.is_start and not self._moves

    @property
    def may_have_swapped_sides(self) -> bool:
        """Whether the players of Hex may have exchanged colours, which rules out another swap.

        HexGui never sends `swap-sides`. It just asks the engine to answer its own first move.
        """
        return any(move.is_ours or move.vertex == SWAP_SIDES for move in self._moves)

    def to_move(self, seat: int) -> Position:
        """The position with `seat` to move. Play may go on after two passes or `max_moves`, so it
        is over only if the board itself ends the game, as a connection does in Hex."""
        position = self.position
        if position.seat == seat:
            return position
        try:
            # A set-up counts towards `max_moves`, so the past is kept only where rules look at it.
            if position.has_history and position.ply + 1 < self.game.max_moves:
                return position.with_turn(seat)
            return Position(self.game, self.game.arrange(self.cells, seat))
        except AzeroError as error:
            if position.is_over:  # a game may refuse to give the winner a turn
                return position
            raise Failure(str(error)) from error

    def play(self, seat: int, move: str, is_ours: bool = False) -> None:
        position = self.to_move(seat)
        if (action := self.vertices.action(position, move)) is not None:
            position = position.play(action)
        elif move == RESIGN or (move == PASS and position.is_over) or self._swaps_sides(move):
            position = self.position
        else:
            raise Failure(ILLEGAL_MOVE)
        self._positions.append(position)
        self._moves.append(Move(seat, move, is_ours))

    def undo(self) -> None:
        if not self._moves:
            raise Failure("cannot undo")
        del self._positions[-1], self._moves[-1]

    def set_up(self, cells: Sequence[int], seat: int) -> None:
        """Replace the board. Neither this nor the moves before it can be undone."""
        self._positions = [Position(self.game, self.game.arrange(cells, seat))]
        self._moves = []

    def follow(self, end: Position) -> None:
        """Set up and play all that led to `end`, so that its moves can be undone."""
        for before, after in pairwise(end.path()):
            if after.action is not None:
                self.play(before.seat, self.vertices.name(before, after.action))
            elif (cells := list(self.game.cells(after.state))) != self.cells:
                self.set_up(cells, after.turn)
        if not end.is_over:
            self._positions[-1] = self.to_move(end.turn)

    def replayed(self, game: Game[Any]) -> "Board":
        """The same moves, under rules that differ only in how they score."""
        board, start = Board(game, self.vertices.as_in_go), self._positions[0]
        if not start.is_start:
            board.set_up(self.game.cells(start.state), start.turn)
        for move in self._moves:
            board.play(*move)
        return board

    def _swaps_sides(self, move: str) -> bool:
        return move == SWAP_SIDES and self.vertices.hexagonal and self.stones == 1
