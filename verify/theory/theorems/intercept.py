"""The whole predictor u = f + b, given any bound on the spread. total.py and rkhs.py bound f."""

from verify.theory.derivation import Theorem
from verify.theory.moves import premise, substituted
from verify.theory.scalars import scalar
from verify.theory.settings import INTERCEPT, Setting
from verify.trusted.logic.axioms import LIPSCHITZ, MONOTONE, TRIANGLE
from verify.trusted.logic.facts import Fact, Hypothesis
from verify.trusted.logic.symbols import intercept_shift, spread_bound, sup

BOUNDED = Hypothesis(None, "a bound spread_bound on the spread of f₁ − f₂", r"\operatorname{osc}(f_1-f_2) \leq S")
SHIFT = Hypothesis(None, "a finite intercept_shift", r"\omega < \infty")


def proof(_: Setting) -> Fact:
    gap = scalar("gap", "g", r"\operatorname{dist}\bigl(b_2-b_1,[\inf(f_1-f_2),\sup(f_1-f_2)]\bigr)")
    whole = premise("gap-and-spread", sup <= gap + spread_bound, TRIANGLE, needs=(BOUNDED,))
    return substituted("bound", whole, premise("gap", gap <= intercept_shift, MONOTONE, LIPSCHITZ, needs=(SHIFT,)))


THEOREMS = (Theorem("sup", INTERCEPT, "sup", "the predictor with its free intercept", proof),)
