"""A `State` class as a `CompiledGame`."""

import functools
import random
from collections import Counter
from typing import Any

import numpy as np

from azero.errors import RulesError
from azero.game.compiled_game import CompiledGame, Rules
from azero.game.contract import CHANCE, OVER
from azero.game.rules.compiler import kernels as k
from azero.game.rules.compiler.methods import Tasks
from azero.game.rules.compiler.program import Program
from azero.game.rules.compiler.translate import Uncompilable
from azero.game.rules.game import PythonGame, RulesGame
from azero.game.rules.interpreter import (
    SETUP,
    Chance,
    Node,
    advance,
    duplicate,
    find_mover,
    list_moves,
)
from azero.game.rules.layout import WORDS, Layout, List, Object, Real, Value
from azero.game.rules.scoring import has_points
from azero.game.rules.state import State
from azero.game.rules.survey import Survey
from azero.jit import Array

LARGEST_WORK_AREA = 2**17
"""In words of 4 bytes. It lies on the stack, of which a thread may have only 1 MB."""
COMPARED_MOVES, MOVES_PER_COMPARED_INPUT = 400, 40
MOVES_PER_COMPARED_MOVE = 64
"""In real games, once a kind of move has been played often."""
_OBJECT = 1
"""Where the state's attributes begin in the row, after the seat."""


class CompiledRulesGame(CompiledGame, RulesGame):
    """Making one raises `Uncompilable` if need be.

    Its state is the start of the work area: the seat and the attributes; and in a game with
    chance, the move that is being played and the outcomes that it has had.
    """

    checks_own_bounds = True

    def __init__(self, game: PythonGame, survey: Survey) -> None:
        vars(self).update(vars(game))
        if self.numbering.layout.obstacle:
            raise Uncompilable(self.numbering.layout.obstacle, "moves")
        self._sources: dict[Any, str] = {}
        self._added = self._added_methods(survey.ends[0])
        self._chance = _chance_layout(32 + 4 * survey.most_chances, self.actions)
        self._work = self._work_area()
        if self._work.size + 6 * self.actions > LARGEST_WORK_AREA:
            raise Uncompilable("there are too many moves; split a move into several", "moves")
        has_chance = survey.most_chances or self._program.has_chance
        self._state_size = self._at("calls") if has_chance else self._at("_is_setup")
        self._has_wins = any(end._result in (1, 2) for end in survey.ends)
        self._python = game
        starts = {_OBJECT + start for start in self.layout.starts.values()}
        self._starts = np.array([0, *sorted(starts - {self._at("_is_setup")})])
        self._compare_in_random_games()
        self._words = dict(WORDS)

    def _added_methods(self, example: State) -> dict[str, Any]:
        kind, points = type(example), getattr(example, "points", None)
        added = {name: each for name, each in vars(Tasks).items() if not name.startswith("__")}
        added |= {"_find_mover": find_mover, "_list_moves": kind.moves}
        if not has_points(example) or callable(points):
            added["_points_of"] = getattr(kind, "points", Tasks._no_points)
        else:
            is_listed = isinstance(points, list | tuple | dict)
            added["_points_of"] = Tasks._listed_points if is_listed else Tasks._shared_points
        if isinstance(self.numbering.layout, List):
            added["_chosen"] = Tasks._chosen_path
        if not self.inputs.features:
            added["_write_features"] = Tasks._nothing
        if not self.inputs.cell_features:
            added["_write_cell_features"] = Tasks._nothing
        return added

    def _work_area(self) -> Object:
        """The state's own attributes, and those that `Tasks` and `kernels` use."""
        number, move, inputs = Value(), self.numbering.layout, self.inputs
        own: dict[str, Layout] = {
            "_is_setup": number,
            "_move": move,
            "_chance": self._chance,
            "_count": number,
            "_lookahead": List(number, inputs.lookahead),
            "_input_points": List(number, inputs.points),
            "_input_features": List(number, inputs.features),
            "_input_cells": List(List(number, inputs.cell_features), inputs.cells),
            "_points": List(Real(), self.seats),
            "_moves": List(move, 2 * self.actions),
        }
        if clashes := sorted(self.layout.fields.keys() & {"_seat", "_main_board", *own}):
            raise Uncompilable(f"azero needs the name {clashes[0]}; rename it", clashes[0])
        fields = {"_seat": number, **self.layout.fields, **own}
        work = Object(self.layout.kind, fields, self.layout.constants)
        work.starts["_main_board"] = work.starts.get(self.board_name, 0)
        fields["_main_board"] = fields.get(self.board_name, number)
        return work

    def _at(self, name: str) -> int:
        """Where an attribute of the work area, or else of its `Chance`, begins."""
        if name in self._chance.starts:
            return self._work.starts["_chance"] + self._chance.starts[name]
        return self._work.starts[name]

    @functools.cached_property
    def _program(self) -> Program:
        return Program(self._work, self._added, self._sources)

    @property
    def rules(self) -> Rules:  # type: ignore[override]
        """Moves are tried for a win only where the network's input tries them too."""
        if self.inputs.lookahead and self._has_wins and not self.maximises_points:
            return k.RULES
        return k.RULES._replace(winning_action=None)

    @functools.cached_property
    def params(self) -> Array:  # type: ignore[override]
        at, inputs, numbering = self._at, self.inputs, self.numbering
        keys = self._key_table()
        header = np.zeros(k.HEADER_SIZE, np.int64)
        header[k.ENTRY], header[k.WORK_SIZE] = self._program.compile(), self._work.size
        header[k.OBJECT_END], header[k.MOVE_SIZE] = at("_is_setup"), numbering.layout.size
        header[k.OUTCOME_ROOM] = self._chance.fields["outcomes"].size
        header[k.KNOWN_MOVES], header[k.KEY_SLOTS] = len(numbering.known), len(keys)
        header[k.ACTIONS], header[k.MAX_MOVES] = self.actions, self.max_moves
        header[k.LOOKAHEAD_CELLS] = inputs.cells if inputs.lookahead else 0
        header[k.FEATURES_START], header[k.FEATURES_END] = at("_input_points"), at("_points")
        names = "turn _result _main_board _is_setup _move _count _moves _points _lookahead"
        header[k.TURN : k.KNOWN] = list(map(at, names.split()))
        header[k.KNOWN : k.KEYS] = list(map(at, self._chance.fields))

        table = inputs.table.copy()
        beyond = at("_lookahead") - self.layout.size
        table[..., 0] += np.where(table[..., 0] < self.layout.size, _OBJECT, beyond)
        moves = [self._codes_of(move) for move in numbering.known]
        parts = [
            np.ravel(each) for each in (header, keys, moves, self.scoring.view(np.int64), table)
        ]
        parts[0][k.KEYS : k.HEADER_SIZE] = np.cumsum([len(part) for part in parts[:-1]])
        return np.concatenate(parts, dtype=np.int64)

    def _key_table(self) -> Array:
        """A hash table from the key of each known move to its action."""
        known = self.numbering.known
        table = np.full((1 << (2 * len(known)).bit_length(), 2), -1, np.int64)
        for action, move in enumerate(known):
            slot = (key := self.numbering.key_of(move)) % len(table)
            while table[slot, 0] not in (-1, key):
                slot = (slot + 1) % len(table)
            if table[slot, 0] == key:
                raise Uncompilable(f"the move {move} is too like {known[table[slot, 1]]}", "moves")
            table[slot] = key, action
        return table

    def _codes_of(self, move: Any) -> list[int]:
        is_lone_stop = isinstance(self.numbering.layout, List) and not isinstance(move, tuple)
        return self.numbering.layout.write((move,) if is_lone_stop else move)

    def __getstate__(self) -> dict[str, object]:
        local = ("addresses", "_rules", "params", "_program", "_kinds_played")
        return {name: x for name, x in RulesGame.__getstate__(self).items() if name not in local}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        WORDS.update(self._words)

    def initial(self) -> Array:
        return self._initial.copy()

    @functools.cached_property
    def _initial(self) -> Array:
        node, state = advance(self.start, SETUP), np.zeros(self._state_size, np.int32)
        state[: self._at("_is_setup")] = node.seat, *self.layout.write(node.state)
        if node.request:
            state[self._at("_is_setup")] = True
            state[self._at("width")] = len(node.request.options)
            state[self._at("is_weighted")] = len(set(node.request.weights)) > 1
        return state

    def node(self, state: Array) -> Node:
        row = state.tolist()
        if row[k.SEAT] != CHANCE:
            found = self.layout.read(row, _OBJECT)
            return Node(row[0], found, {} if row[0] == OVER else list_moves(duplicate(found)))
        outcomes = tuple(row[self._at("outcomes") :][: row[self._at("known")]])
        if row[self._at("_is_setup")]:
            return advance(self.start, SETUP, outcomes)
        found, codes = self.layout.read(row, _OBJECT), row[self._at("_move") : self._at("_chance")]
        moves = list_moves(duplicate(found))
        return advance(found, next(moves[m] for m in moves if self._codes_of(m) == codes), outcomes)

    # Rewriting Python is not safe in every case, so the two forms are compared.

    def play(self, state: Array, action: int) -> Array:
        """Python replays the first moves of each kind, and a sample of the rest. Search does not
        come through here; real games do, and so does `check`.

        A move's kind is how many numbers it changes in each attribute, so a rare rule stands out.
        """
        after, end = super().play(state, action), self._at("_is_setup")
        kind = np.add.reduceat(state[:end] != after[:end], self._starts, dtype=int).tobytes()
        self._kinds_played[kind] = count = self._kinds_played[kind] + 1
        if count.bit_count() == 1 or count % MOVES_PER_COMPARED_MOVE == 0:
            node = self.node(state)
            if action in self._python.legal(node):
                self._require_same(self._python.play(node, action), after)
        return after

    @functools.cached_property
    def _kinds_played(self) -> Counter[bytes]:
        return Counter()

    def _compare_in_random_games(self) -> None:
        """The games prefer actions that have not been played yet."""
        _ = self.addresses
        game, rng, played, moves = self._python, random.Random(0), set[int](), 0.0
        node, state = game.initial(), self.initial()
        while moves < COMPARED_MOVES:
            actions = sorted(game.legal(node))
            action = rng.choice([each for each in actions if each not in played] or actions or [0])
            played |= set() if node.seat == CHANCE else {action}
            following = game.play(node, action) if actions else game.initial()
            moves += 1 if node.seat != CHANCE else 0.25
            try:
                self._require_same(node, state, with_inputs=moves % MOVES_PER_COMPARED_INPUT < 1)
                node, state = following, self.play(state, action) if actions else self.initial()
            except _FormsDiffer as error:
                raise Uncompilable(error.remedy, "play") from None
            except RulesError as error:
                raise Uncompilable(f"compiled, but not as Python, {error}") from None

    def _require_same(self, node: Node, state: Array, with_inputs: bool = False) -> None:
        game, row = self._python, self.layout.write(node.state)
        for name, start in self.layout.starts.items():
            end = start + self.layout.fields[name].size
            if row[start:end] != state[_OBJECT + start : _OBJECT + end].tolist():
                raise _FormsDiffer("who wins" if name == "_result" else f"self.{name}")
        if node.seat != self.to_move(state):
            raise _FormsDiffer("whose turn it is")
        if sorted(game.legal(node)) != sorted(self.legal(state)):
            raise _FormsDiffer("the legal moves")
        if node.seat == OVER and not np.allclose(game.outcome(node), self.outcome(state)):
            raise _FormsDiffer("the points")
        if node.seat == CHANCE and not np.allclose(game.chances(node), self.chances(state)):
            raise _FormsDiffer("the chances")
        has_inputs = with_inputs and node.seat >= 0
        if has_inputs and not np.allclose(game.observe(node), self.observe(state)):
            raise _FormsDiffer("the network's input")


class _FormsDiffer(RulesError):
    """Its argument is what they differ in."""

    @property
    def remedy(self) -> str:
        return (
            f"compiled, the rules differ from Python in {self.args[0]}; do not compute with words "
            "or sort them, rely on the order of a set, replace a list that a variable still holds, "
            "or loop over a move whose length varies"
        )

    def __str__(self) -> str:
        return f"{self.remedy}. Or set compiled = False in the game's class"


def _chance_layout(outcomes: int, weights: int) -> Object:
    """In the order of `kernels.KNOWN` and the names after it. A state ends before `calls`."""
    number = Value()
    fields: dict[str, Layout] = dict.fromkeys(("known", "width", "is_weighted"), number)
    fields |= {"outcomes": List(number, outcomes), "calls": number, "stream": number}
    return Object(Chance, fields | {"weights": List(Real(), weights)})
