"""An audit against every real `clone(model).fit` of its neighbourhood, on small and awkward data."""

from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from sklearn import preprocessing as pre
from sklearn.base import clone, is_classifier
from sklearn.compose import make_column_selector
from sklearn.compose import make_column_transformer as columns
from sklearn.decomposition import NMF, PCA
from sklearn.feature_selection import SelectKBest, VarianceThreshold
from sklearn.frozen import FrozenEstimator
from sklearn.impute import KNNImputer, SimpleImputer
from sklearn.kernel_approximation import Nystroem
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge, RidgeClassifier
from sklearn.multiclass import OneVsOneClassifier, OneVsRestClassifier
from sklearn.pipeline import make_pipeline, make_union
from sklearn.svm import SVC, SVR, LinearSVC

from verify.sklearn import audit

pytestmark = pytest.mark.filterwarnings("ignore")
TIGHT = {"tol": 1e-10, "max_iter": 10**6}
LOGISTIC = LogisticRegression(solver="newton-cholesky", tol=1e-12, max_iter=1000)
NUMBERS = ["u", "v", "constant"]


def on_numbers(*steps):
    return [columns(("passthrough", NUMBERS)), *steps]


def beside_numbers(encoder):
    return columns((encoder, ["site"]), (pre.StandardScaler(), NUMBERS), sparse_threshold=0)


STEPS = {
    "none": on_numbers(),
    "standard": on_numbers(pre.StandardScaler()),
    "uncentred, in place": on_numbers(pre.StandardScaler(with_mean=False, copy=False)),
    "min-max": on_numbers(pre.MinMaxScaler()),
    "min-max from 1": on_numbers(pre.MinMaxScaler((1, 2))),
    "min-max from -1": on_numbers(pre.MinMaxScaler((-1, 1), clip=True)),
    "max-abs": on_numbers(pre.MaxAbsScaler()),
    "robust": on_numbers(pre.RobustScaler()),
    "robust, wide": on_numbers(pre.RobustScaler(with_centering=False, quantile_range=(10, 95))),
    "a scaler for each": [
        columns((pre.RobustScaler(), ["v"]), (pre.MinMaxScaler(), ["constant"]), ("passthrough", ["u"]))
    ],
    "union": on_numbers(make_union(pre.StandardScaler(), pre.Normalizer())),
    "squares, then scaled": on_numbers(pre.PolynomialFeatures(include_bias=False), pre.StandardScaler()),
    "scaled, then normalized": on_numbers(pre.StandardScaler(), pre.Normalizer()),
    "frozen": on_numbers(FrozenEstimator(pre.StandardScaler().fit([[0, 0, 0], [1, 4, 2]]))),
    "function of all rows": on_numbers(FrozenEstimator(pre.FunctionTransformer(lambda x: x - x.mean(0)))),
    "idle imputer": on_numbers(SimpleImputer(), pre.StandardScaler()),
    "imputer": [columns((make_pipeline(SimpleImputer(add_indicator=True), pre.StandardScaler()), ["u", "gaps"]))],
    "neighbours": [columns((KNNImputer(n_neighbors=2), ["u", "gaps"]))],
    "one-hot": [beside_numbers(pre.OneHotEncoder(handle_unknown="ignore"))],
    "one-hot, then scaled": [
        columns((pre.OneHotEncoder(handle_unknown="ignore"), ["site"]), ("passthrough", ["u"]), sparse_threshold=0),
        pre.StandardScaler(),
    ],
    "one-hot less one": [beside_numbers(pre.OneHotEncoder(drop="first", handle_unknown="ignore"))],
    "ordinal": [beside_numbers(pre.OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1))],
    "pca": on_numbers(pre.StandardScaler(), PCA(2)),
    "nmf": on_numbers(pre.FunctionTransformer(np.abs), NMF(2, init="random", max_iter=9, random_state=0)),
    "nystroem": on_numbers(Nystroem(gamma=0.2, n_components=4, random_state=0)),
    "splines": on_numbers(VarianceThreshold(), pre.SplineTransformer(n_knots=2, degree=2)),
    "selection": on_numbers(VarianceThreshold(), SelectKBest(k=1)),
}
# Each with its number of classes.
ESTIMATORS = [
    (SVC(**TIGHT), 2),
    (LOGISTIC, 2),
    (Ridge(), 0),
    (SVC(class_weight="balanced", gamma=0.3, **TIGHT), 2),
    (clone(LOGISTIC).set_params(class_weight="balanced", fit_intercept=False), 2),
    (SVR(**TIGHT), 0),
    (LinearSVC(class_weight={"a": 2}, intercept_scaling=2, **TIGHT), 2),
    (SVC(class_weight="balanced", **TIGHT), 3),
    (KernelRidge(kernel="rbf", gamma=0.2), 0),
    (OneVsRestClassifier(clone(LOGISTIC).set_params(class_weight="balanced")), 3),
    (SVC(kernel="poly", degree=2, coef0=1, **TIGHT), 2),
    (RidgeClassifier(class_weight="balanced"), 3),
    (SVC(kernel="linear", break_ties=True, **TIGHT), 3),
    (OneVsOneClassifier(RidgeClassifier(class_weight="balanced")), 3),
    (LinearSVC(class_weight="balanced", **TIGHT), 3),
    (LinearRegression(), 0),
    (SVC(gamma="auto", **TIGHT), 2),
]
CHANGES = [{"drop": 1}, {"drop": 1}, {"drop": 2}, {"flip": 1}, {"drop": 1, "groups": [0, 1, 2, 3, 4, 5] * 2}]


def table(draw, rows, classes):
    """With an outlier, a constant column, gaps, and a category of one row."""
    labels = np.arange(rows) % (classes or 2)
    u, v, gaps = draw.normal(size=(3, rows)).round(2) + labels * [[1.5], [0], [1]]
    v[draw.integers(rows)], gaps[draw.choice(rows, 2)] = 12, np.nan
    site = draw.permutation(["east", *np.resize(["north", "south"], rows - 1)])
    frame = pd.DataFrame({"u": u, "v": v, "constant": 0.3, "gaps": gaps, "site": site})
    return frame, np.array(list("abc"))[labels] if classes else (u + draw.normal(size=rows)).round(2)


def members(y, drop=0, flip=0, groups=None):
    """The rows that go, and the labels, of each problem."""
    groups = np.arange(len(y)) if groups is None else np.array(groups)
    for gone in (each for size in range(1, drop + 1) for each in combinations(set(groups), size)):
        yield np.flatnonzero(np.isin(groups, gone)), y
    for row, label in product(range(len(y) * flip), set(y)):
        if label != y[row]:
            yield [], np.where(np.arange(len(y)) == row, label, y)


def check(seed):
    """Returns the statuses."""
    draw = np.random.default_rng(seed)
    steps, (estimator, classes) = [*STEPS.values()][seed % len(STEPS)], ESTIMATORS[seed % len(ESTIMATORS)]
    change = CHANGES[draw.integers(len(CHANGES))]
    change = change if classes or "flip" not in change else {"drop": 1}
    (x, y), at = table(draw, 12, classes), table(draw, 6, classes)[0]
    if isinstance(estimator, LinearRegression):
        x["constant"], at["constant"] = draw.normal(size=12), draw.normal(size=6)
    weights = draw.integers(1, 4, 12) / 2 if seed % 4 == 3 and not hasattr(estimator, "estimator") else None
    model = make_pipeline(*steps, estimator)

    def fitted(gone, labels):
        kept = np.delete(np.arange(12), gone)
        given = {} if weights is None else {f"{model.steps[-1][0]}__sample_weight": weights[kept]}
        return clone(model).fit(x.iloc[kept], labels[kept], **given)

    def values(fit):
        return fit.decision_function(at) if classes else fit.predict(at)

    def moved(fit):
        return fit.predict(at) != own.predict(at) if is_classifier(own) else abs(values(fit) - values(own)) > 0.4

    own = fitted([], y)
    found = audit(own, x, y, at, sample_weight=weights, tolerance=None if classes else 0.4, budget=3000, **change)
    low, high = np.array([point["range"] for point in found.points], float).T
    stable = np.array(found.status) == "stable"
    for gone, labels in members(y, **change):
        refit = fitted(gone, labels)
        assert not moved(refit)[stable].any()
        if classes < 3:
            # LIBSVM keeps its kernel in float32.
            slack = (1e-4 if hasattr(estimator, "cache_size") else 1e-6) * np.maximum(1, abs(values(refit)))
            assert ((low - slack <= values(refit)) & (values(refit) <= high + slack)).all()
    for i, witness in enumerate(point.get("witness") for point in found.points):
        if witness:
            labels = y.copy()
            labels[witness["flip"]] = witness.get("labels", np.where(y == "a", "b", "a")[witness["flip"]])
            assert moved(fitted(witness["drop"], labels))[i]
    return found.status


@pytest.mark.parametrize(
    ("steps", "estimator", "refitted"),
    [
        *((name, SVC(), False) for name in ("a scaler for each", "union", "frozen", "idle imputer")),
        *((name, SVC(), True) for name in ("scaled, then normalized", "function of all rows", "imputer", "one-hot")),
        ("one-hot, then scaled", Ridge(), False),
        ("one-hot less one", Ridge(), True),
    ],
)
def test_steps_are_fitted_again_only_where_they_have_no_closed_form(steps, estimator, refitted, monkeypatch):
    monkeypatch.setattr("verify.sklearn.auditing.audit_model", lambda model, *_, **__: model)
    x, y = table(np.random.default_rng(0), 12, 2 * is_classifier(estimator))
    assert audit(clone(make_pipeline(*STEPS[steps], estimator)).fit(x, y), x, y, x, drop=1).refitted == refitted


@pytest.mark.slow
@pytest.mark.parametrize("seed", [*range(len(STEPS)), 50])
def test_every_refit_lies_in_the_range_and_every_witness_replays(seed):
    assert set(check(seed)) != {"undecided"}


@pytest.mark.parametrize(
    "taken", [make_column_selector("u"), [0], [True, False, False], [-3], slice("u", "v"), slice(0, 1)]
)
@pytest.mark.parametrize("order", [["u", "w", "v"], ["id", "w", "v", "u"]])
def test_the_columns_of_the_points_go_by_their_names_as_in_the_pipeline(taken, order):
    draw = np.random.default_rng(0)
    x, at = (pd.DataFrame(draw.normal(size=(rows, 3)), columns=list("uvw")) for rows in (8, 3))
    model = make_pipeline(columns((pre.StandardScaler(), taken), remainder="passthrough"), Ridge())
    y, at = x @ [1, 2, -3], at.assign(id=9.0)[order]
    found = audit(model.fit(x, y), x, y, at, drop=1, tolerance=9)
    refits = np.array([clone(model).fit(x.drop(i), y.drop(i)).predict(at) for i in x.index])
    low, high = np.array([point["range"] for point in found.points], float).T
    assert ((low <= refits) & (refits <= high)).all()
    assert not found.document["proof"]["model"]["refitted"]


def test_a_column_that_the_pipeline_drops_may_be_missing_at_the_points():
    x = pd.DataFrame(np.random.default_rng(0).normal(size=(8, 3)), columns=["id", "u", "v"])
    model, at = make_pipeline(columns((pre.StandardScaler(), [1, 2])), Ridge()).fit(x, x.u), x[["v", "u"]]
    found = audit(model, x, x.u, at, drop=1, tolerance=9)
    assert np.allclose(found.to_frame().value, model.predict(at))
