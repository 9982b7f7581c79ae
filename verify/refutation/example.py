"""What the search found in floats, as two exact problems with a certified check."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction

from verify.comparison.settle import explained, settle
from verify.model.claim import Claim
from verify.model.problem import Problem
from verify.notation.notebook import html_table
from verify.refutation.family import INPUTS, Family, Genes
from verify.solve.sharing import MinimizerCache
from verify.theory.inequalities import claimed, inequalities_with
from verify.trusted.enclosures.localized import Regions, pair_of
from verify.trusted.numbers.exact import exact_text
from verify.trusted.problem.regions import Region
from verify.trusted.verdicts.judge import Check
from verify.trusted.verdicts.verdict import Verdict

DIGITS = 30
_ALL_INPUTS = tuple(range(INPUTS))


@dataclass(frozen=True)
class Example:
    """Two problems, and the certified check on them of a claim, in which own symbols have their values."""

    claim: Claim
    first: Problem
    second: Problem
    p: int | Fraction
    check: Check
    regions: Regions | None = None  # of two localized SVMs
    values: Mapping[str, Fraction] = field(default_factory=dict)  # of the claim's own symbols

    def __repr__(self) -> str:
        return f"Example({self.check!r}, {self.first!r}, changes {' and '.join(self._changes) or 'nothing'})"

    @property
    def _changes(self) -> list[str]:
        return pair_of(self.first, self.second, Fraction(self.p), self.regions).changes

    def _repr_html_(self) -> str:
        def column(problem: Problem, regions: Sequence[Region]) -> dict[str, str]:
            rows = zip(problem.x, problem.y, problem.measure.weights, strict=True)
            listed = (f"{exact_text(w)} at ({', '.join(map(exact_text, (*x, y)))})" for x, y, w in rows if w)
            own = "; ".join(f"{region.box}: λ = {exact_text(region.lam)}" for region in regions)
            return {**problem.summary(), "mass at (x, y)": "; ".join(listed), **({"regions": own} if own else {})}

        first, second = map(column, (self.first, self.second), self.regions or ((), ()))
        return html_table(
            repr(self.check), ((key, first[key], second.get(key)) for key in first), ("", "first", "second")
        )

    @property
    def sides(self) -> list[list[str]]:
        return [list(side.decimals(DIGITS)) for side in (self.check.lhs, self.check.rhs) if side]

    @property
    def violates(self) -> bool:
        return self.check.verdict is Verdict.VIOLATED

    @property
    def least_ratio(self) -> Fraction:
        return self.check.ratio.lower if self.check.ratio else Fraction(-1)


def certified(claim: Claim, family: Family, genes: Genes, kept: tuple[int, ...] = _ALL_INPUTS) -> Example | None:
    try:
        first, second = family.problems(genes, kept)
        regions = family.regions(genes, (first, second))
        if not family.scope.traits <= pair_of(first, second, family.p, regions).traits:
            return None
        found = example_of(family.instance(claim), first, second, family.p, regions)
    except (ValueError, ZeroDivisionError):
        # A table of zeros, a fixed value out of reach, an empty region, or an input in use that was not kept.
        return None
    return replace(found, values={name: dict(family.fixed)[name] for name, _ in claim.symbols}) if found else None


def example_of(
    claim: Claim, first: Problem, second: Problem, p: Fraction, regions: Regions | None = None
) -> Example | None:
    """None if the claim does not apply."""
    pair, cache = pair_of(first, second, p, regions), MinimizerCache()
    # The theorems give each region its `sup_bound`.
    inequalities = inequalities_with([claim], pair) if regions else [claimed(claim)]
    *_, check = explained(settle(pair, inequalities, DIGITS, cache))
    return (
        None
        if check.lhs is None
        else Example(claim, first, second, int(p) if p.denominator == 1 else p, check, regions)
    )


def smallest_violation(claim: Claim, family: Family, genes: Genes) -> Example | None:
    """On as few inputs as will do."""
    sizes = range(1, INPUTS + 1) if family.table and not family.layout else [INPUTS]
    for kept in (kept for size in sizes for kept in itertools.combinations(range(INPUTS), size)):
        if (example := certified(claim, family, genes, kept)) and example.violates:
            return example
    return None
