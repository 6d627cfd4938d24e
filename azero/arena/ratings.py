"""One Elo scale for many agents, from the matches between them (Bradley-Terry)."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from azero.arena.match import Pair
from azero.arena.statistics import Sample, critical_deviance
from azero.confidence import Z_95

ELO = 400 / math.log(10)
PRIOR_VARIANCE = 1.0
"""Added to each match's observed variance, so that a match of draws does not look certain. It is
the variance of one round that either side may sweep."""


@dataclass(frozen=True)
class Rating:
    """With a 95% interval."""

    elo: float
    low: float
    high: float


@dataclass(frozen=True)
class _Model:
    """log odds of a's score = strength of a - strength of b + offset.

    Each array has a row for each match.
    """

    sides: np.ndarray
    """For each agent: 1 if it is `a`, -1 if it is `b`, and otherwise 0."""
    points: np.ndarray
    games: np.ndarray
    offset: np.ndarray | float = 0.0

    @classmethod
    def of(cls, sides: ArrayLike, points: np.ndarray, games: np.ndarray, teams: int) -> "_Model":
        """Each match gets half a game more at par, which keeps a perfect score finite."""
        rivals = max(teams - 1, 1)
        points = points + 0.5 / (1 + rivals)
        return cls(np.array(sides, float), points, games + 0.5, -math.log(rivals))

    def odds(self, strengths: np.ndarray) -> np.ndarray:
        return np.asarray(self.sides @ strengths + self.offset)

    def expected(self, strengths: np.ndarray) -> np.ndarray:
        return np.asarray((1 + np.tanh(self.odds(strengths) / 2)) / 2)

    def residuals(self, strengths: np.ndarray) -> np.ndarray:
        return np.asarray(self.points - self.games * self.expected(strengths))

    def variance(self, strengths: np.ndarray) -> np.ndarray:
        """Of each match's points, were its games independent wins and losses."""
        expected = self.expected(strengths)
        return np.asarray(self.games * expected * (1 - expected))

    def covariance(self, strengths: np.ndarray) -> np.ndarray:
        return np.linalg.pinv((self.sides.T * self.variance(strengths)) @ self.sides, rcond=1e-10)

    def deviance(self, strengths: np.ndarray) -> float:
        odds = self.odds(strengths)
        return float(2 * (self.games @ np.logaddexp(0, odds) - self.points @ odds))

    def fit(self, start: np.ndarray | None = None) -> np.ndarray:
        strengths = np.zeros(self.sides.shape[1]) if start is None else start
        for _ in range(200):  # Newton's method
            step = self.covariance(strengths) @ self.sides.T @ self.residuals(strengths)
            strengths = strengths + step / max(1, length := np.abs(step).max())
            if length < 1e-3:
                break
        return strengths

    def interval_end(self, best: np.ndarray, agent: int, guess: float, rise: float) -> float:
        """The agent's strength, on the side of `guess`, at which the deviance has risen by
        `rise`, with the other agents refitted. The deviance is convex, so Newton finds it."""
        column, others = self.sides[:, agent], np.delete(self.sides, agent, axis=1)
        strengths, target = np.delete(best, agent), self.deviance(best) + rise
        for _ in range(50):
            held = replace(self, sides=others, offset=self.offset + guess * column)
            strengths = held.fit(strengths)
            step = (held.deviance(strengths) - target) / (2 * column @ held.residuals(strengths))
            guess += float(step)
            if abs(step) < 1e-3:
                break
        return guess


def fit_ratings(pairs: Sequence[Pair], zero: str) -> dict[str, Rating]:
    """The likeliest ratings, with the agent `zero` at 0. The matches must connect the agents.

    An interval is for the distance from the mean of all the agents. The effective games count as
    independent wins and losses, so where many are drawn the intervals are on the wide side.
    """
    names = list(dict.fromkeys(name for pair in pairs for name in (pair.a, pair.b)))
    sides = [[(name == p.a) - (name == p.b) for name in names] for p in pairs]
    games = np.array([p.effective_games for p in pairs])
    model = _Model.of(sides, games * np.array([p.score for p in pairs]), games, teams=2)
    strengths = model.fit()
    elos = ELO * (strengths - strengths[names.index(zero)])
    margins = ELO * Z_95 * np.sqrt(np.diag(model.covariance(strengths)))
    return {
        name: Rating(elo, elo - margin, elo + margin)
        for name, elo, margin in zip(names, elos.tolist(), margins.tolist(), strict=True)
    }


def rate_round_robin(agents: int, scores: Sequence[Sample], teams: int = 2) -> list[Rating]:
    """How far each agent after the first is ahead of the first, among three or more.

    `scores` is by match, in the order of `itertools.combinations`. The intervals are of the profile
    likelihood, scaled by the ratio of the observed (sandwich) variance to the model's. The matches
    share their openings, so round n of all the matches together is one observation.
    """
    meetings = itertools.combinations(range(agents), 2)
    sides = [[(each == a) - (each == b) for each in range(1, agents)] for a, b in meetings]
    scored, games = (np.array([list(map(f, s.rounds)) for s in scores]).T for f in (sum, len))
    weights = np.array([s.observations / len(s.rounds) for s in scores])  # below 1 with replays
    model = _Model.of(sides, weights * scored.sum(axis=0), weights * games.sum(axis=0), teams)
    best = model.fit()
    covariance = model.covariance(best)
    influence = model.sides @ covariance  # of a point in each match, on each strength
    residuals = (scored - games * model.expected(best)) * np.sqrt(weights)
    observed, assumed = ((residuals @ influence) ** 2).sum(axis=0), np.diag(covariance)
    prior = PRIOR_VARIANCE * (influence**2).sum(axis=0)
    critical = critical_deviance(min(s.observations for s in scores))
    ratings = []
    for agent, rise in enumerate(critical * (observed + prior) / (assumed + prior)):
        margin = math.sqrt(rise * assumed[agent])
        ends = (model.interval_end(best, agent, best[agent] + m, rise) for m in (-margin, margin))
        ratings.append(Rating(*(ELO * float(strength) for strength in (best[agent], *ends))))
    return ratings
