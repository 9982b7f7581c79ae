"""Products with a Gaussian Gram matrix to about 2⁻⁶¹, from float64.

Only IEEE sums and products are used. Here u = 2⁻⁵³. Centre and scale the points so that K = exp(−t/2¹¹) with
t = ‖y − y′‖², and take the largest g ≤ 25 with ‖y‖ ≤ Y = 2^(25−g).

1. Write y = h + l, up to 4u·2^−g in each coordinate, with h on the grid 2^−g and 0 ≤ l < 2^−g. BLAS gives
H = ‖h − h′‖² exactly, since its terms sum to less than 2⁵³ units of 4^−g. The terms of t − H sum to less than
M = 9Y√d·2^−g, so their computed sum S is within (3d + 9)uM. If M > 2¹¹, limbs take over.

2. Let j be H + S rounded, and r = (j − H) − S. The first difference is exact, and ρ = |r|/2¹¹ < 1.002·2⁻¹².

3. K = (T₁ + T₂)(1 + p), where two floats from Arb hold exp(−j/2¹¹) to 2⁻⁹⁷, or are 0 below 2⁻⁶⁹, and p is the
Taylor polynomial of degree 4. In units of uρ, truncation loses 0.3, Horner's rule 2.1, and r, T₁p, the omitted T₂p,
adding T₂ and splitting off a whole number 1 each. That is less than 4·2⁻⁶⁴.

4. 2²⁴K is now a whole number, whose product is exact as in products.py, plus a rest below 0.51. Up to 2¹⁸ points,
a rest meets fewer than 2¹² roundings in its block and in the sum of the blocks, which lose less than 2⁻⁶⁵ of ‖ṽ‖₁.

With v rounded to ṽ of 80 bits, the radius is (5·2⁻⁶⁴ + (3d + 10)uM/2¹¹)·‖ṽ‖₁, plus what that rounding loses, and a
last place for cutting the sums of rests to whole numbers.
"""

from collections.abc import Sequence
from fractions import Fraction
from functools import cache, partial
from math import factorial, isqrt
from typing import Any, NamedTuple

import numpy as np
from flint import arb

from verify.trusted.fast.exponential import powers
from verify.trusted.fast.lattice import Indices
from verify.trusted.fast.limbs import LIMB_BITS, FixedVector, join, signed_digits
from verify.trusted.fast.passes import SIDE, Share, blocks, products, summed
from verify.trusted.numbers.balls import ball
from verify.trusted.problem.points import Points
from verify.trusted.sealed import frozen

# Exponents are counted in steps of the table, which ends at exp(−48) < 2⁻⁶⁹.
STEPS, _END = 2**11, 48
_TAYLOR = [1 / (factorial(k) * STEPS**k) for k in range(1, 5)]
_FINEST_GRID, _LOW_BITS = 25, 52
_VECTOR_BITS, _MOST_POINTS = 80, 2**18


@cache
def table() -> tuple[np.ndarray, np.ndarray]:
    """2²⁴·exp(−j/STEPS) as the sum of two floats. The last entry is 0."""
    fine, coarse = powers(Fraction(1, STEPS), 256, 100), powers(Fraction(256, STEPS), _END * STEPS // 256, 100)
    exact = np.append(np.outer(np.array(coarse, object), np.array(fine, object)).ravel(), 0)
    high = exact.astype(np.float64)
    low = (exact - np.frompyfunc(int, 1, 1)(high)).astype(np.float64)
    return frozen((np.ldexp(high, LIMB_BITS - 200), np.ldexp(low, LIMB_BITS - 200)))


class Side(NamedTuple):
    """A row for each point. The exponent is the exact inner product of two `high` rows, plus that of the `low`."""

    high: np.ndarray
    low: np.ndarray


def block(left: Side, right: Side, scratch: np.ndarray, rows: Indices, columns: Indices) -> tuple[Any, Any]:
    """2²⁴·K as whole numbers up to 2²⁴ and rests below 0.51. They lie in `scratch`, since new arrays are dear."""
    ours, theirs = left.high[rows], right.high[columns]
    high, low, rest, spare = scratch[: 4 * len(ours) * len(theirs)].reshape(4, len(ours), len(theirs))
    np.matmul(ours, theirs.T, out=high)
    np.matmul(left.low[rows], right.low[columns].T, out=low)
    steps = spare.view(np.int64)
    steps[:] = np.rint(np.add(high, low, out=rest), out=rest)
    rest -= high
    rest -= low
    change = np.multiply(rest, _TAYLOR[-1], out=high)
    for coefficient in _TAYLOR[-2::-1]:
        change += coefficient
        change *= rest
    change *= (value := table()[0].take(steps, mode="clip", out=rest))
    change += table()[1].take(steps, mode="clip", out=low)
    whole = np.rint(np.add(value, change, out=low), out=low)
    value -= whole
    value += change
    return whole, value


def _share_times(left: Side, right: Side, integers: Sequence[int], share: Share) -> np.ndarray:
    """2²⁴·K·v, cut to whole numbers."""
    (digits, bits), floats = signed_digits(integers), np.array(integers, np.float64)
    made = blocks(partial(block, left, right, np.empty(4 * SIDE**2)), floats != 0, SIDE, share)
    wholes, rests = products(made, [digits, floats[:, None]])
    return np.array(join(wholes[None], bits), object) + np.frompyfunc(int, 1, 1)(rests[:, 0])


class RoughMatrix:
    """`error` bounds what an entry and its part in a product lose. It is None outside the range."""

    def __init__(self, rates: Sequence[Fraction], points: Points) -> None:
        self.size, features = len(points), len(rates)
        self._last: tuple[Sequence[int], Sequence[int]] = (), ()
        # Any centre will do, and the median keeps most numbers short.
        columns = [np.array(column, object) - sorted(column)[self.size // 2] for column in points.columns]
        squares = [rate * STEPS / points.denominator**2 for rate in rates]
        scaled = np.array([_times_root(*each, _FINEST_GRID + _LOW_BITS) for each in zip(columns, squares, strict=True)])
        longest = isqrt(((abs(scaled >> _LOW_BITS) + 2) ** 2).sum(axis=0).max()) + 1
        # Each point, and each point of the grid that stands for one, is within about 2^(25 − grid) of the centre.
        grid = min(_FINEST_GRID, 25 + _FINEST_GRID - longest.bit_length())
        low_terms = 9 * (isqrt(features) + 1) * Fraction(2) ** (25 - 2 * grid) / STEPS
        error = Fraction(5, 2**64) + (3 * features + 10) * low_terms / 2**53
        self.error = error if low_terms <= 1 and self.size <= _MOST_POINTS else None
        if self.error is None:
            return
        scaled = scaled.T >> (_FINEST_GRID - grid)
        high = np.ldexp((scaled >> _LOW_BITS).astype(np.float64, order="C"), -grid)
        low = np.ldexp((scaled & (2**_LOW_BITS - 1)).astype(np.float64, order="C"), -grid - _LOW_BITS)
        norms, rests, ones = (high * high).sum(axis=1), ((2 * high + low) * low).sum(axis=1), np.ones(self.size)
        left = Side(np.column_stack([-2 * high, norms, ones]), np.column_stack([-2 * high, -2 * low, rests, ones]))
        right = Side(np.column_stack([high, ones, norms]), np.column_stack([low, high + low, ones, rests]))
        self.left, self.right = frozen((left, right))

    def enclose(self, vector: Sequence[arb], tolerance: Fraction | None = None) -> list[arb] | None:
        """Balls that hold K·v for every v in the balls of `vector`, or None if their radius would pass `tolerance`."""
        integers, exponent, lost = FixedVector.of(vector, _VECTOR_BITS)
        if self.error is None or not lost.is_finite():
            return None
        # Short numbers are lengthened, so that cutting the sums loses nothing that counts.
        spare = _VECTOR_BITS - max(map(abs, integers)).bit_length()
        integers, exponent = tuple([number << max(spare, 0) for number in integers]), exponent - max(spare, 0)
        reach = ball(self.error * sum(map(abs, integers)) + any(integers)) * arb((1, exponent)) + lost
        if tolerance is not None and not reach <= ball(tolerance):
            return None
        # A certificate often asks for the very product with which the solver ended.
        if (last := self._last)[0] != integers:
            found = summed(partial(_share_times, self.left, self.right, integers), self.size)
            self._last = last = integers, tuple(found)
        error = reach.union(-reach)
        return [arb((product, exponent - LIMB_BITS)) + error for product in last[1]]


def _times_root(integers: np.ndarray, square: Fraction, bits: int) -> np.ndarray:
    """Whole numbers within 2 of integers·√square·2^bits."""
    spare = abs(integers).max().bit_length()
    return integers * isqrt(int(square * 4 ** (bits + spare))) >> spare
