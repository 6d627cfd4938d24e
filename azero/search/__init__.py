"""Monte Carlo tree search, shared by every searching agent, by self-play and by the optimiser.

tree        The arrays that hold the trees
simulate    One simulation: select, expand, evaluate, back up
select      The selection rules: PUCT, UCB1, epsilon-greedy and softmax
gumbel      Gumbel's selection at the root, and its policy target
solver      Proofs of exact values
batch       Evaluating leaves with a network, many at a time
cache       Evaluations that are remembered
root        Starting a search, reusing a subtree, and pruning
result      The move, value and policy target of a finished search
driver      `Search`, the Python object that runs all this
view        A tree for Python code to read
"""

from azero.search.driver import Search
from azero.search.settings import Budget, Settings

__all__ = ["Budget", "Search", "Settings"]
