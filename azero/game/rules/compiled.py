"""A `State` class as a `CompiledGame`."""

import functools
import random
from typing import Any

import numpy as np
from numba import types

from azero.errors import RulesError
from azero.game.compiled_game import CompiledGame, Rules
from azero.game.contract import CHANCE, OVER
from azero.game.rules import runtime
from azero.game.rules.game import PythonGame, RulesGame
from azero.game.rules.interpreter import (
    SETUP,
    Node,
    advance,
    duplicate,
    list_moves,
)
from azero.game.rules.layout import WORDS, Layout, List, Object, Value
from azero.game.rules.lowering import Wide
from azero.game.rules.moves import entry_of, key_of
from azero.game.rules.program import Hooks, MoveShape, Program
from azero.game.rules.runtime import KNOWN, OBJECT, SEAT, STATE
from azero.game.rules.scoring import has_points
from azero.game.rules.state import State
from azero.game.rules.survey import Survey
from azero.game.rules.translate import Uncompilable
from azero.jit import Array

LARGEST_WORK_AREA = 2**17
"""In words of 4 bytes. It lies on the stack, of which a thread may have only 1 MB."""
FEWEST_OUTCOMES = 32
COMPARED_MOVES, COMPARED_INPUTS = 300, 10
"""So many random moves are played in both forms, and the inputs compared at so many of them."""


class CompiledRulesGame(CompiledGame, RulesGame):
    """Its states are laid out as `runtime` says. Making one raises `Uncompilable` if need be."""

    checks_own_bounds = True

    def __init__(self, game: PythonGame, survey: Survey) -> None:
        vars(self).update(vars(game))
        self._shape = MoveShape([move for node in survey.positions for move in node.moves.values()])
        if self._shape.obstacle:
            raise Uncompilable(self._shape.obstacle, "moves")
        self._sources: dict[Any, str] = {}
        self._outcome_room = FEWEST_OUTCOMES + 4 * survey.most_chances
        self._work = self._work_area()
        if self._work.size > LARGEST_WORK_AREA:
            raise Uncompilable("there are too many moves; split a move into several", "moves")
        self._hooks = _hooks(survey.ends[0], self._shape, self.inputs.own_planes)
        end = "_other_move" if self._program.has_chance else "_move"
        self._state_size = self._work.starts[end] - STATE
        self._has_wins = any(end._result in (1, 2) for end in survey.ends)
        self._compare_with(game)
        self._words = dict(WORDS)

    def _work_area(self) -> Object:
        """The state's own attributes, with those of `Hooks` and `runtime` before and after."""
        number, real, entry, inputs = (
            Value(None),
            Wide(types.float64),
            self._shape.entry,
            self.inputs,
        )
        before = ("_count", "_calls", "_seat", "_width", "_is_weighted", "_known")
        fields: dict[str, Layout] = {
            "_stream": Wide(types.int64),
            **dict.fromkeys(before, number),
            **self.layout.fields,
            "_move": entry,
            "_outcomes": List(number, self._outcome_room),
            "_other_move": entry,
            "_padding": List(number, self.layout.size % 2 + self._outcome_room % 2),
            "_weights": List(real, self.actions),
            "_points": List(real, self.seats),
            "_lookahead": List(number, inputs.lookahead),
            "_own": List(number, inputs.own),
            "_own_cells": List(List(number, inputs.own_planes), inputs.cells),
            "_entries": List(entry, 2 * self.actions),
            "_owners": List(number, self.actions),
            "_listed": List(number, self.actions),
        }
        work = Object(self.layout.kind, fields, self.layout.constants)
        work.starts["_main_board"] = work.starts.get(self.board_name, 0)
        fields["_main_board"] = fields.get(self.board_name, number)
        return work

    @functools.cached_property
    def _program(self) -> Program:
        return Program(self._work, self._hooks, self._shape, self._sources)

    @property
    def rules(self) -> Rules:  # type: ignore[override]
        """Moves are tried for a win only where the network's input tries them too."""
        if self.inputs.lookahead and self._has_wins and not self.maximises_points:
            return runtime.RULES
        return runtime.RULES._replace(winning_action=None)

    @functools.cached_property
    def params(self) -> Array:  # type: ignore[override]
        work, inputs, known = self._work, self.inputs, self.numbering.known
        keys = np.full((1 << (2 * len(known)).bit_length(), 2), -1, np.int64)
        for action, move in enumerate(known):
            slot = (key := key_of(move)) % len(keys)
            while keys[slot, 0] >= 0:
                slot = (slot + 1) % len(keys)
            keys[slot] = key, action
        table = inputs.table.copy()
        beyond = work.starts["_lookahead"] - self.layout.size
        table[..., 0] += np.where(table[..., 0] < self.layout.size, STATE + OBJECT, beyond)
        head = len(runtime.PARAMS)
        values = work.starts | {
            "entry": self._program.compile(),
            "size": work.size,
            "object_size": self.layout.size,
            "stride": self._shape.entry.size,
            "outcome_room": self._outcome_room,
            "known_moves": len(known),
            "actions": self.actions,
            "max_moves": self.max_moves,
            "cells": inputs.cells * bool(inputs.lookahead),
            "has_features": inputs.own + inputs.own_planes,
            "key_slots": len(keys),
            "keys": head,
            "scoring": head + keys.size,
            "inputs": head + keys.size + len(self.scoring),
        }
        parts = [values[name] for name in runtime.PARAMS], keys, self.scoring.view(np.int64), table
        return np.concatenate([np.ravel(part) for part in parts], dtype=np.int64)

    def __getstate__(self) -> dict[str, object]:
        local = ("addresses", "_rules", "params", "_program")
        return {k: v for k, v in RulesGame.__getstate__(self).items() if k not in local}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        WORDS.update(self._words)

    def initial(self) -> Array:
        return self._initial.copy()

    @functools.cached_property
    def _initial(self) -> Array:
        return self.state_of(advance(self.start, SETUP))

    def state_of(self, node: Node) -> Array:
        """The compiled form of a node that follows no outcome of chance within a move."""
        state = np.zeros(self._state_size, np.int32)
        row = self.layout.write(node.state)
        state[SEAT], state[OBJECT : OBJECT + len(row)] = node.seat, row
        if node.request:
            state[runtime.WIDTH] = len(node.request.options)
            state[runtime.IS_WEIGHTED] = len(set(node.request.weights)) > 1
            state[OBJECT + len(row) + 1] = -1  # the length of the move, which says that it is none
        return state

    def node(self, state: Array) -> Node:
        row = state.tolist()
        found: State = self.layout.read(row, OBJECT)
        if row[SEAT] != CHANCE:
            return Node(row[SEAT], found, {} if row[SEAT] == OVER else list_moves(duplicate(found)))
        move, first = (self._work.starts[name] - STATE for name in ("_move", "_outcomes"))
        outcomes, entry = tuple(row[first : first + row[KNOWN]]), row[move : move + 2 + row[move]]
        if entry[1] < 0:
            return advance(self.start, SETUP, outcomes)
        moves = list_moves(duplicate(found)).values()
        return advance(found, next(m for m in moves if entry_of(m) == entry), outcomes)

    def _compare_with(self, game: PythonGame) -> None:
        """Rewriting Python is not safe in every case, so make sure of this one."""
        _ = self.addresses
        rng, node, state = random.Random(0), game.initial(), self.initial()
        for step in range(COMPARED_MOVES):
            try:
                difference = self._difference(
                    game, node, state, step % (COMPARED_MOVES // COMPARED_INPUTS) == 9
                )
                if not difference and node.seat != OVER:
                    action = rng.choice(game.legal(node))
                    node, state = game.play(node, action), self.play(state, action)
                elif not difference:
                    node, state = game.initial(), self.initial()
            except RulesError:
                game.playout(node, 0)  # which may well show a mistake in the rules themselves
                difference = "an error"
            if difference:
                raise Uncompilable(
                    f"compiled, the rules give {difference} that Python does not; do not compute "
                    "with words, rely on the order of a set, or give one list two names",
                    "play",
                )

    def _difference(self, game: PythonGame, node: Node, state: Array, with_inputs: bool) -> str:
        row = self.layout.write(node.state)
        for name, start in self.layout.starts.items():
            end = start + self.layout.fields[name].size
            if row[start:end] != state[OBJECT + start : OBJECT + end].tolist():
                return f"a value of self.{name}"
        if node.seat != self.to_move(state):
            return "a turn"
        if node.seat == OVER:
            return "points" * (game.outcome(node) != self.outcome(state))
        if sorted(game.legal(node)) != sorted(self.legal(state)):
            return "moves"
        if node.seat == CHANCE:
            return "chances" * (not np.allclose(game.chances(node), self.chances(state)))
        return "features" * (
            with_inputs and not np.allclose(game.observe(node), self.observe(state))
        )


def _hooks(example: State, shape: MoveShape, own_planes: int) -> dict[str, Any]:
    """What each method that `Hooks` calls is, in this game."""
    kind: Any = type(example)
    points = getattr(example, "points", None)
    hooks = {
        "_setup": kind.setup,
        "_stuck": kind.stuck,
        "_list_moves": kind.moves,
        "_play": kind.play,
        "_chosen": Hooks._listed_move if shape.is_list else Hooks._whole_move,
        "_points_of": kind.points if callable(points) else Hooks._shared_points,
        "_features": getattr(kind, "features", None),
        "_cell_features": getattr(kind, "cell_features", None),
    }
    if not has_points(example):
        hooks["_points_of"] = Hooks._no_points
    elif isinstance(points, list | tuple):
        hooks["_points_of"] = Hooks._listed_points
    if not hooks["_features"]:
        hooks["_write_features"] = Hooks._nothing
    if not own_planes:
        hooks["_write_cell_features"] = Hooks._nothing
    return hooks
