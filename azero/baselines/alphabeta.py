"""Depth-limited alpha-beta search, with expectimax at chance nodes.

Alpha-beta assumes that every other seat plays against the one at the root. Where the seats have
interests in common that is wrong, and the search is max^n: each seat takes the outcome that is best
for itself, and nothing is proven that rests on how a seat breaks a tie. The recursion is a stack of
frames, so that it can pause at any node.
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
from azero.jit.internals import call_python
from azero.parallel.threads import stop_if_abandoned
from azero.search.settings import MAX_SIMULATIONS, Budget, Seconds, Simulations

DEFAULT_DEPTH, MAX_DEPTH = 5, 100
STACK_HEIGHT = 4 * MAX_DEPTH
"""A chance node takes a level of the stack, but does not count as depth."""
DISCOUNT = 1e-9
"""Each level takes this share off an outcome, so that wins come soon and losses late."""
WIN = BEST * (1 - DISCOUNT * (STACK_HEIGHT + 1))
"""Even the slowest win is worth more than this."""
MAX_ESTIMATE = WIN - DISCOUNT
"""A network's value is clipped to this, so that it never counts as a proven win."""
SAME_VALUE = 2 * DISCOUNT * STACK_HEIGHT
"""Values that are closer than this may differ by their discount alone."""
UNLIMITED = Budget(MAX_SIMULATIONS)
HISTORY = 0
"""The row of `States.history` that the search uses."""

FRAME = np.dtype(
    [
        ("alpha", "f8"),
        ("beta", "f8"),
        ("seat", "i8"),
        ("depth", "i8"),  # the moves still to look ahead
        ("count", "i8"),  # of its actions
        ("next", "i8"),  # the index of the action being searched
        ("best", "i8"),  # the last action that was best at this level, which is tried first
        ("exact", "i8"),  # whether its values rest on outcomes alone, and on every action
        ("tied", "i8"),  # max^n: whether its seat's best actions differ for the other seats
    ]
)
PROGRESS = np.dtype(
    [
        ("level", "i8"),  # -1 once the search is done
        ("ply", "i8"),  # of the root
        ("nodes", "i8"),
        ("max_n", "i8"),  # whether the search is max^n, and not alpha-beta
        ("outcomes", "i8"),  # how many it has seen
        ("common_interest", "i8"),  # whether it has seen one that every seat prefers to another
        ("evaluate", "i8"),  # the address of the function that values an open position, or 0
    ]
)


class Stack(NamedTuple):
    progress: Record  # PROGRESS
    frames: Array  # FRAME [STACK_HEIGHT]
    values: Array  # float64 [STACK_HEIGHT + 1, seats]: the best so far, or the expectation
    actions: Array  # int32 [STACK_HEIGHT, actions]
    chances: Array  # float64 [STACK_HEIGHT, actions]
    last_outcome: Array  # float64 [seats]


class Result(NamedTuple):
    """The result of one search to a fixed depth. `value` is for the seat at the root."""

    action: int
    value: float
    exact: bool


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
        depth: Annotated[int, Field(ge=1, le=MAX_DEPTH)] | None = None,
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
        game, evaluator, shape = self.game, self._evaluator, (STACK_HEIGHT, self.game.actions)
        self._store = StateStore(game, STACK_HEIGHT + 1)
        progress, states = np.zeros(1, PROGRESS)[0], self._store.states
        frames, values = np.zeros(STACK_HEIGHT, FRAME), np.zeros((STACK_HEIGHT + 1, game.seats))
        self._stack = Stack(
            progress, frames, values, np.zeros(shape, "i4"), np.zeros(shape), np.zeros(game.seats)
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
        game, progress, deadline = self.game, self._stack.progress, self.budget.deadline()
        self._store.put(FIRST_FREE, HISTORY, position)
        order = random.Random(seed).sample(position.legal, len(position.legal))  # breaks ties
        progress["ply"], self._stack.frames["best"] = position.ply, -1
        progress["nodes"] = progress["outcomes"] = progress["common_interest"] = 0
        max_n = game.seats == 1 or bool(game.seat_teams)
        deepest = self._depth or (DEFAULT_DEPTH if self.budget == UNLIMITED else MAX_DEPTH)

        def search_to(depth: int, max_n: bool, nodes: int = MAX_SIMULATIONS) -> Result | None:
            if depth == 1:  # it always finishes, so that there is a move
                return self._search_to(position, order, 1, max_n, MAX_SIMULATIONS, math.inf)
            nodes = min(nodes, self.budget.simulations)
            return self._search_to(position, order, depth, max_n, nodes, deadline)

        value, proven = 0.0, False
        for depth in range(1, deepest + 1):
            found = search_to(depth, max_n)
            if found and not max_n and progress["common_interest"]:
                found = search_to(depth, max_n := True)
            if found is None:
                break
            is_settled = found.exact or (not max_n and abs(found.value) >= WIN)
            proven = is_settled and (max_n or self._is_proof(found))
            if is_settled and not proven and game.seats == 2:
                # An action that alpha-beta skipped may be good for both seats. Max^n skips none.
                checked = search_to(depth, True, 5 * int(progress["nodes"]) + 5000)
                if checked and (checked.exact or progress["common_interest"]):
                    found, max_n = checked, True
                    is_settled = proven = checked.exact
            order.insert(0, order.pop(order.index(found.action)))
            value = round(found.value, 6)
            if is_settled:
                break
        values = [value if action == order[0] else None for action in position.legal]
        best = position.legal.index(order[0])
        return Plan(best, values, [0] * len(order), int(progress["nodes"]), proven)

    def _is_proof(self, found: Result) -> bool:
        """Whether a result of alpha-beta is the true value. A win against all replies always is.
        Any other result needs a zero-sum game for two, which only a built-in one is known to be."""
        if found.value >= WIN:
            return not self.game.defines("is_sampled")
        return self.game.seats == 2 and type(self.game).__module__.startswith("azero.games.")

    def _search_to(
        self,
        position: Position,
        order: list[int],
        depth: int,
        max_n: bool,
        most_nodes: int,
        deadline: float,
    ) -> Result | None:
        """Search the actions in `order` to a depth. None if the nodes or the time ran out first."""
        stack, progress, root = self._stack, self._stack.progress, self._stack.frames[0]
        stack.actions[0, : len(order)] = order
        beta, exact = WIN if max_n else math.inf, not self.game.is_sampled(position.state)
        stack.frames[0] = -math.inf, beta, position.seat, depth, len(order), 0, order[0], exact, 0
        progress["level"], progress["max_n"] = 0, max_n
        while progress["level"] >= 0:
            stop_if_abandoned()
            left = most_nodes - int(progress["nodes"])
            if left <= 0 or time.perf_counter() > deadline:
                return None
            with self.pace as most:
                search(stack, self._store.states, min(left, most))
        value = float(stack.values[0, position.seat])
        return Result(int(root["best"]), value, bool(root["exact"]))


@kernel
def search(stack: Stack, states: States, nodes: int) -> None:
    """Go on with the search for up to so many new nodes."""
    progress = stack.progress
    last = progress.nodes + nodes
    while progress.level >= 0:
        level, frame = progress.level, stack.frames[progress.level]
        if frame.next == frame.count or frame.alpha >= frame.beta:
            progress.level -= 1
            if level > 0:
                back_up(stack, level - 1, frame.exact != 0 and not frame.tied)
        elif progress.nodes == last:
            break
        else:
            progress.nodes += 1
            action = stack.actions[level, frame.next]
            slots.play(states, FIRST_FREE + level, action, FIRST_FREE + level + 1)
            enter(stack, states, level + 1)


@inline
def enter(stack: Stack, states: States, level: int) -> None:
    """Value a new node if it is a leaf, and otherwise open a frame for it."""
    progress, parent, seats = stack.progress, stack.frames[level - 1], len(states.values)
    slot, ply = FIRST_FREE + level, progress.ply + level
    seat, depth = slots.to_move(states, slot, ply), parent.depth - (parent.seat != CHANCE)
    for each in range(seats):
        stack.values[level, each] = 0
    if seat == OVER:
        slots.outcome(states, slot)
        look_for_common_interest(stack, states.values)
        for each in range(seats):
            stack.values[level, each] = states.values[each] * (1 - DISCOUNT * level)
        back_up(stack, level - 1, True)
    elif level == STACK_HEIGHT or (depth == 0 and seat != CHANCE):
        if progress.evaluate and seat != CHANCE:
            slots.observe(states, slot, states.observation)
            call_python(progress.evaluate, 0, 0, 0)
            for turn in range(seats):  # the network's values start with the seat to move
                estimate = min(max(states.values[turn], -MAX_ESTIMATE), MAX_ESTIMATE)
                stack.values[level, (seat + turn) % seats] = estimate
        back_up(stack, level - 1, False)
    else:
        frame, progress.level = stack.frames[level], level
        frame.seat, frame.depth, frame.next, frame.tied = seat, depth, 0, False
        frame.exact = not slots.is_sampled(states, slot)
        if seat == CHANCE:  # an expectation needs the exact value of every outcome
            frame.alpha, frame.beta = -math.inf, math.inf
        elif progress.max_n:  # only a win for the seat to move makes its other actions needless
            frame.alpha, frame.beta = -math.inf, WIN
        else:
            frame.alpha, frame.beta = parent.alpha, parent.beta
        frame.count = slots.legal(states, slot, seat, HISTORY, ply)
        actions, chances = stack.actions[level], stack.chances[level]
        for index in range(frame.count):
            actions[index], chances[index] = states.actions[index], states.chances[index]
            if actions[index] == frame.best and seat != CHANCE:
                actions[index], actions[0] = actions[0], frame.best


@inline
def look_for_common_interest(stack: Stack, outcome: Array) -> None:
    """Notice an outcome that is better for every seat than the last one, or worse for every one."""
    progress, better, worse = stack.progress, True, True
    for seat in range(len(outcome)):
        better &= outcome[seat] > stack.last_outcome[seat]
        worse &= outcome[seat] < stack.last_outcome[seat]
        stack.last_outcome[seat] = outcome[seat]
    progress.common_interest |= progress.outcomes > 0 and (better or worse)
    progress.outcomes += 1


@inline
def back_up(stack: Stack, level: int, exact: bool) -> None:
    """Give a frame the values of its present action, and move it on to the next."""
    frame, values, new = stack.frames[level], stack.values[level], stack.values[level + 1]
    frame.exact &= exact
    if frame.seat == CHANCE:
        for seat in range(len(values)):
            values[seat] += stack.chances[level, frame.next] * new[seat]
    else:
        scored_seat = frame.seat if stack.progress.max_n else stack.frames[0].seat
        maximises, value, best = frame.seat == scored_seat, new[scored_seat], values[scored_seat]
        if stack.progress.max_n and frame.next > 0:
            if abs(value - best) < SAME_VALUE:
                for seat in range(len(values)):
                    frame.tied |= abs(new[seat] - values[seat]) >= SAME_VALUE
            elif value > best:
                frame.tied = False
        if frame.next == 0 or (value > best if maximises else value < best):
            frame.best = stack.actions[level, frame.next]
            for seat in range(len(values)):
                values[seat] = new[seat]
            if stack.progress.max_n:
                if value >= WIN and (level == 0 or is_decisive(new)):
                    frame.alpha, frame.exact = value, exact  # no other action can be better
            elif maximises:
                frame.alpha = max(frame.alpha, value)
            else:
                frame.beta = min(frame.beta, value)
    frame.next += 1


@inline
def is_decisive(values: Array) -> bool:
    """Whether every seat wins or loses. If not, another way to win may change the ranks."""
    decisive = True
    for value in values:
        decisive &= abs(value) >= WIN
    return decisive
