import operator
from fractions import Fraction

import numpy as np
import pytest
from flint import arb
from hypothesis import given
from hypothesis import strategies as st

from verify.trusted.numbers.balls import precision
from verify.trusted.numbers.float_bounds import (
    Bounds,
    Matrix,
    above,
    below,
    gaussians,
    largest_sum,
    spectral_norm,
    squared_distances,
    sums_by,
)

FLOATS = st.floats(-1e100, 1e100)


def point(x):
    return Bounds(np.array([x]), np.array([x]))


@given(FLOATS, FLOATS, st.sampled_from([operator.add, operator.sub, operator.mul, operator.truediv]))
def test_arithmetic_holds_the_exact_result(x, y, operation):
    if operation is not operator.truediv or abs(y) > 1e-100:
        (low,), (high,) = operation(point(x), point(y))
        assert Fraction(low) <= operation(Fraction(x), Fraction(y)) <= Fraction(high)


@pytest.mark.parametrize("name", ["exp", "log", "sqrt"])
def test_functions_hold_arbs_enclosure_and_are_narrow(name):
    rng = np.random.default_rng(0)
    xs = np.concatenate([rng.uniform(-689, 689, 500), rng.normal(size=500), np.log(2) * (np.arange(-40, 40) + 0.5)])
    xs = xs if name == "exp" else np.exp(xs / 2)
    with precision(128):
        for x, low, high in zip(xs, *getattr(Bounds(xs, xs), name)(), strict=True):
            true = getattr(arb(x), name)()
            assert arb(low) <= true <= arb(high)
            assert high - low < 1e-11 * (1 + abs(high))


def test_what_cannot_be_bounded_is_not():
    with np.errstate(all="ignore"):
        assert np.isnan([*1 / Bounds(np.array([-1.0]), np.array([1.0]))]).all()
    assert (point(-800.0).exp().lower, point(800.0).exp().upper) == (0, np.inf)
    assert np.isnan(largest_sum(np.array([[1, np.nan, 2.0]]), 1))


@given(st.fractions(-(10**30), 10**30))
def test_a_fraction_lies_between_neighbouring_floats(value):
    assert Fraction(below(value)) <= value <= Fraction(above(value))
    assert above(value) <= np.nextafter(below(value), np.inf)


def test_the_largest_sum_takes_no_negative_entry():
    assert largest_sum(np.array([[3, -1, 2, 5.0], [-1, -2, 4, -3]]), np.array([2, 3])) == pytest.approx([8, 4], 1e-14)


def exactly(array):
    return np.vectorize(Fraction, otypes=[object])(array)


def holds(bounds, exact):
    return bool(((exactly(bounds.lower) <= exact) & (exact <= exactly(bounds.upper))).all())


def cancelling(rng, *shape):
    """Of very different sizes, and nearly opposite in pairs, so that rounding shows."""
    values = rng.normal(size=shape) * 10.0 ** rng.integers(-8, 9, shape)
    values[..., 1::2] = -values[..., ::2] * (1 + 1e-14)
    return values


@given(st.integers(0, 10**6))
def test_sums_and_products_hold_the_exact_ones_for_any_members(seed):
    rng = np.random.default_rng(seed)
    left, right, widths = cancelling(rng, 3, 6), np.abs(cancelling(rng, 2, 6).T), rng.choice([0, 1e-9], (3, 6))
    member, wide = left + widths * rng.choice([0, 1], (3, 6)), Bounds(left, left + widths)
    assert holds(wide @ right, exactly(member) @ exactly(right))
    assert holds(Matrix.of([wide.T]).combined(right.T), exactly(right.T) @ exactly(member.T))
    assert holds(wide.sum(), exactly(member).sum(1))
    assert holds(wide.square(), exactly(member) ** 2)
    assert (exactly(wide.norm()) ** 2 >= (exactly(member) ** 2).sum(1)).all()
    assert (exactly(sums_by(left, np.array([1, 1, 0, 0, 1, 1])))[:, 1] >= exactly(left[:, [0, 1, 4, 5]]).sum(1)).all()


@given(st.integers(0, 10**6))
def test_distances_are_narrow_although_the_points_lie_far_out(seed):
    rng = np.random.default_rng(seed)
    x, weights = rng.normal(size=(6, 3)) + 1e6 * rng.integers(0, 2, (6, 1)), rng.choice([0, 0.3, 7], 3)
    found = squared_distances(Bounds.of(x[:4]), Bounds.of(x), Bounds.of(weights))
    exact = (((exactly(x[:4, None]) - exactly(x)) * exactly(weights)) ** 2).sum(2)
    assert holds(found, exact)
    assert (found.upper - found.lower <= 1e-6 * (1 + found.upper)).all()


@given(st.integers(0, 10**6))
def test_the_extremes_of_a_product_hold_every_choice_of_two_entries(seed):
    rng = np.random.default_rng(seed)
    matrix, usual, other = cancelling(rng, 2, 4).T, cancelling(rng, 4), cancelling(rng, 4)
    found = Matrix.of([Bounds.of(matrix)]).extremes(
        Bounds.of(usual), [Bounds.of(other)], lambda terms: largest_sum(terms[0], 2)
    )
    choices = [np.where(chosen, other, usual) for chosen in np.ndindex(2, 2, 2, 2) if sum(chosen) <= 2]
    assert holds(found, exactly(np.array(choices)) @ exactly(matrix))


def test_a_spectral_norm_is_a_little_above_the_largest_eigenvalue():
    """I − 3vvᵀ, for a unit vector v, has the eigenvalues 1 and −2."""
    assert 2 <= spectral_norm(Bounds.of(np.eye(4) - 0.75)) < 2.001
    assert 1 <= spectral_norm(Bounds.of(np.eye(50))) < 1.04
    assert spectral_norm(Bounds(np.eye(2), np.eye(2) + 1)) >= 3


@pytest.mark.parametrize(
    ("size", "width", "share"), [(1, 0, 0), (12, 0, 0), (1e-3, 0, 0), (0.5, 1e-12, 0), (0.5, 0, 2e-12)]
)
def test_gaussians_lie_within_their_errors_for_any_points_and_weights_that_are_allowed(size, width, share):
    """Each case makes another term of the bound the largest. The second cancels, and reaches below the table."""
    rng = np.random.default_rng(0)
    points, weights = size * rng.normal(size=(12, 2)), rng.uniform(0.5, 1, 2)
    points[1] = points[0] + 0.5
    allowed = Bounds(weights * (1 - share), weights * (1 + share))
    found = gaussians(points, np.full(2, width), np.arange(6), allowed)
    with precision(200):
        moved = points + np.vectorize(arb, "O")(rng.choice([-width, width], points.shape))
        for x in (moved * allowed.lower, moved * allowed.upper):
            exact = np.array([[(-sum(gap * gap for gap in a - b)).exp() for b in x] for a in x[:6]])
            assert (abs(exact - found.values) < found.errors).all()


def test_gaussians_leave_points_that_would_cancel_to_the_general_path():
    assert gaussians(np.array([[1e4], [1e4 + 1]]), np.zeros(1), np.arange(2), Bounds.of(np.ones(1))) is None
