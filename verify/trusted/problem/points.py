"""Inputs, and the space that they come from."""

import sys
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache

from flint import fmpz

from verify.trusted.numbers.exact import exact_text

Point = tuple[Fraction, ...]


@dataclass(frozen=True)
class Space:
    """All of ℝᵈ, a box in it, or (with `size`) the finite set {0, …, size − 1}.

    With `test_rows`, a function on a finite set can also be asked at `size` values of the kernel. `sup` ignores those.
    """

    dimension: int
    box: tuple[tuple[Fraction, Fraction], ...] | None = None
    size: int | None = None
    test_rows: bool = False

    def spec(self) -> list[list[str]] | None:
        """The box alone: the data give the dimension, and the kernel the size."""
        return None if self.box is None else [list(map(exact_text, side)) for side in self.box]

    @cached_property
    def outermost(self) -> "Points":
        """All of a finite set, or the corner of a box that is farthest from 0. On all of ℝᵈ, any one point."""
        if self.size is not None:
            return Points((Fraction(i),) for i in range(self.size))
        return Points([tuple(max(side, key=abs) for side in self.box or [(Fraction(0),)] * self.dimension)])

    def __contains__(self, point: Point) -> bool:
        if len(point) != self.dimension:
            return self.test_rows and len(point) == self.size
        if self.size is not None:
            return point[0].denominator == 1 and 0 <= point[0] < self.size
        return self.box is None or all(low <= x <= high for x, (low, high) in zip(point, self.box, strict=True))


class Row(tuple[Fraction, ...]):
    """A point that remembers its hash, which is that of the plain tuple."""

    _hash = 0

    def __hash__(self) -> int:
        if not self._hash:
            try:
                self._hash = hash(tuple([x.numerator * _inverse(x.denominator) for x in self]))
            except ValueError:
                self._hash = tuple.__hash__(self)
        return self._hash


@lru_cache(maxsize=1024)
def _inverse(denominator: int) -> int:
    """Python hashes a rational as its numerator times this. Data have few denominators, and inverting is dear."""
    return pow(denominator, -1, sys.hash_info.modulus)


def in_order(points: Iterable[Point]) -> list[Point]:
    """As `sorted`, but whole numbers settle most comparisons."""
    return sorted(points, key=lambda point: ((point[0].numerator << 64) // point[0].denominator, point))


class Points(tuple[Point, ...]):
    """A sequence of inputs that remembers its hash, and its forms in whole numbers and in text."""

    def __new__(cls, points: Iterable[Point] = ()) -> "Points":
        return super().__new__(cls, [point if type(point) is Row else Row(point) for point in points])

    @cached_property
    def _hash(self) -> int:
        return tuple.__hash__(self)

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def denominator(self) -> int:
        return common_denominator(x for point in self for x in point)

    @cached_property
    def columns(self) -> tuple[tuple[int, ...], ...]:
        """Each feature times `denominator`, less its least value."""
        columns = ((column, min(column)) for column in zip(*self.scaled(self.denominator), strict=True))
        return tuple(tuple([x - least for x in column]) for column, least in columns)

    @cached_property
    def texts(self) -> tuple[tuple[str, ...], ...]:
        return tuple(tuple(map(exact_text, point)) for point in self)

    def scaled(self, denominator: int) -> list[list[int]]:
        """The coordinates times `denominator`, which is a multiple of their own."""
        return [[x.numerator * (denominator // x.denominator) for x in point] for point in self]

    def union(self, other: "Points") -> "Points":
        return self if self == other else Points(in_order({*self, *other}))


def common_denominator(values: Iterable[Fraction]) -> int:
    common = fmpz(1)
    for denominator in {value.denominator for value in values}:
        common = common.lcm(denominator)
    return int(common)
