"""The peak memory of a whole `azero analyze` with a large search. It needs Linux or macOS.

python benchmarks/memory.py
"""

import os
import subprocess
import time

from timing import azero_command, megabytes

SEARCHES = (("go:size=19", 100_000), ("gomoku:size=19", 100_000), ("connect4", 10_000_000))


def main() -> None:
    for game, sims in SEARCHES:
        for budget in (1, sims):  # the first may have to compile
            started = time.perf_counter()
            command = azero_command("analyze", game, "--agent", f"mcts:sims={budget}")
            process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
            _, status, usage = os.wait4(process.pid, 0)
            assert status == 0
        seconds = time.perf_counter() - started
        print(f"{game:<15} {sims:>11,} simulations {megabytes(usage):>5.0f} MB {seconds:>5.1f} s")


if __name__ == "__main__":
    main()
