"""What `azero list` prints."""

import inspect
import textwrap
from collections.abc import Callable

from rich.text import Text

from azero.agent_registry import AGENTS
from azero.experiments import EXPERIMENTS, find_experiment
from azero.game.registry import game_class, game_names
from azero.networks.finding import shipped_checkpoint
from azero.specs import defaults_of


def catalogue() -> Text:
    text = Text()
    text.append("Games\n", "bold")
    for name in game_names():
        note = " A trained agent ships." if shipped_checkpoint(name) else ""
        text.append(_entry(name, game_class(name), note))
    text.append(f"  {'FILE.py':<22}Your own game; azero new writes one to start from.\n")
    text.append(f"  {'openspiel:':<22}One of OpenSpiel's, as in openspiel:breakthrough,rows=6.\n")
    text.append("\nAgents\n", "bold")
    for name, agent in AGENTS.items():
        text.append(_entry(name, agent))
    text.append("\nExperiments\n", "bold")
    for name in EXPERIMENTS:
        text.append(_entry(name, find_experiment(name)))
    text.append("\nSet options as in az:sims=100,solver=false.")
    return text


def _entry(name: str, factory: Callable[..., object], note: str = "") -> str:
    summary = (inspect.getdoc(factory) or "").partition("\n")[0] + note
    options = ", ".join(
        key if default is None else f"{key}={str(default).lower()}"
        for key, default in defaults_of(factory).items()
    )
    lines = [line for part in (summary, options) for line in textwrap.wrap(part, 56)]
    return f"  {name:<22}" + f"\n{'':24}".join(lines) + "\n"
