"""P, λ and K all change, in the norm of the first kernel's space."""

from sympy import Le

from verify.theory.derivation import Theorem
from verify.theory.lemmas import along, coupling, mean_slope, monotone, one_kernel, space_norm
from verify.theory.moves import premise, root, substituted
from verify.theory.scalars import legs, scalar
from verify.theory.settings import INTERCEPT, PAIRWISE, POINTWISE, Setting
from verify.trusted.logic.axioms import REPRESENTER, REPRODUCING, TRIANGLE
from verify.trusted.logic.facts import Fact, Hypothesis
from verify.trusted.logic.symbols import eta, lam2

# The norm is that of H₁, so P and λ must change under K₁. That leaves K to change at λ₂, even if it is the smaller.
FIRST, LAST = legs({"first": ("P", "lambda"), "last": ("K",)})
EMBEDDED = Hypothesis(None, "every K₂(·, x) in H₁, at a bounded distance from K₁(·, x)", r"\eta < \infty")


def last_leg(setting: Setting) -> Fact:
    """From −2λ₂e = E[uΦ] + E[h′(Φ − Φ′)]."""
    norm, coupled, mean = space_norm(LAST), coupling(LAST), scalar("last_slope", "V", r"\mathrm{E}_P|h'|", LAST)
    statement = Le(2 * lam2 * norm**2 + coupled, eta * mean * norm)
    energy = premise("last-energy", statement, REPRESENTER, REPRODUCING, TRIANGLE, needs=(EMBEDDED,))
    quadratic = substituted("last-quadratic", energy, monotone(coupled), mean_slope(setting, "last-mean-slope", mean))
    return root("last-norm", norm, quadratic)


def proof(setting: Setting) -> Fact:
    return along("rkhs", one_kernel(setting, FIRST), last_leg(setting))


THEOREMS = (
    Theorem("rkhs", POINTWISE, "rkhs", "the counterpart of Theorem 2.10", proof),
    Theorem("rkhs", PAIRWISE, "rkhs", "the counterpart of Theorem 3.5, as we read the paper's outline", proof),
    Theorem("rkhs", INTERCEPT, "rkhs", "goes beyond Theorem 2.10, to a free intercept", proof),
)
