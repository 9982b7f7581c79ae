"""What the search found in floats, as two exact problems with a certified check."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import partial
from itertools import combinations

import numpy as np

from verify.comparison.settle import explained, settle
from verify.model.claim import Claim
from verify.model.problem import Problem
from verify.notation.notebook import html_table
from verify.refutation.climb import POPULATION, Find
from verify.refutation.family import INPUTS, Family, Genes
from verify.refutation.scores import ratios
from verify.refutation.starts import fresh, simplified
from verify.solve.sharing import MinimizerCache
from verify.suites import Experiment, write_suite
from verify.theory.inequalities import claimed, inequalities_with
from verify.trusted.numbers.exact import exact_text
from verify.trusted.problem.regions import Region
from verify.trusted.verdicts.judge import Check
from verify.trusted.verdicts.verdict import Verdict

DIGITS = 30
# A counterexample should not hang on its last digit, but need not stay as extreme as it was found.
_COMFORTABLE = 1.05
_CAUTIONS = (1e11, 1e9, 1e7, 1e5, 1e3, 1)


@dataclass(frozen=True, kw_only=True)
class Example(Experiment):
    """An experiment, and the certified check on it of a claim, in which own symbols have their values."""

    claim: Claim
    check: Check
    values: Mapping[str, Fraction] = field(default_factory=dict)  # of the claim's own symbols

    def __repr__(self) -> str:
        return f"Example({self.check!r}, {self.first!r}, changes {' and '.join(self.pair.changes) or 'nothing'})"

    def _repr_html_(self) -> str:
        def column(problem: Problem, regions: Sequence[Region]) -> dict[str, str]:
            rows = zip(problem.x, problem.y, problem.measure.weights, strict=True)
            listed = (f"{exact_text(w)} at ({', '.join(map(exact_text, (*x, y)))})" for x, y, w in rows if w)
            own = "; ".join(f"{region.box}: λ = {exact_text(region.lam)}" for region in regions)
            return {**problem.summary(), "mass at (x, y)": "; ".join(listed), **({"regions": own} if own else {})}

        first, second = map(column, (self.first, self.second), self.regions or ((), ()))
        rows = ((key, first[key], second.get(key)) for key in first)
        return html_table(repr(self.check), rows, ("", "first", "second"))

    @property
    def sides(self) -> list[list[str]]:
        return [list(side.decimals(DIGITS)) for side in (self.check.lhs, self.check.rhs) if side]

    @property
    def violates(self) -> bool:
        return self.check.verdict is Verdict.VIOLATED

    @property
    def least_ratio(self) -> Fraction:
        return self.check.ratio.lower if self.check.ratio else Fraction(-1)


def replay_suite(examples: Sequence[Example]) -> str:
    return write_suite("Counterexamples", DIGITS, examples, [each.claim for each in examples])


def example_of(claim: Claim, case: Experiment) -> Example | None:
    """None if the claim does not apply."""
    # The theorems give each region its `sup_bound`.
    inequalities = inequalities_with([claim], case.pair) if case.regions else [claimed(claim)]
    *_, check = explained(settle(case.pair, inequalities, DIGITS, MinimizerCache()))
    if check.lhs is None:
        return None
    name = f"against {claim.name}"
    return Example(name, case.first, case.second, case.p, regions=case.regions, claim=claim, check=check)


def certified(claim: Claim, family: Family, genes: Genes, spare: Collection[int] = range(INPUTS)) -> Example | None:
    values = {name: dict(family.fixed)[name] for name, _ in claim.symbols}
    try:
        problems = family.problems(genes, spare)
        case = Experiment("", *problems, family.p, regions=family.regions(genes, problems))
        found = example_of(claim.given(values), case) if family.traits <= case.pair.traits else None
    except (ValueError, ZeroDivisionError):
        # A table of zeros, a fixed value out of reach, or an empty region.
        return None
    return found and replace(found, values=values)


def plainest(claim: Claim, checked: Claim, find: Find, least: float) -> Example | None:
    """The check of a find, or of a plainer violation of `checked`, which `claim` shows by a ratio above `least`.

    A first find often lies at the edge of float64. A relative that is far from it rounds to shorter numbers.
    """
    if not ((example := certified(checked, family := find.family, find.genes)) and example.violates):
        return example
    starts = np.concatenate([find.genes, fresh(family, np.random.default_rng(0), 10 * POPULATION)])
    sizes = range(INPUTS + 1) if family.kernel == "table" and not family.layout else [INPUTS]
    for caution in _CAUTIONS:
        scored = partial(ratios, claim, family, caution=caution)
        if (scores := scored(starts)).max() >= least:
            genes = simplified(starts[[scores.argmax()]], scored, min(_COMFORTABLE * least, (least + scores.max()) / 2))
            for spare in (each for size in sizes for each in combinations(range(INPUTS), size)):
                if (plain := certified(checked, family, genes, spare)) and plain.violates:
                    return plain
    return example
