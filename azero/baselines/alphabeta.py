"""Depth-limited alpha-beta search, with expectimax at chance nodes.

Values are those of the seat at the root. With more than two seats, it assumes that all the others
play against that one. The recursion is a stack of frames, so that it can pause at any node.
"""

import math
import random
import time
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
from pydantic import Field

from azero.baselines.planner import Plan, Planner
from azero.errors import AzeroError
from azero.evaluators.loading import trained_evaluator
from azero.game import slots
from azero.game.contract import BEST, CHANCE, OVER, Game
from azero.game.position import Position
from azero.game.slots import FIRST_FREE, States
from azero.game.slots.store import StateStore
from azero.jit import Array, Record, inline, kernel, precompile
from azero.jit.calls import call_python
from azero.parallel.threads import stop_if_abandoned
from azero.search.settings import MAX_SIMULATIONS, Budget, Seconds, Simulations

DEFAULT_DEPTH, DEEPEST = 5, 100
LEVELS = 4 * DEEPEST
"""Chance nodes take a level of the stack, but no depth."""
HASTE = 1e-9
"""Each level takes this share off an outcome, so that wins come soon and losses late."""
LINE = 0
UNLIMITED = Budget(MAX_SIMULATIONS)

FRAME = np.dtype(
    [
        ("alpha", "f8"),
        ("beta", "f8"),
        ("value", "f8"),  # the best so far; under chance, the expectation so far
        ("seat", "i8"),
        ("depth", "i8"),  # the moves still to look ahead
        ("count", "i8"),  # of its actions
        ("next", "i8"),
        ("best", "i8"),  # the last action that was best at this level, which is tried first
    ]
)
PROGRESS = np.dtype(
    [
        ("level", "i8"),  # -1 once the search is done
        ("ply", "i8"),  # of the root
        ("nodes", "i8"),
        ("guessed", "i8"),  # whether any leaf was an open position
        ("evaluate", "i8"),  # the address of the function that values one, or 0
    ]
)


class Stack(NamedTuple):
    progress: Record  # PROGRESS
    frames: Array  # FRAME [LEVELS]
    actions: Array  # int32 [LEVELS, actions]
    chances: Array  # float64 [LEVELS, actions]


class AlphaBeta(Planner):
    """Looks a fixed number of moves ahead, and values the leaves by the outcome or a network.

    With `sims` (nodes) or `seconds`, it looks as far ahead as those allow.
    """

    working_memory = ("_store", "_stack", "_evaluate")

    def __init__(
        self,
        game: Game[Any],
        /,
        *,
        depth: Annotated[int, Field(ge=1, le=DEEPEST)] | None = None,
        sims: Simulations | None = None,
        seconds: Seconds | None = None,
        leaves: Literal["outcome", "network"] = "outcome",
        checkpoint: Path | None = None,
    ) -> None:
        if game.actions > 2**17:
            raise AzeroError(f"alphabeta takes games of up to {2**17:,} actions")
        self._depth = depth
        has_network = leaves == "network" or checkpoint
        self._evaluator = trained_evaluator(game, checkpoint) if has_network else None
        super().__init__(game, Budget.of(sims, seconds, MAX_SIMULATIONS))

    @property
    def is_deterministic(self) -> bool:
        """Ties are broken at random, but a network's values are never tied."""
        return self._evaluator is not None

    def prepare(self) -> None:
        game, evaluator, shape = self.game, self._evaluator, (LEVELS, self.game.actions)
        self._store = StateStore(game, LEVELS + 1)
        progress, states = np.zeros(1, PROGRESS)[0], self._store.states
        self._stack = Stack(
            progress, np.zeros(LEVELS, FRAME), np.zeros(shape, "i4"), np.zeros(shape)
        )
        if evaluator:
            size = math.prod(game.observation_shape)
            observation = states.observation[:size].reshape(1, *game.observation_shape)

            def evaluate(*_: int) -> int:
                states.values[:] = np.asarray(evaluator(observation)[1])[0]
                return 0

            self._evaluate, progress["evaluate"] = evaluate, id(evaluate)
        precompile(search, self._stack, states, 0)

    def plan(self, position: Position, seed: int) -> Plan:
        progress, frames, actions, _ = self._stack
        deadline = self.budget.deadline()
        self._store.put(FIRST_FREE, LINE, position)
        order = random.Random(seed).sample(
            position.legal, len(position.legal)
        )  # ties go to the first
        progress["ply"], progress["nodes"], frames["best"] = position.ply, 0, -1
        value, proven = 0.0, False
        deepest = self._depth or (DEFAULT_DEPTH if self.budget == UNLIMITED else DEEPEST)
        for depth in range(1, deepest + 1):
            actions[0, : len(order)] = order
            frames[0] = (
                -math.inf,
                math.inf,
                -math.inf,
                position.seat,
                depth,
                len(order),
                0,
                order[0],
            )
            progress["level"] = progress["guessed"] = 0
            if not self._finish(deadline, must=depth == 1):
                break
            order.insert(0, order.pop(order.index(frames[0]["best"])))
            value = round(float(frames[0]["value"]), 6)
            if proven := not progress["guessed"] or (abs(value) == BEST and not self._evaluator):
                break
        values = [value if action == order[0] else None for action in position.legal]
        is_exact = proven and self.game.seats <= 2
        return Plan(
            position.legal.index(order[0]),
            values,
            [0] * len(order),
            int(progress["nodes"]),
            is_exact,
        )

    def _finish(self, deadline: float, must: bool) -> bool:
        """Run the search to its end. False if the budget ran out first."""
        progress = self._stack.progress
        while progress["level"] >= 0:
            stop_if_abandoned()
            left = MAX_SIMULATIONS if must else self.budget.simulations - int(progress["nodes"])
            if not must and (left <= 0 or time.perf_counter() > deadline):
                return False
            with self.pace as most:
                search(self._stack, self._store.states, min(left, most))
        return True


@kernel
def search(stack: Stack, states: States, nodes: int) -> None:
    """Go on for up to so many new nodes."""
    progress = stack.progress
    last = progress.nodes + nodes
    while progress.level >= 0:
        level, frame = progress.level, stack.frames[progress.level]
        if frame.next == frame.count or frame.alpha >= frame.beta:
            progress.level -= 1
            if level > 0:
                take_value(stack, level - 1, frame.value)
        elif progress.nodes == last:
            break
        else:
            progress.nodes += 1
            slots.play(
                states, FIRST_FREE + level, stack.actions[level, frame.next], FIRST_FREE + level + 1
            )
            enter(stack, states, level + 1)


@inline
def enter(stack: Stack, states: States, level: int) -> None:
    """Value a new node if it is a leaf, and otherwise open a frame for it."""
    progress, parent, mover = stack.progress, stack.frames[level - 1], stack.frames[0].seat
    slot, ply = FIRST_FREE + level, progress.ply + level
    seat, depth = slots.to_move(states, slot, ply), parent.depth - (parent.seat != CHANCE)
    if seat == OVER:
        slots.outcome(states, slot)
        take_value(stack, level - 1, states.values[mover] * (1 - HASTE * level))
    elif level == LEVELS or (depth == 0 and seat != CHANCE):
        progress.guessed, value = True, 0.0
        if progress.evaluate and seat != CHANCE:
            slots.observe(states, slot, states.observation)
            call_python(progress.evaluate, 0, 0, 0)
            # A guess never equals a sure result.
            value = states.values[(mover - seat) % len(states.values)] * (1 - HASTE * LEVELS)
        take_value(stack, level - 1, value)
    else:
        frame, progress.level = stack.frames[level], level
        frame.seat, frame.depth, frame.next = seat, depth, 0
        frame.value = 0.0 if seat == CHANCE else -math.inf if seat == mover else math.inf
        # An expectation needs exact values, so the window opens wide at a chance node.
        frame.alpha = -math.inf if seat == CHANCE else parent.alpha
        frame.beta = math.inf if seat == CHANCE else parent.beta
        frame.count = slots.legal(states, slot, seat, LINE, ply)
        actions = stack.actions[level]
        for index in range(frame.count):
            actions[index], stack.chances[level, index] = (
                states.actions[index],
                states.chances[index],
            )
            if actions[index] == frame.best and seat != CHANCE:
                actions[index], actions[0] = actions[0], frame.best


@inline
def take_value(stack: Stack, level: int, value: float) -> None:
    """Give a frame the value of its present action, and move it on to the next."""
    frame = stack.frames[level]
    is_ours = frame.seat == stack.frames[0].seat
    if frame.seat == CHANCE:
        frame.value += stack.chances[level, frame.next] * value
    elif value > frame.value if is_ours else value < frame.value:
        frame.value, frame.best = value, stack.actions[level, frame.next]
        if is_ours:
            frame.alpha = max(frame.alpha, value)
        else:
            frame.beta = min(frame.beta, value)
    frame.next += 1
