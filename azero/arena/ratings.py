"""One Elo scale for many agents, from the matches between them (Bradley-Terry)."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from azero.arena.comparison import Pair

ELO = 400 / math.log(10)
Z_95 = 1.959964


@dataclass(frozen=True)
class Rating:
    """With a 95% interval for its distance from the mean of all the agents."""

    elo: float
    low: float
    high: float


def fit_ratings(pairs: Sequence[Pair], zero: str) -> dict[str, Rating]:
    """The likeliest ratings, with the agent `zero` at 0. The matches must connect the agents.

    Each match gets half a drawn game more, which keeps a perfect score finite. Games count as
    independent wins and losses, so where many are drawn the intervals are on the wide side.
    """
    names = list(dict.fromkeys(name for pair in pairs for name in (pair.a, pair.b)))
    sides = np.array([[(name == p.a) - (name == p.b) for name in names] for p in pairs], float)
    played = np.array([p.wins + p.draws + p.losses for p in pairs])
    points, games = played * np.array([p.score for p in pairs]) + 0.25, played + 0.5
    strengths = np.zeros(len(names))
    for _ in range(100):  # Newton's method
        expected = 1 / (1 + np.exp(-sides @ strengths))
        covariance = np.linalg.pinv(
            (sides.T * games * expected * (1 - expected)) @ sides, rcond=1e-10
        )
        strengths += np.clip(covariance @ sides.T @ (points - games * expected), -1, 1)
    elos = ELO * (strengths - strengths[names.index(zero)])
    margins = ELO * Z_95 * np.sqrt(np.diag(covariance))
    return {
        name: Rating(elo, elo - margin, elo + margin)
        for name, elo, margin in zip(names, elos.tolist(), margins.tolist(), strict=True)
    }
