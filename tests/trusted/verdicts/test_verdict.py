from fractions import Fraction
from functools import cache

import pytest
import sympy

from tests.support import reaching_pair
from tests.trusted.certifying import forged
from verify import Interval, Verdict, compare
from verify.theory.inequalities import inequalities_with
from verify.trusted.enclosures.enclosure import vanishing_quantities
from verify.trusted.logic import symbols as s
from verify.trusted.logic.facts import Hypothesis, Premise, assume, deduce, restrict
from verify.trusted.logic.traits import PAIRWISE, POINTWISE, Trait
from verify.trusted.verdicts.inequality import ROUGH, Claimed, Proved
from verify.trusted.verdicts.judge import Judgement
from verify.trusted.verdicts.verdict import decide


def between(low, high=None):
    return Interval(Fraction(low), Fraction(high or low))


@pytest.mark.parametrize(
    ("left", "right", "verdict"),
    [
        (between(1, 2), between(3, 4), "confirmed"),
        (between(1, 2), between(2, 4), "confirmed"),
        (between(0), between(0), "confirmed"),
        (between(3, 4), between(1, 2), "violated"),
        (between(2, 4), between(1, 2), "undecided"),
        (between(1, 3), between(2, 4), "undecided"),
        (between(2, 3), between(1, 4), "undecided"),
        (between(1, 4), between(2), "undecided"),
        (between(2), between(2), "tight"),
        (between("0.9996", "1.0004"), between(1), "tight"),
        (between("0.9994", "1.0006"), between(1), "undecided"),
        (between(1), between("0.9994", "1.0006"), "undecided"),
        (between("1.0000001"), between(1), "violated"),
        (between(0, "1e-60"), between("1e-70"), "undecided"),
        (between(0, "1e-60"), between(0), "undecided"),
    ],
)
def test_verdicts_at_three_digits(left, right, verdict):
    assert decide(left, right, 3).value == verdict


def test_a_verdict_is_no_truth_value():
    with pytest.raises(TypeError):
        bool(Verdict.VIOLATED)
    assert [verdict.value for verdict in Verdict if verdict.respected] == ["confirmed", "tight"]


VALUES = {"delta": between(1, 3), "tv": between(0), "lam1": between(1), "lam2": between(1), "delta_p": between(0, 1)}
SUP, RISK = sympy.symbols("sup risk", nonnegative=True)


@cache
def enclosure():
    """With a rough δ, sup = 2 and risk = 4."""
    real = compare(*reaching_pair())._judgement.enclosure
    numbers = {"sup": real.sup._replace(value=between(2)), "_others": {"risk": between(4)}}
    return forged(real, symbols=VALUES, lacking={"smooth": "a kink", "rkhs": "no η"}, **numbers)


def theorem(bound, quantity=SUP, needs=(), requires=()):
    statement = sympy.Le(quantity, bound, evaluate=False)
    premise = Premise("p", statement, (), "", tuple(Hypothesis(need, "it", "") for need in needs))
    return Proved("t", restrict(deduce(statement, [assume(premise)]), requires))


def checks(*inequalities):
    return Judgement(inequalities, enclosure(), 10, 10).checks


def verdict_of(bound, quantity="sup", when=None):
    return checks(Claimed("c", quantity, bound, when))[0].verdict.value


def test_only_a_theorem_or_a_quoted_bound_is_checked_at_the_upper_end_of_a_rough_distance():
    proved, quoted, claimed = checks(
        theorem(s.delta), Claimed("q", "sup", "delta", None, frozenset()), Claimed("c", "sup", "delta")
    )
    assert [(c.verdict.value, c.at_upper) for c in (proved, quoted)] == [("confirmed", ("delta",))] * 2
    assert (claimed.verdict.value, claimed.at_upper) == ("undecided", ())
    assert checks(theorem(s.delta_p * 3))[0].verdict is Verdict.UNDECIDED


@pytest.mark.parametrize("bound", [4 - s.delta, 1 + (s.delta - sympy.Rational(3, 2)) ** 2, 3 / (s.delta + s.lam1 / 4)])
def test_a_bound_that_may_fall_with_a_rough_distance_is_not_checked_at_its_upper_end(bound):
    # At δ = 3 each would get a definite verdict that is wrong for some δ in [1, 3].
    (check,) = checks(theorem(bound))
    assert (check.verdict, check.at_upper) == (Verdict.UNDECIDED, ())


def test_every_shipped_bound_is_proved_to_grow():
    for inequality in inequalities_with(()):
        for name in inequality.names.intersection(ROUGH):
            assert inequality.may_take_upper_end(name) == (name in inequality.bound.names)


def test_a_hypothesis_is_decided_on_the_whole_enclosure():
    verdicts = [checks(theorem(9, needs=[need]))[0].verdict.value for need in (s.delta > 2, s.delta < 2, s.delta < 1)]
    assert verdicts == ["undecided", "undecided", "not-applicable"]


def test_a_theorem_applies_if_the_pair_has_what_it_requires():
    other_kind, lacking, fitting = (
        [trait] for trait in (PAIRWISE, Trait("plain", "it needs a plain problem"), POINTWISE)
    )
    found = checks(*(theorem(9, requires=traits) for traits in (other_kind, lacking, fitting)))
    assert [(c.verdict.value, c.reason) for c in found] == [
        ("not-applicable", "it needs a plain problem"),
        ("confirmed", None),
    ]


def test_conditions_and_missing_symbols():
    assert verdict_of("9", when="delta > 2") == "undecided"
    assert verdict_of("9", when="delta > 4") == "not-applicable"
    assert verdict_of("9", when="delta < 4") == "confirmed"
    assert verdict_of("9", when="smooth > 1") == verdict_of("smooth") == verdict_of("9", "rkhs") == "not-applicable"
    assert verdict_of("9 + 1/tv") == verdict_of("9 + 1/delta_p") == "undecided"


def test_risk_uses_the_least_bound_among_theorems_on_sup_alone():
    others = theorem(5), theorem(3), theorem(7), Claimed("c", "sup", "1"), theorem(2, RISK)
    assert checks(theorem(s.sup_bound, RISK), *others)[0].rhs == between(3)


def test_risk_says_so_when_its_bound_on_sup_is_rough():
    risk, _ = checks(theorem(2 * s.sup_bound, RISK), theorem(s.delta))
    assert (risk.rhs, risk.at_upper) == (between(6), ("sup_bound",))


@pytest.mark.parametrize(
    ("changes", "vanishing"),
    [
        ({}, ""),
        ({"delta_p": between(0)}, "lp risk"),
        ({"delta": between(0)}, "sup lp rkhs risk"),
        ({"delta": between(0, "1e-99")}, ""),
        ({"delta": between(0), "tv": between(0, "1e-99")}, ""),
        ({"delta": between(0), "lam2": between("1.1")}, ""),
    ],
)
def test_only_identical_problems_have_vanishing_left_sides(changes, vanishing):
    assert " ".join(vanishing_quantities({**VALUES, **changes})) == vanishing
