"""How often the statistics of `compare` are right, in simulated matches whose truth is known.

python benchmarks/intervals.py [scores] [points] [sprt] [ratings] [worth]
"""

import itertools
import math
import sys
from collections import Counter
from collections.abc import Callable, Iterator

import numpy as np

from azero.arena.ratings import rate_round_robin
from azero.arena.sequential import MOST_GAMES, SequentialTest
from azero.arena.statistics import (
    Likelihood,
    Sample,
    critical_deviance,
    estimate_mean,
    expected_score,
    score_interval,
)
from azero.arena.worth import bracket, find_equal_budget
from azero.confidence import Z_95

KINDS = ("independent", "draws", "first seat", "repeats")
RANDOM = np.random.default_rng(0)


def simulate(kind: str, score: float, openings: int) -> np.ndarray:
    """The points of two games from each opening, with the mean `score`.

    With "draws", 60% of the weaker side's points are from draws. With "first seat", that seat's
    chance is higher by 60% of the weaker side's. With "repeats", 60% of second games end as the
    first did.
    """
    luck, part = RANDOM.random((openings, 2)), 0.6 * min(score, 1 - score)
    if kind == "repeats":
        luck[:, 1] = np.where(RANDOM.random(openings) < 0.6, *luck.T)
    if kind == "draws":
        return np.asarray((luck < score - part) / 2 + (luck < score + part) / 2)
    return np.asarray(luck < score + np.array([part, -part]) * (kind == "first seat"), float)


def coverage(totals: np.ndarray, score: float) -> float:
    """The share of the matches, one in each row, whose interval holds `score`."""
    matches, repeats = np.unique(np.sort(totals), axis=0, return_counts=True)
    tallies = (Counter((total, 2) for total in match) for match in matches.tolist())
    rounds = totals.shape[1]
    covered = [Likelihood(t, rounds).deviance(score) <= critical_deviance(rounds) for t in tallies]
    return float(np.average(covered, weights=repeats))


def scores(trials: int = 10_000, measured: int = 20) -> None:
    """Widths are against the normal interval that knows the true variance."""
    print("games  coverage: least   mean   width")
    for games in (20, 40, 200):
        covered, widths = [], []
        for kind, score in itertools.product(KINDS, np.linspace(0.1, 0.9, 9).tolist()):
            results = simulate(kind, score, trials * games // 2).reshape(trials, -1, 2)
            covered.append(coverage(totals := results.sum(axis=2), score))
            matches = map(Sample.independent, results[:measured].tolist())
            low, high = np.array(list(map(score_interval, matches))).T
            widths.append(np.mean(high - low) / (Z_95 * totals.std() / math.sqrt(games / 2)))
        print(f"{games:>5} {min(covered):>16.1%} {np.mean(covered):>6.1%} {np.mean(widths):>7.2f}")


def points(trials: int = 1000) -> None:
    """Points have no bound, so a rare large score that no game showed can be missed."""
    kinds: dict[str, tuple[Callable[[tuple[int, ...]], np.ndarray], float]] = {
        "normal": (RANDOM.standard_normal, 0),
        "exponential": (RANDOM.standard_exponential, 1),
        "log-normal": (lambda size: RANDOM.lognormal(size=size), math.exp(0.5)),
        "jackpot 1 in 20": (
            lambda size: RANDOM.random(size) + 50 * (RANDOM.random(size) < 0.05),
            3,
        ),
    }
    print("games  kind             coverage of mean points")
    for games, (kind, (draw, mean)) in itertools.product((5, 20, 200), kinds.items()):
        samples = map(Sample.independent, draw((trials, games, 1)).tolist())
        found = (estimate_mean(sample, None) for sample in samples)
        covered = [(e.low or 0) <= mean <= (e.high or 0) for e in found]
        print(f"{games:>5}  {kind:<16} {np.mean(covered):>23.1%}")


def endless(kind: str, score: float) -> Iterator[list[float]]:
    while True:
        yield from simulate(kind, score, 64).tolist()


def sprt(trials: int = 500) -> None:
    print("kind         true Elo  wrong  mean games")
    for kind, (truth, right) in itertools.product(KINDS, ((0, "not stronger"), (50, "stronger"))):
        results = []
        for _ in range(trials):
            test = SequentialTest(0, 50)
            test.update(endless(kind, expected_score(truth)), range(1, MOST_GAMES // 2 + 1))
            results.append((test.verdict != right, 2 * len(test.result().evidence)))
        wrong, games = np.mean(results, axis=0)
        print(f"{kind:<12} {truth:>8} {wrong:>6.1%} {games:>11.0f}")


def ratings(trials: int = 300) -> None:
    elos = (0, -200, 50, 300)
    print("games  kind         coverage of ratings")
    for games, kind in itertools.product((40, 200), KINDS):
        covered = []
        for _ in range(trials):
            matches = [
                Sample.independent(simulate(kind, expected_score(a - b), games // 2).tolist())
                for a, b in itertools.combinations(elos, 2)
            ]
            found = zip(rate_round_robin(len(elos), matches), elos[1:], strict=True)
            covered += [rating.low <= elo <= rating.high for rating, elo in found]
        print(f"{games:>5}  {kind:<12} {np.mean(covered):>19.1%}")


def worth(trials: int = 250) -> None:
    """Each doubling of its budget makes the opponent 80 Elo stronger."""
    print("kind         coverage of worth  high / low")
    for kind in KINDS:
        results = []
        for truth in 10 ** RANDOM.uniform(1.5, 4, trials):

            def play(sims: int, openings: int | None, k: str = kind, t: float = truth) -> Sample:
                score = expected_score(80 * math.log2(t / sims))
                return Sample.independent(simulate(k, score, openings or 100).tolist())

            _, low, high = find_equal_budget(bracket(play, 0.5, 100_000), 0.5)
            results.append((low <= truth <= (high or math.inf), (high or math.inf) / low))
        print(f"{kind:<12} {np.mean(results, axis=0)[0]:>17.1%} {np.median(results, 0)[1]:>11.1f}")


if __name__ == "__main__":
    for part in (scores, points, sprt, ratings, worth):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()
