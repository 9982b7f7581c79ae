"""Any kernel's own formula, run on fixed-point numbers. Running it on no pairs at all gives its error."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from flint import arb

from verify.trusted.fast.exponential import decay
from verify.trusted.fast.fixed import BASE, Fixed, OutOfRange, check_limb, unit, whole
from verify.trusted.fast.lattice import Indices, Lattice, lattice_of
from verify.trusted.fast.limbs import LIMB_BITS, MOST_LIMBS, Limbs, split
from verify.trusted.fast.root import root
from verify.trusted.numbers.balls import ball, precision, upper
from verify.trusted.problem.kernel import Kernel, Pairs, per_feature
from verify.trusted.problem.points import Points
from verify.trusted.sealed import frozen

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


class _FixedPairs(Pairs):
    """Constants stay rational until they meet an array. What has no fixed-point form is a TypeError."""

    def __init__(self, entries: "Entries", rows: np.ndarray, columns: np.ndarray) -> None:
        self.entries, self.rows, self.columns = entries, rows, columns
        self.points, self.cut = entries.points, entries.cut

    def _whole_squares(self, lattice: Lattice) -> Fixed:
        if lattice.bits > _MOST_WHOLE_BITS:
            raise OutOfRange
        none = np.empty((-(-lattice.bits // LIMB_BITS), 0), np.int64)
        limbs = lattice.squared_distances.limbs(self.rows, self.columns) if len(self.rows) else none
        return Fixed(limbs, 0, self.cut, arb(lattice.largest or 1), arb(0), True)

    def number(self, value: Fraction) -> Fraction:
        return value

    def squares(self, rates: Sequence[Fraction]) -> _Squares:
        return _Squares(tuple(per_feature(rates, len(self.points[0]))))

    def exp(self, value: Any) -> Any:
        if isinstance(value, _Squares) and max(value.rates) <= 0:
            if not any(value.rates):
                return Fraction(1)
            lattice = self.entries.lattice((-value).rates)
            return decay(self._whole_squares(lattice), lattice.unit).widened(unit(self.cut))
        if isinstance(value, Fixed):
            return decay(-value, Fraction(1))
        raise TypeError("this exponent has no fixed-point form")

    def sqrt(self, value: Any) -> Any:
        raise TypeError("only a distance has a root in fixed point")

    def distance(self, rate: Fraction) -> Fixed:
        lattice = self.entries.lattice(self.squares([rate]).rates)
        return root(self._whole_squares(lattice), lattice.unit, self.cut)

    def manhattan(self, rate: Fraction) -> Fixed:
        """In whole numbers at first. The sign of a difference is that of the difference of its ranks."""
        (size, limbs, ranks), rows, columns = self.entries.features, self.rows, self.columns
        sums = np.zeros((len(limbs[0]), len(rows), len(columns)), np.int64)
        for x, rank in zip(limbs, ranks, strict=True):
            sums += (x[:, rows, None] - x[:, None, columns]) * np.sign(rank[rows, None] - rank[columns])
        lengths = Fixed(sums.reshape(len(sums), sums[0].size), 0, self.cut, arb(size), arb(0))
        return lengths * (rate / self.points.denominator)

    def dot(self) -> Fixed:
        """2x·x′ = ‖x‖² + ‖x′‖² − ‖x − x′‖², in whole numbers at first."""
        largest, norms, lattice = self.entries.norms
        sums, size = norms[:, self.rows, None] + norms[:, None, self.columns], arb(2 * largest)
        both = Fixed(sums.reshape(len(sums), sums[0].size), 0, self.cut, size, arb(0))
        return (both - self._whole_squares(lattice)).within(size) / (2 * self.points.denominator**2)


class Entries:
    """A kernel's values at pairs of points, in `limbs` limbs and within `error` units of 2^−places.

    The kernel is at most `peak`. Raises TypeError or OutOfRange where it has no such form.
    """

    def __init__(self, kernel: Kernel, points: Points, fraction_limbs: int, peak: Fraction) -> None:
        self.kernel, self.points, self.peak = kernel, points, peak
        self.cut, self.places = -fraction_limbs, LIMB_BITS * fraction_limbs
        self._lattices: dict[tuple[Fraction, ...], Lattice] = {}
        none = self._values(np.arange(0), np.arange(0))
        self.limbs, self.error = len(none.limbs), int(upper(none.error * 2**self.places)) + 1

    def lattice(self, rates: tuple[Fraction, ...]) -> Lattice:
        if rates not in self._lattices:
            self._lattices[rates] = lattice_of(self.points, rates, self.places)
        return self._lattices[rates]

    @cached_property
    def features(self) -> tuple[int, Sequence[Limbs], Sequence[np.ndarray]]:
        """The sum of their ranges, and the limbs and the ranks of each, in whole numbers."""
        size = sum(map(max, features := self.points.columns))
        if size.bit_length() > _MOST_WHOLE_BITS:
            raise OutOfRange
        limbs = [split(feature, LIMB_BITS, size.bit_length() // LIMB_BITS + 1) for feature in features]
        ranks = [np.unique(np.array(feature, object), return_inverse=True)[1] for feature in features]
        return size, frozen(limbs), frozen(ranks)

    @cached_property
    def norms(self) -> tuple[int, Limbs, Lattice]:
        """In whole numbers: the largest squared norm, the limbs of each, and the exact lattice of the points."""
        points = self.points
        norms = [sum(x * x for x in point) for point in points.scaled(points.denominator)]
        limbs = frozen(whole(norms, 0, self.cut, arb(max(norms)), arb(0)).limbs)
        return max(norms), limbs, Lattice(points.columns, (1,) * len(points[0]), Fraction(1))

    def _values(self, rows: np.ndarray, columns: np.ndarray) -> Fixed:
        with precision(_BOUND_BITS):
            values = self.kernel.formula(_FixedPairs(self, rows, columns))
            if not isinstance(values, Fixed):
                raise TypeError("the formula gives no array")
            # A kernel that can be negative needs a last limb for the sign.
            size, low = ball(self.peak * (1 if self.kernel.is_gaussian_mixture else 2)), values.cut
            limbs = values.rows(low, values.high) if values.low > low else values.limbs
            return Fixed(limbs, low, low, size, values.error, True)

    def block(self, rows: Indices, columns: Indices) -> Limbs:
        """Indexed by limb, row and column. float32 holds each limb exactly."""
        every = np.arange(len(self.points))
        limbs = self._values(every[rows], every[columns]).limbs
        check_limb(limbs[-1], BASE)
        return limbs.reshape(len(limbs), len(every[rows]), -1)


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
