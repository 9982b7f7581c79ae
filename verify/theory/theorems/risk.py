"""The change of the shifted risk, given any bound on the supremum norm."""

from verify.theory.derivation import Theorem
from verify.theory.lemmas import mean_slope, measure_distance
from verify.theory.moves import premise, substituted
from verify.theory.scalars import scalar
from verify.theory.settings import PAIRWISE, POINTWISE, Setting
from verify.trusted.logic.axioms import HOLDER, LIPSCHITZ, REPRESENTER, REPRODUCING, TRIANGLE
from verify.trusted.logic.facts import Fact, Hypothesis
from verify.trusted.logic.symbols import kappa, lam_max, lip, risk, sup_bound

BOUNDED = Hypothesis(None, "a bound sup_bound on sup |f₁ − f₂|", r"\|f_1-f_2\|_{\infty} \leq B")

# The index + marks the problem with the larger λ, and − the other one.
by_function = scalar("risk_by_function", "r_f", r"|\mathcal{R}_{L^*,P_-}(f_1)-\mathcal{R}_{L^*,P_-}(f_2)|")
by_measure = scalar("risk_by_measure", "r_P", r"|\mathcal{R}_{L^*,P_1}(f_+)-\mathcal{R}_{L^*,P_2}(f_+)|")
size = scalar("size_sup", "s_+", r"\|f_+\|_\infty")
norm = scalar("size_norm", "n_+", r"\|f_+\|_{H_+}")
mean = scalar("size_slope", "V_+", r"\mathrm{E}_{P_+}|h_+|")


def proof(setting: Setting) -> Fact:
    distance, by_tv = measure_distance(setting)
    small = substituted(
        "size",
        premise("size-reproducing", size <= kappa * norm, REPRODUCING),
        premise("size-representer", norm <= kappa * mean / (2 * lam_max), REPRESENTER, REPRODUCING, TRIANGLE),
        mean_slope(setting, "size-mean-slope", mean),
    )
    split = premise("risk-split", risk <= by_function + by_measure, TRIANGLE)
    function = premise("risk-function", by_function <= lip * sup_bound, LIPSCHITZ, *setting.axioms, needs=(BOUNDED,))
    measure = premise("risk-measure", by_measure <= setting.inputs * lip * size * distance, LIPSCHITZ, HOLDER)
    return substituted("bound", split, function, substituted("risk-moved", measure, small, *by_tv))


THEOREMS = (
    Theorem("risk", POINTWISE, "risk", "the counterpart of Corollary 2.9, as we read the paper's outline", proof),
    Theorem("risk", PAIRWISE, "risk", "the counterpart of Corollary 3.4, as we read the paper's outline", proof),
)
