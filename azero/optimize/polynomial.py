"""Polynomials with exact coefficients, and their size on a polydisc."""

import functools
import math
import operator
from collections import defaultdict
from collections.abc import Iterable
from itertools import zip_longest

from azero.errors import AzeroError, require_range
from azero.optimize.polydisc import Exact, Polydisc, exact, power, valuation

Powers = tuple[int, ...]


class Polynomial:
    """Build one from `variables`, with +, -, * and **."""

    def __init__(self, terms: Iterable[tuple[Powers, Exact]]) -> None:
        """Each term is the power of each variable, and a coefficient."""
        terms = list(terms)
        self.variables = max((len(powers) for powers, _ in terms), default=0)
        sums: dict[Powers, Exact] = defaultdict(int)
        for powers, coefficient in terms:
            sums[powers + (0,) * (self.variables - len(powers))] += exact(coefficient)
        self.terms = {powers: total for powers, total in sums.items() if total}

    def size(self, disc: Polydisc) -> Exact:
        """The largest |a[k]| p ** -(radii . k) over the Taylor coefficients at the centre.

        It bounds the absolute value on the polydisc, and is the loss to minimise for a root.
        """
        if self.variables > len(disc.radii):
            raise AzeroError(f"the polynomial has {self.variables} variables, and {disc} fewer")
        terms = self.terms
        for index in range(self.variables):
            terms = _shifted(terms, index, disc.centre[index])
        orders = [
            valuation(coefficient, disc.p) + sum(map(operator.mul, powers, disc.radii))
            for powers, coefficient in terms.items()
            if coefficient
        ]
        return power(disc.p, -min(orders)) if orders else 0

    def __add__(self, other: "Polynomial | Exact") -> "Polynomial":
        return Polynomial([*self.terms.items(), *_terms_of(other)])

    def __mul__(self, other: "Polynomial | Exact") -> "Polynomial":
        return Polynomial(
            (tuple(map(sum, zip_longest(mine, theirs, fillvalue=0))), a * b)
            for mine, a in self.terms.items()
            for theirs, b in _terms_of(other)
        )

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> "Polynomial":
        return self * -1

    def __sub__(self, other: "Polynomial | Exact") -> "Polynomial":
        return self + -other

    def __rsub__(self, other: Exact) -> "Polynomial":
        return -self + other

    def __pow__(self, exponent: int) -> "Polynomial":
        require_range("an exponent", exponent, 0, 10_000)
        return functools.reduce(operator.mul, [self] * exponent, Polynomial([((), 1)]))


def variables(count: int) -> list[Polynomial]:
    """The coordinates of a polydisc, as polynomials."""
    return [Polynomial([((0,) * index + (1,), 1)]) for index in range(count)]


def _terms_of(operand: Polynomial | Exact) -> Iterable[tuple[Powers, Exact]]:
    return operand.terms.items() if isinstance(operand, Polynomial) else [((), operand)]


def _shifted(terms: dict[Powers, Exact], index: int, by: Exact) -> dict[Powers, Exact]:
    """The terms with x[index] + `by` in place of x[index], by the binomial theorem."""
    shifted: dict[Powers, Exact] = defaultdict(int)
    for powers, coefficient in terms.items():
        n = powers[index]
        for k in range(n + 1):
            term = coefficient * math.comb(n, k) * by ** (n - k)
            shifted[(*powers[:index], k, *powers[index + 1 :])] += term
    return shifted
