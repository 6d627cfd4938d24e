"""A search tree for Python to read."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from azero.game.position import Position
from azero.jit import Array
from azero.search.tree import NONE, ROOT, Forest


class Branch(NamedTuple):
    """An edge of a tree and the node that it leads to."""

    action: int
    prior: float
    node: int = NONE
    value: float | None = None
    """For the seat that takes the action; under a chance node, for the first seat."""
    visits: int = 0
    proven: bool = False
    distance: int = 0
    """Once proven: the actions from the node to the end of the game."""


class TreeArrays(NamedTuple):
    """The nodes and edges that one tree has in use."""

    nodes: Array
    edges: Array

    @classmethod
    def of(cls, forest: Forest, tree: int) -> "TreeArrays":
        head = forest.heads[tree]
        return cls(forest.nodes[tree, : head["nodes"]], forest.edges[tree, : head["edges"]])

    def copy(self) -> "TreeArrays":
        return TreeArrays(self.nodes.copy(), self.edges.copy())

    def root(self) -> Branch:
        """The root as a `Branch` with no action. Its value is for the seat to move."""
        root = self.nodes[ROOT]
        value = root["value"][max(root["seat"], 0)].item()
        facts = (root[field].item() for field in ("visits", "proven", "distance"))
        return Branch(NONE, 1.0, ROOT, value, *facts)

    def branches(self, node: int = ROOT) -> list[Branch]:
        """What the search knows of each action of a node."""
        first, width, seat = (int(self.nodes[field][node]) for field in ("first", "width", "seat"))
        edges = self.edges[first : first + width]
        children = self.nodes.take(edges["child"])  # NONE takes the last node, which is ignored
        columns = (children[field].tolist() for field in ("visits", "proven", "distance"))
        values = children["value"][:, max(seat, 0)].tolist()
        return [
            Branch(action, prior) if child == NONE else Branch(action, prior, child, *facts)
            for (action, child, prior), *facts in zip(edges.tolist(), values, *columns, strict=True)
        ]


class Node:
    """A position that search has reached. `value` is for the seat that made `move`; at the root,
    for the seat to move."""

    def __init__(
        self, arrays: TreeArrays, position: Position, branch: Branch | None = None, move: str = ""
    ) -> None:
        branch = branch or arrays.root()
        self._arrays, self._branch = arrays, branch
        self.position, self.move = position, move
        self.prior, self.visits, self.value = branch.prior, branch.visits, branch.value or 0.0

    @property
    def proven(self) -> bool:
        return self._branch.proven

    @cached_property
    def children(self) -> "list[Node]":
        """Those that have been tried, the most visited first."""
        tried = [each for each in self._arrays.branches(self._branch.node) if each.node != NONE]
        return [self._child(each) for each in sorted(tried, key=lambda each: -each.visits)]

    def follow(self, action: int) -> "Node | None":
        """The child that an action leads to, if it has been tried."""
        branches = self._arrays.branches(self._branch.node)
        tried = (each for each in branches if each.action == action and each.node != NONE)
        return next(map(self._child, tried), None)

    def best_child(self) -> "Node | None":
        """The most visited child; or below a proven node, the one that proves it."""
        tried = [each for each in self._arrays.branches(self._branch.node) if each.node != NONE]
        rank = _proof_rank if self._branch.proven else lambda each: (each.visits,)
        return self._child(max(tried, key=rank)) if tried else None

    def __repr__(self) -> str:
        prior = f", prior {self.prior:.0%}" if self.move else ""
        value = f"{'proven' if self.proven else 'value'} {self.value:+.2f}"
        return f"{self.move or 'root'}: visits {self.visits:,}, {value}{prior}"

    def _child(self, branch: Branch) -> "Node":
        position, action = self.position, branch.action
        return type(self)(self._arrays, position.play(action), branch, position.name(action))


@dataclass(frozen=True, repr=False)
class SearchTree:
    """A copy of a tree, which later searches leave as it is."""

    root: Node
    size: int
    """The number of nodes."""
    _find_best: Callable[[], Node]

    @cached_property
    def best(self) -> Node:
        """In a game, the end of the principal variation. In the optimiser, the least loss."""
        return self._find_best()

    def format(self, depth: int = 2, width: int = 5) -> str:
        """A line for each node down to `depth`, with the `width` most visited children of each."""
        return "\n".join(self._text_lines(depth, width))

    def __repr__(self) -> str:
        return self.format()

    def _text_lines(self, depth: int, width: int) -> Iterator[str]:
        waiting: list[tuple[int, Node | str]] = [(0, self.root)]
        while waiting:
            level, node = waiting.pop()
            yield "  " * level + str(node)
            if isinstance(node, Node) and level < depth:
                if len(node.children) > width:
                    waiting.append((level + 1, f"and {len(node.children) - width:,} more"))
                waiting += [(level + 1, child) for child in reversed(node.children[:width])]


def principal_variation(root: Node, action: int) -> Iterator[Node]:
    """The nodes along `action`, and then along each `best_child`."""
    node = root.follow(action)
    while node is not None:
        yield node
        node = node.best_child()


def _proof_rank(branch: Branch) -> tuple[float, ...]:
    """Below a proven node: the best proven result, reached soonest if good and latest if bad."""
    value = branch.value or 0.0
    return branch.proven, value, -value * branch.distance, branch.visits
