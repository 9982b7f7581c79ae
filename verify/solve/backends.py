"""The Gram back ends: the one part of the solver that comes in several forms."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from flint import arb, arb_mat, ctx

from verify.solve.cache import Cache
from verify.solve.matrix_free import RANK, BlockedFloats, HeldFloats
from verify.solve.numbers import Floats, Mpf, context, from_ball, from_exact, from_whole, to_ball
from verify.trusted import limits
from verify.trusted.certificates.gram import ArbGram, Gram, StreamedArbGram
from verify.trusted.fast.gaussian import gaussian_rates
from verify.trusted.fast.limbs import LIMB_BITS, join
from verify.trusted.fast.products import LimbGram, gram_plan
from verify.trusted.problem.kernel import Kernel
from verify.trusted.problem.pairs import ExactPairs, values_between
from verify.trusted.problem.points import Points

_BUDGET = 2**30
_WORTH_KEEPING = 2**27
_OVERHEAD = 10_000


class Backend(ABC):
    """One Gram matrix, at the precision in force when it was made."""

    def __init__(self, kernel: Kernel, points: Points) -> None:
        self.kernel, self.points, self.mp = kernel, points, context(ctx.prec)

    @property
    @abstractmethod
    def rigorous(self) -> Gram:
        """The same matrix for the certificate."""

    @cached_property
    def _float_matrix(self) -> Floats:
        matrix = self._floats()
        if isinstance(matrix, np.ndarray):
            matrix.flags.writeable = False
        return matrix

    def floats(self) -> Floats:
        """Shared between problems, so not to be written to."""
        return self._float_matrix

    @cached_property
    def blocked_floats(self) -> BlockedFloats | HeldFloats:
        rates = gaussian_rates(self.kernel, len(self.points[0]))
        return BlockedFloats(rates, self.points) if rates else HeldFloats(self.floats())

    @abstractmethod
    def _floats(self) -> Floats: ...

    @abstractmethod
    def midpoints(self) -> arb_mat:
        """The whole matrix without radii, for dense linear algebra at high precision."""

    def times(self, vector: Sequence[Mpf]) -> list[Mpf]:
        return [from_ball(self.mp, entry) for entry in self.rigorous.enclose([to_ball(entry) for entry in vector])]

    def column(self, index: int) -> list[arb]:
        return values_between(self.kernel, self.points, Points([self.points[index]]))

    def times_roughly(self, vector: Sequence[Mpf], tolerance: Fraction) -> list[Mpf] | None:
        """None unless that is cheaper than `times` and within the tolerance."""
        values = self.rigorous.enclose_roughly(list(map(to_ball, vector)), tolerance) if tolerance else None
        return values and [from_ball(self.mp, value) for value in values]

    def correction(self, integers: list[int], exponent: int, spare_bits: int) -> list[Mpf]:
        """K times `integers`·2^exponent. It is added to far larger values, so `spare_bits` of the precision can go."""
        return self.times(from_whole(self.mp, integers, exponent))

    def change(self, vector: Sequence[arb], beside: arb) -> list[arb]:
        """K times a change to coefficients as large as `beside`, and no more accurately than they are known."""
        return list(map(to_ball, self.times([from_ball(self.mp, entry) for entry in vector])))


class ArbBackend(Backend):
    @cached_property
    def rigorous(self) -> ArbGram:
        return ArbGram(self.kernel, self.points)

    def _floats(self) -> Floats:
        return self._assembled(float, np.float64)

    def midpoints(self) -> arb_mat:
        return arb_mat(self._assembled(arb.mid, object).tolist())

    def _assembled(self, convert: Any, dtype: type) -> Any:
        whole: Any = np.empty((len(self.points),) * 2, dtype)
        for rows, columns, entries in self.rigorous.blocks():
            part: Any = np.fromiter(map(convert, entries), dtype).reshape(whole[rows, columns].shape)
            whole[rows, columns], whole[columns, rows] = part, part.T
        return whole


class _MpmathPairs(ExactPairs):
    def __init__(self, left: Points, right: Points) -> None:
        super().__init__(left, right)
        self.mp = context(ctx.prec)

    def number(self, value: Fraction) -> Any:
        # A scalar mpf would try to convert an array that it is multiplied with.
        return np.array([from_exact(self.mp, value)], dtype=object)

    def exp(self, value: Any) -> Any:
        return np.frompyfunc(self.mp.exp, 1, 1)(value)

    def sqrt(self, value: Any) -> Any:
        return np.frompyfunc(self.mp.sqrt, 1, 1)(value)

    def function(self, name: str, *values: Any) -> Any:
        function: Any = {"abs": abs, "pow": pow, "min": min, "max": max}.get(name) or getattr(self.mp, name)
        return np.frompyfunc(function, len(values), 1)(*values)

    def scaled(self, integers: Any, factor: Fraction) -> Any:
        return np.array([self.mp.mpf(int(entry)) for entry in integers.entries()], dtype=object) * self.number(factor)

    def floats(self, values: list[float]) -> Any:
        return np.array(list(map(self.mp.mpf, values)), dtype=object)

    def entry(self, matrix: Sequence[Sequence[Fraction]]) -> Any:
        return np.concatenate(super().entry(matrix))


class MpmathBackend(Backend):
    """Every entry and product in mpmath: slow, plain, and a cross-check on the others."""

    def __init__(self, kernel: Kernel, points: Points) -> None:
        super().__init__(kernel, points)
        self.rows = kernel.formula(_MpmathPairs(points, points)).reshape(len(points), -1).tolist()

    @cached_property
    def rigorous(self) -> ArbGram:
        return ArbGram(self.kernel, self.points)

    def _floats(self) -> Floats:
        return np.array(self.rows, dtype=np.float64)

    def midpoints(self) -> arb_mat:
        return arb_mat([list(map(to_ball, row)) for row in self.rows])

    def times(self, vector: Sequence[Mpf]) -> list[Mpf]:
        return [self.mp.fdot(row, vector) for row in self.rows]


class LimbBackend(Backend):
    """Entries in fixed point, held as limbs."""

    keep = True

    @cached_property
    def rigorous(self) -> LimbGram:
        return LimbGram(self.kernel, self.points, self.keep)

    def _floats(self) -> Any:
        whole, plan = np.empty((len(self.points),) * 2), self.rigorous.plan
        used = min(3 + (plan.peak != 1), plan.limbs) if self.kernel.is_gaussian_mixture else plan.limbs
        for rows, columns, limbs in self.rigorous.blocks():
            # From the top down, so that a small negative entry cancels exactly.
            part = np.zeros(limbs.shape[1:])
            for k in range(plan.limbs - 1, plan.limbs - 1 - used, -1):
                part += limbs[k] * np.float64(2.0 ** (LIMB_BITS * k - plan.places))
            whole[rows, columns], whole[columns, rows] = part, part.T
        return whole

    def midpoints(self) -> arb_mat:
        return ArbBackend(self.kernel, self.points).midpoints()

    def column(self, index: int) -> list[arb]:
        plan = self.rigorous.plan
        found = np.empty((plan.limbs, len(self.points), 1))
        for rows, columns, limbs in self.rigorous.blocks():
            if columns.start <= index < columns.stop:
                found[:, rows, 0] = limbs[:, :, index - columns.start]
            elif rows.start <= index < rows.stop:
                found[:, columns, 0] = limbs[:, index - rows.start]
        return [arb((whole, -plan.places)) for whole in join(found, 8)]

    def correction(self, integers: list[int], exponent: int, spare_bits: int) -> list[Mpf]:
        plan = self.rigorous.plan
        skipped = min(plan.limbs - 1, spare_bits // LIMB_BITS)
        return from_whole(self.mp, self.rigorous.times(integers, skipped), exponent + LIMB_BITS * skipped - plan.places)

    def change(self, vector: Sequence[arb], beside: arb) -> list[arb]:
        largest, plan = max(map(abs, vector)), self.rigorous.plan
        if not (largest.is_finite() and largest > 0):
            return [largest] * len(vector)
        exponent = _magnitude(max(largest, beside)) - plan.places
        unit, needed = arb((1, -exponent)), _magnitude(largest) - exponent
        skipped = min(max(plan.places // LIMB_BITS - needed // LIMB_BITS - 2, 0), plan.limbs - 1)
        integers = [int((entry * unit).mid().fmpq().round()) for entry in vector]
        scale = exponent + LIMB_BITS * skipped - plan.places
        return [arb((value, scale)) for value in self.rigorous.times(integers, skipped)]


def _magnitude(value: arb) -> int:
    mantissa, exponent = value.mid().man_exp()
    return int(exponent) + int(mantissa).bit_length()


class MatrixFreeBackend(LimbBackend):
    """Holds neither limbs nor floats: every product makes its blocks again."""

    keep = False

    def _floats(self) -> Any:
        return self.blocked_floats


BACKENDS: dict[str, type[Backend]] = {"arb": ArbBackend, "mpmath": MpmathBackend}


def bytes_needed(kind: type[Backend], size: int, bits: int) -> int:
    """What a back end holds for this many points, roughly."""
    if kind is MatrixFreeBackend:
        return size * (8 * min(RANK, size) + 4_000) + _OVERHEAD
    entry = {LimbBackend: 2 * (bits // LIMB_BITS + 2), ArbBackend: (80 + bits // 8) // 2}.get(kind, 200 + bits // 8)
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
        needed = bytes_needed(kind, len(points), ctx.prec)
        if kind is LimbBackend and needed > _WORTH_KEEPING and (kind, kernel, points, ctx.prec) not in self._built:
            kind = MatrixFreeBackend
        elif kind is ArbBackend and needed > limits.MEMORY_BYTES:
            return StreamedArbGram(kernel, points)
        return self._get(kind, kernel, points).rigorous

    def _kind(self, kernel: Kernel, points: Points) -> type[Backend]:
        return self.kind or (LimbBackend if gram_plan(kernel, points) else ArbBackend)

    def _get(self, kind: type[Backend], kernel: Kernel, points: Points) -> Backend:
        size = bytes_needed(kind, len(points), ctx.prec)
        return self._built.get((kind, kernel, points, ctx.prec), lambda: kind(kernel, points), size)
