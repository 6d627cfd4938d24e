"""The command line: thin shells over the Python functions, and the handling of errors."""

import contextlib
import io
import os
import sys
from collections.abc import Iterator, Sequence
from typing import NoReturn

from typer import TyperException

from azero.cli.commands import app
from azero.errors import AzeroError, RulesError

MISTAKE, INTERRUPTED = 2, 130
PIPE_CLOSED = 1  # as Typer and Rich have it, where they notice first


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    """Run a command and exit. A user's mistake gets one line, and no traceback."""
    arguments = sys.argv[1:] if arguments is None else arguments
    for stream in (sys.stdin, sys.stdout):
        if isinstance(stream, io.TextIOWrapper):  # a stray byte or letter must not end a game
            stream.reconfigure(errors="replace")
    try:
        with _reporting_errors_in_rules(), _raising_dropped_ctrl_c():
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


@contextlib.contextmanager
def _reporting_errors_in_rules() -> Iterator[None]:
    """An exception in a user's rule becomes one line, with the rule's name and its line."""
    try:
        yield
    except (AzeroError, TyperException, MemoryError):
        raise
    except Exception as error:
        from azero.game.check import failure_of_rule

        if failure := failure_of_rule(error):
            raise RulesError(failure) from error
        raise


@contextlib.contextmanager
def _raising_dropped_ctrl_c() -> Iterator[None]:
    """Ctrl-C inside a callback of the compiler is dropped, and causes an unrelated error later.
    That error is turned back into a KeyboardInterrupt."""
    hook, was_interrupted = sys.unraisablehook, False

    def note_ctrl_c(dropped: "sys.UnraisableHookArgs") -> None:
        nonlocal was_interrupted
        if dropped.exc_type is KeyboardInterrupt:
            was_interrupted = True
        else:
            hook(dropped)

    sys.unraisablehook = note_ctrl_c
    try:
        yield
    except Exception:
        if was_interrupted:
            raise KeyboardInterrupt from None
        raise
    finally:
        sys.unraisablehook = hook


def _fail(message: str) -> NoReturn:
    print(f"error: {' '.join(message.splitlines())}", file=sys.stderr)
    sys.exit(MISTAKE)
