from fractions import Fraction

import flint
import mpmath
import pytest

from tests.support import GAUSSIAN, KERNELS, SLOPES, fraction, gram, holds, mp, newton_coefficients, random_problem
from verify import InputError, Problem, minimize
from verify.solve import smooth


@pytest.mark.parametrize("loss", SLOPES)
def test_enclosures_hold_an_independent_newton_solution(loss):
    problem = random_problem(loss, rows=4, lam="0.3")
    x, points = problem.measure.x, [["0.1", "0.2"], ["30", "0"]]
    expected = gram(GAUSSIAN, [*x, *points], x) * newton_coefficients(loss, GAUSSIAN, x, problem.measure.y, "0.3")
    minimizer = minimize(problem, 90)
    enclosures = minimizer.enclose() + minimizer.enclose(points)
    assert all(holds(e, value) and e.width < Fraction("1e-90") for e, value in zip(enclosures, expected, strict=True))


@pytest.mark.parametrize("kernel", KERNELS, ids=lambda kernel: kernel["name"])
@pytest.mark.parametrize("loss", ["logistic", "pinball:tau=0.3"])
def test_the_back_ends_agree(loss, kernel):
    arb, plain = (minimize(random_problem(loss, kernel), backend=name) for name in ("arb", "mpmath"))
    assert arb.reached
    assert plain.reached
    assert all(
        abs(fraction(a) - fraction(b)) < Fraction("1e-50") for a, b in zip(arb.fitted, plain.fitted, strict=True)
    )


def test_newton_takes_over_where_float64_cannot_factor(monkeypatch):
    calls, newton = [], smooth.BallProblem.newton
    monkeypatch.setattr(smooth.BallProblem, "newton", lambda *given: calls.append(1) or newton(*given))
    x, y = [[Fraction(i, 20)] for i in range(20)], [Fraction(i * i % 7, 100) for i in range(20)]
    minimizer = minimize(Problem(x, y, loss="huber:alpha=1", kernel="gaussian:width=3", lam="1e-25"))
    # No residual leaves the parabola, so this is ridge regression.
    matrix = gram({"name": "gaussian", "width": 3}, x, x)
    expected = matrix * mp.lu_solve(
        matrix + 40 * mp.mpf("1e-25") * mp.eye(20), [mp.mpf(v.numerator) / v.denominator for v in y]
    )
    assert calls
    assert minimizer.reached
    assert all(holds(e, value, "1e-90") for e, value in zip(minimizer.enclose(), expected, strict=True))


def test_a_thousand_digits_of_a_closed_form():
    # One input inside the parabola: t − y + 2λt = 0.
    (enclosure,) = minimize(Problem([0], ["1/3"], loss="huber:alpha=1", kernel=GAUSSIAN, lam="1/7"), 1000).enclose()
    assert Fraction(7, 27) in enclosure
    assert enclosure.width < Fraction(1, 10**1000)


@pytest.mark.parametrize("lam", ["1e-40", "1e40"])
@pytest.mark.parametrize("loss", ["logistic", "hinge", "huber:alpha=0.7", "pinball:tau=0.3"])
def test_extreme_lambdas(loss, lam):
    assert minimize(random_problem(loss, lam=lam)).reached


def test_coefficients_by_row_give_the_function_back():
    x = [[0], [0], [1], [2]]
    minimizer = minimize(Problem(x, [1, -1, 1, -1], weights=[2, 1, 0, 1], loss="logistic", kernel=GAUSSIAN, lam="0.1"))
    values = gram(GAUSSIAN, x, x) * mp.matrix([mp.mpf(a) for a in minimizer.coefficients])
    assert minimizer.coefficients[2] == 0
    assert minimizer.coefficients[0] > 0 > minimizer.coefficients[1]
    assert all(holds(e, value) for e, value in zip(minimizer.enclose(), values, strict=True))


def test_the_callers_precision_is_left_alone():
    before = mpmath.mp.prec, flint.ctx.prec
    assert isinstance(minimize(random_problem("hinge"), 80).fitted[0], mpmath.mpf)
    assert (mpmath.mp.prec, flint.ctx.prec) == before


@pytest.mark.parametrize("digits", [0, 10_001, 2.5, True, "50"])
def test_bad_digits_are_refused(digits):
    with pytest.raises(InputError, match="digits"):
        minimize(random_problem("logistic"), digits)


def test_a_problem_past_the_memory_limit_is_refused():
    with pytest.raises(InputError, match="memory limit"):
        minimize(Problem(range(5000), [1] * 5000, loss="logistic", kernel=GAUSSIAN, lam=1), 5000)
