"""Errors that name the rule and the line at which a user's code failed, compiled or not."""

import os
import sys
import threading
from pathlib import Path
from types import FrameType

from azero.errors import AzeroError, RulesError

_LIBRARIES = frozenset({"numba", "numpy", "llvmlite", *sys.stdlib_module_names} - {"__main__"})
_OWN_FOLDER = f"{Path(__file__).parents[1]}{os.sep}"
_latest = threading.local()
"""`cause`, `function` and `place` of the error that this thread's compiled code is raising."""


def is_own_module(module: str | None) -> bool:
    return (module or "").partition(".")[0] == "azero"


def is_from_library(module: str | None) -> bool:
    return (module or "").partition(".")[0] in _LIBRARIES


def is_users_frame(frame: FrameType) -> bool:
    module = frame.f_globals.get("__name__")
    return not (is_own_module(module) or is_from_library(module))


def rule_seconds() -> float:
    """How long one call of a user's rule may take."""
    text = os.environ.get("AZERO_RULE_SECONDS") or "20"
    try:
        if (seconds := float(text)) > 0:
            return min(seconds, 10**9)
    except ValueError:
        pass
    raise AzeroError(f"AZERO_RULE_SECONDS must be a number above 0, not {text!r}")


def never_returned(seconds: float) -> str:
    return (
        f"did not return within {seconds:g} s; look for an endless loop, "
        "or set AZERO_RULE_SECONDS if it needs longer"
    )


def place(file: str, line: int) -> str:
    """Where in a user's file something happened; empty if the file is azero's own."""
    return "" if file.startswith(_OWN_FOLDER) else f" ({Path(file).name}, line {line})"


def note_frame(cause: str | None, function: str, file: str, line: int) -> None:
    """Note that an error is leaving a compiled function. Only the innermost gives a `cause`."""
    if cause is not None:
        _latest.cause, _latest.function, _latest.place = cause, function, ""
    if where := place(file, line):
        _latest.function, _latest.place = function, _latest.place or where


class CompiledRuleError(RulesError):
    """Compiled code can raise only constants, so this takes its message from `note_frame`."""

    def __init__(self, message: str = "") -> None:
        super().__init__(message or f"{_latest.function} {_latest.cause}{_latest.place}")
