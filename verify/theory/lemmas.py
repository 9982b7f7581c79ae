"""The premises that several theorems share. Why each holds is told in verify/proofs/templates/lemmas."""

from sympy import Abs, Eq, Expr, Ge, Le

from verify.theory.moves import premise, root, substituted
from verify.theory.scalars import Leg, Scalar, scalar
from verify.theory.settings import Setting
from verify.trusted.logic.axioms import HOLDER, LIPSCHITZ, MONOTONE, REPRESENTER, REPRODUCING, TOTAL_VARIATION, TRIANGLE
from verify.trusted.logic.facts import Fact, Hypothesis
from verify.trusted.logic.symbols import OF_CLAIMS, delta, lam1, lam2, lam_max, lip, tv

SAME_KERNEL = Hypothesis(Eq(delta, 0), "K₁ = K₂", "K_1 = K_2")
SMOOTH = Hypothesis(None, "a loss with a Lipschitz slope", r"|L'|_1 < \infty")


def size(setting: Setting, leg: Leg) -> Scalar:
    if setting.centred:
        return scalar("half_spread", "s", r"\operatorname{osc}(e)/2", leg)
    return scalar("sup", "s", r"\|e\|_\infty", leg)


def space_norm(leg: Leg) -> Scalar:
    return scalar("norm", "n", r"\|e\|_H", leg)


def coupling(leg: Leg) -> Scalar:
    return scalar("coupling", "m", r"\mathrm{E}_{P'}[ue]", leg, "real")


def weighted_coupling(leg: Leg) -> Scalar:
    return scalar("weighted_coupling", "m", coupling(leg).meaning + r"/(2\lambda')", leg, "real")


def embedded(leg: Leg) -> Scalar:
    return scalar("embedded", "w", r"\|\mathrm{E}_P[u\bar\Phi]\|_{\bar H}", leg)


def monotone(coupled: Scalar) -> Fact:
    return premise(f"{coupled.leg.name}-monotone", Ge(coupled, 0), MONOTONE)


def mean_slope(setting: Setting, name: str, mean: Scalar) -> Fact:
    return premise(name, mean <= lip, LIPSCHITZ, *setting.axioms)


def reproducing(setting: Setting, leg: Leg) -> Fact:
    return premise(f"{leg.name}-reproducing", size(setting, leg) <= setting.radius * space_norm(leg), REPRODUCING)


def in_size(setting: Setting, norm: Fact) -> Fact:
    """From a bound on the norm of e to one on its size."""
    leg = norm.statement.lhs.leg
    return substituted(f"{leg.name}-sup", reproducing(setting, leg), norm)


def along(quantity: str, *lengths: Fact) -> Fact:
    """The triangle inequality along a path from f₁ to f₂, given a bound on each of its legs."""
    total = sum(each.statement.lhs for each in lengths) * (2 if quantity == "spread" else 1)
    return substituted("bound", premise("path", OF_CLAIMS[quantity] <= total, TRIANGLE), *lengths)


def measure_distance(setting: Setting) -> tuple[Expr, list[Fact]]:
    """The distance between the measures that the two risks average over, and any premise that bounds it by tv."""
    if setting.inputs == 1:
        return tv, []
    distance = scalar("tv_pairs", r"t_{\otimes}", r"\|P_1\otimes P_1-P_2\otimes P_2\|_{\mathrm{tv}}")
    # min(P₁, P₂) has this mass, and its square lies below both P₁⊗P₁ and P₂⊗P₂.
    shared = 1 - tv / 2
    return distance, [premise("pairs-distance", distance <= (2 * (1 - shared**2)).expand(), TOTAL_VARIATION)]


def one_kernel(setting: Setting, leg: Leg) -> Fact:
    """The bound on the norm of e, on a leg that changes only P and λ."""
    name, norm, sup, weighted = leg.name, space_norm(leg), size(setting, leg), weighted_coupling(leg)
    moved = scalar("moved", "a", r"|\mathrm{E}_P[he]-\mathrm{E}_{P'}[he]|", leg)
    kept = scalar("kept", "b", r"|\mathrm{E}_P[he]|", leg)
    distance, by_tv = measure_distance(setting) if "P" in leg.changes else (0, [])
    terms, bounds = [], []
    if "P" in leg.changes:
        # A difference of two values of e, or e plus the constant that keeps the slopes monotone, is twice its size.
        integrand = lip * sup * (2 if setting.centred else setting.inputs)
        terms.append(moved / (2 * lam_max))
        bounds.append(premise(f"{name}-moved-mass", moved <= integrand * distance, LIPSCHITZ, HOLDER))
    if "lambda" in leg.changes:
        terms.append(kept * Abs(1 / (2 * lam1) - 1 / (2 * lam2)))
        bounds.append(premise(f"{name}-kept-mass", kept <= lip * sup, LIPSCHITZ, HOLDER, *setting.axioms))
    energy = premise(f"{name}-energy", Le(norm**2 + weighted, sum(terms)), REPRESENTER, REPRODUCING, TRIANGLE)
    quadratic = substituted(f"{name}-quadratic", energy, monotone(weighted), *bounds, reproducing(setting, leg), *by_tv)
    tv_range = [premise("tv-range", tv <= 2, TOTAL_VARIATION)] if by_tv else []
    return root(f"{name}-norm", norm, quadratic, *tv_range)
