"""The bounds that are quoted, not derived, and z3's proof that a derived bound never exceeds each."""

from dataclasses import dataclass
from fractions import Fraction

import sympy

from verify.model.claim import Claim
from verify.model.kernel import read_kernel
from verify.theory.catalogue import theorem_named
from verify.theory.relations import RELATIONS
from verify.theory.shape import by_change
from verify.trusted.enclosures.kernel_distance import known_distance
from verify.trusted.logic.smt import Script
from verify.trusted.logic.symbols import delta, mass, mass1, mass2, mass_p, sup_bound, tv
from verify.trusted.numbers.balls import precision
from verify.trusted.numbers.interval import Interval
from verify.trusted.problem.points import Space

CITATION = "Köhler and Christmann, Total stability of SVMs and localized SVMs, JMLR 23(100), 2022"
# Those of its Table 1, but for the ratio 1.
WIDTH_RATIOS = ("1.01", "1.05", "1.1", "1.5", "2")

_BOUND = "lip/lam_min*(kappa**2*tv + kappa**2*abs(lam1 - lam2)/lam_min + {0}/2 + kappa*sqrt({0}))"
_SHARES = [f"mass/mass{j}*(1 - mass/mass{j})" for j in (1, 2)]
_MOVED = (
    "lip*kappa**2*max(mass1, mass2)/lam_min*(abs(lam1 - lam2)/lam_min + abs(mass1 - mass2)/max(mass1, mass2) + "
    + " + ".join(f"1/2*{share} + sqrt({share})" for share in _SHARES)
    + ")"
)
# The last is their condition (R2′).
_ONE_MEASURE_AND_KERNEL = "p == 1 and tv == 0 and max_over_regions(delta) == 0 and min_over_regions(mass) > 0"
# One measure, conditioned on two regions, shares just its part in their intersection.
BETWEEN_REGIONS = sympy.Eq(tv, 2 - 2 * mass / sympy.Max(mass1, mass2))
_OF_AN_INTERSECTION = (mass <= mass1, sympy.Eq(mass_p, mass), sympy.Eq(delta, 0))
_OF_ANY_TWO_PROBLEMS = [each.statement for each in RELATIONS if each.name in ("lam-min", "lam-max", "delta-range")]


@dataclass(frozen=True)
class Quoted:
    """`rival` is the derived theorem that asks no more of the loss. `factor` times its bound is at most the claim's."""

    claim: Claim
    place: str
    rival: str
    factor: int
    given: tuple[sympy.Basic, ...] = ()  # what the comparison may use of the claim's condition
    case: str | None = None  # that condition in words
    by_hand: str | None = None  # a summand that z3 cannot compare, so that proofs/published.tex does

    @property
    def source(self) -> str:
        return f"{self.place} of {CITATION}" + (", in a special case" if self.case else "")

    def comparisons(self) -> dict[str, str]:
        """The SMT-LIB that proves `factor`, summand by summand. Raises Unproved if z3 does not."""
        bounds = theorem_named(self.rival).bound, self.claim.expression.doit()
        if self.claim.is_regional:
            # Both range over the regions in the same way, so it is enough to compare their terms.
            general = {sup_bound: theorem_named("total-lipschitz").bound}
            bounds = bounds[0].args[0].xreplace(general), sympy.expand_mul(bounds[1].args[0], deep=False)
        ours, theirs = (self._by_change(bound) for bound in bounds)
        proofs = {}
        for change in sorted({*ours, *theirs} - {self.by_hand}):
            goal = sympy.Le(self.factor * ours.get(change, 0), theirs.get(change, 0), evaluate=False)
            proofs[change] = Script([*_OF_ANY_TWO_PROBLEMS, *self.given], goal).prove()
        return proofs

    def _by_change(self, bound: sympy.Expr) -> dict[str, sympy.Expr]:
        """A border that moves changes the measures of its regions."""
        return {"P" if change == "rest" else change: term for change, term in by_change(bound).items()}


QUOTED = (
    Quoted(Claim("published-sup", "sup", _BOUND.format("delta")), "Theorem 2", "total-lipschitz", 2),
    Quoted(Claim("published-lp", "lp", _BOUND.format("delta_p")), "Theorem 4", "total-lp", 1),
    Quoted(
        Claim("published-localized-sup", "sup", f"max_over_regions({_BOUND.format('delta')})"),
        "Theorem 5",
        "localized-sup",
        2,
    ),
    Quoted(
        Claim("published-localized-lp", "lp", f"sum_over_regions(mass_p*{_BOUND.format('delta_p')})"),
        "Theorem 6",
        "localized-lp",
        1,
    ),
    Quoted(
        Claim("published-localized-moved", "lp", f"sum_over_regions({_MOVED})", _ONE_MEASURE_AND_KERNEL),
        "Theorem 8",
        "localized-moved",
        2,
        _OF_AN_INTERSECTION,
        "p = 1, one measure, one kernel, and mass in every intersection of two regions",
        by_hand="P",
    ),
)


def gaussian_table() -> dict[str, tuple[Interval, Interval]]:
    """For each ratio of two Gaussians' widths: δ, and the term δ/2 + √δ of the quoted bounds."""
    table = {}
    with precision(128):
        for ratio in WIDTH_RATIOS:
            narrow, wide = (read_kernel({"name": "gaussian", "width": width}) for width in (1, ratio))
            distance = known_distance(narrow, wide, Space(1))
            table[ratio] = distance, distance * Interval.point(Fraction(1, 2)) + distance.sqrt()
    return table
