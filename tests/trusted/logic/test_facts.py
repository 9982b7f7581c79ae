from dataclasses import FrozenInstanceError, replace
from types import SimpleNamespace

import pytest
import sympy

from verify.trusted.logic.axioms import HOLDER, MONOTONE, TRIANGLE, Axiom
from verify.trusted.logic.facts import Fact, Hypothesis, Premise, assume, deduce
from verify.trusted.logic.smt import Unproved

x, y = sympy.symbols("x y", real=True)


def assumed(statement, *axioms, needs=()):
    return assume(Premise(str(statement), statement, axioms, "", needs))


def test_a_fact_carries_all_that_it_rests_on():
    need = Hypothesis(None, "smoothness", "")
    middle = deduce(x <= 2, [assumed(x <= y, TRIANGLE, needs=(need,)), assumed(y <= 2, MONOTONE)])
    last = deduce(x < 3, [middle])
    assert set(last.axioms) == {TRIANGLE, MONOTONE}
    assert HOLDER not in last.axioms
    assert [premise.statement for premise in last.premises] == [x <= y, y <= 2]
    assert last.hypotheses == (need,)
    assert last.smtlib.endswith("(check-sat)\n")


def test_what_does_not_follow_is_no_fact():
    with pytest.raises(Unproved, match="counterexample"):
        deduce(x < 2, [assumed(x <= 2)])


def test_a_contradiction_is_seen_behind_earlier_steps():
    weakened = [deduce(x > 0, [assumed(x > 2)]), deduce(x < 5, [assumed(x < 1)])]
    with pytest.raises(Unproved, match="contradict"):
        deduce(x < 6, weakened)


def test_a_hypothesis_guards_a_denominator_and_must_be_satisfiable():
    with pytest.raises(Unproved, match="denominator"):
        deduce(y <= 1 + 1 / x, [assumed(y <= 1 / x)])
    positive = (Hypothesis(x > 0, "", ""),)
    assert deduce(y <= 1 + 1 / x, [assumed(y <= 1 / x, needs=positive)]).hypotheses == positive
    with pytest.raises(Unproved, match="contradict"):
        deduce(x < 1, [assumed(x < 0, needs=positive)])


def test_there_is_no_other_way_to_make_or_change_a_fact():
    fact = assumed(x <= 1)
    with pytest.raises(TypeError):
        Fact("", x <= 0, (), (), None, frozenset(), object())
    with pytest.raises((TypeError, ValueError)):
        replace(fact, statement=x <= 0)
    with pytest.raises(FrozenInstanceError):
        fact.statement = x <= 0
    with pytest.raises(TypeError):
        deduce(x <= 0, [SimpleNamespace(statement=x <= 0, premises=())])


def test_an_axiom_must_be_on_the_list():
    with pytest.raises(ValueError, match="not on the list"):
        assumed(x <= 1, Axiom("mine", ""))
