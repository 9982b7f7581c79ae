"""Every loss, pointwise and pairwise, against a solver that shares nothing with ours."""

import cvxpy as cp
import numpy as np
import pytest

from tests.support import GAUSSIAN, LOSSES, MARGIN_LOSSES, gram, random_problem
from verify import minimize

PHI = {
    "logistic": lambda z: cp.logistic(-z),
    "hinge": lambda z: cp.pos(1 - z),
    "logistic-regression": lambda z: cp.logistic(z) + cp.logistic(-z),
    "huber:alpha=0.7": lambda z: cp.huber(z, 0.7) / 2,
    "epsilon-insensitive:epsilon=0.2": lambda z: cp.pos(cp.abs(z) - 0.2),
    "pinball:tau=0.3": lambda z: cp.maximum(0.3 * z, -0.7 * z),
}


@pytest.mark.parametrize("pairs", [False, True])
@pytest.mark.parametrize("loss", LOSSES)
def test_fitted_values_agree(loss, pairs):
    margin, rows = loss in MARGIN_LOSSES, 12
    mode = {"pairwise": "ranking" if margin else "difference"} if pairs else {"offset": "0.25"}
    problem = random_problem(loss, rows=rows, lam="0.02", weights=range(1, rows + 1), **mode)
    y, p = np.array(problem.measure.y, float), np.array(problem.measure.weights, float)
    root = np.linalg.cholesky(np.array(gram(GAUSSIAN, problem.measure.x, problem.measure.x).tolist(), float))
    w = cp.Variable(rows)
    t = root @ w
    if pairs:
        i, j = (index.ravel() for index in np.indices((rows, rows)))
        z = cp.multiply(np.sign(y[i] - y[j]), t[i] - t[j]) if margin else y[i] - y[j] - (t[i] - t[j])
        p = p[i] * p[j]
    else:
        z = cp.multiply(y, t + 0.25) if margin else y - t - 0.25
    cp.Problem(cp.Minimize(p @ PHI[loss](z) + 0.02 * cp.sum_squares(w))).solve(cp.CLARABEL)
    assert np.abs(t.value - np.array(minimize(problem).fitted, float)).max() < 2e-4
