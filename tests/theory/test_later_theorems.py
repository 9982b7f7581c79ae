"""Uniform stability, and the rule that carries one region's bound to all."""

import json
from fractions import Fraction

import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

from verify import Claim, InputError, Problem, Verdict, bounds, compare
from verify.theory.catalogue import theorem_named
from verify.theory.constants import render
from verify.theory.inverse import render_inverse
from verify.theory.library import citable, cited
from verify.theory.published import BETWEEN_REGIONS, QUOTED
from verify.trusted.logic.evaluate import enclose
from verify.trusted.logic.facts import Premise, assume, in_every_region
from verify.trusted.logic.smt import Unproved
from verify.trusted.logic.symbols import tv
from verify.trusted.numbers.balls import precision
from verify.trusted.numbers.interval import Interval

FIRST = Problem([0] * 4, [100, 100, 100, -100], loss="huber:alpha=1", kernel="gaussian:width=1", C=1)
DROPPED = {"x": [0] * 3, "y": [100] * 3}


def verdicts(second):
    checks = compare(FIRST, second, digits=20).checks
    return [checks[name].verdict for name in ("uniform-drop", "uniform-replace")], checks


def test_both_uniform_bounds_are_reached():
    """f is C times the number of rows above less those below: 2, and then 3 or 4."""
    found, checks = verdicts(FIRST.replace(**DROPPED))
    assert (found, 1 in checks["uniform-drop"].rhs) == ([Verdict.TIGHT, Verdict.NOT_APPLICABLE], True)
    found, checks = verdicts(FIRST.replace(y=[100] * 4))
    assert (found, 2 in checks["uniform-replace"].rhs) == ([Verdict.NOT_APPLICABLE, Verdict.TIGHT], True)


def test_a_row_dropped_at_the_same_lambda_counts_as_replaced():
    found, checks = verdicts(FIRST.replace(**DROPPED, lam=FIRST.lam))
    assert (found[1], checks["uniform-drop"].reason) == (Verdict.TIGHT, "it needs (n − 1)λ₂ = nλ₁, the same C")


def test_the_same_c_and_one_row_fewer_are_not_enough():
    found, checks = verdicts(FIRST.replace(x=[0] * 3, y=[-100] * 3))
    assert (found[0], checks["total-smooth"].lhs > 4) == (Verdict.NOT_APPLICABLE, True)


def test_the_generalization_bound_is_quoted_with_the_derived_beta():
    values = {"kappa": 2, "lam1": "0.1", "n": 1000}
    (theorem,) = json.loads(render("uniform-drop", "huber:alpha=3", values, "json"))["theorems"]
    follows = theorem["generalization"]
    assert (Fraction(follows["beta"]["text"]), "Bousquet" in follows["quoted_from"]) == (Fraction(9 * 4, 200), True)
    gap = sympy.sympify(
        follows["gap"]["text"], {"beta": sympy.Rational(1, 100), "M": 5, "xi": sympy.exp(-20)}, rational=True
    )
    assert gap == sympy.Rational(2, 100) + (40 + 5) * sympy.sqrt(sympy.Rational(20, 2000))


def test_an_own_theorem_inherits_the_hypothesis_that_no_formula_says():
    assert any(need.text.startswith("P₁ ≥ (1 − 1/n)·P₂") for need in cited("uniform-drop").needs)
    assert "localized-lp" not in citable()
    with pytest.raises(InputError, match="not applicable"):
        render_inverse(1, "uniform-drop", "hinge", {"kappa": 1, "lam1": 1})


def test_a_bound_over_regions_takes_names_and_is_a_claim():
    bound = bounds()["localized-lp"]
    filled = bound.subs({"lam1": 1, "lam2": 1, "delta_p": 0, "kappa": 2})
    assert Claim("mine", "lp", filled).bound == "sum_over_regions(2*mass_p*lip*tv)"
    assert bounds("localized-sup", values={"sup_bound": 3}) == {"localized-sup": 3}


def test_the_rule_for_regions_takes_only_a_bound_on_the_term_with_no_condition():
    whole, one, _ = theorem_named("localized-sup").fact.uses
    conditional = Premise("a", one.statement, (), "", theorem_named("regularization").hypotheses)
    for facts in ((one, one), (whole, assume(Premise("b", tv <= 2, (), ""))), (whole, assume(conditional))):
        with pytest.raises(Unproved):
            in_every_region(*facts)


@given(*[st.integers(low, 50) for low in (1, 0, 0)])
def test_the_term_that_z3_cannot_compare_is_at_most_half_the_published_one(shared, ours, theirs):
    masses = {"mass": shared, "mass_p": shared, "mass1": shared + ours, "mass2": shared + theirs}
    ones = dict.fromkeys(("lip", "kappa", "lam1", "lam2", "lam_min", "lam_max"), 1)
    values = {name: Interval.point(value) for name, value in {**masses, **ones, "delta": 0, "p": 1}.items()}
    with precision(128):
        values["tv"] = enclose(BETWEEN_REGIONS.rhs, values)
        assert Fraction(2 * max(ours, theirs), shared + max(ours, theirs)) in values["tv"]
        values["sup_bound"] = enclose(theorem_named("total-lipschitz").bound, values)
        derived, published = (
            enclose(e, {}, [values]) for e in (bounds()["localized-moved"], QUOTED[-1].claim.expression)
        )
    assert 2 * derived.lower <= published.upper
