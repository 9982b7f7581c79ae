"""Comparisons with a free intercept."""

from fractions import Fraction

import numpy as np
import pytest

from tests.support import GAUSSIAN, LOSSES, fraction, holds, mp, random_problem
from verify import Claim, InputError, Problem, Verdict, compare
from verify.testing import assert_stable


def test_the_intercept_alone_moves_past_every_bound_that_holds_without_one():
    first = Problem(
        [0, 0], [100, -100], weights=[501, 499], loss="pinball:tau=0.5", kernel=GAUSSIAN, lam=1, intercept=True
    )
    claims = [Claim("false", "sup", "199"), Claim("true", "sup", "201"), Claim("mean", "lp", "200")]
    found = compare(first, first.replace(weights=[499, 501]), claims=claims, digits=20)
    verdicts = {name: check.verdict for name, check in found.checks.items() if check.kind == "claim"}
    assert verdicts == {"false": Verdict.VIOLATED, "true": Verdict.CONFIRMED, "mean": Verdict.TIGHT}
    assert 0 in found.quantities["rkhs"]
    assert 0 in found.quantities["risk"]
    others = [check for name, check in found.checks.items() if name.startswith(("total", "published", "uniform"))]
    assert 200 <= found.checks["intercept-sup"].rhs < 202
    assert {check.kind for check in others} == {"theorem", "quoted"}
    assert all(check.verdict is Verdict.NOT_APPLICABLE and "free intercept" in check.reason for check in others)
    with pytest.raises(InputError, match=r"no theorem bounds sup"):
        assert_stable(lambda case: np.sin, first, first.replace(y=[7, 8]))


@pytest.mark.parametrize("loss", LOSSES)
def test_regularization_holds_for_f_and_sup_is_that_of_f_plus_b(loss):
    first = random_problem(loss, rows=7, features=1, lam="0.05", intercept=True, offset=30)
    found = compare(first, first.replace(lam="0.07"), digits=20)
    assert found.checks["regularization"].verdict is Verdict.CONFIRMED
    grid = [[Fraction(i, 20)] for i in range(-200, 200)] + [[10**6]]
    highest = max(
        abs(fraction(a) - fraction(b)) for a, b in zip(*(m.predict(grid) for m in found.minimizers), strict=True)
    )
    assert highest * Fraction("0.98") <= found.quantities["sup"].lower
    assert highest - Fraction("1e-20") <= found.quantities["sup"].upper <= highest * Fraction("1.02")


def test_lip_of_the_squared_loss_is_measured_from_the_mean_target():
    """Y = 1 about the mean, so |f| ≤ Y/(2√λ) = 1 and the residuals are at most Y + 2."""
    first = Problem([0, 1], [999, 1001], loss="squared", kernel=GAUSSIAN, lam="1/4", intercept=True)
    lip = compare(first, first.replace(lam=1), digits=20).symbols["lip"]
    assert 6 <= lip.upper < 6 + Fraction("1e-15")


@pytest.mark.slow
def test_an_intercept_that_is_known_only_roughly_gives_a_wide_risk_and_no_error():
    """Both slopes are saturated, so they cancel on a long stretch. By symmetry f = ±a(1 − e⁻⁴) with a = 1/4λ."""
    first = Problem(
        [-1, 1], [0, 10**6], loss="logistic-regression", kernel="gaussian:width=1", lam="1e-5", intercept=True
    )
    risk = compare(first, first.replace(lam="2e-5"), digits=30).quantities["risk"]
    assert holds(risk, 12_500 * (1 - mp.exp(-4)))
