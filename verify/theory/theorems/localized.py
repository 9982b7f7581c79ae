"""Localized SVMs: a bound for one region, and then a maximum, a sum or a norm over all of them."""

from dataclasses import replace

from sympy import Le

from verify.theory.derivation import Theorem
from verify.theory.moves import premise
from verify.theory.scalars import scalar
from verify.theory.settings import LOCALIZED, POINTWISE, Setting
from verify.theory.theorems import lp as one_svm
from verify.trusted.logic.axioms import HOLDER, TRIANGLE
from verify.trusted.logic.facts import Fact, Hypothesis, deduce, in_every_region
from verify.trusted.logic.regions import max_over_regions, norm_over_regions, sum_over_regions
from verify.trusted.logic.symbols import lp, mass_p, sup, sup_bound
from verify.trusted.logic.traits import PARTITIONS, SAME_REGIONS

SAME = Hypothesis(None, "the same regions", r"w_{1,b} = w_{2,b}")
DISJOINT = Hypothesis(None, "regions that do not overlap", r"w_{j,b} \in \{0,1\}")
BOUNDED = Hypothesis(
    None, "in each region a bound sup_bound on sup |f₁ − f₂|", r"\|f_{1,b}-f_{2,b}\|_{\infty} \leq B_b"
)
BOUND = premise("region-bounded", sup <= sup_bound, needs=(BOUNDED,))


def all_regions(whole: Fact, one: Fact, inner: Fact) -> Fact:
    """`whole` bounds the quantity by a part for each region, and `one` bounds that by what `inner` bounds."""
    bound = one.statement.rhs.xreplace({inner.statement.lhs: inner.statement.rhs})
    return in_every_region(whole, deduce(Le(one.statement.lhs, bound, evaluate=False), [one, inner], "all-regions"))


def in_sup(_: Setting) -> Fact:
    part = scalar("region_sup", "s_b", r"\sup_{x\in\mathcal{X}_b}|f_{1,b}(x)-f_{2,b}(x)|")
    whole = premise("regions-mean", Le(sup, max_over_regions(part), evaluate=False), TRIANGLE, needs=(SAME,))
    return all_regions(whole, premise("region-within", part <= sup, HOLDER), BOUND)


def in_lp(_: Setting) -> Fact:
    part = scalar("region_lp", "q_b", r"\|w_b(f_{1,b}-f_{2,b})\|_{L_p(P_1^X)}")
    whole = premise("regions-sum", Le(lp, sum_over_regions(part), evaluate=False), TRIANGLE, needs=(SAME,))
    return all_regions(whole, premise("region-conditioned", part <= mass_p * lp, HOLDER), one_svm.proof(POINTWISE))


def moved(_: Setting) -> Fact:
    part = scalar("piece_lp", "r_b", r"\|1_{\mathcal{X}_b}(f_1-f_2)\|_{L_p(P_1^X)}")
    whole = premise("pieces-norm", Le(lp, norm_over_regions(part), evaluate=False), TRIANGLE, needs=(DISJOINT,))
    return all_regions(whole, premise("piece-mass", part <= mass_p * sup, HOLDER), BOUND)


SHARED, APART = (replace(LOCALIZED, requires=LOCALIZED.requires | {trait}) for trait in (SAME_REGIONS, PARTITIONS))
THEOREMS = (
    Theorem("sup", SHARED, "sup", f"localized SVMs, with {SAME.text}", in_sup),
    Theorem("lp", SHARED, "lp", f"localized SVMs, with {SAME.text}", in_lp),
    Theorem("moved", APART, "lp", f"localized SVMs, with {DISJOINT.text}", moved),
)
