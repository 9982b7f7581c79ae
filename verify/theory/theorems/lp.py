"""P, λ and K all change, in the norm of L_p(P₁)."""

from sympy import Le

from verify.theory.derivation import QUANTITY_SYMBOLS, Lemma, Outline
from verify.theory.lemmas import coupling, measure_and_lambda, monotone, size
from verify.theory.moves import Rearrange, Root, Substitute
from verify.theory.scalars import legs, scalar
from verify.theory.settings import POINTWISE
from verify.trusted.logic.axioms import HOLDER, LIPSCHITZ, REPRESENTER, REPRODUCING, TRIANGLE
from verify.trusted.logic.facts import Premise
from verify.trusted.logic.symbols import delta_p, kappa, lam_max, lip

# δ_p is measured under P₁, so K must change there, and at the larger λ.
LAMBDA, KERNEL, MEASURE = legs(
    {"lam": ("lambda",), "middle": ("K",), "measure": ("P",)}, if_lambda_falls=("middle", "measure", "lam")
)

SCALARS = (
    scalar("lp", "q", r"\|e\|_{L_p(P_1^X)}", KERNEL),
    scalar("embedded", "w", r"\|\mathrm{E}_P[u\bar\Phi]\|_{\bar H}", KERNEL),
    coupling(KERNEL),
)
norm, embedded, coupled = (each.symbol for each in SCALARS)

PREMISES = (
    Premise(
        "middle-values",
        Le(2 * lam_max * norm, kappa * embedded + lip * delta_p),
        (REPRESENTER, REPRODUCING, TRIANGLE, LIPSCHITZ, HOLDER),
    ),
    Premise(
        "middle-energy",
        Le(embedded**2 + 2 * lam_max * coupled, lip**2 * delta_p),
        (REPRESENTER, REPRODUCING, LIPSCHITZ, HOLDER),
    ),
    monotone(KERNEL),
    Premise(
        "three-legs",
        QUANTITY_SYMBOLS["lp"] <= size(POINTWISE, LAMBDA).symbol + norm + size(POINTWISE, MEASURE).symbol,
        (TRIANGLE, HOLDER),
    ),
)
MOVES = (
    Substitute("middle-square", ("middle-energy", "middle-monotone")),
    Root("middle-root", ("middle-square",), embedded),
    Substitute("middle-level", ("middle-values", "middle-root")),
    Rearrange("middle-norm", ("middle-level",), norm),
    Substitute("bound", ("three-legs", "lam-sup", "middle-norm", "measure-sup")),
)
PROOF = measure_and_lambda(POINTWISE, LAMBDA) + measure_and_lambda(POINTWISE, MEASURE) + Lemma(SCALARS, PREMISES, MOVES)

OUTLINES = (Outline("total-lp", POINTWISE, "lp", "goes beyond Theorem 2.7, to a mean over the inputs", PROOF),)
