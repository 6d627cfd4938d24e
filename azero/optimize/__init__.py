"""Search as an optimiser: minimise a loss over a tree of choices.

optimizer   `Optimizer` and `minimize`, which divide the evaluations among the methods
problem     The user's functions, with the count of evaluations and the best answer
as_game     A problem as a game for one, for the tree search
puzzle      A game for one as a problem
greedy      Greedy descent: the first answer, and the baseline
local       Simulated annealing over paths
labels      How local search recognises the same choice in another state
transforms  From a loss to a value
polydisc    With `polynomial`: a family of problems over the p-adic numbers
"""

from azero.optimize.greedy import greedy_descent
from azero.optimize.optimizer import Optimizer, minimize
from azero.optimize.polydisc import Polydisc
from azero.optimize.polynomial import Polynomial, variables
from azero.optimize.problem import OptimizeError, Result
from azero.optimize.transforms import negation, sigmoid, tanh

__all__ = [
    "OptimizeError",
    "Optimizer",
    "Polydisc",
    "Polynomial",
    "Result",
    "greedy_descent",
    "minimize",
    "negation",
    "sigmoid",
    "tanh",
    "variables",
]
