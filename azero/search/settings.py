"""How to search, and for how long."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Literal, NamedTuple, get_args

from pydantic import Field

from azero.errors import AzeroError, require_range
from azero.game.contract import BEST, WORST
from azero.parallel.threads import Pace, stop_if_abandoned

Selection = Literal["puct", "gumbel", "ucb1", "epsilon-greedy", "softmax"]
PUCT, GUMBEL, UCB1, EPSILON_GREEDY, SOFTMAX = range(5)
TableSelection = Literal["ucb1", "epsilon-greedy", "softmax"]
"""The selection rules that need no priors."""
FinalMove = Literal["visits", "value"]

PUCT_EXPLORATION = 2.0
UCB1_EXPLORATION = 1.4
_EXPLORATION = (PUCT_EXPLORATION, PUCT_EXPLORATION, UCB1_EXPLORATION, 0.3, 0.3)  # defaults, by rule
SHARPNESS = 0.1

MAX_SIMULATIONS = 1_000_000_000
MAX_SECONDS = 86_400

Simulations = Annotated[int, Field(ge=0, le=MAX_SIMULATIONS)]
Seconds = Annotated[float, Field(gt=0, le=MAX_SECONDS)]
Exploration = Annotated[float, Field(ge=0, le=1e6)]
Softness = Annotated[float, Field(ge=0.01, le=1000)]
Temperature = Annotated[float, Field(ge=0, le=1000)]


class ValueRange(NamedTuple):
    """How values are bounded and scaled.

    A child that is proven to have the value `best` proves its parent, and one that is proven to
    have `worst` is never chosen over another. Either may be infinite.
    """

    worst: float
    best: float
    adaptive: bool
    """Whether selection divides values by (highest - lowest) in the tree, as in MuZero. Without
    this, the exploration constants assume values from about -1 to 1."""


OUTCOMES = ValueRange(WORST, BEST, adaptive=False)
POINTS = ValueRange(WORST, BEST, adaptive=True)
"""For a game of points. One move changes its value very little, compared with the whole range."""
SCORES = ValueRange(-math.inf, math.inf, adaptive=True)

# What a search is for. The last two are for one seat, and do not revisit a proven subtree.
BEST_MOVE = 0
BEST_FINAL_STATE = 1
BEST_STATE = 2  # every state has an outcome, so the seat may stop anywhere


class Settings(NamedTuple):
    """The options of a search, in the types that compiled code expects. `of` explains them."""

    select: int
    exploration: float
    solver: bool
    reuse: bool
    by_value: bool
    noise: float
    leaves: int
    softness: float
    sharpness: float
    values: ValueRange = OUTCOMES
    goal: int = BEST_MOVE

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
        softness: float = 1.0,
        sharpness: float = SHARPNESS,
    ) -> "Settings":
        """
        Args:
            select: How to pick an action. Gumbel applies at the root, with PUCT below it.
            exploration: The constant of PUCT or UCB1, epsilon, or the temperature of softmax.
                Values are from -1 to 1.
            solver: Pass proven results up the tree.
            reuse: Keep the subtree of a move that is played.
            final: Choose the move by its visits or by its value.
            noise: The share of the root's priors given to Dirichlet noise. With Gumbel, any
                amount turns on the Gumbel noise.
            leaves: The most leaves that one tree may send to the network at once.
            softness: The temperature of the priors: the network's logits are divided by it.
            sharpness: With Gumbel, the weight of values against log priors (c_scale in the paper).
        """
        rule = get_args(Selection).index(select)
        exploration = _EXPLORATION[rule] if exploration is None else exploration
        if rule == EPSILON_GREEDY:
            require_range("the exploration of epsilon-greedy", exploration, 0, 1)
        by_value = final == "value"
        rest = float(noise), int(leaves), float(softness), float(sharpness)
        return cls(rule, float(exploration), solver, reuse, by_value, *rest)


@dataclass(frozen=True, init=False)
class Budget:
    """The effort to spend on one move: new simulations, seconds, or whichever ends first."""

    simulations: int
    seconds: float | None
    min_simulations: int
    """This many simulations are run even if the time is up."""

    def __init__(
        self, simulations: int | None = None, seconds: float | None = None, min_simulations: int = 0
    ) -> None:
        if simulations is None:
            simulations = 0 if seconds is None else MAX_SIMULATIONS
        require_range("simulations", simulations, 0, MAX_SIMULATIONS)
        require_range("seconds", seconds or 0, 0, MAX_SECONDS)
        vars(self).update(
            simulations=int(simulations), seconds=seconds, min_simulations=min_simulations
        )

    @classmethod
    def of(cls, sims: int | None, seconds: float | None, default: int) -> "Budget":
        """The budget of an agent that was given `sims`, `seconds` or neither."""
        if sims is not None and seconds is not None:
            raise AzeroError("give sims or seconds, not both")
        return cls(default) if sims is None and seconds is None else cls(sims, seconds)

    def deadline(self) -> float:
        """When the time is up, by `time.perf_counter`, for a search that starts now."""
        return math.inf if self.seconds is None else time.perf_counter() + self.seconds

    def spend(self, simulate: Callable[[int], object], pace: Pace) -> int:
        """Call `simulate(count)` with small counts until the budget is spent. Returns their sum."""
        deadline, done, least = self.deadline(), 0, max(self.min_simulations, 1)
        pace.restart()
        while done < self.simulations and (done < least or time.perf_counter() < deadline):
            stop_if_abandoned()
            with pace as most:
                count = min(most, self.simulations - done)
                simulate(count)
            done += count
        return done
