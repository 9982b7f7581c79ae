from dataclasses import replace
from fractions import Fraction
from functools import cache

import pytest
import sympy
from sympy import Abs, Eq, Le, Rational, sqrt

from verify.model.keys import modules_of
from verify.theory import lemmas, moves
from verify.theory.catalogue import constants_of, parts, theorem_named, theorems
from verify.theory.scalars import scalars_of
from verify.trusted.logic.evaluate import enclose
from verify.trusted.logic.facts import assume, deduce
from verify.trusted.logic.regions import max_over_regions, norm_over_regions, sum_over_regions
from verify.trusted.logic.smt import Script, Unproved
from verify.trusted.logic.symbols import (
    delta,
    delta_p,
    diameter,
    eta,
    intercept_shift,
    kappa,
    lam1,
    lam2,
    lam_max,
    lip,
    mass_p,
    move_x,
    move_x_rms,
    move_y,
    move_y_rms,
    n,
    smooth,
    spread_bound,
    sup_bound,
    tv,
    unpaired,
)
from verify.trusted.logic.traits import NO_INTERCEPT, PAIRWISE, POINTWISE
from verify.trusted.numbers.interval import Interval

BY_LAMBDA = Abs(lam1 - lam2) / (2 * lam1 * lam2)
TV_PAIRS = 2 * tv - tv**2 / 2
S, S_PAIRS = tv / (2 * lam_max) + BY_LAMBDA, TV_PAIRS / lam_max + BY_LAMBDA
T_LIPSCHITZ = lip / (4 * lam_max) * (delta + sqrt(delta**2 + 2 * kappa**2 * delta))
EXPECTED = {
    "regularization": lip * kappa * BY_LAMBDA,
    "total-contraction": lip * kappa**2 * S + lip * delta / (2 * lam_max - kappa**2 * smooth),
    "total-lipschitz": lip * kappa**2 * S + T_LIPSCHITZ,
    "total-lp": lip * kappa**2 * S + lip / (2 * lam_max) * (delta_p + kappa * sqrt(delta_p)),
    "risk": lip * sup_bound + lip**2 * kappa**2 * tv / (2 * lam_max),
    "rkhs": lip * kappa * S + lip * eta / (2 * lam2),
    "pairwise-regularization": lip * kappa * BY_LAMBDA,
    "pairwise-total-contraction": lip * kappa**2 * S_PAIRS + lip * delta / (2 * lam_max - 2 * kappa**2 * smooth),
    "pairwise-total-lipschitz": lip * kappa**2 * S_PAIRS + 3 * T_LIPSCHITZ / 2,
    "pairwise-risk": lip * sup_bound + lip**2 * kappa**2 * TV_PAIRS / lam_max,
    "pairwise-rkhs": lip * kappa * S_PAIRS + lip * eta / (2 * lam2),
}
SMOOTH = {"total-smooth": (S, 2), "pairwise-total-smooth": (S_PAIRS, 1)}
IDS = [*EXPECTED, *SMOOTH]
LATER = {
    "uniform-drop": lip * kappa**2 / (2 * lam1 * n),
    "uniform-replace": lip * kappa**2 / (lam1 * n),
    "localized-sup": max_over_regions(sup_bound),
    "localized-lp": sum_over_regions(mass_p * EXPECTED["total-lp"]),
    "localized-moved": norm_over_regions(mass_p * sup_bound),
}


def moved_rows(loss, radius):
    """The norm of the change for rows that moved, as in the proofs."""
    size = lip * radius / (2 * lam_max)
    if loss == "smooth":
        linear, constant = lip * (unpaired + move_x), smooth * (size * move_x_rms + move_y_rms) ** 2 / 4
    else:
        linear, constant = lip * unpaired, 2 * lip * (size * move_x + move_y)
    return (linear + sqrt(linear**2 + 8 * lam_max * constant)) / (4 * lam_max)


def with_intercept_or_moved_rows():
    rho, half = kappa**2 * smooth / (2 * lam_max), {kappa: diameter / 2}
    g = sympy.Piecewise((rho / (1 + rho), rho <= 1), (sqrt(rho) / 2, True))
    by_eta = lip * eta / (2 * lam2)
    yield "intercept-rkhs", lip * diameter * (tv / (2 * lam_max) + BY_LAMBDA / 2) + by_eta
    yield "intercept-sup", spread_bound + intercept_shift
    for loss, kernel in (("smooth", lip * delta * (1 + g) / (2 * lam_max)), ("lipschitz", T_LIPSCHITZ)):
        rest = lip * kappa**2 * BY_LAMBDA + kernel
        yield f"intercept-{loss}", lip * diameter**2 * tv / (2 * lam_max) + 2 * rest.subs(half)
        yield f"transport-{loss}", moved_rows(loss, kappa) + lip * kappa * BY_LAMBDA + by_eta
        yield f"transport-{loss}-sup", kappa * moved_rows(loss, kappa) + rest
        yield f"transport-{loss}-spread", diameter * moved_rows(loss, diameter / 2) + 2 * rest.subs(half)


NEWER = dict(with_intercept_or_moved_rows())


@pytest.mark.parametrize("name", NEWER)
def test_a_bound_with_an_intercept_or_moved_rows_equals_the_one_on_paper(name):
    gap = theorem_named(name).bound - NEWER[name]
    for lam in (Rational(1, 10), 1000):
        point = {s: Rational(sympy.prime(i), 7) for i, s in enumerate(sorted(gap.free_symbols, key=str), 1)}
        assert abs(gap.subs(point | {lam_max: lam}).evalf(40)) < 1e-30


def test_the_list_is_complete():
    assert sorted(theorem.id for theorem in theorems()) == sorted([*IDS, *LATER, *NEWER])
    assert all(theorem.id.startswith("pairwise-") == (PAIRWISE in theorem.fact.requires) for theorem in theorems())


@pytest.mark.parametrize("name", EXPECTED)
def test_a_bound_equals_the_one_worked_out_on_paper(name):
    assert sympy.simplify(theorem_named(name).bound - EXPECTED[name]) == 0


@pytest.mark.parametrize("name", LATER)
def test_so_does_a_bound_for_one_row_or_for_regions(name):
    bound, expected = theorem_named(name).bound, LATER[name]
    assert bound.func == expected.func
    assert bound == expected or sympy.simplify(bound.args[0] - expected.args[0]) == 0


@pytest.mark.parametrize("name", SMOOTH)
def test_so_does_the_smooth_bound_in_both_of_its_cases(name):
    spread, divisor = SMOOTH[name]
    t = sympy.Symbol("t", positive=True)
    for rho, g in ((1 / (1 + t), 1 / (2 + t)), (1 + t, sqrt(1 + t) / 2), (1, Rational(1, 2))):
        bound = theorem_named(name).bound.subs(smooth, rho * divisor * lam_max / kappa**2)
        bound = bound.subs({sympy.Min(1, rho): min(1, rho, key=lambda r: sympy.S(r).subs(t, 1))})
        bound = bound.subs({sympy.Max(1, rho): max(1, rho, key=lambda r: sympy.S(r).subs(t, 1))})
        assert sympy.simplify(bound - lip * kappa**2 * spread - lip * delta / (2 * lam_max) * (1 + g)) == 0


def test_the_hypotheses_are_those_of_the_premises_used():
    def conditions(name):
        return [hypothesis.condition for hypothesis in theorem_named(name).hypotheses]

    assert conditions("total-contraction") == [None, 2 * lam_max > kappa**2 * smooth]
    assert conditions("pairwise-total-contraction") == [None, lam_max > kappa**2 * smooth]
    assert conditions("regularization") == conditions("pairwise-regularization") == [Eq(tv, 0), Eq(delta, 0)]
    assert conditions("total-lipschitz") == conditions("total-lp") == []
    assert all(("co-coercive" in {axiom.name for axiom in t.fact.axioms}) == ("smooth" in t.id) for t in theorems())


@pytest.mark.parametrize("name", [*IDS, *NEWER])
def test_z3_rejects_a_bound_one_percent_smaller(name):
    last = theorem_named(name).steps[-1]
    smaller = Le(last.statement.lhs, last.statement.rhs * Rational(99, 100))
    with pytest.raises(Unproved, match="counterexample"):
        deduce(smaller, last.uses)


@pytest.mark.parametrize("name", IDS)
def test_the_premises_themselves_allow_no_bound_one_percent_smaller(name):
    theorem = theorem_named(name)
    point = [Eq(symbol, 1) for symbol in (lip, kappa, smooth, lam1)] + [Eq(lam2, 2), Eq(lam_max, 2)]
    smaller = Le(theorem.fact.statement.lhs, theorem.bound * Rational(99, 100))
    with pytest.raises(Unproved, match="counterexample"):
        Script([*point, *(premise.statement for premise in theorem.fact.premises)], smaller).prove()


@pytest.mark.slow
def test_z3_rejects_the_steps_without_any_one_premise():
    for step in dict.fromkeys(step for theorem in theorems() for step in theorem.steps):
        statement, uses = step.statement, step.uses
        if step.name == "all-regions":
            statement, uses = Le(uses[0].statement.rhs.args[0], statement.rhs.args[0]), uses[1:]
        # A hypothesis that another line needs too stays in force without its own line.
        standing = [need.condition for used in uses for need in used.hypotheses]
        for dropped in (used for used in uses if not used.uses and standing.count(used.statement) < 2):
            with pytest.raises(Unproved, match=r"counterexample|denominator"):
                deduce(statement, [used for used in uses if used is not dropped])


def with_premise(name, premise_name, change):
    def changed(premise):
        return assume(
            replace(premise, statement=change(premise.statement)) if premise.name == premise_name else premise
        )

    # `premise` is cached, and the theorems' modules hold it by name.
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(moves, "assume", changed)
        for module in (lemmas, *modules_of("verify.theory.theorems")):
            patch.setattr(module, "premise", cache(moves.premise.__wrapped__))
        theorem = replace(theorem_named(name))
        assert theorem.steps
    return theorem


def scaled(factor):
    return lambda statement: statement.func(statement.lhs, factor * statement.rhs)


@pytest.mark.parametrize(
    ("name", "premise", "factor", "change", "effect"),
    [
        ("regularization", "alone-kept-mass", 3, "lambda", {lip: 3 * lip}),
        ("total-lipschitz", "joint-moved-mass", 2, "P", {tv: 2 * tv}),
        ("total-lipschitz", "kernel-both-slopes", 5, "K", {lip: 5 * lip}),
        ("total-contraction", "kernel-smooth", 3, "K", {smooth: 3 * smooth}),
        ("total-smooth", "kernel-co-coercive", Rational(1, 4), "K", {smooth: 4 * smooth}),
        ("rkhs", "last-mean-slope", 2, "K", {eta: 2 * eta}),
        ("risk", "size-reproducing", 2, "P", {tv: 2 * tv}),
    ],
)
def test_changing_a_premise_changes_the_result(name, premise, factor, change, effect):
    before, after = parts(theorem_named(name))[change], parts(with_premise(name, premise, scaled(factor)))[change]
    for lam in (Rational(1, 10), 1, 10):
        point = {lip: 3, kappa: 2, smooth: Rational(1, 5), lam1: 7, lam2: lam, lam_max: lam, tv: 1, delta: 2, eta: 3}
        assert sympy.simplify((after - before.xreplace(effect)).subs(point)) == 0
        assert after.subs(point) != before.subs(point)


@pytest.mark.parametrize(("name", "premise"), [("localized-moved", "piece-mass"), ("uniform-drop", "drop-mass")])
def test_doubling_a_premise_doubles_a_term_of_the_later_bounds(name, premise):
    assert with_premise(name, premise, scaled(2)).bound.xreplace({lip: lip / 2, mass_p: mass_p / 2}) == LATER[name]


def test_a_premise_that_points_the_wrong_way_gives_no_theorem():
    with pytest.raises(Unproved, match="total-lipschitz, step kernel-ellipse"):
        with_premise("total-lipschitz", "kernel-monotone", lambda statement: statement.lhs <= 0)


def test_a_proof_that_stops_short_gives_no_theorem():
    theorem = theorem_named("total-smooth")
    for short, message in ((theorem.steps[-1].uses[-1], "does not bound"), (theorem.steps[-1].uses[0], "still holds")):
        with pytest.raises(Unproved, match=message):
            _ = replace(theorem, proof=lambda _, last=short: last).bound


@pytest.mark.parametrize("name", IDS)
def test_a_bound_is_exactly_zero_where_nothing_changes(name):
    bound = theorem_named(name).bound
    values = {s: Interval.point(Fraction(1, 3) if s.is_positive else 0) for s in bound.free_symbols}
    assert enclose(bound, values) == Interval.point(0)


@pytest.mark.parametrize("name", IDS)
def test_the_steps_hold_what_an_appendix_needs(name):
    theorem = theorem_named(name)
    assert len({step.name for step in theorem.steps}) == len(theorem.steps)
    for i, step in enumerate(theorem.steps):
        assert set(step.uses) <= set(theorem.steps[:i])
        assert bool(step.uses) == (step.smtlib is not None)
    assert {step.premises[0] for step in theorem.steps if not step.uses} == set(theorem.fact.premises)
    assert len({scalar.latex for scalar in scalars_of(theorem.steps)}) == len(scalars_of(theorem.steps))
    assert sympy.Add(*parts(theorem).values()) == theorem.bound


def test_the_constants_of_the_form():
    c1, c2 = lip * kappa**2 / (2 * lam_max), lip * kappa**2 / (2 * lam1 * lam2)
    c3 = lip / (2 * lam_max - kappa**2 * smooth)
    assert constants_of(theorem_named("total-contraction").bound) == {"c1": c1, "c2": c2, "c3": c3}
    assert constants_of(theorem_named("total-lipschitz").bound) == {"c1": c1, "c2": c2}
    assert constants_of(theorem_named("pairwise-total-lipschitz").bound) == {"c1": 4 * c1, "c2": c2}
    assert constants_of(theorem_named("regularization").bound) == {"c2": c2 / kappa}
    assert constants_of(theorem_named("rkhs").bound) == {"c1": c1 / kappa, "c2": c2 / kappa}
    assert constants_of(theorem_named("risk").bound) == {}
    smooth_theorem = theorem_named("total-smooth")
    assert constants_of(smooth_theorem.bound)["c3"] * delta == parts(smooth_theorem)["K"]


@pytest.mark.parametrize("name", [name for name in IDS if "total" in name or "rkhs" in name])
def test_the_legs_join_the_two_problems_in_both_orders_of_lambda(name):
    legs = {scalar.leg for scalar in scalars_of(theorem_named(name).steps)} - {None}
    for order, larger in (("rising", 2), ("falling", 1)):
        following = dict(sorted(getattr(leg, order)) for leg in legs)
        corner = (1, 1, 1)
        while following:
            start, corner = corner, following.pop(corner)
            if start[2] != corner[2]:
                assert start[:2] == corner[:2]
                assert start[1] == (2 if "rkhs" in name else larger)
                assert start[0] == 1 or name != "total-lp"
        assert corner == (2, 2, 2)


@pytest.mark.parametrize("name", IDS)
def test_a_fact_requires_the_setting_that_its_id_names(name):
    pointwise = {POINTWISE} if name == "regularization" else {POINTWISE, NO_INTERCEPT}
    assert theorem_named(name).fact.requires == ({PAIRWISE} if name.startswith("pairwise-") else pointwise)
