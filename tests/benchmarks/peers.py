"""What one would write without this package, for the logistic loss and a Gaussian kernel. Neither is certified."""

from fractions import Fraction

import numpy as np
from flint import arb, arb_mat, ctx, fmpq
from scipy.spatial.distance import cdist

from tests.benchmarks.inputs import LAMBDA, WIDTH, classification


def _float_start(x, y):
    x, y = np.array(x, float), np.array(y, float)
    gram, a, ridge = np.exp(-cdist(x, x, "sqeuclidean") / WIDTH**2), np.zeros(len(y)), 2 * float(LAMBDA) * len(y)
    for _ in range(30):
        s = 1 / (1 + np.exp(y * (gram @ a)))
        if np.abs(ridge * a - y * s).max() < 1e-14:
            break
        a -= np.linalg.solve((s * (1 - s))[:, None] * gram + ridge * np.eye(len(y)), ridge * a - y * s)
    return a


def arb_newton(rows, digits=50, full_length=False):
    """Newton with `arb_mat.solve` in its fastest mode, from a float64 start, until the radius would do."""
    x, y = classification(rows, full_length)

    def work():
        ctx.dps = digits + 15
        points = arb_mat([[arb(fmpq(*Fraction(v).as_integer_ratio())) for v in row] for row in x])
        dots, gram = (points * points.transpose()).tolist(), arb_mat(rows, rows)
        for i in range(rows):
            for j in range(i + 1):
                gram[i, j] = gram[j, i] = ((2 * dots[i][j] - dots[i][i] - dots[j][j]) / WIDTH**2).exp().mid()
        a, ridge = arb_mat([[v] for v in _float_start(x, y).tolist()]), 2 * rows * arb(LAMBDA)
        while True:
            s = [1 / (1 + (t * label).exp()) for t, label in zip((gram * a).entries(), y, strict=True)]
            residual = [ridge * c - label * v for c, label, v in zip(a.entries(), y, s, strict=True)]
            if sum(map(abs, residual)) / ridge < arb(10) ** -digits:
                return a
            jacobian = arb_mat(_scaled(gram, s))
            for i in range(rows):
                jacobian[i, i] += ridge
            a = (a - jacobian.solve(arb_mat(rows, 1, residual), algorithm="approx")).mid()

    return work


def _scaled(gram, slopes):
    return [[weight * k for k in row] for row, weight in zip(gram.tolist(), [s * (1 - s) for s in slopes], strict=True)]
