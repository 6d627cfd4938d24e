"""A self-play worker: weights and an order go in, games come out.

It keeps nothing from one order to the next. Games that are under way travel with the order, so
any worker can take any order, and a saved run holds all there is to know.
"""

import time
from dataclasses import dataclass
from typing import Any

import numpy as np

from azero.evaluators import Evaluator
from azero.game.contract import Game
from azero.jit.arrays import enlarged
from azero.jit.random import derive_seed
from azero.parallel.threads import stop_if_abandoned
from azero.search import Search, Settings
from azero.search.tree import NONE

from .moves import Moves
from .recipe import SelfPlay
from .selfplay import BOARD, TALLY, Session, play_moves


@dataclass(frozen=True)
class Order:
    positions: int
    """Stop after searching this many."""
    seconds: float
    """Or after this long, once there is a position to show."""
    seed: int
    unfinished: Moves


@dataclass(frozen=True)
class Delivery:
    finished: Moves
    unfinished: Moves
    tally: dict[str, float]
    """The fields of `TALLY`, and the number of `evaluations`."""
    seconds: float
    network_seconds: float


@dataclass(frozen=True)
class Worker:
    game: Game[Any]
    recipe: SelfPlay
    boards: int
    """How many games it plays at once."""

    def play(self, evaluator: Evaluator, order: Order) -> Delivery:
        recipe, started = self.recipe, time.perf_counter()
        search = Search(
            self.game,
            evaluator,
            Settings.of(
                recipe.select,
                recipe.exploration,
                recipe.solver,
                noise=recipe.noise,
                softness=recipe.softness,
                sharpness=recipe.sharpness,
            ),
            trees=self.boards,
            simulations=recipe.simulations,
            cache=recipe.cache,
        )
        search.forest.streams[:, 0] = [derive_seed(order.seed, b) for b in range(self.boards)]
        session = self._session(order.unfinished)
        tally = session.tally
        while True:
            while not play_moves(search.forest, search.states, search.settings, session):
                larger = (enlarged(column, 2 * len(column) + 1024) for column in session.record)
                session = session._replace(record=Moves(*larger))
            is_late = tally["positions"] > 0 and time.perf_counter() > started + order.seconds
            if is_late or tally["positions"] >= order.positions:
                break
            search.step()
            stop_if_abandoned()
        counts = {name: tally[name].item() for name in TALLY.names or ()}
        counts["evaluations"] = search.evaluations
        games = session.record.take(np.arange(tally["rows"])).split()
        return Delivery(*games, counts, time.perf_counter() - started, search.evaluator_seconds)

    def _session(self, unfinished: Moves) -> Session:
        """A session whose first boards take up the unfinished games, as far as they go round."""
        _, starts = np.unique(unfinished.game, return_index=True)
        bounds = np.append(starts, len(unfinished.game))[: self.boards + 1]
        record = unfinished.take(np.arange(bounds[-1]))
        boards, tally = np.zeros(self.boards, BOARD), np.zeros(1, TALLY)[0]
        boards["game"] = NONE
        boards["first"][: len(bounds) - 1], boards["last"][: len(bounds) - 1] = (
            bounds[:-1],
            bounds[1:],
        )
        tally["rows"], tally["options"] = len(record.game), len(record.options)
        tally["games"] = record.game.max(initial=-1) + 1
        recipe = self.recipe
        return Session(
            boards, record, tally, recipe.simulations, recipe.temperature, recipe.opening_moves
        )
