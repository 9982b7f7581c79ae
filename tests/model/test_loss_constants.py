from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sympy import E, Max, Rational, S, Symbol, exp, log, oo, sqrt

import verify
from verify.model.calculus import SympyHints, proposed_pieces
from verify.model.loss import loss_families, loss_of, read_loss, written_constants
from verify.trusted.errors import InputError
from verify.trusted.logic.algebra import rational_value
from verify.trusted.logic.formula import number
from verify.trusted.logic.symbols import z
from verify.trusted.problem.loss import LossFamily
from verify.trusted.problem.loss_constants import LossConstants

alpha, tau = Symbol("alpha", real=True), Symbol("tau", real=True)
TABLE = {
    "logistic": (1, Rational(1, 4)),
    "logistic-regression": (1, Rational(1, 2)),
    "huber": (alpha, 1),
    "hinge": (1, None),
    "epsilon-insensitive": (1, None),
    "pinball": (Max(tau, 1 - tau), None),
}


def own(*alternating):
    ends = (*map(S, alternating[1::2]), oo)
    return loss_of(LossFamily("own", "residual", tuple(zip(ends, map(S, alternating[::2]), strict=True))))


def proved(value):
    return LossConstants(proposed_pieces(own(value).family.stated()), SympyHints())


def both(loss):
    constants = written_constants(loss)
    return constants.lip, constants.smooth


@pytest.mark.parametrize("name", TABLE)
def test_a_family_has_the_constants_of_the_textbooks(name):
    assert both(loss_families()[name]) == TABLE[name]


@given(st.fractions(Fraction(1, 1000), Fraction(999, 1000)))
def test_a_loss_has_them_as_numbers(value):
    assert both(read_loss({"name": "huber", "alpha": value})) == (Rational(value), 1)
    assert both(read_loss({"name": "pinball", "tau": value})) == (Rational(max(value, 1 - value)), None)


def test_an_empty_piece_does_not_count():
    assert both(read_loss("epsilon-insensitive:epsilon=0")) == (1, None)
    assert both(own(log(1 + exp(z)), 0, log(2) + z / 2 + z**2, 0, log(1 + exp(z)))) == (1, Rational(1, 4))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("pieces", "expected"),
    [
        ((9 * sqrt(1 + z**2 / 9),), (3, 1)),
        ((log(exp(z) + exp(-z)),), (1, 1)),
        ((log(1 + exp(-z)) / log(2),), (1 / log(2), 1 / (4 * log(2)))),
        ((log(1 + exp(2 - 2 * z)),), (2, 1)),
        ((1 - z, 0, 1 / (1 + z)), (1, 2)),
        ((exp(z), 1, E * z), (E, E)),
        ((-4 * z - 3, -1, z**4, 1, 4 * z - 3), (4, 12)),
        ((0, 0, z - log(1 + z)), (1, 1)),
        ((2 - z, 0, (2 + z) * exp(-z)), (1, 1 / E)),
        ((0, 0, z ** Rational(3, 2), 1, (3 * z - 1) / 2), (Rational(3, 2), None)),
    ],
)
def test_a_users_loss_has_its_true_suprema(pieces, expected):
    assert both(own(*pieces)) == expected
    assert (written_constants(own(*pieces)).why_not_smooth is None) == (expected[1] is not None)


# Just below 1. SymPy's floating point takes the logarithm for 0.
NEARLY_ONE = exp(40) * log(1 + exp(-40))


@pytest.mark.parametrize(
    ("pieces", "expected"),
    [
        ((-z / 2, 0, NEARLY_ONE * z), NEARLY_ONE),
        ((-NEARLY_ONE * z, 0, z / 2), NEARLY_ONE),
        ((-z, 0, NEARLY_ONE * z), 1),
        ((-z, 0, 10**9 * log(3) * z), 10**9 * log(3)),
    ],
)
def test_constants_are_compared_in_ball_arithmetic(pieces, expected):
    assert both(own(*pieces)) == (expected, None)


def test_a_slope_that_sympy_takes_for_zero_cannot_fall():
    with pytest.raises(InputError, match="is not convex"):
        written_constants(own(NEARLY_ONE * z, 0, z / 2))


def test_a_users_family_keeps_its_parameter():
    pseudo_huber = LossFamily("own", "residual", ((oo, alpha**2 * sqrt(1 + z**2 / alpha**2)),), (alpha,), (alpha > 0,))
    assert both(pseudo_huber) == (alpha, 1)


@pytest.mark.parametrize(
    ("pieces", "message"),
    [
        ((z**4,), "faster than a square as z → −∞: its slope is -4.*e.9 at z = -1000"),
        ((0, 0, z**3), "faster than a square .* at z = 1000"),
        ((exp(-z),), "not Lipschitz"),
        ((log(1 + z**2),), "not convex: .* at z = "),
        ((0, 0, 1), "not continuous"),
    ],
)
def test_a_loss_outside_the_theory_is_refused(pieces, message):
    with pytest.raises(InputError, match=message):
        written_constants(own(*pieces))


@pytest.mark.parametrize("factor", [Fraction(999, 1000), Fraction(1001, 1000)])
def test_a_wrong_limit_is_not_believed(monkeypatch, factor):
    monkeypatch.setattr(SympyHints, "limit", lambda self, piece, side: number(factor * side))
    with pytest.raises(InputError, match="could not be proved Lipschitz"):
        proved(log(exp(z) + exp(-z)))


def test_a_missed_maximum_gives_no_constant(monkeypatch):
    monkeypatch.setattr(SympyHints, "peaks", lambda self, piece: [])
    assert proved(sqrt(1 + (z - 1) ** 2)).smooth is None


def test_a_wrong_short_form_is_not_believed(monkeypatch):
    monkeypatch.setattr(SympyHints, "shorter", lambda self, formula: number(5))
    assert rational_value(proved(sqrt(4 + z**2)).smooth) == Fraction(1, 2)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("value", "lam", "fitted"),
    # On one row with y = 1 and K = 1, the slope at 1 − f is 2λf.
    [("abs(z)**1.5", "1/2", "3/4"), ("abs(4*z)**1.5/2", 2, "3/4"), ("abs(z)**(4/3) + z", "20/21", "7/8")],
)
def test_a_power_between_one_and_two_has_a_finite_slope(value, lam, fitted):
    loss = {"name": "pieces", "argument": "residual", "pieces": [{"value": value}]}
    problem = verify.Problem([0], [1], loss=loss, kernel="gaussian:width=1", lam=lam)
    assert Fraction(fitted) in verify.minimize(problem, digits=30).enclose()[0]
