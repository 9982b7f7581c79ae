"""Two problems that the theory can compare."""

from fractions import Fraction
from functools import cached_property
from typing import Any

from verify.trusted import limits
from verify.trusted.errors import InputError
from verify.trusted.logic.traits import ROW_DROPPED, Trait
from verify.trusted.numbers.exact import exact_text
from verify.trusted.problem.measure import Measure
from verify.trusted.problem.problem import FrozenProblem
from verify.trusted.sealed import Sealed, require


class Pair(Sealed):
    """They differ in their data, λ and kernel at most. `p` is that of L_p."""

    first: FrozenProblem
    second: FrozenProblem
    p: Fraction

    def __init__(self, first: FrozenProblem, second: FrozenProblem, p: Fraction) -> None:
        require(FrozenProblem, first, second)
        if first.space != second.space:
            raise InputError(
                "the two problems need one input space: the same features, and the same box or size of table"
            )
        if unshared := first.unshared(second):
            raise InputError(f"{unshared[0]}: the theory compares two problems that share it, and these differ")
        if not 1 <= p <= limits.FORMULA_POWER:
            raise InputError(f"p: give a number from 1 to the limit of {limits.FORMULA_POWER:,}")
        self._seal(first=first, second=second, p=Fraction(p))

    @property
    def problems(self) -> tuple[FrozenProblem, FrozenProblem]:
        return self.first, self.second

    @property
    def parts(self) -> "tuple[Pair, ...]":
        """The pairs of SVMs that have to be solved for it."""
        return (self,)

    @property
    def identity(self) -> list[Any]:
        """As JSON."""
        return [[problem.fingerprint for problem in self.problems], exact_text(self.p)]

    @cached_property
    def traits(self) -> frozenset[Trait]:
        dropped = {ROW_DROPPED} if _lacks_one_row(self.first.measure, self.second.measure) else set()
        return self.first.traits & self.second.traits | dropped

    @property
    def changes(self) -> list[str]:
        """Which of "P", "lambda" and "K" differ between the two problems."""
        first, second = self.first, self.second
        same_measure = (first.measure.by_input, first.measure.noise) == (second.measure.by_input, second.measure.noise)
        same_kernel = first.canonical_kernel == second.canonical_kernel
        changed = {"P": not same_measure, "lambda": first.lam != second.lam, "K": not same_kernel}
        return [what for what, differs in changed.items() if differs]


def _lacks_one_row(first: Measure, second: Measure) -> bool:
    """P₁ ≥ (1 − 1/n)·P₂."""
    if first is second:
        return True
    share, ours = 1 - Fraction(1, first.rows), first.by_input
    atoms = ((x, y, mass) for x, masses in second.by_input.items() for y, mass in masses.items())
    return first.noise == second.noise and all(ours.get(x, {}).get(y, 0) >= share * mass for x, y, mass in atoms)
