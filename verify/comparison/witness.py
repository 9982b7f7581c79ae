"""Local search in float64 for a point where Σ a_i K(x, x_i) is large. What it finds is certified elsewhere."""

from collections.abc import Sequence
from fractions import Fraction
from math import lcm
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from verify.solve.numbers import LARGE, Floats, to_float
from verify.trusted.enclosures.cells import Expansion
from verify.trusted.problem.kernel import Kernel, Pairs, per_feature
from verify.trusted.problem.points import Point, Points, Space

_STARTS = 4
_STEPS = 40
_WORK = 10**9


class FloatPairs(Pairs):
    """Each row of `left` with each of `right`. Both are measured from `origin`, or offset data would cancel."""

    def __init__(self, left: Floats, right: Floats, origin: Floats) -> None:
        self.left, self.right, self.origin = left, right, origin

    def number(self, value: Fraction) -> float:
        return to_float(value)

    def squares(self, rates: Sequence[Fraction]) -> Any:
        roots = np.sqrt(
            [to_float(rate) for rate in (rates if len(rates) == 1 else per_feature(rates, len(self.origin)))]
        )
        return cdist(self.left * roots, self.right * roots, "sqeuclidean")

    def manhattan(self, rate: Fraction) -> Any:
        return cdist(self.left, self.right, "cityblock") * to_float(rate)

    def function(self, name: str, *values: Any) -> Any:
        return getattr(np, {"pow": "power", "min": "minimum", "max": "maximum"}.get(name, name))(*values)

    def dot(self) -> Any:
        return (self.left + self.origin) @ (self.right + self.origin).T


class FloatFunction:
    """A sum of kernel expansions on shared centres, as a function of the offset from the first centre."""

    def __init__(self, expansions: Sequence[Expansion], centres: Points, space: Space, constant: float = 0) -> None:
        self.expansions = [(kernel, np.array([float(a) for a in column])) for kernel, column in expansions]
        self.space, self.origin, self.constant = space, centres[0], constant
        self.float_origin = np.array([to_float(x) for x in self.origin])
        self.centres = self.offsets(centres)
        ends: Any = self.offsets(Points(zip(*space.box, strict=True))) if space.box else (-np.inf, np.inf)
        self.low, self.high = ends
        self.lengths = np.minimum(self._decay_lengths(expansions[0][0]), self.high - self.low)

    def offsets(self, points: Points) -> Floats:
        unit = lcm(points.denominator, Points([self.origin]).denominator)
        whole = np.array(points.scaled(unit), object) - np.array(Points([self.origin]).scaled(unit), object)
        return (np.clip(whole, -LARGE * unit, LARGE * unit) / unit).astype(np.float64)

    def point(self, offset: Floats) -> Point:
        """The exact point of the space near an offset, in decimals that are short on the kernel's scale."""
        places = [9 - int(np.floor(np.log10(length))) for length in self.lengths]
        point = [round(o + Fraction(x), n) for o, x, n in zip(self.origin, offset.tolist(), places, strict=True)]
        for k, (low, high) in enumerate(self.space.box or ()):
            point[k] = min(max(point[k], low), high)
        return tuple(point)

    def __call__(self, offsets: Floats) -> Floats:
        pairs = FloatPairs(offsets, self.centres, self.float_origin)
        return np.nan_to_num(sum(kernel.formula(pairs) @ column for kernel, column in self.expansions)) + self.constant

    def _decay_lengths(self, kernel: Kernel) -> Floats:
        """How far to move along each feature for the kernel to fall halfway."""
        dimension = self.space.dimension
        if not kernel.decaying:
            return np.full(dimension, np.inf if self.space.box else np.ptp(self.centres) / 4 or 1.0)
        distances, lengths = 2.0 ** np.arange(-250, 250), []
        for feature in range(1 if kernel.radial else dimension):
            steps = np.outer(distances, np.arange(dimension) == feature)
            values = np.nan_to_num(kernel.formula(FloatPairs(steps, np.zeros((1, dimension)), self.float_origin))[:, 0])
            fallen = values < (values[0] + values[-1]) / 2
            lengths.append(distances[np.argmax(fallen)] if fallen.any() else 1.0)
        return np.broadcast_to(np.array(lengths), dimension)


def highest_point(function: FloatFunction, likely: Sequence[int]) -> Point:
    """Climb |function| from the first centres of `likely`, and from beside them, since a centre can be a saddle."""
    dimension, lengths = function.space.dimension, function.lengths
    centres = function.centres[list(likely[:_STARTS])]
    directions = np.cos(np.outer(np.arange(1, len(centres) + 1), np.arange(1, dimension + 1)) ** 2.0)
    aside = lengths * directions / np.linalg.norm(directions, axis=1, keepdims=True)
    starts = [centres, centres + aside, centres - aside]
    if function.constant:
        # Far from every centre the constant alone is left.
        starts.append(function.centres.max(axis=0, keepdims=True) + 100 * lengths)
    spots = np.clip(np.concatenate(starts), function.low, function.high)
    heights, strides = np.abs(function(spots)), np.full((len(spots), 1), 0.5)
    nudges = np.diag(1e-6 * lengths)
    cost = spots.size * function.centres.size
    for _ in range(min(_STEPS, _WORK // cost)):
        nudged = np.abs(function((spots[:, None, :] + nudges).reshape(-1, dimension))).reshape(spots.shape)
        uphill = nudged - heights[:, None]
        uphill[((spots <= function.low) & (uphill < 0)) | ((spots >= function.high) & (uphill > 0))] = 0
        uphill = np.nan_to_num(uphill / np.linalg.norm(uphill, axis=1, keepdims=True))
        trial = np.clip(spots + strides * lengths * uphill, function.low, function.high)
        reached = np.abs(function(trial))
        better = reached > heights
        spots[better], heights[better] = trial[better], reached[better]
        strides *= np.where(better, 1.3, 0.3)[:, None]
    return function.point(spots[np.argmax(heights)])
