import numpy as np
import pytest
from scipy.spatial.distance import cdist

import verify.testing
from tests.reference.documents import FORMAT_1
from tests.support import GAUSSIAN, random_problem, reaching_pair
from verify import InputError, Problem, Reference, minimize
from verify.testing import Case, assert_matches, assert_stable, hard_cases


def squares_by_expansion(a, b):
    return (a * a).sum(axis=1)[:, None] + (b * b).sum(axis=1) - 2 * a @ b.T


def newton(case, lam_factor=1, squares=lambda a, b: cdist(a, b, "sqeuclidean")):
    """Kernel logistic regression in float64, as a user might write it."""

    def kernel(points):
        return np.exp(-case.kernel["sklearn_gamma"] * np.maximum(squares(points, case.x), 0))

    share, lam = case.weights / case.weights.sum(), case.lam * lam_factor
    gram, a = kernel(case.x), np.zeros(len(case.y))
    for _ in range(40):
        s = np.exp(-np.logaddexp(0, case.y * (gram @ a)))
        jacobian = (share * s * (1 - s))[:, None] * gram + 2 * lam * np.eye(len(a))
        a -= np.linalg.solve(jacobian, 2 * lam * a - share * case.y * s)
    return lambda points: kernel(points) @ a


def logistic_case(fault):
    (case,) = hard_cases(loss="logistic", kernel="gaussian", fault=fault)
    return case


def test_newtons_method_passes_the_corpus_where_full_steps_converge():
    """A tiny λ needs a line search."""
    for case in hard_cases(loss="logistic", kernel="gaussian"):
        if case.fault != "tiny-lambda":
            assert assert_matches(newton(case)(case.x), case.reference, 12).digits >= 12
            assert_matches(newton(case)(case.at), case.reference, np.int64(12), points=case.at)


@pytest.mark.parametrize("fault", ["far-from-origin", "float32"])
def test_the_corpus_exposes_distances_that_cancel(fault):
    plain, hard = logistic_case("plain"), logistic_case(fault)
    assert_matches(newton(plain, squares=squares_by_expansion)(plain.x), plain.reference, 12)
    with pytest.raises(AssertionError, match="6 digits were asked for, but only"):
        assert_matches(newton(hard, squares=squares_by_expansion)(hard.x), hard.reference, 6)


def test_a_failure_says_where_and_why():
    case = logistic_case("weights")
    with pytest.raises(AssertionError, match=r"(?s)only 0\.\d are right.*Worst: value \d+.*Likely mistake: λ doubled"):
        assert_matches(newton(case, lam_factor=2)(case.x), case.reference, 8)


@pytest.mark.parametrize(("values", "message"), [([np.nan] * 6, "not a finite number"), ([0], "1 of them for 6")])
def test_broken_output_fails_the_test(values, message):
    with pytest.raises(AssertionError, match=f"the solver's values.*{message}"):
        assert_matches(values, FORMAT_1, 3)


def test_more_digits_than_the_reference_has_fail():
    values = [each.lower for each in Reference.load(FORMAT_1).enclose()]
    assert_matches(values, str(FORMAT_1), 25)
    with pytest.raises(AssertionError, match="the reference vouches for 25"):
        assert_matches(values, FORMAT_1, 26)


@pytest.mark.parametrize("digits", [0, -1, True, "8", None, float("nan")])
def test_digits_that_would_pass_anything_are_refused(digits):
    with pytest.raises(InputError, match="digits"):
        assert_matches([0] * 6, FORMAT_1, digits)


@pytest.mark.parametrize("pairwise", [None, "ranking"])
def test_a_right_solver_is_stable_and_one_that_jumps_is_not(pairwise):
    first = random_problem("logistic", lam="0.1").replace(pairwise=pairwise)
    second = first.replace(lam="0.101", kernel="gaussian:width=1.001", weights=[101, 99, 100, 100, 100, 100])
    assert_stable(own_solver if pairwise else newton, first, second)
    with pytest.raises(AssertionError, match=r"apart at x = .*but the theorem \S*total-\w+ allows"):
        assert_stable(lambda case: lambda points: np.full(len(points), case.lam * 1e4), first, second)


def own_solver(case, factor=1):
    return lambda points: factor * np.array(minimize(case.problem, 15).predict(points), dtype=float)


def test_a_bound_that_is_reached_passes_and_one_exceeded_by_a_hair_fails():
    assert_stable(own_solver, *reaching_pair(), digits=12)
    assert_stable(lambda case: own_solver(case, 1 + 1e-9), *reaching_pair(), digits=8)
    with pytest.raises(AssertionError, match=r"allows 3\.75"):
        assert_stable(lambda case: own_solver(case, 1 + 1e-9), *reaching_pair(), digits=12)


def test_a_free_intercept_is_found_unstable():
    def weighted_median(case):
        return lambda points: np.full(len(points), case.y[case.weights.argmax()])

    first = Problem([0, 0], [100, -100], weights=[501, 499], loss="pinball:tau=0.5", kernel=GAUSSIAN, lam=1)
    with pytest.raises(AssertionError, match=r"(?s)200 apart.*free intercept"):
        assert_stable(weighted_median, first, first.replace(weights=[499, 501]))


def test_further_points_are_compared_too():
    def wild_far_out(case):
        return lambda points: own_solver(case)(points) + (points[:, 0] == 1000) * 1e3 * case.lam

    assert_stable(wild_far_out, *reaching_pair())
    with pytest.raises(AssertionError, match=r"at x = \(1000\)"):
        assert_stable(wild_far_out, *reaching_pair(), points=[[1000]])


def test_a_case_holds_plain_floats():
    kernel = {"name": "sum", "weights": ["1/4", 2], "children": [{"name": "gaussian", "width": [2, "0.5"]}, GAUSSIAN]}
    case = Case(
        Problem([[0, 1], [2, 3]], ["0.1", 2], weights=["0.2", "0.3"], loss="huber:alpha=0.1", kernel=kernel, lam="1/8")
    )
    assert (case.y.tolist(), case.weights.tolist(), case.lam) == ([0.1, 2], [2, 3], 0.125)
    assert case.loss == {"name": "huber", "alpha": 0.1}
    assert case.kernel["children"][0] == {"name": "gaussian", "width": [2, 0.5], "sklearn_gamma": [0.25, 4]}


def test_the_public_names():
    assert verify.testing.__all__ == ["Case", "HardCase", "assert_matches", "assert_stable", "hard_cases"]
    assert all(getattr(verify.testing, name).__name__ == name for name in verify.testing.__all__)
    assert not hasattr(verify.testing, "assert_anything")
