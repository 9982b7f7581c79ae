"""Arrays of fixed-point numbers in limbs. Each carries bounds on its size and error that depend on no entry.

docs/error-bounds.md proves them. B = 2^LIMB_BITS, and a result keeps the limbs from B^cut up.
"""

from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache, reduce
from math import floor
from operator import add
from typing import Any

import numpy as np
from flint import arb

from verify.trusted.fast.limbs import LIMB_BITS, MOST_LIMBS, Limbs, split
from verify.trusted.numbers.balls import Indeterminate, ball

BASE = 2**LIMB_BITS
# So many products of two limbs sum exactly in float64.
_EXACT_TERMS = 31


class OutOfRange(ArithmeticError):
    """Plain Arb must serve."""


def unit(place: int) -> arb:
    return arb((1, LIMB_BITS * place))


def places_for(size: arb) -> int:
    """The least k with size ≤ B^k, for a positive size."""
    if not size.is_finite():
        raise OutOfRange
    mantissa, exponent = map(int, size.upper().man_exp())
    return -(-(exponent + (mantissa - 1).bit_length()) // LIMB_BITS)


class Fixed:
    """Σ_k limbs[k]·B^(low + k), within `error` of numbers that are at most `size` in absolute value.

    The last limb has the sign, and is at most B + 1 in absolute value. The others lie in [0, B).
    """

    def __init__(self, columns: Limbs, low: int, cut: int, size: arb, error: arb, carried: bool = False) -> None:
        """Unless they are `carried` already, it takes over `columns`, which may be any whole numbers below 2⁶²."""
        if low < cut:
            error = error + unit(cut)
        self.cut, self.low, self.size, self.error = cut, max(low, cut), size.upper(), error.upper()
        self.high = max(places_for(self.size.max(unit(cut))), self.low + 1)
        if self.error > 0:
            self.high = max(self.high, places_for(self.error) + 1)
        rows = self.high - low
        if max(rows, len(columns)) > MOST_LIMBS:
            raise OutOfRange
        if len(columns) < rows:
            columns, carried = (
                np.concatenate([columns, np.zeros((rows - len(columns), columns.shape[1]), np.int64)]),
                False,
            )
        if carried and len(columns) > rows:
            columns = columns.copy()
        if not carried:
            for k in range(len(columns) - 1):
                columns[k + 1] += columns[k] >> LIMB_BITS
            columns[:-1] &= BASE - 1
        for k in range(len(columns) - 1, rows - 1, -1):
            # Where a caller claims a size, this checks it.
            check_limb(columns[k], BASE)
            columns[k - 1] += columns[k] << LIMB_BITS
        if len(columns) > rows:
            check_limb(columns[rows - 1], BASE + 1)
        self.limbs = columns[self.low - low : rows]

    def within(self, size: arb) -> "Fixed":
        """The same numbers, which the caller knows to be smaller than their bound says."""
        return Fixed(self.limbs, self.low, self.cut, self.size.min(size), self.error, True)

    def widened(self, error: arb) -> "Fixed":
        return Fixed(self.limbs, self.low, self.cut, self.size, self.error + error, True)

    def rows(self, low: int, high: int) -> Limbs:
        """A copy with zeros on both sides, and with no carries made."""
        padded = np.zeros((high - low, self.limbs.shape[1]), np.int64)
        padded[self.low - low : self.high - low] = self.limbs
        return padded

    def __add__(self, other: Any) -> "Fixed":
        if not isinstance(other, Fixed):
            other = combination([(Fraction(other), whole([1], 0, self.cut, arb(1), arb(0)))], self.cut)
        return total([(1, self), (1, other)], self.cut)

    def __sub__(self, other: Any) -> "Fixed":
        return total([(1, self), (-1, other)], self.cut) if isinstance(other, Fixed) else self + -other

    def __neg__(self) -> "Fixed":
        return total([(-1, self)], self.cut)

    def __mul__(self, other: Any) -> "Fixed":
        if isinstance(other, Fixed):
            return product(self, other, self.cut)
        return self if other == 1 else combination([(Fraction(other), self)], self.cut)

    def __truediv__(self, divisor: Any) -> "Fixed":
        return self * (1 / Fraction(divisor))

    __radd__, __rmul__ = __add__, __mul__


def check_limb(limb: Limbs, most: int) -> None:
    if limb.max(initial=0) > most or limb.min(initial=0) < -most:
        raise Indeterminate("a number in limbs is larger than its bound")


def whole(numbers: list[int], low: int, cut: int, size: arb, error: arb) -> Fixed:
    """These whole numbers times B^low."""
    return Fixed(_signed(numbers), low, cut, size, error, True)


def total(terms: list[tuple[int, Fixed]], cut: int) -> Fixed:
    """Of numbers with signs of ±1."""
    low, high = min(term.low for _, term in terms), max(term.high for _, term in terms)
    (count,) = np.broadcast_shapes(*(term.limbs.shape[1:] for _, term in terms))
    columns, size, error = np.zeros((high - low, count), np.int64), arb(0), arb(0)
    for sign, term in terms:
        part = columns[term.low - low : term.high - low]
        (np.add if sign > 0 else np.subtract)(part, term.limbs, out=part)
        size, error = size + term.size, error + term.error
    return Fixed(columns, low, cut, size, error)


def product(a: Fixed, b: Fixed, cut: int) -> Fixed:
    """Columns below B^(cut − 1) are left out, as in `limbs.multiply`."""
    left, right = a.limbs, b.limbs[::-1]
    size, error = a.size * b.size, a.size * b.error + b.size * a.error + a.error * b.error
    last = len(left) + len(right) - 2
    first = min(max(cut - 1 - a.low - b.low, 0), last)
    if first:
        error += (min(len(left), len(right)) + 1) * unit(a.low + b.low + first + 1)
    low = a.low + b.low + first
    spare = size > unit(a.high + b.high - 1)
    columns = np.empty((last + 1 - first + spare, left.shape[1]), np.int64)
    columns[-1] = 0
    for column, k in zip(columns, range(first, last + 1), strict=False):
        start, stop = max(0, k + 1 - len(right)), min(k + 1, len(left))
        at = len(right) - 1 - k
        np.einsum("ij,ij->j", left[start:stop], right[at + start : at + stop], out=column)
    return Fixed(columns, low, cut, size, error)


def combination(terms: Sequence[tuple[Fraction, Fixed]], cut: int) -> Fixed:
    """With rational factors, in BLAS. Each limb meets its factor cut at B^(cut − 1), which loses less than 2·B^cut."""
    factors = _factors(tuple((factor, term.low, term.high) for factor, term in terms), cut - 1)
    limbs = np.concatenate([term.limbs for _, term in terms], dtype=np.float64)
    parts = (slice(start, start + _EXACT_TERMS) for start in range(0, len(limbs), _EXACT_TERMS))
    columns = reduce(add, [(factors[:, part] @ limbs[part]).astype(np.int64) for part in parts])
    size, error = arb(0), 2 * len(limbs) * unit(cut)
    for factor, term in terms:
        size, error = size + abs(ball(factor)) * term.size, error + abs(ball(factor)) * term.error
    return Fixed(columns, cut - 1, cut, size, error)


@lru_cache(maxsize=256)
def _factors(terms: tuple[tuple[Fraction, int, int], ...], low: int) -> np.ndarray:
    """A column for each limb: the digits of its factor times its place, from B^low up."""
    numbers = [floor(factor * Fraction(BASE) ** (k - low)) for factor, start, end in terms for k in range(start, end)]
    return _signed(numbers).astype(np.float64)


def _signed(numbers: list[int]) -> Limbs:
    limbs = split(numbers, LIMB_BITS, max(map(abs, numbers)).bit_length() // LIMB_BITS + 1)
    limbs[-1] -= BASE * np.array([number < 0 for number in numbers], np.int64)
    return limbs
