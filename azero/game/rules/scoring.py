"""From how a game ended to each seat's outcome, which lies from -1 to 1."""

import math
import statistics
from collections.abc import Sequence
from numbers import Real

import numpy as np

from azero.errors import RulesError
from azero.game.rules.interpreter import names_the_line
from azero.game.rules.state import State
from azero.game.rules.survey import Survey
from azero.jit import Array, compiled

GOALS = ("win", "rank", "points")
WIN, RANK, POINTS = range(3)
GOAL, CENTRE, SPREAD, TEAMS = range(4)
"""In the array of `scoring_of`. The team of each seat comes last."""


def has_points(state: State) -> bool:
    return hasattr(state, "points")


@names_the_line
def points_of(state: State) -> list[float]:
    """Each seat's points so far, from the method or the attribute `points`; 0 without either."""
    points = getattr(state, "points", [0] * state.seats)
    if callable(points):
        points = [points(seat) for seat in range(state.seats)]
    elif isinstance(points, Real):
        points = [points] * state.seats
    is_list = isinstance(points, Sequence | np.ndarray) and len(points) == state.seats
    if not (is_list and all(isinstance(n, Real) and math.isfinite(n) for n in points)):
        raise RulesError(f"points gave {points!r}; it must give a number for each seat")
    return [float(n) for n in points]


def scoring_of(survey: Survey) -> Array:
    """The goal, the mean and deviation of points in random games, and the teams."""
    start, is_scored = survey.start, has_points(survey.ends[0])
    if start.plays_for in ("rank", "points") and not is_scored:
        raise RulesError(f"with plays_for = {start.plays_for!r}, define points(self, seat)")
    goal = start.plays_for or ("points" if is_scored and max(start._teams) == 0 else "win")
    points = [n for end in survey.ends for n in points_of(end)]
    centre, spread = statistics.mean(points), statistics.pstdev(points) or 1
    rounded = [float(f"{n:.3g}") for n in (centre, spread)]
    return np.array([GOALS.index(goal), *rounded, *start._teams], np.float64)


@compiled
def value_of_points(points: float, centre: float, spread: float) -> float:
    """tanh(asinh(z) / 4), where z = (points - centre) / spread.

    It is nearly linear over the scores of random play, and needs no cap: z = 1 gives 0.22,
    10 gives 0.63, 100 gives 0.87, and 1,000 gives 0.96.
    """
    return math.tanh(math.asinh((points - centre) / spread) / 4)


def points_of_value(value: float, centre: float, spread: float) -> float:
    """The inverse of `value_of_points`."""
    return centre + spread * math.sinh(4 * math.atanh(min(max(value, -0.999), 0.999)))


@compiled
def _team_points(points: Array, scoring: Array, seat: int) -> float:
    total = members = 0.0
    for other in range(len(points)):
        if scoring[TEAMS + other] == scoring[TEAMS + seat]:
            total, members = total + points[other], members + 1
    return total / members


@compiled
def write_outcome(winners: int, points: Array, scoring: Array, values: Array) -> None:
    """`winners` has a bit for each, or is negative if the rules named none."""
    for seat in range(len(values)):
        if winners >= 0 and scoring[GOAL] != POINTS:
            values[seat] = 1 if winners >> seat & 1 else -1
            continue
        own = _team_points(points, scoring, seat)
        rivals = ahead = behind = 0
        for other in range(len(values)):
            theirs = _team_points(points, scoring, other)
            rivals += scoring[TEAMS + other] != scoring[TEAMS + seat]
            ahead, behind = ahead + (theirs > own), behind + (theirs < own)
        if scoring[GOAL] == POINTS:
            values[seat] = value_of_points(own, scoring[CENTRE], scoring[SPREAD])
        elif scoring[GOAL] == RANK:
            values[seat] = (behind - ahead) / max(rivals, 1)
        else:
            values[seat] = -1 if ahead else 1 if behind else 0
