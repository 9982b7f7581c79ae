import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.utils.estimator_checks import parametrize_with_checks

from tests.support import GAUSSIAN, gram, newton_coefficients
from verify import InputError
from verify.sklearn import CertifiedClassifier, CertifiedRegressor, grade

X, Y = [[0.0], [0.75], [2.0]], [1.0, -3.0, 0.25]


@parametrize_with_checks([CertifiedClassifier(digits=12), CertifiedRegressor(digits=12)])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_a_pickled_regressor_predicts_the_minimizer_and_carries_its_radius():
    fitted = pickle.loads(pickle.dumps(CertifiedRegressor(kernel=GAUSSIAN, lam="0.2", digits=30).fit(X, Y)))
    expected = gram(GAUSSIAN, [[0.5], [-4]], X) * newton_coefficients("huber:alpha=1", GAUSSIAN, X, Y, "0.2")
    assert fitted.predict([[0.5], [-4]]).tolist() == list(map(float, expected))
    assert 0 < fitted.radius_ < 1e-30
    assert grade(fitted, X, Y).digits > 15


def test_a_linear_classifier_takes_frames_and_predicts_far_outside_its_data():
    draw = np.random.default_rng(0)
    frame = pd.DataFrame(draw.normal(size=(30, 2)), columns=["a", "b"])
    labels = pd.Series(np.where(frame["a"] + draw.normal(size=30) > 0, "yes", "no"))
    ours = CertifiedClassifier(kernel="linear", lam="1/60").fit(frame, labels)
    theirs = LogisticRegression(fit_intercept=False, solver="newton-cholesky", tol=1e-14).fit(frame, labels)
    assert list(ours.feature_names_in_) == ["a", "b"]
    assert np.allclose(ours.decision_function(frame * 1e6), theirs.decision_function(frame * 1e6), rtol=1e-10)
    assert np.allclose(ours.predict_proba(frame), theirs.predict_proba(frame), rtol=1e-10)
    assert list(ours.predict(frame)) == list(theirs.predict(frame))
    with pytest.raises(ValueError, match="feature names"):
        ours.predict(frame[["b", "a"]])


def test_the_hinge_has_no_probabilities_and_a_table_no_further_inputs():
    fitted = CertifiedClassifier("hinge", kernel={"name": "table", "matrix": [[1, 0], [0, 1]]}).fit([[0], [1]], [3, 5])
    assert fitted.decision_function([[0], [1]]).tolist() == [-1, 1]
    assert not hasattr(fitted, "predict_proba")
    with pytest.raises(InputError, match="table's inputs"):
        fitted.predict([[-1]])


@pytest.mark.parametrize("estimator", [CertifiedClassifier("huber:alpha=1"), CertifiedRegressor("hinge")])
def test_a_loss_of_the_other_kind_is_refused(estimator):
    with pytest.raises(InputError, match="is not a loss for"):
        estimator.fit(X, [1, -1, 1])
