import json
import re
import warnings
from itertools import product

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_diabetes, load_iris
from sklearn.feature_selection import SelectKBest
from sklearn.frozen import FrozenEstimator
from sklearn.kernel_approximation import RBFSampler
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import (
    LinearRegression,
    LogisticRegression,
    Ridge,
    RidgeClassifier,
    RidgeClassifierCV,
    SGDClassifier,
    SGDRegressor,
)
from sklearn.model_selection import FixedThresholdClassifier, GridSearchCV
from sklearn.multiclass import OneVsOneClassifier, OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler, scale
from sklearn.svm import SVC, SVR, LinearSVC, NuSVC

from verify import InputError
from verify.report.audit import compose
from verify.sklearn import audit

IRIS = load_iris()
FEATURES = StandardScaler().fit_transform(IRIS.data[:, :2])
X, Y, TEST = FEATURES[::6], IRIS.target_names[IRIS.target[::6]], FEATURES[3::8]
TWO = Y != "setosa"
slow = pytest.mark.slow


def replayed(estimator, x, y, witness):
    y = y.copy()
    others = [next(label for label in np.unique(y) if label != y[row]) for row in witness["flip"]]
    for row, label in zip(witness["flip"], witness.get("labels", others), strict=True):
        y[row] = label
    settings = {key: float(witness[key]) for key in ("C", "alpha", "gamma") if key in witness}
    kept = np.delete(np.arange(len(y)), witness["drop"])
    return clone(estimator).set_params(**settings).fit(x[kept], y[kept])


@pytest.mark.parametrize(
    ("estimator", "rows", "options"),
    [
        (SVC(gamma=0.5, tol=1e-9), TWO, {"drop": 1}),
        (SVC(gamma=0.5, tol=1e-9), slice(None), {"drop": 1}),
        pytest.param(SVC(gamma=0.5, tol=1e-9), TWO, {"gamma": (0.4, 0.6), "C": (0.6, 1.5), "budget": 2000}, marks=slow),
        pytest.param(SVC(gamma=0.5, tol=1e-9, break_ties=True), slice(None), {"drop": 1}, marks=slow),
        pytest.param(SVC(kernel="poly", gamma=1, coef0=1, tol=1e-9), TWO, {"flip": 1}, marks=slow),
        pytest.param(LogisticRegression(tol=1e-10), TWO, {"flip": 1}, marks=slow),
        pytest.param(LinearSVC(tol=1e-10, max_iter=10**6), slice(None), {"flip": 1}, marks=slow),
        pytest.param(OneVsRestClassifier(LogisticRegression(tol=1e-10)), slice(None), {"drop": 1}, marks=slow),
        pytest.param(RidgeClassifier(), TWO, {"flip": 1, "alpha": (0.5, 2)}, marks=slow),
        pytest.param(RidgeClassifier(), slice(None), {"drop": 1}, marks=slow),
    ],
)
def test_scikit_learn_replays_each_witness_and_breaks_no_stable_class(estimator, rows, options):
    x, y = X[rows], Y[rows]
    fitted = clone(estimator).fit(x, y)
    found, own = audit(fitted, x, y, TEST, **options), fitted.predict(TEST)
    assert {"stable", "fragile"} <= set(found.status)
    for i, point in enumerate(found.points):
        assert point.get("class", own[i]) == own[i]
        if witness := point.get("witness"):
            other = replayed(estimator, x, y, witness).predict(TEST)[i]
            assert witness.get("class", other) == other != own[i]
    changes = [{"drop": [row], "flip": []} for row in range(len(y) * options.get("drop", 0))]
    flips = product(range(len(y) * options.get("flip", 0)), np.unique(y))
    changes += [{"drop": [], "flip": [row], "labels": [label]} for row, label in flips]
    ranges = {key: options[key] for key in ("C", "alpha", "gamma") if key in options}
    changes += [{"drop": [], "flip": [], **dict(zip(ranges, ends, strict=True))} for ends in product(*ranges.values())]
    stable = np.array(found.status) == "stable"
    for change in changes:
        assert (replayed(estimator, x, y, change).predict(TEST) == own)[stable].all()


@pytest.mark.parametrize(
    ("estimator", "targets"),
    [
        (Ridge(), 2),
        *(pytest.param(each, 1, marks=slow) for each in (SVR(gamma=0.1, tol=1e-9), KernelRidge(kernel="rbf"))),
    ],
)
def test_a_regressor_is_stable_just_where_no_refit_moves_it_too_far(estimator, targets):
    x, y = (StandardScaler().fit_transform(part.reshape(442, -1))[:50] for part in load_diabetes(return_X_y=True))
    x, test, y = x[:30], x[30:], np.hstack([y, y**2])[:30] if targets == 2 else y[:30, 0]
    own = clone(estimator).fit(x, y).predict(test)
    refits = [replayed(estimator, x, y, {"drop": [row], "flip": []}).predict(test) for row in range(30)]
    moved = abs(np.array(refits) - own).reshape(30, 20, -1).max((0, 2))
    found = audit(clone(estimator).fit(x, y), x, y, test, drop=1, tolerance=np.median(moved))
    assert found.status == ["stable" if each < np.median(moved) else "fragile" for each in moved]


@slow
def test_the_gamma_of_a_laplacian_kernel_can_range_and_a_ridge_is_named_by_its_alpha():
    model, y = KernelRidge(kernel="laplacian", gamma=0.5), X[:, 0]
    found = audit(clone(model).fit(X, y), X, y, TEST[:3], gamma=(0.45, 0.6), tolerance=0.5)
    assert found.document["problem"]["alpha"] == "1"
    assert found.status == ["stable"] * 3
    low, high = np.array([point["range"] for point in found.points], float).T
    for gamma in np.linspace(0.45, 0.6, 5):
        values = model.set_params(gamma=gamma).fit(X, y).predict(TEST[:3])
        assert ((low <= values) & (values <= high)).all()


def test_classes_that_json_lacks_are_given_as_text():
    y = np.array(["2020-01-01", "2021-01-01", "2022-01-01"], "M8[D]")[IRIS.target[::6]]
    found = audit(SVC(tol=1e-9).fit(X, y), X, y, TEST[:1], C=(1, 1.01))
    assert json.loads(json.dumps(found.document))["points"][0]["class"] == "2020-01-01"


@slow
def test_the_report_sets_the_names_of_classes_in_the_column_that_wraps():
    document = audit(SVC(gamma=0.5, tol=1e-9).fit(X, Y), X, Y, TEST, drop=1).document
    table = next(block for block in compose(document).blocks if hasattr(block, "rows"))
    assert re.search(r"v\w+\W+drop row \d+\W+gives class v\w+", table.rows[0].cells[0])
    assert not any("class" in str(row.cells[1:]) for row in table.rows)


@pytest.mark.parametrize(
    ("estimator", "line"),
    [
        (GridSearchCV(LinearSVC(), {"C": [1, 2]}, cv=2), r"best_estimator_.*C=\(low, high\)"),
        (RidgeClassifierCV(alphas=[2, 2]), r"RidgeClassifier\(alpha=2.*alpha=\(low, high\)"),
        (make_pipeline(RBFSampler(), LinearSVC()), r"RBFSampler.*random_state.*FrozenEstimator\(step\)"),
        (FrozenEstimator(LinearSVC().fit(X, Y)), "frozen.estimator"),
        (OneVsOneClassifier(make_pipeline(StandardScaler(), LinearSVC())), "put the pipeline around it"),
        (OneVsRestClassifier(make_pipeline(SelectKBest(k=1), LinearSVC())), "put the pipeline around it"),
        (OneVsOneClassifier(SVC()), "each pair of classes has a kernel"),
        (make_pipeline(StandardScaler(), SVC(kernel=lambda a, b: a @ b.T)), r"FrozenEstimator\(step\)"),
        (SVC(kernel=lambda a, b: a @ b.T / b.var()), "takes something from the rows"),
        (SGDClassifier(penalty=None), "only least squares and logistic"),
    ],
)
def test_what_cannot_be_followed_is_refused_with_the_line_that_holds_it(estimator, line):
    with pytest.raises(InputError, match=line):
        audit(estimator.fit(X, Y), X, Y, TEST, drop=1)


def test_an_outlier_that_sets_gamma_or_a_scale_is_a_witness():
    x, y = np.array([*range(12), 60.0])[:, None], np.isin(range(13), range(4, 8))
    found = audit(SVC().fit(x, y), x, y, [[5.5]], drop=1)
    assert (found.status, found.points[0]["witness"]["drop"]) == (["fragile"], [12])
    assert audit(SVC(gamma=1 / x.var()).fit(x, y), x, y, [[5.5]], drop=1).status == ["stable"]
    x, y = np.c_[[0, 1, 0, 1, 0, 1, 1, 0, 1, 1, 1, 1], [*range(11), 200.0]], np.arange(12) > 5
    for step, status in ((StandardScaler(), "fragile"), (FrozenEstimator(StandardScaler().fit(x)), "stable")):
        assert audit(make_pipeline(step, LogisticRegression()).fit(x, y), x, y, [[0, 12]], drop=1).status == [status]


@pytest.mark.parametrize("estimator", [LogisticRegression(), SVC(), LinearSVC(loss="hinge", max_iter=10**5)])
def test_the_rows_must_be_those_of_the_fit_but_may_come_in_any_order(estimator):
    x, y = X[TWO], Y[TWO]
    assert len(audit(estimator.fit(x[::-1], y[::-1]), x, y, TEST[:1], drop=1, budget=0).status) == 1
    for other in ((x, y, np.linspace(1, 2, len(y))), (x * 1.2, y)):
        with pytest.raises(InputError, match="a new fit on these rows differs"):
            audit(estimator.fit(*other), x, y, TEST, drop=1)


def test_least_squares_on_redundant_features_is_refused():
    x = np.c_[X, np.full(25, 0.3)]
    with pytest.raises(InputError, match="3 features of rank 2"):
        audit(
            make_pipeline(StandardScaler(), LinearRegression()).fit(x, X[:, 0] ** 2),
            x,
            X[:, 0] ** 2,
            x,
            drop=1,
            tolerance=1,
        )


def test_steps_that_were_fitted_on_other_rows_are_refused():
    scaler = StandardScaler().fit(TEST)
    with pytest.raises(InputError, match="a new fit of StandardScaler"):
        audit(make_pipeline(scaler, SVC().fit(scaler.transform(X), Y)), X, Y, TEST, drop=1)


def test_no_point_is_stable_in_a_class_that_the_fit_does_not_predict():
    with warnings.catch_warnings(action="ignore"):
        fitted = SGDClassifier(alpha=0.1, max_iter=1, random_state=1).fit(X[TWO], Y[TWO])
    exact = SVC(kernel="linear", C=10 / TWO.sum(), tol=1e-9).fit(X[TWO], Y[TWO])
    wrong, status = fitted.predict(TEST) != exact.predict(TEST), audit(fitted, X[TWO], Y[TWO], TEST, drop=1).status
    assert wrong.any()
    assert "stable" not in np.array(status)[wrong]


def ranges(found):
    return np.array([point["range"] for point in found.points], float).T


def without_each_row(estimator, x, y, weights=None):
    given = [{} if weights is None else {"sample_weight": np.delete(weights, row)} for row in range(len(y))]
    return [clone(estimator).fit(np.delete(x, row, 0), np.delete(y, row), **given[row]) for row in range(len(y))]


def test_sgd_divides_by_the_number_of_rows_whatever_they_weigh():
    y, weights = X[:, 0] ** 2, np.where(np.arange(25) == 3, 20.0, 1)
    fitted = SGDRegressor(alpha=1, random_state=0).fit(X, y, sample_weight=weights)
    low, high = ranges(audit(fitted, X, y, TEST[:4], sample_weight=weights, drop=1, tolerance=1e-3))
    values = np.array([each.predict(TEST[:4]) for each in without_each_row(Ridge(24), X, y, weights)])
    assert ((low - 1e-9 <= values) & (values <= high + 1e-9)).all()


@slow
@pytest.mark.parametrize(
    "options",
    [
        {"threshold": 0.7},
        {"threshold": 0.7, "pos_label": "versicolor"},
        {"threshold": -0.5, "response_method": "decision_function"},
    ],
)
def test_a_threshold_is_that_of_the_estimator(options):
    model, x, y = FixedThresholdClassifier(LogisticRegression(tol=1e-10), **options), X[TWO], Y[TWO]
    own = model.fit(x, y).predict(TEST)
    moved = np.any([each.predict(TEST) != own for each in without_each_row(model, x, y)], axis=0)
    assert moved.any()
    assert audit(model, x, y, TEST, drop=1).status == ["fragile" if each else "stable" for each in moved]


@slow
@pytest.mark.parametrize("encoder", [OneHotEncoder(), OneHotEncoder(drop="first")])
def test_coefficients_by_name_and_rows_by_their_index(encoder):
    frame = pd.DataFrame({"u": X[:, 0], "site": ["c", *"ab" * 12], "v": X[:, 1]}, index=[f"r{i}" for i in range(25)])
    y, names = X[:, 0] + np.sin(np.arange(25) * 2.0), ["onehotencoder__site_b", "remainder__u", "remainder__v"]
    model = make_pipeline(make_column_transformer((encoder, ["site"]), remainder=StandardScaler()), Ridge())
    found = audit(model.fit(frame, y), frame, y, coefficients=names, drop=1)
    refits = [clone(model).fit(frame.drop(row), y[frame.index != row]) for row in frame.index]
    values = np.array([pd.Series(each[-1].coef_, each[0].get_feature_names_out())[names] for each in refits])
    low, high = ranges(found)
    assert ((low - 1e-9 <= values) & (values <= high + 1e-9)).all()
    assert found.status == ["stable" if len(set(signs)) == 1 else "fragile" for signs in np.sign(values.T)]
    assert list(found.to_frame().index) == names


@pytest.mark.parametrize("kernel", ["precomputed", lambda a, b: (a @ b.T + 1) ** 2])
@pytest.mark.parametrize("C", [0.1, 3])
def test_a_kernel_that_is_given_by_its_values(kernel, C):
    x, y = X[TWO], Y[TWO]
    rows, points = (x, TEST) if callable(kernel) else ((x @ x.T + 1) ** 2, (TEST @ x.T + 1) ** 2)
    model = SVC(kernel="poly", degree=2, gamma=1, coef0=1, C=C, tol=1e-9)
    moved = np.ptp([each.predict(TEST) == y[0] for each in without_each_row(model, x, y)] * np.ones(1), axis=0)
    found = audit(clone(model).set_params(kernel=kernel).fit(rows, y), rows, y, points, drop=1)
    # At the small C many intercepts are optimal, and a point that depends on the choice is undecided.
    wrong = [own for own, each in zip(found.status, moved, strict=True) if own != ("fragile" if each else "stable")]
    assert set(wrong) == ({"undecided"} if C < 1 else set())
    assert found.status == audit(model.fit(x, y), x, y, TEST, drop=1).status


@pytest.mark.parametrize(
    ("estimator", "options", "cause"),
    [
        (NuSVC(), {"drop": 1}, "ν forms"),
        (SVC(), {"drop": 1, "tolerance": 1}, "class is audited"),
        (SVC(gamma=1), {"alpha": (0.5, 2)}, "no alpha"),
        (SVC(kernel="poly"), {"gamma": (0.1, 2)}, "Gaussian"),
        (SVC(gamma=0.5), {"gamma": (2, 3)}, "fitted value, 0.5"),
        (RidgeClassifier(), {"C": (0.1, 2)}, "no C"),
        (SVC(), {"drop": 1, "coefficients": [0]}, "either X_test or coefficients"),
        (SVC(), {"drop": 1, "y_test": ["daisy"] * 19}, "y_test does not hold"),
        (SVC(), {"drop": 1, "groups": [1, 2]}, "one for each of the 25 rows"),
        (SVC(), {"lam": (0.002, 0.2)}, "differs between"),
        (LinearSVC(), {"drop": 4, "flip": 4}, "empty a class: 'versicolor'"),
        (SVC(), {"flip": np.ones(2)}, "whole number"),
    ],
)
def test_what_cannot_be_audited_is_refused_with_the_reason(estimator, options, cause):
    with pytest.raises(InputError, match=cause):
        audit(estimator.fit(X, Y), X, Y, TEST, **options)


@slow
def test_a_move_just_past_the_tolerance_is_not_lost_in_the_doubt_about_the_fitted_value():
    x, y = load_diabetes(return_X_y=True)
    x, y, held_out = scale(x), scale(y), np.arange(len(y)) % 4 == 3
    x, y, at = x[~held_out], y[~held_out], x[held_out][77:78]
    model = SVR(C=10, gamma=1 / (10 * x.var()), tol=1e-9).fit(x, y)
    found = audit(model, x, y, at, drop=1, tolerance=0.5)
    assert found.status == ["fragile"]
    rows = found.document["points"][0]["witness"]["drop"]
    move = clone(model).fit(np.delete(x, rows, 0), np.delete(y, rows)).predict(at) - model.predict(at)
    assert 0.5 < abs(move.item()) < 0.502


def test_several_right_answers_go_by_their_names():
    y, answers = (pd.DataFrame({"p": x[:, 0], "q": x[:, 1] + 5}) for x in (X, TEST))
    model = Ridge().fit(X, y)

    def guaranteed(y_test):
        found = audit(model, X, y, TEST, drop=1, tolerance=1, y_test=y_test)
        return float(found.document["guaranteed"]["mean_squared_error"])

    assert guaranteed(answers[["q", "p"]]) == guaranteed(answers.to_numpy()) < 0.1
    for wrong, cause in ((answers.to_numpy().T, "for each of the"), (answers.rename(columns={"q": "r"}), "no column")):
        with pytest.raises(InputError, match=cause):
            guaranteed(wrong)


@pytest.mark.parametrize("kernel", ["precomputed", lambda left, right: left @ right.T])
def test_a_weight_of_zero_is_refused_where_libsvm_loses_track_of_the_rows(kernel):
    x, weights = X @ X.T if kernel == "precomputed" else X, np.arange(len(X)) % 4 / 2
    model = SVC(kernel=kernel).fit(x, TWO, sample_weight=weights)
    with pytest.raises(InputError, match="a weight of 0"):
        audit(model, x, TWO, x, sample_weight=weights, drop=1)


def test_the_threshold_of_the_first_class_is_named_with_its_sign():
    model = FixedThresholdClassifier(LogisticRegression(), threshold=0.2, pos_label=False).fit(X, TWO)
    assert "minus the logit of the probability 0.2" in str(audit(model, X, TWO, TEST, drop=1))
