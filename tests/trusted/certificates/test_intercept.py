"""The certificate with a free intercept, on proposals that are wrong."""

from fractions import Fraction

import pytest
from flint import arb
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.trusted.certifying import certified
from verify import Problem
from verify.trusted.certificates.certificate import KinkSlope, radius_of
from verify.trusted.certificates.optimal_intercepts import RiskSlope, optimal_intercepts
from verify.trusted.numbers.balls import precision

APART = {"name": "table", "matrix": [[1, 0], [0, 1]]}
EIGHTH = Fraction(1, 8)
# The targets, weights and loss, then f* at the first input, and the ends. f* is the opposite at the second input.
KNOWN = [
    ([10, 20], [1, 1], "pinball:tau=0.5", -EIGHTH, (10 + EIGHTH, 20 - EIGHTH)),
    ([10, 20], [1, 3], "pinball:tau=0.5", -EIGHTH / 2, (20 - EIGHTH / 2,) * 2),
    ([1, -1], [1, 3], "hinge", EIGHTH, (EIGHTH - 1,) * 2),
    ([0, 6], [1, 1], "squared", -1, (3, 3)),
    ([1, -1], [1, 1], "squared-hinge", Fraction(1, 3), (0, 0)),
]


def two_inputs(y, weights, loss):
    return Problem([0, 1], y, weights=weights, loss=loss, kernel=APART, lam=1, intercept=True)


@pytest.mark.parametrize(("y", "weights", "loss", "f", "ends"), KNOWN)
@settings(max_examples=30, derandomize=True, deadline=None)
@given(
    errors=st.tuples(*[st.fractions(-2, 2, max_denominator=8)] * 2),
    size=st.sampled_from([1, Fraction(1, 100), Fraction(1, 10**9)]),
    shares=st.dictionaries(st.integers(0, 1), st.fractions(0, 1, max_denominator=6)),
)
def test_any_proposal_is_certified_truly(y, weights, loss, f, ends, errors, size, shares):
    problem = two_inputs(y, weights, loss)
    pins = [KinkSlope(term, 0, share) for term, share in shares.items() if problem.loss.profile.breaks]
    with precision(128):
        certificate = certified(problem, [f + size * errors[0], -f + size * errors[1]], pins)
    middle = Fraction(sum(ends)) / 2
    assert certificate.radius**2 >= size**2 * (errors[0] ** 2 + errors[1] ** 2)
    assert all(end in enclosure for end, enclosure in zip(ends, certificate.ends(), strict=True))
    assert middle in certificate.enclose_intercept()
    for enclosure, value in zip(certificate.enclose(problem.objective.points), (f, -f), strict=True):
        assert value + middle in enclosure


def test_slopes_that_do_not_balance_are_paid_for():
    """This f has no residual: it is the minimizer for a fixed offset. Only the sum of the slopes shows it wrong."""
    problem = two_inputs([1, -1], [1, 3], "hinge")
    with precision(128):
        certificate = certified(problem, [EIGHTH, -3 * EIGHTH], [KinkSlope(1, 0, Fraction(0))])
    assert certificate.residual < 1e-30
    assert certificate.radius >= 2 * EIGHTH


def test_the_problem_alone_says_whether_the_intercept_is_free():
    """f = 0 with b = 15 is optimal, and without b it is not."""
    free = Problem([0, 0], [10, 20], loss="pinball:tau=0.5", kernel=APART, lam=1, intercept=True)
    with precision(128):
        ours, plain = (certified(problem, [0]) for problem in (free, free.replace(intercept=False)))
    assert (ours.reaches(20), 15 in ours.enclose_intercept()) == (True, True)
    assert (plain.radius >= Fraction(1, 4), plain.intercept, plain.ends()) == (True, 0, None)


def test_an_intercept_far_from_the_optimal_ones_is_paid_for():
    """At b = 0 both slopes are 1/2, and this f has no residual there. So |s| = 1/2, and 2ε² = ε/2 + d/2 at ε = 2."""
    objective, f = two_inputs([10, 20], None, "pinball:tau=0.5").objective, [arb(1) / 8] * 2
    with precision(64):
        residual, radius = radius_of(objective, f, f, (), Fraction(14))
    assert (residual, 2 <= radius < 2.001) == (0, True)


def test_the_slope_at_a_corner_holds_both_sides():
    with precision(64):
        slope = RiskSlope(two_inputs([10, 20], None, "pinball:tau=0.5").objective, [arb(10), arb(20)])
        assert all(side in slope(arb(10)) for side in (Fraction(-1, 2), 0))
        assert slope(arb(15)).lower == slope(arb(15)).upper == 0


def test_the_ends_hold_for_every_f_in_wide_balls():
    with precision(64):
        least, greatest = optimal_intercepts(two_inputs([10, 20], None, "pinball:tau=0.5").objective, [arb(0, 1)] * 2)
    assert all(end in least for end in (9, 11))
    assert all(end in greatest for end in (19, 21))


def test_a_loss_that_is_flat_on_a_half_line_can_leave_an_interval():
    with precision(64):
        ends = optimal_intercepts(two_inputs([1, -1], [1, 2], "squared-hinge").objective, [arb(3), arb(-2)])
    assert [(end in each, each.width < 1e-15) for end, each in zip((-2, 1), ends, strict=True)] == [(True, True)] * 2


def test_irrational_slopes_balance_exactly():
    pieces = [{"until": 0, "value": "-z*log(3)"}, {"value": "z*log(3)"}]
    problem = two_inputs([10, 20], None, {"name": "pieces", "argument": "residual", "pieces": pieces})
    with precision(64):
        ends = optimal_intercepts(problem.objective, [arb(0)] * 2)
    assert [(end in each, each.width < 1e-15) for end, each in zip((10, 20), ends, strict=True)] == [(True, True)] * 2


def test_a_slope_too_small_for_any_precision_gives_wide_ends_and_no_digits():
    """f is right, but between the targets the slopes cancel to within exp(−10⁶)."""
    problem = two_inputs([0, 2 * 10**6], None, "logistic-regression")
    with precision(128):
        certificate = certified(problem, ["-1/4", "1/4"])
    assert 10**6 in certificate.enclose_intercept()
    assert not certificate.reaches(1)
