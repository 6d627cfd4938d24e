"""Mazes drawn in text, as Gymnasium environments."""

from typing import Any

import gymnasium
from gymnasium import spaces

from azero.errors import AzeroError, require_range

MOVES = ((-1, 0), (0, 1), (1, 0), (0, -1))
START, GOAL, WALL, FREE = "SG#."
MAX_CELLS = 250_000


class Maze(gymnasium.Env[int, int]):
    """`S` is the start, `G` a goal, `#` a wall and `.` a free cell. Spaces are ignored.

    An observation is `row * columns + column`. The actions are up, right, down and left; one into
    a wall or off the edge does nothing. Reaching a goal gives 1 and ends the episode.

    Args:
        later, change_at: The layout that takes over after so many steps in all.
        scale: Cut each cell into `scale` x `scale` smaller ones.
    """

    def __init__(
        self, layout: str, *, later: str | None = None, change_at: int = 0, scale: int = 1
    ) -> None:
        self._rows = _read(layout, scale)
        self._later = self._rows if later is None else _read(later, scale)
        self.rows, self.columns = len(self._rows), len(self._rows[0])
        if (len(self._later), len(self._later[0])) != (self.rows, self.columns):
            raise AzeroError("the later layout must have the size of the first")
        self.observation_space = spaces.Discrete(self.rows * self.columns)  # type: ignore[assignment]
        self.action_space = spaces.Discrete(len(MOVES))  # type: ignore[assignment]
        self._change_at, self._time = change_at, 0
        self._build(self._rows)
        self.s = self.start

    def _build(self, rows: list[str]) -> None:
        """Set `start`, and `P`: each action's results as (probability, state, reward, ended)."""
        self._cells = cells = "".join(rows)
        self.start = cells.index(START)
        self.P = {
            state: {action: self._results(state, *move) for action, move in enumerate(MOVES)}
            for state, cell in enumerate(cells)
            if cell in (START, FREE)
        }

    def _results(self, state: int, down: int, right: int) -> list[tuple[float, int, float, bool]]:
        row, column = state // self.columns + down, state % self.columns + right
        is_inside = 0 <= row < self.rows and 0 <= column < self.columns
        if is_inside and self._cells[row * self.columns + column] != WALL:
            state = row * self.columns + column
        return [(1.0, state, float(self._cells[state] == GOAL), self._cells[state] == GOAL)]

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[int, dict[str, Any]]:
        super().reset(seed=seed)
        self.s = self.start
        return self.s, {}

    def step(self, action: int) -> tuple[int, float, bool, bool, dict[str, Any]]:
        if action not in range(len(MOVES)):
            raise AzeroError(f"a maze has the actions 0 to 3, not {action!r}")
        if self._time == self._change_at:
            self._build(self._later)
        self._time += 1
        # By `_results` and not `P`, so that an agent can step out of a wall that has just moved.
        ((_, self.s, reward, terminated),) = self._results(self.s, *MOVES[action])
        return self.s, reward, terminated, False, {}

    def shortest_path(self) -> int | None:
        """The fewest steps from the start to a goal, or None if there is no way."""
        seen, frontier, steps = set(), {self.start}, 0
        while frontier and frontier <= self.P.keys():
            seen |= frontier
            reached = {results[0][1] for state in frontier for results in self.P[state].values()}
            frontier, steps = reached - seen, steps + 1
        return steps if frontier else None


def _read(layout: str, scale: int) -> list[str]:
    rows = [row for line in layout.upper().splitlines() if (row := "".join(line.split()))]
    cells = "".join(rows)
    if stray := next((cell for cell in cells if cell not in (START, GOAL, WALL, FREE)), None):
        raise AzeroError(f"the maze holds {stray!r}; draw it with S, G, # and .")
    if cells.count(START) != 1 or GOAL not in cells:
        raise AzeroError("a maze needs one start, S, and at least one goal, G")
    if uneven := next((n for n, row in enumerate(rows, 1) if len(row) != len(rows[0])), None):
        raise AzeroError(f"row {uneven} of the maze is not as long as the first; a free cell is .")
    require_range("scale", scale, 1, 1000)
    require_range("the number of cells in a maze", len(cells) * scale**2, 1, MAX_CELLS)
    scaled = "\n".join("".join(c * scale for c in row) for row in rows for _ in range(scale))
    before, start, after = scaled.partition(START)
    return (before + start + after.replace(START, FREE)).splitlines()
