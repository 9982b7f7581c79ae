"""Constraints, and what can be said of signs where they hold. A wrong answer here costs a bound, never a proof."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import reduce
from math import prod
from typing import Any, NamedTuple

import numpy as np
import sympy

from verify.theory.maximise.samples import sampled
from verify.trusted.logic.analytic import AnalyticScript
from verify.trusted.logic.convert import as_formula
from verify.trusted.logic.formula import ONE, Formula, apply
from verify.trusted.logic.smt import Undecided, Unproved, patience
from verify.trusted.problem.piece import domain

_SECONDS = 1
_CONVINCING = 30


class Constraint(NamedTuple):
    """`excess` is "<=", "<" or "==" zero."""

    excess: sympy.Expr
    relation: str = "<="

    @property
    def formula(self) -> Formula:
        return apply(self.relation, with_roots_merged(as_formula(self.excess)), 0)

    @property
    def negation(self) -> "Constraint":
        """Of an inequality."""
        return Constraint(-self.excess, "<=" if self.relation == "<" else "<")

    @property
    def evident(self) -> bool:
        """From the signs of its symbols."""
        asked = {"<": "is_negative", "<=": "is_nonpositive", "==": "is_zero"}
        return bool(getattr(self.excess, asked[self.relation]))

    def at(self, old: sympy.Expr, new: sympy.Expr) -> "Constraint":
        return Constraint(self.excess.xreplace({old: new}), self.relation)


# Constraints that all hold.
Case = tuple[Constraint, ...]


def follows(goal: Constraint, case: Sequence[Constraint]) -> bool:
    """Where z3 gives up, enough samples decide."""
    if goal.evident or goal in case:
        return True
    if not _real([goal, *case]):
        return False
    inside, excess = _inside(case), sampled(as_formula(goal.excess))
    broken = excess.positive | np.isnan(excess.value) | (excess.negative & (goal.relation == "=="))
    if (inside & broken).any():
        return False
    proved = _proved(goal.formula, case)
    return bool(inside.sum() >= _CONVINCING) if proved is None else proved


def at_most(left: sympy.Expr, right: sympy.Expr, case: Sequence[Constraint]) -> bool:
    return follows(Constraint(left - right), case)


def possible(case: Sequence[Constraint]) -> bool:
    return _real(case) and bool(_inside(case).any() or not _proved(apply("false"), case))


def sign_of(value: sympy.Expr, case: Sequence[Constraint], relation: str = "<=") -> int | None:
    """1 if it is at least zero and −1 if at most, or with "<" strictly so."""
    options = {1: Constraint(-value, relation), -1: Constraint(value, relation)}
    evident = (sign for sign, goal in options.items() if goal.evident)
    return next(evident, None) or next((sign for sign, goal in options.items() if follows(goal, case)), None)


def declared_sign(symbol: sympy.Symbol) -> Case:
    return (Constraint(-symbol, "<" if symbol.is_positive else "<="),) if symbol.is_nonnegative else ()


def extended(case: Iterable[Constraint], more: Iterable[Constraint]) -> Case:
    """With those of `more` that say something new."""
    known = list(case)
    for each in sorted(dict.fromkeys(more), key=lambda each: sympy.count_ops(each.excess)):
        if not follows(each, known):
            known.append(each)
    return tuple(known)


def extreme(kind: type, values: Iterable[sympy.Expr], case: Sequence[Constraint]) -> sympy.Expr:
    """`sympy.Min` or `sympy.Max` of the values, without those that never decide it."""
    kept = sorted(dict.fromkeys(values), key=sympy.count_ops, reverse=True)
    for value in list(kept):
        others = [other for other in kept if other != value]
        if others and follows(Constraint((joined(kind, others) - value) * (1 if kind is sympy.Min else -1)), case):
            kept = others
    return joined(kind, kept)


def joined(kind: type, values: Sequence[sympy.Expr]) -> sympy.Expr:
    return kind(*values, evaluate=False) if values[1:] else values[0]


def with_roots_merged(formula: Formula) -> Formula:
    """One square root for each product. SymPy splits them, and each is one more variable for z3."""
    if not formula.args:
        return formula
    parts = list(map(with_roots_merged, formula.args))
    roots = [part for part in parts if part.op == "**" and part.args[1].value.denominator == 2]
    if formula.op != "*" or not roots[1:]:
        return apply(formula.op, *parts)
    powers = [(root.args[0], root.args[1].value) for root in roots]
    outside = [base ** int(exponent) for base, exponent in powers if int(exponent)]
    radicand = prod((base ** (1 if exponent > 0 else -1) for base, exponent in powers), start=ONE)
    return prod([*(part for part in parts if part not in roots), *outside, radicand ** Fraction(1, 2)], start=ONE)


def with_domains(relations: Sequence[Formula]) -> list[Formula]:
    """A relation holds only where its sides have values, though SMT-LIB lets 1/0 be any number."""
    return [*relations, *dict.fromkeys(each for r in relations for side in r.args for each in domain(side))]


def _real(case: Sequence[Constraint]) -> bool:
    return not any(each.excess.has(sympy.zoo, sympy.nan, sympy.I) for each in case)


def _inside(case: Sequence[Constraint]) -> Any:
    """Which samples meet all constraints. None meets an equation."""
    met = (sampled(as_formula(each.excess)).negative & (each.relation != "==") for each in case)
    return reduce(np.logical_and, met, sampled(ONE).positive)


def _proved(goal: Formula, case: Sequence[Constraint]) -> bool | None:
    try:
        with patience(_SECONDS):
            return bool(AnalyticScript(with_domains([each.formula for each in case]), goal).prove())
    except Undecided:
        return None
    except Unproved:
        return False
