"""Gram matrices in floats: the shift that makes them definite, test rows, callables and files."""

import json
from fractions import Fraction

import numpy as np
import pytest
from flint import fmpq_mat
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import holds, mp, real
from verify import InputError, Problem, Reference, compare, minimize
from verify.check.faults import digest
from verify.trusted.numbers.balls import rational
from verify.trusted.problem.definite import residual_eigenvalues

DRAW = np.random.default_rng(1)
A, TEST = DRAW.normal(size=(6, 2)), DRAW.normal(size=(3, 2))
GRAM, Y = A @ A.T, [1, -1, 1, 1, -1, -1]


def problem(x=GRAM, kernel="precomputed", **others):
    return Problem(x, Y[: len(x)], **{"loss": "logistic", "lam": "0.1", **others}, kernel=kernel)


def is_semidefinite(matrix, shift):
    rows = [[rational(-Fraction(v) - shift * (i == j)) for j, v in enumerate(row)] for i, row in enumerate(matrix)]
    return all(coefficient >= 0 for coefficient in fmpq_mat(rows).charpoly().coeffs())


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.integers(0, 10**6), st.integers(2, 8), st.integers(1, 9), st.sampled_from([1e-60, 1.0, 1e9]), st.booleans())
def test_the_shift_is_enough_in_exact_arithmetic_and_small(seed, size, rank, scale, single):
    rows = np.random.default_rng(seed).normal(size=(size, rank)).astype(np.float32 if single else np.float64)
    matrix = (rows @ rows.T).astype(np.float64) * scale
    kernel = Problem(matrix, [1] * size, loss="hinge", kernel="precomputed", lam=1).kernel
    assert kernel.least_eigenvalue > 0
    assert is_semidefinite(kernel.matrix.tolist(), kernel.shift - kernel.least_eigenvalue)
    assert kernel.shift <= matrix.max() * (2e-6 if single else 2e-14)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.integers(0, 10**6), st.sampled_from([0, 1e-17, 1e-9, 0.1]))
def test_the_bound_holds_for_any_factor(seed, spoilt):
    draw = np.random.default_rng(seed)
    factor = draw.uniform(-0.4, 0.4, (5, 5)) * (np.arange(5) < 3)
    matrix = factor @ factor.T
    bound = residual_eigenvalues(matrix, factor + spoilt * draw.normal(size=(5, 5))).lower
    assert is_semidefinite(matrix.tolist(), -bound)
    assert bound > -1e-15 - 40 * spoilt


def test_the_bound_refuses_what_its_proof_does_not_cover():
    for matrix, factor in ((2 * np.eye(2), np.eye(2)), (np.eye(2), np.eye(2) * np.nan), (np.tri(2), np.eye(2))):
        with pytest.raises(ValueError, match="does not cover"):
            residual_eigenvalues(matrix, factor)


def test_a_definite_matrix_is_not_shifted():
    assert problem(GRAM + np.eye(6)).kernel.shift == 0


@pytest.mark.parametrize("backend", ["auto", "mpmath"])
def test_fitted_values_and_test_rows_against_newton(backend):
    given, rows = problem(), np.vstack([TEST @ A.T, DRAW.normal(size=6)])
    matrix = mp.matrix(GRAM.tolist()) + real(given.kernel.shift) * mp.eye(6)

    def residual(*a):
        return [a[i] / 5 - Y[i] / (1 + mp.exp(Y[i] * t)) / 6 for i, t in enumerate(matrix * mp.matrix(a))]

    a = mp.findroot(residual, [0] * 6, tol=mp.mpf("1e-230"))
    found = minimize(given, backend=backend)
    pairs = zip(found.enclose() + found.enclose(rows), [*(matrix * a), *(mp.matrix(rows.tolist()) * a)], strict=True)
    assert all(holds(value, expected) and value.width < 1e-50 for value, expected in pairs)


def test_the_bound_at_a_test_row_covers_the_direction_of_the_least_eigenvalue():
    given = problem()
    matrix = mp.matrix(GRAM.tolist()) + real(given.kernel.shift) * mp.eye(6)
    row = np.linalg.eigh(GRAM)[1][:, 0]
    (bound,), k = given.kernel.diagonal(given.read_inputs([row], "at")), mp.matrix(row.tolist())
    assert 1e13 < (k.T * mp.lu_solve(matrix, k))[0] <= real(bound)


@pytest.mark.parametrize("loss", ["hinge", "logistic"])
def test_a_callable_agrees_with_the_kernel_that_it_computes(loss):
    given = problem(A, lambda a, b: a @ b.T, loss=loss)
    assert given == problem(loss=loss) == given.replace(lam=1).replace(lam="0.1")
    assert given.replace(kernel="linear") == problem(A, "linear", loss=loss)
    found, expected = minimize(given), minimize(problem(A, "linear", loss=loss))
    assert np.allclose(*(np.array(f.predict(TEST) + f.fitted, dtype=float) for f in (found, expected)), atol=1e-12)
    assert all(value.width < 1e-50 for value in found.enclose(TEST))


def test_a_callable_is_not_given_columns_in_another_order():
    frame = pytest.importorskip("pandas").DataFrame(A, columns=["u", "v"])
    given = problem(frame, lambda a, b: a.to_numpy() @ b.to_numpy().T)
    assert len(given.read_inputs(frame, "points")) == 6
    with pytest.raises(InputError, match="in their order"):
        given.read_inputs(frame[["v", "u"]], "points")


def test_a_callable_may_take_texts():
    def shared_letters(left, right):
        return [[len(set(a) & set(b)) for b in right] for a in left]

    found = minimize(problem(["ab", "cd"], shared_letters).replace(y=[-1, 1], x=["cd", "ab"]))
    assert found.predict(["a"])[0] > 0 > found.predict(["d"])[0]


def test_a_reference_holds_its_matrix_and_proves_the_shift_again(tmp_path):
    Reference.of(minimize(problem()), at=TEST @ A.T).save(tmp_path / "r.json")
    loaded, document = Reference.load(tmp_path / "r.json"), json.loads((tmp_path / "r.json").read_text())
    assert (loaded.problem, loaded.digits) == (problem(), 50)
    assert f"shift={document['problem']['kernel']['shift']}" in repr(loaded)
    document["problem"]["kernel"]["shift"] = "0"
    with pytest.raises(InputError, match="shift: 0 is not proved"):
        Reference({**document, "sha256": digest(document)})


def test_delta_between_two_matrices_is_exact():
    first, second = problem(), problem(GRAM * 1.01)
    gaps = [
        abs(Fraction(GRAM[i, j]) - Fraction(GRAM[i, j] * 1.01) + (i == j) * (first.kernel.shift - second.kernel.shift))
        for i, j in np.ndindex(6, 6)
    ]
    assert first.kernel.distance_to(second.kernel, first.space).lower == max(gaps)
    assert compare(first, second).checks["total-lipschitz"].verdict.value == "confirmed"


@pytest.mark.parametrize(
    ("x", "kernel", "message"),
    [
        ([[1, 2], [2, 1]], "precomputed", "no kernel: its least eigenvalue is about -1"),
        (np.tanh(GRAM), "precomputed", "no kernel"),
        ([[1, 0], [0.5, 1]], "precomputed", "not symmetric"),
        (A, "precomputed", "6 rows and 2 columns"),
        (np.array([[1, np.nan], [0, 1]]), "precomputed", r"matrix\[0\]\[1\]"),
        ([[1, 0], [0]], "precomputed", "differ in length"),
        (np.zeros((2, 2)), "precomputed", "is zero"),
        (GRAM, "precomputed:shift=-1", "between 0"),
        (A, lambda a, b: 1.0, "matrix"),
        (A, lambda a, b: np.eye(2), r"shape \(6, 6\)"),
        ([0, 1], "precomputed:file=K.npy", "only a suite"),
        ([0, 1], "precomputed:float64=AAAA", "base64"),
        ([0, 1], {"name": "sum", "children": ["precomputed:matrix=[[1,0],[0,1]]"] * 2}, "combine the matrices"),
    ],
    ids=range(13),
)
def test_bad_matrices_are_refused(x, kernel, message):
    with pytest.raises(InputError, match=message):
        problem(x, kernel)


def test_features_are_not_taken_for_test_rows():
    with pytest.raises(InputError, match="all 6 training rows, not 1"):
        problem().read_inputs([[0], [1]], "points")
