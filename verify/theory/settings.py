"""Pointwise and pairwise learning share their premises, and differ in a few numbers.

A pairwise loss has one slope h(z, z̃) for each pair. The minimizer is still −E[gΦ]/(2λ), where g(z) is the mean over
z̃ of h(z, z̃) − h(z̃, z). For σ = sign g, E|g| is the mean over pairs of h·(σ − σ̃), which the axiom on signs bounds.
"""

from dataclasses import dataclass

import sympy

from verify.trusted.axioms import SIGNS, Axiom


@dataclass(frozen=True)
class Setting:
    """`notation` (LaTeX prose) says how the letters of a proof are to be read."""

    pairwise: bool
    inputs: int  # how many values of f one term of the risk sees
    mean_square_of_signs: int
    disjoint_signs: sympy.Rational  # bounds E max(|h|, |h′|) in units of |L|₁
    axioms: tuple[Axiom, ...]  # what a bound on a mean of slopes rests on besides
    notation: str

    def named(self, name: str) -> str:
        return f"pairwise-{name}" if self.pairwise else name

    def choose(self, pointwise: str, pairwise: str) -> str:
        return pairwise if self.pairwise else pointwise


POINTWISE = Setting(
    pairwise=False,
    inputs=1,
    mean_square_of_signs=1,
    disjoint_signs=sympy.S.One,
    axioms=(),
    notation=r"The slope $h(x,y)$ of a minimizer $f$ is the subgradient of $L(y,\cdot)$ at $f(x)$ that represents it, "
    r"and any subgradient off the support of its measure.",
)
PAIRWISE = Setting(
    pairwise=True,
    inputs=2,
    mean_square_of_signs=2,
    disjoint_signs=sympy.Rational(3, 2),
    axioms=(SIGNS,),
    notation=r"A minimizer $f$ has a subgradient $\gamma(z,\tilde z)$ of the loss at $f(x)-f(\tilde x)$ for each pair. "
    r"Under a measure $P$, its slope $h(z)$ is the mean over $\tilde z$ of $\gamma(z,\tilde z)-\gamma(\tilde z,z)$. "
    r"So $\mathrm{E}_P[h\sigma]$ is the mean over pairs of $\gamma\cdot(\sigma(z)-\sigma(\tilde z))$, for any "
    r"$\sigma$.",
)
SETTINGS = (POINTWISE, PAIRWISE)
