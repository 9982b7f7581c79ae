"""The best value of a free constant: from below by a certified witness, and from above by a theorem."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import product

import numpy as np

from verify.model.claim import Claim
from verify.refutation.climb import Find, Search, most_promising
from verify.refutation.example import Example, certified, plainest
from verify.refutation.matching import DIGITS, SIMPLE, least_proved
from verify.trusted.numbers.exact import exact, exact_text, round_down

# The two ends match if they are this close. Some theorems are only approached in a limit, where floats give out.
_MATCH = Fraction(1, 10**5)
# How far below its float a constant is tried, since the float may be a little too large.
_DISCOUNTS = (1e-12, 1e-6, 1e-3, 0.1)


@dataclass(frozen=True)
class BestConstant:
    """The claim is false for 0 ≤ c ≤ `lower` if that is positive, and for every c ≥ 0 if it is None.

    z3 derived it for c = `upper` from the shipped `theorems`.
    """

    lower: Fraction | None
    upper: Fraction | None = None
    theorems: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.lower and self.upper is not None and self.lower >= self.upper:
            raise RuntimeError(f"a certified problem needs c > {self.lower}, but c = {self.upper} was proved")

    @property
    def matched(self) -> bool:
        return self.lower is not None and self.upper is not None and self.lower >= self.upper * (1 - _MATCH)

    def __str__(self) -> str:
        if self.lower is None:
            return "no value of c serves"
        below = f"c > {exact_text(self.lower)} is needed, certified" if self.lower else "no experiment needed c > 0"
        if self.upper is None:
            return f"{below}; no shipped theorem was shown to give any c, and there may be none"
        above = f"c = {self.upper if self.upper.denominator <= SIMPLE else exact_text(self.upper)} is proved"
        verdict = "; the two sides match" if self.matched else "; the best constant lies between"
        return f"{below}; {above} from {' and '.join(self.theorems)}{verdict}"


def _violation(claim: Claim, lower: Fraction | None, find: Find) -> Example | None:
    """One for c = `lower` and every smaller c, or with None for every c ≥ 0."""
    checked = claim.at(Fraction(0), "<= 0") if lower is None else claim.at(lower, ">= 0")
    example = plainest(claim, checked, find, np.inf if lower is None else float(lower))
    return example if example and example.violates else None


def best_constant(search: Search) -> tuple[Example | None, BestConstant]:
    """The witness, and both ends. The search stops once they match."""
    claim, finds = search.claim, list[Find]()
    upper, theorems = least_proved(claim, search.scope)
    for find in search:
        if find.ratio == np.inf and (example := _violation(claim, None, find)):
            return example, BestConstant(None)
        if np.isfinite(find.ratio):
            finds.append(find)
            # Certifying is dear, so it waits for the end unless this find would end the search.
            if upper is not None and find.ratio >= upper * (1 - _MATCH / 2):
                witness, lower = _best_certified(claim, [find])
                if witness and BestConstant(lower, upper).matched:
                    return witness, BestConstant(lower, upper, theorems)
    witness, lower = _best_certified(claim, most_promising(finds))
    return witness, BestConstant(lower, upper, theorems)


def _best_certified(claim: Claim, finds: Sequence[Find]) -> tuple[Example | None, Fraction]:
    """If none needs a positive constant, any on which the claim applies and holds without one."""
    lower, witness = Fraction(0), None
    for find, discount in product(finds, _DISCOUNTS):
        value = exact(round_down(Fraction(find.ratio * (1 - discount)), DIGITS))
        if value > lower and (example := _violation(claim, value, find)):
            lower, witness = value, example
    examples = (certified(claim.at(lower, ">= 0"), find.family, find.genes) for find in finds)
    return witness or next((each for each in examples if each and not each.violates), None), lower
