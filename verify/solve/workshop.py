"""What neighbouring problems share: Gram matrices and minimizers."""

from functools import lru_cache

from verify.model.problem import Problem
from verify.solve.backends import GramStore
from verify.solve.minimizer import Minimizer, minimize_unchecked

_MINIMIZERS = 64


class Workshop:
    """A result never depends on what was asked before it, so work can be shared or split in any way."""

    def __init__(self, warm: bool = False) -> None:
        self.grams, self.warm = GramStore(), warm
        self.minimizer = lru_cache(_MINIMIZERS)(self._minimizer)

    def _minimizer(self, problem: Problem, digits: int) -> Minimizer:
        return minimize_unchecked(problem, digits, self.grams)
