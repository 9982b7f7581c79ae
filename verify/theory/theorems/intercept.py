"""The whole predictor u = f + b, given any bound on the spread. total.py and rkhs.py bound f."""

from verify.theory.derivation import QUANTITY_SYMBOLS, Lemma, Outline
from verify.theory.moves import Substitute
from verify.theory.scalars import scalar
from verify.theory.settings import INTERCEPT
from verify.trusted.logic.axioms import LIPSCHITZ, MONOTONE, TRIANGLE
from verify.trusted.logic.facts import Hypothesis, Premise
from verify.trusted.logic.symbols import intercept_shift, spread_bound

BOUNDED = Hypothesis(None, "a bound spread_bound on the spread of f₁ − f₂", r"\operatorname{osc}(f_1-f_2) \leq S")
SHIFT = Hypothesis(None, "a finite intercept_shift", r"\omega < \infty")
GAP = scalar("gap", "g", r"\operatorname{dist}\bigl(b_2-b_1,[\inf(f_1-f_2),\sup(f_1-f_2)]\bigr)")

PREMISES = (
    Premise("gap-and-spread", QUANTITY_SYMBOLS["sup"] <= GAP.symbol + spread_bound, (TRIANGLE,), needs=(BOUNDED,)),
    Premise("gap", GAP.symbol <= intercept_shift, (MONOTONE, LIPSCHITZ), needs=(SHIFT,)),
)
PROOF = Lemma((GAP,), PREMISES, (Substitute("bound", ("gap-and-spread", "gap")),))

OUTLINES = (Outline("sup", INTERCEPT, "sup", "the predictor with its free intercept", PROOF),)
