"""An outside engine as a process that answers commands. It may crash or hang at any moment."""

import collections
import contextlib
import os
import queue
import shlex
import subprocess
import threading
import time
import weakref
from typing import IO

from azero.errors import AzeroError
from azero.parallel.threads import stop_if_abandoned

LONGEST_LINE, MOST_LINES = 2**16, 10_000
LAST_LINES, QUOTED_LENGTH = 4, 200
"""To explain a crash, we keep this many of an engine's last lines, each cut to this length."""


class EngineFailure(Exception):
    """The engine can no longer be talked to. The message completes "the engine ..."."""


class Refusal(Exception):
    """The engine answered a command with an error."""


class EngineProcess:
    """The process ends on `close`, when this object is collected, or when Python exits."""

    def __init__(self, command: str, timeout: float) -> None:
        try:
            self._process = process = subprocess.Popen(
                command if os.name == "nt" else shlex.split(command),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                encoding="utf-8",
                errors="replace",
            )
        except (OSError, ValueError) as error:
            reason = getattr(error, "strerror", None) or error
            raise AzeroError(f"cannot start {command!r}: {reason}; try its full path") from error
        self._timeout = timeout
        self._lines: queue.SimpleQueue[str] = queue.SimpleQueue()
        threading.Thread(
            target=_queue_lines, args=(process.stdout, self._lines), daemon=True
        ).start()
        self._messages: collections.deque[str] = collections.deque(maxlen=LAST_LINES)
        """Its last lines on standard error, and on standard output outside a response."""
        self._listener = threading.Thread(
            target=_keep_last, args=(process.stderr, self._messages), daemon=True
        )
        self._listener.start()
        self.close = weakref.finalize(self, _end, process)

    def ask(self, command: str) -> str:
        """The engine's response, on one line."""
        assert self._process.stdin is not None
        with contextlib.suppress(OSError):  # if it has exited, reading will say so
            self._process.stdin.write(f"{command}\n")
            self._process.stdin.flush()
        deadline = time.monotonic() + self._timeout
        while not (first := self._read_line(deadline)).startswith(("=", "?")):
            _keep(first, self._messages)  # some engines print a greeting or a log here
        answer = " ".join([first[1:], *iter(lambda: self._read_line(deadline), "")]).strip()
        if first.startswith("?"):
            raise Refusal(answer)
        return answer

    def last_output(self) -> str:
        """End the engine, and give what it last wrote besides its responses, on one line."""
        self.close()
        self._listener.join(1)
        return " | ".join(self._messages.copy())

    def _read_line(self, deadline: float) -> str:
        while time.monotonic() < deadline:
            stop_if_abandoned()
            with contextlib.suppress(queue.Empty):
                if line := self._lines.get(timeout=0.1):
                    return line.strip()
                raise EngineFailure("crashed")
        raise EngineFailure(f"gave no answer in {self._timeout:g} s")


def _keep(line: str, messages: "collections.deque[str]") -> None:
    if words := "".join(c if c.isprintable() else " " for c in line[:QUOTED_LENGTH]).split():
        messages.append(" ".join(words))


def _keep_last(errors: IO[str], messages: "collections.deque[str]") -> None:
    """An engine would stall if nothing read its standard error."""
    with errors:
        while line := errors.readline(LONGEST_LINE):
            _keep(line, messages)


def _queue_lines(output: IO[str], lines: "queue.SimpleQueue[str]") -> None:
    """Pipes have no portable timeout, so a thread does the waiting. An empty line is the end."""
    with output:
        while lines.qsize() < MOST_LINES and (line := output.readline(LONGEST_LINE)):
            lines.put(line)
    lines.put("")


def _end(process: "subprocess.Popen[str]") -> None:
    assert process.stdin is not None
    with contextlib.suppress(OSError), process.stdin:
        process.stdin.write("quit\n")
    with contextlib.suppress(subprocess.TimeoutExpired):
        process.wait(0.5)
    process.kill()
    process.wait()
