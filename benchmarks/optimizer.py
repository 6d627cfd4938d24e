"""The optimiser beside greedy descent and random sampling, and its own cost.

    python benchmarks/optimizer.py

A state is an order of all the jobs, of which the first few are fixed; a child fixes one more. So
every state is a whole schedule, and its loss is the time at which the last job ends. Restarted
greedy descent has as many evaluations as the search, from shuffled orders.
"""

import math
import random
import statistics
import time
from functools import partial

from azero.optimize import Optimizer, greedy_descent, minimize

PROBLEMS, JOBS, MACHINES = 100, 20, 5
Schedule = tuple[int, tuple[int, ...]]


def fix_next(schedule: Schedule) -> list[Schedule]:
    fixed, order = schedule
    rest = order[fixed:] if fixed < JOBS - 1 else ()
    return [
        (fixed + 1, (*order[:fixed], job, *rest[:i], *rest[i + 1 :])) for i, job in enumerate(rest)
    ]


def makespan(times: list[list[int]], schedule: Schedule) -> int:
    ends = [0] * MACHINES
    for job in schedule[1]:
        end = 0
        for machine, duration in enumerate(times[job]):
            end = ends[machine] = max(end, ends[machine]) + duration
    return ends[-1]


def flow_shop(seed: int) -> dict[str, float]:
    rng = random.Random(seed)
    loss = partial(makespan, [[rng.randint(1, 99) for _ in range(MACHINES)] for _ in range(JOBS)])

    def shuffled() -> Schedule:
        return 0, tuple(rng.sample(range(JOBS), JOBS))

    start = shuffled()
    found = minimize(start, fix_next, loss, seed=seed)
    budget = left = found.evaluations
    greedy = math.inf
    while left:
        descent = greedy_descent(shuffled(), fix_next, loss, evaluations=left, seed=seed)
        greedy, left = min(greedy, descent.loss), left - descent.evaluations
    by_loss = minimize(start, fix_next, loss, step_by="loss", evaluations=budget, seed=seed)
    return {
        "search": found.loss,
        "search, step_by=loss": by_loss.loss,
        "greedy descent, once": greedy_descent(start, fix_next, loss, seed=seed).loss,
        "greedy descent, restarted": greedy,
        "random sampling": min(loss(shuffled()) for _ in range(budget)),
        "evaluations": budget,
    }


def microseconds(simulations: int, depth: int) -> float:
    """For each simulation, with four children a state and functions that cost next to nothing."""
    children = [range(4 * level + 4, 4 * level + 8) for level in range(depth)] + [range(0)]
    optimizer = Optimizer(0, lambda n: children[n // 4], lambda n: n % 4, simulations=simulations)
    started = time.perf_counter()
    for _ in range(1 if simulations > 1000 else depth):
        optimizer.step()
    return 1e6 * (time.perf_counter() - started) / optimizer.result.evaluations


def main() -> None:
    results = [flow_shop(seed) for seed in range(PROBLEMS)]
    print(f"{'':28}    mean  less random sampling's  better/worse than it")
    for name in results[0]:
        gaps = [result[name] - result["random sampling"] for result in results]
        margin = 1.96 * statistics.stdev(gaps) / PROBLEMS**0.5
        tally = f"{sum(gap < 0 for gap in gaps)}/{sum(gap > 0 for gap in gaps)}"
        versus = f"{statistics.fmean(gaps):>+15.1f} ± {margin:<5.1f}{tally:>22}"
        mean = statistics.fmean(result[name] for result in results)
        print(f"{name:28}{mean:8.1f} {'' if name == 'evaluations' else versus}")
    print("\nsimulations a step   depth  µs a simulation")
    for simulations, depth in ((100, 100), (100, 10_000), (10_000, 100), (500_000, 100)):
        print(f"{simulations:>18,}{depth:>8,}{microseconds(simulations, depth):>17.1f}")


if __name__ == "__main__":
    main()
