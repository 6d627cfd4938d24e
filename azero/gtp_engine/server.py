"""Serving an engine over a pair of text streams."""

import contextlib
import io
import itertools
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import Future
from typing import Any, TextIO

from azero.agent_registry import AgentLike
from azero.errors import AzeroError
from azero.game.contract import Game
from azero.game.registry import load_game
from azero.gtp.protocol import LONGEST_COMMAND, Command, Failure, format_response, parse_command
from azero.gtp_engine.engine import ANALYZE, Engine
from azero.gtp_engine.player import RESIGN_BELOW


def serve_gtp(
    game: str | Game[Any],
    agent: AgentLike | None = None,
    *,
    resign: float = RESIGN_BELOW,
    seed: int | None = None,
    commands: TextIO | None = None,
    responses: TextIO | None = None,
) -> None:
    """Be an engine of the Go Text Protocol, until `quit` or the end of `commands`.

    Args:
        agent: By default `az` at each size that has a network, and `mcts` at the others.
        resign: The chance of winning below which it resigns; with 0 it never does.
        commands: By default, standard input; and `responses`, standard output.
    """
    connection = Connection(commands or _standard_input(), responses or sys.stdout)
    with contextlib.redirect_stdout(sys.stderr):  # a print in a user's game is no response
        connection.serve(Engine(load_game(game), agent, resign, seed))


def _standard_input() -> TextIO:
    """A reader of our own: Python aborts if it exits while a thread waits on `sys.stdin`."""
    try:
        descriptor = sys.stdin.fileno()
    except io.UnsupportedOperation:
        return sys.stdin
    # The protocol drops a carriage return wherever it stands.
    return open(descriptor, encoding="utf-8-sig", errors="replace", newline="\n", closefd=False)


class Connection:
    def __init__(self, commands: TextIO, responses: TextIO) -> None:
        self._commands, self._responses = commands, responses
        self._next_line: Future[str] | None = None

    def serve(self, engine: Engine) -> None:
        while line := self._next_line.result() if self._next_line else self._read():
            self._next_line, command = None, parse_command(line)
            if len(line) > LONGEST_COMMAND:
                number = command.id if command else ""
                self._write(format_response("?", number, "command too long"))
            elif command and self._answer(engine, command) and command.name.lower() == "quit":
                return

    def _answer(self, engine: Engine, command: Command) -> bool:
        """Run a command and write its response. Returns whether it succeeded."""
        try:
            reply = engine.execute(command)
            if isinstance(reply, Iterator):  # it fails, if at all, before its first line
                reply = itertools.chain([next(reply, "")], reply)
        except (Failure, AzeroError) as failure:
            if failure.__cause__ and isinstance(failure, Failure):
                print(failure.__cause__, file=sys.stderr)  # the response has no room for it
            self._write(format_response("?", command.id, " ".join(str(failure).split())))
            return False
        if isinstance(reply, Iterator):
            self._stream(command, reply)
        else:
            self._write(format_response("=", command.id, reply or ""))
        return True

    def _stream(self, command: Command, lines: Iterator[str]) -> None:
        """Any line of input, even an empty one, ends an analysis, and nothing else does."""
        self._write(f"={command.id}\n")
        has_line = self._listen() if command.name.lower() == ANALYZE else None
        for line in lines:
            if line:
                self._write(f"{line}\n")
            if has_line and has_line.is_set():
                break
        # On Windows, Ctrl-C cannot interrupt a wait that has no timeout.
        while has_line and not has_line.wait(0.2):
            pass
        self._write("\n")

    def _listen(self) -> threading.Event:
        """Pipes have no portable way to ask if input waits, so a thread reads the next line."""
        self._next_line = future = Future[str]()
        has_line = threading.Event()

        def read() -> None:
            try:
                future.set_result(self._read())
            except Exception as error:
                future.set_exception(error)
            has_line.set()

        threading.Thread(target=read, daemon=True).start()
        return has_line

    def _read(self) -> str:
        """The next line, or the start of one that is too long. Empty at the end of the input."""
        line = rest = self._commands.readline(LONGEST_COMMAND + 1)
        while len(rest) > LONGEST_COMMAND and not rest.endswith("\n"):
            rest = self._commands.readline(LONGEST_COMMAND + 1)
        return line

    def _write(self, text: str) -> None:
        self._responses.write(text)
        self._responses.flush()
