"""Stopping a plain Python rule that never returns. Compiled rules time their own loops.

A background thread looks at every thread's stack a few times a second, so a call costs nothing.
When it has seen one call of a rule for too long, it raises an error inside that call.
"""

import contextlib
import ctypes
import inspect
import logging
import signal
import sys
import threading
import time
import weakref
from collections.abc import Iterator
from types import CodeType, FrameType

from azero.errors import AzeroError, RulesError
from azero.jit import faults

INTERVAL = 0.25
"""Seconds between looks. Looks are counted, so time in which the process was paused is not."""
LOOKS_BEFORE_LOGGING = 8
"""A rule that waits outside Python cannot be stopped, so after this many tries we log its name."""
_UNTIMED_MODULES = ("bdb", "pydevd", "_pydevd", "importlib._bootstrap", "numba.core")
"""Time in a debugger, an import or a compilation does not count."""

_classes: weakref.WeakSet[type] = weakref.WeakSet()
_messages: dict[int, str] = {}  # by thread
_lock = threading.Lock()
_thread: threading.Thread | None = None


class RuleTimeout(RulesError):
    """Python can raise only a class in another thread, so the instance looks up its message."""

    def __init__(self, message: str = "") -> None:
        super().__init__(message or _messages[threading.get_ident()])


def watch(rules: type) -> None:
    """Limit the time of each call that azero makes to a method of a user's class."""
    global _thread
    if faults.is_own_module(rules.__module__):
        return
    with _lock:
        _classes.add(rules)
        if _thread is None or not _thread.is_alive():
            _thread = threading.Thread(target=_keep_watch, name="azero-watchdog", daemon=True)
            _thread.start()
    # A signal with a handler ends a sleep or a wait in the main thread. SIGURG is otherwise
    # ignored, so taking it changes nothing for the program.
    with contextlib.suppress(AttributeError, ValueError):  # on Windows, or in another thread
        if signal.getsignal(signal.SIGURG) == signal.SIG_DFL:
            signal.signal(signal.SIGURG, _wake)


def _keep_watch() -> None:
    looks: dict[FrameType, int] = {}
    while True:
        time.sleep(INTERVAL)
        with contextlib.suppress(AzeroError):  # a bad limit, which `load_game` reports
            looks = _look(looks, faults.rule_seconds())


def _look(looks: dict[FrameType, int], limit: float) -> dict[FrameType, int]:
    """Given how often each call under way has been seen, return the new counts."""
    methods, counts = set(_methods()), {}
    for thread, frame in sys._current_frames().items():
        if stack := _rule_stack(frame, methods):
            count = counts[stack[0]] = looks.get(stack[0], 0) + 1
            if (overdue := count - 2 - int(limit / INTERVAL)) >= 0:
                _interrupt(thread, stack, limit)
            if overdue == LOOKS_BEFORE_LOGGING:
                logging.getLogger("azero").error("%s", _messages[thread])
    return counts


def _methods() -> Iterator[CodeType]:
    with _lock:
        classes = {base for rules in _classes for base in rules.__mro__}
    for rules in classes:
        if not faults.is_own_module(rules.__module__):
            for name, method in list(vars(rules).items()):
                if name != "__init__":  # which may take its time to build tables
                    for function in (method, getattr(method, "__wrapped__", None)):
                        if inspect.isfunction(function):
                            yield function.__code__


def _rule_stack(frame: FrameType, methods: set[CodeType]) -> list[FrameType]:
    """The frames from a rule that azero called, down to `frame`. Empty if there is no such rule."""
    stack = [frame]
    while (caller := stack[-1].f_back) and not _module(stack[-1]).startswith(_UNTIMED_MODULES):
        if stack[-1].f_code in methods and faults.is_own_module(_module(caller)):
            return stack[::-1]
        stack.append(caller)
    return []


def _interrupt(thread: int, stack: list[FrameType], limit: float) -> None:
    innermost = next(filter(faults.is_users_frame, reversed(stack)), stack[0])
    line = innermost.f_lineno or innermost.f_code.co_firstlineno
    where = faults.place(innermost.f_code.co_filename, line)
    _messages[thread] = f"{stack[0].f_code.co_name} {faults.never_returned(limit)}{where}"
    ctypes.pythonapi.PyThreadState_SetAsyncExc(
        ctypes.c_ulong(thread), ctypes.py_object(RuleTimeout)
    )
    is_main = thread == threading.main_thread().ident
    if sys.platform != "win32" and is_main and signal.getsignal(signal.SIGURG) is _wake:
        signal.pthread_kill(thread, signal.SIGURG)


def _wake(*_: object) -> None:
    """Running any Python code lets the pending error be raised."""


def _module(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__"))
