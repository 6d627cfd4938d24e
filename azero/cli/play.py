"""A game in the terminal."""

import random
import sys
from functools import cached_property
from pathlib import Path

from rich.text import Text

from azero.agent_registry import load_agent
from azero.agents.base import Agent, Analysis
from azero.agents.levels import DEFAULT_LEVEL, opponent_for, require_seating
from azero.cli import board, output, results
from azero.errors import AzeroError, Forfeit
from azero.files import write_atomically, write_new
from azero.game.contract import CHANCE
from azero.game.position import Position
from azero.records import Record, format_record, read_record

HELP = "Type a move, or: hint, undo, help, quit."
HINT_MOVES = 5


def play_in_terminal(
    spec: str,
    agent: str | None,
    level: str | None,
    seat: int,
    seed: int | None,
    record: Path | None,
    resume: Path | None,
) -> None:
    start = Position(spec) if resume is None else read_record(resume, spec).position
    game = start.game
    require_seating(game, agent, level, seat)
    opponent = load_agent(agent or opponent_for(game, level or DEFAULT_LEVEL), game)
    TerminalGame(start, opponent, seat - 1, random.Random(seed), agent).run(record)


class TerminalGame:
    """The user has one seat, or none, and the agent has the others."""

    def __init__(
        self, start: Position, opponent: Agent, seat: int, rng: random.Random, adviser: str | None
    ) -> None:
        self._game, self._position = start.game, start
        self._opponent, self._seat, self._rng = opponent.seated(1), seat, rng
        self._adviser_spec = adviser
        self._forfeit: tuple[int, str] | None = None
        self._console = output.console()

    def run(self, record: Path | None = None) -> None:
        """Play until the game ends or the user leaves, saving it in `record` after every move."""
        if record:
            write_new(record, format_record(self._record(), record.suffix))
        if self._seat >= 0:
            self._say("You are ", board.mark(self._seat), f", against {self._opponent}. {HELP}")
        goes_on = True
        while goes_on:
            goes_on = self._take_turn()
            if record:
                write_atomically(record, format_record(self._record(), record.suffix))

    def _record(self) -> Record:
        seats = range(self._game.seats)
        players = tuple("you" if seat == self._seat else str(self._opponent) for seat in seats)
        return Record(self._position, players, self._forfeit)

    def _take_turn(self) -> bool:
        """Returns False when it is time to stop."""
        position = self._position
        if position.outcome is not None:
            self._show_board()
            self._say(board.result(position.outcome), f" Moves: {' '.join(position.moves)}")
            return self._seat >= 0 and sys.stdin.isatty() and self._ask("undo, or Enter to leave> ")
        if position.seat == CHANCE:
            action = position.random_action(self._rng)
            self._say(f"Chance: {position.name(action)}")
            self._position = position.play(action)
        elif position.must_pass:
            self._say(board.mark(position.seat), " has to pass.")
            self._position = position.play(position.legal[0])
        elif position.seat == self._seat:
            self._show_board()
            return self._ask("Your move> ")
        else:
            self._move_for_agent()
        return self._forfeit is None

    def _move_for_agent(self) -> None:
        position = self._position
        if self._seat < 0:
            self._show_board()
        try:
            analysis = self._opponent.analyze(position, self._rng.getrandbits(62))
        except Forfeit as forfeit:
            self._forfeit = position.seat, forfeit.reason
            self._say(board.mark(position.seat), f" {forfeit.reason}, and loses.")
            return
        view = _view(analysis, "It") if self._opponent.has_opinions else ""
        self._say(board.mark(position.seat), f" plays {analysis.best}. {view}")
        self._position = position.play(position.parse(analysis.best or ""))

    def _ask(self, prompt: str) -> bool:
        """Take commands until the position changes. Returns False if the user leaves."""
        position = self._position
        while self._position is position:
            try:
                text = input(prompt).strip()
            except EOFError:
                self._say()
                return False
            try:
                self._position = position.play(position.parse(text))
            except AzeroError as error:  # a move's name comes before a command's
                command = text.casefold()
                if command in ("quit", "q", "exit") or (position.is_over and not command):
                    return False
                if command in ("undo", "u"):
                    self._undo()
                elif command in ("hint", "h") and not position.is_over:
                    self._hint()
                else:
                    self._say(HELP if command in ("help", "?", "") else f"{error}. {HELP}")
        return True

    def _undo(self) -> None:
        """Go back to the user's last move."""
        turns = (
            before
            for before, _ in self._position.retrace()
            if before.seat == self._seat and not before.must_pass
        )
        if earlier := next(turns, None):
            self._position = earlier
        else:
            self._say("There is no move of yours to undo.")

    def _hint(self) -> None:
        analysis = self._adviser.analyze(self._position, self._rng.getrandbits(62))
        view = _view(analysis, "In your seat it") if self._adviser.has_opinions else ""
        self._say(f"Hint: {analysis.best}. {view}")
        self._console.print(results.moves(analysis, HINT_MOVES))

    @cached_property
    def _adviser(self) -> Agent:
        """Hints come from a strong agent, however easy the level."""
        return load_agent(self._adviser_spec or opponent_for(self._game), self._game).seated(1)

    def _show_board(self) -> None:
        self._say("\n", board.draw(self._position), "\n")

    def _say(self, *parts: str | Text) -> None:
        self._console.print(Text.assemble(*parts))


def _view(analysis: Analysis, who: str) -> str:
    """An agent's chances, as its expected score, with a draw as half a win."""
    if analysis.proven and analysis.value in (1, 0, -1):
        result = {1: "a forced win", 0: "a draw", -1: "a loss"}[int(analysis.value)]
        return f"{who} sees {result}{'' if analysis.value == 1 else ' against best play'}."
    return f"{who} rates its chances at {min(max((analysis.value + 1) / 2, 0.01), 0.99):.0%}."
