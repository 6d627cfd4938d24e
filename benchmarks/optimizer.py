"""The optimiser beside restarted greedy descent at equal evaluations, and its own cost.

    python benchmarks/optimizer.py [--instances 5] [PROBLEM ...]

The optimiser gets one start, and its default options. Greedy descent gets a new random start for
each descent. The table gives mean losses, and in how many instances the optimiser is better or
worse. The last four problems played no part in tuning.
"""

import argparse
import itertools
import math
import random
import statistics
import time
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from azero.optimize import Optimizer, greedy_descent, minimize

BUDGETS = (1600, 8000)


class Instance(NamedTuple):
    draw_start: Callable[[], Any]
    children: Callable[[Any], Sequence[Any]]
    loss: Callable[[Any], float]
    leaves_only: bool = True
    start: Any = None
    """The optimiser's, where a random one would rule out some answers."""


def flow_shop(rng: random.Random, jobs: int = 20, machines: int = 5) -> Instance:
    """A state is an order of all the jobs, whose first few are fixed. A child fixes one more."""
    times = [[rng.randint(1, 99) for _ in range(machines)] for _ in range(jobs)]

    def fix_next(state: Any) -> list[Any]:
        fixed, order = state
        rest = order[fixed:] if fixed < jobs - 1 else ()
        return [
            (fixed + 1, (*order[:fixed], job, *rest[:i], *rest[i + 1 :]))
            for i, job in enumerate(rest)
        ]

    def makespan(state: Any) -> int:
        ends = [0] * machines
        for job in state[1]:
            end = 0
            for machine, duration in enumerate(times[job]):
                end = ends[machine] = max(end, ends[machine]) + duration
        return ends[-1]

    return Instance(lambda: (0, tuple(rng.sample(range(jobs), jobs))), fix_next, makespan, False)


def salesman(rng: random.Random, cities: int = 30) -> Instance:
    """A state is the start of a tour, so greedy descent goes to the nearest city."""
    points = [(1000 * rng.random(), 1000 * rng.random()) for _ in range(cities)]

    def length(tour: Any) -> float:
        stops = (*tour, tour[0]) if len(tour) == cities else tour
        return sum(math.dist(points[a], points[b]) for a, b in itertools.pairwise(stops))

    def go_on(tour: Any) -> list[Any]:
        return [(*tour, city) for city in range(cities) if city not in tour]

    return Instance(lambda: (rng.randrange(cities),), go_on, length)


def knapsack(rng: random.Random, items: int = 50) -> Instance:
    """A state is the items that are still to be decided, and the weight and worth packed."""
    weights = [rng.randint(10, 100) for _ in range(items)]
    offered = [(weight, weight + rng.randint(-9, 30)) for weight in weights]

    def decide(state: Any) -> list[Any]:
        left, weight, worth = state
        if not left:
            return []
        return [(left[1:], weight, worth), (left[1:], weight + left[0][0], worth + left[0][1])]

    def loss(state: Any) -> float:
        return math.inf if state[1] > sum(weights) // 2 else float(-state[2])

    return Instance(lambda: (tuple(rng.sample(offered, items)), 0, 0), decide, loss, False)


def assignment(rng: random.Random, size: int = 16) -> Instance:
    """Quadratic assignment. A state is an order of the plants, and the sites of the first few."""
    flows = [[rng.choice((0, 0, 1, 3, 9)) for _ in range(size)] for _ in range(size)]

    def place(state: Any) -> list[Any]:
        sites = state["sites"]
        return [state | {"sites": [*sites, site]} for site in range(size) if site not in sites]

    def cost(state: Any) -> int:
        placed = sorted(zip(state["order"], state["sites"], strict=False))
        return sum(
            flows[a][b] * (abs(s // 4 - t // 4) + abs(s % 4 - t % 4))
            for (a, s), (b, t) in itertools.combinations(placed, 2)
        )

    return Instance(lambda: {"order": rng.sample(range(size), size), "sites": []}, place, cost)


def job_shop(rng: random.Random, jobs: int = 8, machines: int = 6) -> Instance:
    """A state lists jobs. Each mention of one schedules its next operation as early as can be."""
    routes = [rng.sample(range(machines), machines) for _ in range(jobs)]
    times = [[rng.randint(1, 99) for _ in range(machines)] for _ in range(jobs)]

    def schedule(state: Any) -> list[Any]:
        return [(*state, job) for job in range(jobs) if state.count(job) < machines]

    def makespan(state: Any) -> int:
        done, job_ends, machine_ends = [0] * jobs, [0] * jobs, [0] * machines
        for job in state:
            machine, duration = routes[job][done[job]], times[job][done[job]]
            end = max(job_ends[job], machine_ends[machine]) + duration
            job_ends[job] = machine_ends[machine] = end
            done[job] += 1
        return max(job_ends)

    return Instance(tuple, schedule, makespan)


def medians(rng: random.Random, towns: int = 50, depots: int = 8) -> Instance:
    """The p-median problem. A state is the set of towns that have a depot."""
    points = [(1000 * rng.random(), 1000 * rng.random()) for _ in range(towns)]
    distances = [[math.dist(a, b) for b in points] for a in points]

    def add(chosen: Any) -> list[Any]:
        return [chosen | {t} for t in range(towns) if t not in chosen and len(chosen) < depots]

    def travel(chosen: Any) -> float:
        rows = [distances[town] for town in chosen] or [[math.inf]]
        return float(sum(map(min, zip(*rows, strict=True))))

    def draw_start() -> frozenset[int]:
        return frozenset({rng.randrange(towns)})

    return Instance(draw_start, add, travel, False, frozenset())


def max_cut(rng: random.Random, size: int = 60) -> Instance:
    """A state is an order of the vertices, the sides of the first few, and the weight cut."""
    weights = [[0] * size for _ in range(size)]
    for a, b in itertools.combinations(range(size), 2):
        weights[a][b] = weights[b][a] = rng.choice((-1, 0, 0, 1))

    def assign(state: Any) -> list[Any]:
        order, sides, cut = state
        if len(sides) == size:
            return []
        row, gains = weights[order[len(sides)]], [0, 0]
        for vertex, side in zip(order, sides, strict=False):
            gains[1 - side] += row[vertex]
        return [(order, (*sides, side), cut + gains[side]) for side in (0, 1)]

    return Instance(lambda: (tuple(rng.sample(range(size), size)), (), 0), assign, lambda s: -s[2])


PROBLEMS: list[Callable[[random.Random], Instance]]
PROBLEMS = [flow_shop, salesman, knapsack, assignment, job_shop, medians, max_cut]


def restarted_greedy(problem: Instance, evaluations: int) -> float:
    best = math.inf
    while evaluations:
        found = greedy_descent(
            problem.draw_start(),
            problem.children,
            problem.loss,
            leaves_only=problem.leaves_only,
            evaluations=evaluations,
            seed=evaluations,
        )
        best, evaluations = min(best, found.loss), evaluations - found.evaluations
    return best


def optimised(problem: Instance, evaluations: int, seed: int) -> float:
    start = problem.draw_start() if problem.start is None else problem.start
    options = {"leaves_only": problem.leaves_only, "evaluations": evaluations, "seed": seed}
    return float(minimize(start, problem.children, problem.loss, **options).loss)


def microseconds(simulations: int, depth: int) -> float:
    """For each simulation, with four children a state and functions that cost next to nothing."""
    children = [range(4 * level + 4, 4 * level + 8) for level in range(depth)] + [range(0)]
    optimizer = Optimizer(0, lambda n: children[n // 4], lambda n: n % 4, simulations=simulations)
    started = time.process_time()
    for _ in range(1 if simulations > 1000 else depth):
        optimizer.step()
    return 1e6 * (time.process_time() - started) / optimizer.result.evaluations


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("problems", nargs="*")
    parser.add_argument("--instances", type=int, default=5)
    arguments = parser.parse_args()
    print("problem    evaluations  optimiser   greedy  better/worse")
    for make in PROBLEMS:
        if arguments.problems and make.__name__ not in arguments.problems:
            continue
        problems = [make(random.Random(1000 + n)) for n in range(arguments.instances)]
        for budget in BUDGETS:
            pairs = [
                (optimised(problem, budget, seed), restarted_greedy(problem, budget))
                for seed, problem in enumerate(problems)
            ]
            ours, greedy = map(statistics.fmean, zip(*pairs, strict=True))
            tally = f"{sum(a < b - 1e-6 for a, b in pairs)}/{sum(a > b + 1e-6 for a, b in pairs)}"
            print(f"{make.__name__:11}{budget:11,}{ours:11.1f}{greedy:9.1f}{tally:>14}", flush=True)
    if not arguments.problems:
        print("\nsimulations a step   depth  µs a simulation")
        for simulations, depth in ((100, 100), (100, 10_000), (10_000, 100), (500_000, 100)):
            print(f"{simulations:>18,}{depth:>8,}{microseconds(simulations, depth):>17.1f}")


if __name__ == "__main__":
    main()
