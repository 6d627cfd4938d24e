"""Search as an optimiser, over the p-adic numbers."""

import functools
import math
import random
from collections.abc import Callable, Sequence
from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import Field

from azero.experiments.findings import Count, Findings, log_spaced, seeds
from azero.optimize import Polydisc, Result, greedy_descent, minimize, variables
from azero.optimize.problem import Loss
from azero.plots import Curve, Plot

P = 2
POINTS = 6
"""The number of points at which the cubic's value is given."""


class Problem(NamedTuple):
    start: Polydisc
    loss: Callable[[Polydisc], Loss]
    solution: Polydisc
    """Used only to judge the answers."""


def square_root(rng: random.Random, precision: int) -> Problem:
    (x,) = variables(1)
    root = 1
    for digit in range(3, precision + 2):  # Hensel's lifting
        root += 2 ** (digit - 1) * ((root * root - 17) >> digit & 1)
    start = Polydisc(P, [rng.randrange(P**precision)], [0])
    return Problem(start, (x**2 - 17).size, Polydisc(P, [root], [precision]))


def cubic(rng: random.Random, precision: int) -> Problem:
    """Find the roots of a cubic from its values at a few points."""
    roots, points = ([rng.randrange(P**precision) for _ in range(n)] for n in (3, POINTS))
    a, b, c = variables(3)
    errors = [(x - a) * (x - b) * (x - c) - math.prod(x - r for r in roots) for x in points]
    return Problem(
        Polydisc(P, [0] * 3, [0] * 3),
        lambda disc: sum(error.size(disc) for error in errors),
        Polydisc(P, roots, [precision] * 3),
    )


def polydisc(
    seed: int,
    runs: int | None,
    /,
    *,
    precision: Annotated[int, Field(ge=2, le=200)] = 20,
    simulations: Count = 100,
) -> Findings:
    """Search beside greedy descent, on a 2-adic square root of 17 and the roots of a cubic."""
    children = functools.partial(Polydisc.children, precision=precision, strict=True)
    methods: dict[str, Callable[..., Result[Any]]] = {
        "search": functools.partial(minimize, simulations=simulations, local_search=False),
        "greedy descent": greedy_descent,
    }
    rows: list[list[str | float]] = []
    plots = []
    for title, make in (("|x² - 17|", square_root), ("A cubic's roots", cubic)):
        problems = {each: make(random.Random(each), precision) for each in seeds(seed, runs or 10)}
        results = {
            name: [method(p.start, children, p.loss, seed=each) for each, p in problems.items()]
            for name, method in methods.items()
        }
        counts = log_spaced(max(r.evaluations for each in results.values() for r in each), 60)
        curves = []
        for name, found in results.items():
            losses = np.array([_log_losses(result, counts) for result in found])
            curves.append(Curve.of_runs(name, counts, losses))
            pairs = zip(problems.values(), found, strict=True)
            solved = sum(result.loss <= each.loss(each.solution) for each, result in pairs)
            evaluations = float(np.mean([result.evaluations for result in found]))
            rows.append([title, name, f"{solved} of {len(found)}", curves[-1].y[-1], evaluations])
        plots.append(Plot(title, "loss evaluations", "log₂ of the least loss", curves, log_x=True))
    columns = ["problem", "method", "solved", "mean log2 loss", "mean evaluations"]
    return Findings(
        f"Minimising over 2-adic polydiscs, to {precision} digits", columns, rows, plots
    )


def _log_losses(result: Result[Any], counts: Sequence[int]) -> list[float]:
    """The logarithm of the least loss after each number of evaluations."""
    return [math.log2(min(loss for n, loss in result.history if n <= count)) for count in counts]
