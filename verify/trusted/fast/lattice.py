"""Points in whole numbers, so that Σ c_k (x_k − x′_k)² is a fixed unit times an exact integer.

The coordinates are multiplied by their common denominator, and each feature's least value is subtracted. This is exact,
so an offset of 10⁴⁰ costs nothing. Where it would give very long numbers (1e-300 beside 1, or many unlike
denominators), each √c_k·(x_k − least) is instead rounded down to a grid of step h = 2^−(places + bit length of d).
A distance r then moves by less than √d·h ≤ 2^−places/2, and exp(−r²) by less still.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache
from math import isqrt

import numpy as np

from verify.trusted.fast.limbs import DIGIT_BITS, FLOAT_BITS, LIMB_BITS, Limbs, carry, split
from verify.trusted.problem.points import Points, common_denominator
from verify.trusted.sealed import frozen

Indices = slice | np.ndarray
# Sums below this are exact in float64, and still fit int64 when they are shifted by a digit.
_SUM_BITS = 50


@dataclass(frozen=True)
class Lattice:
    """The exponent of points i and j is unit·N, with N = Σ_k weights[k]·(columns[k][i] − columns[k][j])²."""

    columns: Sequence[Sequence[int]]  # one for each feature, with least entry 0
    weights: Sequence[int]
    unit: Fraction

    @cached_property
    def largest(self) -> int:
        """No N is larger."""
        return sum(w * max(column) ** 2 for w, column in zip(self.weights, self.columns, strict=True))

    @property
    def bits(self) -> int:
        return self.largest.bit_length() or 1

    @cached_property
    def squared_distances(self) -> "SquaredDistances":
        return SquaredDistances(self)


def lattice_of(points: Points, rates: Sequence[Fraction], places: int) -> Lattice:
    """Exact, unless that takes longer numbers than a grid on which no value of the kernel moves by 2^−places."""
    grid = places + len(rates).bit_length()
    unit = rates[0] if len(set(rates)) == 1 else Fraction(1, common_denominator(rates))
    if points.denominator**2 <= unit * 4**grid:
        return Lattice(points.columns, tuple(int(rate / unit) for rate in rates), unit / points.denominator**2)
    return _on_a_grid(points, tuple(rates), grid)


@lru_cache(maxsize=2)
def _on_a_grid(points: Points, rates: tuple[Fraction, ...], grid: int) -> Lattice:
    columns = []
    for rate, column in zip(rates, zip(*points, strict=True), strict=True):
        least, scale = min(column), rate * 4**grid
        columns.append(tuple(isqrt(int((x - least) ** 2 * scale)) for x in column))
    return Lattice(tuple(columns), (1,) * len(rates), Fraction(1, 4**grid))


class SquaredDistances:
    """N in limbs, from N = (−2wx, ‖x‖², 1)·(x′, 1, ‖x′‖²) modulo a power of two. Integers cancel without loss."""

    def __init__(self, lattice: Lattice) -> None:
        plain = np.array(lattice.columns, object)
        scaled = plain * (-2 * np.array(lattice.weights, object))[:, None]
        norms = (plain * scaled).sum(axis=0) // -2
        left, right = np.vstack([scaled, norms, norms * 0 + 1]), np.vstack([plain, norms * 0 + 1, norms])
        # The terms of N add up to at most four times the largest N. Most data keep that within float64.
        self.short = max(4 * lattice.largest, plain.max()) < 2**FLOAT_BITS
        self.count = -(-lattice.bits // LIMB_BITS)
        if 2 * self.count * len(left) * 4**DIGIT_BITS > 2**_SUM_BITS:
            raise ValueError("these squared distances would not be exact")
        self.left, self.right = self._side_by_side(left, 1), self._side_by_side(right, -1)

    def _side_by_side(self, numbers: np.ndarray, order: int) -> np.ndarray:
        """One row for each point, holding its numbers, or their digits in rising or falling order."""
        digits = numbers if self.short else split(numbers.ravel(), DIGIT_BITS, 2 * self.count)[::order]
        return frozen(np.ascontiguousarray(digits.reshape(-1, numbers.shape[1]).T, np.float64))

    def limbs(self, rows: Indices, columns: Indices) -> Limbs:
        """For each pair, row by row."""
        left, right = self.left[rows], self.right[columns]
        if self.short:
            return split((left @ right.T).ravel(), LIMB_BITS, self.count)
        ends = np.arange(1, 2 * self.count + 1) * (left.shape[1] // (2 * self.count))
        digits = np.array([(left[:, :end] @ right[:, -end:].T).ravel() for end in ends], np.int64)
        limbs = digits[::2] + (digits[1::2] << DIGIT_BITS)
        carry(limbs, LIMB_BITS)
        return limbs
