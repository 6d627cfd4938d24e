"""The `gtp` agent: an outside engine as an opponent."""

import copy
from typing import Any, Self

from azero.agents.base import Agent
from azero.errors import RESIGNED, AzeroError, Forfeit
from azero.game.contract import EMPTY, PASS, Game
from azero.game.position import Position
from azero.gtp.process import EngineFailure, EngineProcess, Refusal
from azero.gtp.protocol import CLEANUP, COLOURS
from azero.gtp.vertices import RESIGN, Vertices
from azero.scoring import capturing_move, is_go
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
        self._commands: list[str] = []
        self._sent: list[str] | None = None
        """The `play` commands that lead to the engine's board; None if its board is not known."""

    def seated(self, boards: int) -> Self:
        agent = copy.copy(self)
        agent._start()
        return agent

    def choose(self, position: Position, seed: int) -> int:
        if position.must_pass:
            return position.legal[0]
        process = self._process or self._start()
        try:
            self._send_position(process, position)
            return self._generate(process, position)
        except EngineFailure as failure:
            process.close()
            self._process = None
            raise Forfeit(self, str(failure)) from failure
        except Refusal as refusal:
            raise Forfeit(self, f"refused a legal command ({refusal})") from refusal

    def _start(self) -> EngineProcess:
        self._process = process = EngineProcess(self._command, self._timeout)
        self._sent = None
        try:
            self._commands = process.ask("list_commands").split()
            process.ask(f"boardsize {self._vertices.size}")
            if self._game.komi is not None:
                process.ask(f"komi {self._game.komi}")
        except EngineFailure as failure:
            words = process.last_output()
            cause = f". Its last output: {words}" if words else "; does it speak GTP?"
            raise AzeroError(f"{self._command!r} {failure} as it started{cause}") from failure
        except Refusal as refusal:
            raise AzeroError(
                f"{self._command!r} cannot play {self._game.spec}: {refusal}"
            ) from refusal
        return process

    def _send_position(self, process: EngineProcess, position: Position) -> None:
        """Send the moves that the engine lacks; or, if its game is another, all of them."""
        origin = position.origin
        stones = () if origin.is_start else enumerate(self._game.cells(origin.state))
        plays = [f"play {COLOURS[s]} {self._vertices.names[c]}" for c, s in stones if s != EMPTY]
        plays += reversed([self._play(before, action) for before, action in position.retrace()])
        sent, self._sent = self._sent, None
        if sent is None or sent != plays[: len(sent)]:
            process.ask("clear_board")
            sent = []
        for command in plays[len(sent) :]:
            try:
                process.ask(command)
            except Refusal:
                if not command.endswith(PASS):  # Othello engines pass by themselves
                    raise
        self._sent = plays

    def _generate(self, process: EngineProcess, position: Position) -> int:
        sent, self._sent = self._sent or [], None
        command = CLEANUP if is_go(self._game) and CLEANUP in self._commands else "genmove"
        move = process.ask(f"{command} {COLOURS[position.seat]}").lower()
        if move == RESIGN:
            raise Forfeit(self, RESIGNED)
        if (action := self._vertices.action(position, move)) is None:
            raise Forfeit(self, f"played the illegal move {move[:20]!r}")
        may_leave_dead_stones = is_go(self._game) and command != CLEANUP
        if move == PASS and may_leave_dead_stones and "final_status_list" in self._commands:
            # In a match every stone counts as alive, so we capture the dead ones on its behalf.
            dead = map(self._vertices.cell, process.ask("final_status_list dead").split())
            return capturing_move(position, [cell for cell in dead if cell is not None])
        self._sent = [*sent, self._play(position, action)]
        return action

    def _play(self, position: Position, action: int) -> str:
        return f"play {COLOURS[position.seat]} {self._vertices.name(position, action)}"
