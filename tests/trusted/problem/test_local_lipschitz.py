"""Losses that grow as a square: their constants, and the theorems with them."""

from fractions import Fraction

import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import holds, mp, real
from verify import InputError, Interval, Problem, bounds, compare
from verify.model.loss import read_loss, written_constants
from verify.theory import constants, inverse
from verify.trusted.logic.symbols import kappa, lam_min, ymax
from verify.trusted.logic.traits import INTERCEPT
from verify.trusted.numbers.balls import precision
from verify.trusted.problem.local_lipschitz import local_lipschitz

GAUSSIAN = "gaussian:width=1"


def own(*pieces, argument="residual"):
    listed = [{"value": value, "until": end} for value, end in zip(pieces[::2], pieces[1::2], strict=False)]
    return {"name": "pieces", "argument": argument, "pieces": [*listed, {"value": pieces[-1]}]}


def lip_of(loss, y, lam, kappa_squared=1, **others):
    problem = Problem(range(len(y)), y, loss=loss, kernel=GAUSSIAN, lam=lam, **others)
    with precision(200):
        return local_lipschitz([problem, problem.replace(lam=2 * problem.lam)], Fraction(kappa_squared))


@pytest.mark.parametrize(("loss", "largest"), [("squared", ymax), ("least-squares", ymax), ("squared-hinge", 1)])
def test_the_formulas_are_the_known_ones(loss, largest):
    constants = written_constants(read_loss(loss))
    assert constants.smooth == 2
    assert 2 * constants.growth.c == largest**2
    assert constants.growth.reach == kappa * largest / (2 * sympy.sqrt(lam_min))
    assert constants.lip == 2 * largest + kappa * largest / sympy.sqrt(lam_min)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.lists(st.integers(-50, 50), min_size=1, max_size=4), st.integers(-5, 5), st.fractions("1/50", 50))
def test_the_numbers_are_exact_for_least_squares(y, offset, root):
    largest = max(abs(each - offset) for each in y)
    assert lip_of("squared", y, root**2, 9, offset=offset) == Interval.point(2 * largest + 3 * largest / root)


def test_the_squared_hinge_pairs_and_rows_of_weight_zero():
    assert lip_of("squared-hinge", [1, -1], "1/16") == Interval.point(6)
    assert lip_of("squared", [1, 99], "1/16", weights=[1, 0]) == Interval.point(6)
    # The differences reach 3, and f(x) − f(x′) twice as far as f.
    assert lip_of("squared", [5, 8], "1/16", pairwise="difference") == Interval.point(2 * (3 + 2 * 6))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("loss", "slope"),
    [
        (own("z**2/4", 0, "3*z**2/4"), lambda z: np.where(z < 0, z / 2, 1.5 * z)),
        (own("z**2 + abs(z - 1)"), lambda z: 2 * z + np.sign(z - 1)),
        (own("z**2 + sqrt(1 + z**2)"), lambda z: 2 * z + z / np.sqrt(1 + z**2)),
        (own("-z", 0, "z**(3/2)"), lambda z: np.where(z < 0, -1, 1.5 * np.sqrt(abs(z)))),
    ],
)
def test_a_users_loss_against_a_grid_and_through_the_theorems(loss, slope):
    y, t = np.array([[-1], [3]]), np.linspace(-20, 20, 400_001)
    reach = np.sqrt((t * slope(y - t)).max() / (2 * 0.125))
    found = lip_of(loss, y.ravel(), "1/8")
    assert float(found.upper) == pytest.approx(abs(slope(y + np.array([-reach, reach]))).max(), rel=1e-4)
    assert found.width < 1e-15
    first = Problem([0, 1], y.ravel(), loss=loss, kernel=GAUSSIAN, lam="1/8")
    assert compare(first, first.replace(lam="1/7"), digits=15).checks["regularization"].verdict.value == "confirmed"


@pytest.mark.parametrize("lam", [1, Fraction(1, 10**12)])
def test_a_loss_that_falls_for_ever_is_bounded_by_its_first_slope(lam):
    # The slope is −1 from z = 0 on, so f reaches 1/2λ, which the supremum within that bound gives back.
    falling = own("z**2 - z", 0, "-z", argument="margin")
    assert lip_of(falling, [1], lam) == Interval.point(1 + 1 / Fraction(lam))
    flattening = lip_of(own("z**2 - z + 1", 0, "exp(-z)", argument="margin"), [1], lam)
    assert holds(flattening, 1 + 2 * mp.sqrt((mp.exp(-0.5) / 2 if lam == 1 else mp.exp(-1)) / (2 * real(lam))), "1e-9")


@pytest.mark.parametrize("y", [[0, 0], [3, -1]])
def test_every_pointwise_theorem_applies(y):
    first = Problem([0, 1], y, loss="squared", kernel=GAUSSIAN, lam=2)
    seconds = first.replace(lam=3), first.replace(weights=[1, 2]), first.replace(kernel="gaussian:width=1.1")
    seconds += (first.replace(x=[0], y=y[:1], lam=4), first.replace(x=[0], y=y[:1]))
    checks = [check for second in seconds for check in compare(first, second, digits=15).checks.values()]
    applied = {check.inequality for check in checks if check.verdict.value != "not-applicable"}
    assert applied == {check.inequality for check in checks if check.reason != INTERCEPT.lacking}
    assert {"regularization", "total-contraction", "transport-smooth", "uniform-drop"} <= applied
    assert not [check for check in checks if check.verdict.value == "violated"]


@pytest.mark.parametrize("loss", ["squared", own("0", 0, "z**2")])
def test_noise_is_refused_by_name(loss):
    with pytest.raises(InputError, match="noise needs a Lipschitz loss"):
        Problem([0], [1], loss=loss, kernel=GAUSSIAN, lam=1, noise="cauchy:scale=1")


def test_bounds_take_lip_from_ymax_and_leave_out_pairs():
    values = {"kappa": 1, "lam1": "1/4", "lam2": "1/2", "ymax": 3}
    found = bounds(loss="squared", values=values)
    assert found["regularization"] == bounds("regularization", values={**values, "lip": 12})["regularization"]
    assert not [name for name in found if name.startswith(("pairwise", "intercept")) or name.endswith("spread")]
    # The theorem allows a free intercept, but the formula for lip does not.
    assert "needs no intercept" in constants.render("regularization", "squared")
    assert "intercept" not in constants.render("regularization", "hinge")
    with pytest.raises(InputError, match="lip changes with λ"):
        inverse.render_inverse("0.1", loss="squared", values={"kappa": 1, "lam1": 1})
