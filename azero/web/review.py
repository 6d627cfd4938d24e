"""Reviewing a game: the winning chances after each move, and the blunders.

Every position gets a quick search. Where a move seems to lose value, the positions before and after
it get a deep one. Only those deep searches can mark the move.
"""

from collections.abc import Iterator

from azero.game.contract import CHANCE, PASS
from azero.scoring import is_go
from azero.search import Budget
from azero.web.evaluation import Analyst
from azero.web.history import Step, Variation

# Each ends at whichever limit comes first. However slow the rules or the machine, no value rests on
# a few lucky rollouts.
QUICK = Budget(2_000, seconds=0.1, min_simulations=50)
DEEP = Budget(40_000, seconds=3, min_simulations=400)

SUSPECT = 0.3
"""A move that seems to lose this much value gets the deep search."""
BLUNDER = 0.7
"""A move that loses this much value, which is 35 points of winning chances, is a blunder."""


def review(variation: Variation, analyst: Analyst, quick: Budget, deep: Budget) -> Iterator[Step]:
    """Search until every step has its evaluation. Yields each step that has been searched."""
    for step in reversed(variation.steps):
        if evaluate_quickly(step, analyst, quick):
            yield step
    while suspect := _next_to_confirm(variation):
        for evaluation in analyst.evaluate(suspect.position, deep):
            suspect.keep(evaluation)
        suspect.is_confirmed = True
        yield suspect


def evaluate_quickly(step: Step, analyst: Analyst, budget: Budget) -> bool:
    """Returns whether the step needed it. One between two draws of chance does not."""
    is_known = step.evaluation and step.evaluation.depth >= (False, budget.min_simulations)
    if is_known or step.position.is_over or step.seat == step.position.seat == CHANCE:
        return False
    *_, last = analyst.evaluate(step.position, budget, with_tree=False)
    step.keep(last)
    return True


def blunders(variation: Variation) -> dict[int, str]:
    """The number of each blunder, and the better move."""
    steps = variation.steps
    return {
        number: before.evaluation.analysis.best or ""
        for number, before in enumerate(steps[:-1], 1)
        if before.evaluation and _loss(variation, number) >= BLUNDER
        if _is_reliable(before) and _is_reliable(steps[number])
        if before.evaluation.analysis.best != steps[number].move
    }


def _next_to_confirm(variation: Variation) -> Step | None:
    """The position before a move comes first, so that the one after it can reuse its tree."""
    for number in reversed(range(1, len(variation.steps))):
        if _loss(variation, number) >= SUSPECT:
            for step in variation.steps[number - 1 : number + 1]:
                if not _is_reliable(step):
                    return step
    return None


def _is_reliable(step: Step) -> bool:
    if step.is_confirmed or step.position.is_over:
        return True
    found = step.evaluation
    return found is not None and (found.analysis.proven or found.visits >= DEEP.simulations)


def _loss(variation: Variation, number: int) -> float:
    """The value before a move less the value after it, for the seat that made it. A gamble is
    judged before the dice fall, because the outcome of chance is a move of its own."""
    step = variation.steps[number]
    before, after = variation.values(number - 1), variation.values(number)
    if step.seat < 0 or before is None or after is None:
        return 0.0
    was_set_up = step.position.previous is not step.before
    ends_with_count = step.move == PASS and step.position.is_over and is_go(step.position.game)
    return 0.0 if was_set_up or ends_with_count else before[step.seat] - after[step.seat]
