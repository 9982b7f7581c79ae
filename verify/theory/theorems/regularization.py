"""Only λ changes."""

from dataclasses import replace

from sympy import Eq

from verify.theory.derivation import QUANTITY_SYMBOLS, Lemma, Outline
from verify.theory.lemmas import SAME_KERNEL, measure_and_lambda, space_norm
from verify.theory.moves import Substitute
from verify.theory.scalars import legs
from verify.theory.settings import PAIRWISE, POINTWISE, Setting
from verify.trusted.logic.axioms import REPRESENTER
from verify.trusted.logic.facts import Hypothesis, Premise
from verify.trusted.logic.symbols import tv
from verify.trusted.logic.traits import NO_INTERCEPT

(LEG,) = legs({"alone": ("lambda",)})
SAME_MEASURE = Hypothesis(Eq(tv, 0), "P₁ = P₂", "P_1 = P_2")


def outline(setting: Setting, counterpart: str) -> Outline:
    path = Premise(
        "one-leg", QUANTITY_SYMBOLS["rkhs"] <= space_norm(LEG).symbol, (REPRESENTER,), needs=(SAME_MEASURE, SAME_KERNEL)
    )
    finish = Substitute("bound", ("one-leg", "alone-norm"))
    proof = measure_and_lambda(setting, LEG) + Lemma((), (path,), (finish,))
    # A free intercept makes the slopes of each minimizer sum to 0, so with one measure it drops out of every premise.
    wider = replace(setting, requires=setting.requires - {NO_INTERCEPT})
    return Outline("regularization", wider, "rkhs", counterpart, proof)


OUTLINES = (
    outline(POINTWISE, "the counterpart of Theorem 2.6"),
    outline(PAIRWISE, "the pairwise form of the counterpart of Theorem 2.6"),
)
