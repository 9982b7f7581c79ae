"""Gaussians in float64, within the absolute errors that docs/error-bounds.md proves."""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np
from flint import arb

from verify.trusted.numbers.balls import Indeterminate, magnitude, total
from verify.trusted.numbers.float_bounds import UNIT, Floats, exp_near
from verify.trusted.problem.points import Points

Box = Sequence[tuple[Fraction, Fraction]]

_WIDEST = 2**30
DECAY_ERROR = 16 * UNIT


def decay(exponents: Floats) -> Floats:
    """Within `DECAY_ERROR` of exp(−max(t, 0)). It stops at exp(−48) < 2⁻⁶⁹, since products that underflow are slow."""
    return exp_near(np.clip(-exponents, -48, 0))


def bounding_box(points: Points) -> Box:
    unit = points.denominator
    least = [x - Fraction(column[0], unit) for x, column in zip(points[0], points.columns, strict=True)]
    return [(low, low + Fraction(max(column), unit)) for low, column in zip(least, points.columns, strict=True)]


def in_unit_box(points: Points, box: Box) -> Floats:
    """Correctly rounded coordinates in which `box`, which holds the points, is [−1, 1]ᵈ."""
    columns = []
    for (low, high), (least, most), column in zip(box, bounding_box(points), points.columns, strict=True):
        if not low <= least <= most <= high:
            raise ValueError("a point lies outside the box")
        start, step = (
            (value / ((high - low) or 1)) for value in (2 * least - low - high, Fraction(2, points.denominator))
        )
        below = start.denominator * step.denominator
        first, each = start.numerator * step.denominator, step.numerator * start.denominator
        columns.append([(first + each * x) / below for x in column])
    return np.array(columns).T


class RoundedGaussian:
    """The Gaussian with these rates, between any points of [−1, 1]ᵈ and the `centres` there."""

    def __init__(self, rates: Sequence[Fraction], box: Box, centres: Floats) -> None:
        weights = [rate * (high - low) ** 2 / 4 for rate, (low, high) in zip(rates, box, strict=True)]
        if sum(weights) > _WIDEST:
            raise Indeterminate("the box is too many widths across for float64")
        self.weights = np.array(list(map(float, weights)))
        self._right = np.vstack([centres.T, np.ones(len(centres)), centres**2 @ self.weights])
        # Of an exponent, and of a value.
        self.error = float((len(rates) + 6) * 8 * UNIT * self.weights.sum() + DECAY_ERROR)

    def exponents(self, points: Floats) -> Floats:
        left = np.column_stack([-2 * self.weights * points, points**2 @ self.weights, np.ones(len(points))])
        return left @ self._right


def normalised(columns: Sequence[Sequence[arb]]) -> tuple[list[Floats], arb, float]:
    """Coefficients as floats times a unit, with ‖floats‖₁ ≤ 1; and the 1-norm of what that loses, in this unit."""
    mass = total(abs(a) for column in columns for a in column).upper()
    if not (mass.is_finite() and mass > 0):
        raise Indeterminate("the coefficients have no positive, finite size")
    unit = arb((1, magnitude(mass) + 1))
    scaled = [[a / unit for a in column] for column in columns]
    floats = [list(map(float, column)) for column in scaled]
    lost = total(abs(a - b) for pair in zip(scaled, floats, strict=True) for a, b in zip(*pair, strict=True))
    return list(map(np.array, floats)), unit, float_above(lost)


def float_above(value: arb) -> float:
    if not value < 2**1000:
        raise Indeterminate("a number is too large for float64")
    return float(np.nextafter(float(value.upper()), np.inf))
