"""Flat rollouts whose moves are drawn from a network's policy, many games in one batch."""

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

BATCH = 256
FIRST_TIMED_BATCH = 16
EPISODE = np.dtype(
    [("number", "i8"), ("ply", "i8"), ("seat", "i8"), ("action", "i8"), ("choice", "i8")]
)


class Rollouts(NamedTuple):
    episodes: Array  # EPISODE [BATCH]: the unfinished ones come first; `action` is the next to play
    observations: Array  # float32 [BATCH, observation size], in the order of the episodes
    totals: Array  # float64 [actions]: of the outcomes after each legal action, for its mover
    stream: Array


class GuidedRollouts(Planner):
    """Takes the legal actions in turn, and values each by the mean outcome of its rollouts."""

    working_memory = ("_store", "_work")

    def __init__(self, game: Game[Any], budget: Budget, evaluator: Evaluator) -> None:
        self._evaluator = evaluator
        super().__init__(game, budget)

    def prepare(self) -> None:
        game = self.game
        self._store = StateStore(game, BATCH, BATCH)
        self._work = Rollouts(
            np.zeros(BATCH, EPISODE),
            np.zeros((BATCH, math.prod(game.observation_shape)), np.float32),
            np.zeros(game.actions),
            np.zeros(1, np.uint64),
        )
        precompile(advance, self._work, self._store.states, 0, 0)
        precompile(draw_actions, self._work, self._store.states, self._work.observations)

    def plan(self, position: Position, seed: int) -> Plan:
        budget, width, started = self.budget, len(position.legal), time.perf_counter()
        self._work.totals[:], self._work.stream[0] = 0, seed
        done = 0
        count = min(budget.simulations, BATCH if budget.seconds is None else FIRST_TIMED_BATCH)
        while count > 0:
            self._play_out(position, np.arange(done, done + count) % width)
            done += count
            count = min(BATCH, budget.simulations - done)
            if budget.seconds is not None:
                fitting = int(done * (budget.seconds / (time.perf_counter() - started) - 1))
                count = min(count, max(fitting, budget.min_simulations - done))
        visits = done // width + (np.arange(width) < done % width)
        means = self._work.totals[:width] / np.maximum(visits, 1)
        return plan_from_means(means.tolist(), visits.tolist(), False, done)

    def _play_out(self, position: Position, choices: Array) -> None:
        work, states = self._work, self._store.states
        for number, choice in enumerate(choices):
            self._store.put(FIRST_FREE + number, number, position)
            work.episodes[number] = (
                number,
                position.ply,
                position.seat,
                position.legal[choice],
                choice,
            )
        count = len(choices)
        while count := advance(work, states, count, position.seat):
            observations = work.observations[:count].reshape(count, *self.game.observation_shape)
            draw_actions(work, states, np.asarray(self._evaluator(observations)[0], np.float32))
            stop_if_abandoned()


@kernel
def advance(work: Rollouts, states: States, count: int, mover: int) -> int:
    """Play each episode's action. Returns how many games go on, having observed each."""
    kept = 0
    for index in range(count):
        episode = work.episodes[index]
        slot = FIRST_FREE + episode.number
        slots.play(states, slot, episode.action, slot)
        episode.seat, episode.ply = slots.pass_chance(
            states, slot, episode.number, episode.ply + 1, work.stream
        )
        if episode.seat == OVER:
            slots.outcome(states, slot)
            work.totals[episode.choice] += states.values[mover]
        else:
            slots.observe(states, slot, work.observations[kept])
            work.episodes[kept] = episode
            kept += 1
    return kept


@kernel
def draw_actions(work: Rollouts, states: States, logits: Array) -> None:
    """The greatest logit plus Gumbel noise is a draw from the softmax of the legal actions."""
    for index in range(len(logits)):
        episode, best = work.episodes[index], -math.inf
        count = slots.legal(
            states, FIRST_FREE + episode.number, episode.seat, episode.number, episode.ply
        )
        episode.action = states.actions[0]
        for action in states.actions[:count]:
            score = logits[index, action] + gumbel(work.stream)
            if score > best:
                episode.action, best = action, score
