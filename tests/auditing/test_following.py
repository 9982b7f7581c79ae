"""What a fit takes from its rows, where a closed form or a refit gives the answer."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.impute import SimpleImputer
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.multiclass import OneVsOneClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder
from sklearn.svm import SVC

from verify import InputError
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


def test_a_scaler_in_single_precision_takes_a_small_spread_for_none():
    x = np.c_[np.append(np.linspace(0, 1, 11), 1.5) * 1e-6, X[:12, 0]].astype("f4")
    y, point = x[:, 0] * 1e6 - 0.3, np.array([[1e-7, 0]], "f4")
    model = make_pipeline(MinMaxScaler(), Ridge(0.1)).fit(x, y)
    assert model.predict(point) < 0 < clone(model).fit(x[:-1], y[:-1]).predict(point)
    assert audit(model, x, y, point, drop=1, threshold=0).status == ["fragile"]


def test_an_imputer_whose_fill_equals_its_marker_is_refitted():
    """The median of the known values is 0, and ±1 without one row."""
    x = np.array([[-1], [-1], [-1], [1], [1], [1], [0], [0.0]])
    model = make_pipeline(SimpleImputer(missing_values=0, strategy="median"), Ridge()).fit(x, x[:, 0])
    assert audit(model, x, x[:, 0], [[0.0]], drop=1, tolerance=0.3).status == ["fragile"]


def test_a_range_of_gamma_does_not_follow_the_number_of_columns():
    x, y = np.array(list("aaaabbbbc"))[:, None], np.array([1, 1, 1, 1, -1, -1, -1, -1, 0.0])
    model = make_pipeline(OneHotEncoder(handle_unknown="ignore", sparse_output=False), KernelRidge(kernel="rbf")).fit(
        x, y
    )
    refit = clone(model).set_params(kernelridge__gamma=0.34).fit(x[:-1], y[:-1]).predict(x[:1])
    (point,) = audit(model, x, y, x[:1], drop=1, gamma=(0.33, 0.34), threshold=0.7).points
    assert refit[0] <= float(point["range"][1]) < 0.7


def test_a_vote_of_one_member_is_refused():
    model = OneVsOneClassifier(SVC(gamma=1)).fit(X, X[:, 0] > 0)
    with pytest.raises(InputError, match="without it"):
        audit(model, X, X[:, 0] > 0, AT, drop=1)


def test_least_squares_that_would_cut_a_small_singular_value_is_refused():
    x = np.c_[X[:, 0] * 3e5, X[:, 1] > 0]
    if not hasattr(model := LinearRegression().fit(x, X[:, 1]), "tol"):
        pytest.skip("this scikit-learn cuts at the precision of float64")
    with pytest.raises(InputError, match="tol=0"):
        audit(model, x, X[:, 1], coefficients=[1], drop=1)
    assert audit(model.set_params(tol=0).fit(x, X[:, 1]), x, X[:, 1], coefficients=[1], drop=1).status == ["stable"]


def test_names_that_could_mean_two_things_are_not_used():
    frame = pd.DataFrame(X, [0] * len(X), [1, 0])
    model = Ridge().fit(frame, X[:, 0])
    assert "names" not in audit(model, frame, X[:, 0], frame[:1], drop=1, tolerance=1e-4).points[0]["witness"]
    for options, cause in (
        ({"coefficients": [0]}, "another column"),
        ({"coefficients": "0", "drops": 1}, "no option 'drops'"),
    ):
        with pytest.raises(InputError, match=cause):
            audit(model, frame, X[:, 0], drop=1, **options)
