"""Writing to the terminal: results go to standard output, and progress to standard error."""

import contextlib
import dataclasses
import json
import os
import shlex
import subprocess
from collections.abc import Callable, Iterator
from typing import Any

from rich.console import Console, RenderableType
from rich.table import Table


def make_console(stderr: bool = False) -> Console:
    """A console on which users' text stays text, and a file or pipe gets whole lines."""
    made = Console(stderr=stderr, markup=False, emoji=False, highlight=False, force_jupyter=False)
    if not made.is_terminal:
        made.width = 10_000
    return made


def print_result(result: Any, as_json: bool, render: Callable[[], RenderableType]) -> None:
    if as_json:
        print(json.dumps(dataclasses.asdict(result), indent=2))
    else:
        make_console().print(render())


def table(*headers: str, left: int = 1) -> Table:
    """A plain table whose first `left` columns hold text, and whose others hold numbers."""
    made = Table(box=None, pad_edge=False, header_style="bold")
    for number, header in enumerate(headers):
        made.add_column(header, justify="left" if number < left else "right", overflow="fold")
    return made


@contextlib.contextmanager
def progress_bar(title: str) -> Iterator[Callable[[int, int], None]]:
    """A function to call with the work done and the total. It draws only on a terminal."""
    errors = make_console(stderr=True)
    if not errors.is_terminal:
        yield lambda done, total: None
        return
    from rich.progress import Progress

    with Progress(console=errors, transient=True) as progress:
        task = progress.add_task(title, total=None)
        yield lambda done, total: progress.update(task, completed=done, total=total)


def command_line(*words: str) -> str:
    """A command that is safe to paste into this system's shell."""
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def duration(seconds: float) -> str:
    if seconds < 1:
        return f"{seconds * 1000:.3g} ms"
    if seconds < 60:
        return f"{seconds:.3g} s"
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest:02} s"
