"""The Gram back ends: the one part of the solver that comes in several forms."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from flint import arb, arb_mat, ctx

from verify.solve.numbers import Floats, Mpf, context, from_ball, from_exact, to_ball
from verify.trusted.gram import ArbGram, Gram
from verify.trusted.kernel import Kernel
from verify.trusted.pairs import ExactPairs
from verify.trusted.points import Points


class Backend(ABC):
    """One Gram matrix, at the precision in force when it was made."""

    def __init__(self, kernel: Kernel, points: Points) -> None:
        self.kernel, self.points, self.mp = kernel, points, context(ctx.prec)

    @property
    @abstractmethod
    def rigorous(self) -> Gram:
        """The same matrix for the certificate."""

    @abstractmethod
    def floats(self) -> Floats: ...

    @abstractmethod
    def midpoints(self) -> arb_mat:
        """The whole matrix without radii, for dense linear algebra at high precision."""

    def times(self, vector: Sequence[Mpf]) -> list[Mpf]:
        return [from_ball(self.mp, entry) for entry in self.rigorous.enclose([to_ball(entry) for entry in vector])]


class ArbBackend(Backend):
    @cached_property
    def rigorous(self) -> ArbGram:
        return ArbGram(self.kernel, self.points)

    def floats(self) -> Floats:
        return self._assembled(float, np.float64)

    def midpoints(self) -> arb_mat:
        return arb_mat(self._assembled(arb.mid, object).tolist())

    def _assembled(self, convert: Any, dtype: type) -> Any:
        gram = self.rigorous
        whole: Any = np.empty((len(self.points),) * 2, dtype)
        for (i, j), block in gram.blocks.items():
            rows, columns = gram.strips[i][0], gram.strips[j][0]
            part: Any = np.fromiter(map(convert, block.entries()), dtype).reshape(block.nrows(), block.ncols())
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

    def scaled(self, integers: Any, factor: Fraction) -> Any:
        return np.array([self.mp.mpf(int(entry)) for entry in integers.entries()], dtype=object) * self.number(factor)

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

    def floats(self) -> Floats:
        return np.array(self.rows, dtype=np.float64)

    def midpoints(self) -> arb_mat:
        return arb_mat([list(map(to_ball, row)) for row in self.rows])

    def times(self, vector: Sequence[Mpf]) -> list[Mpf]:
        return [self.mp.fdot(row, vector) for row in self.rows]


BACKENDS: dict[str, type[Backend]] = {"arb": ArbBackend, "mpmath": MpmathBackend}


class GramStore:
    """Builds each Gram matrix once, for as long as the store is kept."""

    def __init__(self, name: str = "auto") -> None:
        self.kind = BACKENDS["arb" if name == "auto" else name]
        self.built: dict[tuple[Kernel, Points, int], Backend] = {}

    def backend(self, kernel: Kernel, points: Points) -> Backend:
        key = (kernel, points, ctx.prec)
        if key not in self.built:
            self.built[key] = self.kind(kernel, points)
        return self.built[key]

    def gram(self, kernel: Kernel, points: Points) -> Gram:
        return self.backend(kernel, points).rigorous
