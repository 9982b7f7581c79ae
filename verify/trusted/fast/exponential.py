"""exp(−t) in limbs: a product of one table entry for each digit of t, and a series for the digits below those.

With L limbs in base B, and u = B^−L:

1. A table is the outer product of two short ones. Arb makes those, and checks that each entry is within 2u.
2. A product of two numbers in [0, 1) falls short by less than L·u (`limbs.multiply`), and their errors add. So an entry
   of a table is within (L + 4)·u, and a product from T tables within T(L + 4)·u + (T − 1)L·u = (2T(L + 2) − L)·u.
3. The table of the leading digit ends where the exponential is below u. Stopping there costs u, and so does leaving
   out digits that are worth at most u. Since L ≥ 2, the error is at most 2T(L + 2)·u, plus that of any series.
"""

from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache, reduce
from math import ceil, factorial

import numpy as np
from flint import arb
from gmpy2 import mpz

from verify.trusted.fast.fixed import BASE, Fixed, OutOfRange, combination, product, unit
from verify.trusted.fast.limbs import DIGIT_BITS, LIMB_BITS, Limbs, multiply, split
from verify.trusted.numbers.balls import Indeterminate, ball, precision, upper
from verify.trusted.sealed import frozen

_DIGIT, _LONGEST_TABLE, _SHORT_TABLE = 2**DIGIT_BITS, 2**14, 64
# A series serves for digits that are worth less than this.
_SERIES_BELOW = Fraction(1, 2**36)
# Past this GMP multiplies faster than NumPy does limb by limb, and a series does not pay.
_SHORT_LIMBS = 32
# Past this the bounds would still hold, but Arb is faster.
_MOST_TABLES_TIMES_LIMBS = 3_000


def powers(step: Fraction, count: int, places: int) -> list[int]:
    """exp(−j·step) for j < count, each within two units in the last place and below 1."""
    # exp(−places) is less than a unit.
    visible, values = min(count, int(places / step) + 1), []
    with precision(places + 32):
        ratio, scaled, largest = (-ball(min(step, Fraction(places)))).exp(), arb(2) ** places, 2**places
        for _ in range(visible):
            value = min(int(scaled.mid().floor().unique_fmpz()), largest - 1)
            if not abs(scaled - value) < 2:
                raise Indeterminate("a table of exponentials is not accurate enough")
            values.append(value)
            scaled *= ratio
    return values + [0] * (count - visible)


@lru_cache(maxsize=64)
def _table(step: Fraction, count: int, limbs: int) -> np.ndarray:
    """exp(−j·step), for at least j < count: GMP integers, or a column of limbs for each."""
    rows, places = -(-count // _SHORT_TABLE), LIMB_BITS * limbs
    fine, coarse = powers(step, _SHORT_TABLE, places), powers(step * _SHORT_TABLE, rows, places)
    if limbs > _SHORT_LIMBS:
        return frozen(np.array([mpz(a) * b >> places for a in coarse for b in fine], object))
    left, right = (split(each, LIMB_BITS, limbs) for each in (fine, coarse))
    return frozen(multiply(np.tile(left, rows), np.repeat(right, _SHORT_TABLE, axis=1)))


def _product(factors: Iterator[np.ndarray], limbs: int) -> Limbs:
    if limbs > _SHORT_LIMBS:
        return split(reduce(lambda a, b: a * b >> LIMB_BITS * limbs, factors), LIMB_BITS, limbs)
    return reduce(multiply, factors)


def decay(t: Fixed, scale: Fraction) -> Fixed:
    """exp(−scale·t), for scale > 0 and t ≥ 0. Its slope is at most 1 there, so a t that came out below 0 is raised."""
    cut, limbs, step = t.cut, -t.cut, scale * Fraction(BASE) ** t.low
    rows = t.limbs if t.error.is_zero() else t.limbs * (t.limbs[-1] >= 0)
    # exp(−17·limbs) is less than a unit.
    tabled, last = _tabled_digits(step, min(upper(t.size + t.error) * scale, Fraction(17 * limbs)), limbs)
    if len(tabled) * limbs > _MOST_TABLES_TIMES_LIMBS:
        raise OutOfRange

    def factor(k: int) -> np.ndarray:
        count, digit = (last + 1, _leading(rows, k, last)) if k == tabled[-1] else (_DIGIT, _digit(rows, k))
        # Digits are in range, and "wrap" is the mode that checks least.
        return _table(step * _DIGIT**k, count, limbs).take(digit, axis=-1, mode="wrap")

    # A run on no numbers only asks for the error, and needs no tables.
    columns = _product(map(factor, tabled), limbs) if rows.size else np.zeros((limbs, 0), np.int64)
    found = Fixed(columns, cut, cut, arb(1), 2 * len(tabled) * (limbs + 2) * unit(cut), True)
    if tabled[0] and step * _DIGIT ** tabled[0] * BASE**limbs > 1:
        low = rows[: (tabled[0] + 1) // 2].copy()
        low[-1] &= (_DIGIT if tabled[0] % 2 else BASE) - 1
        rest = Fixed(low, t.low, cut, unit(t.low) * _DIGIT ** tabled[0], arb(0), True) * scale
        found = (found + product(found, _less_one(rest), cut)).within(arb(1))
    return found.widened(t.error * ball(scale))


@lru_cache(maxsize=64)
def _tabled_digits(step: Fraction, reach: Fraction, limbs: int) -> tuple[range, int]:
    """The digits of a whole number N that get a table for exp(−step·N), and where the leading one's table ends."""

    def worth_at_most(bound: Fraction) -> int:
        return max(int(bound / step).bit_length() - 1, 0) // DIGIT_BITS

    top = -(-max(ceil(reach / step).bit_length() - _LONGEST_TABLE.bit_length() + 1, 0) // DIGIT_BITS)
    negligible, small = (min(worth_at_most(bound), top) for bound in (Fraction(1, BASE**limbs), _SERIES_BELOW))
    # A series costs about as much as 2 + limbs/6 tables.
    series = small - negligible > 3 + limbs // 6 and limbs <= _SHORT_LIMBS
    return range(small if series else negligible, top + 1), ceil(reach / step / _DIGIT**top)


def _digit(rows: Limbs, k: int) -> Limbs:
    return rows[k // 2] >> DIGIT_BITS if k % 2 else rows[k // 2] & _DIGIT - 1


def _leading(rows: Limbs, k: int, last: int) -> Limbs:
    """The number that the digits from k up spell, or `last` if that is less."""
    number = np.zeros(rows.shape[1], np.int64)
    for row in rows[k // 2 :][::-1]:
        number = (np.minimum(number, last) << LIMB_BITS) + row
    return np.minimum(number >> DIGIT_BITS * (k % 2), last)


def _less_one(x: Fixed) -> Fixed:
    """exp(−x) − 1 for a small x ≥ 0. The series alternates, so it errs by less than its first missing term."""
    powers = [x]
    while powers[-1].size * x.size > unit(x.cut):
        powers.append(product(powers[-1], x, x.cut))
    terms = [(Fraction((-1) ** k, factorial(k)), power) for k, power in enumerate(powers, 1)]
    return combination(terms, x.cut).within(x.size).widened(unit(x.cut))
