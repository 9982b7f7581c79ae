"""Dense linear algebra at high precision, on Arb's midpoints. Nothing here is certified."""

from collections.abc import Sequence

from flint import arb, arb_mat

from verify.trusted.balls import Indeterminate
from verify.trusted.objective import NOWHERE, Objective


def column(entries: Sequence[arb]) -> arb_mat:
    # Arb shortens a product to what the radii warrant, so they are dropped first.
    return arb_mat(len(entries), 1, list(entries)).mid()


def identity(size: int) -> arb_mat:
    return arb_mat(size, size, 1)


def solve_approximately(matrix: arb_mat, right: arb_mat) -> arb_mat:
    try:
        return matrix.mid().solve(right.mid(), algorithm="approx").mid()
    except ZeroDivisionError:
        raise Indeterminate("a matrix is singular at this precision") from None


def jacobian(objective: Objective, gram: arb_mat, curvatures: Sequence[arb], two_lam: arb) -> arb_mat:
    """2λI + HK, where H is the Hessian of the terms by f's values."""
    size = gram.nrows()
    hessian = arb_mat(size, size)
    for (weight, plus, minus, _), curvature in zip(objective.terms, curvatures, strict=True):
        bend = curvature * weight
        for i, j, sign in ((plus, plus, 1), (minus, minus, 1), (plus, minus, -1), (minus, plus, -1)):
            if NOWHERE not in (i, j):
                hessian[i, j] += sign * bend
    return hessian.mid() * gram + identity(size) * two_lam
