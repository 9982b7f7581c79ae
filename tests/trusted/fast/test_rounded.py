"""Gaussians in float64 stay within their stated errors of Arb's values."""

from fractions import Fraction

import numpy as np
import pytest
from flint import arb
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.trusted.fast.cases import COORDINATES, gaussian, points_of, settings_of, vector_of
from verify.trusted.fast.rounded import DECAY_ERROR, RoundedGaussian, bounding_box, decay, in_unit_box, normalised
from verify.trusted.numbers.balls import Indeterminate, precision, total
from verify.trusted.problem.kernel import gaussian_rates
from verify.trusted.problem.pairs import values_between


def test_decay_is_within_its_error_between_and_beyond_the_steps_of_its_table():
    exponents = np.concatenate([np.arange(0, 50 * 4096, 67) / 4096, np.random.default_rng(0).random(500), [-1, 1e300]])
    with precision(100):
        errors = [abs(arb(-max(t, 0)).exp() - v) for t, v in zip(exponents.tolist(), decay(exponents), strict=True)]
    assert all(error < DECAY_ERROR / 4 for error in errors)


@pytest.mark.parametrize("kind", COORDINATES)
@settings(max_examples=10)
@given(data=st.data())
def test_values_are_within_their_error_or_refused(kind, data):
    kernel, points = data.draw(settings_of(kind, st.integers(1, 8)))
    box, rates = bounding_box(points), gaussian_rates(kernel, len(points[0]))
    assert box == [(min(column), max(column)) for column in zip(*points, strict=True)]
    centres = in_unit_box(points, box)
    if sum(rate * (high - low) ** 2 for rate, (low, high) in zip(rates, box, strict=True)) > 2**32:
        with pytest.raises(Indeterminate):
            RoundedGaussian(rates, box, centres)
        return
    rounded = RoundedGaussian(rates, box, centres)
    with precision(200):
        pairs = zip(values_between(kernel, points, points), decay(rounded.exponents(centres)).ravel(), strict=True)
        assert all(abs(true - float(value)) < rounded.error for true, value in pairs)


def test_the_error_grows_as_it_must_with_the_box():
    points = points_of("float64", 30, 3).union(points_of("float64", 30, 3, offset=10**4))
    box = bounding_box(points)
    rounded = RoundedGaussian([Fraction(1)] * 3, box, centres := in_unit_box(points, box))
    true = np.array(list(map(float, values_between(gaussian(1), points, points))))
    assert rounded.error / 1000 < np.abs(decay(rounded.exponents(centres)).ravel() - true).max() < rounded.error


def test_points_outside_the_box_are_refused():
    with pytest.raises(ValueError, match="outside"):
        in_unit_box(points_of("float64", 5, 1), [(Fraction(0), Fraction(1, 100))])


@settings(max_examples=6)
@given(st.sampled_from([0, 5000, -5000]), st.sampled_from([0, 2000]))
def test_normalised_coefficients_account_for_what_they_lose(exponent, spread):
    with precision(300):
        column = [a * arb(1, 2.0**-55) for a in vector_of(9, 200, 1, exponent, spread)]
        (floats,), unit, lost = normalised([column])
        assert 1 / 4 <= np.abs(floats).sum() <= 1
        assert total(abs(a / unit - b) for a, b in zip(column, floats.tolist(), strict=True)) <= lost < 2**-50
