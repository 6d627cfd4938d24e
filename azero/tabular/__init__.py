"""The textbook methods that AlphaZero comes from, with tables, in plain Python.

They follow Sutton and Barto, *Reinforcement Learning: An Introduction*, and work on any Gymnasium
environment with discrete observations and actions.
"""

from azero.tabular.dyna import dyna_q, prioritized_sweeping, q_planning
from azero.tabular.exact import value_iteration
from azero.tabular.maze import Maze
from azero.tabular.model import Model, Simulation, Step, TableModel
from azero.tabular.monte_carlo import monte_carlo_control, monte_carlo_prediction
from azero.tabular.search import MonteCarloSearch, every_visit_search, flat_rollouts, td_search
from azero.tabular.selection import UCB, EpsilonGreedy, Softmax
from azero.tabular.temporal import q_learning, sarsa
from azero.tabular.values import ActionValues
from azero.tabular.world import Learned, play_episodes

__all__ = [
    "UCB",
    "ActionValues",
    "EpsilonGreedy",
    "Learned",
    "Maze",
    "Model",
    "MonteCarloSearch",
    "Simulation",
    "Softmax",
    "Step",
    "TableModel",
    "dyna_q",
    "every_visit_search",
    "flat_rollouts",
    "monte_carlo_control",
    "monte_carlo_prediction",
    "play_episodes",
    "prioritized_sweeping",
    "q_learning",
    "q_planning",
    "sarsa",
    "td_search",
    "value_iteration",
]
