"""From game results to a score, an Elo difference and their 95% intervals."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import TypeAlias

from azero.confidence import Z_95

Tally: TypeAlias = Counter[tuple[float, int]]
"""How many groups had so many points from so many games."""


def score_interval(groups: Sequence[Sequence[float]]) -> tuple[float, float]:
    """The interval for the mean score, where games in one group may depend on each other.

    A group is the games played from one opening, each scored from 0 to 1. The interval holds every
    mean that a likelihood-ratio test accepts, where the likelihood is the greatest among all
    distributions of group scores with that mean. It needs no variance, so 40-0 and a match of
    draws get honest intervals, and it narrows when the openings decide the games.
    """
    tally = tally_of(groups)
    mean = sum(map(sum, groups)) / sum(map(len, groups))

    def is_accepted(candidate: float) -> bool:
        return deviance(tally, candidate) <= allowance(len(groups))

    return (
        edge(is_accepted, mean, 0) if mean > 0 else 0.0,
        edge(is_accepted, mean, 1) if mean < 1 else 1.0,
    )


def allowance(groups: int) -> float:
    """The most deviance that a 95% interval accepts.

    It tends to the chi-squared limit, which alone covers as little as 89% at 20 games. The factor
    is a Bartlett correction, sized by exact coverage at scores from 0.1 to 0.9.
    """
    return Z_95**2 * (1 + 6 / (groups + 10))


def tally_of(groups: Iterable[Sequence[float]]) -> Tally:
    return Counter((sum(group), len(group)) for group in groups)


def deviance(tally: Tally, score: float) -> float:
    """Twice the log likelihood that is lost by holding that the true mean is `score`."""
    size = max(games for _, games in tally)
    excess = [((points - score * games) / size, n) for (points, games), n in tally.items()]
    # The dual of the constrained maximum. Its bounds let unseen scores of 0 or 1 take weight.
    bound = 1 / score if sum(n * x for x, n in excess) > 0 else -1 / (1 - score)
    tilt = edge(lambda t: bound * sum(n * x / (1 + t * x) for x, n in excess) > 0, 0, bound)
    return 2 * sum(n * math.log1p(tilt * x) for x, n in excess)


def elo(score: float, games: int, seats: int = 2) -> float:
    """The Elo difference that predicts `score`, where par is 1 / seats.

    A perfect score says only that the gap is large; it is taken as one game short by a quarter of
    a point, which keeps every figure finite.
    """
    margin = 0.25 / games
    score = min(max(score, margin), 1 - margin)
    return 400 * math.log10(score / (1 - score) * max(seats - 1, 1))


def expected_score(difference: float, seats: int = 2) -> float:
    """The inverse of `elo`."""
    return 1 / (1 + max(seats - 1, 1) * math.pow(10, -difference / 400))


def edge(holds: Callable[[float], bool], inside: float, outside: float) -> float:
    """Where `holds` stops being true between two points, by bisection."""
    for _ in range(30):
        middle = (inside + outside) / 2
        inside, outside = (middle, outside) if holds(middle) else (inside, middle)
    return inside
