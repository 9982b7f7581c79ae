"""sup |e + b| for e = Σ a_i K(·, x_i) over one or two Gaussians, by branch and bound on many cells at once, in float64.

Unless it is within the tail of |b|, the supremum is met at a point x where the gradient of e vanishes, or its part
along a face of the box; so each face is a cell. Let x lie in a cell with the middle m and the radius r, in widths.

1. By the norm. With k = exp(−r²), the part of K(·, m) that is orthogonal to K(·, x) and its derivatives has a squared
   norm of at most 1 − k²(1 + 2r²). So e(x)·K(x, m) is within ‖e‖ times the root of that from e(m).
2. By distance. |e(x)| ≤ Σ |a_i|·exp(−(‖m − x_i‖ − r)₊²).

A cell's bound is thus one on the supremum, should that be met there. docs/error-bounds.md accounts for rounding.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import product

import numpy as np
from flint import arb

from verify.trusted.enclosures.cells import Expansion
from verify.trusted.fast.rounded import (
    DECAY_ERROR,
    RoundedGaussian,
    bounding_box,
    decay,
    float_above,
    in_unit_box,
    normalised,
)
from verify.trusted.numbers.balls import Indeterminate, ball, upper
from verify.trusted.numbers.float_bounds import UNIT, Floats
from verify.trusted.problem.kernel import Kernel, gaussian_rates
from verify.trusted.problem.points import Point, Points, Space

# A relative error that covers the few roundings in a cell's bound.
_SLACK = 2.0**-40
_SHORTEST_SIDE = 2.0**-40
# In widths. Beyond it, e is below its mass times exp(−25).
_MARGIN = 5
# Squared radii: the bound by the norm is tried below the one, and that by distance above the other.
_SMALL, _LARGE = 1, 1 / 4
_LEAST_BATCH = 128
# What a cell costs beside its values of a kernel, in the same unit.
_OVERHEAD = 100
# Values in a block, so that it stays in the processor's cache.
_BLOCK = 2**16


class FloatSupremum:
    """`norm` is a Gaussian and a bound on ‖e‖ in its space. Raises Indeterminate where float64 cannot serve."""

    def __init__(
        self, expansions: Sequence[Expansion], centres: Points, space: Space, norm: tuple[Kernel, arb], constant: arb
    ) -> None:
        kernels = [kernel for kernel, _ in expansions]
        rates = [found for kernel in kernels if (found := gaussian_rates(kernel, space.dimension))]
        if len(rates) < len(kernels):
            raise Indeterminate("a kernel is no Gaussian")
        self.columns, self.unit, lost = normalised([column for _, column in expansions])
        self.box = space.box or list(map(_with_margin, bounding_box(centres), zip(*rates, strict=True)))
        points = in_unit_box(centres, self.box)
        self.gaussians = [RoundedGaussian(each, self.box, points) for each in rates]
        self.weights, self.norm = self.gaussians[kernels.index(norm[0])].weights, float_above(norm[1] / self.unit)
        self.constants = np.array([[float_above(sign * constant / self.unit)] for sign in (1, -1)])
        self.error = 2 * (max(each.error for each in self.gaussians) + lost + (len(centres) + 4) * UNIT)
        self.tail = arb(0) if space.box else abs(constant) + self.unit * arb(-(_MARGIN**2)).exp()
        self.spent, self.best, self._closed, self._witness = 0, 0.0, 0.0, points[0]
        self.middles = np.array(list(product((-1.0, 0.0, 1.0) if space.box else (0.0,), repeat=space.dimension)))
        self.halves = 1 - np.abs(self.middles)
        self.bounds = self._bounds(self.middles, self.halves)

    @property
    def witness(self) -> Point:
        """The highest middle so far."""
        places = zip(self.box, self._witness.tolist(), strict=True)
        return tuple((low + high + (high - low) * Fraction(place)) / 2 for (low, high), place in places)

    def search(self, target: Fraction, ratio: float, budget: int) -> Fraction:
        """At least the supremum. It seeks no less than `target` or `ratio` times the best, for `budget` values."""
        goal = float(ball(target) / self.unit) * (1 - _SLACK)
        while True:
            is_open = self.bounds > max(goal, ratio * self.best)
            self._closed = float(self.bounds[~is_open].max(initial=self._closed))
            self.middles, self.halves, self.bounds = self.middles[is_open], self.halves[is_open], self.bounds[is_open]
            if not len(self.bounds) or self.spent >= budget or not self._split():
                return max(upper(self.unit * float(self.bounds.max(initial=self._closed))), upper(self.tail))

    def _split(self) -> bool:
        """Halve the most promising cells across their longest sides."""
        order = np.argsort(-self.bounds, kind="stable")
        chosen, others = np.split(order, [max(_LEAST_BATCH, len(order) // 4)])
        middles, halves = self.middles[chosen], self.halves[chosen]
        longest = np.arange(len(chosen)), np.argmax(halves**2 * self.weights, axis=1)
        if halves[longest].min() < _SHORTEST_SIDE:
            return False
        steps = np.zeros_like(halves)
        steps[longest] = halves[longest] / 2
        middles, halves = np.vstack([middles - steps, middles + steps]), np.tile(halves - steps, (2, 1))
        bounds = np.minimum(self._bounds(middles, halves), np.tile(self.bounds[chosen], 2))
        self.middles, self.halves = np.vstack([self.middles[others], middles]), np.vstack([self.halves[others], halves])
        self.bounds = np.concatenate([self.bounds[others], bounds])
        return True

    def _bounds(self, middles: Floats, halves: Floats) -> Floats:
        squared = halves**2 @ self.weights * (1 + _SLACK)
        large, small = squared > _LARGE, squared < _SMALL
        ends = np.full((2, len(middles)), np.inf)  # above e and above −e
        ends[:, small] = self._by_norm(middles[small], squared[small])
        ends[:, large] = np.minimum(ends[:, large], self._by_distance(middles[large], halves[large]))
        return (ends + self.constants + _SLACK * (np.abs(ends) + np.abs(self.constants))).max(axis=0)

    def _by_norm(self, middles: Floats, squared: Floats) -> Floats:
        values = self._values(middles)
        heights = np.abs(values + self.constants[0])
        if heights.max(initial=0) > self.best:
            self.best, self._witness = float(heights.max()), middles[np.argmax(heights)]
        least = decay(squared) - 2 * DECAY_ERROR
        reach = self.norm * np.sqrt(1 + _SLACK - least**2 * (1 + 2 * squared)) * (1 + _SLACK) + self.error
        ends = np.array([values, -values]) + reach
        return np.maximum(ends, ends / least)

    def _values(self, middles: Floats) -> Floats:
        """e, within `error`."""
        values = np.zeros(len(middles))
        for gaussian, column, part in self._blocks(len(middles)):
            values[part] += decay(gaussian.exponents(middles[part])) @ column
        return values

    def _by_distance(self, middles: Floats, halves: Floats) -> Floats:
        sizes = np.full(len(middles), self.error)
        for gaussian, column, part in self._blocks(len(middles)):
            radii = np.sqrt(halves[part] ** 2 @ gaussian.weights) * (1 + _SLACK) + 2 * gaussian.error**0.5
            gaps = np.maximum(np.sqrt(np.abs(gaussian.exponents(middles[part]))) - radii[:, None], 0)
            sizes[part] += decay(gaps * gaps) @ np.abs(column)
        return sizes

    def _blocks(self, count: int) -> Iterator[tuple[RoundedGaussian, Floats, slice]]:
        for gaussian, column in zip(self.gaussians, self.columns, strict=True):
            self.spent += count * (len(column) + _OVERHEAD)
            step = -(-_BLOCK // len(column))
            yield from ((gaussian, column, slice(start, start + step)) for start in range(0, count, step))


def _with_margin(side: tuple[Fraction, Fraction], rates: Sequence[Fraction]) -> tuple[Fraction, Fraction]:
    if not any(rates):
        return side
    if not all(rates):
        raise Indeterminate("one kernel ignores a feature that the other uses")
    margin = Fraction(2) ** -((min(rates).numerator.bit_length() - min(rates).denominator.bit_length() - 1) // 2)
    return side[0] - _MARGIN * margin, side[1] + _MARGIN * margin
