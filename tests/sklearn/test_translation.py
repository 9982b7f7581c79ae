"""Each convention is held against scikit-learn's own tight fit: with a wrong one, at most 2 digits would agree."""

from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from sklearn import linear_model as linear
from sklearn.base import clone, is_classifier
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import RandomForestRegressor
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LogisticRegression, Ridge, SGDClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import TargetEncoder
from sklearn.svm import SVC, SVR, LinearSVC

from tests.sklearn.fits import ESTIMATORS, LABELS, QUIET, TARGETS, TIGHT, VERSION, WEIGHTS, X, fitted
from verify import InputError
from verify.sklearn import grade, problem_of

pytestmark = QUIET
SINCE_1_8 = pytest.mark.skipif(VERSION < (1, 8), reason="new in scikit-learn 1.8")
CLASSIFIERS = [name for name, (estimator, _) in ESTIMATORS.items() if is_classifier(estimator)]


@pytest.mark.parametrize("weights", [None, WEIGHTS], ids=["unweighted", "weighted"])
@pytest.mark.parametrize("name", ESTIMATORS)
def test_a_tight_fit_solves_the_translated_problem(name, weights):
    estimator, digits = ESTIMATORS[name]
    assert grade(*fitted(estimator, weights=weights)).digits >= digits


@pytest.mark.slow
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
    problem = problem_of(estimator, x, y, weights, intercept="fixed")
    assert (problem.lam, problem.measure.y) == (Fraction(1, 4), (1, -1, 1))
    assert problem.measure.weights == (Fraction(1, 8), Fraction(3, 8), Fraction(1, 2))
    assert float(problem.kernel.rates[0]) == pytest.approx(3 / 16, rel=1e-15)
    assert (problem.offset, problem.intercept, problem.C) == (estimator.intercept_[0], False, None)
    free = problem_of(estimator, x, y, weights)
    assert free == problem.replace(offset=0, intercept=True)
    assert (free.C, free.total_weight) == (Fraction(1, 4), 8)


def test_liblinears_intercept_is_in_the_kernel():
    estimator, x, y, _ = fitted(LinearSVC(intercept_scaling=2))
    true, reach = problem_of(estimator, x, y), abs(X[:, 0]).max()
    assert problem_of(estimator, x, y, intercept="fixed").space.box[0] == (-reach, reach)
    assert (true.kernel.constant, true.space.dimension, true.intercept) == (4, 3, False)
    assert "a further feature of value 2" in str(grade(estimator, x, y, digits=1))


def test_an_intercept_that_was_never_fitted_is_wrong():
    estimator, x, y, _ = fitted(ESTIMATORS["logistic"][0])
    found = grade(estimator.set_params(fit_intercept=True), x, y)
    assert found.digits < 2
    assert found.mistake.startswith("intercept left out")


def test_any_intercept_of_a_long_interval_is_right():
    """No row is at the margin, so the mean hinge is level from about b = −1 to 1."""
    x, y = [[0], [1], [2], [3]], [0, 0, 1, 1]
    estimator = SVC(C=0.01, tol=1e-12).fit(x, y)
    for shift, right in ((0.5, True), (-0.5, True), (1.1, False)):
        estimator._intercept_ = np.array([shift])
        found = grade(estimator, x, y)
        assert found.digits > 7 if right else found.digits < 1
        assert "is optimal, and the nearest is taken" in found.notes[0]


@pytest.mark.parametrize("name", ["NuSVC", "NuSVR"])
def test_nu_is_said_not_to_be_graded(name):
    assert "ν itself is not graded" in grade(*fitted(ESTIMATORS[name][0])).notes[-1]
    assert grade(*fitted(clone(ESTIMATORS[name][0]).set_params(max_iter=3))).digits < 2


def test_a_precomputed_kernel_reports_its_shift():
    found = grade(*fitted(SVC(kernel="precomputed", **TIGHT), X @ X.T))
    assert found.digits > 4
    assert "shift" in found.notes[0]


def test_a_callable_kernel_on_texts():
    def shared_letters(left, right):
        return np.array([[len(set(a) & set(b)) for b in right] for a in left], dtype=float)

    words, y = ["spam", "ham", "eggs", "bacon", "beans", "toast"], [1, 1, 0, 1, 0, 0]
    assert grade(SVC(kernel=shared_letters, **TIGHT).fit(words, y), words, y).digits > 5


def test_constant_features_under_gamma_scale():
    assert grade(*fitted(SVR(**TIGHT), np.zeros((24, 2)))).digits > 5


@pytest.mark.parametrize("form", [csr_array, np.float32, lambda x: pd.DataFrame(x, columns=list("abc"))])
@pytest.mark.parametrize("name", ["SVC", "LinearSVR"])
def test_data_in_other_forms(name, form):
    estimator, digits = ESTIMATORS[name]
    assert grade(*fitted(estimator, form(X), pd.Series(WEIGHTS, index=range(24, 0, -1)))).digits >= digits


@pytest.mark.parametrize(
    ("estimator", "reason"),
    [
        (SGDClassifier("perceptron"), "least at f = 0"),
        (SGDClassifier(penalty="l1"), "needs the squared norm"),
        (SGDClassifier(penalty="elasticnet"), "L1 penalty"),
        (SGDClassifier(penalty=None), "no penalty"),
        (SGDClassifier(early_stopping=True, validation_fraction=0.3), "early_stopping"),
        pytest.param(LogisticRegression(l1_ratio=0.5, solver="saga"), "L1 penalty", marks=SINCE_1_8),
        (LogisticRegression(C=np.inf), "no penalty"),
        (LinearSVC(multi_class="crammer_singer"), "one function for each class"),
        (SVC(kernel="poly", coef0=-1), "not positive semidefinite"),
        (SVC(kernel="sigmoid"), "not positive semidefinite"),
        (KernelRidge(kernel="sigmoid"), "not positive semidefinite"),
        (SVR(kernel=lambda a, b: np.tanh(a @ b.T)), "eigenvalue"),
        (Ridge(positive=True), "constrains"),
        (Ridge(alpha=0), "no penalty"),
        (linear.Lasso(), "L1 penalty"),
        (linear.LogisticRegressionCV(cv=2, refit=False), "average over the folds"),
        (RandomForestRegressor(1), "RandomForestRegressor: its problem is not known"),
        (GridSearchCV(Ridge(), {"alpha": [1]}, refit=False), "refit=False"),
        (make_pipeline(TargetEncoder(), Ridge()), "TargetEncoder gave the fit other features.*random_state"),
        (CalibratedClassifierCV(SVC(), cv=2), r"clone\(model.estimator\)"),
        (TransformedTargetRegressor(Ridge()), "model.regressor_"),
        pytest.param(SGDClassifier(learning_rate="pa1"), "passive-aggressive", marks=SINCE_1_8),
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
        ({"estimator": SVC().fit(X, np.arange(24) % 3), "y": np.arange(24) % 3}, "3 classes it solves 3 problems"),
        ({"part": 1}, "choose one from 0 to 0"),
        ({"intercept": True}, "give 'free' or 'fixed'"),
        ({"y": LABELS[1:]}, "23 values, but X has 24 rows"),
        ({"X": X[:, :2]}, "2 features, but SVC is expecting 3"),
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
