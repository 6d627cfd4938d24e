"""Dyna in the textbook's mazes."""

import itertools
from collections.abc import Callable
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from azero.experiments.findings import Count, Findings, mean_cells, seeds
from azero.plots import Curve, Plot
from azero.tabular import EpsilonGreedy, Learned, Maze, dyna, dyna_q

GAMMA = 0.95
DYNA_MAZE = """
    .......#G
    ..#....#.
    S.#....#.
    ..#......
    .....#...
    .........
"""
NEAR_OPTIMAL = 1.25
Planning = Annotated[int, Field(ge=0, le=10_000)]
Rate = Annotated[float, Field(gt=0, le=1)]


def walled(wall: str) -> str:
    return f"........G\n.........\n.........\n{wall}\n.........\n...S....."


def dyna_maze(
    seed: int,
    runs: int | None,
    /,
    *,
    planning: Planning | None = None,
    alpha: Rate = 0.1,
    epsilon: Rate = 0.1,
    episodes: Count = 50,
) -> Findings:
    """Dyna-Q with 0, 5 and 50 planning steps, or with 0 and `planning` (Figure 8.2)."""
    rows: list[list[str | float]] = []
    curves, select = [], EpsilonGreedy(epsilon)
    for steps in (0, 5, 50) if planning is None else sorted({0, planning}):
        lengths = np.array(
            [
                dyna_q(
                    Maze(DYNA_MAZE),
                    episodes,
                    planning=steps,
                    select=select,
                    gamma=GAMMA,
                    alpha=alpha,
                    seed=each,
                ).lengths
                for each in seeds(seed, runs or 30)
            ]
        )
        curves.append(Curve.of_runs(f"{steps} planning steps", range(1, episodes + 1), lengths))
        near = next((n for n, mean in enumerate(curves[-1].y, 1) if mean < 25), "never")
        rows.append([steps, near, *mean_cells(lengths[:, -10:].mean(axis=1))])
    return Findings(
        "Dyna-Q: planning saves real steps",
        ("planning steps", "first episode under 25 steps", "steps in the last ten", "+-"),
        rows,
        (Plot("", "episode", "steps in the episode", curves, log_y=True),),
        ("The shortest path has 14 steps; exploring adds a few.",),
    )


def blocking_maze(
    seed: int, runs: int | None, /, *, planning: Planning = 10, alpha: Rate = 1, kappa: Rate = 1e-4
) -> Findings:
    """Dyna-Q and Dyna-Q+ when the way is blocked (Figure 8.4)."""
    walls = "########.", ".########"
    return _changing(
        "The gap moves at step 1,000",
        walls,
        1000,
        3000,
        seed,
        runs or 40,
        kappa,
        planning=planning,
        alpha=alpha,
    )


def shortcut_maze(
    seed: int, runs: int | None, /, *, planning: Planning = 50, alpha: Rate = 1, kappa: Rate = 1e-3
) -> Findings:
    """Dyna-Q and Dyna-Q+ when a shorter way opens (Figure 8.5)."""
    walls = ".########", ".#######."
    return _changing(
        "A shortcut opens at step 3,000",
        walls,
        3000,
        6000,
        seed,
        runs or 10,
        kappa,
        planning=planning,
        alpha=alpha,
    )


def _changing(
    title: str,
    walls: tuple[str, str],
    change_at: int,
    steps: int,
    seed: int,
    runs: int,
    kappa: float,
    **options: Any,
) -> Findings:
    rows: list[list[str | float]] = []
    curves, times = [], np.arange(0, steps + 1, 50)
    for name, bonus in (("Dyna-Q", 0), ("Dyna-Q+", kappa)):
        totals, shortest = [], []
        for each in seeds(seed, runs):
            maze = Maze(walled(walls[0]), later=walled(walls[1]), change_at=change_at)
            learned = dyna_q(
                maze, steps, steps=steps, kappa=bonus, memory=1, gamma=GAMMA, seed=each, **options
            )
            ends, won = np.cumsum(learned.lengths), np.array(learned.returns) > 0
            totals.append(np.searchsorted(ends[won], times, side="right"))
            late = np.array(learned.lengths)[won & (ends > steps - 1000)]
            shortest.append(maze.shortest_path() in late)
        curves.append(Curve.of_runs(name, times, totals))
        rows.append(
            [name, *mean_cells([total[-1] for total in totals]), f"{sum(shortest)} of {runs}"]
        )
    return Findings(
        title,
        ("method", "total reward", "+-", "runs that end on the shortest path"),
        rows,
        (Plot("", "steps", "cumulative reward", curves),),
    )


def prioritized_sweeping(
    seed: int,
    runs: int | None,
    /,
    *,
    planning: Annotated[int, Field(ge=1, le=10_000)] = 5,
    alpha: Rate = 1,
    scale: Annotated[int, Field(ge=1, le=8)] = 4,
) -> Findings:
    """The updates needed to find a nearly shortest path, in mazes of growing size (Example 8.4)."""
    methods: dict[str, tuple[Callable[..., Learned], dict[str, float]]] = {
        "Dyna-Q": (dyna_q, {"alpha": alpha}),
        "prioritized sweeping": (dyna.prioritized_sweeping, {"threshold": 1e-4}),
    }
    mazes = [Maze(DYNA_MAZE, scale=each) for each in range(1, scale + 1)]
    updates: dict[str, Any] = {name: np.zeros((runs or 10, scale)) for name in methods}
    unfinished = 0
    for (name, (method, options)), (column, maze) in itertools.product(
        methods.items(), enumerate(mazes)
    ):
        is_done = _path_test(maze)
        for row, each in enumerate(seeds(seed, runs or 10)):
            learned = method(
                maze, 300, planning=planning, gamma=GAMMA, until=is_done, seed=each, **options
            )
            updates[name][row, column] = learned.q.updates
            unfinished += not is_done(learned)
    sizes = [len(maze.P) + (n + 1) ** 2 for n, maze in enumerate(mazes)]
    even, swept = updates.values()
    rows = [
        [
            size,
            *(
                cell if isinstance(cell, str) else round(cell)
                for cell in mean_cells(even[:, n]) + mean_cells(swept[:, n])
            ),
            round(even[:, n].mean() / swept[:, n].mean(), 1),
        ]
        for n, size in enumerate(sizes)
    ]
    curves = [Curve.of_runs(name, sizes, counts) for name, counts in updates.items()]
    return Findings(
        "Prioritized sweeping: plan where something changed",
        ("states", "Dyna-Q", "+-", "prioritized sweeping", "+-", "ratio"),
        rows,
        (Plot("", "states", "updates", curves, log_x=True, log_y=True),),
        (
            f"Updates until the greedy path is within {NEAR_OPTIMAL - 1:.0%} of the shortest. "
            f"{unfinished} runs were stopped at 300 episodes before that.",
        ),
    )


def _path_test(maze: Maze) -> Callable[[Learned], bool]:
    longest = int(NEAR_OPTIMAL * (maze.shortest_path() or 0))

    def is_nearly_shortest(learned: Learned) -> bool:
        state = maze.start
        for _ in range(longest):
            ((_, state, _, is_goal),) = maze.P[state][learned.q.best(state)]
            if is_goal:
                return True
        return False

    return is_nearly_shortest
