"""How long are games, how are the scores spread, and when are games decided?"""

import statistics
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Self

import numpy as np

from azero.arena.balance import winner
from azero.arena.runner import Played
from azero.arena.statistics import Estimate
from azero.confidence import amount
from azero.game.position import Position
from azero.reports.measures import Measure, format_estimate
from azero.reports.playtest import Playtest

STAGES = (0.0, 0.25, 0.5, 0.75, 0.9)
DECIDED = 0.9
"""Games count as decided from the stage at which this share of them end the same way again."""
MOST_BARS = 16
LENGTH, POINTS = "Moves in a game", "A seat's points"


@dataclass(frozen=True)
class Distribution:
    mean: Estimate
    percentiles: tuple[float, float, float]
    """The 5th, the median and the 95th."""
    edges: tuple[float, ...]
    counts: tuple[int, ...]
    """A histogram: `counts[n]` values are at least `edges[n]`, and below the next edge."""

    @classmethod
    def of(cls, measure: Measure) -> Self:
        values = np.concatenate(measure.values.rounds)
        least, most = values.min(), values.max()
        if (values % 1 == 0).all():  # each bar covers equally many whole numbers
            width = (most - least) // MOST_BARS + 1
            counts, edges = np.histogram(values, np.arange(least, most + width + 1, width))
        else:
            counts, edges = np.histogram(values, MOST_BARS)
        low, median, high = np.quantile(values, [0.05, 0.5, 0.95], method="inverted_cdf").tolist()
        histogram = tuple(edges.tolist()), tuple(counts.tolist())
        return cls(measure.estimate(), (low, median, high), *histogram)

    def middle(self) -> str:
        return (
            f"nine in ten lie from {amount(self.percentiles[0])} to {amount(self.percentiles[2])}"
        )


@dataclass(frozen=True)
class Stage:
    played: float
    """The share of a game's moves that had been made."""
    same_result: Estimate
    """How often the game, played again from there with new dice, had the same winner or was tied
    again. With one team: how often it ended on the same side of the median result."""


@dataclass(frozen=True)
class Course:
    answer: tuple[str, ...]
    length: Distribution
    """In the players' moves."""
    cut_off: int
    points: Distribution | None
    """Every seat's final points, in a game that counts any."""
    margin: Distribution | None
    """The points of the best team, minus those of the second."""
    stages: tuple[Stage, ...]
    decided_at: float | None
    """The first of the stages at which games are decided. None if they stay open to the end."""


def study_course(test: Playtest, measures: dict[str, Measure]) -> Course:
    """Adds the measures by which variants are compared to `measures`."""
    played = test.best_games
    share = test.effective_share(test.best_player, played)
    measures[LENGTH] = Measure.of((sum(r.moves.values()) for _, r in played), "points", share)
    length = Distribution.of(measures[LENGTH])
    said = [f"A game takes {format_estimate(length.mean, 'points')} moves; {length.middle()}."]
    if sum(map(bool, length.counts)) == 1:
        said = [f"Every game took {amount(length.mean.mean)} moves."]
    if cut_off := sum(result.is_cut_off for _, result in played):
        said.append(
            f"{cut_off:,} of the {len(played):,} games were cut off at max_moves, and scored as "
            "they stood. That affects every figure in this report."
        )
    points, margin = _points(test, share, measures)
    if points:
        said.append(
            f"A seat gets {format_estimate(points.mean, 'points')} points; {points.middle()}."
        )
    if margin:
        said.append(
            f"The best leads the second by {format_estimate(margin.mean, 'points')} points."
        )
    stages = _stages(test, share)
    decided = next((stage for stage in stages if stage.same_result.mean >= DECIDED), None)
    said.append(_when_decided(decided or stages[-1], decided is not None, len(test.teams)))
    at = decided.played if decided else None
    return Course(tuple(said), length, cut_off, points, margin, stages, at)


def _points(
    test: Playtest, share: float, measures: dict[str, Measure]
) -> tuple[Distribution | None, Distribution | None]:
    if not test.game.defines("seat_points"):
        return None, None
    found = (test.game.seat_points(game.last_position().state) for game in test.best_games)
    if not (rounds := [list(map(float, each)) for each in found if each is not None]):
        return None, None
    by_game = Measure.of(map(statistics.fmean, rounds), "points", share)
    by_seat = Measure(by_game.values._replace(rounds=rounds), "points")
    if len(test.teams) == 1:
        return Distribution.of(by_seat), None
    measures[POINTS] = by_game
    ranked = (sorted(statistics.fmean(r[s] for s in t) for t in test.teams.seats) for r in rounds)
    margins = Measure.of((each[-1] - each[-2] for each in ranked), "points", share)
    return Distribution.of(by_seat), Distribution.of(margins)


def _stages(test: Playtest, share: float) -> tuple[Stage, ...]:
    played, result_of = test.best_games[: test.games // 2], _result_function(test)
    stages = []
    for stage in STAGES:
        starts = [[_position_at(game, stage)] for game in played]
        again = test.play_on(test.best_player, starts, f"stage {stage}")
        same = (result_of(a) == result_of(b) for a, (b,) in zip(played, again, strict=True))
        observations = min(share * test.games, len(played))
        stages.append(
            Stage(stage, Measure.of(same, "share", observations / len(played)).estimate())
        )
    return tuple(stages)


def _result_function(test: Playtest) -> Callable[[Played], Hashable]:
    if len(test.teams) > 1:
        return lambda game: winner(test.teams.results(game.result))
    results = sorted(test.result_for(0, game) for game in test.best_games)
    median = results[len(results) // 2]
    if median == results[0]:  # no game is below it
        return lambda game: test.result_for(0, game) > median
    return lambda game: test.result_for(0, game) >= median


def _position_at(game: Played, stage: float) -> Position:
    actions: Sequence[int] = game.result.actions[: int(stage * len(game.result.actions))]
    return reduce(Position.play, actions, game.setup.start).without_past()


def _when_decided(stage: Stage, is_decided: bool, teams: int) -> str:
    when = f"after {stage.played:.0%} of their moves" if stage.played else "from the start"
    how = "with the same result" if teams > 1 else "on the same side of the median result"
    verdict = "Games are decided" if is_decided else "Games can still turn"
    return (
        f"{verdict} {when}: played again from there, "
        f"{format_estimate(stage.same_result, 'share')} end {how}."
    )
