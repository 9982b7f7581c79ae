"""Intervals in float64 arrays, for work too large for Arb. Every rounding error of an audit is accounted for here.

They rest on IEEE's + − × ÷ √ alone. With u = 2⁻⁵³, each is off by at most u times its result, or by less than 2⁻¹⁰²²
where it underflows. So a sum of n products, in any order, is off by at most 2nu times the sum of their sizes.
An end may be infinite or NaN, so whoever uses one must ask a question that NaN fails.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from math import inf, nextafter
from typing import Any, NamedTuple

import numpy as np
from flint import arb
from numpy.typing import NDArray

from verify.trusted.numbers.balls import precision
from verify.trusted.numbers.interval import Interval

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]
Indices = NDArray[np.intp]

UNIT = 2.0**-53
_TINY = 2.0**-1000
_EXP_LIMIT, _EXP_STEPS = 690, 256
# Two exponents this near share one exponential, and a norm this small needs no sharpening.
_NEAR = 2.0**-20
# ‖x‖² + ‖x′‖² − 2x·x′ is used only where it cancels by less than this factor.
_CANCELLATION = 16
_GAUSSIAN_ERROR = 2e-11


def down(x: Any) -> Any:
    """Below every number that one operation can round to x."""
    return _moved(x, -1)


def up(x: Any) -> Any:
    return _moved(x, 1)


def _moved(x: Any, side: int) -> Any:
    moved = np.abs(x) * (side * 4 * UNIT)
    moved += side * _TINY
    moved += x
    return moved


def below(value: Fraction, sign: int = 1) -> float:
    """A float that is at most sign·value: within ±2¹⁰²³, the largest. Whole numbers are quicker than fractions."""
    numerator, denominator = map(int, (value if type(value) is Fraction else Fraction(value)).as_integer_ratio())
    if abs(numerator := sign * numerator) >> 1023 >= denominator:
        return 2.0**1023 if numerator > 0 else -inf
    p, q = (near := numerator / denominator).as_integer_ratio()
    return near if p * denominator <= numerator * q else nextafter(near, -inf)


def above(value: Fraction) -> float:
    return -below(value, -1)


def _rounding(terms: int) -> float:
    """Relative to the terms' sizes, with a few operations to spare for working out the bound itself."""
    return 2 * UNIT * (terms + 8)


@dataclass(frozen=True, eq=False)
class Bounds:
    """Operands may also be exact: floats, fractions and arrays of either."""

    lower: Any
    upper: Any

    __array_ufunc__ = None  # so that an array leaves its arithmetic with Bounds to us

    def __iter__(self) -> Iterator[Any]:
        return iter((self.lower, self.upper))

    @staticmethod
    def _make(ends: Iterable[Any]) -> "Bounds":
        """As a named tuple has it, so that it can be frozen like one."""
        lower, upper = ends
        return Bounds(lower, lower if np.ndim(lower) and np.array_equal(lower, upper) else upper)

    @staticmethod
    def of(value: Any) -> "Bounds":
        if isinstance(value, Bounds):
            return value
        if isinstance(value, Interval):
            return Bounds(np.float64(below(value.lower)), np.float64(above(value.upper)))
        if isinstance(value, arb):
            return Bounds.of(Interval.around(value)) if value.is_finite() else Bounds(np.float64(-inf), np.float64(inf))
        exact = np.asarray(value, object if isinstance(value, int) else None)
        if exact.dtype != object:
            return Bounds(floats := exact.astype(np.float64, copy=False), floats)
        low, high = (np.array(list(map(end, exact.flat))).reshape(exact.shape) for end in (below, above))
        return Bounds(low, low if np.array_equal(low, high) else high)

    @staticmethod
    def around(centre: Any, radius: Any) -> "Bounds":
        return Bounds(down(centre - radius), up(centre + radius))

    @staticmethod
    def where(condition: Any, chosen: Any, other: Any) -> "Bounds":
        return Bounds(*map(np.where, [condition] * 2, Bounds.of(chosen), Bounds.of(other)))

    @staticmethod
    def joined(parts: Sequence[Any], axis: int = 0) -> "Bounds":
        return Bounds(*(np.concatenate(ends, axis) for ends in zip(*map(Bounds.of, parts), strict=True)))

    def rearranged(self, arrange: Callable[[Any], Any]) -> "Bounds":
        lower = arrange(self.lower)
        return Bounds(lower, lower if self.upper is self.lower else arrange(self.upper))

    def __getitem__(self, index: Any) -> "Bounds":
        return self.rearranged(lambda end: end[index])

    @property
    def T(self) -> "Bounds":
        return self.rearranged(np.transpose)

    @property
    def size(self) -> Any:
        return np.abs(self.lower) if self.upper is self.lower else np.maximum(-self.lower, self.upper)

    @property
    def middle(self) -> Any:
        return self.lower if self.upper is self.lower else (self.lower + self.upper) / 2

    def ball(self) -> tuple[Any, Any]:
        """A centre, and a radius."""
        middle = self.middle
        return middle, 0.0 if self.upper is self.lower else up(np.maximum(self.upper - middle, middle - self.lower))

    def widened(self, radius: Any) -> "Bounds":
        return Bounds(down(self.lower - radius), up(self.upper + radius))

    def hull(self, other: "Bounds") -> "Bounds":
        return Bounds(np.minimum(self.lower, other.lower), np.maximum(self.upper, other.upper))

    def common(self, other: "Bounds") -> "Bounds":
        return Bounds(np.fmax(self.lower, other.lower), np.fmin(self.upper, other.upper))

    def over(self, axis: Any) -> "Bounds":
        """The hull along an axis."""
        return Bounds(self.lower.min(axis), self.upper.max(axis))

    def __neg__(self) -> "Bounds":
        return Bounds(-self.upper, -self.lower)

    def __add__(self, other: Any) -> "Bounds":
        low, high = Bounds.of(other)
        return Bounds(down(self.lower + low), up(self.upper + high))

    def __sub__(self, other: Any) -> "Bounds":
        low, high = Bounds.of(other)
        return Bounds(down(self.lower - high), up(self.upper - low))

    def __mul__(self, other: Any) -> "Bounds":
        ours, theirs = (each[0:1] if each[0] is each[1] else each for each in (tuple(self), tuple(Bounds.of(other))))
        low, *others = (one * another for one in ours for another in theirs)
        high = low
        for product in others:
            low, high = np.minimum(low, product), np.maximum(high, product)
        return Bounds(down(low), up(high))

    def __radd__(self, other: Any) -> "Bounds":
        return self + other

    def __rsub__(self, other: Any) -> "Bounds":
        return Bounds.of(other) - self

    def __rmul__(self, other: Any) -> "Bounds":
        return self * other

    def __rtruediv__(self, other: Any) -> "Bounds":
        apart = np.where((self.lower > 0) | (self.upper < 0), 1.0, np.nan)
        return Bounds(down(apart / self.upper), up(apart / self.lower)) * other

    def __truediv__(self, other: Any) -> "Bounds":
        return self * (1 / Bounds.of(other))

    def __matmul__(self, other: Any) -> "Bounds":
        (ours, our_radius), (theirs, their_radius) = self.ball(), Bounds.of(other).ball()
        rounding, their_size = _rounding(ours.shape[-1]), np.abs(theirs)
        radius = np.abs(ours) @ (their_size * rounding + their_radius)
        if np.ndim(our_radius):
            radius += our_radius @ (their_size + their_radius)
        return Bounds.around(ours @ theirs, radius * (1 + rounding) + _TINY)

    def __rmatmul__(self, other: Any) -> "Bounds":
        return Bounds.of(other) @ self

    def sum(self, axis: int = -1) -> "Bounds":
        error = self.size.sum(axis) * _rounding(self.lower.shape[axis])
        return Bounds(down(self.lower.sum(axis) - error), up(self.upper.sum(axis) + error))

    def square(self) -> "Bounds":
        return Bounds(down(np.maximum(np.maximum(self.lower, -self.upper), 0) ** 2), up(self.size**2))

    def sqrt(self) -> "Bounds":
        """Of a quantity known not to be negative."""
        return Bounds(down(np.sqrt(np.maximum(self.lower, 0))), up(np.sqrt(self.upper)))

    def norm(self, axis: int = -1) -> Any:
        """At least the Euclidean length."""
        return up(np.sqrt(sum_above(self.size**2, axis)))

    def exp(self) -> "Bounds":
        low, width = exp_near(self.lower), self.upper - self.lower
        high = low * (2 * width + (1 + 32 * UNIT)) if np.all(width <= _NEAR) else exp_near(self.upper) * (1 + 32 * UNIT)
        low = low * (1 - 32 * UNIT)
        if not (np.min(self.lower, initial=0) >= -_EXP_LIMIT and np.max(self.upper, initial=0) <= _EXP_LIMIT):
            low, high = np.where(self.lower < -_EXP_LIMIT, 0, low), np.where(self.upper > _EXP_LIMIT, inf, high)
        return Bounds(low, high)

    def log(self) -> "Bounds":
        """NumPy proposes, and `exp` checks."""
        low, high = (
            np.log(end) + side * 1e-12 * (1 + np.abs(np.log(end))) for side, end in zip((-1, 1), self, strict=True)
        )
        fitting = (Bounds(low, low).exp().upper <= self.lower) & (Bounds(high, high).exp().lower >= self.upper)
        return Bounds(np.where(fitting, low, np.nan), np.where(fitting, high, np.nan))


@cache
def _exponentials() -> Floats:
    """At the multiples of 1/256 from −690 on, each to 5u."""
    with precision(128):
        whole = [float(arb(k).exp()) for k in range(-_EXP_LIMIT, _EXP_LIMIT + 1)]
        table = np.outer(whole, [float((arb(k) / _EXP_STEPS).exp()) for k in range(_EXP_STEPS)]).ravel()
    table.flags.writeable = False
    return table


def exp_near(x: Any) -> Any:
    """Of x cut off at ±690, to 16u."""
    return _exp_of_steps(np.clip(x, -_EXP_LIMIT, _EXP_LIMIT) * _EXP_STEPS)


def _exp_of_steps(rest: Any) -> Any:
    """Of 1/256 of this, which it overwrites. What the table leaves is exact and at most 1/512, so r⁵/120 < 3u."""
    steps = np.rint(rest)
    rest -= steps
    series = rest * (1 / 24 / _EXP_STEPS**4)
    for coefficient in (1 / 6 / _EXP_STEPS**3, 1 / 2 / _EXP_STEPS**2, 1 / _EXP_STEPS):
        series += coefficient
        series *= rest
    series += 1
    steps += _EXP_LIMIT * _EXP_STEPS
    series *= _exponentials().take(steps.astype(np.intp), mode="clip")
    return series


def sum_above(values: Floats, axis: int = -1) -> Any:
    """At least the sum of numbers that are not negative, even if each was rounded once or twice."""
    return values.sum(axis) * (1 + _rounding(values.shape[axis])) + _TINY


def sums_by(values: Floats, groups: Indices) -> Floats:
    """At least each group's sum along the last axis. Groups are numbered from 0, and none is empty."""
    order = np.argsort(groups, kind="stable")
    starts, ordered = np.flatnonzero(np.diff(groups[order], prepend=-1)), values[..., order]
    sums, sizes = (np.add.reduceat(each, starts, -1) for each in (ordered, np.abs(ordered)))
    return np.where(sizes == 0, 0, up(sums + sizes * _rounding(len(groups))))


def largest_sum(values: Floats, counts: Any) -> Any:
    """At least the largest sum of at most `counts` entries along the last axis. It is NaN if one of them is."""
    most = min(int(np.max(counts, initial=0)), values.shape[-1])
    if not most:
        return np.zeros(values.shape[:-1])
    top = np.maximum(np.partition(values, -most, axis=-1)[..., -most:] if most > 1 else values.max(-1)[..., None], 0)
    if np.min(counts) < most:
        top = np.where(np.arange(most)[::-1] < np.expand_dims(counts, -1), np.sort(top, axis=-1), 0)
    return sum_above(top) * (top.any(-1))


def squared_distances(left: Bounds, right: Bounds, weights: Bounds) -> Bounds:
    """Σ (weight·(x − x′))² between the rows of two matrices. Weights are not negative."""
    weight, spread = weights.ball()
    ours, theirs = left.middle * weight, right.middle * weight
    our_norms, their_norms = (ours**2).sum(1)[:, None], (theirs**2).sum(1)
    squares = np.c_[-2 * ours, our_norms, np.ones(len(ours))] @ np.c_[theirs, np.ones(len(theirs)), their_norms].T
    near = np.flatnonzero(~(squares * _CANCELLATION > our_norms + their_norms))
    for some in np.array_split(near, 1 + len(near) * len(weight) // 2**22):
        squares.flat[some] = ((ours[some // len(theirs)] - theirs[some % len(theirs)]) ** 2).sum(1)
    share = _rounding(2 * _CANCELLATION * (len(weight) + 2)) + up(
        np.max(spread / np.where(weights.upper == 0, inf, weight))
    )
    # How far the points in floats can lie from the true ones, or seem to by underflow.
    moved = [Bounds.of((each.ball()[1] + 2 * UNIT * each.size) * weights.upper).norm() for each in (left, right)]
    distances, apart = np.sqrt(squares, out=squares), 4 * moved[0][:, None] + (4 * moved[1] + 2.0**-480)
    low = np.maximum(distances * (1 - share) - apart, 0)
    return Bounds(np.square(low, out=low), np.square(distances * (1 + share) + apart))


class Matrix(NamedTuple):
    """A matrix that is kept for many products. A product with a is within ‖a‖₁·`errors` of the truth."""

    values: Floats
    errors: Floats  # one for each column

    @staticmethod
    def of(blocks: Sequence[Bounds]) -> "Matrix":
        values = np.concatenate([block.middle for block in blocks])
        widths = np.max([(high - low).max(0, initial=0) for low, high in blocks], 0)
        sizes = np.maximum(values.max(0, initial=0), -values.min(0, initial=0))
        return Matrix(values, up(widths / 2 + sizes * _rounding(len(values))))

    def bounds(self) -> Bounds:
        return Bounds.around(self.values, self.errors)

    def combined(self, coefficients: Floats, rows: Indices | None = None) -> Bounds:
        """coefficients @ self. If this holds only some `rows`, in order, the other coefficients must be 0."""
        used = np.flatnonzero(coefficients.reshape(-1, coefficients.shape[-1]).any(0))
        if rows is None and 2 * len(used) >= len(self.values):
            product = coefficients @ self.values
        else:
            product = coefficients[..., used] @ self.values[used if rows is None else np.searchsorted(rows, used)]
        return Bounds.around(product, up(sum_above(np.abs(coefficients))[..., None] * self.errors))

    def extremes(self, usual: Bounds, others: Sequence[Bounds], worst: Callable[[list[Floats]], Floats]) -> Bounds:
        """Holds c @ self, where c is within `usual` but for some entries, which are within one of the `others`.

        `worst` gets, for each of the others, what each entry would add to each column's sum, and bounds their total.
        """
        (centre, radius), ends = usual.ball(), []
        steps = [(middle - centre, spread - radius) for middle, spread in map(Bounds.ball, others)]
        for start in range(0, len(self.errors), 64):
            block = np.ascontiguousarray(self.values[:, start : start + 64].T)
            sizes = np.abs(block)
            middle, spread = block @ centre, sizes @ (radius + 0 * centre)
            terms = [(block * shift, sizes * growth) for shift, growth in steps]
            fall, rise = worst([wider - by for by, wider in terms]), worst([wider + by for by, wider in terms])
            ends.append(Bounds(middle - spread - fall, middle + spread + rise))
        # That also covers the few roundings above, each relative to these sizes.
        size = sum_above(np.max([each.size for each in (usual, *others)], 0))
        return Bounds.joined(ends).widened(up(size * self.errors) * 8)


def gaussians(points: Floats, widths: Floats, rows: Indices, weights: Bounds) -> Matrix | None:
    """exp(−Σ (weight·(x − x′))²) between some rows and all points, in few passes. None where that would cancel.

    Each column of the points may be off by its `widths`.
    An exponent that is off by δ ≤ 1 moves its value by at most 2δ. One off by the share ρ ≤ ½ moves it by at most ρ.
    """
    (weight, spread), x = weights.ball(), points * weights.middle
    norms, ones = np.einsum("jk,jk->j", x, x), np.ones(len(x))
    largest, share = norms.max() + norms, np.max(spread / np.where(weights.upper == 0, inf, weight))
    # A distance is off by at most twice `moved`, and its exponential by less.
    moved = np.sqrt(sum_above((widths * weight) ** 2)) + 4 * UNIT * np.sqrt(largest)
    errors = 4 * _rounding(2 * len(weight)) * largest + 4 * moved + 4 * share + _rounding(len(x) + 8)
    if not errors.max() < _GAUSSIAN_ERROR:
        return None
    # Below the table, e⁻⁶⁹⁰ stands for the value.
    left, right = np.column_stack([2 * x[rows], -norms[rows], ones[rows]]) * _EXP_STEPS, np.vstack([x.T, ones, -norms])
    values, step = np.empty((len(rows), len(x))), 1 + 2**14 // len(x)
    for start in range(0, len(rows), step):
        values[start : start + step] = _exp_of_steps(left[start : start + step] @ right)
    return Matrix(values, errors)


def spectral_norm(matrix: Bounds) -> float:
    """Of a symmetric A. ‖A‖⁶⁴ is at most the Frobenius norm of A⁶⁴, and at least 1/√size of it."""
    middle, radius = matrix.ball()
    if (frobenius := Bounds.of(matrix.norm()).norm()) < _NEAR:
        return float(frobenius)
    scale = Bounds.of(middle).norm().max() + _TINY
    power = Bounds.of(np.triu(middle) + np.triu(middle, 1).T) / scale
    for _ in range(6):
        power @= power
    root = Bounds.of(Bounds.of(power.norm()).norm())
    for _ in range(6):
        root = root.sqrt()
    # What is true of one triangle is true of the other.
    return float((root * scale + Bounds.of(Bounds.of(radius + 0 * middle).norm()).norm() * 2).upper)
