"""How long whole commands take, from the shell's point of view.

python benchmarks/startup.py
"""

import os
import tempfile
import time
from functools import partial

from timing import azero_command, median_seconds, output_of

# With no input, `play --seat 2` ends right after the agent's first move.
COMMANDS = (
    "--help",
    "list",
    "play connect4 --seat 2",
    "analyze connect4",
    "analyze connect4 --agent az:sims=1000000",
    "check connect4",
    "compare connect4",
)
FIRST_USES = (
    "play connect4 --seat 2",
    "compare connect4 --games 2",
    "train connect4 --iterations 1",
)


def main() -> None:
    jobs = {command: partial(output_of, azero_command(*command.split())) for command in COMMANDS}
    for command, seconds in median_seconds(jobs, rounds=5).items():
        print(f"{seconds:6.2f} s  azero {command}")
    print("With nothing compiled yet:")
    for command in FIRST_USES:
        with tempfile.TemporaryDirectory() as folder:
            out = ["--out", f"{folder}/run"] if command.startswith("train") else []
            started = time.perf_counter()
            output_of(
                azero_command(*command.split(), *out), os.environ | {"AZERO_CACHE_DIR": folder}
            )
            print(f"{time.perf_counter() - started:6.2f} s  azero {command}")


if __name__ == "__main__":
    main()
