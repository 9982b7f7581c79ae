"""The derivatives of a loss on float64 arrays, and how far a number is from being a subgradient."""

from collections.abc import Sequence
from functools import cache, cached_property
from itertools import pairwise
from math import inf

import numpy as np
from flint import arb

from verify.trusted.errors import InputError
from verify.trusted.logic.algebra import rational_value
from verify.trusted.logic.evaluate import enclose
from verify.trusted.logic.formula import Formula, derivative
from verify.trusted.logic.translate import Arithmetic, Function, at_each, translate
from verify.trusted.numbers.balls import precision
from verify.trusted.numbers.float_bounds import Bounds, Floats, Indices, up
from verify.trusted.problem.points import common_denominator
from verify.trusted.problem.profile import Profile
from verify.trusted.sealed import Sealed, frozen

_BOUNDS = Arithmetic(Bounds.of, {"exp": Bounds.exp, "log": Bounds.log, "sqrt": Bounds.sqrt})
_LARGEST_SCALE = 2**20
_WIDENINGS = 40
# Cells that are 1/512 wide near 0, and wider in proportion further out.
_CELLS, _DENSITY = 4000, 512
_EDGES = frozen(np.r_[-inf, np.sinh(np.arange(-_CELLS, _CELLS + 1) / _DENSITY), inf])


class Slopes(Sealed):
    """Of `scale`·φ. The scale makes constant slopes whole numbers, so that their sums can be seen to be exactly 0."""

    profile: Profile
    scale: int
    breaks: tuple[Bounds, ...]
    _forms: tuple[tuple[Formula, ...], ...]  # the first three derivatives, piece by piece

    def __init__(self, profile: Profile) -> None:
        scale = common_denominator(filter(None, map(rational_value, profile.slopes)))
        self._seal(profile=profile, scale=scale if scale <= _LARGEST_SCALE else 1)
        self._seal(breaks=[Bounds.of(at) for at in profile.breaks])
        if any(left.upper >= right.lower for left, right in pairwise(self.breaks)):
            raise InputError("the loss has two breaks that float64 cannot tell apart")
        forms = profile.slopes, profile.curvatures, map(derivative, profile.curvatures)
        self._seal(_forms=[[form * self.scale for form in each] for each in forms])

    @property
    def straight(self) -> bool:
        return not any(slope.names for slope in self._forms[0])

    @property
    def quadratic(self) -> bool:
        return not (self.breaks or self._forms[1][0].names)

    def upper(self, z: Floats) -> Floats:
        """At least the slope just left of z, which must be finite. A point in doubt moves into the next piece."""
        return self._one_sided(z, sum((z > at.lower for at in self.breaks), np.zeros(z.shape, np.int8)), 1)

    def lower(self, z: Floats) -> Floats:
        """At most the slope just right of z."""
        return self._one_sided(z, sum((z >= at.upper for at in self.breaks), np.zeros(z.shape, np.int8)), 0)

    def _one_sided(self, z: Floats, pieces: np.ndarray, side: int) -> Floats:
        forms = self._forms[0]
        slopes: Floats = np.array([0 if form.names else tuple(_constant(form))[side] for form in forms], float)[pieces]
        for k in (k for k, form in enumerate(forms) if form.names):
            start, end = self._ends(k)
            inside = np.maximum(z[pieces == k], start.upper) if side else np.minimum(z[pieces == k], end.lower)
            slopes[pieces == k] = tuple(_enclosed(forms[k], Bounds.of(inside)))[side]
        return slopes

    def _ends(self, piece: int) -> Sequence[Bounds]:
        return [Bounds(-inf, -inf), *self.breaks, Bounds(inf, inf)][piece : piece + 2]

    def at(self, order: int, z: Bounds) -> Bounds:
        """The derivative of this order on each piece that z may touch. It is sharp only where z is narrow."""
        low, high = np.full(z.lower.shape, inf), np.full(z.lower.shape, -inf)
        for k, form in enumerate(self._forms[order - 1]):
            start, end = self._ends(k)
            some = ~((z.upper < start.lower) | (z.lower > end.upper))
            inside = Bounds(np.maximum(z.lower[some], start.lower), np.minimum(z.upper[some], end.upper))
            low[some], high[some] = Bounds(low[some], high[some]).hull(_enclosed(form, inside))
        return Bounds(low, high)

    def throughout(self, order: int, z: Bounds) -> Bounds:
        """The same for any z: a slope from its ends, and the second or third derivative from a table."""
        if order == 1:
            return self._between(z)
        first = _cell_near(z.lower, -1)
        last = np.maximum(first, _cell_near(z.upper, 1))
        level, table = np.frexp(last - first + 1)[1] - 1, self._tables[order - 2]
        found = table[level, first].hull(table[level, last + 1 - (1 << level)])
        covered = (_EDGES[first] <= z.lower) & (z.lower <= z.upper) & (z.upper <= _EDGES[last + 1])
        return Bounds.where(covered, found, np.nan)

    def _between(self, z: Bounds) -> Bounds:
        """At a kink it holds at least one subgradient."""
        low, high = self.lower(z.lower), self.upper(z.upper)
        return Bounds.where(
            np.isfinite(z.upper - z.lower), Bounds(np.minimum(low, high), np.maximum(low, high)), np.nan
        )

    @cached_property
    def _tables(self) -> tuple[Bounds, ...]:
        """Level l has the hull of the 2ˡ cells from each on. Where a formula overflows, only convexity is known."""
        tables = []
        for order, least in ((2, 0), (3, -inf)):
            low, high = self.at(order, Bounds(_EDGES[:-1], _EDGES[1:]))
            levels = [Bounds(np.fmax(low, least), np.fmin(high, inf))]
            while (step := 1 << len(levels) - 1) < len(_EDGES):
                levels.append(levels[-1].hull(levels[-1][np.minimum(np.arange(len(low)) + step, len(low) - 1)]))
            tables.append(Bounds.joined([level[None] for level in levels]))
        return frozen(tables)

    def gaps(self, z: Bounds, g: Bounds) -> Floats:
        """At least φ(z) + φ*(g) − gz, which is the largest integral of φ′ − g from some t to z.

        If the slope is at most g left of L, a t below z gives at most (φ′(z) − g)(z − L). A t above z mirrors that.
        """
        gaps = np.maximum(self._gap(z, g.lower, 1), self._gap(-z, -g.upper, -1))
        return np.where(np.isfinite(z.upper - z.lower), gaps, inf)

    def _gap(self, z: Bounds, g: Floats, side: int) -> Floats:
        def slope(t: Floats) -> Floats:
            return self.upper(t) if side > 0 else -self.lower(-t)

        excess, anchors = slope(z.upper) - g, np.full(g.shape, -inf)
        for at in self.breaks if side > 0 else [-at for at in self.breaks[::-1]]:
            anchors[g >= slope(np.array([at.lower]))[0]] = at.lower
        if not self.straight:
            pending = np.flatnonzero(excess > 0)
            steps = excess.flat[pending] / (4 * self.scale) + np.abs(z.lower.flat[pending]) * 2.0**-50
            for _ in range(_WIDENINGS):
                trials = z.lower.flat[pending] - steps
                useful = trials > anchors.flat[pending]
                fits = useful & (slope(trials) <= g.flat[pending])
                anchors.flat[pending[fits]] = trials[fits]
                pending, steps = pending[useful & ~fits], 6 * steps[useful & ~fits]
                if not len(pending):
                    break
        return np.where(excess <= 0, 0, up(up(excess * np.maximum(z.upper - anchors, 0))))


def _cell_near(z: Floats, side: int) -> Indices:
    """A guess, which errs to this side. A search would take five times as long."""
    return np.fmax(np.fmin(np.arcsinh(z) * _DENSITY + (_CELLS + 1 + side * 1e-6), 2 * _CELLS + 1), 0).astype(np.intp)


@cache
def _constant(formula: Formula) -> Bounds:
    with precision(256):
        return Bounds.of(enclose(formula, {}))


@cache
def _in_floats(formula: Formula) -> Function:
    return translate(formula, _BOUNDS)


def _enclosed(formula: Formula, z: Bounds) -> Bounds:
    """At an outlier, eᶻ overflows although the derivative is moderate. Arb has no such limit."""
    if not formula.names:
        return _constant(formula)
    low, high = map(np.array, _in_floats(formula)(z))
    if (lost := ~np.isfinite(high - low) & (z.upper - z.lower < 1e-3)).any():
        with precision(128):
            balls = at_each(formula, np.frompyfunc(lambda one, other: arb(one).union(other), 2, 1)(*z[lost]))
            # Arb's exponents have no limit either, so a ball is not turned into fractions.
            middles, radii = (np.array([float(part(each)) for each in balls]) for part in (arb.mid, arb.rad))
        low[lost], high[lost] = Bounds.around(middles, 0).widened(up(radii))
    return Bounds(low, high)
