"""Pointwise learning, pairwise learning and a free intercept share their premises, and differ in a few numbers.

A pairwise loss has one slope h(z, z̃) for each pair. The minimizer is still −E[gΦ]/(2λ), where g(z) is the mean over
z̃ of h(z, z̃) − h(z̃, z). For σ = sign g, E|g| is the mean over pairs of h·(σ − σ̃), which the axiom on signs bounds.

A free intercept makes the slopes' mean 0, so they see a function only up to a constant. Half its spread then takes the
place of its supremum norm, and half the diameter of the features that of κ.
"""

from dataclasses import dataclass, field, replace

import sympy

from verify.trusted.logic import traits
from verify.trusted.logic.axioms import SIGNS, Axiom
from verify.trusted.logic.symbols import diameter, kappa


@dataclass(frozen=True)
class Setting:
    """Settings of one name are equal, so a theorem may vary the rest and stay in its chapter."""

    name: str
    title: str
    prefix: str  # of its theorems' ids
    requires: frozenset[traits.Trait] = field(compare=False)  # of a problem, for the premises to hold
    radius: sympy.Expr = field(default=kappa, compare=False)  # no function is larger than this times its norm
    inputs: int = 1  # how many values of f one term of the risk sees
    mean_square_of_signs: int = 1
    disjoint_signs: sympy.Rational = sympy.S.One  # bounds E max(|h|, |h′|) in units of |L|₁
    axioms: tuple[Axiom, ...] = ()  # what a bound on a mean of slopes rests on besides

    @property
    def centred(self) -> bool:
        """Whether the size of a function is half its spread."""
        return traits.INTERCEPT in self.requires


POINTWISE = Setting("pointwise", "Pointwise learning", "", frozenset({traits.POINTWISE, traits.NO_INTERCEPT}))
PAIRWISE = Setting(
    "pairwise",
    "Pairwise learning",
    "pairwise-",
    frozenset({traits.PAIRWISE}),
    inputs=2,
    mean_square_of_signs=2,
    disjoint_signs=sympy.Rational(3, 2),
    axioms=(SIGNS,),
)
INTERCEPT = Setting(
    "intercept", "A free intercept", "intercept-", frozenset({traits.POINTWISE, traits.INTERCEPT}), diameter / 2
)
TRANSPORT = Setting("transport", "Rows that moved", "transport-", frozenset({traits.POINTWISE}))
ONE_ROW = replace(POINTWISE, name="one row", title="Uniform stability", prefix="uniform-")
LOCALIZED = Setting("localized", "Localized SVMs", "localized-", frozenset({traits.LOCALIZED, traits.NO_INTERCEPT}))
SETTINGS = (POINTWISE, PAIRWISE, INTERCEPT, TRANSPORT, ONE_ROW, LOCALIZED)
