"""Comparing agents by playing them against each other."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from azero.agent_registry import AgentLike, load_agent
from azero.arena.figure import FigureFile
from azero.arena.pairs import DEFAULT_GAMES, Matches, Pair, points_by_opening
from azero.arena.ratings import rate_round_robin
from azero.arena.sequential import DEFAULT_ELO, MOST_GAMES, SequentialTest, Sprt
from azero.errors import AzeroError
from azero.game.contract import Game
from azero.game.registry import load_game
from azero.plots import Curve, Plot, Ranking

DEFAULT_AGENTS = ("az", "mcts:sims=1000")
MAX_AGENTS = 100


@dataclass(frozen=True)
class Standing:
    """An agent's Elo, less that of the first agent, with the 95% interval of that difference."""

    agent: str
    elo: float
    low: float
    high: float


@dataclass(frozen=True)
class Comparison:
    game: str
    games: int
    """In each pair."""
    par: float
    """The score of equal agents."""
    pairs: tuple[Pair, ...]
    ratings: tuple[Standing, ...]
    """In the order in which the agents were given."""
    sprt: Sprt | None = None


def compare(
    game: str | Game[Any],
    agents: Sequence[AgentLike] = DEFAULT_AGENTS,
    *,
    games: int | None = None,
    sprt: bool | tuple[float, float] = False,
    seed: int = 0,
    opening_moves: int | None = None,
    workers: int | None = None,
    device: str = "cpu",
    record: str | Path | None = None,
    plot: str | Path | None = None,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> Comparison:
    """Play a match between each two agents, and rate them all.

    Each random opening is played once with `a` in each seat, with the same dice, and copies of `b`
    in the other seats. In a game for one, both play it, and the better outcome wins.

    Args:
        games: In each match: 200 by default. With `sprt` it is the most, and 4,000 by default.
        sprt: Stop once it is clear whether the first of two agents is 0 or 50 Elo ahead of the
            other; or give the two differences to tell apart.
        opening_moves: Random moves before the agents take over; by default, the fewest that
            make the openings differ. With 0, every game begins at the true start.
        record: A folder in which to save each game, after those that are there already.
        plot: A new file for a figure of the result: .png, .svg or .pdf.
        on_progress: Given the games played so far and their total, from any thread.
    """
    game = load_game(game)
    if isinstance(agents, str) or len(agents) < 2:
        raise AzeroError("compare needs a list of at least two agents, such as az and mcts")
    if len(agents) > MAX_AGENTS:
        raise AzeroError(f"compare takes at most {MAX_AGENTS} agents, not {len(agents)}")
    if sprt and len(agents) > 2:
        raise AzeroError(f"the sequential test is for two agents, not {len(agents)}")
    test = SequentialTest(*(DEFAULT_ELO if sprt is True else sprt), game.seats) if sprt else None
    if games is None:
        games = MOST_GAMES if test else DEFAULT_GAMES
    loaded = [load_agent(agent, game, device) for agent in agents]
    figure = None if plot is None else FigureFile(plot)
    matches = Matches(game, games, seed, opening_moves, workers, record, on_progress)
    meetings = list(itertools.combinations(loaded, 2))
    matches.planned = 0 if test else len(meetings) * len(matches.fixtures)
    pairs, points = [], []
    for meeting in meetings:
        played = test.play(matches, meeting) if test else matches.play(meeting)
        pairs.append(matches.conclude(meeting, played))
        points.append(points_by_opening(played, game.seats))
    result = Comparison(
        game=game.spec,
        games=sum(map(len, points[0])),
        par=1 / matches.sides,
        pairs=tuple(pairs),
        ratings=_standings(list(map(str, loaded)), pairs[0], points, game.seats),
        sprt=test.result() if test else None,
    )
    if figure:
        figure.write(f"{result.game}: {result.games:,} games a match", _plots(result))
    return result


def _standings(
    names: Sequence[str], first: Pair, points: Sequence[Sequence[Sequence[float]]], seats: int
) -> tuple[Standing, ...]:
    if len(names) == 2:  # a lone match has its own interval, which needs no model
        others = [(-first.elo, -first.elo_high, -first.elo_low)]
    else:
        others = [(r.elo, r.low, r.high) for r in rate_round_robin(len(names), points, seats)]
    rows = zip(names, [(0.0, 0.0, 0.0), *others], strict=True)
    return tuple(Standing(name, *numbers) for name, numbers in rows)


def _plots(result: Comparison) -> list[Plot | Ranking]:
    rows = [(r.agent, r.elo, r.low, r.high) for r in result.ratings]
    ranking = Ranking("Elo against the first agent, with 95% intervals", rows)
    if (test := result.sprt) is None:
        return [ranking]
    curves = [
        Curve.plain("evidence", range(len(test.evidence) + 1), [0, *test.evidence]),
        Curve.plain(f"more than {test.elo0:g} Elo ahead", [], [test.bound]),
        Curve.plain(f"less than {test.elo1:g} Elo ahead", [], [-test.bound]),
    ]
    return [ranking, Plot("The sequential test", "openings", "log likelihood ratio", curves)]
