"""Linear models on awkward rows, against every refit by plain Newton steps."""

from itertools import combinations

import numpy as np
import pytest
from scipy.special import expit
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge

from tests.tiers import slow_except
from verify.sklearn import audit

DROP = 3


def refit(x, y, penalty, logistic):
    """None where the fit is singular or separable."""
    x, penalties = np.c_[x, np.ones(len(x))], np.diag([penalty] * x.shape[1] + [0])
    found = np.zeros(x.shape[1])
    for _ in range(60):
        fitted = expit(x @ found) if logistic else x @ found
        hessian = x.T * (fitted * (1 - fitted) if logistic else 1) @ x + penalties
        if np.linalg.cond(hessian) > 1e12:
            return None
        found -= (step := np.linalg.solve(hessian, x.T @ (fitted - y) + penalties @ found) / max(1, logistic * 2))
        if abs(step).max() < 1e-11:
            return found
    return None


def check(seed):
    rng, logistic, penalty = np.random.default_rng(seed), seed % 2, [0, 0, 1, 1, 0.01][seed % 5]
    x = rng.normal(size=(11, 2)).round(1)
    y = np.arange(11) % 2 if logistic else (x.sum(1) + rng.normal(size=11)).round(1)
    x[:, 0] += logistic * y
    # A repeated row, a row of leverage near 1, and a category of two rows.
    x[2], x[3, 0] = x[0], x[3, 0] + 30 * rng.integers(2)
    x[:, 1] = np.arange(11) > 8 if rng.integers(2) else x[:, 1]
    if (fitted := refit(x, y, penalty, logistic)) is None:
        return []
    model = Ridge(penalty) if penalty else LinearRegression()
    model = LogisticRegression(C=1 / penalty if penalty else np.inf, tol=1e-10, max_iter=10**4) if logistic else model
    points = audit(model.fit(x, y), x, y, coefficients=[0, 1], drop=DROP, budget=300).points
    subsets = (rows for k in range(1, DROP + 1) for rows in combinations(range(11), k))
    refits = [(len(rows), refit(np.delete(x, rows, 0), np.delete(y, rows), penalty, logistic)) for rows in subsets]
    for i, point in enumerate(points):
        low, high = map(float, point["range"])
        assert all(low - 1e-8 <= own[i] <= high + 1e-8 for _, own in refits if own is not None)
        turning = [size for size, own in refits if own is not None and own[i] * fitted[i] < 1e-14]
        lost = [size for size, own in refits if own is None and not penalty]
        assert point["survives"] < min(turning + lost, default=DROP + 1)
        assert point["breaks"] is None or min(turning) <= point["breaks"]
    return [point["status"] for point in points]


@pytest.mark.parametrize("seed", slow_except(range(20), 2))
def test_the_true_number_of_rows_lies_between_survives_and_breaks(seed):
    check(seed)


def test_a_change_that_makes_the_fit_singular_is_named():
    x, y = np.c_[np.arange(6), np.arange(6) == 4], np.array([0, 1.1, 1.9, 3, 9, 5.1])
    found = audit(LinearRegression().fit(x, y), x, y, coefficients=[1], drop=1)
    assert found.status == ["undecided"]
    assert "No fit could be certified for this change: drop row 4" in str(found)
