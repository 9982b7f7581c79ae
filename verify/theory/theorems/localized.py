"""Localized SVMs: a bound for one region, and then a maximum, a sum or a norm over all of them."""

from dataclasses import replace

from sympy import Le

from verify.theory.derivation import QUANTITY_SYMBOLS, Lemma, Outline
from verify.theory.moves import InEveryRegion
from verify.theory.scalars import Scalar, scalar
from verify.theory.settings import LOCALIZED
from verify.theory.theorems import lp as one_svm
from verify.trusted.logic.axioms import HOLDER, TRIANGLE
from verify.trusted.logic.facts import Hypothesis, Premise
from verify.trusted.logic.regions import max_over_regions, norm_over_regions, sum_over_regions
from verify.trusted.logic.symbols import mass_p, sup_bound
from verify.trusted.logic.traits import PARTITIONS, SAME_REGIONS, Trait

sup, lp = QUANTITY_SYMBOLS["sup"], QUANTITY_SYMBOLS["lp"]
_NEEDS = {
    SAME_REGIONS: Hypothesis(None, "the same regions", r"w_{1,b} = w_{2,b}"),
    PARTITIONS: Hypothesis(None, "regions that do not overlap", r"w_{j,b} \in \{0,1\}"),
}
BOUNDED = Hypothesis(
    None, "in each region a bound sup_bound on sup |f₁ − f₂|", r"\|f_{1,b}-f_{2,b}\|_{\infty} \leq B_b"
)
BOUND = Premise("region-bounded", sup <= sup_bound, (), needs=(BOUNDED,))


def outline(name: str, trait: Trait, part: Scalar, whole: Premise, one: Premise, rest: Lemma) -> Outline:
    """`whole` bounds the quantity by the regions' `part`, `one` bounds that, and `rest` ends in the region's bound."""
    last = (rest.moves or rest.premises)[-1].name
    finish = InEveryRegion("all-regions", (whole.name, one.name, last))
    proof = rest + Lemma((part,), (replace(whole, needs=(_NEEDS[trait],)), one), (finish,))
    setting = replace(LOCALIZED, requires=LOCALIZED.requires | {trait})
    counterpart = f"localized SVMs, with {_NEEDS[trait].text}"
    return Outline(name, setting, whole.statement.lhs.name, counterpart, proof)


def in_sup() -> Outline:
    part = scalar("region_sup", "s_b", r"\sup_{x\in\mathcal{X}_b}|f_{1,b}(x)-f_{2,b}(x)|")
    whole = Premise("regions-mean", Le(sup, max_over_regions(part.symbol), evaluate=False), (TRIANGLE,))
    one = Premise("region-within", part.symbol <= sup, (HOLDER,))
    return outline("sup", SAME_REGIONS, part, whole, one, Lemma((), (BOUND,)))


def in_lp() -> Outline:
    part = scalar("region_lp", "q_b", r"\|w_b(f_{1,b}-f_{2,b})\|_{L_p(P_1^X)}")
    whole = Premise("regions-sum", Le(lp, sum_over_regions(part.symbol), evaluate=False), (TRIANGLE,))
    one = Premise("region-conditioned", part.symbol <= mass_p * lp, (HOLDER,))
    return outline("lp", SAME_REGIONS, part, whole, one, one_svm.PROOF)


def moved() -> Outline:
    part = scalar("piece_lp", "r_b", r"\|1_{\mathcal{X}_b}(f_1-f_2)\|_{L_p(P_1^X)}")
    whole = Premise("pieces-norm", Le(lp, norm_over_regions(part.symbol), evaluate=False), (TRIANGLE,))
    one = Premise("piece-mass", part.symbol <= mass_p * sup, (HOLDER,))
    return outline("moved", PARTITIONS, part, whole, one, Lemma((), (BOUND,)))


OUTLINES = (in_sup(), in_lp(), moved())
