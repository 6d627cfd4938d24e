"""Which first moves are strong? Every one is played in turn, on the same deal and the same dice."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import cycle, islice
from statistics import fmean
from typing import Literal

from azero.arena.statistics import Estimate
from azero.game.position import Position
from azero.reports.measures import Kind, Measure, format_estimate, side
from azero.reports.playtest import Playtest

FEWEST_ROUNDS = 5
"""A first move that could be played less often is not listed."""


@dataclass(frozen=True)
class Opening:
    move: str
    games: int
    gain: Estimate
    """The outcome or points of the seat that plays it, minus the mean over all the first moves."""
    verdict: Literal["dominant", "weak"] | None
    """`dominant`: clearly better than each of the others. `weak`: clearly below their mean."""


@dataclass(frozen=True)
class Openings:
    answer: tuple[str, ...]
    ratings: tuple[Opening, ...]
    """The greatest gain first."""


def study_openings(test: Playtest) -> Openings:
    kind: Kind = "points" if test.game.maximises_points else "gain"
    values, shares = _play_first_moves(test)
    if len(values) < 2:
        return Openings(("No two first moves could be played often enough to be compared.",), ())
    by_round = defaultdict(list)
    for rounds in values.values():
        for number, value in rounds.items():
            by_round[number].append(value)
    means = {number: fmean(each) for number, each in by_round.items()}
    gains = {
        move: Measure.of((value - means[n] for n, value in rounds.items()), kind, shares[move])
        for move, rounds in values.items()
    }
    best, *others = ranked = sorted(gains, key=lambda move: -gains[move].values.mean)
    error = test.error / len(ranked)  # half for each verdict, which tests one end of an interval

    def loses_to_best(move: str) -> bool:
        both = sorted(values[best].keys() & values[move].keys())
        leads = [values[best][n] - values[move][n] for n in both]
        share = min(shares[best], shares[move])
        return bool(leads) and side(Measure.of(leads, kind, share).estimate(error)) > 0

    def verdict(move: str) -> Literal["dominant", "weak"] | None:
        if move == best:
            return "dominant" if all(map(loses_to_best, others)) else None
        return "weak" if side(gains[move].estimate(error)) < 0 else None

    ratings = [Opening(m, len(values[m]), gains[m].estimate(), verdict(m)) for m in ranked]
    return Openings(_answer(ratings, kind), tuple(ratings))


def _play_first_moves(test: Playtest) -> tuple[dict[str, dict[int, float]], dict[str, float]]:
    """For each first move, what it brought in each round, and its share of independent games."""
    firsts = [each for game in test.best_games if (each := _first_choice(game.last_position()))]
    count = int(4 * test.games / fmean(len(each.legal) for each in firsts)) if firsts else 0
    if count < FEWEST_ROUNDS:
        return {}, {}
    after = {id(each): list(map(each.play, each.legal)) for each in firsts[:count]}
    firsts = list(islice(cycle(firsts), count))
    played = test.play_on(test.quick_player, [after[id(each)] for each in firsts], "openings")
    values, games = defaultdict[str, dict[int, float]](dict), defaultdict(list)
    for number, (first, round_) in enumerate(zip(firsts, played, strict=True)):
        for move, game in zip(map(first.name, first.legal), round_, strict=True):
            values[move][number] = test.result_for(first.seat, game).value
            games[move].append(game)
    common = {move: rounds for move, rounds in values.items() if len(rounds) >= FEWEST_ROUNDS}
    return common, {move: test.effective_share(test.quick_player, games[move]) for move in common}


def _first_choice(last: Position) -> Position | None:
    return next((each for each in last.path() if each.seat >= 0 and len(each.legal) > 1), None)


def _answer(ratings: list[Opening], kind: Kind) -> tuple[str, ...]:
    best, unit = ratings[0], " points" if kind == "points" else ", on a scale from -1 to 1"
    gain = f"It leads the average first move by {format_estimate(best.gain, kind)}{unit}."
    if best.verdict:
        said = [f"The first move “{best.move}” is dominant: it beats every other. {gain}"]
    else:
        said = [f"No first move is clearly the best. “{best.move}” did best here. {gain}"]
    if weak := [f"“{each.move}”" for each in reversed(ratings) if each.verdict == "weak"]:
        listed = ", ".join(weak[:8]) + f" and {len(weak) - 8} more" * (len(weak) > 8)
        said.append(f"Clearly weaker than the average: {listed}.")
    return tuple(said)
