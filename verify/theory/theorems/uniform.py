"""One of n rows is dropped or replaced."""

from dataclasses import replace

from sympy import Eq, Le

from verify.theory.derivation import QUANTITY_SYMBOLS, Lemma, Outline
from verify.theory.lemmas import SAME_KERNEL, measure_and_lambda, size, space_norm
from verify.theory.moves import Root, Substitute
from verify.theory.scalars import legs, scalar
from verify.theory.settings import ONE_ROW
from verify.trusted.logic.axioms import HOLDER, LIPSCHITZ, REPRESENTER, REPRODUCING
from verify.trusted.logic.facts import Hypothesis, Premise
from verify.trusted.logic.symbols import lam1, lam2, lam_max, lip, n, tv
from verify.trusted.logic.traits import ROW_DROPPED

(LEG,) = legs({"row": ("P", "lambda")})
norm, sup = space_norm(LEG).symbol, size(ONE_ROW, LEG).symbol
ONE_KERNEL = measure_and_lambda(ONE_ROW, LEG)
PATH = Premise("row-path", QUANTITY_SYMBOLS["sup"] <= sup, (REPRESENTER,), needs=(SAME_KERNEL,))


def hypothesis(name: str, need: Hypothesis) -> Premise:
    return Premise(name, need.condition, (), needs=(need,))


def dropped() -> Outline:
    removed = scalar("removed", "r", r"\left|\int he\,d\bigl(P/(2\lambda)-P'/(2\lambda')\bigr)\right|", LEG)
    (weighted,) = (each.symbol for each in ONE_KERNEL.scalars if each.kind == "weighted_coupling")
    same_c = Hypothesis(Eq((n - 1) * lam2, n * lam1), "(n − 1)λ₂ = nλ₁, the same C", r"(n-1)\lambda_2 = n\lambda_1")
    dominated = Hypothesis(None, "P₁ ≥ (1 − 1/n)·P₂", r"P_1 \geq (1-1/n)P_2")
    premises = (
        Premise("drop-energy", Le(norm**2 + weighted, removed.symbol), (REPRESENTER, REPRODUCING)),
        Premise(
            "drop-mass", removed.symbol <= lip * sup / (2 * lam1 * n), (LIPSCHITZ, HOLDER), needs=(dominated, same_c)
        ),
        PATH,
    )
    moves = (
        Substitute("drop-quadratic", ("drop-energy", "row-monotone", "drop-mass", "row-reproducing")),
        Root("drop-norm", ("drop-quadratic",), norm),
        Substitute("bound", ("row-path", "row-reproducing", "drop-norm")),
    )
    proof = ONE_KERNEL + Lemma((removed,), premises, moves)
    setting = replace(ONE_ROW, requires=ONE_ROW.requires | {ROW_DROPPED})
    return Outline("drop", setting, "sup", "uniform stability, as one row is dropped", proof)


def replaced() -> Outline:
    same_lambda = Hypothesis(Eq(lam2, lam1), "λ₁ = λ₂", r"\lambda_1 = \lambda_2")
    near = Hypothesis(tv <= 2 / n, "tv ≤ 2/n", r"\|P_1-P_2\|_{\mathrm{tv}} \leq 2/n")
    premises = (
        PATH,
        hypothesis("same-lambda", same_lambda),
        Premise("larger-lambda", Eq(lam_max, lam1), (), needs=(same_lambda,)),
        hypothesis("one-row", near),
    )
    uses = ("row-path", "row-sup", "same-lambda", "larger-lambda", "one-row")
    proof = ONE_KERNEL + Lemma((), premises, (Substitute("bound", uses),))
    return Outline("replace", ONE_ROW, "sup", "uniform stability, as one row is replaced", proof)


OUTLINES = (dropped(), replaced())
