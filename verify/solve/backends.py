"""The Gram back ends: the one part of the solver that comes in several forms."""

from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from flint import arb, ctx
from mpmath.ctx_mp import MPContext

from verify.solve.cache import Cache
from verify.solve.matrix_free import RANK, BlockedFloats
from verify.solve.numbers import Balls, from_ball, midpoints, to_balls
from verify.trusted.certificates.gram import ArbGram, Gram
from verify.trusted.fast.limbs import LIMB_BITS, FixedVector, join
from verify.trusted.fast.products import LimbGram, lean_gram, limbs_serve
from verify.trusted.numbers.balls import magnitude, precision
from verify.trusted.problem.kernel import Kernel, gaussian_rates
from verify.trusted.problem.pairs import ExactPairs
from verify.trusted.problem.points import Points
from verify.trusted.sealed import frozen

_BUDGET = 2**30
_WORTH_KEEPING = 2**27
_OVERHEAD = 10_000
_GUARD_BITS = 8


class Backend:
    """One Gram matrix in plain Arb, at the precision in force when it was made."""

    def __init__(self, kernel: Kernel, points: Points) -> None:
        self.kernel, self.points, self.bits = kernel, points, ctx.prec

    @cached_property
    def rigorous(self) -> Any:
        """The same matrix for the certificate."""
        with precision(self.bits):
            return ArbGram(self.kernel, self.points)

    @cached_property
    def floats(self) -> Any:
        """Shared between problems, so it cannot be written to."""
        return frozen(self._assembled(float, np.float64))

    def whole(self) -> Balls:
        return self.block(*[np.arange(len(self.points))] * 2)

    @cached_property
    def _midpoints(self) -> Balls:
        return self._assembled(arb.mid, object)

    def _assembled(self, convert: Any, dtype: type) -> Any:
        whole: Any = np.empty((len(self.points),) * 2, dtype)
        for rows, entries in self.rigorous.strips():
            part: Any = np.fromiter(map(convert, entries), dtype).reshape(len(whole[rows]), -1)
            whole[rows, : rows.stop], whole[: rows.stop, rows] = part, part.T
        return whole

    def block(self, rows: np.ndarray, columns: np.ndarray) -> Balls:
        """The very entries that products use, which matters where the matrix is nearly singular."""
        return self._midpoints[np.ix_(rows, columns)]

    def times(self, vector: Balls, beside: arb, harmless: Fraction = Fraction(0)) -> Balls:
        """K times a change to coefficients as large as `beside`, as accurately as they are known or to `harmless`."""
        return to_balls(self.rigorous.enclose(midpoints(vector)))


class _MpmathPairs(ExactPairs):
    def __init__(self, points: Points, mp: MPContext) -> None:
        super().__init__(points, points)
        self.mp = mp

    def number(self, value: Fraction) -> Any:
        # A scalar mpf would try to convert an array that it is multiplied with.
        return np.array([self.mp.mpf(value.numerator) / value.denominator], dtype=object)

    def function(self, name: str, *values: Any) -> Any:
        function: Any = {"abs": abs, "pow": pow, "min": min, "max": max}.get(name) or getattr(self.mp, name)
        return np.frompyfunc(function, len(values), 1)(*values)

    def scaled(self, integers: Any, factor: Fraction) -> Any:
        return self.floats(list(map(int, integers.entries()))) * self.number(factor)

    def floats(self, values: list[float]) -> Any:
        return np.array(list(map(self.mp.mpf, values)), dtype=object)

    def entry(self, matrix: Sequence[Sequence[Fraction]]) -> Any:
        return np.concatenate(super().entry(matrix))


class MpmathBackend(Backend):
    """Every entry and product in mpmath: slow, plain, and a cross-check on the others."""

    def __init__(self, kernel: Kernel, points: Points) -> None:
        super().__init__(kernel, points)
        # A context of our own, so that the caller's `mp.prec` is neither read nor changed.
        self.mp = MPContext()
        self.mp.prec = ctx.prec
        self.rows = kernel.formula(_MpmathPairs(points, self.mp)).reshape(len(points), -1)

    def _assembled(self, convert: Any, dtype: type) -> Any:
        return to_balls(self.rows).astype(dtype)

    def times(self, vector: Balls, beside: arb, harmless: Fraction = Fraction(0)) -> Balls:
        column = [from_ball(self.mp, entry) for entry in vector]
        return to_balls([self.mp.fdot(row, column) for row in self.rows])


class LimbBackend(Backend):
    """Entries in fixed point, held as limbs."""

    keep = True

    @cached_property
    def rigorous(self) -> LimbGram:
        with precision(self.bits):
            return LimbGram(self.kernel, self.points, self.keep)

    @cached_property
    def floats(self) -> Any:
        entries = self.rigorous.entries
        whole = self.rigorous.floats(3 + (entries.peak != 1) if self.kernel.is_gaussian_mixture else entries.limbs)
        whole.flags.writeable = False
        return whole

    def block(self, rows: np.ndarray, columns: np.ndarray) -> Balls:
        entries = self.rigorous.entries
        wholes = join(entries.block(rows, columns).reshape(entries.limbs, -1, 1), 8)
        return _scaled(wholes, -entries.places).reshape(len(rows), -1)

    def times(self, vector: Balls, beside: arb, harmless: Fraction = Fraction(0)) -> Balls:
        if harmless and (rough := self.rigorous.enclose_roughly(vector, harmless)):
            return to_balls(rough)
        entries, largest = self.rigorous.entries, max(np.abs(midpoints(vector)))
        spare = max(magnitude(beside) - magnitude(largest), 0) if beside > largest else 0
        integers, exponent, _ = FixedVector.of(vector, max(entries.places - spare, 1) + _GUARD_BITS)
        skipped = min(max(spare - _GUARD_BITS, 0) // LIMB_BITS, entries.limbs - 1)
        return _scaled(self.rigorous.times(integers, skipped), exponent + LIMB_BITS * skipped - entries.places)


def _scaled(integers: Sequence[int], exponent: int) -> Balls:
    return midpoints(np.fromiter(map(arb, integers), object) * arb((1, exponent)))


class MatrixFreeBackend(LimbBackend):
    """For a Gaussian. It holds neither limbs nor floats: every product makes its blocks again."""

    keep = False

    @cached_property
    def floats(self) -> Any:
        return BlockedFloats(gaussian_rates(self.kernel, len(self.points[0])) or (), self.points)


BACKENDS: dict[str, type[Backend]] = {"arb": Backend, "mpmath": MpmathBackend}


def bytes_needed(kind: type[Backend], size: int, bits: int) -> int:
    """What a back end holds for this many points, roughly."""
    if kind is MatrixFreeBackend:
        return size * (8 * min(RANK, size) + 4_000) + _OVERHEAD
    entry = {LimbBackend: 2 * (bits // LIMB_BITS + 2), Backend: (80 + bits // 8) // 2}.get(kind, 200 + bits // 8)
    return size * (size + 64) * (entry + 8) + _OVERHEAD


class GramCache:
    """Builds each Gram matrix once, while it stays within the budget. What it has forgotten comes back bit for bit."""

    def __init__(self, name: str = "auto", budget: int = _BUDGET) -> None:
        self.kind = None if name == "auto" else BACKENDS[name]
        self._built: Cache[Backend] = Cache(budget)

    def backend(self, kernel: Kernel, points: Points, matrix_free: bool = False) -> Backend:
        kind = self._kind(kernel, points)
        return self._get(MatrixFreeBackend if matrix_free and kind is LimbBackend else kind, kernel, points)

    def gram(self, kernel: Kernel, points: Points) -> Gram:
        """For a few products, which do not repay holding a large matrix that no solver has built."""
        kind = self._kind(kernel, points)
        small = bytes_needed(kind, len(points), ctx.prec) <= _WORTH_KEEPING
        if small or (kind, kernel, points, ctx.prec) in self._built:
            return self._get(kind, kernel, points).rigorous
        return lean_gram(kernel, points)

    def _kind(self, kernel: Kernel, points: Points) -> type[Backend]:
        return self.kind or (LimbBackend if limbs_serve(kernel, points) else Backend)

    def _get(self, kind: type[Backend], kernel: Kernel, points: Points) -> Backend:
        size = bytes_needed(kind, len(points), ctx.prec)
        return self._built.get((kind, kernel, points, ctx.prec), lambda: kind(kernel, points), size)
