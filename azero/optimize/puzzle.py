"""A game for one seat as a problem for the optimiser. Its states are `Position`s."""

from collections.abc import Callable, Sequence
from typing import Any

from azero.errors import AzeroError
from azero.game.check import require_sound
from azero.game.contract import BEST, CHANCE, Game
from azero.game.position import Position
from azero.game.registry import load_game
from azero.game.rules.state import State
from azero.optimize.problem import Loss, Path, Problem


class Moves(Sequence[Position]):
    """The positions that follow one. A move is played only when its position is asked for."""

    def __init__(self, position: Position) -> None:
        if position.seat == CHANCE:
            raise AzeroError("chance moves here, which the optimiser cannot plan for; use mcts")
        self._position, self.actions = position, position.legal

    def __len__(self) -> int:
        return len(self.actions)

    def __getitem__(self, index: Any) -> Any:
        return self._position.play(self.actions[index])


class Puzzle(Problem[Position]):
    """Only a finished game is an answer. Its loss is minus its points in a game of points, and
    otherwise minus its outcome. That of an open position comes from one random playout.

    The user's own `loss` of a position replaces both.
    """

    def __init__(
        self, start: Any, loss: Callable[[Position], Loss] | None = None, **options: Any
    ) -> None:
        if not isinstance(start, Position | Game | State | str):
            raise AzeroError("give a start, its children and a loss; or else a game for one seat")
        start = start if isinstance(start, Position) else Position(load_game(start))
        if (game := start.game).seats != 1:
            raise AzeroError(f"{game.spec} has {game.seats} seats; the optimiser plays only one")
        require_sound(game)
        self._plays_out = loss is None
        self._is_bounded = loss is None and not game.maximises_points
        super().__init__(start, Moves, loss or _final_loss, **options | {"leaves_only": True})

    def children(self, path: Path) -> Sequence[Position]:
        position = path.state
        path.is_sampled |= not position.is_over and position.game.is_sampled(position.state)
        return super().children(path)

    def _evaluate(self, path: Path) -> Loss:
        while self._plays_out and (children := self.children(path)):
            path = path.to(children, self.rng.randrange(len(children)))
        loss = super()._evaluate(path)
        self.is_proven |= self._is_bounded and loss <= -BEST
        return loss


def _final_loss(position: Position) -> float:
    game = position.game
    points = game.seat_points(position.state) if game.maximises_points else None
    return -(points or position.outcome or (0,))[0]
