"""P, λ and K all change, in the norm of the first kernel's space."""

from sympy import Le

from verify.theory.derivation import Lemma, Outline
from verify.theory.lemmas import along, coupling, mean_slope, measure_and_lambda, monotone, space_norm
from verify.theory.moves import Root, Substitute
from verify.theory.scalars import legs, scalar
from verify.theory.settings import INTERCEPT, PAIRWISE, POINTWISE, Setting
from verify.trusted.logic.axioms import REPRESENTER, REPRODUCING, TRIANGLE
from verify.trusted.logic.facts import Hypothesis, Premise
from verify.trusted.logic.symbols import eta, lam2

# The norm is that of H₁, so P and λ must change under K₁. That leaves K to change at λ₂, even if it is the smaller.
FIRST, LAST = legs({"first": ("P", "lambda"), "last": ("K",)})
EMBEDDED = Hypothesis(None, "every K₂(·, x) in H₁, at a bounded distance from K₁(·, x)", r"\eta < \infty")

SCALARS = (space_norm(LAST), coupling(LAST), scalar("last_slope", "V", r"\mathrm{E}_P|h'|", LAST))
norm, coupled, mean = (each.symbol for each in SCALARS)


def last_leg(setting: Setting) -> Lemma:
    """From −2λ₂e = E[uΦ] + E[h′(Φ − Φ′)]."""
    energy = Le(2 * lam2 * norm**2 + coupled, eta * mean * norm)
    premises = (
        Premise("last-energy", energy, (REPRESENTER, REPRODUCING, TRIANGLE), needs=(EMBEDDED,)),
        monotone(LAST),
        mean_slope(setting, "last-mean-slope", SCALARS[-1]),
    )
    quadratic = Substitute("last-quadratic", tuple(premise.name for premise in premises))
    return Lemma(SCALARS, premises, (quadratic, Root("last-norm", (quadratic.name,), norm)))


def outline(setting: Setting, counterpart: str) -> Outline:
    proof = measure_and_lambda(setting, FIRST) + last_leg(setting) + along(setting, "rkhs", FIRST, LAST)
    return Outline("rkhs", setting, "rkhs", counterpart, proof)


OUTLINES = (
    outline(POINTWISE, "the counterpart of Theorem 2.10"),
    outline(PAIRWISE, "the counterpart of Theorem 3.5, as we read the paper's outline"),
    outline(INTERCEPT, "goes beyond Theorem 2.10, to a free intercept"),
)
