"""`run` beats restarted greedy descent, spends what it is given, and solves games for one."""

import dataclasses
import itertools
import math
import random

import numpy as np
import pytest
import toys

import azero
from azero.game import OVER, State
from azero.optimize import Optimizer, greedy_descent, minimize
from azero.optimize.labels import Labeller
from azero.optimize.problem import Problem


def tardiness(rng, jobs=14):
    """Order the jobs of one machine so that they are least late. A state is the order so far."""
    lengths, weights = ([rng.randint(1, 20) for _ in range(jobs)] for _ in range(2))
    due = [rng.randint(10, 100) for _ in range(jobs)]

    def loss(order):
        ends = itertools.accumulate(lengths[job] for job in order)
        return sum(weights[j] * max(0, end - due[j]) for j, end in zip(order, ends, strict=True))

    return (), lambda order: [(*order, j) for j in range(jobs) if j not in order], loss, True


def satisfiability(rng, variables=30):
    """A state is the values of the first variables. The loss counts the clauses not yet true."""
    clauses = [[(v, rng.choice("01")) for v in rng.sample(range(variables), 3)] for _ in range(200)]
    true_by = {
        (v, bit): sum(1 << n for n, clause in enumerate(clauses) if (v, bit) in clause)
        for v in range(variables)
        for bit in "01"
    }

    def loss(bits):
        satisfied = 0
        for literal in enumerate(bits):
            satisfied |= true_by[literal]
        return len(clauses) - satisfied.bit_count()

    return "", lambda bits: [bits + bit for bit in "01" if len(bits) < variables], loss, False


def covering(rng, sets=40, chosen=10):
    """Choose some sets, to leave the fewest items uncovered."""
    covers = [set(rng.sample(range(300), 30)) for _ in range(sets)]

    def children(state):
        return [state | {n} for n in range(sets) if n not in state and len(state) < chosen]

    return frozenset(), children, lambda s: 300 - len(set().union(*(covers[n] for n in s))), False


@pytest.mark.parametrize("kind", [tardiness, satisfiability, covering])
def test_it_beats_restarted_greedy_descent_at_equal_evaluations(kind):
    ours, theirs = [], []
    for seed in range(4):
        *problem, leaves_only = kind(random.Random(seed))
        result = minimize(*problem, leaves_only=leaves_only, evaluations=1500, seed=seed)
        assert result.evaluations == 1500
        assert problem[2](result.state) == result.loss
        assert all(b in problem[1](a) for a, b in itertools.pairwise(result.path))
        best, left = math.inf, 1500
        while left:
            descent = greedy_descent(*problem, leaves_only=leaves_only, evaluations=left, seed=left)
            best, left = min(best, descent.loss), left - descent.evaluations
        ours.append(result.loss)
        theirs.append(best)
    assert sum(ours) < sum(theirs)


def test_it_finds_the_order_that_brute_force_finds_with_a_fortieth_of_the_evaluations():
    start, children, loss, _ = tardiness(random.Random(7), jobs=8)
    result = minimize(start, children, loss, leaves_only=True, evaluations=1000)
    assert result.loss == min(map(loss, itertools.permutations(range(8)))) > 0


@pytest.mark.parametrize("local_search", [True, False])
@pytest.mark.parametrize("evaluations", [1, 7, 200, 510, 511, 10**9])
def test_every_evaluation_is_spent_on_a_new_state_until_all_are_known(evaluations, local_search):
    start, children, loss, _ = satisfiability(random.Random(0), variables=8)
    seen, options = [], {"evaluations": evaluations, "local_search": local_search}
    result = minimize(
        start, children, lambda s: seen.append(s) or loss(s), simulations=5, **options
    )
    assert len(set(seen)) == len(seen) == result.evaluations == min(evaluations, 511)
    assert result.proven == (evaluations > 511) or evaluations == 511


def test_too_few_evaluations_for_greedy_descent_still_give_an_answer():
    start, children, loss, _ = tardiness(random.Random(0))
    assert len(minimize(start, children, loss, leaves_only=True, evaluations=20).state) == 14


def test_children_may_be_the_neighbours_in_a_graph_without_end():
    def flips(bits):
        return [bits ^ 1 << place for place in range(60)]

    # Steepest descent would need 60 evaluations for each of the 60 bits.
    assert minimize(2**60 - 1, flips, int.bit_count, evaluations=1200).loss == 0


def test_children_that_are_drawn_at_random_keep_their_own_losses():
    rng = random.Random(0)
    optimizer = Optimizer(5.0, lambda x: [x + rng.gauss() for _ in range(3)], abs, evaluations=40)
    optimizer.run()
    nodes = [optimizer.tree().root]
    for node in nodes:
        nodes += node.children
    assert len(nodes) > 1
    assert all(node.loss == abs(node.state) for node in nodes)


@dataclasses.dataclass
class Tour:
    length: float
    cities: list


class Slotted:
    __slots__ = ("cities",)

    def __init__(self, cities):
        self.cities = cities


@pytest.mark.parametrize(
    "form",
    [
        tuple,
        np.array,
        frozenset,
        Slotted,
        lambda cities: Tour(sum(c**1.5 * n for n, c in enumerate(cities, 1)), cities),
        lambda cities: "".join("abcdef"[c] for c in [5, *cities]),
        lambda cities: {"left": tuple(c for c in range(5) if c not in cities)},
        lambda cities: dict.fromkeys(cities),
        lambda cities: tuple(sorted(cities)),
    ],
)
def test_a_choice_has_one_label_however_states_are_written(form):
    states = {}

    def state_of(cities):
        state = form(cities)
        states[id(state)] = cities, state
        return state

    def children(state):
        cities = states[id(state)][0]
        return [state_of([*cities, city]) for city in range(5) if city not in cities]

    problem = Problem(state_of([]), children, len, leaves_only=True, evaluations=None)
    labels_of, first = Labeller(problem), problem.children(problem.start)
    labels = list(labels_of(problem.start, first))
    for city in (2, 0, 1, 3, 4):  # after city 0, a sorted tuple looks just like one in any order
        path = problem.start.to(first, city)
        assert list(labels_of(path, problem.children(path))) == labels[:city] + labels[city + 1 :]


class Queens(azero.Game):
    """One seat places a queen in each row. It wins if no two attack each other."""

    seats, observation_shape = 1, (1,)

    def __init__(self, size=10, for_points=False):
        self.actions = self.max_moves = size
        self.maximises_points = for_points

    def initial(self):
        return ()

    def to_move(self, state):
        return OVER if len(state) == self.actions else 0

    def legal(self, state):
        return [column for column in range(self.actions) if column not in state]

    def play(self, state, action):
        return (*state, action)

    def seat_points(self, state):
        pairs = itertools.combinations(enumerate(state), 2)
        return [100 - sum(abs(c - d) == s - r for (r, c), (s, d) in pairs)]

    def outcome(self, state):
        return [max(-1, 1 + (self.seat_points(state)[0] - 100) / 10)]

    def observe(self, state):
        return [len(state)]


def test_a_puzzle_is_solved_as_it_is_and_the_search_stops_at_the_win():
    result = minimize(Queens(), evaluations=20_000)
    columns = list(map(int, result.state.moves))
    for slope in (-1, 0, 1):
        assert len({column + slope * row for row, column in enumerate(columns)}) == 10
    assert (result.loss, result.proven) == (-1, True)
    assert result.evaluations < 5000


def test_a_game_of_points_is_played_for_points_from_any_position():
    start = azero.Position(Queens(5, for_points=True)).after("0 1")
    best = max(
        start.game.seat_points((0, 1, *rest))[0] for rest in itertools.permutations([2, 3, 4])
    )
    result = minimize(start)
    assert (result.loss, result.proven, result.state.moves[:2]) == (-best, True, ["0", "1"])


class Coins(State):
    """Take the first or the last coin. Each is worth its value times the number of the turn."""

    seats = 1

    def __init__(self):
        self.coins, self.points = [4, 1, 9, 2, 7], 0

    def moves(self):
        return ["first", "last"] if self.coins else []

    def play(self, move):
        self.points += (6 - len(self.coins)) * self.coins.pop(0 if move == "first" else -1)


def test_a_puzzle_may_be_written_as_rules_only():
    result = minimize(Coins())
    assert (-result.loss, result.proven) == (4 * 1 + 1 * 2 + 7 * 3 + 2 * 4 + 9 * 5, True)


def test_a_puzzle_takes_a_loss_of_your_own():
    result = minimize(Queens(4), loss=lambda position: -int("".join(["0", *position.moves])))
    assert result.state.moves == ["3", "2", "1", "0"]


def test_what_is_no_puzzle_is_refused():
    dice = {"start": toys.choice(0, "die"), "die": toys.roll((0.5, "end"), (0.5, "end"))}
    for start, cause in [
        ("tictactoe", "2 seats"),
        (toys.PlainGraph(dice | {"end": toys.end(1)}), "chance moves"),
        ((), "its children and a loss"),
    ]:
        with pytest.raises(azero.AzeroError, match=cause):
            minimize(start)
