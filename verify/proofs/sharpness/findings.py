"""What each case shows about each theorem: derived in closed form, and confirmed by a certified experiment."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cache

import sympy

from verify.comparison.compare import Comparison, compare
from verify.model.loss import loss_of
from verify.model.problem import Problem
from verify.proofs.sharpness.cases import Case
from verify.proofs.sharpness.closed_form import ClosedForm
from verify.suites import Experiment
from verify.theory.catalogue import theorem_named
from verify.theory.derivation import Theorem
from verify.theory.shape import by_change
from verify.trusted.logic.evaluate import enclose
from verify.trusted.logic.smt import Unproved
from verify.trusted.logic.symbols import sup_bound
from verify.trusted.numbers.balls import precision
from verify.trusted.numbers.exact import exact
from verify.trusted.numbers.interval import Interval
from verify.trusted.verdicts.judge import Check
from verify.trusted.verdicts.verdict import Verdict

DIGITS = 30
# How close the two ratios of a sample must be to each other, and to 1.
_AGREEMENT, _NEAR = Fraction(1, 10**15), Fraction(1, 10**6)


@dataclass(frozen=True)
class Finding:
    """`ratios` are the left side over the bound, and then what each of the case's limits makes of it, down to a 1."""

    theorem: Theorem
    terms: tuple[str, ...]
    ratios: tuple[sympy.Expr, ...]
    check: Check

    @property
    def reached(self) -> bool:
        return len(self.ratios) == 1


@dataclass(frozen=True)
class Study:
    """`values` are those of the quantities and distances that the findings use. `smtlib` proves the closed forms."""

    case: Case
    experiment: Experiment
    values: dict[str, sympy.Expr]
    findings: tuple[Finding, ...]
    smtlib: str


def study(case: Case) -> Study:
    """Raises Unproved unless the case reaches every term that it is meant to."""
    experiment = Experiment(case.name, _problem(case, 0), _problem(case, 1), Fraction(case.p))
    comparison = compared(experiment)
    solved = ClosedForm(case, [each.enclose(range(case.grams[0].rows)) for each in comparison.minimizers])
    findings = tuple(_finding(solved, theorem_named(name), terms, comparison) for name, terms in case.tests.items())
    used = {name for each in findings for name in (each.theorem.quantity, *map(str, each.theorem.bound.free_symbols))}
    shown = [name for name in ("tv", "delta_p", "eta", "sup", "lp", "rkhs", "risk") if name in used]
    values: dict[str, sympy.Expr] = {name: value for name in shown if (value := solved.value(name)) != 0}
    return Study(case, experiment, values, findings, solved.proof())


@cache
def compared(experiment: Experiment) -> Comparison:
    return compare(experiment.first, experiment.second, digits=DIGITS, p=experiment.p)


def _problem(case: Case, side: int) -> Problem:
    def number(expression: sympy.Expr) -> Fraction:
        return exact(sympy.S(expression).xreplace(case.sample))

    return Problem(
        [atom.input for atom in case.atoms],
        [number(atom.y) for atom in case.atoms],
        weights=[number(atom.masses[side]) for atom in case.atoms],
        loss=loss_of(case.loss.family, tuple(map(number, case.loss.values))),
        kernel={"name": "table", "matrix": [list(map(number, row)) for row in case.grams[side].tolist()]},
        lam=number(case.lams[side]),
        pairwise=None if case.setting.inputs == 1 else "difference",
    )


def _filled(solved: ClosedForm, formula: sympy.Expr) -> sympy.Expr:
    # Any bound on sup may stand in a bound on the risk, and this one needs no hypothesis.
    general = theorem_named(f"{solved.case.setting.prefix}total-lipschitz").bound
    formula = formula.xreplace({sup_bound: general})
    symbols = sorted(formula.free_symbols, key=str)
    return solved.resolved(formula.xreplace({symbol: solved.value(symbol.name) for symbol in symbols}))


def _finding(solved: ClosedForm, theorem: Theorem, terms: tuple[str, ...], comparison: Comparison) -> Finding:
    case, bound, check = solved.case, _filled(solved, theorem.bound), comparison.checks[theorem.id]
    place = f"{case.name}, {theorem.id}"
    ratios = [sympy.factor(solved.value(theorem.quantity) / bound)]
    shares = [sympy.factor(_filled(solved, by_change(theorem.bound)[term]) / bound) for term in terms]
    for symbol, point in case.limits:
        if ratios[-1] != 1:
            ratios.append(_limit(ratios[-1], symbol, point))
            shares = [_limit(share, symbol, point) for share in shares]
    if ratios[-1] != 1:
        raise Unproved(f"{place}: the ratio comes to {ratios[-1]}, and not to 1")
    if 0 in shares:
        raise Unproved(f"{place}: the term for {terms[shares.index(0)]} vanishes beside the others")
    with precision(256):
        expected = enclose(ratios[0].xreplace(case.sample), {})
    wanted = Verdict.TIGHT if len(ratios) == 1 else Verdict.CONFIRMED
    if check.verdict is not wanted or check.ratio is None or not _agree(check.ratio, expected):
        raise Unproved(f"{place}: the experiment is {check.verdict.value} at the ratio {check.ratio}, not {expected}")
    return Finding(theorem, terms, tuple(ratios), check)


def _limit(expression: sympy.Expr, symbol: sympy.Symbol, point: sympy.Expr) -> sympy.Expr:
    # A distance may be 0, which SymPy's limits do not like.
    positive = sympy.Dummy(positive=True)
    return sympy.factor(sympy.limit(expression.xreplace({symbol: positive}), positive, point))


def _agree(certified: Interval, expected: Interval) -> bool:
    return certified.hull(expected).width <= _AGREEMENT and certified.lower >= 1 - _NEAR
