"""How fast a rules-only game is: its rollouts, and its first move after an edit.

    python benchmarks/rules_only.py

Rollout MCTS searches from the initial position on one core. The game of `azero new` is set beside
the built-in Connect Four, and beside its own source run as Python. Then each starter is edited, and
`azero analyze`, which compiles, checks and chooses a first move, is timed in a new process.
"""

import tempfile
import time
from functools import partial
from pathlib import Path

from timing import azero_command, median_seconds, output_of

import azero

SIMULATIONS = {"built in": 100_000, "rules only": 100_000, "as Python": 2000}


def rollout_rates(folder: Path) -> dict[str, float]:
    compiled, plain = (azero.new_game(folder / name) for name in ("compiled.py", "plain.py"))
    with plain.open("a", encoding="utf-8") as file:
        file.write("\n    compiled = False\n")
    jobs = {}
    for (name, sims), spec in zip(SIMULATIONS.items(), ("connect4", compiled, plain), strict=True):
        game = azero.load_game(str(spec))
        agent = azero.load_agent(f"mcts:sims={sims},solver=false,reuse=false", game)
        jobs[name] = partial(agent.choose, azero.Position(game), 0)
    return {name: SIMULATIONS[name] / s for name, s in median_seconds(jobs, rounds=5).items()}


def seconds_after_an_edit(folder: Path, like: str) -> float:
    path = azero.new_game(folder / f"{like}.py", like)
    command = azero_command("analyze", path, "--agent", "mcts:sims=1000")
    output_of(command)  # what all games share is compiled only once
    with path.open("a", encoding="utf-8") as file:
        file.write(f"\n    def unused(self):\n        return {time.time_ns()}\n")
    started = time.perf_counter()
    output_of(command)
    return time.perf_counter() - started


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        rates = rollout_rates(folder := Path(name))
        for form, rate in rates.items():
            print(f"{form:<10} {rate:>10,.0f} simulations/s {rate / rates['built in']:>6.1%}")
        for like in ("four", "pieces", "dice", "score"):
            print(f"{like:<10} {seconds_after_an_edit(folder, like):>10.1f} s to the first move")


if __name__ == "__main__":
    main()
