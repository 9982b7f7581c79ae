"""P, λ and K all change, in the norm of L_p(P₁)."""

from sympy import Le

from verify.theory.derivation import Theorem
from verify.theory.lemmas import coupling, embedded, in_size, monotone, one_kernel, size
from verify.theory.moves import premise, rearranged, root, substituted
from verify.theory.scalars import legs, scalar
from verify.theory.settings import POINTWISE, Setting
from verify.trusted.logic.axioms import HOLDER, LIPSCHITZ, REPRESENTER, REPRODUCING, TRIANGLE
from verify.trusted.logic.facts import Fact
from verify.trusted.logic.symbols import delta_p, kappa, lam_max, lip, lp

# δ_p is measured under P₁, so K must change there, and at the larger λ.
LAMBDA, KERNEL, MEASURE = legs(
    {"lam": ("lambda",), "middle": ("K",), "measure": ("P",)}, if_lambda_falls=("middle", "measure", "lam")
)


def proof(setting: Setting) -> Fact:
    norm, w, coupled = scalar("lp", "q", r"\|e\|_{L_p(P_1^X)}", KERNEL), embedded(KERNEL), coupling(KERNEL)
    axioms = REPRESENTER, REPRODUCING, LIPSCHITZ, HOLDER
    values = premise("middle-values", Le(2 * lam_max * norm, kappa * w + lip * delta_p), *axioms, TRIANGLE)
    energy = premise("middle-energy", Le(w**2 + 2 * lam_max * coupled, lip**2 * delta_p), *axioms)
    square = substituted("middle-square", energy, monotone(coupled))
    level = substituted("middle-level", values, root("middle-root", w, square))
    path = premise("three-legs", lp <= size(setting, LAMBDA) + norm + size(setting, MEASURE), TRIANGLE, HOLDER)
    first, last = (in_size(setting, one_kernel(setting, leg)) for leg in (LAMBDA, MEASURE))
    return substituted("bound", path, first, rearranged("middle-norm", norm, level), last)


THEOREMS = (Theorem("total-lp", POINTWISE, "lp", "goes beyond Theorem 2.7, to a mean over the inputs", proof),)
