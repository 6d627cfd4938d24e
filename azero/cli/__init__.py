"""The command line: thin shells over the Python functions, and the handling of errors."""

import io
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

from typer import TyperException

from azero.cli.commands import app
from azero.errors import AzeroError

MISTAKE, INTERRUPTED, PIPE_CLOSED = 2, 130, 141


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    """Run a command and exit. A user's mistake gets one line, and no traceback."""
    arguments = sys.argv[1:] if arguments is None else arguments
    for stream in (sys.stdin, sys.stdout):
        if isinstance(stream, io.TextIOWrapper):  # a stray byte or letter must not end a game
            stream.reconfigure(errors="replace")
    try:
        status = app(list(arguments) or ["--help"], prog_name="azero", standalone_mode=False)
        sys.stdout.flush()
    except AzeroError as error:
        _fail(str(error))
    except TyperException as error:
        _fail(f"{error.format_message()} (see azero --help)")
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # for the flush at exit
        sys.exit(PIPE_CLOSED)
    except OSError as error:
        _fail(f"{error.strerror}: {error.filename}" if error.filename else str(error))
    except MemoryError:
        _fail("out of memory; use a smaller network, budget or replay window")
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    sys.exit(status or 0)


def _fail(message: str) -> NoReturn:
    print(f"error: {' '.join(message.splitlines())}", file=sys.stderr)
    sys.exit(MISTAKE)
