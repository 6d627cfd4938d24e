"""Searching a position, for the page to show."""

import math
import random
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from azero.agents.base import Agent, Analysis, MoveReport
from azero.agents.searching import SearchAgent
from azero.game.contract import CHANCE, PASS
from azero.game.position import Position
from azero.scoring import is_go
from azero.search import Budget
from azero.search.tree import ROOT
from azero.search.view import Node

TREE_NODES = 30
"""The page gets the children of this many nodes: those with the most visits for their depth."""
TREE_WIDTH = 7
MOST_OUTCOMES = 64
"""Where chance has more outcomes than this, so many are drawn at random and searched."""
REPORT_SECONDS = 0.1

Tree = list[dict[str, Any]]


@dataclass(frozen=True)
class Evaluation:
    """What one agent has found out about one position."""

    agent: str
    has_network: bool
    analysis: Analysis
    """Where chance is to move, its moves are the outcomes, with their probabilities as priors."""
    seat: int
    """Whose view the values of `analysis` take."""
    values: tuple[float, ...] | None = None
    """For each seat, if the agent searches a tree. These are the root's mean values. The best
    move's value is the highest of many noisy estimates, which flatters the seat to move."""
    visits: int = 0
    tree: Tree | None = None

    @property
    def depth(self) -> tuple[bool, int]:
        return self.analysis.proven, self.visits

    def or_deeper(self, other: "Evaluation | None") -> "Evaluation":
        """The more reliable of two. If it has no tree, it takes the other's."""
        deep, shallow = (other, self) if other and other.depth > self.depth else (self, other)
        return replace(deep, tree=deep.tree or (shallow.tree if shallow else None))


def search(
    agent: Agent, position: Position, seed: int, with_tree: bool = True
) -> Iterator[Evaluation]:
    """An agent's evaluation as it grows. The last one is final."""
    has_network = isinstance(agent, SearchAgent) and agent.evaluator is not None
    for analysis in agent.ponder(position, seed, REPORT_SECONDS):
        evaluation = Evaluation(str(agent), has_network, analysis, position.seat)
        if isinstance(agent, SearchAgent):
            root = agent.search.arrays(0).nodes[ROOT]
            values = tuple(root["value"][: position.game.seats].tolist())
            evaluation = replace(evaluation, values=values, visits=int(root["visits"]))
        yield evaluation
    if with_tree and isinstance(agent, SearchAgent):
        yield replace(evaluation, tree=_outline(agent.tree().root))


class _Estimate(NamedTuple):
    values: tuple[float, ...]
    visits: int
    proven: bool


class Analyst:
    """The tree search that analyses positions, whoever plays them."""

    def __init__(self, agent: SearchAgent, seed: int = 0) -> None:
        self._agent, self._seed = agent, seed

    def evaluate(
        self, position: Position, budget: Budget, with_tree: bool = True
    ) -> Iterator[Evaluation]:
        """The evaluation of a position that is not over, as it grows."""
        if position.seat == CHANCE:
            return self._evaluate_outcomes(position, budget)
        return search(self._with(budget), _as_people_count(position), self._seed, with_tree)

    def evaluate_other_moves(
        self, position: Position, proof: Evaluation, seconds: float
    ) -> Iterator[Evaluation]:
        """Search stops once it has proven the best move. This searches each of the others."""
        position, started = _as_people_count(position), time.perf_counter()
        moves, visits = {move.move: move for move in proof.analysis.moves}, 0
        unproven = [move for move in moves.values() if not move.proven]
        reported = started
        for done, move in enumerate(sorted(unproven, key=lambda move: -move.prior), 1):
            budget = _share(Budget(seconds=seconds), len(unproven))
            found = self._estimate(position.play(position.parse(move.move)), budget)
            visits += found.visits
            if found.proven or found.visits > move.visits:
                moves[move.move] = _report(move.move, move.prior, found, proof.seat)
            now = time.perf_counter()
            is_last = done == len(unproven) or now > started + 2 * seconds
            if is_last or now > reported + REPORT_SECONDS:
                analysis = replace(
                    proof.analysis,
                    moves=tuple(moves.values()),
                    simulations=proof.analysis.simulations + visits,
                    seconds=proof.analysis.seconds + now - started,
                )
                yield replace(proof, analysis=analysis, visits=proof.visits + visits)
                reported = now
            if is_last:
                return

    def _evaluate_outcomes(self, position: Position, budget: Budget) -> Iterator[Evaluation]:
        started = time.perf_counter()
        seat = next((before.seat for before, _ in position.retrace() if before.seat >= 0), 0)
        outcomes = self._estimate_outcomes(position, budget, MOST_OUTCOMES)
        values, visits, proven = _expectation(position, outcomes)
        moves = tuple(
            _report(position.name(action), probability, estimate, seat)
            for action, (probability, estimate) in outcomes.items()
        )
        analysis = Analysis(
            None, values[seat], moves, visits, time.perf_counter() - started, proven
        )
        agent = self._with(budget)
        yield Evaluation(str(agent), agent.evaluator is not None, analysis, seat, values, visits)

    def _estimate(
        self, position: Position, budget: Budget, most_outcomes: int = MOST_OUTCOMES
    ) -> _Estimate:
        while position.seat == CHANCE and most_outcomes == 1:  # however many draws are in a row
            position = position.play(position.random_action(self._rng(position)))
            if position.seat != CHANCE:
                return self._estimate(position, budget)._replace(proven=False)
        if position.outcome is not None:
            return _Estimate(position.outcome, 1, True)
        if position.seat == CHANCE:
            return _expectation(position, self._estimate_outcomes(position, budget, most_outcomes))
        *_, last = self.evaluate(position, budget, with_tree=False)
        assert last.values is not None
        return _Estimate(last.values, last.visits, last.analysis.proven)

    def _estimate_outcomes(
        self, position: Position, budget: Budget, most: int
    ) -> dict[int, tuple[float, _Estimate]]:
        """The weight and the estimate of each outcome of chance, or of a sample of `most`."""
        weights = dict(zip(position.legal, position.game.chances(position.state), strict=True))
        if len(weights) > most:
            drawn = self._rng(position).choices(position.legal, list(weights.values()), k=most)
            weights = {action: drawn.count(action) / most for action in sorted(drawn)}
        budget, most = _share(budget, len(weights)), most // len(weights)
        return {
            action: (float(weight), self._estimate(position.play(action), budget, most))
            for action, weight in weights.items()
        }

    def _with(self, budget: Budget) -> SearchAgent:
        agent = self._agent.with_budget(budget)
        agent.name = "az" if agent.evaluator else "mcts"  # the budget in its spec does not apply
        agent.temperature = agent.random_moves = 0.0
        return agent

    def _rng(self, position: Position) -> random.Random:
        return random.Random(f"{self._seed} {position.ply} {position.action}")


def _as_people_count(position: Position) -> Position:
    """By the rules of Go, a second pass ends the game with every stone alive. People remove the
    dead stones, so the analysis must not count on that ending: it forgets the first pass."""
    before, action = position.previous, position.action
    if is_go(position.game) and before and action is not None and before.name(action) == PASS:
        return position.with_cells(position.game.cells(position.state), position.seat)
    return position


def _share(budget: Budget, parts: int) -> Budget:
    most, least = (math.ceil(n / parts) for n in (budget.simulations, budget.min_simulations))
    return Budget(most, budget.seconds and budget.seconds / parts, least)


def _report(move: str, prior: float, estimate: _Estimate, seat: int) -> MoveReport:
    return MoveReport(move, prior, estimate.visits, estimate.values[seat], estimate.proven)


def _expectation(position: Position, outcomes: dict[int, tuple[float, _Estimate]]) -> _Estimate:
    weights, estimates = zip(*outcomes.values(), strict=True)
    values = np.average([each.values for each in estimates], axis=0, weights=weights)
    proven = len(outcomes) == len(position.legal) and all(each.proven for each in estimates)
    return _Estimate(tuple(values.tolist()), sum(each.visits for each in estimates), proven)


def _outline(root: Node) -> Tree:
    """The most visited part of a tree, as the root's children, each with its own."""
    top: Tree = []
    waiting, start = [(root, top)], root.position.ply
    for _ in range(TREE_NODES):
        if not waiting:
            break
        waiting.sort(key=lambda item: item[0].visits / 4 ** (item[0].position.ply - start))
        node, children = waiting.pop()
        for child in node.children[:TREE_WIDTH]:
            facts = {key: getattr(child, key) for key in ("move", "prior", "visits", "value")}
            children.append(facts | {"proven": child.proven, "seat": node.position.seat})
            waiting.append((child, children[-1].setdefault("children", [])))
    return top
