"""Many classes, many targets, pipelines and searches."""

import numpy as np
import pytest
from sklearn.base import clone, is_classifier
from sklearn.datasets import load_diabetes, load_iris
from sklearn.decomposition import PCA
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression, LogisticRegressionCV, Ridge, RidgeCV
from sklearn.model_selection import GridSearchCV, RandomizedSearchCV
from sklearn.multiclass import OneVsOneClassifier, OneVsRestClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler, scale
from sklearn.svm import SVC

from tests.sklearn.fits import CLOSE, ESTIMATORS, NEWTON, QUIET, TARGETS, TIGHT, VERSION, WEIGHTS, X, fitted
from verify import InputError, minimize
from verify.sklearn import CertifiedClassifier, grade, problem_of

pytestmark = QUIET
CLASSES = np.array(list("dcba"))[np.digitize(TARGETS, np.quantile(TARGETS, [0.2, 0.5, 0.8]))]
MANY = {name: ESTIMATORS[name] for name in ("SVC", "NuSVC", "LinearSVC, default", "SGDClassifier", "RidgeClassifier")}
if VERSION < (1, 8):
    MANY["logistic, liblinear"] = ESTIMATORS["logistic, liblinear"]
    MANY["logistic, ovr"] = LogisticRegression(multi_class="ovr", **NEWTON), 8
    MANY["LogisticRegressionCV, ovr"] = LogisticRegressionCV(Cs=[0.1, 1, 9], cv=2, multi_class="ovr", **NEWTON), 8


@pytest.mark.slow
@pytest.mark.parametrize("class_weight", ["balanced", {"b": 2.5, "d": 0.5}], ids=["balanced", "given"])
@pytest.mark.parametrize("name", MANY)
def test_four_classes_with_weights(name, class_weight):
    estimator, digits = MANY[name]
    estimator = clone(estimator).set_params(class_weight=class_weight)
    assert grade(*fitted(estimator, weights=WEIGHTS + 0.5, y=CLASSES)).digits >= digits - 0.5


@pytest.mark.slow
@pytest.mark.parametrize(
    ("estimator", "count"),
    [
        (SVC(**TIGHT), 6),
        (SVC(kernel="precomputed", **TIGHT), 6),
        (OneVsOneClassifier(SVC(kernel="precomputed", **TIGHT)), 6),
        (OneVsOneClassifier(make_pipeline(StandardScaler(), SVC(**TIGHT))), 6),
        (make_pipeline(PCA(2), "passthrough", OneVsRestClassifier(LogisticRegression(**NEWTON))), 4),
        (CertifiedClassifier("hinge", C=2, fit_intercept=True, digits=10), 4),
    ],
)
def test_each_problem_of_many_classes_is_graded(estimator, count):
    found = grade(*fitted(estimator, X @ X.T if "precomputed" in repr(estimator) else X, y=CLASSES), digits=8)
    assert found.digits >= 4
    assert f"worst of {count} problems" in found.notes[0]


def test_a_mistake_is_sought_in_a_member_that_saw_some_of_the_rows():
    assert "stopped early" in grade(*fitted(OneVsOneClassifier(LogisticRegression(max_iter=2)), y=CLASSES)).mistake


def test_the_worst_problem_sets_the_grade_and_names_its_row():
    estimator = SVC(**TIGHT).fit(X, CLASSES)
    estimator._intercept_[4] += 0.01
    found = grade(estimator, X, CLASSES)
    assert 1.9 <= found.digits <= 2.1
    assert "worst of 6 problems, that of class d against class b" in str(found.notes)
    assert CLASSES[found.worst] in "bd"
    assert len(problem_of(estimator, X, CLASSES, intercept="free", part=4).x) == np.isin(CLASSES, ["b", "d"]).sum()


def test_a_held_intercept_has_the_sign_of_its_pair():
    estimator = SVC(decision_function_shape="ovo", **TIGHT).fit(X, CLASSES)
    problem = problem_of(estimator, X, CLASSES, intercept="fixed", part=0)
    ours = np.array(minimize(problem, 8).predict(X), float) + float(problem.offset)
    assert ours == pytest.approx(-estimator.decision_function(X)[:, 0], abs=1e-5)


def test_multinomial_is_refused():
    with pytest.raises(InputError, match=r"multinomial.*OneVsRestClassifier"):
        grade(*fitted(LogisticRegression(), y=CLASSES))


@pytest.mark.parametrize("estimator", [Ridge(np.array([0.5, 9])), RidgeCV([1e-3, 1e3], alpha_per_target=True)])
def test_each_target_has_its_own_penalty(estimator):
    assert grade(*fitted(estimator, y=np.column_stack([TARGETS, (-1) ** np.arange(24)]))).digits > 10


def test_a_search_over_a_pipeline_of_texts():
    texts, y = ["good film", "bad film", "good plot", "bad bad plot", "so good", "so bad"], [1, 0, 1, 0, 1, 0]
    search = GridSearchCV(Pipeline([("words", TfidfVectorizer()), ("svc", SVC(**CLOSE))]), {"svc__C": [3, 9]}, cv=2)
    assert grade(search.fit(texts, y), texts, y).digits > 5
    assert search.best_params_["svc__C"] == problem_of(search, texts, y).C


def test_a_pipeline_refuses_other_columns():
    x, y = load_iris(return_X_y=True, as_frame=True)
    search = RandomizedSearchCV(make_pipeline(StandardScaler(), SVC()), {"svc__C": [1]}, n_iter=1, cv=2).fit(x, y)
    with pytest.raises(InputError, match="feature names"):
        grade(search, x[x.columns[::-1]], y)


@pytest.mark.slow
@pytest.mark.parametrize("name", ESTIMATORS)
def test_a_tight_fit_on_real_data(name):
    estimator = ESTIMATORS[name][0]
    x, y = (load_iris if is_classifier(estimator) else load_diabetes)(return_X_y=True)
    x, y = (scale(x), y) if is_classifier(estimator) else (scale(x)[:150], scale(y)[:150])
    if "logistic" in name.lower():
        estimator = OneVsRestClassifier(estimator)
    assert grade(*fitted(estimator, x, y=y), digits=14).digits >= (2.5 if "SGD" in name else 4)
