"""A `State` class as a `Game`, whose rules run as Python."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

from azero.errors import RulesError
from azero.game.contract import CHANCE, MAX_MOVES, OVER, Game, Item
from azero.game.grid import Symmetry
from azero.game.rules import drawing
from azero.game.rules.fields import Board
from azero.game.rules.inputs import Inputs
from azero.game.rules.interpreter import (
    SETUP,
    Node,
    PythonChance,
    advance,
    duplicate,
    make_move,
    names_the_line,
)
from azero.game.rules.moves import TOO_MANY_CHOICES, Notation, Numbering, distinct_words
from azero.game.rules.scoring import (
    CENTRE,
    GOAL,
    POINTS,
    SPREAD,
    has_points,
    points_of,
    points_of_value,
    scoring_of,
    write_outcome,
)
from azero.game.rules.state import Move
from azero.game.rules.survey import Survey
from azero.game.rules.symmetry import find_symmetries
from azero.jit import Array

FEWEST_MAX_MOVES, LONGER, LONGER_FOR_POINTS, LONGEST = 500, 5, 500, 100_000
"""`max_moves` is so many times the longest random game. Skill can prolong a game for points."""


class RulesGame(Game[Any]):
    """What both forms of a rules-only game share: their sizes, names and drawing."""

    derives_symmetries = True

    def __init__(self, survey: Survey) -> None:
        self.start, self.layout, self.board_name = survey.start, survey.layout, survey.board_name
        self.notation = Notation(survey)
        self.numbering = Numbering(survey, self.notation)
        self.inputs, self.scoring = Inputs(survey), scoring_of(survey)
        self._table = drawing.Table(survey, self.notation)
        self._has_points, self._board = has_points(survey.ends[0]), survey.board
        self._latest: tuple[Any, Node, dict[int, Move], dict[int, str]] | None = None

        start = self.start
        self.seats, self.actions = start.seats, self.numbering.actions
        self.seat_teams = start._teams if start.teams else ()
        self.maximises_points = bool(self.scoring[GOAL] == POINTS)
        longer = LONGER_FOR_POINTS if self.maximises_points and not any(start._teams) else LONGER
        guess = max(FEWEST_MAX_MOVES, min(longer * survey.longest, LONGEST), 2 * survey.longest)
        given = (start.max_moves or 0) * (1 + survey.most_chances)  # outcomes of chance count too
        self.max_moves = min(given or guess, MAX_MOVES)
        self.observation_shape, self.grid = self.inputs.shape, self.notation.grid
        if isinstance(board := survey.board, Board) and len(self.inputs.shape) == 3:
            self.pattern_planes = self.inputs.planes
        is_plain = isinstance(board, Board) and len(board.kinds) == 1
        self.board_style = (
            "marks" if is_plain and self.notation.are_cells(self.numbering.known) else "discs"
        )

    @property
    def defining_class(self) -> type:
        return type(self.start)

    def node(self, state: Any) -> Node:
        """A state in the form that the rules have as Python."""
        raise NotImplementedError

    def symmetries(self) -> Sequence[Symmetry]:
        return self._symmetries

    @functools.cached_property
    def _symmetries(self) -> list[Symmetry]:
        return find_symmetries(Survey(self.start), self.numbering, self.inputs) if self.grid else []

    def defines(self, rule: str) -> bool:
        return super().defines(rule) and (rule not in ("lead", "seat_points") or self._has_points)

    @names_the_line
    def _view(self, state: Any) -> tuple[Node, dict[int, Move], dict[int, str]]:
        """A state's node, moves and their names. The last is kept, as each move is asked about."""
        key = state.tobytes() if isinstance(state, np.ndarray) else state
        latest = self._latest
        if latest is None or not (latest[0] == key if isinstance(key, bytes) else latest[0] is key):
            node = self.node(state)
            if node.request:
                moves = dict(enumerate(node.request.options))
                name = self.notation.name
            else:
                moves = self.numbering.number(node.moves)
                name = getattr(node.state, "move_name", self.notation.name)
            names = distinct_words({action: name(move) for action, move in moves.items()})
            self._latest = latest = key, node, moves, names
        return latest[1:]

    def action_name(self, state: Any, action: int) -> str:
        return self._view(state)[2][action]

    def cells(self, state: Any) -> Sequence[int]:
        return drawing.owners(self._board_of(state))

    def drawn_labels(self, state: Any) -> Sequence[str]:
        labels = drawing.labels(self._board_of(state)) if self.grid else []
        if numbers := getattr(self._view(state)[0].state, self._table.numbers_name, None):
            labels = [a + b for a, b in zip(labels, drawing.labels(numbers), strict=True)]
        return labels if any(labels) else ()

    def drawn_path(self, state: Any, action: int) -> Sequence[int]:
        """The cells that the move names; or else, on a board of pieces, the one that it changes."""
        node, moves, _ = self._view(state)
        if (named := self.notation.cells(moves[action])) or node.request:
            return named
        if not isinstance(self._board, Board):
            return ()
        before, after = (
            getattr(n.state, self.board_name)._values
            for n in (node, advance(node.state, moves[action]))
        )
        changed = [cell for cell, piece in enumerate(after) if piece != before[cell]]
        return changed if len(changed) == 1 else ()

    def cell_of(self, state: Any, action: int) -> int | None:
        return next(reversed(self.drawn_path(state, action)), None)

    @names_the_line
    def drawn_items(self, state: Any) -> Sequence[Item]:
        node, moves, _ = self._view(state)
        if node.move is SETUP:
            return ()
        if hasattr(type(node.state), "describe"):
            return [Item("", "text", (str(node.state.describe()),))]  # type: ignore[attr-defined]
        points = [f"{n:.15g}" for n in self.seat_points(state) or ()]
        items = [Item("points", "counter", (n,), seat) for seat, n in enumerate(points)]
        return [*self._table.items(node.state, {} if node.request else moves), *items]

    def describe(self, state: Any) -> str:
        return "\n".join(drawing.lines(self.drawn_items(state)))

    def seat_points(self, state: Any) -> Sequence[float] | None:
        if not self._has_points:
            return None
        node = self._view(state)[0]
        return [0] * self.seats if node.move is SETUP else points_of(node.state)

    def points_at(self, value: float) -> float | None:
        if not self.maximises_points:
            return None
        return points_of_value(value, self.scoring[CENTRE], self.scoring[SPREAD])

    def lead(self, state: Any) -> float | None:
        points = self.seat_points(state)
        is_decisive = (
            self.seats == 2 and any(self.start._teams) and self._view(state)[0].state._result < 0
        )
        return points[0] - points[1] if points and is_decisive else None

    def _board_of(self, state: Any) -> Any:
        """Before `setup` has made the board, one that is blank."""
        if board := getattr(self._view(state)[0].state, self.board_name, None):
            return board
        blank: Any = duplicate(self._board)
        blank._values = [blank._blank] * len(blank._values)
        return blank

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_latest": None}


class PythonGame(RulesGame):
    """Its states are `Node`s."""

    def node(self, state: Node) -> Node:
        return state

    def initial(self) -> Node:
        return advance(self.start, SETUP)

    def to_move(self, state: Node) -> int:
        return state.seat

    def legal(self, state: Node) -> list[int]:
        if state.request:
            if len(state.request.options) > self.actions:
                raise RulesError(TOO_MANY_CHOICES)
            return list(range(len(state.request.options)))
        return list(self.numbering.number(state.moves))

    def chances(self, state: Node) -> list[float]:
        weights = state.request.weights if state.request else []
        total = sum(weights)
        return [weight / total for weight in weights]

    def play(self, state: Node, action: int) -> Node:
        if state.seat == CHANCE:
            return advance(state.state, state.move, (*state.outcomes, action))
        return advance(state.state, self.numbering.number(state.moves)[action])

    def outcome(self, state: Node) -> list[float]:
        values = np.zeros(self.seats)
        points = np.zeros(self.seats) if state.move is SETUP else np.array(points_of(state.state))
        write_outcome(state.state._result, points, self.scoring, values)
        return list(values.tolist())

    def observe(self, state: Node) -> Array:
        if state.seat < 0:
            return np.zeros(self.observation_shape, np.float32)
        return self.inputs.observe(state.state)

    def playout(self, state: Node, seed: int) -> Node:
        """It changes one copy of the state, where `play` makes a copy for each move."""
        end, moves, chance = duplicate(state.state), state.moves, PythonChance(state.outcomes, seed)
        if state.request:
            moves = make_move(end, state.move, chance)
        for _ in range(self.max_moves):
            if not moves:
                break
            moves = make_move(end, list(moves.values())[int(chance.uniform() * len(moves))], chance)
        return Node(OVER, end, {})

    def key(self, state: Node) -> int:
        return hash((state.seat, *self.layout.write(state.state), repr(state.move), state.outcomes))
