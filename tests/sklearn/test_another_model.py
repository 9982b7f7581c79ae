"""Ways in which a grade could be about another model than the user's."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.compose import make_column_transformer
from sklearn.decomposition import NMF, PCA
from sklearn.frozen import FrozenEstimator
from sklearn.kernel_approximation import RBFSampler
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC

from tests.sklearn.fits import QUIET, TARGETS, X, fitted
from verify import InputError, Problem
from verify.sklearn import grade

pytestmark = QUIET
ROUGH = {"svd_solver": "randomized", "n_oversamples": 1, "iterated_power": 0}


@pytest.mark.parametrize(
    "step",
    [PCA(1, random_state=0, **ROUGH), NMF(2, max_iter=5, random_state=0), RBFSampler(n_components=3), PCA(2)],
    ids=lambda step: type(step).__name__,
)
def test_the_features_are_those_that_the_fit_saw(step):
    assert grade(*fitted(make_pipeline(step, Ridge()), abs(X))).digits > 10


def test_features_that_cannot_be_brought_back_are_refused():
    with pytest.raises(InputError, match="random_state"):
        grade(*fitted(make_pipeline(PCA(1, **ROUGH), Ridge())))


@pytest.mark.parametrize("model", [make_pipeline(StandardScaler(copy=False), Ridge()), Ridge(50, copy_X=False)])
def test_what_works_in_place_leaves_the_rows_alone(model):
    model, x = fitted(model, X.copy())[0], X.copy()
    assert grade(model, x, TARGETS).digits > 10
    assert grade(model, x, TARGETS[::-1]).mistake
    assert (x == X).all()


def test_rows_that_the_fit_overwrote_are_refused():
    with pytest.raises(InputError, match="works in place"):
        grade(*fitted(make_pipeline(StandardScaler(copy=False), Ridge()), X.copy()))


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_a_frozen_model_on_a_frame_with_text(frame):
    x = frame({"u": X[:, 0], "site": list("abc") * 8})
    steps = make_column_transformer((OneHotEncoder(), ["site"]), remainder=StandardScaler())
    model = make_pipeline(steps, Ridge()).fit(x, TARGETS)
    assert grade(FrozenEstimator(model), x, frame({"y": TARGETS})["y"]).digits > 10


def test_a_shift_of_the_gram_matrix_limits_the_digits_or_is_refused():
    def graded(scale):
        features = (X * scale).astype("f4")
        return grade(*fitted(KernelRidge(kernel="precomputed"), (features @ features.T).astype(float)))

    assert 5 <= graded(0.1).vouched <= 9
    assert graded(0.1).digits >= graded(0.1).vouched - 1
    with pytest.raises(InputError, match="can move the fitted values"):
        graded(100)


def test_a_shift_that_is_asked_for_is_taken():
    matrix, setting = [[1, 1], [1, 1 - 1e-7]], {"loss": "hinge", "lam": 1e-6}
    with pytest.raises(InputError, match="precomputed:shift="):
        Problem(matrix, [1, -1], kernel="precomputed", **setting)
    assert Problem(matrix, [1, -1], kernel="precomputed:shift=1/4", **setting).kernel.shift == 0.25


def test_a_class_of_no_weight_is_named_as_the_user_names_it():
    x, y = [[0], [1], [4], [5], [8], [9]], np.array(list("aabbcc"))
    with pytest.raises(InputError, match="'b'"):
        grade(*fitted(SVC(kernel="linear"), x, (y != "b") * 1.0, y))
