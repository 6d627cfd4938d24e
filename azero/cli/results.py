"""The results of the commands, for people to read."""

from typing import TYPE_CHECKING

from rich.console import Group, RenderableType
from rich.text import Text

from azero.cli import board
from azero.cli.output import duration, table
from azero.game.contract import MARKS

if TYPE_CHECKING:
    from azero.agents.base import Analysis
    from azero.arena.balance import Balance
    from azero.arena.comparison import Comparison
    from azero.arena.mistakes import Evaluation
    from azero.arena.pairs import Pair
    from azero.arena.worth import Worth
    from azero.experiments.findings import Findings
    from azero.game.check import CheckResult
    from azero.game.position import Position

MOST_MOVES_SHOWN = 20


def comparison(result: "Comparison") -> RenderableType:
    parts: list[RenderableType] = []
    for pair in result.pairs:
        rows = table("agent", "wins", "draws", "losses", "mean outcome", "time a move")
        for name, *counts, outcome, seconds in (
            (pair.a, pair.wins, pair.draws, pair.losses, pair.outcome_a, pair.seconds_a),
            (pair.b, pair.losses, pair.draws, pair.wins, pair.outcome_b, pair.seconds_b),
        ):
            rows.add_row(name, *map(str, counts), f"{outcome:+.3f}", duration(seconds))
        summary = (
            f"Score {pair.score:.1%} (95% interval {pair.score_low:.1%} to {pair.score_high:.1%}; "
            f"par is {result.par:.0%})\n"
            f"Elo {pair.elo:+.0f} (95% interval {pair.elo_low:+.0f} to {pair.elo_high:+.0f})\n"
            f"{result.games} games, {pair.distinct_games} distinct"
        )
        parts += [
            rows,
            Text(summary),
            *_forfeits(pair.forfeits),
            Text(_verdict(pair, result), "bold"),
            "",
        ]
    return Group(*parts, _ratings(result)) if len(result.ratings) > 2 else Group(*parts[:-1])


def _verdict(pair: "Pair", result: "Comparison") -> str:
    if test := result.sprt:
        answers = {
            "stronger": f"{pair.a} is more than {test.elo0:g} Elo ahead",
            "not stronger": f"{pair.a} is less than {test.elo1:g} Elo ahead",
            "undecided": "no verdict yet; allow more --games",
        }
        return f"Sequential test: {answers[test.verdict]}."
    if pair.score_low <= result.par <= pair.score_high:
        return "These games do not tell the two apart."
    return f"{pair.a if pair.score > result.par else pair.b} is stronger."


def _ratings(result: "Comparison") -> RenderableType:
    rows = table("agent", "Elo", "95% interval")
    for each in sorted(result.ratings, key=lambda each: -each.elo):
        interval = f"{each.low:+.0f} to {each.high:+.0f}"
        rows.add_row(each.agent, f"{each.elo:+.0f}", "" if each is result.ratings[0] else interval)
    return rows


def worth(result: "Worth") -> RenderableType:
    rows = table("opponent", "wins", "draws", "losses", "score", "95% interval", "time a move")
    notes = []
    for pair in result.pairs:
        counts = map(str, (pair.wins, pair.draws, pair.losses))
        interval = f"{pair.score_low:.1%} to {pair.score_high:.1%}"
        rows.add_row(pair.b, *counts, f"{pair.score:.1%}", interval, duration(pair.seconds_b))
        notes += _forfeits(pair.forfeits)
    most = f"over {result.budgets[-1]:,}"
    amount, high = (most if n is None else f"{n:,}" for n in (result.simulations, result.high))
    answer = f"{result.agent} is worth {amount} rollout simulation{'s' * (amount != '1')}"
    if result.low < result.budgets[-1]:
        answer += f" (95% interval {result.low:,} to {high})"
    if result.high is None:
        notes.append(Text("No budget was clearly stronger; --most-sims allows larger ones."))
    return Group(rows, "", Text(f"{answer}.", "bold"), *notes)


def _forfeits(forfeits: dict[str, int]) -> list[Text]:
    return [Text(f"{what}, and so lost: {count} of the games") for what, count in forfeits.items()]


def balance(result: "Balance") -> RenderableType:
    seats = (f"{mark} wins" for mark, _ in zip(MARKS, result.levels[0].wins, strict=False))
    rows = table("agent", *seats, "ties", "moves", "cut off", "distinct")
    notes = [
        Text(f"{result.games} games each, from the start; X is the first seat. Intervals are 95%.")
    ]
    for level in result.levels:
        shares = (f"{s.share:.1%} ({s.low:.1%}-{s.high:.1%})" for s in level.wins)
        counts = f"{level.mean_length:.1f}", f"{level.cut_off:,}", f"{level.distinct_games:,}"
        rows.add_row(level.agent, *shares, f"{level.ties.share:.1%}", *counts)
        notes += _forfeits(level.forfeits)
    if result.skipped:
        notes.append(Text(f"Left out, as too slow: {', '.join(result.skipped)}. Ask with --agent."))
    if all(level.agent.startswith(("random", "mcts")) for level in result.levels):
        notes.append(Text("Weak play can hide a seat's edge. After training, try --agent az."))
    return Group(rows, "", *notes)


def analysis(position: "Position", result: "Analysis") -> RenderableType:
    mover = Text.assemble(board.mark(position.turn), " to move. ")
    return Group(board.draw(position), "", thought(result, mover))


def thought(result: "Analysis", lead: Text | str = "") -> RenderableType:
    if result.outcome is not None:
        return board.result(result.outcome)
    summary = Text.assemble(
        lead,
        f"Best: {result.best}, with a {'proven ' * result.proven}value of {result.value:+.2f} "
        f"({result.simulations:,} simulations, {duration(result.seconds)})",
    )
    line = [Text(f"Expected line: {' '.join(result.line)}")] if len(result.line) > 1 else []
    return Group(summary, *line, "", moves(result, MOST_MOVES_SHOWN))


def moves(result: "Analysis", most: int) -> RenderableType:
    """The network's prior beside what search made of each move, best first."""
    rows = table("move", "prior", "visits", "value", "")
    ranked = sorted(result.moves, key=lambda m: (m.move != result.best, -m.visits, -m.prior))
    for move in ranked[:most]:
        value = "" if move.value is None else f"{move.value:+.2f}"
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
