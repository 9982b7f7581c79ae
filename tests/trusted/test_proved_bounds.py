"""Bounds with slack equal the formulas that were proved. No example would notice a slightly low constant."""

from fractions import Fraction

import numpy as np
import pytest
from flint import arb

from tests.support import mp, real
from tests.trusted.certifying import certified, forged
from verify import Interval, Problem
from verify.model.kernel import read_kernel
from verify.trusted.certificates.certificate import KinkSlope
from verify.trusted.enclosures import cells
from verify.trusted.enclosures.carry import by_embedding, by_smoothness, carried_radius
from verify.trusted.numbers.balls import precision, upper
from verify.trusted.problem.kernel import Embedding
from verify.trusted.problem.points import Space

PLANE = Space(2)
KERNEL = read_kernel("gaussian:sklearn_gamma=[2,3]")


@pytest.fixture(autouse=True)
def _precise():
    with precision(100):
        yield


def near(value):
    return pytest.approx(float(value), rel=1e-12)


def test_the_errors_of_interpolation_along_the_second_feature():
    side, drop = arb(1), 1 - mp.exp(-real("3/16"))
    assert float(cells.error_by_norm(KERNEL, arb(5), PLANE, 1, side)) == near(5 * 8 * drop)
    assert float(cells.error_of_any_centre(KERNEL, PLANE, 1, side)) == near(4.6 * drop)
    _, (error,) = cells.errors_of_each_centre(KERNEL, [np.array([arb(1)]), np.array([arb(2)])], [arb(7), side])
    assert float(error) == near(18.4 * mp.exp(-3) * (mp.exp(real("3/64")) - 1))


def test_nearly_equal_kernels_are_merged_only_up_to_a_stretch_of_a_quarter():
    def weights(rates):
        other = read_kernel(f"gaussian:sklearn_gamma={rates}")
        return [float(w) for _, (w,) in cells.curved_weights([(KERNEL, [arb(1)]), (other, [arb(-3)])], PLANE)]

    assert weights("[2.02,2.4]") == [near(2 + 8 * mp.log(1.25) * 3)]
    assert weights("[2.02,3.9]") == [1, 3]


def rough(pairwise=None):
    """‖a‖₁ = 3, λ = 1/10, κ = 2, ε = 1/100 and ‖r‖₁ = 7."""
    kernel = "table:matrix=[[4,0],[0,4]]"
    function = certified(
        Problem([0, 1], [1, 2], loss="huber:alpha=1", kernel=kernel, lam="0.1", pairwise=pairwise), [1, -2]
    )
    return forged(function, radius=Fraction(1, 100), residual=Fraction(7))


def embedding(power):
    inner = read_kernel("table:matrix=[[9,0],[0,9]]")
    scale, factor = Interval(Fraction(1), Fraction(4)), Interval(Fraction(1), Fraction(25))
    return Embedding(Interval.point(1), inner, scale, factor, Fraction(power))


@pytest.mark.parametrize(("pairwise", "inputs"), [(None, 1), ("difference", 2)])
def test_carrying_a_radius(pairwise, inputs):
    function, mass = rough(pairwise), 3 + inputs * 6 / 0.2
    assert float(by_embedding(function, embedding("1/3"), arb(6))) == near(5 * 0.01 ** (1 / 3) * mass ** (2 / 3))
    assert float(by_embedding(forged(function, radius=Fraction(1)), embedding(1), arb(6))) == near(5)
    assert float(by_smoothness(function, embedding("1/3"), arb(3))) == pytest.approx(
        6 * (7 + inputs**2 * 3 * 0.02) / 0.2, rel=1e-8
    )


def test_smoothness_carries_no_radius_of_a_pinned_function_and_rounds_up():
    function = forged(rough(), residual=Fraction(0))
    pinned = forged(function, pins=(KinkSlope(0, 0, Fraction(0)),))
    tiny = Fraction("1e-30")
    assert carried_radius(function, embedding("1/3"), Fraction(6), tiny) < Fraction("1e-20")
    assert carried_radius(pinned, embedding("1/3"), Fraction(6), tiny) > Fraction(1, 100)
    assert carried_radius(function, embedding(1), Fraction(6), None) >= Fraction(5, 100)
    assert upper(by_embedding(forged(function, radius=Fraction(0)), embedding("1/3"), arb(6))) == 0
