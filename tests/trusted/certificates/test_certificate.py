from fractions import Fraction

import pytest
import sympy
from flint import arb
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import GAUSSIAN, LOSSES, gram, holds, mp, random_problem, random_rows, real
from tests.trusted import certifying
from verify import Interval, Problem, minimize
from verify.model.kernel import read_kernel
from verify.model.loss import read_loss
from verify.model.measure import read_points
from verify.trusted.certificates.certificate import Certificate, KinkSlope, Proposal
from verify.trusted.certificates.gram import ArbGram, expansion_at
from verify.trusted.logic.convert import as_formula
from verify.trusted.logic.symbols import z
from verify.trusted.logic.translate import BALLS, translate
from verify.trusted.numbers.balls import precision

NINE = "table:matrix=[[9]]"


def certified(problem, coefficients, pins=()):
    with precision(300):
        return certifying.certified(problem, coefficients, pins)


@pytest.mark.parametrize("loss", LOSSES)
def test_a_corrupted_coefficient_gets_a_large_radius(loss):
    problem = random_problem(loss)
    good = minimize(problem).certified
    for i in range(6):
        with precision(300):
            spoiled = [a + arb("1e-20") * (i == j) for j, a in enumerate(good.coefficients)]
        assert certified(problem, spoiled, good.pins).radius >= Fraction("0.999e-20") > good.radius * 10**30


def test_the_radius_is_exact_where_the_loss_is_straight():
    # a* = 1/(2λ) = 5, and ‖K(·, x)‖ = 3.
    found = certified(Problem([0], [1000], loss="huber:alpha=1", kernel=NINE, lam="0.1"), [4])
    assert 3 <= found.radius < 3 + Fraction("1e-80")
    assert Fraction(1, 5) <= found.residual < Fraction(1, 5) + Fraction("1e-80")
    with precision(300):
        (value,) = found.minimizer_at(read_points([0]))
    assert 45 in Interval.around(value)
    assert 27 in Interval.around(value)


def test_the_radius_of_a_wrong_pin_is_the_root_of_the_gap():
    # f = 9·a = 36 with the slope −4/5 leaves no residual, but misses the kink at 40 by 4 with the slope −1.
    problem = Problem([0], [40], loss="epsilon-insensitive:epsilon=0", kernel=NINE, lam="0.1")
    assert abs(certified(problem, [4], [KinkSlope(0, 0, Fraction(9, 10))]).radius - 2) < Fraction("1e-30")
    assert certified(problem, [4], [KinkSlope(0, 0, Fraction(9, 10))]).radius >= 2


@settings(max_examples=150)
@given(
    st.fractions(-8, 8, max_denominator=8),
    st.lists(
        st.tuples(st.integers(0, 1), st.integers(0, 1), st.fractions(0, 1, max_denominator=8)),
        max_size=2,
        unique_by=lambda p: p[0],
    ),
)
def test_the_radius_holds_for_any_coefficient_and_pins(a, pins):
    # The weighted slopes change sign at t = 3 − 1.
    problem = Problem([0, 0], [3, -5], weights=[3, 1], loss="epsilon-insensitive:epsilon=1", kernel=NINE, lam="0.5")
    assert 3 * abs(a - Fraction(2, 9)) <= certified(problem, [a], [KinkSlope(*pin) for pin in pins]).radius


@pytest.mark.parametrize(
    "pins",
    [[(0, 0, "1.01")], [(0, 0, "-0.01")], [(-1, 0, 0)], [(1, 0, 0)], [(0, 1, 0)], [(0, -1, 0)], [(0, 0, 0), (0, 0, 1)]],
)
def test_a_pin_that_is_no_subgradient_is_refused(pins):
    with pytest.raises(ValueError, match="pin"):
        certified(
            Problem([0], [1], loss="hinge", kernel=NINE, lam=1), [0], [KinkSlope(t, k, Fraction(s)) for t, k, s in pins]
        )


def test_another_problems_gram_matrix_or_points_are_refused():
    problem = Problem([0, 1], [1, 1], loss="hinge", kernel=GAUSSIAN, lam=1, box=[0, 1])
    objective = problem.objective
    for wrong in (
        ArbGram(read_kernel("gaussian:width=2"), objective.points),
        ArbGram(objective.kernel, read_points([0, 2])),
    ):
        with pytest.raises(ValueError, match="another problem"):
            Certificate(problem, Proposal([arb(0)] * 2), wrong)
    with pytest.raises(ValueError, match="does not fit"):
        certified(problem, [0, 0, 0])
    with pytest.raises(ValueError, match="outside"):
        certified(problem, [0, 0]).minimizer_at(read_points([1, 2]))


def test_a_ball_across_a_kink_gets_both_slopes():
    slopes = read_loss("hinge").profile.slope_enclosure()(arb(1, 1e-9))
    assert slopes.contains(-1)
    assert slopes.contains(0)


def test_products_across_blocks():
    x = read_points(random_rows(3, 70, 2, False)[0])
    vector, kernel = [i % 5 - 2 for i in range(70)], read_kernel(GAUSSIAN)
    expected = gram(GAUSSIAN, [x[0], x[63], x[64], x[69]], x) * mp.matrix(vector)
    with precision(200):
        for product in (
            ArbGram(kernel, x).enclose(list(map(arb, vector))),
            expansion_at(kernel, x, list(map(arb, vector)), x),
        ):
            assert all(holds(Interval.around(product[i]), e) for i, e in zip((0, 63, 64, 69), expected, strict=True))


def test_translation_keeps_constants_exact():
    formula = z / 3 + sympy.pi * z**-2 + sympy.E * z ** sympy.Rational(3, 2) + z ** sympy.Rational(1, 3) + z**3
    with precision(300):
        value = Interval.around(translate(as_formula(formula), BALLS)(arb(2)))
    assert holds(value, real("2/3") + mp.pi / 4 + mp.e * mp.sqrt(8) + mp.cbrt(2) + 8)
    assert value.width < Fraction("1e-80")
    with pytest.raises(TypeError):
        translate(as_formula(sympy.Abs(z)), BALLS)
