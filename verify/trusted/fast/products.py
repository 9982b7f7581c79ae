"""Exact products of limb matrices with vectors. Every sum is a whole number below 2⁵³, in whatever order BLAS adds.

A vector is rounded to whole numbers times a power of two, as docs/error-bounds.md accounts for. Those are split into
signed digits of t bits: t = 16 up to n = 2¹³, and t = 8 up to n = 2²¹. BLAS multiplies each plane of limbs with these
digits in float64, and the planes are joined with carries in int64. The power of two is applied last, in Arb, so
coefficients of any size are safe.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cached_property, partial
from math import isqrt
from typing import Any

import numpy as np
from flint import arb, ctx

from verify.trusted import limits
from verify.trusted.certificates import gram
from verify.trusted.fast import passes
from verify.trusted.fast.formulas import Entries, entries_of
from verify.trusted.fast.limbs import LIMB_BITS, FixedVector, join, signed_digits
from verify.trusted.fast.rough import RoughMatrix
from verify.trusted.numbers.balls import ball
from verify.trusted.problem.kernel import Kernel, gaussian_rates
from verify.trusted.problem.points import Points

# Limbs in a block, so that it stays in the processor's cache.
_BLOCK_LIMBS = 200_000
# Below this many entries, or points on either side, the tables and the lattice cost more than they save.
_LEAST_ENTRIES = 500
_LEAST_POINTS = 8
_WORTH_KEEPING = 2**27  # bytes


def _fixed(vector: Sequence[arb], entries: Entries) -> FixedVector:
    return FixedVector.of(vector, max(entries.places, LIMB_BITS * entries.limbs))


def _enclosures(products: Sequence[int], fixed: FixedVector, entries: Entries) -> list[arb]:
    """From the exact products of the limbs with the vector's whole numbers."""
    scale = fixed.exponent - entries.places
    reach = fixed.lost * ball(entries.peak) + arb((entries.error * sum(map(abs, fixed.integers)), scale))
    error = reach.union(-reach)
    return [arb((product, scale)) + error for product in products]


def _side(entries: Entries) -> int:
    return max(32, isqrt(_BLOCK_LIMBS // entries.limbs))


def _rows_times(entries: Entries, rows: np.ndarray, fixed: FixedVector) -> list[arb]:
    """The vector belongs to the first columns. Only those at which it is not 0 are made."""
    support, side = np.flatnonzero([number != 0 for number in fixed.integers]), _side(entries)
    if not len(support):
        return _enclosures([0] * len(rows), fixed, entries)
    (digits, bits), products = signed_digits([fixed.integers[column] for column in support]), []
    for strip in passes.strips(len(rows), side):
        cuts = passes.strips(len(support), side**2 // len(rows[strip]))
        parts = (entries.block(rows[strip], support[cut]).astype(np.float64) @ digits[cut] for cut in cuts)
        products += join(sum(parts, np.zeros((1, 1, 1))), bits)
    return _enclosures(products, fixed, entries)


def _blocks(entries: Entries, share: passes.Share = (0, 1)) -> Iterator[passes.Block]:
    return passes.blocks(entries.block, np.ones(len(entries.points), bool), _side(entries), share)


def _times(blocks: Iterator[passes.Block], integers: Sequence[int], limbs: int) -> list[int]:
    digits, bits = signed_digits(integers)
    leading = ((rows, columns, mirrored, [planes[-limbs:]]) for rows, columns, mirrored, planes in blocks)
    return join(passes.products(leading, [np.broadcast_to(digits, (limbs, *digits.shape))])[0], bits)


def _share_times(entries: Entries, integers: Sequence[int], limbs: int, share: passes.Share) -> np.ndarray:
    return np.array(_times(_blocks(entries, share), integers, limbs), object)


def expansion_at(kernel: Kernel, centres: Points, coefficients: Sequence[arb], points: Points) -> list[arb]:
    """As `gram.expansion_at`, which takes over outside the range."""
    size = len(centres)
    if points is centres and limbs_serve(kernel, points):
        return LimbGram(kernel, points, keep=False).enclose_at(coefficients, range(size))
    worthwhile = min(size, len(points)) >= _LEAST_POINTS and size * len(points) >= _LEAST_ENTRIES
    entries = entries_of(kernel, Points((*centres, *points)), ctx.prec) if worthwhile else None
    if entries is None or len(coefficients) != size:
        return gram.expansion_at(kernel, centres, coefficients, points)
    return _rows_times(entries, np.arange(size, size + len(points)), _fixed(coefficients, entries))


def limbs_serve(kernel: Kernel, points: Points) -> bool:
    """At the precision in force. Otherwise plain Arb must serve, or serves better."""
    return len(points) ** 2 // 2 >= _LEAST_ENTRIES and entries_of(kernel, points, ctx.prec) is not None


class LimbGram(gram.Gram):
    """At the precision in force when it was made. Blocks that it does not keep it makes again, bit for bit."""

    entries: Entries
    keep: bool
    expansion_at = staticmethod(expansion_at)

    def __init__(self, kernel: Kernel, points: Points, keep: bool = True) -> None:
        if (entries := entries_of(kernel, points, ctx.prec)) is None:
            raise ValueError("the kernel, the points or the precision lie outside the range of the limbs")
        self._seal(kernel=kernel, points=points, entries=entries, keep=keep)

    @cached_property
    def _kept(self) -> tuple[passes.Block, ...]:
        kept = tuple((*block[:3], block[3].astype(np.float32)) for block in _blocks(self.entries))
        for *_, limbs in kept:
            limbs.flags.writeable = False
        return kept

    def blocks(self) -> Iterator[passes.Block]:
        """Those on and below the diagonal. None is made before it is asked for."""
        return iter(self._kept) if self.keep else _blocks(self.entries)

    def floats(self, limbs: int) -> np.ndarray:
        """From so many leading limbs. They are added from the top down, so a small negative entry cancels exactly."""
        whole, top = np.empty((len(self.points),) * 2), self.entries.limbs - 1
        for rows, columns, _, planes in self.blocks():
            kept = range(top, max(top - limbs, -1), -1)
            part: Any = sum(planes[k] * np.float64(2.0 ** (LIMB_BITS * k - self.entries.places)) for k in kept)
            whole[rows, columns], whole[columns, rows] = part, part.T
        return whole

    def times(self, integers: Sequence[int], skipped: int = 0) -> list[int]:
        """The exact product with the whole numbers that the limbs spell, without their lowest `skipped`."""
        limbs = self.entries.limbs - skipped
        if self.keep:
            return _times(self.blocks(), integers, limbs)
        return passes.summed(partial(_share_times, self.entries, integers, limbs), len(self.points)).tolist()

    def enclose(self, vector: Sequence[arb]) -> list[arb]:
        fixed = _fixed(self.fitting(vector), self.entries)
        return _enclosures(self.times(fixed.integers), fixed, self.entries)

    def enclose_at(self, vector: Sequence[arb], rows: Sequence[int]) -> list[arb]:
        """Some entries of `enclose`, bit for bit."""
        fixed = _fixed(self.fitting(vector), self.entries)
        if "_kept" in vars(self) or 2 * len(rows) * sum(map(bool, fixed.integers)) > len(vector) ** 2:
            return super().enclose_at(vector, rows)
        return _rows_times(self.entries, np.array(rows, np.intp), fixed)

    @cached_property
    def _rough(self) -> RoughMatrix | None:
        rates = gaussian_rates(self.kernel, len(self.points[0]))
        return RoughMatrix(rates, self.points) if rates else None

    def enclose_roughly(self, vector: Sequence[arb], tolerance: Fraction | None = None) -> list[arb] | None:
        return self._rough.enclose(self.fitting(vector), tolerance) if self._rough else None


def lean_gram(kernel: Kernel, points: Points) -> gram.Gram:
    """For a few products. It gives the same balls as the matrix that a solver holds, where that fits in memory."""
    if limbs_serve(kernel, points):
        return LimbGram(kernel, points, keep=len(points) ** 2 * ctx.prec // 10 <= _WORTH_KEEPING)
    fits = len(points) ** 2 * (80 + ctx.prec // 8) // 2 <= limits.MEMORY_BYTES
    return (gram.ArbGram if fits else gram.Gram)(kernel, points)
