"""A kernel's values in float64 with a bound on their error, and a predictor's values over a whole cell."""

from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from flint import arb

from verify.trusted.certificates.gram import blocks_of
from verify.trusted.errors import InputError
from verify.trusted.neighbourhoods.precomputed import norms_of_test_rows
from verify.trusted.numbers.balls import precision
from verify.trusted.numbers.float_bounds import MARGIN, UNIT, Bounds, Floats, above
from verify.trusted.problem.kernel import Kernel, Pairs, per_feature
from verify.trusted.problem.pairs import values_between
from verify.trusted.problem.points import Points

_BITS = 96
_LARGEST = 10**60
# Above 27/e³, the largest value of s³e⁻ˢ.
_THIRD_DERIVATIVE = Fraction(27, 20)


class Inputs:
    """The rows, then the points asked about. Coordinates are measured from the first, so that none cancels."""

    def __init__(self, rows: Points, at: Points) -> None:
        self.rows, self.at, self.all = rows, at, Points((*rows, *at))
        self.distances = lru_cache(maxsize=1)(self._distances)

    def _distances(self, rates: tuple[Fraction, ...]) -> tuple[Floats, Floats]:
        """Between the rounded points √rates·x, each to a relative (d + 4)u, and how far rounding moved each."""
        if any(abs(x.numerator) > _LARGEST * x.denominator for point in self.all for x in point):
            raise InputError(f"an audit takes features up to {_LARGEST:g} in size")
        offsets = np.array([[float(x - o) for x, o in zip(point, self.rows[0], strict=True)] for point in self.all])
        scaled = offsets * np.sqrt([float(rate) for rate in rates])
        squares = np.zeros((len(self.rows), len(scaled)))
        for where, _ in blocks_of(self.rows):
            for column in scaled.T:
                squares[where] += (column[: len(self.rows)][where, None] - column) ** 2
        return np.sqrt(squares, out=squares), 5 * UNIT * np.sqrt((scaled**2).sum(1)) + 1e-140


class _BoundedPairs(Pairs):
    def __init__(self, inputs: Inputs, where: slice) -> None:
        self.inputs, self.where = inputs, where

    def number(self, value: Fraction) -> Any:
        return Bounds.of(value)

    def squares(self, rates: Sequence[Fraction]) -> Any:
        dimension, largest = len(self.inputs.rows[0]), max(rates) or Fraction(1)
        distances, moved = self.inputs.distances(tuple(rate / largest for rate in per_feature(rates, dimension)))
        moved = moved[: len(distances)][self.where, None] + moved
        low, high = Bounds.around(distances[self.where], distances[self.where] * (dimension + 8) * UNIT + moved)
        distance = Bounds(np.maximum(low, 0), high)
        return distance * distance * largest


class Matrix(NamedTuple):
    """K between the rows and all inputs. A product with a is within ‖a‖₁·`errors` of the truth, however BLAS adds."""

    values: Floats
    errors: Floats
    norms: Floats  # at least ‖K(·, x)‖ for each input

    def times(self, coefficients: Floats) -> Floats:
        used = np.flatnonzero(coefficients.reshape(-1, coefficients.shape[-1]).any(0))
        return (
            coefficients @ self.values
            if 2 * len(used) > len(self.values)
            else coefficients[..., used] @ self.values[used]
        )


@np.errstate(all="ignore")
def matrix_of(kernel: Kernel, inputs: Inputs) -> Matrix:
    values, radii = np.empty((len(inputs.rows), len(inputs.all))), np.zeros(len(inputs.all))
    for where, part in blocks_of(inputs.rows):
        values[where], spread = _block(kernel, inputs, where, part)
        radii = np.maximum(radii, spread.max(0))
    largest = np.maximum(values.max(0), -values.min(0))
    errors = (radii + (len(values) + 32) * 2 * UNIT * largest) * MARGIN + 1e-200
    if not (largest + errors < float(_LARGEST)).all():
        raise InputError("the kernel's values are past the range of float64, in which an audit works")
    values.flags.writeable = False
    norms, size = np.sqrt(list(map(above, kernel.diagonal(inputs.all)))) * MARGIN + 1e-100, len(values)
    if kernel.takes_test_rows:
        norms[size:] = np.minimum(norms[size:], norms_of_test_rows(values, errors, kernel.least_eigenvalue))
    if not (norms < 1e60).all():
        raise InputError("the kernel's value at a point is past the range of float64, in which an audit works")
    return Matrix(values, errors, norms)


def _block(kernel: Kernel, inputs: Inputs, where: slice, rows: Points) -> tuple[Floats, Floats]:
    """The values between some rows and all inputs, and their errors."""
    if kernel.radial and kernel.is_gaussian_mixture:
        # A user's formula may ask for a function that only Arb has.
        with suppress(TypeError):
            low, high = kernel.formula(_BoundedPairs(inputs, where))
            return (low + high) / 2, high - low
    with precision(_BITS):
        balls = values_between(kernel, inputs.all, rows)
        middles, radii = (
            np.fromiter(map(float, map(part, balls)), float).reshape(-1, len(rows)).T for part in (arb.mid, arb.rad)
        )
    return middles, 2 * radii + 4 * UNIT * np.abs(middles) + 1e-300


class WidthCell(NamedTuple):
    """The matrices at a cell's start, middle and end, and the factors on squared distances at the last two."""

    matrices: tuple[Matrix, Matrix, Matrix]
    middle: Fraction
    end: Fraction

    def values(self, a: Floats, b: Floats) -> Bounds:
        """K(t)a + b, as a and b run bilinearly between the corners that their first two axes hold.

        With K(t) as a parabola through the three matrices, K(t)a(t) is its chord less t(1 − t) times a bend.
        """
        start = self.matrices[0]
        mass, b = np.abs(a).sum(-1).max((0, 1))[:, None], b[..., None]
        error = mass * np.maximum.reduce([matrix.errors for matrix in self.matrices]) + 8 * UNIT * np.abs(b).max((0, 1))
        if self.end == 1:
            corners = start.times(a) + b
            return (
                Bounds.around(corners[0, 0], error * MARGIN) if corners[:, :, 0, 0].size == 1 else _hull(corners, error)
            )
        at_start, at_middle, at_end = (matrix.times(a) for matrix in self.matrices)
        t, change = (self.middle - 1) / (self.end - 1), at_end - at_start
        if not 0 < t < 1:
            raise ValueError("the middle of a cell lies inside it")
        curvature = (at_start + float(t) * change - at_middle) * float(1 / (t * (1 - t)))
        bend = _hull(-(curvature + change[:, -1:] - change[:, :1]) / 4, error * above(1 + 1 / (t * (1 - t))))
        # A mixture of Gaussians has |K‴| ≤ κ²·max s³e⁻ˢ/q³, and the three factors of the remainder are at most h³/4.
        remainder = above(_THIRD_DERIVATIVE * (abs(self.end - 1) / min(self.end, Fraction(1))) ** 3 / 24)
        corners = np.stack([at_start[:, 0] + b[:, 0], at_end[:, -1] + b[:, -1]], 1)
        chord = _hull(corners, error + mass * remainder * start.norms.max() ** 2)
        return chord + Bounds(np.minimum(bend.lower, 0), np.maximum(bend.upper, 0))


def _hull(corners: Floats, error: Floats) -> Bounds:
    return Bounds(
        Bounds.around(corners.min((0, 1)), error * MARGIN).lower,
        Bounds.around(corners.max((0, 1)), error * MARGIN).upper,
    )
