"""Any kernel's own formula, run on fixed-point numbers. Running it on no pairs at all gives its error."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, lru_cache
from typing import Any

import numpy as np
from flint import arb

from verify.trusted.fast.exponential import decay
from verify.trusted.fast.fixed import BASE, Fixed, OutOfRange, check_limb, total, unit, whole
from verify.trusted.fast.lattice import Indices, Lattice, SquaredDistances, lattice_of
from verify.trusted.fast.limbs import LIMB_BITS, MOST_LIMBS, Limbs, split
from verify.trusted.fast.root import root
from verify.trusted.numbers.balls import ball, precision, upper
from verify.trusted.problem.kernel import Kernel, Pairs, per_feature
from verify.trusted.problem.points import Points
from verify.trusted.sealed import frozen

Maker = Callable[[Indices, Indices], Fixed]

# Past these a sum could round.
MOST_POINTS, _MOST_FEATURES = 2**21, 2**17
# Past these the bounds would still hold, but Arb is faster, except for a Gaussian.
_MOST_LIMBS, _MOST_WHOLE_BITS = 32, 840
# An entry may be less accurate than the working precision by so many bits, as one in Arb is after a few operations.
_LOST_BITS = 12
_BOUND_BITS = 64
_HIGHEST_PEAK = 2**400


@dataclass(frozen=True)
class _Squares:
    """Kernels use it only in an exponent, so it is not worked out before that."""

    rates: tuple[Fraction, ...]

    def __neg__(self) -> "_Squares":
        return _Squares(tuple(-rate for rate in self.rates))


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
        distances, none = cache(lambda: SquaredDistances(lattice)), (-(-lattice.bits // LIMB_BITS), 0)

        def make(rows: Indices, columns: Indices) -> Fixed:
            limbs = distances().limbs(rows, columns) if self.count(rows) else np.empty(none, np.int64)
            return Fixed(limbs, 0, -self.limbs, arb(lattice.largest or 1), arb(0), True)

        return make

    def _gaussian(self, rates: tuple[Fraction, ...]) -> Maker:
        lattice, squares = self._lattice(rates)
        return lambda rows, columns: decay(squares(rows, columns), lattice.unit).widened(unit(-self.limbs))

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
        limbs = frozen([split(feature, LIMB_BITS, count) for feature in features])
        ranks = frozen([np.unique(np.array(feature, object), return_inverse=True)[1] for feature in features])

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
        limbs = frozen(whole(norms, 0, cut, size, arb(0)).limbs)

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

    def squares(self, rates: Sequence[Fraction]) -> _Squares:
        return _Squares(tuple(per_feature(rates, self.sources.dimension)))

    def exp(self, value: Any) -> Any:
        if isinstance(value, _Squares) and max(value.rates) <= 0:
            return self.sources.gaussian((-value).rates)(*self.block) if any(value.rates) else Fraction(1)
        if isinstance(value, Fixed):
            return decay(-value, Fraction(1))
        raise TypeError("this exponent has no fixed-point form")

    def sqrt(self, value: Any) -> Any:
        raise TypeError("only a distance has a root in fixed point")

    def distance(self, rate: Fraction) -> Fixed:
        return self.sources.distance(rate)(*self.block)

    def manhattan(self, rate: Fraction) -> Fixed:
        return self.sources.manhattan()(*self.block) * (rate / self.sources.points.denominator)

    def dot(self) -> Fixed:
        return self.sources.dot()(*self.block) * Fraction(1, 2 * self.sources.points.denominator**2)


class Entries:
    """A kernel's values at pairs of points, in `limbs` limbs and within `error` units of 2^−places.

    The kernel is at most `peak`. Raises TypeError or OutOfRange where it has no such form.
    """

    def __init__(self, kernel: Kernel, points: Points, fraction_limbs: int, peak: Fraction) -> None:
        self.kernel, self.size, self.peak, self.places = kernel, len(points), peak, LIMB_BITS * fraction_limbs
        self._sources = _Sources(points, fraction_limbs)
        none = self._values(slice(0, 0), slice(0, 0))
        self.limbs, self.error = len(none.limbs), int(upper(none.error * 2**self.places)) + 1

    def _values(self, rows: Indices, columns: Indices) -> Fixed:
        with precision(_BOUND_BITS):
            values = self.kernel.formula(_FixedPairs(self._sources, rows, columns))
            if not isinstance(values, Fixed):
                raise TypeError("the formula gives no array")
            # A kernel that can be negative needs a last limb for the sign.
            size, low = ball(self.peak * (1 if self.kernel.is_gaussian_mixture else 2)), values.cut
            limbs = values.rows(low, values.high) if values.low > low else values.limbs
            return Fixed(limbs, low, low, size, values.error, True)

    def block(self, rows: Indices, columns: Indices) -> Limbs:
        """Indexed by limb, row and column. float32 holds each limb exactly."""
        limbs = self._values(rows, columns).limbs
        check_limb(limbs[-1], BASE)
        return limbs.reshape(len(limbs), self._sources.count(rows), -1)


def entries_of(kernel: Kernel, points: Points, bits: int) -> Entries | None:
    """With the fewest limbs that keep this precision. None outside the range."""
    # Comparing equal points of another problem would cost more than it saves.
    return _entries_of(id(points), kernel, points, bits)


@lru_cache(maxsize=2)
def _entries_of(_: int, kernel: Kernel, points: Points, bits: int) -> Entries | None:
    # Only a kernel that is proved positive semidefinite peaks on its diagonal.
    if kernel.size is not None or kernel.caveats or len(points) > MOST_POINTS or len(points[0]) > _MOST_FEATURES:
        return None
    limbs, peak = max(3, -(-(bits + 8) // LIMB_BITS)), max(kernel.diagonal(points))
    most = MOST_LIMBS if kernel.gaussian_rates else _MOST_LIMBS
    while limbs <= most and 0 < peak < _HIGHEST_PEAK:
        try:
            entries = Entries(kernel, points, limbs, peak)
        except (TypeError, OutOfRange):
            return None
        excess = (entries.error - 1) / (peak * Fraction(2) ** (entries.places + _LOST_BITS - bits))
        if excess <= 1:
            return entries
        limbs += -(-int(excess).bit_length() // LIMB_BITS)
    return None
