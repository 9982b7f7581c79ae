"""The verdict on one inequality in one experiment."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction

import sympy

from verify.trusted import symbols
from verify.trusted.balls import Indeterminate
from verify.trusted.evaluate import Values, enclose, holds
from verify.trusted.interval import Interval, Undefined
from verify.trusted.verdict import Verdict, decide


@dataclass(frozen=True)
class Inequality:
    """quantity ≤ bound, wherever the conditions hold. Each condition comes with its wording."""

    id: str
    kind: str  # "theorem", "quoted" or "claim"
    quantity: str
    bound: sympy.Expr
    conditions: tuple[tuple[sympy.Basic, str], ...] = ()


@dataclass(frozen=True)
class Check:
    """A verdict, with the enclosures of both sides on which it rests, or the reason that there is none."""

    inequality: str
    kind: str
    quantity: str
    verdict: Verdict
    lhs: Interval | None = None
    rhs: Interval | None = None
    reason: str | None = None

    @property
    def ratio(self) -> Interval | None:
        return None if self.lhs is None or self.rhs is None or self.rhs.lower <= 0 else self.lhs / self.rhs


@dataclass(frozen=True)
class Evidence:
    """Enclosures of an experiment's symbols and left sides, and for those that it lacks, why."""

    values: Values
    quantities: Mapping[str, Interval]
    lacking: Mapping[str, str]
    written_digits: int
    agreeing_digits: int


def at_upper_distances(values: Values) -> dict[sympy.Expr, Interval]:
    """Where δ or tv is known only roughly, a theorem is checked at the upper end. A claim never is."""
    rough = [s for s in (symbols.delta, symbols.tv) if values[s].width > values[s].upper * Fraction(1, 10**15)]
    return {**values, **{symbol: Interval.point(values[symbol].upper) for symbol in rough}}


def judge(inequality: Inequality, evidence: Evidence) -> Check:
    check = Check(inequality.id, inequality.kind, inequality.quantity, Verdict.UNDECIDED)
    values = evidence.values if inequality.kind == "claim" else at_upper_distances(evidence.values)
    formulas = [inequality.bound, *(condition for condition, _ in inequality.conditions)]
    missing = sorted(s.name for formula in formulas for s in formula.free_symbols if s not in values)
    if missing:
        return replace(check, verdict=Verdict.NOT_APPLICABLE, reason=evidence.lacking[missing[0]])
    try:
        truths = [(holds(condition, values), wording) for condition, wording in inequality.conditions]
        for truth, wording in truths:
            if truth is False:
                return replace(check, verdict=Verdict.NOT_APPLICABLE, reason=f"it needs {wording}")
        if inequality.quantity not in evidence.quantities:
            return replace(check, verdict=Verdict.NOT_APPLICABLE, reason=evidence.lacking[inequality.quantity])
        for truth, wording in truths:
            if truth is None:
                return replace(check, reason=f"the enclosures cannot tell whether {wording}")
        sides = evidence.quantities[inequality.quantity], enclose(inequality.bound, values)
    except Undefined as error:
        return replace(check, reason=f"the formula is undefined here: {error}")
    except Indeterminate as error:
        return replace(check, reason=f"the formula could not be enclosed here: {error}")
    # Deciding on the decimals that are written out lets anyone repeat the comparison.
    lhs, rhs = (Interval.read(side.decimals(evidence.written_digits)) for side in sides)
    return replace(check, verdict=decide(lhs, rhs, evidence.agreeing_digits), lhs=lhs, rhs=rhs)
