"""Winning chances and blunder marks, with no server."""

import pytest
import toys

import azero
from azero.agents.base import Analysis
from azero.records import Record
from azero.search import Budget
from azero.web.evaluation import Analyst, Evaluation
from azero.web.history import Variation
from azero.web.review import DEEP, QUICK, blunders, review


def reviewed(position, spec, variation=None):
    variation = variation or Variation.of(Record(position))
    analyst = Analyst(azero.load_agent(spec, position.game).seated(1))
    quick = Budget(QUICK.simulations, min_simulations=QUICK.min_simulations)
    list(review(variation, analyst, quick, Budget(DEEP.simulations)))
    return variation


def evaluation(value, visits):
    return Evaluation("az", True, Analysis("4", value), 0, (value, -value), visits)


def test_the_one_move_that_throws_away_a_draw_is_marked(tictactoe):
    """A centre opening must be answered in a corner. O then blocks, and loses to a fork."""
    marks = blunders(reviewed(azero.Position(tictactoe).after("b2 b1 a1 c3 a3 c1 a2"), "mcts"))
    assert list(marks) == [2]
    assert marks[2] in ("a1", "a3", "c1", "c3")


@pytest.mark.parametrize(
    "moves", ["444443331332526765354175577577111166", "444444563262331562253366637717117555117722"]
)
def test_only_the_move_that_changes_the_solvers_result_is_marked(connect4, moves):
    """By the solver, moves 7 and 21 are the best, although a quick search doubts them."""
    assert list(blunders(reviewed(azero.Position(connect4).after(moves), "az"))) == [9]


@pytest.mark.parametrize("outcome", [0, 1], ids=["lucky", "unlucky"])
@pytest.mark.parametrize(("odds", "marked"), [(0.1, [1]), (0.45, [])])
def test_a_gamble_is_judged_before_the_dice_fall(odds, marked, outcome):
    game = toys.PlainGraph(toys.GAMBLE | {"gamble": toys.roll((odds, "win"), (1 - odds, "loss"))})
    assert list(blunders(reviewed(azero.Position(game).play(0).play(outcome), "mcts"))) == marked


def test_quick_searches_mark_nothing_and_never_replace_a_deep_one(connect4):
    variation = Variation.of(Record(azero.Position(connect4).after("1")))
    before, after = variation.steps
    before.keep(evaluation(0.9, DEEP.simulations))
    after.keep(evaluation(-0.9, QUICK.simulations))
    assert blunders(variation) == {}
    after.keep(evaluation(-0.8, DEEP.simulations))
    after.keep(evaluation(0.9, QUICK.simulations))
    assert blunders(variation) == {1: "4"}
    assert variation.values(1) == (-0.8, 0.8)


def test_a_search_that_was_interrupted_at_once_is_repeated(connect4):
    variation = Variation.of(Record(position := azero.Position(connect4)))
    variation.steps[0].keep(evaluation(-1.0, 1))
    assert reviewed(position, "az", variation).values(0)[0] > 0  # the first player wins
