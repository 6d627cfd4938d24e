"""Finding the symmetries of a board, by testing the rules on turned copies of played positions.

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
from azero.game.contract import OVER
from azero.game.grid import Symmetry
from azero.game.rules.fields import KIND, Board, NumberBoard
from azero.game.rules.inputs import Inputs
from azero.game.rules.interpreter import Node, advance, duplicate, list_moves
from azero.game.rules.moves import Numbering
from azero.game.rules.scoring import points_of
from azero.game.rules.state import Move, State
from azero.game.rules.survey import Survey
from azero.jit import Array

STATES_TRIED, MOST_STATES_TRIED = 1500, 6000
"""For each turn. Beyond the first number, only positions with a new move are tested."""
MOST_OUTCOMES = 64
"""Of chance in one move. Where there are more, the first so many are compared."""
SHARE_WITH_IMAGES = 0.95
"""Of the moves tested, so many must have an image that is played too. A mirrored draughts board
obeys the rules, but no game is played on those squares."""

Matrix = tuple[tuple[int, int], tuple[int, int]]
"""A cell (row, column) times this is its image, but for a shift."""


def find_symmetries(survey: Survey, numbering: Numbering, inputs: Inputs) -> list[Symmetry]:
    """Each turn of the board under which the game is the same, if need be with seats swapped."""
    if not (survey.board and survey.start.symmetric):
        return []
    identity = Symmetry(np.arange(inputs.table.shape[1]), np.arange(numbering.actions))
    group = {tuple(range(inputs.cells)): identity}  # by the image of each cell
    for a, b, c, d in itertools.product((-1, 0, 1), repeat=4):
        cells = _images(survey.board, matrix := ((a, b), (c, d)))
        if cells is None or tuple(cells) in group:
            continue
        for swap in (False, True) if survey.start.seats == 2 else (False,):
            if symmetry := _Turn(survey, numbering, inputs, matrix, swap).test():
                _extend(group, tuple(cells), symmetry)
                break
    return list(group.values())[1:]


def _extend(group: dict[Any, Symmetry], cells: tuple[int, ...], symmetry: Symmetry) -> None:
    """Add a symmetry, and its products with the others, which then need no test."""
    if cells not in group:
        group[cells] = symmetry
        for other_cells, other in list(group.items()):
            product = Symmetry(*(a[b] for a, b in zip(symmetry, other, strict=True)))
            _extend(group, tuple(cells[cell] for cell in other_cells), product)


def _images(board: NumberBoard, matrix: Matrix) -> Array | None:
    """The image of each cell; None if the matrix is no rotation or reflection of this board."""
    cells, turned = np.array(board.cells), np.array(board.cells) @ matrix
    turned += cells.min(axis=0) - turned.min(axis=0)
    for before, after in (
        (board.cells, turned),
        (board.directions, board.directions @ np.array(matrix)),
    ):
        if set(map(tuple, after.tolist())) != set(before):
            return None
    images = np.arange(board.rows * board.columns)
    images[cells @ [board.columns, 1]] = turned @ [board.columns, 1]
    return images


class _Turn:
    def __init__(
        self, survey: Survey, numbering: Numbering, inputs: Inputs, matrix: Matrix, swap: bool
    ) -> None:
        self._survey, self._numbering, self._inputs, self._swap = survey, numbering, inputs, swap
        boards = vars(survey.states[0]).items()
        images = {n: _images(b, matrix) for n, b in boards if isinstance(b, NumberBoard)}
        self._sources = {n: np.argsort(x).tolist() for n, x in images.items() if x is not None}
        """For each board that turns, the cell from which each cell gets its piece."""
        self._cells = cells = np.argsort(self._sources[survey.board_name])
        self._observation = np.arange(inputs.table.shape[1])
        planes = np.arange(inputs.planes if len(inputs.shape) == 1 else inputs.shape[0])
        turned = (planes[:, None] * len(cells) + cells).ravel()
        self._observation[: len(turned)] = turned
        if swap:
            self._observation[inputs.turns] = self._observation[inputs.turns[::-1]]
        self._images: dict[Move, set[Move]] = {}
        """For each move, those that have been its image in every position so far."""

    def test(self) -> Symmetry | None:
        known, tried, moves = self._numbering.action_of, 0, list[Move]()
        for node in self._positions():
            is_new = any(move not in self._images and move in known for move in node.moves)
            if tried < (MOST_STATES_TRIED if is_new else STATES_TRIED):
                try:
                    states = self._test_position(node)
                except RulesError:  # the rules are not written for the turned position
                    return None
                if not states:
                    return None
                tried, moves = tried + states, moves + list(node.moves)
        actions = self._paired_actions()
        if sum(known.get(move) in actions for move in moves) < SHARE_WITH_IMAGES * len(moves):
            return None
        every = range(self._numbering.actions)
        rest = iter(sorted(set(every) - set(actions.values())))  # so that each action has an image
        images = [actions[action] if action in actions else next(rest) for action in every]
        return Symmetry(self._observation, np.array(images))

    def _positions(self) -> list[Node]:
        """From all stages of play; every other one ends a game, where rules most often differ."""
        positions = self._survey.positions
        spread = [positions[n * 7919 % len(positions)] for n in range(len(positions))]
        endings = [game[-1] for game in self._survey.games if game]
        return [*itertools.chain(*zip(spread, endings, strict=False)), *spread[len(endings) :]]

    def _test_position(self, node: Node) -> int:
        """Returns how many states it took to pass, or 0 for a failure."""
        image, states = self._turned(node.state), 0
        by_results = defaultdict(set)
        for key, move in (moves := list_moves(duplicate(image))).items():
            by_results[frozenset(self._results(image, move, turn=False))].add(key)
        for key, move in node.moves.items():
            results = frozenset(self._results(node.state, move, turn=True))
            self._images[key] = by_results[results] & self._images.get(key, by_results[results])
            if not (results and self._images[key]):
                return 0
            states += len(results)
        seen, turned = (self._inputs.observe(state).ravel() for state in (node.state, image))
        is_same = len(moves) == len(node.moves) and np.allclose(turned[self._observation], seen)
        return states if is_same else 0

    def _results(self, state: State, move: Move, turn: bool) -> Iterator[Any]:
        """Each state that the move can lead to, with any final points and its probability."""
        paths: list[tuple[tuple[int, ...], float]] = [((), 1.0)]
        for outcomes, chance in itertools.islice(paths, MOST_OUTCOMES):
            node = advance(state, move, outcomes)
            if node.request:
                total, weights = sum(node.request.weights), enumerate(node.request.weights)
                paths += [((*outcomes, n), chance * weight / total) for n, weight in weights]
                continue
            after = self._turned(node.state) if turn else node.state
            points = points_of(node.state) if node.seat == OVER else []
            if turn and self._swap:
                points.reverse()
            if node.seat == OVER:
                after.turn = 0
            yield tuple(self._survey.layout.write(after)), tuple(points), round(chance, 9)

    def _turned(self, state: State) -> State:
        state, main = duplicate(state), getattr(state, self._survey.board_name)
        for name, value in vars(state).items():
            if name in self._sources:
                value._values = [value._values[cell] for cell in self._sources[name]]
                if self._swap and isinstance(value, Board):
                    value._values = [n ^ (n % KIND < 2) for n in value._values]
            elif name in self._inputs.cell_attributes and value and value in main:
                vars(state)[name] = divmod(int(self._cells[main._index(value)]), main.columns)
            elif self._swap and name in self._survey.changing and isinstance(value, list):
                value[:] = value[::-1] if len(value) == 2 else value
        if self._swap:
            state.turn ^= 1
            state._result ^= 3 if state._result in (1, 2) else 0
        return state

    def _paired_actions(self) -> dict[int, int]:
        action_of, paired, taken = self._numbering.action_of, {}, set[int]()
        for move, options in sorted(self._images.items(), key=lambda item: len(item[1])):
            free = {action_of[each] for each in options if each in action_of} - taken
            if move in action_of and free:
                paired[action_of[move]] = min(free)
                taken.add(min(free))
        return paired
