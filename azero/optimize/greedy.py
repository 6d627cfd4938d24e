"""Greedy descent: the baseline, and the way that the optimiser finds its first answer."""

from collections.abc import Callable, Iterable, Iterator

from azero.optimize.problem import Loss, Path, Problem, Result, S


def greedy_descent(
    start: S,
    children: Callable[[S], Iterable[S]],
    loss: Callable[[S], Loss],
    *,
    leaves_only: bool = False,
    evaluations: int | None = None,
    seed: int = 0,
) -> Result[S]:
    """Go to the child with the least loss, at random among ties, until there is none."""
    problem = Problem(
        start, children, loss, leaves_only=leaves_only, evaluations=evaluations, seed=seed
    )
    problem.caches_losses = False
    problem.loss(problem.start)
    for _ in descend(problem, problem.start):
        pass
    return problem.result()


def descend(problem: Problem[S], path: Path) -> Iterator[tuple[Loss, Path]]:
    """Each step of greedy descent from `path`, until a leaf or the last evaluation."""
    while ranked := rank_children(problem, path):
        yield ranked[0]
        path = ranked[0][1]


def rank_children(problem: Problem[S], path: Path) -> list[tuple[Loss, Path]]:
    """The children that there are evaluations for, the least loss first and ties at random."""
    children, ranked = problem.children(path), []
    for index in range(len(children)):
        if not problem.evaluations_left:
            break
        child = path.to(children, index)
        ranked.append((problem.loss(child), child))
    return sorted(ranked, key=lambda pair: (pair[0], problem.rng.random()))
