"""What neighbouring problems share: Gram matrices and minimizers."""

from typing import Any

from verify.solve.backends import GramCache
from verify.solve.cache import Cache
from verify.solve.minimizer import Minimizer, minimize_unchecked

_MINIMIZER_BYTES = 2**28


class MinimizerCache:
    """A result never depends on what was asked before it, so work can be shared or split in any way."""

    def __init__(self) -> None:
        self.grams = GramCache()
        self._minimizers: Cache[Minimizer] = Cache(_MINIMIZER_BYTES)

    def minimizer(self, problem: Any, digits: int) -> Minimizer:
        # Bytes, roughly, with the data that a key keeps alive.
        rows, terms = len(problem.measure.x), len(problem.objective.terms)
        size = 2_000 + rows * (1_000 + 150 * problem.space.dimension + 2 * digits) + 300 * terms
        return self._minimizers.get((problem, digits), lambda: minimize_unchecked(problem, digits, self.grams), size)
