"""Finding an agent from its spec."""

from collections.abc import Callable
from typing import Any, TypeAlias

from azero.agents.base import Agent
from azero.agents.searching import AlphaZero, RolloutMCTS
from azero.baselines.alphabeta import AlphaBeta
from azero.baselines.dyna2 import TDSearch, dyna2
from azero.baselines.monte_carlo import every_visit, flat_rollouts
from azero.baselines.random import RandomAgent
from azero.errors import AzeroError, unknown
from azero.evaluators import Evaluator
from azero.game.check import require_sound
from azero.game.contract import Game
from azero.game.registry import load_game
from azero.gtp.opponent import OutsideEngine
from azero.specs import convert_options, format_spec, parse_spec

AgentLike: TypeAlias = str | Agent | Evaluator

AGENTS: dict[str, Callable[..., Agent]] = {
    "az": AlphaZero,
    "mcts": RolloutMCTS,
    "rollout": flat_rollouts,
    "every-visit": every_visit,
    "td-search": TDSearch,
    "dyna2": dyna2,
    "alphabeta": AlphaBeta,
    "random": RandomAgent,
    "gtp": OutsideEngine,
}


def load_agent(agent: AgentLike, game: str | Game[Any], device: str = "cpu") -> Agent:
    """The agent for `game` that a spec such as `az:sims=100` names.

    An agent object is returned as it is, and an evaluator becomes the `az` agent that uses it.
    `device` is where a network runs if the spec does not say.
    """
    if device != "cpu":
        from azero.evaluators.torch import find_device  # slow to import

        device = find_device(device).type
    require_sound(game := load_game(game))
    if isinstance(agent, Agent):
        return agent
    if isinstance(agent, str):
        name, options = parse_spec(agent)
        if (factory := AGENTS.get(name := name.lower().replace("_", "-"))) is None:
            raise unknown("agent", name, AGENTS)
        placed = {"device": device} | options if factory is AlphaZero else options
        loaded = factory(game, **convert_options(name, factory, placed))
        loaded.name = format_spec(name, options)
        return loaded
    if callable(agent) and not isinstance(agent, type):
        return AlphaZero(game, agent)
    raise AzeroError(f"{agent!r} is not an agent; give a spec, an Agent object or an evaluator")
