import math
import random
from fractions import Fraction
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

import azero
from azero.optimize import Polydisc, greedy_descent, minimize, variables

x, y = variables(2)


def test_the_worked_example():
    start, loss = Polydisc(2, [1], [0]), (x**2 - 1).size
    assert loss(start) == 1
    assert [loss(child) for child in start.children(20)] == [Fraction(1, 4), 1]


def test_sizes_worked_by_hand():
    # At (1, 2), xy - 2 is 2s + t + st, where |s| is 1/3 and |t| is 1/9.
    assert (x * y - 2).size(Polydisc(3, [1, 2], [1, 2])) == Fraction(1, 3)
    assert (3 - x * Fraction(1, 25)).size(Polydisc(5, [0], [-1])) == 125
    assert (x - x).size(Polydisc(5, [0], [0])) == 0


@given(
    st.lists(st.integers(-200, 200), min_size=4, max_size=4), st.integers(0, 99), st.integers(0, 3)
)
def test_a_size_is_the_greatest_absolute_value_where_digits_outnumber_the_degree(a, centre, radius):
    def absolute(n):
        return Fraction(1, math.gcd(n, 5**40)) if n else 0

    points = [centre + digit * 5**radius for digit in range(5)]
    greatest = max(absolute(sum(c * point**k for k, c in enumerate(a))) for point in points)
    assert sum(c * x**k for k, c in enumerate(a)).size(Polydisc(5, [centre], [radius])) == greatest


@given(st.sampled_from([2, 3]), st.integers(1, 3))
def test_children_are_as_many_as_they_should_be_and_cover_their_parent(p, degree):
    parent = Polydisc(p, [1, 0, 2], [1, 0, 1])
    children = parent.children(2, degree)
    assert len(set(children)) == len(children) == math.comb(3, degree) * p**degree
    for point in product(range(0, p * p), repeat=3):
        assert sum(point in c for c in children) == math.comb(3, degree) * (point in parent)


def test_strict_descent_takes_turns_and_passes_over_finished_coordinates():
    disc, radii = Polydisc(3, [0, 0, 0], [0, 2, 1]), []
    while children := disc.children(3, strict=True):
        assert len(children) == 3
        radii.append((disc := children[-1]).radii)
    assert radii == [(1, 2, 1), (1, 3, 1), (1, 3, 2), (2, 3, 2), (2, 3, 3), (3, 3, 3)]


@pytest.mark.parametrize("method", [minimize, greedy_descent])
@pytest.mark.parametrize("square", [1, 17])
@pytest.mark.parametrize("seed", range(4))
def test_square_roots_from_random_starts(method, square, seed):
    start = Polydisc(2, [random.Random(seed).randrange(2**20)], [0])
    found = method(start, lambda disc: disc.children(20), (x**2 - square).size, seed=seed).state
    # By Hensel's lemma, a true root then agrees with the centre in 20 digits.
    assert (found.radii, (found.centre[0] ** 2 - square) % 2**21) == ((20,), 0)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Polydisc(6, [0], [0]), "prime"),
        (lambda: Polydisc(2, [0.5], [0]), "exact"),
        (lambda: Polydisc(2, [0, 0], [0]), "a radius for each"),
        (lambda: Polydisc(2, [0], [0]).children(5, degree=2), "degree"),
        (lambda: y.size(Polydisc(2, [0], [0])), "2 variables"),
    ],
)
def test_mistakes(make, message):
    with pytest.raises(azero.AzeroError, match=message):
        make()


def test_the_experiment():
    search, greedy, deep, shallow = azero.experiment("polydisc:precision=6", runs=4).rows
    assert search[2:4] == greedy[2:4] == ["4 of 4", -7]
    assert deep[3] < shallow[3]
