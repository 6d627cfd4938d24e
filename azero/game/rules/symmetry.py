"""Finding the symmetries of a board by testing the rules on turned copies of played positions.

A turn of the board is a symmetry if the moves of a position and of its turned copy pair off, each
pair leading to states that are turned copies of each other, and if the inputs turn likewise. That
also shows which move is the image of which, however moves are written.
"""

import itertools
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np

from azero.errors import RulesError
from azero.game.contract import CHANCE, OVER
from azero.game.grid import Symmetry
from azero.game.rules.fields import KIND, Board, NumberBoard
from azero.game.rules.inputs import Inputs
from azero.game.rules.interpreter import Node, advance, duplicate, list_moves
from azero.game.rules.moves import Numbering
from azero.game.rules.scoring import points_of
from azero.game.rules.state import Move, State
from azero.game.rules.survey import Survey
from azero.jit import Array

MOVES_TRIED = 1500
"""For each turn, besides those in positions that have a move whose image is still unknown."""
MOST_OUTCOMES = 64
"""Of chance in one move. Where there are more, the first so many are compared."""


def find_symmetries(survey: Survey, numbering: Numbering, inputs: Inputs) -> list[Symmetry]:
    """Each turn of the board under which the game is the same, if need be with seats swapped."""
    board, found = survey.board, []
    for cells in _turns(board) if board and survey.start.symmetric else ():
        for swap in (False, True)[: 1 + (survey.start.seats == 2)]:
            try:
                symmetry = _Turn(survey, numbering, inputs, cells, swap).test()
            except RulesError:  # the turned position is one that the rules are not written for
                continue
            if symmetry:
                found.append(symmetry)
                break
    return found


def _turns(board: NumberBoard) -> Iterator[Array]:
    """The image of each cell under each rotation and reflection that fits the board."""
    cells, steps = np.array(board.cells), set(board.directions)
    seen = [np.arange(board.rows * board.columns)]
    for a, b, c, d in itertools.product((-1, 0, 1), repeat=4):
        if {(a * row + b * column, c * row + d * column) for row, column in steps} == steps:
            turned = cells @ [[a, c], [b, d]]
            turned += cells.min(axis=0) - turned.min(axis=0)
            if set(map(tuple, turned.tolist())) == set(board.cells):
                images = seen[0].copy()
                images[cells @ [board.columns, 1]] = turned @ [board.columns, 1]
                if not any(np.array_equal(images, other) for other in seen):
                    seen.append(images)
                    yield images


class _Turn:
    def __init__(
        self, survey: Survey, numbering: Numbering, inputs: Inputs, cells: Array, swap: bool
    ) -> None:
        self._survey, self._numbering, self._inputs, self._swap = survey, numbering, inputs, swap
        self._sources = np.argsort(cells).tolist()
        self._observation = np.arange(inputs.table.shape[1])
        planes = np.arange(inputs.planes if len(inputs.shape) == 1 else inputs.shape[0])
        self._observation[: len(planes) * len(cells)] = (
            planes[:, None] * len(cells) + cells
        ).ravel()
        if swap:
            self._observation[inputs.turns] = self._observation[inputs.turns[::-1]]
        self._images: dict[Move, set[Move]] = {}
        """For each move, those that have been its image in every position so far."""

    def test(self) -> Symmetry | None:
        survey, tried = self._survey, 0
        endings = [game[-1] for game in survey.games if game]
        spread = [
            survey.positions[n * 7919 % len(survey.positions)] for n in range(len(survey.positions))
        ]
        mixed = [node for pair in zip(spread, endings, strict=False) for node in pair]
        known = self._numbering.action_of
        for node in mixed + spread[len(endings) :]:
            is_new = any(move not in self._images and move in known for move in node.moves)
            if tried < MOVES_TRIED or (is_new and tried < 4 * MOVES_TRIED):
                if not (work := self._test_position(node)):
                    return None
                tried += work
        return Symmetry(self._observation, self._actions())

    def _test_position(self, node: Node) -> int:
        """Returns how many states it took to pass, or 0 for a failure."""
        image, work = self._turned(node.state), 0
        by_result = defaultdict(set)
        for key, move in (moves := list_moves(image)).items():
            by_result[frozenset(self._results(image, move, turn=False))].add(key)
        for key, move in node.moves.items():
            results = frozenset(self._results(node.state, move, turn=True))
            self._images[key] = by_result[results] & self._images.get(key, by_result[results])
            if not self._images[key]:
                return 0
            work += len(results)
        seen, turned = (self._inputs.observe(state).ravel() for state in (node.state, image))
        return work * (
            len(moves) == len(node.moves) and np.allclose(turned[self._observation], seen)
        )

    def _results(self, state: State, move: Move, turn: bool) -> Iterator[Any]:
        """Each state that the move can lead to, with its probability and any final points."""
        paths: list[tuple[tuple[int, ...], float]] = [((), 1.0)]
        for outcomes, chance in itertools.islice(paths, MOST_OUTCOMES):
            node = advance(state, move, outcomes)
            if node.seat == CHANCE and node.request:
                total, weights = sum(node.request.weights), enumerate(node.request.weights)
                paths += [((*outcomes, n), chance * weight / total) for n, weight in weights]
                continue
            after, points = (
                duplicate(node.state),
                points_of(node.state) if node.seat == OVER else [],
            )
            after = self._turned(after) if turn else after
            after.turn *= node.seat != OVER
            points = points[:: -1 if turn and self._swap else 1]
            yield tuple(self._survey.layout.write(after)), tuple(points), round(chance, 9)

    def _turned(self, state: State) -> State:
        state = duplicate(state)
        for value in vars(state).values():
            if isinstance(value, NumberBoard) and len(value._values) == len(self._sources):
                value._values = [value._values[cell] for cell in self._sources]
                if self._swap and isinstance(value, Board):
                    value._values = [n ^ (n % KIND < 2) for n in value._values]
            elif self._swap and isinstance(value, list) and len(value) == 2:
                value.reverse()
        if self._swap:
            state.turn ^= 1
            state._result ^= 3 * (state._result in (1, 2))
        return state

    def _actions(self) -> Array:
        """Actions whose images were never seen are paired in order, so that each has one."""
        action_of = self._numbering.action_of
        images: dict[int, int] = {}
        free = dict.fromkeys(range(self._numbering.actions))
        for move, options in sorted(self._images.items(), key=lambda item: len(item[1])):
            open_ = [action_of[each] for each in options if action_of.get(each) in free]
            if move in action_of and open_:
                del free[images.setdefault(action_of[move], min(open_))]
        rest = iter(free)
        return np.array(
            [images[a] if a in images else next(rest) for a in range(self._numbering.actions)]
        )
