"""What training tells its caller."""

from dataclasses import dataclass
from pathlib import Path

from ..recipes.schedule import Spent

STRENGTH = "strength/score_vs_mcts_"
"""The name of a strength metric is this, then the opponent's simulations."""
PAR = "strength/par"
"""The score of an agent that is as strong as its opponents."""


def opponent_of(metric: str, par: float | None) -> str:
    """The opponent of a strength metric, with the par score unless that is the usual 50%."""
    spec = f"mcts:sims={metric.removeprefix(STRENGTH)}"
    return spec if par in (None, 0.5) else f"{spec} (par is {par:.0%})"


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
            f"{score:.0%} against {opponent_of(name, self.metrics.get(PAR))}"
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
