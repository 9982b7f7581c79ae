"""One of n rows is dropped or replaced."""

from dataclasses import replace

from sympy import Eq, Le

from verify.theory.derivation import Theorem
from verify.theory.lemmas import (
    SAME_KERNEL,
    in_size,
    monotone,
    one_kernel,
    reproducing,
    size,
    space_norm,
    weighted_coupling,
)
from verify.theory.moves import hypothesis, premise, root, substituted
from verify.theory.scalars import legs, scalar
from verify.theory.settings import ONE_ROW, Setting
from verify.trusted.logic.axioms import HOLDER, LIPSCHITZ, REPRESENTER, REPRODUCING
from verify.trusted.logic.facts import Fact, Hypothesis
from verify.trusted.logic.symbols import lam1, lam2, lam_max, lip, n, sup, tv
from verify.trusted.logic.traits import ROW_DROPPED

(LEG,) = legs({"row": ("P", "lambda")})
PATH = premise("row-path", Le(sup, size(ONE_ROW, LEG)), REPRESENTER, needs=(SAME_KERNEL,))
SAME_C = Hypothesis(Eq((n - 1) * lam2, n * lam1), "(n − 1)λ₂ = nλ₁, the same C", r"(n-1)\lambda_2 = n\lambda_1")
DOMINATED = Hypothesis(None, "P₁ ≥ (1 − 1/n)·P₂", r"P_1 \geq (1-1/n)P_2")
SAME_LAMBDA = Hypothesis(Eq(lam2, lam1), "λ₁ = λ₂", r"\lambda_1 = \lambda_2")
NEAR = Hypothesis(tv <= 2 / n, "tv ≤ 2/n", r"\|P_1-P_2\|_{\mathrm{tv}} \leq 2/n")


def dropped(setting: Setting) -> Fact:
    norm, weighted, most = space_norm(LEG), weighted_coupling(LEG), lip * size(setting, LEG) / (2 * lam1 * n)
    removed = scalar("removed", "r", r"\left|\int he\,d\bigl(P/(2\lambda)-P'/(2\lambda')\bigr)\right|", LEG)
    energy = premise("drop-energy", Le(norm**2 + weighted, removed), REPRESENTER, REPRODUCING)
    mass = premise("drop-mass", removed <= most, LIPSCHITZ, HOLDER, needs=(DOMINATED, SAME_C))
    quadratic = substituted("drop-quadratic", energy, monotone(weighted), mass, reproducing(setting, LEG))
    return substituted("bound", PATH, reproducing(setting, LEG), root("drop-norm", norm, quadratic))


def replaced(setting: Setting) -> Fact:
    same, near = hypothesis("same-lambda", SAME_LAMBDA), hypothesis("one-row", NEAR)
    larger = premise("larger-lambda", Eq(lam_max, lam1), needs=(SAME_LAMBDA,))
    return substituted("bound", PATH, in_size(setting, one_kernel(setting, LEG)), same, larger, near)


ONE_FEWER = replace(ONE_ROW, requires=ONE_ROW.requires | {ROW_DROPPED})
THEOREMS = (
    Theorem("drop", ONE_FEWER, "sup", "uniform stability, as one row is dropped", dropped),
    Theorem("replace", ONE_ROW, "sup", "uniform stability, as one row is replaced", replaced),
)
