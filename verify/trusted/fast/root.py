"""√N in limbs.

A root r is found digit by digit, with the first below 2³⁰, in whose units r ≥ 2⁻¹⁰; smaller roots are integer
square roots. The remainder R = r² − S² of the digits S so far is exact to two places past the last digit. The next
digit is R/(r + S), rounded, from three limbs of R and a float within 2⁻²⁸ of r. That leaves |r − S| below 0.6 of
its place, so no digit passes B and no column 2⁶².
"""

from fractions import Fraction
from math import isqrt

import numpy as np

from verify.trusted.fast.fixed import BASE, Fixed, combination, places_for, unit
from verify.trusted.fast.limbs import LIMB_BITS, Limbs, split
from verify.trusted.numbers.balls import ball

# In units of a root's first digit. Smaller roots are taken one by one.
_LEAST_ROOT, _LARGEST_ROOT = 2.0**-10, 2**30


def root(n: Fixed, scale: Fraction, cut: int) -> Fixed:
    """Anything within B^cut of √(scale·N), for exact whole numbers N ≥ 0. A signed digit at a time, as by hand."""
    if n.low or not n.error.is_zero():
        raise ValueError("these are no exact whole numbers")
    size = (ball(scale) * n.size).sqrt()
    top = max(places_for(size / _LARGEST_ROOT), cut)
    count, square = top - cut + 1, combination([(scale, n)], cut + top - 2)
    # The remainder scale·N − root², from the place B^(2·top) down.
    rest = square.rows(square.low, max(square.high, 2 * top + 1))[::-1]
    while len(rest) > count + 2:
        rest[1] += rest[0] << LIMB_BITS
        rest = rest[1:]
    estimate = np.sqrt(_leading(rest))
    small = estimate < _LEAST_ROOT
    estimate[small] = np.inf
    digits, partial = np.empty((count, len(estimate)), np.int64), np.zeros(len(estimate))
    inverse = 1 / estimate
    for k, digit in enumerate(digits):
        if k:
            rest[k] += rest[k - 1] << LIMB_BITS
        digit[:] = quotient = np.rint(_leading(rest[k:]) * inverse)
        if k < 3:
            partial += quotient / BASE**k
            inverse = 1 / (estimate + partial)
        reach = min(k, count + 2 - k)
        rest[k : k + reach] -= digits[:reach] * (2 * digit)
        if 2 * k < count + 2:
            rest[2 * k] -= digit * digit
    columns = digits[::-1]
    if len(places := np.flatnonzero(small & n.limbs.any(axis=0))):
        squares = (sum(limb << LIMB_BITS * k for k, limb in enumerate(each)) for each in n.limbs[:, places].T.tolist())
        factor = scale / Fraction(BASE) ** (2 * cut)
        columns[:, places] = split([isqrt(int(each * factor)) for each in squares], LIMB_BITS, count)
    return Fixed(columns, cut, cut, size + unit(cut), 2 * unit(cut))


def _leading(columns: Limbs) -> np.ndarray:
    return (columns[2] * (1 / BASE) + columns[1]) * (1 / BASE) + columns[0]
