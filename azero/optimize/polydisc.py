"""Polydiscs over the p-adic numbers, as in NonArchimedeanMachineLearning.jl. All is exact."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import combinations, product
from typing import TypeAlias

from azero.errors import AzeroError, require_range

Exact: TypeAlias = int | Fraction


@dataclass(frozen=True, repr=False)
class Polydisc:
    """Every x whose coordinates have valuation(x[i] - centre[i]) >= radii[i]."""

    p: int
    centre: Sequence[Exact]
    radii: Sequence[int]
    turn: int = field(default=0, compare=False)
    """The coordinate that strict descent refines next."""

    def __post_init__(self) -> None:
        require_range("p", self.p, 2, 10**9)
        if any(self.p % divisor == 0 for divisor in range(2, math.isqrt(self.p) + 1)):
            raise AzeroError(f"p must be a prime, not {self.p}")
        if len(self.centre) != len(self.radii):
            raise AzeroError("a polydisc needs a radius for each coordinate of its centre")
        object.__setattr__(self, "centre", tuple(map(exact, self.centre)))
        object.__setattr__(self, "radii", tuple(map(int, self.radii)))

    def children(self, precision: int, degree: int = 1, strict: bool = False) -> "list[Polydisc]":
        """The polydiscs with one more digit in `degree` of the coordinates that are still below
        `precision`, or in all of them if fewer are left. With `strict`, the coordinates are not
        chosen, but take turns."""
        require_range("degree", degree, 1, count := len(self.radii))
        rotation = [(self.turn + step) % count for step in range(count)]
        coarse = [i for i in rotation if self.radii[i] < precision]
        if not coarse:
            return []
        degree = min(degree, len(coarse))
        groups = [coarse[:degree]] if strict else combinations(sorted(coarse), degree)
        return [child for group in groups for child in self._refined(group)]

    def __contains__(self, point: Sequence[Exact]) -> bool:
        return all(
            x == c or valuation(x - c, self.p) >= radius
            for x, c, radius in zip(point, self.centre, self.radii, strict=True)
        )

    def __repr__(self) -> str:
        pairs = zip(self.centre, self.radii, strict=True)
        return f"({', '.join(f'{c} + O({self.p}^{radius})' for c, radius in pairs)})"

    def _refined(self, group: Sequence[int]) -> "Iterator[Polydisc]":
        radii = [radius + (i in group) for i, radius in enumerate(self.radii)]
        for digits in product(range(self.p), repeat=len(group)):
            centre = list(self.centre)
            for i, digit in zip(group, digits, strict=True):
                centre[i] += digit * power(self.p, self.radii[i])
            yield Polydisc(self.p, centre, radii, group[-1] + 1)


def exact(number: Exact) -> Exact:
    if isinstance(number, int | Fraction):
        return number
    if hasattr(number, "__index__"):  # such as numpy's, which would overflow
        return int(number)
    raise AzeroError(f"p-adic arithmetic is exact; give {number!r} as an int or a Fraction")


def power(p: int, exponent: int) -> Exact:
    return p**exponent if exponent >= 0 else Fraction(1, p**-exponent)


def valuation(number: Exact, p: int) -> int:
    """How many times p divides a number other than 0."""
    count, above, below = 0, number.numerator, number.denominator
    while above % p == 0:
        above, count = above // p, count + 1
    while below % p == 0:
        below, count = below // p, count - 1
    return count
