"""How to search, and for how long."""

from dataclasses import dataclass
from typing import Annotated, Literal, NamedTuple, get_args

from pydantic import Field

from azero.errors import AzeroError

Selection = Literal["puct", "gumbel", "ucb1"]
PUCT, GUMBEL, UCB1 = range(3)
FinalMove = Literal["visits", "value"]

PUCT_EXPLORATION = 2.0
UCB1_EXPLORATION = 1.4

MAX_SIMULATIONS = 1_000_000_000
MAX_SECONDS = 86_400

Simulations = Annotated[int, Field(ge=0, le=MAX_SIMULATIONS)]
Seconds = Annotated[float, Field(gt=0, le=MAX_SECONDS)]
Exploration = Annotated[float, Field(ge=0, le=1e6)]


class Settings(NamedTuple):
    """The options of a search, in the types that compiled code expects. Make them with `of`."""

    select: int
    exploration: float
    solver: bool
    reuse: bool
    by_value: bool
    noise: float
    leaves: int

    @classmethod
    def of(
        cls,
        select: Selection = "puct",
        exploration: float | None = None,
        solver: bool = True,
        reuse: bool = True,
        final: FinalMove = "visits",
        noise: float = 0.0,
        leaves: int = 1,
    ) -> "Settings":
        """
        Args:
            select: How to pick an action. Gumbel applies at the root, with PUCT below it.
            exploration: The constant of PUCT or UCB1, for values from -1 to 1.
            solver: Pass proven results up the tree.
            reuse: Keep the subtree of a move that is played.
            final: Choose the move by its visits or by its value.
            noise: The share of the root's priors given to Dirichlet noise. With Gumbel, any
                amount turns on the Gumbel noise.
            leaves: The most leaves that one tree may send to the network at once.
        """
        if exploration is None:
            exploration = UCB1_EXPLORATION if select == "ucb1" else PUCT_EXPLORATION
        rule = get_args(Selection).index(select)
        by_value = final == "value"
        return cls(rule, float(exploration), solver, reuse, by_value, float(noise), int(leaves))


@dataclass(frozen=True)
class Budget:
    """The effort to spend on one move: a number of new simulations, or else a time."""

    simulations: int = 0
    seconds: float | None = None

    @classmethod
    def of(cls, sims: int | None, seconds: float | None, default: int) -> "Budget":
        """The budget of an agent that was given `sims`, `seconds` or neither."""
        if seconds is None:
            return cls(default if sims is None else sims)
        if sims is not None:
            raise AzeroError("give sims or seconds, not both")
        return cls(MAX_SIMULATIONS, seconds)
