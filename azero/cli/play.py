"""A game in the terminal."""

import random
import sys
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import pairwise
from pathlib import Path

from rich.text import Text

from azero import console, scoring
from azero.agent_registry import load_agent
from azero.agents.base import Agent, Analysis
from azero.agents.levels import DEFAULT_LEVEL, opponent_for, require_seating
from azero.arena.analysis import points_by_move
from azero.cli import board, results
from azero.errors import RESIGNED, AzeroError, Forfeit
from azero.files import write_atomically, write_new
from azero.game.contract import CHANCE, OVER, PASS
from azero.game.notation import list_moves
from azero.game.position import Position
from azero.records import Record, format_record, read_record

HELP = "Type a move, or: hint, undo, resign, help, quit."
HELP_AT_END = "Type undo, or press Enter to leave."
HELP_AT_COUNT = (
    "To correct the count, type dead or alive and a stone, as in: dead C3. "
    "Type resume to play on, or undo; or press Enter to leave."
)
HINT_MOVES = 5
LONGEST_LISTED_GAME = 500
"""The moves of a longer game are not printed at its end."""


def play_in_terminal(
    spec: str,
    agent: str | None,
    level: str | None,
    seat: int,
    seed: int | None,
    record: Path | None,
    resume: Path | None,
    number: int = 1,
) -> None:
    """`number` picks a game, if the file to resume holds several."""
    start = Record(Position(spec)) if resume is None else read_record(resume, spec, number)
    game = start.position.game
    require_seating(game, agent, level, seat)
    opponent = load_agent(agent or opponent_for(game, level or DEFAULT_LEVEL), game)
    TerminalGame(start, opponent, seat - 1, random.Random(seed), agent).run(record)


class TerminalGame:
    """The user has one seat, or none, and the agent has the others."""

    def __init__(
        self, start: Record, opponent: Agent, seat: int, rng: random.Random, adviser: str | None
    ) -> None:
        self._game, self._opponent = start.position.game, opponent.seated(1)
        self._seat, self._rng, self._adviser_spec = seat, rng, adviser
        self._players = tuple(
            "you" if each == seat else str(self._opponent) for each in range(self._game.seats)
        )
        self._teams = self._game.seat_teams or range(self._game.seats)
        self._console, self._start, self._record = console.make_console(), start, start
        if not start.position.is_over:  # it goes on, even if a player had resigned it
            self._record = replace(start, players=self._players, forfeit=None, result="", dead=None)

    def run(self, path: Path | None = None) -> None:
        """Play until the game ends or the user leaves, saving it in `path` after every move."""
        if path:
            write_new(path, format_record(self._start, path.suffix))
        for notice in self._start.notices:
            self._say(notice)
        if self._seat >= 0:
            self._say(self._seating(), f" {HELP}")
        goes_on = True
        while goes_on:
            before, goes_on = self._record, self._take_turn()
            if path and self._record is not before:
                write_atomically(path, format_record(self._record, path.suffix))

    def _seating(self) -> Text:
        teams = self._teams
        partners = [s for s, t in enumerate(teams) if t == teams[self._seat] and s != self._seat]
        you = Text.assemble("You are ", board.mark(self._seat))
        if partners:
            others = f". {self._opponent} plays every other seat."
            return Text.assemble(you, ", in a team with ", board.marks(partners), others)
        return Text.assemble(you, f", against {self._opponent}." if len(teams) > 1 else ".")

    @property
    def _position(self) -> Position:
        return self._record.position

    def _go_to(self, position: Position) -> None:
        self._record = replace(self._record.continued(position), players=self._players)

    def _take_turn(self) -> bool:
        """Returns False when it is time to stop."""
        position = self._position
        if position.is_over:
            self._show_result()
            if self._seat < 0 or not sys.stdin.isatty():
                return False
            self._say(self._help)
            return self._ask("> ")
        if self._record.forfeit:
            seat, reason = self._record.forfeit
            self._say(board.mark(seat), f" {reason}, and loses.")
            if len(set(self._teams)) == 2:
                self._tell_user([-1 if team == self._teams[seat] else 1 for team in self._teams])
            return False
        if position.seat == CHANCE:
            self._move_for_chance()
        elif position.must_pass:
            self._say(board.mark(position.seat), " has to pass.")
            self._go_to(position.play(position.legal[0]))
        elif position.seat == self._seat:
            self._show_board()
            if not _board_names_moves(position):
                self._say(f"Choose from: {list_moves(position)}")
            return self._ask("Your move> ")
        else:
            self._move_for_agent()
        return True

    def _move_for_chance(self) -> None:
        position, names = self._position, []
        while position.seat == CHANCE:
            names.append(position.name(action := position.random_action(self._rng)))
            position = position.play(action)
        self._say(f"Chance: {' '.join(names)}")
        self._go_to(position)

    def _move_for_agent(self) -> None:
        position = self._position
        if self._seat < 0:
            self._show_board()
        try:
            analysis = self._opponent.analyze(position, self._rng.getrandbits(62))
        except Forfeit as forfeit:
            self._record = replace(self._record, forfeit=(position.seat, forfeit.reason))
            return
        opinion = self._opinion(self._opponent, analysis, "It")
        self._say(board.mark(position.seat), f" plays {analysis.best}. {opinion}".rstrip())
        self._go_to(position.play(position.parse(analysis.best or "")))

    def _show_result(self) -> None:
        position, count, outcome = self._position, self._record.count, self._record.outcome
        assert outcome is not None
        self._show_board()
        if self._game.to_move(position.state) != OVER:
            self._say(f"The game is cut off at its limit of {position.ply:,} moves.")
        if count:
            self._say(f"Dead stones: {' '.join(count.dead_names) or 'none'}.")
            self._say(f"Stones and territory: {count}")
        elif (points := self._game.seat_points(position.state)) is not None:
            each = (Text.assemble(board.mark(s), f" {p:.12g}") for s, p in enumerate(points))
            self._say("Points: ", Text(", ").join(each), ".")
        # Where all play together for points, the points are the whole result.
        is_joint_score = self._game.maximises_points and len(set(self._teams)) == 1
        result = Text("The game is over.") if is_joint_score else board.result(outcome)
        steps = pairwise(position.path())  # `position.moves` would start where Go was resumed
        moves = [before.name(after.action) for before, after in steps if after.action is not None]
        self._say(result, f" Moves: {' '.join(moves)}" * (len(moves) <= LONGEST_LISTED_GAME))
        self._tell_user(outcome)

    def _tell_user(self, outcome: Sequence[float]) -> None:
        """Say whether the user won. Where all seats fare alike, nobody did."""
        if self._seat >= 0 and len(set(outcome)) > 1:
            self._say("You win!" if outcome[self._seat] == max(outcome) else "You lose.")

    @property
    def _help(self) -> str:
        return (
            HELP_AT_COUNT if self._record.count else HELP_AT_END if self._position.is_over else HELP
        )

    def _ask(self, prompt: str) -> bool:
        """Take commands until the game changes. Returns False if the user leaves."""
        record, position = self._record, self._position
        while self._record is record:
            try:
                text = input(prompt).strip()
            except EOFError:
                self._say()
                return False
            try:
                action = position.parse("-".join(text.split()))
            except AzeroError as error:  # a move's name comes before a command's
                command = text.casefold()
                if command in ("quit", "q", "exit") or (position.is_over and not command):
                    return False
                self._run_command(command.split(), error)
            else:
                self._go_to(position.play(action))
        return True

    def _run_command(self, command: list[str], refusal: AzeroError) -> None:
        """`refusal` says why the command is no move."""
        position, count = self._position, self._record.count
        match command:
            case ["undo" | "u"]:
                self._undo()
            case ["hint" | "h"] if not position.is_over:
                self._hint()
            case ["resign"] if not position.is_over:
                self._record = replace(self._record, forfeit=(self._seat, RESIGNED))
            case ["resume"] if count:
                self._go_to(scoring.resume(position))
            case ["dead" | "alive" as status, *stones] if count and stones:
                self._correct(count, stones, is_dead=status == "dead")
            case ["help" | "?"] | []:
                self._say(self._help)
            case _:
                self._say(f"{refusal}. {self._help}")

    def _correct(self, count: scoring.Count, stones: list[str], is_dead: bool) -> None:
        for name in stones:
            if (cell := count.stone_at(name)) is None:
                self._say(f"There is no stone on {name.upper()}.")
                return
            if (cell in count.dead) != is_dead:
                count = count.toggled(cell)
        self._record = replace(self._record, dead=count.dead, result="", forfeit=None)

    def _undo(self) -> None:
        """Go back to the user's last move."""
        turns = (
            before
            for before, after in pairwise(self._position.path())
            if after.action is not None and before.seat == self._seat and not before.must_pass
        )
        if earlier := list(turns):
            self._go_to(earlier[-1])
        else:
            self._say("There is no move of yours to undo.")

    def _hint(self) -> None:
        analysis = self._adviser.analyze(self._position, self._rng.getrandbits(62))
        opinion = self._opinion(self._adviser, analysis, "In your seat it")
        self._say(f"Hint: {analysis.best}. {opinion}".rstrip())
        points = points_by_move(self._game, analysis)
        self._console.print(results.moves(analysis, HINT_MOVES, points))

    @cached_property
    def _adviser(self) -> Agent:
        """Hints come from a strong agent, however easy the level."""
        return load_agent(self._adviser_spec or opponent_for(self._game), self._game).seated(1)

    def _show_board(self) -> None:
        self._say("\n", board.draw(self._position, self._record.count), "\n")

    def _say(self, *parts: str | Text) -> None:
        self._console.print(Text.assemble(*parts))

    def _opinion(self, agent: Agent, analysis: Analysis, who: str) -> str:
        """The points that an agent expects; or its chances of winning, a draw being half a win."""
        if not agent.has_opinions:
            return ""
        if scoring.is_go(self._game) and (analysis.proven or analysis.best == PASS):
            return ""  # the search takes every stone for alive, so the count may contradict it
        if self._game.maximises_points:
            points = self._game.points_at(analysis.value)
            return "" if points is None else f"{who} expects to end on about {points:z,.0f} points."
        if analysis.proven and analysis.value in (1, 0, -1):
            result = {1: "a forced win", 0: "a draw", -1: "a loss"}[int(analysis.value)]
            return f"{who} sees {result}{'' if analysis.value == 1 else ' against best play'}."
        return f"{who} rates its chances at {min(max((analysis.value + 1) / 2, 0.01), 0.99):.0%}."


def _board_names_moves(position: Position) -> bool:
    """Whether moves are named by a cell or a column alone, so that the board shows the choices."""
    if (grid := position.game.grid) is None:
        return False
    names = {column + row for column in grid.column_labels for row in (*grid.row_labels, "")}
    return any(position.name(action) in names for action in position.legal)
