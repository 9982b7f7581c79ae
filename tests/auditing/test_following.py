"""What a fit takes from its rows, where a closed form or a refit gives the answer."""

from itertools import combinations

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.svm import SVC

from verify.check.audit import check_audit
from verify.sklearn import audit

RNG = np.random.default_rng(0)
X, AT = RNG.normal(size=(40, 2)), RNG.normal(size=(6, 2))


def refits(model, x, y, drop):
    kept = (np.delete(range(len(y)), rows) for k in range(drop + 1) for rows in combinations(range(len(y)), k))
    return np.array([clone(model).fit(x[rows], y[rows]).decision_function(AT) for rows in kept])


def test_balanced_classes_that_tie_leave_the_intercept_open():
    """With so small a C every row is at its bound. The rounding of the weights then sends a refit to either end."""
    x, y = X[:10], np.arange(10) < 3
    model = SVC(C=0.01, gamma=1, class_weight="balanced", tol=1e-10).fit(x, y)
    found, values = audit(model, x, y, AT, drop=1), refits(model, x, y, 1)
    frame = found.to_frame()
    assert np.ptp(values, 0).min() > 0.9
    assert ((frame.range_low <= values.min(0)) & (values.max(0) <= frame.range_high)).all()
    assert "intercept" in str(found)


@pytest.mark.slow
def test_rows_that_move_gamma_alone_are_bounded_together():
    y = X[:, 0] > 0
    model = SVC(C=10, tol=1e-10).fit(X, y)
    found, values = audit(model, X, y, AT, drop=2), refits(model, X, y, 2)
    assert "stretched" in str(found.document["proof"]["covers"])
    assert not check_audit(found.document)
    frame = found.to_frame()
    assert ((frame.range_low - 1e-6 <= values.min(0)) & (values.max(0) <= frame.range_high + 1e-6)).all()
    assert found.status == ["stable" if same else "fragile" for same in (values * values[0] > 0).all(0)]
