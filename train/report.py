"""What training tells its caller."""

from dataclasses import dataclass
from pathlib import Path

from .schedule import Spent

STRENGTH = "strength/score_vs_mcts_"
"""The name of a strength metric is this, then the opponent's simulations."""


@dataclass(frozen=True)
class Report:
    """The state of a run as it starts, and after each iteration."""

    directory: Path
    progress: float
    """From 0 to 1."""
    seconds_left: float
    spent: Spent
    metrics: dict[str, float]
    """The iteration's line in `metrics.jsonl`. Empty at the start."""


@dataclass(frozen=True)
class Result:
    directory: Path
    checkpoint: Path
    spent: Spent
    trained: bool
    """False if the run had already used its budget, and was left as it was."""
    agent: str
    """The spec of the trained agent."""
