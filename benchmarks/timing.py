"""What the benchmarks share."""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any


def azero_command(*arguments: object) -> list[str]:
    return [sys.executable, "-m", "azero", *map(str, arguments)]


def fresh_run_folder(name: str) -> Path:
    """A new folder, so that no earlier run is resumed in place of being timed."""
    Path("runs").mkdir(exist_ok=True)
    return Path(tempfile.mkdtemp(prefix=f"{name}-", dir="runs"))


def output_of(command: list[str], env: Mapping[str, str] | None = None) -> str:
    """Run a command to its end, with no input."""
    done = subprocess.run(command, input="", capture_output=True, encoding="utf-8", env=env)
    if done.returncode:
        sys.exit(done.stderr)
    return done.stdout


def json_of(*arguments: object) -> Any:
    return json.loads(output_of(azero_command(*arguments, "--json")))


def megabytes(usage: Any) -> float:
    """The peak memory in a report of resources used."""
    return float(usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))


def median_seconds(jobs: Mapping[str, Callable[[], object]], rounds: int) -> dict[str, float]:
    """Time each job after one warm-up. They take turns, so that a busy moment hits them alike."""
    times: dict[str, list[float]] = {name: [] for name in jobs}
    for _ in range(rounds + 1):
        for name, job in jobs.items():
            started = time.perf_counter()
            job()
            times[name].append(time.perf_counter() - started)
    return {name: statistics.median(seconds[1:]) for name, seconds in times.items()}
