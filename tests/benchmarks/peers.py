"""What one would write without this package, for the logistic loss and a Gaussian kernel. None is certified."""

from fractions import Fraction

import mpmath
import numpy as np
from flint import arb, arb_mat, ctx, fmpq
from scipy.linalg import cho_factor
from scipy.spatial.distance import cdist

from tests.benchmarks.inputs import LAMBDA, WIDTH, classification

# What λ = 1e-3 and a sum over the rows cost, with little to spare.
_GUARD_DIGITS = 10


def _float_start(x, y):
    x, y = np.array(x, float), np.array(y, float)
    gram, a, ridge = np.exp(-cdist(x, x, "sqeuclidean") / WIDTH**2), np.zeros(len(y)), 2 * float(LAMBDA) * len(y)
    for _ in range(30):
        s = 1 / (1 + np.exp(y * (gram @ a)))
        if np.abs(ridge * a - y * s).max() < 1e-14:
            break
        a -= np.linalg.solve((s * (1 - s))[:, None] * gram + ridge * np.eye(len(y)), ridge * a - y * s)
    return a


def _exponents(x):
    """−‖x_i − x_j‖²/width² for j ≤ i, a row at a time."""
    points = arb_mat([[arb(fmpq(*Fraction(v).as_integer_ratio())) / WIDTH for v in row] for row in x])
    dots = points * points.transpose()
    norms = [dots[i, i] for i in range(len(x))]
    return ([2 * dots[i, j] - norms[i] - norms[j] for j in range(i + 1)] for i in range(len(x)))


def arb_newton(rows, digits=50, full_length=False, graded=False):
    """Newton with `arb_mat.solve` in its fastest mode, from a float64 start, until the radius would do.

    If `graded`, each linear system is solved only to the digits that its step can gain.
    """
    x, y = classification(rows, full_length)

    def work():
        ctx.dps = digits + _GUARD_DIGITS
        gram = arb_mat(rows, rows)
        for i, row in enumerate(_exponents(x)):
            for j, exponent in enumerate(row):
                gram[i, j] = gram[j, i] = exponent.exp().mid()
        a, ridge = arb_mat([[v] for v in _float_start(x, y).tolist()]), 2 * rows * arb(LAMBDA)
        while True:
            s = [1 / (1 + (t * label).exp()) for t, label in zip((gram * a).entries(), y, strict=True)]
            residual = [ridge * c - label * v for c, label, v in zip(a.entries(), y, s, strict=True)]
            known = int(-float((sum(map(abs, residual)) / ridge).mid().log() / arb(10).log()))
            if known >= digits:
                return a
            with ctx.workdps(min(known, digits - known) + _GUARD_DIGITS if graded else ctx.dps):
                # Dividing by the curvatures leaves the Gram matrix as it is, off the diagonal.
                bends, jacobian = [v * (1 - v) for v in s], gram * 1
                for i, bend in enumerate(bends):
                    jacobian[i, i] += ridge / bend
                right = arb_mat([[r / bend] for r, bend in zip(residual, bends, strict=True)])
                step = jacobian.solve(right, algorithm="approx")
            a = (a - step).mid()

    return work


def mpmath_newton(rows, digits=50, float_start=False):
    """Newton with `mp.lu_solve`, from zero or from a float64 start."""
    x, y = classification(rows)

    def work():
        mp = mpmath.mp
        mp.dps = digits + _GUARD_DIGITS
        points, gram = [[mp.mpf(v) / WIDTH for v in row] for row in x], mp.zeros(rows)
        norms = [mp.fdot(point, point) for point in points]
        for i in range(rows):
            for j in range(i + 1):
                gram[i, j] = gram[j, i] = mp.exp(2 * mp.fdot(points[i], points[j]) - norms[i] - norms[j])
        a = mp.matrix(_float_start(x, y).tolist() if float_start else [0] * rows)
        ridge = 2 * rows * mp.mpf(LAMBDA)
        while True:
            s = [1 / (1 + mp.exp(t * label)) for t, label in zip(gram * a, y, strict=True)]
            residual = [ridge * c - label * v for c, label, v in zip(a, y, s, strict=True)]
            if mp.fsum(residual, absolute=True) / ridge < mp.mpf(10) ** -digits:
                return a
            bends, jacobian = [v * (1 - v) for v in s], gram.copy()
            for i, bend in enumerate(bends):
                jacobian[i, i] += ridge / bend
            a -= mp.lu_solve(jacobian, [r / bend for r, bend in zip(residual, bends, strict=True)])

    return work


def exponentials(rows, digits=50):
    """The n(n + 1)/2 exponentials of a Gram matrix in Arb. Their arguments are made beforehand, and nothing is kept."""
    ctx.dps = digits + _GUARD_DIGITS
    exponents = [exponent for row in _exponents(classification(rows)[0]) for exponent in row]

    def work():
        for exponent in exponents:
            exponent.exp()

    return work


def factorisation(rows):
    """One float64 Cholesky factorisation."""
    matrix = np.eye(rows) + 1
    return lambda: cho_factor(matrix.T, overwrite_a=True, check_finite=False)
