"""Intervals and the sequential test, on matches whose true score is known."""

import itertools
import math

import numpy as np
import pytest

from azero.arena.ratings import rate_round_robin
from azero.arena.sequential import SequentialTest
from azero.arena.statistics import Sample, score_interval
from azero.arena.worth import bracket, find_equal_budget

SPLITS = [(lost, split, 10 - lost - split) for lost in range(11) for split in range(11 - lost)]


def chance(elo):
    return 1 / (1 + 10 ** (-elo / 400))


def rounds(rng, score, count):
    """Half of the second games end as the first did, and a fifth of the doubt goes to draws."""
    luck, drawn = rng.random((count, 2)), 0.2 * min(score, 1 - score)
    luck[:, 1] = np.where(rng.random(count) < 0.5, *luck.T)
    return Sample.independent(((luck < score - drawn) / 2 + (luck < score + drawn) / 2).tolist())


@pytest.fixture(scope="module")
def intervals():
    """Of every result of 20 games without a draw."""
    results = ([[0, 0]] * a + [[1, 0]] * b + [[1, 1]] * c for a, b, c in SPLITS)
    return np.array([score_interval(Sample.independent(each)) for each in results])


@pytest.mark.parametrize(("edge", "repeats"), [(0, 0), (0.6, 0), (0, 0.6)])
def test_short_matches_are_covered_exactly_and_not_widely(intervals, edge, repeats):
    """`edge` favours the first seat, and `repeats` makes the second game end as the first."""
    lows, highs = intervals.T
    for score in np.linspace(0.1, 0.9, 33):
        first, second = (score + way * edge * min(score, 1 - score) for way in (1, -1))
        odds = (1 - repeats) * np.convolve([1 - first, first], [1 - second, second])
        odds += repeats * np.array([1 - score, 0, score])
        ways = [math.comb(10, a) * math.comb(10 - a, b) for a, b, _ in SPLITS]
        weights = ways * np.prod(odds**SPLITS, axis=1)
        assert weights @ ((lows <= score) & (score <= highs)) >= 0.93
        error = math.sqrt(odds @ (np.array([0, 0.5, 1]) - score) ** 2 / 10)
        assert weights @ (highs - lows) < 1.3 * (2 * 1.96 * error)


def test_a_long_match_gets_the_normal_interval():
    scores = rounds(np.random.default_rng(0), 0.7, 1000)
    means = np.mean(scores.rounds, axis=1)
    margin = 1.96 * means.std() / math.sqrt(1000)
    assert score_interval(scores) == pytest.approx(
        means.mean() + [-margin, margin] * np.ones(2), abs=1e-3
    )


def test_the_sequential_test_keeps_its_error_rate_and_saves_games():
    rng, wrong, lengths = np.random.default_rng(0), [], []
    for truth, right in [(0, "not stronger"), (120, "stronger")] * 200:
        test = SequentialTest(0, 120)
        test.update(rounds(rng, chance(truth), 400).rounds, range(1, 401))
        wrong.append(test.verdict != right)
        lengths.append(len(test.result().evidence))
    assert np.mean(wrong) < 0.05 + 2 * math.sqrt(0.05 * 0.95 / 400)
    variance = np.var(np.mean(rounds(rng, chance(60), 10_000).rounds, axis=1))
    fixed = variance * (2 * 1.645 / (chance(120) - 0.5)) ** 2  # a match with the same error rates
    assert np.mean(lengths) < 0.75 * fixed


def test_ratings_cover_the_truth_and_gain_from_the_other_matches():
    rng, elos, covered, gains = np.random.default_rng(0), (0, -150, 40, 200), [], []
    for _ in range(100):
        points = [rounds(rng, chance(a - b), 30) for a, b in itertools.combinations(elos, 2)]
        ratings = rate_round_robin(4, points)
        covered += [r.low <= elo <= r.high for r, elo in zip(ratings, elos[1:], strict=True)]
        low, high = (400 * math.log10(s / (1 - s)) for s in score_interval(points[1]))
        gains.append((ratings[1].high - ratings[1].low) / (high - low))
    assert 0.93 <= np.mean(covered) <= 0.985
    assert np.mean(gains) < 0.85


@pytest.mark.parametrize("points", [0, 0.5, 1])
def test_sweeps_and_draws_get_finite_ratings(points):
    for rating in rate_round_robin(3, [Sample.independent([[points] * 2] * 20)] * 3):
        assert -3000 < rating.low < rating.elo < rating.high < 3000
        assert (rating.low > 0, rating.high < 0) == (points == 0, points == 1)


@pytest.mark.parametrize("truth", [2, 170, 1000, 25_000])
def test_worth_is_the_budget_at_which_the_score_is_par(truth):
    def play(sims, count):
        return rounds(np.random.default_rng(sims), truth / (truth + sims), count or 400)

    results = bracket(play, 0.5, 100_000)
    found, low, high = find_equal_budget(results, 0.5)
    assert low <= truth <= high < 2 * low + 2
    assert found == pytest.approx(truth, rel=0.2)
    assert len(results) <= 3


def test_worth_beyond_the_budgets_is_not_made_up():
    def always(points):
        scores = Sample.independent([[points] * 2] * 20)
        return find_equal_budget(bracket(lambda sims, count: scores, 0.5, 500), 0.5)

    assert always(1) == (None, 500, None)
    assert always(0) == (0, 0, 1)
    assert always(0.5) == (0, 0, None)
