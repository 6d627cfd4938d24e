"""The schedule of a run. Everything follows one number, progress, which goes from 0 to 1."""

import math

from pydantic import BaseModel

from .schema import Recipe

WARM_UP = 0.02
"""The share of the progress over which the learning rate rises."""
DECAY = 0.7
"""The share, at the end, over which it falls to zero."""
MARGIN_DECAY = 0.7
"""The share, at the start, over which `replay.margin_weight` falls to 0. The margin is a seat's
mean ownership of the cells. Without it, a finished agent's values are expected outcomes."""


class Spent(BaseModel):
    """What a run has used and made so far."""

    seconds: float = 0.0
    iterations: int = 0
    games: int = 0
    positions: int = 0


class Schedule(BaseModel, frozen=True):
    """Maps what has been spent since `start` to progress. The budget is a total for the run.

    Extending a finished run makes a new schedule that starts where the old one ended.
    """

    start: Spent = Spent()
    minutes: float | None
    iterations: int | None
    margin_limit: float = 1.0
    """The `margin_factor` that an earlier budget had come down to."""

    @property
    def seconds(self) -> float:
        """How long it lasts. Infinite for a budget in iterations."""
        return math.inf if self.minutes is None else 60 * self.minutes - self.start.seconds

    def progress(self, spent: Spent, within: float = 0.0) -> float:
        """`within` is how far the present iteration has got, for a budget in iterations."""
        if self.minutes is not None:
            start, now, end = self.start.seconds, spent.seconds, 60 * self.minutes
        else:
            start, now, end = self.start.iterations, spent.iterations + within, self.iterations or 0
        return 1.0 if now >= end else (now - start) / (end - start)

    def margin_factor(self, progress: float) -> float:
        """The share of the full weight of margins to use. A larger budget never raises it."""
        return min(self.margin_limit, max(0.0, 1 - progress / MARGIN_DECAY))

    def with_budget(self, recipe: Recipe, spent: Spent) -> "Schedule":
        """This schedule with the recipe's budget. It restarts if it is over or the unit changes."""
        changed = Schedule(
            start=self.start,
            minutes=recipe.minutes,
            iterations=recipe.iterations,
            margin_limit=self.margin_factor(self.progress(spent)),
        )
        goes_on = self.progress(spent) < 1 and (self.minutes is None) == (recipe.minutes is None)
        return changed if goes_on else changed.model_copy(update={"start": spent.model_copy()})


def rate_factor(progress: float) -> float:
    """The share of the full learning rate to use."""
    return min(1.0, 0.1 + progress / WARM_UP, (1 - progress) / DECAY)
