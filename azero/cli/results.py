"""The results of the commands, for people to read."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from rich.console import Group, RenderableType
from rich.text import Text

from azero.cli import board
from azero.confidence import amount, estimate
from azero.console import duration, table
from azero.game.contract import MARKS

if TYPE_CHECKING:
    from azero.agents.base import Analysis
    from azero.arena.analysis import GameAnalysis
    from azero.arena.balance import Balance, Level
    from azero.arena.comparison import Comparison
    from azero.arena.match import Pair
    from azero.arena.mistakes import Evaluation
    from azero.arena.worth import Worth
    from azero.experiments.findings import Findings
    from azero.game.check import CheckResult
    from azero.records import Record
    from azero.reports.results import Report

MOST_MOVES_SHOWN = 20


def comparison(result: "Comparison") -> RenderableType:
    parts: list[RenderableType] = []
    for pair in result.pairs:
        parts += [_match_table(pair, result), *map(Text, _match_summary(pair, result))]
        parts += [Text(_verdict(pair, result), "bold"), ""]
    parts = [*parts, _ratings(result)] if len(result.ratings) > 2 else parts[:-1]
    return Group(*map(Text, _seating(result.teams)), *parts)


def _judges_by_mean(result: "Comparison | Worth") -> bool:
    """Whether how much an agent gets matters more than how often it gets more than the other."""
    return result.unit == "points" or len(result.teams) == 1


def _seating(teams: Sequence[Sequence[int]]) -> list[str]:
    if len(teams) == 1:
        how = "plays alone" if len(teams[0]) == 1 else "takes every seat, as they share the outcome"
        return [f"Each agent {how}. With the same opening and dice, the better result wins.\n"]
    if any(len(seats) > 1 for seats in teams):
        return [f"An agent takes a whole team: {' or '.join(map(_team_name, teams))}.\n"]
    return []


def _team_name(seats: Sequence[int]) -> str:
    return "+".join(MARKS[seat] for seat in seats)


def _match_table(pair: "Pair", result: "Comparison") -> RenderableType:
    rows = table("agent", "wins", "draws", "losses", f"mean {result.unit}", "time a move")
    a = pair.outcome_a, pair.outcome_a_low, pair.outcome_a_high
    b = pair.outcome_b, pair.outcome_b_low, pair.outcome_b_high
    for name, counts, mean, seconds in (
        (pair.a, (pair.wins, pair.draws, pair.losses), a, pair.seconds_a),
        (pair.b, (pair.losses, pair.draws, pair.wins), b, pair.seconds_b),
    ):
        text = estimate(*mean, result.unit) if _judges_by_mean(result) else f"{mean[0]:+z.3f}"
        rows.add_row(name, *map(str, counts), text, duration(seconds))
    return rows


def _match_summary(pair: "Pair", result: "Comparison") -> list[str]:
    lines = [
        f"Score {pair.score:.1%} (95% interval {pair.score_low:.1%} to {pair.score_high:.1%}; "
        f"par is {100 * result.par:.3g}%)",
        f"Elo {pair.elo:+z.0f} (95% interval {_elo_interval(pair)})",
        f"{result.games} games, {pair.distinct_games} distinct",
    ]
    if _judges_by_mean(result):
        gap = estimate(pair.difference, pair.difference_low, pair.difference_high, result.unit)
        lines.insert(0, f"Difference in mean {result.unit} {gap}")
    return lines + _match_notes(pair)


def _elo_interval(pair: "Pair") -> str:
    """A match that one side won throughout sets no limit on its lead."""
    if pair.score_high == 1 and pair.score_low > 0:
        return f"{pair.elo_low:+z.0f} or more"
    if pair.score_low == 0 and pair.score_high < 1:
        return f"{pair.elo_high:+z.0f} or less"
    return f"{pair.elo_low:+z.0f} to {pair.elo_high:+z.0f}"


def _match_notes(pair: "Pair") -> list[str]:
    games, notes = pair.wins + pair.draws + pair.losses, _forfeits(pair.forfeits)
    if pair.cut_off:
        notes.append(
            f"{pair.cut_off:,} of the {games:,} games were cut off at max_moves, "
            "and scored as they stood. To play them out, raise the game's max_moves."
        )
    if pair.unfinished:
        notes.append(f"{pair.unfinished:,} of the games were unfinished at the time limit.")
    if replays := _replays(pair.effective_games, games):
        notes.append(f"{replays} More --opening-moves vary the games.")
    return notes


def _replays(effective_games: float, games: int) -> str:
    if effective_games > 0.9 * games:
        return ""
    return f"Replays count once, so the intervals rest on {effective_games:,.0f} of the games."


def _forfeits(forfeits: dict[str, int]) -> list[str]:
    return [f"{what}, and so lost: {count} of the games" for what, count in forfeits.items()]


def _verdict(pair: "Pair", result: "Comparison") -> str:
    if test := result.sprt:
        remedy = "--opening-moves" if _replays(pair.effective_games, result.games) else "--games"
        answers = {
            "stronger": f"{pair.a} is more than {test.elo0:g} Elo ahead",
            "not stronger": f"{pair.a} is less than {test.elo1:g} Elo ahead",
            "undecided": f"no verdict yet; allow more {remedy}",
        }
        return f"Sequential test: {answers[test.verdict]}."
    by_mean, low, high = _judges_by_mean(result), pair.difference_low, pair.difference_high
    if by_mean and low is not None and high is not None and not low <= 0 <= high:
        return f"{pair.a if low > 0 else pair.b} is stronger."
    if pair.score_low <= result.par <= pair.score_high:
        return "These games do not tell the two apart."
    ahead = pair.a if pair.score > result.par else pair.b
    if by_mean:
        return f"{ahead} does better more often, but these games do not tell the means apart."
    return f"{ahead} is stronger."


def _ratings(result: "Comparison") -> RenderableType:
    rows = table("agent", "Elo", "95% interval")
    for each in sorted(result.ratings, key=lambda each: -each.elo):
        interval = f"{each.low:+z.0f} to {each.high:+z.0f}"
        rows.add_row(each.agent, f"{each.elo:+z.0f}", "" if each is result.ratings[0] else interval)
    return rows


def worth(result: "Worth") -> RenderableType:
    means = [f"mean {result.unit}", "the opponent's"] * _judges_by_mean(result)
    headers = "wins", "draws", "losses", "score", "95% interval", *means, "time a move"
    rows, notes = table("opponent", *headers), list[str]()
    for pair in result.pairs:
        cells = [*map(str, (pair.wins, pair.draws, pair.losses)), f"{pair.score:.1%}"]
        cells.append(f"{pair.score_low:.1%} to {pair.score_high:.1%}")
        if means:
            cells += [
                estimate(pair.outcome_a, pair.outcome_a_low, pair.outcome_a_high, result.unit),
                estimate(pair.outcome_b, pair.outcome_b_low, pair.outcome_b_high, result.unit),
            ]
        rows.add_row(pair.b, *cells, duration(pair.seconds_b))
        notes += [f"Against {pair.b}: {note}" for note in _match_notes(pair)]
    most = f"over {result.budgets[-1]:,}"
    found, high = (most if n is None else f"{n:,}" for n in (result.simulations, result.high))
    answer = f"{result.agent} is worth {found} rollout simulation{'s' * (found != '1')}"
    if result.low < result.budgets[-1]:
        answer += f" (95% interval {result.low:,} to {high})"
    if result.par != 0.5:
        notes.append(f"Par is {100 * result.par:.3g}%.")
    if result.high is None:
        notes.append("No budget was clearly stronger; --most-sims allows larger ones.")
    seating = map(Text, _seating(result.teams))
    return Group(*seating, rows, "", Text(f"{answer}.", "bold"), *map(Text, notes))


def balance(result: "Balance") -> RenderableType:
    """A table of wins, or of the spread of outcomes or points, or both; and one of the games."""
    names, levels = {seats[0]: _team_name(seats) for seats in result.teams}, result.levels
    notes = [f"{result.games} games each, from the start. Intervals are 95%."]
    tables: list[RenderableType] = []
    if result.par is not None:
        tables += [_wins_table(levels, names), ""]
        notes.append(f"X is the first seat. Par is {100 * result.par:.3g}% of the decided games.")
    if result.par is None or result.unit == "points":
        tables += [_spread_table(levels, names, result.unit), ""]
    games = table("agent", "mean moves", "longest", "cut off", "distinct")
    for level in levels:
        counts = (f"{count:,}" for count in (level.longest, level.cut_off, level.distinct_games))
        games.add_row(level.agent, f"{level.mean_length:,.1f}", *counts)
        notes += _forfeits(level.forfeits)
        if replays := _replays(level.effective_games, result.games):
            notes.append(f"{level.agent}: {replays}")
        if level.random_opening:
            notes.append(f"{level.agent} would replay one game, so its first moves were random.")
    if result.skipped:
        notes.append(f"Left out, as too slow: {', '.join(result.skipped)}. Ask with --agent.")
    if result.par and all(level.agent.startswith(("random", "mcts")) for level in levels):
        notes.append("Weak play can hide a seat's edge. After training, try --agent az.")
    return Group(*tables, games, "", *map(Text, notes))


def _wins_table(levels: Sequence["Level"], names: Mapping[int, str]) -> RenderableType:
    """A row for each level. Many teams would make that too wide, so they get a row each.

    `names` has the name of each team, by its first seat.
    """
    agents, headers = [each.agent for each in levels], [f"{name} wins" for name in names.values()]
    cells = []
    for level in levels:
        wins = (level.wins[seat] for seat in names)
        shares = [f"{each.share:.1%} ({each.low:.1%}-{each.high:.1%})" for each in wins]
        cells.append([*shares, f"{level.ties.share:.1%}"])
    if len(names) > max(len(levels), 3):
        rows = table("", *agents)
        for row in zip([*headers, "ties"], *cells, strict=True):
            rows.add_row(*row)
        return rows
    rows = table("agent", *headers, "ties")
    for agent, shares in zip(agents, cells, strict=True):
        rows.add_row(agent, *shares)
    return rows


def _spread_table(levels: Sequence["Level"], names: Mapping[int, str], unit: str) -> RenderableType:
    seat = ["seat"] * (len(names) > 1)
    quartiles = "least", "25%", "median", "75%", "most"
    rows = table("agent", *seat, f"mean {unit}", *quartiles, left=1 + len(seat))
    for level in levels:
        for first_seat, name in names.items():
            spread = level.spreads[first_seat]
            mean = estimate(spread.mean, spread.low, spread.high, unit)
            numbers = (amount(each, unit) for each in spread.quartiles)
            rows.add_row(level.agent, *[name] * len(seat), mean, *numbers)
    return rows


def report(result: "Report") -> RenderableType:
    answers = {
        f"{study.variant}: {question}" if result.variants else question: answer
        for study in result.studies
        for question, answer in study.answers.items()
    }
    if result.variants:
        answers["How do the variants differ?"] = result.variants.answer
    parts: list[RenderableType] = []
    for question, answer in answers.items():
        parts += [Text(question, "bold"), *map(Text, answer), ""]
    return Group(*parts, *(Text(f"Wrote {file}") for file in result.files))


def analysis(record: "Record", result: "GameAnalysis") -> RenderableType:
    position = record.position
    mover = Text.assemble(board.mark(position.turn), " to move. ")
    return Group(board.draw(position, record.count), "", game_analysis(result, mover))


def game_analysis(result: "GameAnalysis", lead: Text | str = "") -> RenderableType:
    points = [f"{MARKS[seat]} {amount(each)}" for seat, each in enumerate(result.points or ())]
    notes = [f"Points: {', '.join(points)}."] * bool(points) + list(result.notices)
    if points and result.outcome is not None:
        return Group(Text("The game is over."), *map(Text, notes))
    return Group(agent_analysis(result, lead, result.expected_points), *map(Text, notes))


def agent_analysis(
    result: "Analysis", lead: Text | str = "", points: Mapping[str, float] | None = None
) -> RenderableType:
    """`points`, by move, are shown in place of the values."""
    if result.outcome is not None:
        return board.result(result.outcome)
    worth = f"a {'proven ' * result.proven}value of {result.value:+z.2f}"
    if points and result.best and result.best in points:
        worth = f"about {amount(points[result.best])} points at the end"
    summary = Text.assemble(
        lead,
        f"Best: {result.best}, with {worth} "
        f"({result.simulations:,} simulations, {duration(result.seconds)})",
    )
    line = [Text(f"Expected line: {' '.join(result.line)}")] if len(result.line) > 1 else []
    return Group(summary, *line, "", moves(result, MOST_MOVES_SHOWN, points))


def moves(
    result: "Analysis", most: int, points: Mapping[str, float] | None = None
) -> RenderableType:
    """The network's prior beside what search made of each move, best first."""
    rows = table("move", "prior", "visits", "points" if points else "value", "")
    ranked = sorted(result.moves, key=lambda m: (m.move != result.best, -m.visits, -m.prior))
    for move in ranked[:most]:
        value = ""
        if move.value is not None:
            value = amount(points[move.move]) if points else f"{move.value:+z.2f}"
        rows.add_row(
            move.move, f"{move.prior:.1%}", f"{move.visits:,}", value, "proven" * move.proven
        )
    return rows


def evaluation(result: "Evaluation") -> RenderableType:
    rows = table("group", "positions", "mistakes", "rate")
    for name, tally in (*result.groups.items(), ("all", result)):
        numbers = f"{tally.positions:,}", f"{tally.mistakes:,}", f"{tally.rate:.2%}"
        rows.add_row(name, *numbers, style="bold" if tally is result else None)
    return rows


def check(result: "CheckResult") -> RenderableType:
    if not result.ok:
        moves = f"\nThe moves that lead there: {' '.join(result.moves)}" if result.moves else ""
        return Text(f"{result.game} breaks the game contract: {result.problem}{moves}")
    summary = (
        f"{result.game} keeps the game contract in {result.games:,} random games "
        f"({result.positions:,} positions)."
    )
    if result.cut_off:
        summary += (
            f"\n{result.cut_off:,} of the games were still open at max_moves, and were cut off."
        )
    summary += "".join(f"\nNote: {note}" for note in result.notes)
    if result.perft is None:
        return Text(summary)
    rows = table("moves", "sequences", left=0)
    for depth, count in enumerate(result.perft, start=1):
        rows.add_row(str(depth), f"{count:,}")
    return Group(Text(summary), "", rows)


def experiment(result: "Findings") -> RenderableType:
    rows = table(*result.columns)
    for row in result.rows:
        rows.add_row(*(f"{cell:.5g}" if isinstance(cell, float) else str(cell) for cell in row))
    notes = [*result.notes, *(f"Wrote {file}" for file in result.files)]
    return Group(Text(result.title, "bold"), rows, "", *map(Text, notes))
