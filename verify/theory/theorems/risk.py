"""The change of the shifted risk, given any bound on the supremum norm."""

from sympy import Le

from verify.theory.derivation import QUANTITY_SYMBOLS, Lemma, Outline
from verify.theory.lemmas import mean_slope, measure_distance
from verify.theory.moves import Substitute
from verify.theory.scalars import scalar
from verify.theory.settings import PAIRWISE, POINTWISE, Setting
from verify.trusted.logic.axioms import HOLDER, LIPSCHITZ, REPRESENTER, REPRODUCING, TRIANGLE
from verify.trusted.logic.facts import Hypothesis, Premise
from verify.trusted.logic.symbols import kappa, lam_max, lip, sup_bound

BOUNDED = Hypothesis(None, "a bound sup_bound on sup |f₁ − f₂|", r"\|f_1-f_2\|_{\infty} \leq B")

# The index + marks the problem with the larger λ, and − the other one.
SCALARS = (
    scalar("risk_by_function", "r_f", r"|\mathcal{R}_{L^*,P_-}(f_1)-\mathcal{R}_{L^*,P_-}(f_2)|"),
    scalar("risk_by_measure", "r_P", r"|\mathcal{R}_{L^*,P_1}(f_+)-\mathcal{R}_{L^*,P_2}(f_+)|"),
    scalar("size_sup", "s_+", r"\|f_+\|_\infty"),
    scalar("size_norm", "n_+", r"\|f_+\|_{H_+}"),
    scalar("size_slope", "V_+", r"\mathrm{E}_{P_+}|h_+|"),
)
by_function, by_measure, size, norm, mean = (each.symbol for each in SCALARS)


def outline(setting: Setting, corollary: str) -> Outline:
    distance, about_distance, lemma = measure_distance(setting)
    premises = (
        Premise("risk-split", QUANTITY_SYMBOLS["risk"] <= by_function + by_measure, (TRIANGLE,)),
        Premise("risk-function", by_function <= lip * sup_bound, (LIPSCHITZ, *setting.axioms), needs=(BOUNDED,)),
        Premise("risk-measure", by_measure <= setting.inputs * lip * size * distance, (LIPSCHITZ, HOLDER)),
        Premise("size-reproducing", size <= kappa * norm, (REPRODUCING,)),
        Premise("size-representer", Le(norm, kappa * mean / (2 * lam_max)), (REPRESENTER, REPRODUCING, TRIANGLE)),
        mean_slope(setting, "size-mean-slope", SCALARS[-1]),
    )
    moves = (
        Substitute("size", ("size-reproducing", "size-representer", "size-mean-slope")),
        Substitute("risk-moved", ("risk-measure", "size", *about_distance[:1])),
        Substitute("bound", ("risk-split", "risk-function", "risk-moved")),
    )
    counterpart = f"the counterpart of Corollary {corollary}, as we read the paper's outline"
    proof = lemma + Lemma(SCALARS, premises, moves)
    return Outline("risk", setting, "risk", counterpart, proof)


OUTLINES = (outline(POINTWISE, "2.9"), outline(PAIRWISE, "3.4"))
