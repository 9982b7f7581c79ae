"""The shift of the diagonal that makes a Gram matrix in floats provably positive definite."""

from fractions import Fraction
from math import ceil, frexp, log2

import numpy as np
from numpy.typing import NDArray

from verify.floats import reproducible_floats
from verify.trusted.errors import InputError
from verify.trusted.numbers.exact import exact, exact_text, round_up
from verify.trusted.problem.definite import residual_eigenvalues

Matrix = NDArray[np.float64]

# Relative to the largest entry: what float32, or six decimals in a file, may do to an entry.
ROUNDING = 4e-6
# Relative too: the least eigenvalue is proved to be at least this. It bounds K(x, x) at a test row.
_MARGIN = Fraction(1, 2**60)
# So that another BLAS can prove the same shift.
_SPARE = Fraction(3, 2)


def proved_shift(matrix: Matrix, stated: Fraction | None) -> tuple[Fraction, Fraction]:
    """A shift, the `stated` one if any, and a positive lower bound on the eigenvalues of matrix + shift·I."""
    exponent = frexp(abs(matrix).max())[1]
    unit = Fraction(2) ** exponent
    with reproducible_floats():
        scaled = np.ldexp(matrix, -exponent)
        for share in (1, 2, 4) if stated else ():
            assert stated is not None
            bound = _bound(scaled, _factor(scaled, float(min(stated / unit / _SPARE / share, Fraction(1)))))
            if bound is not None and bound + stated / unit >= _MARGIN:
                return stated, _MARGIN * unit
        bound = _best_bound(scaled)
        needed = None if bound is None else max(_MARGIN - bound, Fraction(0)) * unit
        if needed is None or (stated is not None and stated < needed):
            least = f"its least eigenvalue is about {np.linalg.eigvalsh(matrix)[0]:.3g}"
            if stated is None:
                raise InputError(f"the matrix is not positive semidefinite, so it is no kernel: {least}")
            raise InputError(f"shift: {exact_text(stated)} is not proved to make the matrix positive definite: {least}")
    return exact(round_up(needed * _SPARE, 2)) if stated is None else stated, _MARGIN * unit


def _factor(matrix: Matrix, shift: float) -> Matrix | None:
    shifted = matrix.copy()
    shifted[np.diag_indices(len(matrix))] += shift
    try:
        return np.asarray(np.linalg.cholesky(shifted), np.float64)
    except np.linalg.LinAlgError:
        return None


def _bound(matrix: Matrix, factor: Matrix | None) -> Fraction | None:
    return None if factor is None else residual_eigenvalues(matrix, factor).lower


def _best_bound(matrix: Matrix) -> Fraction | None:
    """From the least power of two at which Cholesky's method gets through. None if that is more than rounding."""
    size = len(matrix)
    bound = _bound(matrix, _factor(matrix, -size * 2.0**-47))
    if bound is not None and bound >= _MARGIN:
        return bound
    fails, works, factor = -54, ceil(log2(ROUNDING * size**0.5)) + 1, None
    while works - fails > 1:
        middle = (fails + works) // 2
        if (found := _factor(matrix, 2.0**middle)) is None:
            fails = middle
        else:
            works, factor = middle, found
    return _bound(matrix, factor)
