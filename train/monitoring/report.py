"""What training tells its caller."""

from dataclasses import dataclass
from pathlib import Path

from ..recipes.schedule import Spent

STRENGTH = "strength/score_vs_mcts_"
"""The name of a strength metric is this, then the opponent's simulations."""


@dataclass(frozen=True)
class Report:
    """The state of a run as it starts, and after each iteration."""

    directory: Path
    progress: float
    """From 0 to 1."""
    seconds_left: float
    """NaN at the start."""
    spent: Spent
    metrics: dict[str, float]
    """The iteration's line in `metrics.jsonl`. Empty at the start."""

    def __str__(self) -> str:
        scores = (
            f"{score:.0%} against mcts:sims={name.removeprefix(STRENGTH)}"
            for name, score in self.metrics.items()
            if name.startswith(STRENGTH)
        )
        return ", ".join([f"{self.progress:.0%} done", f"{self.spent.games:,} games", *scores])


@dataclass(frozen=True)
class Result:
    directory: Path
    checkpoint: Path
    spent: Spent
    trained: bool
    """False if the run had already used its budget, and was left as it was."""
    agent: str
    """The spec of the trained agent."""
