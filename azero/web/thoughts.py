"""What an agent thinks, as the page shows it."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from azero.agents.base import Agent, Analysis
from azero.agents.searching import SearchAgent
from azero.game.position import Position
from azero.search.tree import ROOT
from azero.search.view import Node
from azero.web.line import Verdict

TREE_FORKS = 30
"""The page gets the children of so many nodes, those with many visits for their depth."""
TREE_WIDTH = 7

Show = Callable[[dict[str, Any]], None]


def think_aloud(agent: Agent, position: Position, seed: int, show: Show) -> Analysis:
    """Show each of an agent's thoughts, and the last of them with its tree. Returns the last."""
    thought = {
        "agent": str(agent),
        "seat": position.seat,
        "hasPriors": isinstance(agent, SearchAgent) and agent.evaluator is not None,
        "hasValues": agent.has_opinions,
    }
    for analysis in agent.ponder(position, seed):
        thought |= asdict(analysis)
        show(thought | {"done": False})
    if isinstance(agent, SearchAgent):
        thought["tree"] = outline(agent.tree().root)
    show(thought | {"done": True})
    return analysis


def verdict_of(agent: SearchAgent, position: Position, analysis: Analysis) -> Verdict:
    """The values are the root's, not the best move's. The best of many noisy estimates flatters
    whoever is to move, so after a short search every move would look like a blunder."""
    assert analysis.best is not None
    values = tuple(agent.search.rows(0).nodes[ROOT]["value"][: position.game.seats].tolist())
    moves = {each.move: each.value for each in analysis.moves if each.value is not None}
    return Verdict(values, analysis.best, moves)


def outline(root: Node) -> list[dict[str, Any]]:
    """The busiest part of a tree, as the root's children, each with its own."""
    top: list[dict[str, Any]] = []
    waiting, start = [(root, top)], root.position.ply
    for _ in range(TREE_FORKS):
        if not waiting:
            break
        waiting.sort(key=lambda fork: fork[0].visits / 4 ** (fork[0].position.ply - start))
        node, children = waiting.pop()
        for child in node.children[:TREE_WIDTH]:
            facts = {key: getattr(child, key) for key in ("move", "prior", "visits", "value")}
            children.append(facts | {"proven": child.proven, "seat": node.position.seat})
            waiting.append((child, children[-1].setdefault("children", [])))
    return top
