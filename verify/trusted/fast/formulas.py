"""Any kernel's own formula, run on fixed-point numbers. Running it on no pairs at all gives its error."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, lru_cache
from typing import Any

import numpy as np
from flint import arb

from verify.trusted.fast.entries import MOST_POINTS, Entries, plan_for
from verify.trusted.fast.fixed import BASE, Fixed, Minus, OutOfRange, check_limb, total, unit, whole
from verify.trusted.fast.functions import decay, root
from verify.trusted.fast.gaussian import Squares
from verify.trusted.fast.lattice import Indices, Lattice, SquaredDistances, lattice_of
from verify.trusted.fast.limbs import LIMB_BITS, Limbs, split
from verify.trusted.numbers.balls import ball, precision
from verify.trusted.problem.kernel import Kernel, Pairs, per_feature
from verify.trusted.problem.points import Points

Maker = Callable[[Indices, Indices], Fixed]

# Past these the bounds would still hold, but Arb is faster.
_MOST_LIMBS, _MOST_WHOLE_BITS, _MOST_FEATURES = 32, 840, 2**17
# An entry may be less accurate than the working precision by so many bits, as one in Arb is after a few operations.
_LOST_BITS = 12
_BOUND_BITS = 64
_HIGHEST_PEAK = 2**400


class _Sources:
    """What every block needs of the points, made once."""

    def __init__(self, points: Points, limbs: int) -> None:
        self.points, self.limbs, self.dimension = points, limbs, len(points[0])
        self.gaussian, self.distance = cache(self._gaussian), cache(self._distance)
        self.manhattan, self.dot = cache(self._manhattan), cache(self._dot)

    def _lattice(self, rates: Sequence[Fraction]) -> tuple[Lattice, Maker]:
        lattice = lattice_of(self.points, rates, LIMB_BITS * self.limbs)
        return lattice, self._whole_squares(lattice)

    def _whole_squares(self, lattice: Lattice) -> Maker:
        if lattice.bits > _MOST_WHOLE_BITS:
            raise OutOfRange
        count = 2 * -(-lattice.bits // LIMB_BITS)
        distances = cache(lambda: SquaredDistances(lattice, LIMB_BITS // 2, count))

        def make(rows: Indices, columns: Indices) -> Fixed:
            halves = distances().digits(rows, columns) if self.count(rows) else np.empty((count, 0), np.int64)
            return Fixed(
                halves[::2] + (halves[1::2] << LIMB_BITS // 2), 0, -self.limbs, arb(2**lattice.bits), arb(0), True
            )

        return make

    def _gaussian(self, rates: tuple[Fraction, ...]) -> Maker:
        cut = -self.limbs
        with precision(LIMB_BITS * self.limbs - 8):
            plan = plan_for(rates, self.points, len(self.points) ** 2 // 2)
        if plan is None or plan.series_is_faster:
            lattice, squares = self._lattice(rates)
            return lambda rows, columns: decay(squares(rows, columns) * lattice.unit, -cut).widened(unit(cut))
        entries, error = cache(lambda: Entries(plan)), plan.error * unit(cut)

        def make(rows: Indices, columns: Indices) -> Fixed:
            limbs = entries().block(rows, columns) if self.count(rows) else np.empty((-cut, 0), np.int64)
            return Fixed(limbs.reshape(-cut, limbs[0].size), cut, cut, arb(1), error, True)

        return make

    def _distance(self, rate: Fraction) -> Maker:
        (lattice, squares), cut = self._lattice([rate] * self.dimension), -self.limbs
        return lambda rows, columns: root(squares(rows, columns), lattice.unit, cut)

    def _manhattan(self) -> Maker:
        """Times the points' denominator. The sign of a difference is that of the difference of its ranks."""
        features = self.points.columns
        size = sum(map(max, features))
        if size.bit_length() > _MOST_WHOLE_BITS:
            raise OutOfRange
        count = size.bit_length() // LIMB_BITS + 1
        limbs = [split(feature, LIMB_BITS, count) for feature in features]
        ranks = [np.unique(np.array(feature, object), return_inverse=True)[1] for feature in features]

        def make(rows: Indices, columns: Indices) -> Fixed:
            sums = np.zeros((count, self.count(rows), self.count(columns)), np.int64)
            for x, rank in zip(limbs, ranks, strict=True):
                sums += (x[:, rows, None] - x[:, None, columns]) * np.sign(rank[rows, None] - rank[columns])
            return Fixed(sums.reshape(count, sums[0].size), 0, -self.limbs, arb(size), arb(0))

        return make

    def _dot(self) -> Maker:
        """2x·x′ = ‖x‖² + ‖x′‖² − ‖x − x′‖² in whole numbers, times the square of the points' denominator."""
        points, cut = self.points, -self.limbs
        squares = self._whole_squares(Lattice(points.columns, (1,) * self.dimension, Fraction(1)))
        norms = [sum(x * x for x in point) for point in points.scaled(points.denominator)]
        size = arb(max(norms))
        limbs = whole(norms, 0, cut, size, arb(0)).limbs

        def make(rows: Indices, columns: Indices) -> Fixed:
            sums = limbs[:, rows, None] + limbs[:, None, columns]
            both = Fixed(sums.reshape(len(sums), sums[0].size), 0, cut, 2 * size, arb(0))
            return total([(1, both), (-1, squares(rows, columns))], cut).within(2 * size)

        return make

    def count(self, indices: Indices) -> int:
        return len(range(len(self.points))[indices]) if isinstance(indices, slice) else len(indices)


class _FixedPairs(Pairs):
    """Constants stay rational until they meet an array. What has no fixed-point form is a TypeError."""

    def __init__(self, sources: _Sources, rows: Indices, columns: Indices) -> None:
        self.sources, self.block = sources, (rows, columns)

    def number(self, value: Fraction) -> Fraction:
        return value

    def squares(self, rates: Sequence[Fraction]) -> Squares:
        return Squares(tuple(per_feature(rates, self.sources.dimension)))

    def exp(self, value: Any) -> Any:
        if isinstance(value, Squares) and max(value.rates) <= 0:
            return self.sources.gaussian((-value).rates)(*self.block) if any(value.rates) else Fraction(1)
        if isinstance(value, Fixed):
            return decay(total([(-1, value)], value.cut), self.sources.limbs)
        if isinstance(value, Minus):
            return decay(value.number, self.sources.limbs)
        raise TypeError("this exponent has no fixed-point form")

    def sqrt(self, value: Any) -> Any:
        raise TypeError("only a distance has a root in fixed point")

    def distance(self, rate: Fraction) -> Fixed:
        return self.sources.distance(rate)(*self.block)

    def manhattan(self, rate: Fraction) -> Fixed:
        return self.sources.manhattan()(*self.block) * (rate / self.sources.points.denominator)

    def dot(self) -> Fixed:
        return self.sources.dot()(*self.block) * Fraction(1, 2 * self.sources.points.denominator**2)


@dataclass(frozen=True)
class FormulaPlan:
    """An entry has `limbs` limbs, is within `error` units of 2^−places, and the kernel is at most `peak`."""

    kernel: Kernel
    points: Points
    limbs: int
    places: int
    error: int
    peak: Fraction

    @property
    def size(self) -> int:
        return len(self.points)

    def entries(self) -> "FormulaEntries":
        return FormulaEntries(self.kernel, self.points, self.places // LIMB_BITS, self.peak)


class FormulaEntries:
    def __init__(self, kernel: Kernel, points: Points, limbs: int, peak: Fraction) -> None:
        self.kernel, self.sources, self.peak = kernel, _Sources(points, limbs), peak

    def values(self, rows: Indices, columns: Indices) -> Fixed:
        with precision(_BOUND_BITS):
            values = self.kernel.formula(_FixedPairs(self.sources, rows, columns))
            if not isinstance(values, Fixed):
                raise TypeError("the formula gives no array")
            # Room for a last limb that float32 holds, if the kernel can be negative.
            size = ball(self.peak * (1 if self.kernel.is_gaussian_mixture else 2))
            low, high = -self.sources.limbs, values.high
            return Fixed(
                values.rows(low, high) if values.low > low else values.limbs, low, low, size, values.error, True
            )

    def block(self, rows: Indices, columns: Indices) -> Limbs:
        """Indexed by limb, row and column."""
        limbs = self.values(rows, columns).limbs
        check_limb(limbs[-1], BASE)
        return limbs.reshape(len(limbs), self.sources.count(rows), -1)


@lru_cache(maxsize=2)
def formula_plan(kernel: Kernel, points: Points, bits: int) -> FormulaPlan | None:
    """None outside the range."""
    limbs, nothing = max(3, -(-(bits + 8) // LIMB_BITS)), slice(0, 0)
    # Only a kernel that is proved positive semidefinite peaks on its diagonal.
    if kernel.size is not None or kernel.caveats or len(points) > MOST_POINTS or len(points[0]) > _MOST_FEATURES:
        return None
    peak = max(kernel.diagonal(points))
    allowed = peak * Fraction(2) ** (_LOST_BITS - bits)
    while limbs <= _MOST_LIMBS and 0 < peak < _HIGHEST_PEAK:
        try:
            values = FormulaEntries(kernel, points, limbs, peak).values(nothing, nothing)
        except (TypeError, OutOfRange):
            return None
        mantissa, exponent = map(int, values.error.man_exp())
        error = mantissa * Fraction(2) ** exponent
        if error <= allowed:
            return FormulaPlan(kernel, points, len(values.limbs), LIMB_BITS * limbs, int(error * BASE**limbs) + 1, peak)
        limbs += -(-int(error / allowed).bit_length() // LIMB_BITS)
    return None
