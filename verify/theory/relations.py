"""What holds between the symbols of any two problems."""

from functools import cache

import sympy
from sympy import Eq

from verify.trusted.logic.axioms import HOLDER, REPRODUCING, TOTAL_VARIATION, TRIANGLE
from verify.trusted.logic.facts import Premise
from verify.trusted.logic.symbols import delta, delta_p, diameter, eta, kappa, lam1, lam2, lam_max, lam_min, n, p, tv
from verify.trusted.logic.traits import ROW_DROPPED

# Values that a user gives for the symbols are refused if they break one of these.
ON_VALUES = (
    Premise("tv-range", tv <= 2, (TOTAL_VARIATION,), "tv is at most 2"),
    Premise("p-range", p >= 1, (), "p is at least 1"),
    Premise("lam-min", Eq(lam_min, sympy.Min(lam1, lam2)), (), "lam_min is the smaller of lam1 and lam2"),
    Premise("lam-max", Eq(lam_max, sympy.Max(lam1, lam2)), (), "lam_max is the larger of lam1 and lam2"),
    Premise("delta-range", delta <= 2 * kappa**2, (REPRODUCING,), "delta is at most 2κ²"),
    Premise("delta-p-range", delta_p <= delta, (HOLDER,), "delta_p is at most delta"),
    Premise("eta-range", delta <= kappa * eta, (REPRODUCING,), "delta is at most κη"),
    Premise("diameter-range", diameter <= 2 * kappa, (TRIANGLE,), "diameter is at most 2κ"),
)
RELATIONS = (
    *ON_VALUES,
    Premise("n-range", n >= 1, (), "n is at least 1"),
    Premise("one-kernel", (delta > 0) | Eq(eta, 0), (), "eta is 0 if delta is"),
)
# What a trait says of the symbols. P₁ = (1 − 1/n)·P₂ + Q/n for a probability Q, so P₁ − P₂ = (Q − P₂)/n.
OF_TRAITS = {ROW_DROPPED: Premise("dropped-row", tv <= 2 / n, (TOTAL_VARIATION,), "tv is at most 2/n")}


@cache
def relations_among(names: frozenset[str]) -> tuple[Premise, ...]:
    """Those that can matter to statements about these symbols."""
    lambdas = {each.name for each in (lam1, lam2, lam_min, lam_max)}
    names |= {lam1.name, lam2.name} if len(names & lambdas) > 1 else set()
    names |= {delta.name} if delta_p.name in names else set()
    return tuple(each for each in RELATIONS if {symbol.name for symbol in each.statement.free_symbols} <= names)
