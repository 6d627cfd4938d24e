"""The `gtp` agent."""

import copy
from typing import Any, Self

from azero.agents.base import Agent
from azero.errors import RESIGNED, AzeroError, Forfeit
from azero.game.contract import EMPTY, PASS, Game
from azero.game.position import Position
from azero.gtp import COLOURS
from azero.gtp.cleanup import CLEANUP, capturing_move
from azero.gtp.process import EngineFailure, EngineProcess, Refusal
from azero.gtp.vertices import RESIGN, Vertices
from azero.scoring import is_go
from azero.search.settings import Seconds


class OutsideEngine(Agent):
    """An outside program that speaks GTP, as in gtp:cmd=gnugo --mode gtp."""

    name = "gtp"
    boards = 1
    parallel = True

    def __init__(self, game: Game[Any], /, *, timeout: Seconds = 120, cmd: str = "") -> None:
        if not cmd:
            raise AzeroError("name the engine's command, as in gtp:cmd=gnugo --mode gtp")
        self._game, self._vertices = game, Vertices(game)
        self._command, self._timeout = cmd, timeout
        self._process: EngineProcess | None = None
        self._known: list[str] = []
        self._told: list[str] | None = None
        """The `play` commands that would bring about the engine's board; None if it is unknown."""

    def seated(self, boards: int) -> Self:
        agent = copy.copy(self)
        agent._start()
        return agent

    def choose(self, position: Position, seed: int) -> int:
        if position.must_pass:
            return position.legal[0]
        process = self._process or self._start()
        try:
            self._show(process, position)
            return self._generate(process, position)
        except EngineFailure as failure:
            process.close()
            self._process = None
            raise Forfeit(self, str(failure)) from failure
        except Refusal as refusal:
            raise Forfeit(self, f"refused a legal command ({refusal})") from refusal

    def _start(self) -> EngineProcess:
        self._process = process = EngineProcess(self._command, self._timeout)
        self._told = None
        try:
            self._known = process.ask("list_commands").split()
            process.ask(f"boardsize {self._vertices.size}")
            if self._game.komi is not None:
                process.ask(f"komi {self._game.komi}")
        except EngineFailure as failure:
            words = process.last_words()
            cause = f". Its last words: {words}" if words else "; does it speak GTP?"
            raise AzeroError(f"{self._command!r} {failure} as it started{cause}") from failure
        except Refusal as refusal:
            raise AzeroError(
                f"{self._command!r} cannot play {self._game.spec}: {refusal}"
            ) from refusal
        return process

    def _show(self, process: EngineProcess, position: Position) -> None:
        """Bring the engine's board to `position`."""
        origin = position.origin
        stones = () if origin.is_start else enumerate(self._game.cells(origin.state))
        plays = [f"play {COLOURS[s]} {self._vertices.names[c]}" for c, s in stones if s != EMPTY]
        plays += reversed([self._play(before, action) for before, action in position.retrace()])
        told, self._told = self._told, None
        if told is None or told != plays[: len(told)]:
            process.ask("clear_board")
            told = []
        for command in plays[len(told) :]:
            try:
                process.ask(command)
            except Refusal:
                if not command.endswith(PASS):  # Othello engines pass by themselves
                    raise
        self._told = plays

    def _generate(self, process: EngineProcess, position: Position) -> int:
        told, self._told = self._told or [], None
        command = CLEANUP if is_go(self._game) and CLEANUP in self._known else "genmove"
        move = process.ask(f"{command} {COLOURS[position.seat]}").lower()
        if move == RESIGN:
            raise Forfeit(self, RESIGNED)
        if (action := self._vertices.action(position, move)) is None:
            raise Forfeit(self, f"played the illegal move {move[:20]!r}")
        may_leave_dead_stones = is_go(self._game) and command != CLEANUP
        if move == PASS and may_leave_dead_stones and "final_status_list" in self._known:
            # Stones left on the board count as alive, so the dead ones are captured for it.
            dead = map(self._vertices.cell, process.ask("final_status_list dead").split())
            return capturing_move(position, [cell for cell in dead if cell is not None])
        self._told = [*told, self._play(position, action)]
        return action

    def _play(self, position: Position, action: int) -> str:
        return f"play {COLOURS[position.seat]} {self._vertices.name(position, action)}"
