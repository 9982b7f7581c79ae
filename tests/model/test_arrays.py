"""Data as NumPy, SciPy and pandas users hold them give the problem that plain lists give."""

import pickle
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import verify
from verify import InputError, Problem
from verify.testing.store import stored_reference

X, Y = [[0, 1], [2, 0], [3, 1]], [1, -1, 1]
FRAME = pd.DataFrame(X, columns=["u", "v"])
SWAPPED = FRAME[["v", "u"]]


def problem(x=X, y=Y, **others):
    return Problem(x, y, **{"loss": "logistic", "kernel": "gaussian:width=1", "lam": 1, **others})


@pytest.mark.parametrize(
    "x",
    [
        *(kind(np.array(X)) for kind in (sparse.csr_matrix, sparse.coo_array, sparse.dok_matrix, np.ma.array)),
        sparse.csr_matrix(X).todense(),
        *(FRAME.astype(kind) for kind in ("Int64", "Float32", "category", {"v": bool}, {"v": "boolean"})),
        [[np.array(cell) for cell in row] for row in X],
    ],
)
def test_features(x):
    assert problem(x) == problem()


WORDS = ["yes", "no", "yes"]


@pytest.mark.parametrize(
    "y",
    [
        *(kind(labels) for labels in (Y, WORDS, [True, False, True]) for kind in (np.array, pd.array, pd.Categorical)),
        *(kind(labels) for labels in (Y, WORDS) for kind in (pd.Series, pd.DataFrame, np.vstack, iter)),
        ["+", "-", "+"],
        ["+1", "-1", "1"],
    ],
)
def test_labels(y):
    assert problem(y=y) == problem()


def test_truth_values_are_numbers_in_data_but_not_in_parameters():
    made = problem(y=np.array([True, False, True]), weights=np.c_[[True, True, False]], loss="huber:alpha=1")
    assert (made.y, made.weights) == ((1, 0, 1), (1, 1, 0))
    for truth in (True, np.True_, np.array(True)):
        with pytest.raises(InputError, match="not a number"):
            problem(lam=truth)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"y": {1, 2, 3}}, "y: a set has no order"),
        ({"x": [{0, 1}] * 3}, r"x\[0\]: a set has no order"),
        ({"y": X}, "not 2 columns"),
        ({"y": ["a", "b", "c"]}, "two labels"),
        ({"y": pd.Categorical(["a", None, "b"])}, r"y\[1\]"),
        ({"y": pd.array([True, None, False])}, r"y\[1\]"),
        ({"x": np.ma.masked_equal(X, 2)}, r"x\[1\]\[0\]"),
        ({"x": np.array([1, 2, 3], dtype="datetime64[ns]")}, "not a number"),
        ({"x": sparse.coo_array((10**6, 10**6))}, "limit"),
    ],
)
def test_refusals(given, message):
    with pytest.raises(InputError, match=message):
        problem(**given)


def test_a_problem_gives_its_data_back():
    made = pickle.loads(pickle.dumps(problem(FRAME, WORDS, weights=[1, "0.5", 3], lam=np.array(0.5))))
    assert (np.array(made.x).tolist(), list(made.y), made.weights) == (X, Y, (1, Fraction(1, 2), 3))
    assert (made.columns, made.classes, made.lam) == (("u", "v"), ("no", "yes"), Fraction(1, 2))
    assert made.replace(lam=2).replace(y=["no"] * 3).y == (-1, -1, -1)


def test_predictions_match_columns_by_name(tmp_path):
    minimizer = verify.minimize(problem(FRAME), 20)
    for rows in (SWAPPED, SWAPPED.assign(note="text"), pd.DataFrame(X), np.array(X)):
        assert minimizer.predict(rows) == minimizer.fitted
    verify.Reference.of(minimizer).save(tmp_path / "named.json")
    stored_reference(tmp_path / "plain.json", problem(), 20, False)
    for reference in (
        verify.Reference.load(tmp_path / "named.json"),
        stored_reference(tmp_path / "plain.json", problem(FRAME), 20, False),
    ):
        assert reference.enclose(SWAPPED) == reference.enclose(X)
    with pytest.raises(InputError, match="the column 'v'"):
        minimizer.predict(FRAME.rename(columns={"v": "w"}))
    with pytest.raises(InputError, match="two columns are called 'u'"):
        minimizer.predict(FRAME[["u", "v", "u"]])


def test_a_second_problem_matches_columns_by_name():
    first = problem(FRAME)
    assert first.replace(lam=2).replace(x=SWAPPED, lam=1) == first
    assert verify.compare(first, problem(SWAPPED), digits=10).symbols["tv"].upper == 0
    with pytest.raises(InputError, match="another order"):
        verify.compare(first, problem(SWAPPED, kernel="gaussian:width=[1,2]"))
    with pytest.raises(InputError, match="both signs"):
        verify.compare(problem(y=["a", "b", "a"]), problem(y=["b", "c", "b"]))


@pytest.mark.parametrize("count", [np.int64, np.uint8, np.array])
def test_numpy_integers_are_counts(count):
    minimizer = verify.minimize(problem(), count(30))
    assert minimizer.fitted == verify.minimize(problem(), 30).fitted
    assert minimizer.enclose()[0].decimals(count(5)) == minimizer.enclose()[0].decimals(5)
    assert verify.compare(problem(), problem(), digits=count(30)).minimizers[0].digits == 30
    assert verify.refute(verify.Claim("false", "sup", "0"), seed=count(1)).refuted
    kernel = {"name": "polynomial", "degree": count(2), "scale": 1, "constant": 1}
    assert problem(kernel=kernel) == problem(kernel={**kernel, "degree": 2})


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_a_square_frame_is_read_by_rows_and_its_text_is_refused_with_the_remedy(library):
    frame, setting = pytest.importorskip(library).DataFrame, {"loss": "hinge", "kernel": "linear", "lam": 1}
    y = frame({"y": ["yes", "no"]})
    for labels in (y, y["y"]):
        problem = Problem(frame({"a": [2**60 + 1, 2], "b": [0.5, 4.0]}), labels, **setting)
        assert (problem.x, problem.y) == (((2**60 + 1, 0.5), (2, 4)), (1, -1))
    assert problem.read_inputs(frame({"b": [1], "a": [2]}), "at") == ((2, 1),)
    with pytest.raises(InputError, match=r"'site' holds text.*get_dummies"):
        Problem(frame({"a": [1, 2], "site": ["u", "v"]}), y, **setting)


def test_the_kernel_rbf_is_offered_under_its_name_here():
    with pytest.raises(InputError, match="'rbf' is gaussian:sklearn_gamma"):
        Problem([0], [1], loss="hinge", kernel="rbf", lam=1)
