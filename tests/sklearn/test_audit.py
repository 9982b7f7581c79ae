import json
import re
import warnings
from itertools import product

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_diabetes, load_iris
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LogisticRegression, Ridge, RidgeClassifier, RidgeClassifierCV, SGDClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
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
    table = compose(document).sections[1].blocks[0]
    assert re.fullmatch(r"v\w+: drop row \d+ gives class v\w+", table.rows[0].cells[0])
    assert not any("class" in str(row.cells[1:]) for row in table.rows)


@pytest.mark.parametrize(
    ("estimator", "line"),
    [
        (SVC(), r"gamma=0\.\d+"),
        (LinearSVC(class_weight="balanced"), "a dict for class_weight"),
        (make_pipeline(StandardScaler(), LinearSVC()), r"StandardScaler \(put FrozenEstimator\(step\)"),
        (make_pipeline(make_column_transformer((StandardScaler(), [0])), LinearSVC()), "StandardScaler"),
        (GridSearchCV(LinearSVC(), {"C": [1, 2]}, cv=2), "best_estimator_"),
        (RidgeClassifierCV(alphas=[2, 2]), r"RidgeClassifier\(alpha=2"),
        (SGDClassifier(class_weight={"virginica": 2}), "mean weight"),
    ],
)
def test_what_a_refit_would_change_is_refused_with_the_line_that_holds_it(estimator, line):
    with pytest.raises(InputError, match=line):
        audit(estimator.fit(X[TWO], Y[TWO]), X[TWO], Y[TWO], TEST, drop=1)


@pytest.mark.parametrize("loss", ["hinge", pytest.param("huber", marks=slow)])
def test_a_fit_that_predicts_otherwise_is_warned_of(loss):
    with warnings.catch_warnings(action="ignore"):
        fitted = SGDClassifier(loss, max_iter=1, random_state=1).fit(X[TWO], Y[TWO])
    with pytest.warns(UserWarning, match="own fit predicts otherwise"):
        audit(fitted, X[TWO], Y[TWO], TEST, drop=1)


@pytest.mark.parametrize(
    ("estimator", "options", "cause"),
    [
        (NuSVC(), {"drop": 1}, "ν forms"),
        (SVC(), {"flip": 1}, "classes in pairs"),
        (SVC(), {"drop": 1, "tolerance": 1}, "predicted class"),
        (SVC(gamma=1), {"alpha": (0.5, 2)}, "no alpha"),
        (SVC(kernel="poly"), {"gamma": (0.1, 2)}, "Gaussian"),
        (SVC(gamma=0.5), {"gamma": (2, 3)}, "fitted value, 0.5"),
        (RidgeClassifier(), {"C": (0.1, 2)}, "no C"),
        (LinearSVC(class_weight={"setosa": 20}), {"flip": 1}, "class_weight"),
        (OneVsRestClassifier(SVC(class_weight="balanced")), {"flip": 1}, "class_weight"),
        (LinearSVC(), {"drop": 4, "flip": 4}, "empty the class 'versicolor'"),
        (SVC(), {"flip": np.ones(2)}, "whole number"),
    ],
)
def test_what_cannot_be_audited_is_refused_with_the_reason(estimator, options, cause):
    with pytest.raises(InputError, match=cause):
        audit(estimator.fit(X, Y), X, Y, TEST, **options)
