"""Toy games with planted values. Each is a graph, playable by plain Python or by compiled rules."""

import functools
from dataclasses import dataclass, field

import numpy as np
from hypothesis import strategies as st

from azero.game import CHANCE, OVER, CompiledGame, Game, Rules, compiled

BITS = 13


@dataclass
class Node:
    seat: int
    moves: dict = field(default_factory=dict)  # action -> the name of the next node
    values: tuple = ()
    chances: tuple = ()


def choice(seat, *targets):
    return Node(seat, dict(enumerate(targets)))


def roll(*branches):
    """Each branch is (probability, target)."""
    chances, targets = zip(*branches, strict=True)
    return Node(CHANCE, dict(enumerate(targets)), chances=chances)


def end(*values):
    return Node(OVER, values=values)


class PlainGraph(Game):
    """The state is the number of a node; the first node is the start."""

    observation_shape = (BITS,)

    def __init__(self, nodes, max_moves=50, actions=None):
        self.nodes, self.names = list(nodes.values()), list(nodes)
        self.numbers = {name: number for number, name in enumerate(nodes)}
        self.seats = max(len(node.values) for node in self.nodes) or 2
        self.actions = actions or 1 + max(a for node in self.nodes for a in node.moves)
        self.max_moves = max_moves

    def initial(self):
        return 0

    def to_move(self, state):
        return self.nodes[state].seat

    def legal(self, state):
        return list(self.nodes[state].moves)

    def play(self, state, action):
        return self.numbers[self.nodes[state].moves[action]]

    def outcome(self, state):
        return self.nodes[state].values or (0,) * self.seats

    def observe(self, state):
        return [state >> bit & 1 for bit in range(BITS)]

    def chances(self, state):
        return self.nodes[state].chances


class SampledGraph(PlainGraph):
    """Every node claims to have more actions than it shows."""

    def is_sampled(self, state):
        return True


class PlainGraphWithoutRepeats(PlainGraph):
    """Superko: no move may return to an earlier node."""

    def position_key(self, state):
        return state

    def forbids(self, state, action, history):
        return self.play(state, action) in list(history)


# The parameters are a table with a row for each node: its seat, its eight values in millionths,
# then for each action the next node (or -1) and the probability in millionths.
@compiled
def cell(state, params, column):
    return params[1 + state[0] * (9 + 2 * params[0]) + column]


@compiled
def to_move(state, params):
    return cell(state, params, 0)


@compiled
def legal(state, params, actions):
    count = 0
    for action in range(params[0]):
        if cell(state, params, 9 + 2 * action) >= 0:
            actions[count] = action
            count += 1
    return count


@compiled
def play(state, params, action):
    state[0] = cell(state, params, 9 + 2 * action)


@compiled
def outcome(state, params, values):
    for seat in range(len(values)):
        values[seat] = cell(state, params, 1 + seat) / 1e6


@compiled
def observe(state, params, out):
    for bit in range(BITS):
        out[bit] = state[0] >> bit & 1


@compiled
def chances(state, params, out):
    for action in range(len(out)):
        out[action] = cell(state, params, 10 + 2 * action) / 1e6


@compiled
def position_key(state, params):
    return state[0]


@compiled
def forbids(state, params, action, history):
    return cell(state, params, 9 + 2 * action) in history


class CompiledGraph(CompiledGame):
    rules = Rules(to_move, legal, play, outcome, observe, chances)
    observation_shape = (BITS,)

    def __init__(self, nodes, max_moves=50, actions=None):
        plain = PlainGraph(nodes, max_moves, actions)
        self.seats, self.actions, self.max_moves = plain.seats, plain.actions, max_moves
        self.names = plain.names
        table = np.zeros((len(nodes), 9 + 2 * self.actions), np.int64)
        table[:, 9::2] = -1
        for row, node in zip(table, plain.nodes, strict=True):
            row[0] = node.seat
            row[1 : 1 + len(node.values)] = np.rint(np.array(node.values) * 1e6)
            row[10::2][: len(node.chances)] = np.rint(np.array(node.chances) * 1e6)
            for action, target in node.moves.items():
                row[9 + 2 * action] = plain.numbers[target]
        self.params = np.append(self.actions, table)

    def initial(self):
        return np.zeros(3, np.int16)  # not a whole number of words, on purpose


class CompiledGraphWithoutRepeats(CompiledGraph):
    rules = CompiledGraph.rules._replace(position_key=position_key, forbids=forbids)


WIN, LOSS, DRAW = end(1, -1), end(-1, 1), end(0, 0)

# In each of these the first seat wins with action 1, and only with it.
EXTRA_TURN = {
    "start": choice(0, "theirs", "again"),
    "again": choice(0, "loss", "win"),
    "theirs": choice(1, "loss", "win"),
    "win": WIN,
    "loss": LOSS,
}
FORCED_PASS = {
    "start": choice(0, "theirs", "pass"),
    "pass": choice(1, "again"),
    **{name: EXTRA_TURN[name] for name in ("again", "theirs", "win", "loss")},
}
THREE_SEATS = {
    "start": choice(0, "third", "second"),
    "second": choice(1, "again"),
    "again": choice(0, "2 wins", "0 wins"),
    "third": choice(2, "0 wins", "2 wins"),
    "0 wins": end(1, -1, -0.5),
    "2 wins": end(-1, -1, 1),
}
GAMBLE = {
    "start": choice(0, "gamble", "draw"),
    "gamble": roll((0.25, "win"), (0.75, "loss")),
    "win": WIN,
    "loss": LOSS,
    "draw": DRAW,
}
LOOP = {"a": choice(0, "b"), "b": choice(1, "a")}
CORRIDOR = {**{n: choice(n % 2, n + 1) for n in range(5000)}, 5000: WIN}
SPARSE = {
    "start": Node(0, {3: "theirs", 97: "again"}),
    "again": Node(0, {3: "loss", 97: "win"}),
    "theirs": Node(1, {3: "win", 97: "loss"}),
    "win": WIN,
    "loss": LOSS,
}
# Without repeats the second seat cannot go back, and must lose. With them, it draws by looping.
KO = {"start": choice(0, "theirs"), "theirs": choice(1, "start", "win"), "win": WIN}


def exact_values(nodes, name):
    """Each seat's value with best play, by brute force. No seat may be indifferent."""

    @functools.cache
    def value(name):
        node = nodes[name]
        following = [value(target) for target in node.moves.values()]
        if node.seat == OVER:
            return node.values
        if node.seat == CHANCE:
            return tuple(np.array(node.chances) @ np.array(following))
        return max(following, key=lambda values: values[node.seat])

    return value(name)


@st.composite
def graphs(draw, fewest_seats=1, most_seats=4):
    """Small acyclic games with chance, extra turns and any scores."""
    seats = draw(st.integers(fewest_seats, most_seats))
    inner, ends = draw(st.integers(1, 7)), draw(st.integers(1, 5))
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    nodes = {}
    for name in range(inner):
        targets = draw(st.lists(st.integers(name + 1, inner + ends - 1), min_size=1, max_size=3))
        seat = draw(st.integers(CHANCE if name else 0, seats - 1))
        odds = [(1,), (0.25, 0.75), (0.5, 0.125, 0.375)][len(targets) - 1]
        nodes[name] = roll(*zip(odds, targets, strict=True)) if seat < 0 else choice(seat, *targets)
    for name in range(inner, inner + ends):
        nodes[name] = end(*rng.uniform(-0.99, 0.99, seats).round(6))
    return nodes


def even(game):
    """An evaluator that knows nothing."""
    return lambda batch: (np.zeros((len(batch), game.actions)), np.zeros((len(batch), game.seats)))


def scrambled(game):
    """An evaluator with arbitrary opinions, which are the same on every machine."""

    def evaluate(batch):
        flat = batch.reshape(len(batch), -1).astype(np.int64)
        code = flat @ (np.arange(flat.shape[1]) ** 2 * 31 + 7)
        logits = (code[:, None] * (np.arange(game.actions) * 17 + 3) + 5) % 13 / 4
        return logits, (code % 17 - 8)[:, None] / 16 * (-1) ** np.arange(game.seats)

    return evaluate


def lines_of(board, length):
    """Every straight line of so many cells, as an index into the board."""
    steps = np.arange(length)
    for row, column in np.ndindex(board.shape):
        for down, across in ((0, 1), (1, 0), (1, 1), (1, -1)):
            rows, columns = row + down * steps, column + across * steps
            if rows[-1] < board.shape[0] and 0 <= columns[-1] < board.shape[1]:
                yield rows, columns
