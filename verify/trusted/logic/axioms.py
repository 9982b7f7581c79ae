"""What derivations take from the textbooks. z3 checks neither these nor the passage from them to a scalar premise."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Axiom:
    name: str
    text: str


REPRESENTER = Axiom(
    "representer",
    "The minimizer exists, and is f = −E[hΦ]/(2λ), where Φ(x) = K(·, x) and h is a subgradient of the loss at f.",
)
LIPSCHITZ = Axiom(
    "lipschitz", "No subgradient or difference quotient of a function exceeds its Lipschitz constant in size."
)
MONOTONE = Axiom("monotone", "Subgradients h₁ at t₁ and h₂ at t₂ of a convex function have (h₁ − h₂)(t₁ − t₂) ≥ 0.")
CO_COERCIVE = Axiom(
    "co-coercive", "If the slope h of a convex function is M-Lipschitz, then (h₁ − h₂)² ≤ M(h₁ − h₂)(t₁ − t₂)."
)
REPRODUCING = Axiom(
    "reproducing",
    "In the space H of a kernel, g(x) = ⟨g, Φ(x)⟩ and ‖Φ(x)‖ ≤ κ, so that |g(x)| ≤ κ‖g‖ by Cauchy–Schwarz.",
)
TRIANGLE = Axiom("triangle", "The norm of a sum or an integral is at most the sum or the integral of the norms.")
HOLDER = Axiom(
    "holder", "The inequalities of Hölder and Jensen: ∫|gh| ≤ ‖g‖_p‖h‖_q, and under a probability ‖g‖_p grows with p."
)
TOTAL_VARIATION = Axiom(
    "total-variation",
    "Two probabilities are tv ≤ 2 apart and share the mass 1 − tv/2. Their squares P⊗P share at least its square.",
)
SIGNS = Axiom(
    "signs",
    "Independent copies σ, σ′ of a variable in [−1, 1] have E|σ − σ′| ≤ 1 and E(σ − σ′)² ≤ 2. For two such variables "
    "that are never both non-zero, the two means of |σ − σ′| sum to at most 3/2.",
)

AXIOMS = (REPRESENTER, LIPSCHITZ, MONOTONE, CO_COERCIVE, REPRODUCING, TRIANGLE, HOLDER, TOTAL_VARIATION, SIGNS)
