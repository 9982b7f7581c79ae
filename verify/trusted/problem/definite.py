"""The one proof of definiteness: the eigenvalues of A − FFᵀ, for a symmetric float64 matrix A and any rough factor F.

Gershgorin's discs hold them, and A has no smaller least eigenvalue. Write F = H + T, where H is 0, or for a sharp bound
F on the grid 2⁻¹⁹. Entries of H are at most 2, so for n ≤ 2¹³ every partial sum of HHᵀ is a whole number of at most 2⁵³
units 2⁻³⁸: it is exact, in whatever order BLAS adds.

Let h and t bound the norms of the rows of H and T, and m = 2ht + t². By Cauchy–Schwarz the products in
S = HTᵀ + THᵀ + TTᵀ add up to at most m in size, so S is computed to within γ(n + 2)·m, with γ(k) = ku/(1 − ku) and
u = 2⁻⁵³. The two subtractions in R = (A − HHᵀ) − S add 3u·|R| + 2u·m at most. So an entry of R is off by less than
(n + 8)·u·m + 3u·|R|. A factor 1 + 2⁻³⁰ covers the second part and the rounding of sums of n positive numbers, and
2⁻⁴⁰⁰ all that underflows.
"""

from fractions import Fraction

import numpy as np

from verify.trusted.numbers.float_bounds import UNIT, Floats
from verify.trusted.numbers.interval import Interval

_GRID = 2.0**19
_MOST_ROWS = 2**13
_RELATIVE, _UNDERFLOW = Fraction(1, 2**30), Fraction(1, 2**400)


def residual_eigenvalues(matrix: Floats, factor: Floats, sharp: bool = True) -> Interval:
    """They are near −t if factor·factorᵀ is near matrix + t·I. If `sharp`, no entry of the matrix may pass 1."""
    size, most = len(matrix), 1 if sharp else 2.0**200
    fitting = matrix.dtype == factor.dtype == np.float64 and matrix.shape == factor.shape and size <= _MOST_ROWS
    bounded = abs(matrix).max() <= most and abs(factor).max() <= 2 * most
    if not (fitting and bounded and np.array_equal(matrix, matrix.T)):
        raise ValueError("the error bound does not cover this matrix or this factor")
    head = np.rint(factor * _GRID) / _GRID if sharp else np.zeros((1, 1))
    tail = factor - head
    cross = head @ tail.T if sharp else head
    residual = (matrix - head @ head.T) - ((cross + cross.T) + tail @ tail.T)
    h, t = (Fraction(np.linalg.norm(part, axis=1).max()) * (1 + _RELATIVE) + _UNDERFLOW for part in (head, tail))
    centres = residual.diagonal().copy()
    np.fill_diagonal(residual, 0)
    radii = abs(residual).sum(axis=1)
    rounding = size * (size + 8) * (2 * h * t + t * t) * Fraction(UNIT) + _UNDERFLOW
    rounding += _RELATIVE * Fraction((abs(centres) + radii).max())
    return Interval(Fraction((centres - radii).min()) - rounding, Fraction((centres + radii).max()) + rounding)
