"""What neighbouring problems share: Gram matrices, minimizers, and starting points along λ."""

from dataclasses import replace
from fractions import Fraction
from math import log10
from typing import Any

from flint import ctx

from verify.model.problem import Problem
from verify.solve.backends import Backend, GramCache
from verify.solve.cache import Cache
from verify.solve.floats import float_problem
from verify.solve.minimizer import Minimizer, minimize_unchecked
from verify.solve.newton import centred
from verify.solve.numbers import Floats

_MINIMIZER_BYTES = 2**28
_START_BYTES = 2**25


class MinimizerCache:
    """A result never depends on what was asked before it, so work can be shared or split in any way.

    If `warm`, a smooth loss starts from its float64 solution at the power of ten nearest to λ.
    """

    def __init__(self, warm: bool = False) -> None:
        self.grams, self.warm = GramCache(), warm
        self._minimizers: Cache[Minimizer] = Cache(_MINIMIZER_BYTES)
        self._starts: Cache[Floats] = Cache(_START_BYTES)

    def minimizer(self, problem: Any, digits: int) -> Minimizer:
        def make() -> Minimizer:
            return minimize_unchecked(problem, digits, self.grams, self._start if self.warm else None)

        return self._minimizers.get((problem, digits), make, _size(problem, digits))

    def _start(self, problem: Problem, backend: Backend) -> Floats:
        anchor = Fraction(10) ** round(log10(problem.lam.numerator) - log10(problem.lam.denominator))

        def make() -> Floats:
            floats = float_problem(replace(centred(problem.objective), lam=anchor), backend.floats)
            return floats.solve(floats.zeros())

        # The float64 matrix comes from the back end, so its kind and precision are part of the key.
        key = problem.with_parts(lam=anchor), type(backend), ctx.prec
        return self._starts.get(key, make, _size(problem, 0))


def _size(problem: Problem, digits: int) -> int:
    """Bytes, roughly, with the data that a key keeps alive."""
    rows = len(problem.measure.x)
    return 2_000 + rows * (1_000 + 150 * problem.space.dimension + 2 * digits) + 300 * len(problem.objective.terms)
