"""The premises that several theorems share. Why each holds is told in verify/proofs/templates/lemmas."""

from sympy import Abs, Eq, Expr, Ge, Le

from verify.theory.derivation import QUANTITY_SYMBOLS, Lemma
from verify.theory.moves import Root, Substitute
from verify.theory.scalars import Leg, Scalar, scalar
from verify.theory.settings import Setting
from verify.trusted.logic.axioms import HOLDER, LIPSCHITZ, MONOTONE, REPRESENTER, REPRODUCING, TOTAL_VARIATION, TRIANGLE
from verify.trusted.logic.facts import Hypothesis, Premise
from verify.trusted.logic.symbols import delta, lam1, lam2, lam_max, lip, tv

SAME_KERNEL = Hypothesis(Eq(delta, 0), "K₁ = K₂", "K_1 = K_2")
SMOOTH = Hypothesis(None, "a loss with a Lipschitz slope", r"|L'|_1 < \infty")
PAIR_DISTANCE = scalar("tv_pairs", r"t_{\otimes}", r"\|P_1\otimes P_1-P_2\otimes P_2\|_{\mathrm{tv}}")
TV_RANGE = Premise("tv-range", tv <= 2, (TOTAL_VARIATION,))


def size(setting: Setting, leg: Leg) -> Scalar:
    if setting.centred:
        return scalar("half_spread", "s", r"\operatorname{osc}(e)/2", leg)
    return scalar("sup", "s", r"\|e\|_\infty", leg)


def space_norm(leg: Leg) -> Scalar:
    return scalar("norm", "n", r"\|e\|_H", leg)


def coupling(leg: Leg) -> Scalar:
    return scalar("coupling", "m", r"\mathrm{E}_{P'}[ue]", leg, signed=True)


def monotone(leg: Leg) -> Premise:
    return Premise(f"{leg.name}-monotone", Ge(coupling(leg).symbol, 0), (MONOTONE,))


def mean_slope(setting: Setting, name: str, mean: Scalar) -> Premise:
    return Premise(name, mean.symbol <= lip, (LIPSCHITZ, *setting.axioms))


def reproducing(setting: Setting, leg: Leg) -> Lemma:
    """From the step `<leg>-norm` to `<leg>-sup`."""
    statement = size(setting, leg).symbol <= setting.radius * space_norm(leg).symbol
    premise = Premise(f"{leg.name}-reproducing", statement, (REPRODUCING,))
    return Lemma(
        (size(setting, leg),), (premise,), (Substitute(f"{leg.name}-sup", (premise.name, f"{leg.name}-norm")),)
    )


def along(setting: Setting, quantity: str, *legs: Leg) -> Lemma:
    """The triangle inequality along a path from f₁ to f₂, each of whose legs has been bounded."""
    kind = "norm" if quantity == "rkhs" else "sup"
    lengths = [(space_norm(leg) if quantity == "rkhs" else size(setting, leg)).symbol for leg in legs]
    total = sum(lengths) * (2 if quantity == "spread" else 1)
    path = Premise("path", QUANTITY_SYMBOLS[quantity] <= total, (TRIANGLE,))
    return Lemma((), (path,), (Substitute("bound", (path.name, *(f"{leg.name}-{kind}" for leg in legs))),))


def measure_distance(setting: Setting) -> tuple[Expr, tuple[str, ...], Lemma]:
    """The distance between the measures that the two risks average over, and the premises that bound it by tv."""
    if setting.inputs == 1:
        return tv, (), Lemma()
    # min(P₁, P₂) has this mass, and its square lies below both P₁⊗P₁ and P₂⊗P₂.
    shared = 1 - tv / 2
    premise = Premise("pairs-distance", PAIR_DISTANCE.symbol <= (2 * (1 - shared**2)).expand(), (TOTAL_VARIATION,))
    return PAIR_DISTANCE.symbol, (premise.name, TV_RANGE.name), Lemma((PAIR_DISTANCE,), (premise, TV_RANGE))


def measure_and_lambda(setting: Setting, leg: Leg) -> Lemma:
    """On a leg with one kernel, the steps `<leg>-norm` and `<leg>-sup` bound the norm and the size of e."""
    name, norm, sup = leg.name, space_norm(leg), size(setting, leg).symbol
    moved = scalar("moved", "a", r"|\mathrm{E}_P[he]-\mathrm{E}_{P'}[he]|", leg)
    kept = scalar("kept", "b", r"|\mathrm{E}_P[he]|", leg)
    weighted = scalar("weighted_coupling", "m", coupling(leg).meaning + r"/(2\lambda')", leg, signed=True)
    distance, about_distance, lemma = measure_distance(setting) if "P" in leg.changes else (0, (), Lemma())
    terms, bounds = [], []
    if "P" in leg.changes:
        # A difference of two values of e, or e plus the constant that keeps the slopes monotone, is twice its size.
        integrand = lip * sup * (2 if setting.centred else setting.inputs)
        terms.append(moved.symbol / (2 * lam_max))
        bounds.append(Premise(f"{name}-moved-mass", moved.symbol <= integrand * distance, (LIPSCHITZ, HOLDER)))
    if "lambda" in leg.changes:
        terms.append(kept.symbol * Abs(1 / (2 * lam1) - 1 / (2 * lam2)))
        bounds.append(Premise(f"{name}-kept-mass", kept.symbol <= lip * sup, (LIPSCHITZ, HOLDER, *setting.axioms)))
    energy = Le(norm.symbol**2 + weighted.symbol, sum(terms))
    premises = (
        Premise(f"{name}-energy", energy, (REPRESENTER, REPRODUCING, TRIANGLE)),
        Premise(f"{name}-monotone", Ge(weighted.symbol, 0), (MONOTONE,)),
        *bounds,
    )
    quadratic = Substitute(
        f"{name}-quadratic", (*(premise.name for premise in premises), f"{name}-reproducing", *about_distance[:1])
    )
    root = Root(f"{name}-norm", (quadratic.name, *about_distance[1:]), norm.symbol)
    return lemma + Lemma((norm, moved, kept, weighted), premises, (quadratic, root)) + reproducing(setting, leg)
