"""Flat rollouts whose moves are drawn from a network's policy, many games in step."""

import math
import time
from typing import Any, NamedTuple

import numpy as np

from azero.baselines.planner import Plan, Planner, plan_from_means
from azero.evaluators import Evaluator
from azero.game import slots
from azero.game.contract import OVER, Game
from azero.game.position import Position
from azero.game.slots import FIRST_FREE, States
from azero.game.slots.store import StateStore
from azero.jit import Array, kernel, precompile
from azero.jit.random import gumbel
from azero.parallel.threads import stop_if_abandoned
from azero.search.settings import Budget

AT_ONCE = 256
FIRST_TIMED = 16
WALKER = np.dtype(
    [("line", "i8"), ("ply", "i8"), ("seat", "i8"), ("action", "i8"), ("choice", "i8")]
)


class Rollouts(NamedTuple):
    walkers: Array  # WALKER [AT_ONCE]: the games still going, first; `action` is the next to play
    observations: Array  # float32 [AT_ONCE, observation size], in the order of the walkers
    totals: Array  # float64 [actions]: of the outcomes after each legal action, for its mover
    stream: Array


class GuidedRollouts(Planner):
    working_memory = ("_store", "_work")

    def __init__(self, game: Game[Any], budget: Budget, evaluator: Evaluator) -> None:
        self._evaluator = evaluator
        super().__init__(game, budget)

    def prepare(self) -> None:
        game = self.game
        self._store = StateStore(game, AT_ONCE, AT_ONCE)
        self._work = Rollouts(
            np.zeros(AT_ONCE, WALKER),
            np.zeros((AT_ONCE, math.prod(game.observation_shape)), np.float32),
            np.zeros(game.actions),
            np.zeros(1, np.uint64),
        )
        precompile(advance, self._work, self._store.states, 0, 0)
        precompile(draw_actions, self._work, self._store.states, self._work.observations)

    def plan(self, position: Position, seed: int) -> Plan:
        budget, width, started = self.budget, len(position.legal), time.perf_counter()
        self._work.totals[:], self._work.stream[0] = 0, seed
        done, count = 0, min(budget.simulations, AT_ONCE if budget.seconds is None else FIRST_TIMED)
        while count > 0:
            self._play_out(position, np.arange(done, done + count) % width)
            done += count
            count = min(AT_ONCE, budget.simulations - done)
            if budget.seconds is not None:
                fitting = int(done * (budget.seconds / (time.perf_counter() - started) - 1))
                count = min(count, max(fitting, budget.min_simulations - done))
        visits = done // width + (np.arange(width) < done % width)
        means = self._work.totals[:width] / np.maximum(visits, 1)
        return plan_from_means(means.tolist(), visits.tolist(), False, done)

    def _play_out(self, position: Position, choices: Array) -> None:
        work, states = self._work, self._store.states
        for line, choice in enumerate(choices):
            self._store.put(FIRST_FREE + line, line, position)
            work.walkers[line] = line, position.ply, position.seat, position.legal[choice], choice
        count = len(choices)
        while count := advance(work, states, count, position.seat):
            observations = work.observations[:count].reshape(count, *self.game.observation_shape)
            draw_actions(work, states, np.asarray(self._evaluator(observations)[0], np.float32))
            stop_if_abandoned()


@kernel
def advance(work: Rollouts, states: States, count: int, mover: int) -> int:
    """Play each walker's action. Returns how many games go on, having observed each."""
    kept = 0
    for index in range(count):
        walker = work.walkers[index]
        slot = FIRST_FREE + walker.line
        slots.play(states, slot, walker.action, slot)
        walker.seat, walker.ply = slots.pass_chance(
            states, slot, walker.line, walker.ply + 1, work.stream
        )
        if walker.seat == OVER:
            slots.outcome(states, slot)
            work.totals[walker.choice] += states.values[mover]
        else:
            slots.observe(states, slot, work.observations[kept])
            work.walkers[kept] = walker
            kept += 1
    return kept


@kernel
def draw_actions(work: Rollouts, states: States, logits: Array) -> None:
    """The greatest logit plus Gumbel noise is a draw from the softmax of the legal actions."""
    for index in range(len(logits)):
        walker, best = work.walkers[index], -math.inf
        count = slots.legal(states, FIRST_FREE + walker.line, walker.seat, walker.line, walker.ply)
        walker.action = states.actions[0]
        for action in states.actions[:count]:
            score = logits[index, action] + gumbel(work.stream)
            if score > best:
                walker.action, best = action, score
