"""Which moves or cards are dominant, and which are never worth taking?

A move's win rate would credit it with the positions in which it happens to be legal. So a move is
compared with the other moves of the same position, in two steps:

1. Search values every legal move, twice. The first search picks the best alternative to a move, and
   the second says by how much the move is better or worse; then they swap. Picking and valuing
   with one search would mistake its noise for a real difference.
2. Search can be wrong in the same way every time. So a move that it finds nearly always best, or
   nearly never, is only a candidate. Its trial uses the third of its positions that support this
   finding least. Games go on from there once with the move and once with the alternative, with the
   same dice. The move gets a verdict only if these games agree with search.
"""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Literal, NamedTuple

from azero.arena.statistics import Estimate, Sample
from azero.arena.teams import Unit
from azero.game.position import Position
from azero.jit.random import derive_seed
from azero.reports.measures import Kind, Measure, ends, format_estimate, side
from azero.reports.playtest import Playtest, load_searcher

MOST_POSITIONS = 12
"""From each game."""
TOLERANCE = 0.02
"""Values are taken as equal if they differ by less than this, and than a fifth of the mean gain."""
FEWEST_GAMES = 5
"""A move that was a choice in fewer games is not listed."""
MOST_TRIALS = 10

Verdict = Literal["dominant", "never worth taking"]


@dataclass(frozen=True)
class MoveRating:
    name: str
    """A move, or a part of moves: `ace` stands for the best of `play-ace-2`, `play-ace-3` ..."""
    positions: int
    """The searched positions in which it was one of several moves, and the game was still open."""
    gain: Estimate
    """Its value by search, minus that of the best alternative, in the `unit` of `Moves`."""
    best: Estimate | None
    """How often it was better than the alternative, where both searches agree. A tie is half."""
    par: float
    """How often a move picked at random would be this one."""
    trial: Estimate | None = None
    """The gain in the games of its trial, if it had one."""
    verdict: Verdict | None = None


@dataclass(frozen=True)
class Moves:
    answer: tuple[str, ...]
    ratings: tuple[MoveRating, ...]
    """The greatest gain first."""
    unit: Unit
    """Points, if the game says what a value is in points; otherwise outcomes, from -1 to 1."""


class _Choice(NamedTuple):
    """One position in which a move was legal."""

    game: int
    position: Position
    actions: tuple[int, int]
    """The move, and the best alternative."""
    gains: tuple[float, ...]
    """In value, by each of the two searches."""
    gain_in_unit: float
    """Their mean, in the `unit` of `Moves`."""
    par: float


def study_moves(test: Playtest) -> Moves:
    choices = _search_choices(test)
    observations = test.effective_share(test.best_player, test.best_games) * test.games
    ratings = {name: _rate(name, each, observations, _kind(test)) for name, each in choices.items()}
    candidates = [rating for rating in ratings.values() if _verdict_by_search(rating)]
    candidates.sort(
        key=lambda rating: (_verdict_by_search(rating) != "dominant", -rating.positions)
    )
    tried = candidates[:MOST_TRIALS]
    ratings |= {r.name: _confirm_by_play(test, r, choices[r.name], len(tried)) for r in tried}
    ranked = sorted(ratings.values(), key=lambda rating: -rating.gain.mean)
    unit: Unit = "points" if _kind(test) == "points" else "outcome"
    return Moves(_answer(ranked, len(candidates), _kind(test)), tuple(ranked), unit)


def _kind(test: Playtest) -> Kind:
    return "gain" if test.game.points_at(0) is None else "points"


def _in_unit(test: Playtest, value: float) -> float:
    points = test.game.points_at(value)
    return value if points is None else float(points)


def names_and_parts(move: str) -> set[str]:
    """`play-ace-2` also counts as `play`, `play-ace` and `ace`. A number alone would be unclear."""
    parts = re.split(r"(?<=\w)([-:])(?=.)", move)
    beginnings = {"".join(parts[:end]) for end in range(1, len(parts) + 1, 2)}
    return beginnings | {part for part in parts if part.isalpha()}


def _sample_positions(test: Playtest) -> Iterator[tuple[int, Position]]:
    """About so many that searching all their moves takes twice as long as the games did."""
    rng = test.rng("positions")
    for number, game in enumerate(test.best_games):
        if choices := [p for p in game.last_position().path() if p.seat >= 0 and len(p.legal) > 1]:
            affordable = 2 * len(choices) / fmean(len(each.legal) for each in choices)
            count = min(int(affordable + rng.random()), len(choices), MOST_POSITIONS)
            yield from ((number, each.without_past()) for each in rng.sample(choices, count))


def _search_choices(test: Playtest) -> dict[str, list[_Choice]]:
    """For each move and each part of moves, the positions in which a seat could take it or not."""
    positions = list(_sample_positions(test))
    searches = [
        (child, derive_seed(test.seed, "moves", number, repeat))
        for number, (_, position) in enumerate(positions)
        for child in map(position.play, position.legal)
        for repeat in range(2)
    ]
    found = iter(test.evaluate(load_searcher(test.agent, test.game, test.sims // 2), searches))
    choices, meanings = defaultdict(list), defaultdict(set)
    for game, position in positions:
        first, second = {}, {}
        groups = defaultdict(set)
        for action in position.legal:
            first[action], second[action] = (next(found).values[position.seat] for _ in range(2))
            for name in names_and_parts(move := position.name(action)):
                groups[name].add(action)
                meanings[name].add(move)
        if _is_decided(test, [(first[action] + second[action]) / 2 for action in first]):
            continue
        rankings = _ranking(first), _ranking(second)
        for name, group in groups.items():
            if len(group) < len(first):
                (a, b), (c, d) = (_best_in_and_out(ranking, group) for ranking in rankings)
                pairs, par = ((second[a], second[b]), (first[c], first[d])), len(group) / len(first)
                gains = tuple(own - other for own, other in pairs)
                in_unit = fmean(_in_unit(test, own) - _in_unit(test, other) for own, other in pairs)
                choices[name].append(_Choice(game, position, (a, b), gains, in_unit, par))
    # Of the names that stand for the same moves, the longest is kept.
    distinct = {frozenset(meanings[name]): name for name in sorted(sorted(choices), key=len)}
    games = {name: len({choice.game for choice in choices[name]}) for name in distinct.values()}
    return {name: choices[name] for name in sorted(games) if games[name] >= FEWEST_GAMES}


def _is_decided(test: Playtest, values: Sequence[float]) -> bool:
    """Whether every move leaves the seat over 85% to win, or under 30% of its fair chance."""
    if test.game.maximises_points or len(test.teams) == 1:
        return False
    return (min(values) + 1) / 2 > 0.85 or (max(values) + 1) / 2 < 0.3 / len(test.teams)


def _ranking(values: Mapping[int, float]) -> list[int]:
    return sorted(values, key=lambda action: -values[action])


def _best_in_and_out(ranking: Sequence[int], group: set[int]) -> tuple[int, int]:
    return next(a for a in ranking if a in group), next(a for a in ranking if a not in group)


def _rate(name: str, choices: Sequence[_Choice], observations: float, kind: Kind) -> MoveRating:
    """The positions of one game depend on each other, so each game is one observation."""
    tolerance = min(TOLERANCE, abs(fmean(fmean(choice.gains) for choice in choices)) / 5)
    gains, wins = defaultdict(list), defaultdict(list)
    for choice in choices:
        gains[choice.game].append(choice.gain_in_unit)
        first, second = ((gain > tolerance) - (gain < -tolerance) for gain in choice.gains)
        if first == second:
            wins[choice.game].append((1 + first) / 2)

    def sample(by_game: dict[int, list[float]]) -> Sample:
        return Sample(list(by_game.values()), min(len(by_game), observations))

    gain = Measure(sample(gains), kind).estimate()
    best = Measure(sample(wins), "share").estimate() if wins else None
    return MoveRating(name, len(choices), gain, best, fmean(choice.par for choice in choices))


def _verdict_by_search(rating: MoveRating) -> Verdict | None:
    """Never worth taking: best in under a tenth of par, with the whole interval under a third of
    par. Dominant: the same holds for the other moves together."""
    if rating.best is None:
        return None
    mean, (low, high), par = rating.best.mean, ends(rating.best), rating.par
    if 1 - mean <= (1 - par) / 10 and 1 - low <= (1 - par) / 3 and rating.gain.mean > 0:
        return "dominant"
    if mean <= par / 10 and high <= par / 3 and rating.gain.mean < 0:
        return "never worth taking"
    return None


def _confirm_by_play(
    test: Playtest, rating: MoveRating, choices: Sequence[_Choice], trials: int
) -> MoveRating:
    sign = 1 if (verdict := _verdict_by_search(rating)) == "dominant" else -1
    weakest = sorted(choices, key=lambda each: sign * sum(each.gains))[
        : math.ceil(len(choices) / 3)
    ]
    starts = [(c.position.seat, list(map(c.position.play, c.actions))) for c in weakest]
    rounds = math.ceil(test.games * min(4, 6 / trials))
    seats, pairs = zip(*test.rng(rating.name).choices(starts, k=rounds), strict=True)
    played = test.play_on(test.quick_player, pairs, f"trial of {rating.name}")
    results = (
        [test.result_for(seat, game) for game in pair]
        for seat, pair in zip(seats, played, strict=True)
    )
    kind = _kind(test)
    gains = (a.value - b.value if kind == "points" else a.outcome - b.outcome for a, b in results)
    share = test.effective_share(test.quick_player, [game for pair in played for game in pair])
    gain = Measure.of(gains, kind, share)
    # Only one end of the interval is tested, so the interval may miss twice as often.
    is_confirmed = side(gain.estimate(2 * test.error / trials)) == sign
    return replace(rating, trial=gain.estimate(), verdict=verdict if is_confirmed else None)


def _answer(ranked: Sequence[MoveRating], candidates: int, kind: Kind) -> tuple[str, ...]:
    if not ranked:
        return ("No move was a choice in enough open games to be judged.",)
    unit = " points" if kind == "points" else ", on a scale from -1 to 1"
    said = [
        f"“{each.name}” is {each.verdict}. Where it is legal, search finds it best in "
        f"{format_estimate(each.best, 'share')} of the positions. Even where it looks "
        f"{'worst' if each.verdict == 'dominant' else 'best'}, taking it changes the result by "
        f"{format_estimate(each.trial, kind)}{unit}."
        for each in ranked
        if each.verdict and each.best and each.trial
    ]
    left, said = (
        candidates - len(said),
        said or ["No move is clearly dominant, or clearly useless."],
    )
    if left:
        said.append(f"Search rated {left:,} more as such, but games did not confirm it.")
    return tuple(said)
