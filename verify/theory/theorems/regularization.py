"""Only λ changes."""

from dataclasses import replace

from sympy import Eq, Le

from verify.theory.derivation import Theorem
from verify.theory.lemmas import SAME_KERNEL, one_kernel, space_norm
from verify.theory.moves import premise, substituted
from verify.theory.scalars import legs
from verify.theory.settings import PAIRWISE, POINTWISE, Setting
from verify.trusted.logic.axioms import REPRESENTER
from verify.trusted.logic.facts import Fact, Hypothesis
from verify.trusted.logic.symbols import rkhs, tv
from verify.trusted.logic.traits import NO_INTERCEPT

(LEG,) = legs({"alone": ("lambda",)})
SAME_MEASURE = Hypothesis(Eq(tv, 0), "P₁ = P₂", "P_1 = P_2")
# A free intercept makes the slopes of each minimizer sum to 0, so with one measure it drops out of every premise.
WIDER = replace(POINTWISE, requires=POINTWISE.requires - {NO_INTERCEPT})


def proof(setting: Setting) -> Fact:
    path = premise("one-leg", Le(rkhs, space_norm(LEG)), REPRESENTER, needs=(SAME_MEASURE, SAME_KERNEL))
    return substituted("bound", path, one_kernel(setting, LEG))


THEOREMS = (
    Theorem("regularization", WIDER, "rkhs", "the counterpart of Theorem 2.6", proof),
    Theorem("regularization", PAIRWISE, "rkhs", "the pairwise form of the counterpart of Theorem 2.6", proof),
)
