"""LinearRegression poses another problem once a singular value falls below `tol` times the largest."""

from itertools import combinations

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, RobustScaler, StandardScaler

from verify import InputError
from verify.sklearn import audit

pytestmark = pytest.mark.skipif(
    LinearRegression().fit([[0, 0], [1, 0], [0, 1e-8]], [0, 1, 2]).rank_ == 2,
    reason="this scikit-learn cuts at the precision of float64",
)


def revenue_and_rate(rows=60):
    draw = np.random.default_rng(0)
    x = np.c_[draw.normal(3e5, 5e4, rows), draw.uniform(0.01, 0.05, rows)]
    return x, x @ [1e-5, 50] + draw.normal(0, 0.05, rows)


@pytest.fixture
def is_refitted(monkeypatch):
    monkeypatch.setattr("verify.sklearn.auditing.audit_model", lambda model, *_, **__: model.refitted)
    return lambda model, x, y, **options: audit(model, x, y, x, **options)


def test_a_feature_that_one_typo_keeps_in_the_fit_is_not_stable():
    x, y = revenue_and_rate()
    x[0, 1], y[0] = 6.9, y[0] + 50 * (6.9 - x[0, 1])
    assert abs(LinearRegression().fit(x[1:], y[1:]).coef_[1]) < 1e-6
    found = audit(LinearRegression().fit(x, y), x, y, coefficients=[1], drop=1, tolerance="10%")
    assert found.status == ["undecided"]
    assert "drop row 0" in str(found)
    assert "tol=0" in str(found)
    assert audit(LinearRegression(tol=0).fit(x, y), x, y, coefficients=[1], drop=1, tolerance="10%").status == [
        "stable"
    ]


def test_a_witness_is_never_a_change_after_which_a_feature_is_left_out():
    x = np.random.default_rng(0).normal(size=(24, 3))
    y = x @ [1, -0.5, 0.3]
    x[:, 2] = (x[:, 0] + x[:, 1]).astype("f4")
    x[0, 2] += 1
    assert LinearRegression().fit(x[1:], y[1:]).rank_ == 2
    (point,) = audit(LinearRegression().fit(x, y), x, y, coefficients=[0], drop=1).points
    assert point["status"] == "undecided"


def test_a_scaler_mends_the_sizes_and_weights_can_spoil_them():
    x, y = revenue_and_rate()
    model = make_pipeline(StandardScaler(), LinearRegression()).fit(x, y)
    assert audit(model, x, y, coefficients=[1], drop=3).status == ["stable"]
    x[0, 1], weights = 6.9, np.arange(60.0) > 0
    with pytest.raises(InputError, match="tol=0"):
        audit(LinearRegression().fit(x, y, weights), x, y, x, sample_weight=1.0 * weights, drop=1, tolerance=1)


def test_an_outlier_among_many_rows_needs_no_listing(is_refitted):
    x = np.random.default_rng(0).normal(size=(3000, 30))
    x[0] *= 1000
    assert not is_refitted(LinearRegression().fit(x, x[:, 0]), x, x[:, 0], drop="1%")


def test_large_groups_and_a_scaler_without_an_intercept_need_no_listing(is_refitted):
    x = np.random.default_rng(0).normal(size=(1000, 20))
    assert not is_refitted(LinearRegression().fit(x, x[:, 0]), x, x[:, 0], drop=3, groups=np.arange(1000) % 50)
    model = make_pipeline(StandardScaler(), LinearRegression(fit_intercept=False)).fit(x, x[:, 0])
    assert not is_refitted(model, x, x[:, 0], drop=5)


def test_a_column_whose_spread_can_vanish_has_each_change_tried(is_refitted):
    x = np.c_[np.random.default_rng(0).normal(size=20), np.arange(20) < 2]
    model = make_pipeline(StandardScaler(), LinearRegression()).fit(x, x[:, 0])
    assert (is_refitted(model, x, x[:, 0], drop=1), is_refitted(model, x, x[:, 0], drop=2)) == (False, True)


def test_no_change_leaves_out_a_feature_where_none_is_tried(is_refitted):
    """Around the cut, against the rank of every refit."""
    seen = set()
    for seed in range(48):
        draw = np.random.default_rng(seed)
        x, y, weights = draw.normal(size=(16, 2)), draw.normal(size=16), draw.integers(1, 4, 16) / 2
        x[:, 1] = x[:, 0] + 10 ** draw.uniform(-2.5, -0.5) * x[:, 1]
        x[: 1 + seed % 3, 1] += draw.uniform(0, 3)
        last = LinearRegression(tol=0.01, fit_intercept=seed % 5 > 0)
        model = make_pipeline([StandardScaler(), MinMaxScaler(), RobustScaler(), "passthrough"][seed % 4], last)
        groups, drop = (np.arange(16) // 2, 1) if seed % 7 < 3 else (np.arange(16) // 1, 1 + (seed % 8 == 7))

        def fitted(rows, model=model, x=x, y=y, weights=weights):
            return clone(model).fit(x[rows], y[rows], linearregression__sample_weight=weights[rows])

        try:
            tried = is_refitted(fitted(groups >= 0), x, y, sample_weight=weights, drop=drop, groups=groups)
        except InputError:
            continue
        cut = any(fitted(~np.isin(groups, gone))[-1].rank_ < 2 for gone in combinations(set(groups), drop))
        seen.add((tried, cut))
    assert seen == {(True, True), (True, False), (False, False)}
