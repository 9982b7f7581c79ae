"""P, λ and K all change, at any input. The theorems differ in how they finish the kernel's leg."""

from sympy import Eq, Ge, Le, Symbol

from verify.notation.typeset import latex
from verify.theory.derivation import Lemma, Outline
from verify.theory.lemmas import SMOOTH, along, coupling, mean_slope, measure_and_lambda, monotone, size
from verify.theory.moves import Absorb, Largest, Rearrange, Substitute
from verify.theory.scalars import Scalar, legs, scalar
from verify.theory.settings import INTERCEPT, PAIRWISE, POINTWISE, Setting
from verify.trusted.logic.axioms import CO_COERCIVE, HOLDER, LIPSCHITZ, REPRESENTER, REPRODUCING, TRIANGLE
from verify.trusted.logic.facts import Premise
from verify.trusted.logic.symbols import delta, lam_max, lip, smooth

# K changes at the larger λ, where that costs least.
JOINT, KERNEL = legs({"joint": ("P", "lambda"), "kernel": ("K",)}, if_lambda_falls=("kernel", "joint"))

SCALARS = (
    coupling(KERNEL),
    scalar("embedded", "w", r"\|\mathrm{E}_P[u\bar\Phi]\|_{\bar H}", KERNEL),
    scalar("slope_change", "U", r"\mathrm{E}_P|u|", KERNEL),
    scalar("mean_slope", "V", r"\mathrm{E}_P|\bar h|", KERNEL),
)
coupled, embedded, change, mean = (each.symbol for each in SCALARS)
rho = Symbol("rho", positive=True)


def kernel_leg(setting: Setting) -> Lemma:
    """All follow from −2λe = E[uΦ̄] + E[h̄(Φ − Φ′)]."""
    values = Le(2 * lam_max * size(setting, KERNEL).symbol, setting.radius * embedded + delta * mean)
    energy = Le(embedded**2 + 2 * lam_max * coupled, delta * change * mean)
    premises = (
        Premise("kernel-values", values, (REPRESENTER, REPRODUCING, TRIANGLE)),
        Premise("kernel-energy", energy, (REPRESENTER, REPRODUCING, HOLDER)),
        Premise("kernel-embedding", embedded <= setting.radius * change, (REPRODUCING, TRIANGLE)),
        mean_slope(setting, "kernel-mean-slope", SCALARS[-1]),
        monotone(KERNEL),
    )
    return Lemma((size(setting, KERNEL), *SCALARS), premises)


def by_contraction(setting: Setting) -> Lemma:
    sup, axioms = size(setting, KERNEL).symbol, (LIPSCHITZ, *setting.axioms)
    slope = Premise("kernel-smooth", change <= setting.inputs * smooth * sup, axioms, needs=(SMOOTH,))
    moves = (
        Substitute("kernel-feedback", ("kernel-values", "kernel-embedding", "kernel-smooth", "kernel-mean-slope")),
        Absorb("kernel-sup", ("kernel-feedback",), sup),
    )
    return kernel_leg(setting) + Lemma((), (slope,), moves)


def by_smoothness(setting: Setting) -> Lemma:
    modulus, axioms = setting.mean_square_of_signs * smooth, (CO_COERCIVE, HOLDER, *setting.axioms)
    ratio = setting.radius**2 * modulus / (2 * lam_max)
    premises = (
        Premise("kernel-co-coercive", Ge(coupled, change**2 / modulus), axioms, needs=(SMOOTH,)),
        Premise("rho", Eq(rho, ratio), ()),
    )
    moves = (
        Rearrange("smooth-by-rho", ("rho",), smooth),
        Substitute("kernel-ellipse", ("kernel-energy", "kernel-co-coercive", "kernel-mean-slope", "smooth-by-rho")),
        Largest("kernel-maximum", ("kernel-ellipse", "kernel-embedding"), embedded, (rho,)),
        Substitute("kernel-level", ("kernel-values", "kernel-maximum", "kernel-mean-slope")),
        Rearrange("kernel-sup-by-rho", ("kernel-level",), size(setting, KERNEL).symbol),
        Substitute("kernel-sup", ("kernel-sup-by-rho", "rho")),
    )
    return kernel_leg(setting) + Lemma((Scalar(rho, r"\rho", latex(ratio), "rho", None),), premises, moves)


def by_convexity(setting: Setting) -> Lemma:
    """At each point |u|/2 + |h̄| is the larger of |h| and |h′|."""
    both = Le(change / 2 + mean, setting.disjoint_signs * lip)
    moves = (
        Rearrange("kernel-change", ("kernel-both-slopes",), change),
        Substitute("kernel-ellipse", ("kernel-energy", "kernel-monotone", "kernel-change")),
        Largest("kernel-sup", ("kernel-values", "kernel-ellipse"), size(setting, KERNEL).symbol),
    )
    return kernel_leg(setting) + Lemma((), (Premise("kernel-both-slopes", both, (LIPSCHITZ, *setting.axioms)),), moves)


def outline(setting: Setting, name: str, counterpart: str, kernel: Lemma) -> Outline:
    quantity = "spread" if setting.centred else "sup"
    proof = measure_and_lambda(setting, JOINT) + kernel + along(setting, quantity, JOINT, KERNEL)
    return Outline(name, setting, quantity, counterpart, proof)


def outlines(setting: Setting, source: str, reading: str = "") -> tuple[Outline, ...]:
    return (
        outline(setting, "total-contraction", f"the counterpart of {source}{reading}", by_contraction(setting)),
        outline(setting, "total-smooth", f"goes beyond {source}, to any regularization", by_smoothness(setting)),
        outline(setting, "total-lipschitz", f"goes beyond {source}, to losses with kinks", by_convexity(setting)),
    )


OUTLINES = (
    *outlines(POINTWISE, "Theorem 2.7"),
    *outlines(PAIRWISE, "Theorem 3.3", ", as we read the paper's outline"),
    outline(INTERCEPT, "smooth", "a free intercept, with a smooth loss", by_smoothness(INTERCEPT)),
    outline(INTERCEPT, "lipschitz", "a free intercept, with any Lipschitz loss", by_convexity(INTERCEPT)),
)
