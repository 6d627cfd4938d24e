"""How many rollout simulations an agent is worth: the budget at which `mcts` is its equal."""

import itertools
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

from azero.agent_registry import AgentLike, load_agent
from azero.agents.base import Agent
from azero.arena.figure import FigureFile
from azero.arena.pairs import DEFAULT_GAMES, Matches, Pair, points_by_opening
from azero.arena.statistics import allowance, deviance, edge, tally_of
from azero.errors import require_range
from azero.game.contract import Game
from azero.game.registry import load_game
from azero.plots import Curve, Plot
from azero.search.settings import MAX_SIMULATIONS

MOST_SIMULATIONS = 100_000
SCOUTING = 6
"""The openings of the short matches that find where to play the long ones."""

Points: TypeAlias = Sequence[Sequence[float]]
"""What the agent scored in the games of each opening."""


@dataclass(frozen=True)
class Worth:
    game: str
    agent: str
    simulations: int | None
    """None if the agent outscored every budget tried, and 0 if it outscored none."""
    low: int
    high: int | None
    """The 95% interval. None if no budget was clearly stronger than the agent."""
    games: int
    """In each pair."""
    par: float
    budgets: tuple[int, ...]
    pairs: tuple[Pair, ...]
    """The match against each of `budgets`."""


def worth(
    game: str | Game[Any],
    agent: AgentLike = "az",
    *,
    games: int | None = None,
    most_sims: int = MOST_SIMULATIONS,
    seed: int = 0,
    opening_moves: int | None = None,
    workers: int | None = None,
    device: str = "cpu",
    record: str | Path | None = None,
    plot: str | Path | None = None,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> Worth:
    """Play `mcts` at budgets from 1, 3, 10, 30 and so on, until one is clearly weaker than the
    agent and one is clearly stronger. None is over `most_sims`. The rest is as for `compare`."""
    game, games = load_game(game), DEFAULT_GAMES if games is None else games
    require_range("the most simulations", most_sims, 1, MAX_SIMULATIONS)
    player = load_agent(agent, game, device)
    figure = None if plot is None else FigureFile(plot)
    matches = Matches(game, games, seed, opening_moves, workers, record, on_progress)
    par, pairs = 1 / matches.sides, dict[int, Pair]()

    def play(sims: int, openings: int | None) -> Points:
        meeting: list[Agent] = [player, load_agent(f"mcts:sims={sims}", game)]
        played = matches.play(meeting, stop=openings)
        if openings is None:
            pairs[sims] = matches.conclude(meeting, played)
        return points_by_opening(played, game.seats)

    results = bracket(play, par, most_sims)
    simulations, low, high = locate(results, par)
    budgets = tuple(sorted(results))
    played = tuple(pairs[sims] for sims in budgets)
    result = Worth(game.spec, str(player), simulations, low, high, games, par, budgets, played)
    if figure:
        figure.write(f"{result.game}: {games:,} games a match", [_plot(result)])
    return result


def bracket(play: Callable[[int, int | None], Points], par: float, most: int) -> dict[int, Points]:
    """The full matches, by budget. `play` takes a budget, and the openings to play or None."""
    ladder = [n for power in range(10) for n in (10**power, 3 * 10**power) if n < most] + [most]
    scouted = (i for i, sims in enumerate(ladder[:-1]) if _lead(play(sims, SCOUTING), par) <= 0)
    first = next(scouted, len(ladder) - 1)
    results = {ladder[first]: play(ladder[first], None)}
    for way, budgets in ((1, ladder[first::-1]), (-1, ladder[first:])):
        for last, following in itertools.pairwise(budgets):
            if way * _lead(results[last], par) > 1:
                break
            results[following] = play(following, None)
    return results


def locate(results: Mapping[int, Points], par: float) -> tuple[int | None, int, int | None]:
    """The budget at which the agent scores par, and the budgets at which it may.

    Between two budgets, each game's points are taken as linear in the log of the budget. The
    interval holds every budget at which those points are not clearly off par.
    """
    middle, low, high = (_crossing(results, par, lead) for lead in (0, 1, -1))
    return middle, max(results) if low is None else low, high


def _crossing(results: Mapping[int, Points], par: float, lead: float) -> int | None:
    """The first budget at which the agent's lead is down to `lead`."""
    more = min((sims for sims in results if _lead(results[sims], par) <= lead), default=None)
    if more is None:
        return None
    if (fewer := max((sims for sims in results if sims < more), default=None)) is None:
        return 0 if lead >= 0 else more
    openings = list(zip(results[fewer], results[more], strict=True))

    def is_ahead(share: float) -> bool:
        mixed = [[x + share * (y - x) for x, y in zip(*both, strict=True)] for both in openings]
        return _lead(mixed, par) > lead

    return round(fewer * math.pow(more / fewer, edge(is_ahead, 0, 1)))


def _lead(points: Points, par: float) -> float:
    """How far the score is above par, where ±1 is as far as its 95% interval reaches."""
    surplus = round(sum(map(sum, points)) - par * sum(map(len, points)), 9)
    distance = abs(deviance(tally_of(points), par) / allowance(len(points))) ** 0.5
    return math.copysign(distance, surplus) if surplus else 0.0


def _plot(result: Worth) -> Plot:
    scores, lows, highs = zip(
        *((p.score, p.score_low, p.score_high) for p in result.pairs), strict=True
    )
    curves = [
        Curve(result.agent, list(result.budgets), list(scores), list(lows), list(highs)),
        Curve.plain("par", [], [result.par]),
    ]
    return Plot("", "simulations of rollout MCTS", "score, with 95% intervals", curves, log_x=True)
