"""The tree search as an optimiser: minimise a loss over a tree of choices.

`optimizer` is the search and `greedy` its baseline. `choices` presents a problem to the search as
a game for one, and `ledger` keeps account of the user's functions. `polydisc` and `polynomial`
are a family of problems over the p-adic numbers.
"""

from azero.optimize.greedy import greedy_descent
from azero.optimize.ledger import OptimizeError, Result
from azero.optimize.optimizer import Optimizer, minimize
from azero.optimize.polydisc import Polydisc
from azero.optimize.polynomial import Polynomial, variables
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
