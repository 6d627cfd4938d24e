"""Skill or luck? One weaker player meets stronger ones, in every seat and with the same dice."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from azero.agents.base import Agent
from azero.arena.match import Match, Schedule
from azero.arena.statistics import Estimate, Sample, elo
from azero.baselines.random import RandomAgent
from azero.game.probe import Probe
from azero.jit.random import derive_seed
from azero.reports.measures import Measure, ends, format_estimate, side
from azero.reports.playtest import FEWEST_SIMULATIONS, Playtest

MOST_DOUBLINGS = 3
NEAR_PAR = 0.8
"""Choices are said not to matter if random play clearly scores more than this share of par."""
RANDOM_SCORE = "A random player's score against the strongest, minus par"
HALF_SEARCH_SCORE = "The score of a player with half the search, minus par"


@dataclass(frozen=True)
class Mismatch:
    """One weaker player against copies of a stronger one."""

    weaker: str
    stronger: str
    score: Estimate
    """The weaker player's share of the wins, with ties split."""
    wins: Estimate
    """The games that it won outright."""
    elo: Estimate
    """How far the stronger player is ahead."""


@dataclass(frozen=True)
class Skill:
    answer: tuple[str, ...]
    verdict: Literal["skill", "luck", "unclear"]
    """`luck` is given only for a game with chance."""
    against_random: Mismatch
    doublings: tuple[Mismatch, ...]
    mean_doubling: Mismatch
    """The games of all the `doublings` together."""


def study_skill(test: Playtest, measures: dict[str, Measure]) -> Skill:
    """Adds the measures by which variants are compared to `measures`."""
    par, best = 1 / max(len(test.teams), 2), test.best_player
    budgets = [test.sims >> n for n in reversed(range(MOST_DOUBLINGS + 1))]
    players = [test.player(sims) for sims in budgets if sims >= FEWEST_SIMULATIONS]
    pairs = list(pairwise(players))
    scores = [_play(test, *pair, test.games // 2, opening_moves=None) for pair in pairs]
    doublings = [
        _mismatch(test, str(a), str(b), s) for (a, b), s in zip(pairs, scores, strict=True)
    ]
    mean = _mismatch(test, "half the search", "the full search", pooled := _pool(scores))
    random_scores = _play(test, RandomAgent(test.game), best, test.games, opening_moves=0)
    random = _mismatch(test, "random", str(best), random_scores)
    measures[RANDOM_SCORE] = Measure(random_scores, "edge", par)
    measures[HALF_SEARCH_SCORE] = Measure(pooled, "edge", par)

    verdict: Literal["skill", "luck", "unclear"] = "unclear"
    summary = "These games do not show whether skill counts."
    has_chance = Probe(test.game).has_chance
    strict = Measure(random_scores, "share").estimate(test.error)
    if side(strict, par) < 0:
        is_mixed = has_chance and side(random.wins, par / 5) > 0
        verdict, summary = "skill", f"Skill counts{', and so does luck' * is_mixed}."
    elif side(strict, NEAR_PAR * par) > 0:
        summary = "Random play does about as well as search."
        if has_chance:
            verdict, summary = "luck", f"It plays as a game of luck. {summary}"
    answer = (
        summary,
        f"A random player beats the strongest in {format_estimate(random.wins, 'share')} of the "
        f"games, and scores {format_estimate(random.score, 'share')}; par is {100 * par:.3g}%.",
        f"From {budgets[-len(players)]:,} to {test.sims:,} simulations, each doubling of search "
        f"adds {format_estimate(mean.elo, 'points')} Elo. After a random opening, the player "
        f"with half the search still wins {format_estimate(mean.wins, 'share')} of the games.",
    )
    return Skill(answer, verdict, random, tuple(doublings), mean)


def _play(
    test: Playtest, weaker: Agent, stronger: Agent, games: int, opening_moves: int | None
) -> Sample:
    """The weaker player's scores. Between two strong players, games from the true start may all go
    to one seat, so those matches begin with random openings, as in `compare`."""
    seed, teams = derive_seed(test.seed, str(weaker), str(stronger)), len(test.teams)
    whole_rounds = -(-games // teams) * teams
    schedule = Schedule(test.game, test.teams, whole_rounds, seed, opening_moves, test.workers)
    match = Match(schedule, weaker, stronger)
    match.play(schedule.rounds)
    return match.scores()


def _pool(samples: Sequence[Sample]) -> Sample:
    """Matches of equal length count equally, so the one with the most replays limits them all."""
    rounds = [each for sample in samples for each in sample.rounds]
    return Sample(rounds, len(samples) ** 2 / sum(1 / sample.observations for sample in samples))


def _mismatch(test: Playtest, weaker: str, stronger: str, scores: Sample) -> Mismatch:
    wins = scores._replace(rounds=[[score == 1 for score in each] for each in scores.rounds])
    score, games = Measure(scores, "share").estimate(), sum(map(len, scores.rounds))
    low, high = ends(score)
    lead = Estimate(
        *(
            round(-elo(each, count, len(test.teams)))
            for each, count in ((score.mean, games), (high, 2 * games), (low, 2 * games))
        )
    )
    return Mismatch(weaker, stronger, score, Measure(wins, "share").estimate(), lead)
