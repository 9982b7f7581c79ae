"""P, λ and K all change, at any input. The theorems differ in how they bound the kernel's leg.

All its premises follow from −2λe = E[uΦ̄] + E[h̄(Φ − Φ′)].
"""

from collections.abc import Callable

from sympy import Eq, Ge, Gt, Le

from verify.notation.typeset import latex, text
from verify.theory.derivation import Theorem
from verify.theory.lemmas import SMOOTH, along, coupling, embedded, in_size, mean_slope, monotone, one_kernel, size
from verify.theory.moves import hypothesis, largest, premise, rearranged, substituted
from verify.theory.scalars import Scalar, legs, scalar
from verify.theory.settings import INTERCEPT, PAIRWISE, POINTWISE, Setting
from verify.trusted.logic.axioms import CO_COERCIVE, HOLDER, LIPSCHITZ, REPRESENTER, REPRODUCING, TRIANGLE
from verify.trusted.logic.facts import Fact, Hypothesis
from verify.trusted.logic.symbols import delta, lam_max, lip, smooth

# K changes at the larger λ, where that costs least.
JOINT, KERNEL = legs({"joint": ("P", "lambda"), "kernel": ("K",)}, if_lambda_falls=("kernel", "joint"))

coupled, w = coupling(KERNEL), embedded(KERNEL)
change = scalar("slope_change", "U", r"\mathrm{E}_P|u|", KERNEL)
mean = scalar("mean_slope", "V", r"\mathrm{E}_P|\bar h|", KERNEL)
ENERGY = premise(
    "kernel-energy", Le(w**2 + 2 * lam_max * coupled, delta * change * mean), REPRESENTER, REPRODUCING, HOLDER
)


def values(setting: Setting) -> Fact:
    statement = Le(2 * lam_max * size(setting, KERNEL), setting.radius * w + delta * mean)
    return premise("kernel-values", statement, REPRESENTER, REPRODUCING, TRIANGLE)


def embedding(setting: Setting) -> Fact:
    return premise("kernel-embedding", w <= setting.radius * change, REPRODUCING, TRIANGLE)


def by_contraction(setting: Setting) -> Fact:
    sup, slope = size(setting, KERNEL), mean_slope(setting, "kernel-mean-slope", mean)
    axioms = LIPSCHITZ, *setting.axioms
    gentle = premise("kernel-smooth", change <= setting.inputs * smooth * sup, *axioms, needs=(SMOOTH,))
    feedback = substituted("kernel-feedback", values(setting), embedding(setting), gentle, slope)
    # The size stands on both sides. It moves to the left, on the hypothesis that some of it remains there.
    left, right = (side.diff(sup) / setting.inputs for side in feedback.statement.args)
    condition = Gt(left, right, evaluate=False)
    wording = text(condition).replace("lam_max", "λ₊").replace("kappa**2", "κ²").replace("smooth", "|L′|₁")
    contracts = hypothesis("kernel-sup-hypothesis", Hypothesis(condition, wording.replace("*", ""), latex(condition)))
    return largest("kernel-sup", sup, feedback, contracts)


def by_smoothness(setting: Setting) -> Fact:
    modulus, axioms = setting.mean_square_of_signs * smooth, (CO_COERCIVE, HOLDER, *setting.axioms)
    ratio, slope = setting.radius**2 * modulus / (2 * lam_max), mean_slope(setting, "kernel-mean-slope", mean)
    rho = Scalar("rho", r"\rho", latex(ratio), "rho", None, "positive")
    definition = premise("rho", Eq(rho, ratio))
    coercive = premise("kernel-co-coercive", Ge(coupled, change**2 / modulus), *axioms, needs=(SMOOTH,))
    ellipse = substituted("kernel-ellipse", ENERGY, coercive, slope, rearranged("smooth-by-rho", smooth, definition))
    most = largest("kernel-maximum", w, ellipse, embedding(setting), kept=(rho,))
    level = substituted("kernel-level", values(setting), most, slope)
    return substituted("kernel-sup", rearranged("kernel-sup-by-rho", size(setting, KERNEL), level), definition)


def by_convexity(setting: Setting) -> Fact:
    """At each point |u|/2 + |h̄| is the larger of |h| and |h′|."""
    both = premise("kernel-both-slopes", change / 2 + mean <= setting.disjoint_signs * lip, LIPSCHITZ, *setting.axioms)
    ellipse = substituted("kernel-ellipse", ENERGY, monotone(coupled), rearranged("kernel-change", change, both))
    return largest("kernel-sup", size(setting, KERNEL), values(setting), ellipse)


def theorem(name: str, setting: Setting, counterpart: str, kernel_leg: Callable[[Setting], Fact]) -> Theorem:
    def proof(_: Setting) -> Fact:
        return along(quantity, in_size(setting, one_kernel(setting, JOINT)), kernel_leg(setting))

    quantity = "spread" if setting.centred else "sup"
    return Theorem(name, setting, quantity, counterpart, proof)


def theorems(setting: Setting, source: str, reading: str = "") -> tuple[Theorem, ...]:
    return (
        theorem("total-contraction", setting, f"the counterpart of {source}{reading}", by_contraction),
        theorem("total-smooth", setting, f"goes beyond {source}, to any regularization", by_smoothness),
        theorem("total-lipschitz", setting, f"goes beyond {source}, to losses with kinks", by_convexity),
    )


THEOREMS = (
    *theorems(POINTWISE, "Theorem 2.7"),
    *theorems(PAIRWISE, "Theorem 3.3", ", as we read the paper's outline"),
    theorem("smooth", INTERCEPT, "a free intercept, with a smooth loss", by_smoothness),
    theorem("lipschitz", INTERCEPT, "a free intercept, with any Lipschitz loss", by_convexity),
)
