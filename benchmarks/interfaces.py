"""Every command and its Python function, on each kind of game, from small jobs to large ones.

    python benchmarks/interfaces.py [JOB ...]

A command is timed as a whole process, after a first run that may compile. Its function is timed
in a process that has called it before. `growth` is how much faster the function's time grows than
the work, so 1 is in proportion. A peak is never below this script's own memory, which a child
process starts from. It needs Linux or macOS.
"""

import argparse
import contextlib
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from timing import azero_command, megabytes

import azero

PLAIN, OPENSPIEL = "plain.py", "openspiel:breakthrough,rows=6,columns=6"
KINDS = ("connect4", "go:size=13", "pig:players=3", PLAIN, OPENSPIEL)
FUNCTIONS = {"eval": "azero.evaluate", "train": "azero.train.train"}
FILLING = (
    "selfplay.simulations=1",
    "network.width=16",
    "network.blocks=0",
    "replay.fraction=1",
    "replay.reuse=0.01",
    "strength.tests=0",
)
"""Settings that fill a replay window quickly."""
TIMER = """
import time, azero
{function}(*{first.words!r}, **{first.options!r})
started = time.perf_counter()
{function}(*{call.words!r}, **{call.options!r})
print(time.perf_counter() - started)
"""


class Call(NamedTuple):
    """The arguments of a command, which are also those of its function."""

    words: tuple[Any, ...]
    options: dict[str, Any]

    def arguments(self) -> Iterator[object]:
        for word in self.words:
            yield from word if isinstance(word, list) else [word]
        for name, value in self.options.items():
            yield from (f"--{name}", value)


class Series(NamedTuple):
    command: str
    label: str
    sizes: tuple[int, ...]
    call: Callable[[int], Call]
    """It is asked afresh before each run, and may make the files that the run needs."""


def searching(game: str, agent: str, *sizes: int) -> Series:
    def call(sims: int) -> Call:
        return Call((game,), {"agent": f"{agent}:sims={sims}"})

    return Series("analyze", f"{game} {agent}", sizes, call)


def comparing(game: str, agent: str, *sizes: int) -> Series:
    def call(games: int) -> Call:
        return Call((game, [agent, "mcts:sims=10"]), {"games": games})

    return Series("compare", f"{game} {agent}", sizes, call)


def balancing(game: str, *sizes: int) -> Series:
    return Series("balance", game, sizes, lambda n: Call((game,), {"agent": "random", "games": n}))


def evaluating(game: str, agent: str, *sizes: int) -> Series:
    def call(rows: int) -> Call:
        rng, lines = random.Random(0), list[str]()
        position = start = azero.Position(azero.load_game(game))
        while len(lines) < 100:
            position = start if position.is_over else position.play(position.random_action(rng))
            if position.seat >= 0:
                lines.append(f"{' '.join(position.moves)}\t{position.name(position.legal[0])}\n")
        path = Path(f"{rows}.tsv")
        path.write_text("moves\tgood\n" + "".join(lines) * (rows // 100), encoding="utf-8")
        return Call((game,), {"agent": agent, "positions": str(path)})

    return Series("eval", f"{game} {agent}", sizes, call)


def resuming(game: str, *sizes: int) -> Series:
    """A run with so many positions in its window goes on for a moment."""

    def call(window: int) -> Call:
        iterations, out = -(-window // 32768), Path(f"window-{window}")
        settings = (f"--set={setting}" for setting in FILLING)
        run(azero_command("train", game, "--iterations", iterations, "--out", out, *settings))
        seconds = json.loads((out / "metrics.jsonl").read_bytes().splitlines()[-1])["run/seconds"]
        copy = shutil.copytree(out, Path(tempfile.mkdtemp(dir="."), "run"))
        return Call((game,), {"minutes": seconds / 60 + 0.001, "out": str(copy)})

    return Series("train", f"{game} resumed", sizes, call)


SERIES = [
    searching("connect4", "az", 100, 100_000, 1_000_000),
    searching("othello", "az", 100, 10_000, 100_000),
    searching("go", "az", 100, 10_000, 100_000),
    searching("connect4:width=8", "mcts", 100, 100_000, 1_000_000),
    searching("gomoku:size=19", "mcts", 100, 100_000, 1_000_000),
    searching("go:size=19", "mcts", 100, 3000, 30_000),
    searching("pig:players=3", "mcts", 100, 100_000, 1_000_000),
    searching(PLAIN, "mcts", 100, 3000, 30_000),
    searching(OPENSPIEL, "mcts", 100, 3000, 30_000),
    searching("hex:size=9", "every-visit", 100, 100_000, 1_000_000),
    searching("hex:size=9", "rollout", 100, 100_000, 1_000_000),
    searching("kalah", "alphabeta", 100, 1_000_000, 10_000_000),
    searching("connect4", "dyna2", 100, 3000, 30_000),
    comparing("connect4", "az:sims=10", 10, 1000, 10_000),
    comparing("go:size=13", "random", 10, 100),
    comparing("pig:players=3", "random", 10, 100, 1000),
    comparing(PLAIN, "random", 10, 100, 1000),
    comparing(OPENSPIEL, "random", 10, 100),
    balancing("othello:size=6", 10, 1000, 10_000),
    balancing(PLAIN, 10, 1000, 10_000),
    evaluating("connect4", "az:sims=10", 100, 10_000, 100_000),
    evaluating("go", "az:sims=0", 100, 1000, 10_000),
    resuming("connect4", 400_000, 4_000_000),
    *(Series("check", game, (1,), lambda _, g=game: Call((g,), {})) for game in KINDS),  # type: ignore[misc]
]
STARTS = (
    "--help",
    "list",
    "new another.py",
    "export connect4 --out network.onnx",
    "experiment ab",
    "gtp go",
    *(f"play {game} --seat 2" for game in KINDS),  # with no input, up to the user's first move
    *(f"train {game} --minutes 0.02 --out run" for game in KINDS),
)
FIRST_USES = ("play connect4 --seat 2", "train connect4 --minutes 0.02 --out run")


def run(command: list[str], **environment: str) -> tuple[float, float, str]:
    """The seconds, the peak megabytes and the output of a process."""
    for name in ("another.py", "network.onnx"):
        Path(name).unlink(missing_ok=True)
    shutil.rmtree("run", ignore_errors=True)
    started, env = time.perf_counter(), os.environ | environment
    with tempfile.TemporaryFile("w+", encoding="utf-8") as output:
        process = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=output, stderr=output, env=env
        )
        _, process.returncode, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        output.seek(0)
        if process.returncode:
            sys.exit(output.read())
        return seconds, megabytes(usage), output.read()


def time_series(series: Series) -> None:
    function, last = FUNCTIONS.get(series.command, f"azero.{series.command}"), None
    for size in series.sizes:
        code = TIMER.format(
            function=function, first=series.call(series.sizes[0]), call=series.call(size)
        )
        inner = float(run([sys.executable, "-c", code])[2].split()[-1])
        whole, peak, _ = run(azero_command(series.command, *series.call(size).arguments()))
        growth = f"{inner / size / last:.2f}" if last else ""
        label = f"{series.command} {series.label}"[:44]
        print(f"{label:<44}{size:>11,}{whole:>11.2f}{peak:>9.0f}{inner:>12.3f}{growth:>8}")
        last = inner / size


def time_starts() -> None:
    for command in STARTS:
        whole, peak, _ = min(run(azero_command(*command.split())) for _ in range(2))
        print(f"{command[:55]:<55}{whole:>11.2f}{peak:>9.0f}")
    for command in FIRST_USES:
        cache = tempfile.mkdtemp(dir=".")
        whole, peak, _ = run(azero_command(*command.split()), AZERO_CACHE_DIR=cache)
        print(f"{'first ever: ' + command:<55}{whole:>11.2f}{peak:>9.0f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", help="start, or a command such as compare")
    jobs = parser.parse_args().jobs
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        azero.new_game(PLAIN, like="plain")
        print(f"{'size':>55}  command s  peak MB  function s  growth")
        if not jobs or "start" in jobs:
            time_starts()
        for series in SERIES:
            if not jobs or series.command in jobs:
                time_series(series)


if __name__ == "__main__":
    main()
