"""Each convention is held against scikit-learn's own tight fit: with a wrong one, at most 2 digits would agree."""

from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from sklearn.base import clone, is_classifier
from sklearn.linear_model import LogisticRegression, LogisticRegressionCV, Ridge, SGDClassifier, SGDRegressor
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC, SVR, LinearSVC, LinearSVR, NuSVC

from verify import InputError
from verify.sklearn import grade, problem_of

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning", "ignore::FutureWarning")

DRAW = np.random.default_rng(0)
X = DRAW.normal(size=(24, 3)) * [1, 2, 0.5] + 0.5
TARGETS = X @ [1, -0.5, 0.3] + DRAW.normal(size=24) + 1
LABELS = np.where(TARGETS > 0.7, "spam", "ham")
WEIGHTS = np.where(np.arange(24) % 6, DRAW.uniform(0.2, 3, size=24), 0)
TIGHT = {"C": 0.7, "tol": 1e-11, "max_iter": 10**6}
LIBLINEAR = {**TIGHT, "random_state": 0}
SGD = {"alpha": 0.3, "tol": None, "max_iter": 20_000, "random_state": 0, "learning_rate": "optimal"}
ESTIMATORS = {
    "logistic": (LogisticRegression(solver="newton-cholesky", fit_intercept=False, **TIGHT), 8),
    "logistic, free intercept": (LogisticRegression(solver="newton-cholesky", **TIGHT), 8),
    "logistic, liblinear": (LogisticRegression(solver="liblinear", intercept_scaling=3, **LIBLINEAR), 6),
    "LinearSVC": (LinearSVC(loss="hinge", fit_intercept=False, **LIBLINEAR), 8),
    "LinearSVC, intercept": (LinearSVC(loss="hinge", intercept_scaling=2, **LIBLINEAR), 8),
    "LinearSVR": (LinearSVR(epsilon=0.2, **LIBLINEAR), 8),
    "SVC": (SVC(**TIGHT), 5),
    "SVC, linear": (SVC(kernel="linear", **TIGHT), 4),
    "SVR": (SVR(**TIGHT), 5),
    "SVR, auto": (SVR(gamma="auto", epsilon=0, **TIGHT), 5),
    "SVR, given gamma": (SVR(gamma=0.3, **TIGHT), 5),
    "SGDClassifier": (SGDClassifier("log_loss", fit_intercept=False, **SGD), 3.5),
    "SGDRegressor": (SGDRegressor("huber", epsilon=0.8, fit_intercept=False, **SGD), 3.5),
}
CLASSIFIERS = [name for name, (estimator, _) in ESTIMATORS.items() if is_classifier(estimator)]


def fitted(estimator, x=X, weights=None):
    y = LABELS if is_classifier(estimator) else TARGETS
    return clone(estimator).fit(x, y, **({} if weights is None else {"sample_weight": weights})), x, y, weights


@pytest.mark.parametrize("weights", [None, WEIGHTS], ids=["unweighted", "weighted"])
@pytest.mark.parametrize("name", ESTIMATORS)
def test_a_tight_fit_solves_the_translated_problem(name, weights):
    estimator, digits = ESTIMATORS[name]
    assert grade(*fitted(estimator, weights=weights)).digits >= digits


@pytest.mark.parametrize("class_weight", ["balanced", {"ham": 2.5}], ids=["balanced", "given"])
@pytest.mark.parametrize("name", CLASSIFIERS)
def test_class_weights_on_top_of_sample_weights(name, class_weight):
    estimator, digits = ESTIMATORS[name]
    assert grade(*fitted(clone(estimator).set_params(class_weight=class_weight), weights=WEIGHTS)).digits >= digits


@pytest.mark.parametrize("name", ["logistic", "SVC", "SVR"])
def test_a_grade_falls_when_the_weights_of_the_fit_are_left_out(name):
    assert grade(*fitted(ESTIMATORS[name][0], weights=WEIGHTS)[:3]).digits < 1.5


def test_the_problem_in_closed_form():
    x, y, weights = [[0, 2], [4, 2], [0, 4]], [7, 3, 7], [1, 2, 4]
    estimator = SVC(C=0.25, class_weight={3: 1.5}).fit(x, y, weights)
    problem = problem_of(estimator, x, y, weights)
    assert (problem.lam, problem.measure.y) == (Fraction(1, 4), (1, -1, 1))
    assert problem.measure.weights == (Fraction(1, 8), Fraction(3, 8), Fraction(1, 2))
    assert float(problem.kernel.rates[0]) == pytest.approx(3 / 16, rel=1e-15)
    assert problem.offset == estimator.intercept_[0]


def test_constant_features_under_gamma_scale():
    assert grade(*fitted(SVR(**TIGHT), np.zeros((24, 2)))).digits > 5


@pytest.mark.parametrize(
    ("name", "note"),
    [("SVC", "held fixed as an offset"), ("SVR", "held fixed as an offset"), ("LinearSVR", "a further feature")],
)
def test_the_result_says_what_became_of_the_intercept(name, note):
    estimator, x, y, _ = fitted(ESTIMATORS[name][0])
    assert note in str(grade(estimator, x, y, digits=4))
    assert grade(*fitted(ESTIMATORS["logistic"][0])).notes == ()


@pytest.mark.parametrize("form", [csr_array, np.float32, lambda x: pd.DataFrame(x, columns=list("abc"))])
@pytest.mark.parametrize("name", ["SVC", "LinearSVR"])
def test_data_in_other_forms(name, form):
    estimator, digits = ESTIMATORS[name]
    assert grade(*fitted(estimator, form(X), pd.Series(WEIGHTS, index=range(24, 0, -1)))).digits >= digits


@pytest.mark.parametrize(
    ("estimator", "reason"),
    [
        (LinearSVC(), "loss='squared_hinge' is not Lipschitz.*loss='hinge' is inside"),
        (LinearSVR(loss="squared_epsilon_insensitive"), "not Lipschitz"),
        (SGDRegressor(), "not Lipschitz"),
        (SGDClassifier("modified_huber"), "none of this package's losses"),
        (SGDClassifier(penalty="l1"), "needs the squared norm"),
        (SGDClassifier(penalty="elasticnet"), "L1 penalty"),
        (SGDClassifier(penalty=None), "no penalty"),
        (SGDClassifier(early_stopping=True, validation_fraction=0.3), "early_stopping"),
        (LogisticRegression(l1_ratio=0.5, solver="saga"), "L1 penalty"),
        (LogisticRegression(C=np.inf), "no penalty"),
        (LinearSVC(multi_class="crammer_singer"), "one function for each class"),
        (SVC(kernel="poly"), "unbounded"),
        (SVC(kernel="sigmoid"), "not positive semidefinite"),
        (SVR(kernel=lambda a, b: a @ b.T), "rounded values"),
        (SVC(kernel=lambda a, b: a @ b.T), "rounded values"),
        (NuSVC(), "NuSVC: its problem is not known"),
        (Ridge(), "not known"),
        (LogisticRegressionCV(Cs=1, cv=2), "not known"),
        (make_pipeline(SVC()), "give the final estimator"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_has_no_translation_is_refused_with_the_reason(estimator, reason):
    with pytest.raises(InputError, match=reason):
        grade(*fitted(estimator))


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"estimator": SVC()}, "not fitted"),
        ({"estimator": SVC().fit(X, np.arange(24) % 3)}, "3 classes"),
        ({"X": X[:, :2]}, "2 features, but it was fitted on 3"),
        ({"X": X[1:], "y": LABELS[1:]}, "23 rows, but it was fitted on 24"),
        ({"X": X * np.nan}, "NaN"),
        ({"y": TARGETS > 0}, "does not hold the two classes"),
        ({"sample_weight": [1, 2]}, "2 values, but X has 24 rows"),
        ({"sample_weight": -WEIGHTS}, "none may be negative"),
        ({"sample_weight": ["heavy"] * 24}, "sample_weight"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_data_that_are_not_those_of_the_fit_are_refused(changes, reason):
    with pytest.raises(InputError, match=reason):
        problem_of(**{"estimator": SVC().fit(X, LABELS), "X": X, "y": LABELS, **changes})


def test_columns_in_another_order_are_refused():
    estimator, frame, y, _ = fitted(SVC(), pd.DataFrame(X, columns=list("abc")))
    with pytest.raises(InputError, match="feature names"):
        problem_of(estimator, frame[list("bac")], y)
