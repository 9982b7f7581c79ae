"""Losses with kinks: a float64 guess at the dual variables, then an active-set method at high precision.

The loss is split as φ = ψ + Σ jump·(z − kink)₊ with ψ smooth. Each term has a dual variable α for each kink, under
the box constraint 0 ≤ α ≤ 1. It is the subgradient of (z − kink)₊: 0 left of the kink, 1 right of it, anything at it.
"""

from fractions import Fraction

from verify.solve.backends import Backend, MatrixFreeBackend
from verify.solve.floats import FloatProblem
from verify.solve.kinks.active_set import solve_dual
from verify.solve.kinks.graded import graded_guess
from verify.solve.kinks.guess import guess, is_degenerate
from verify.solve.kinks.multipliers import solve_by_multipliers
from verify.solve.kinks.split import Split
from verify.solve.kinks.working_set import solve_on_working_set
from verify.trusted.certificates.certificate import Proposal
from verify.trusted.certificates.screening import most_pins
from verify.trusted.numbers.balls import Indeterminate
from verify.trusted.problem.objective import Objective


def solve_kinked(objective: Objective, backend: Backend, radius: Fraction) -> Proposal:
    """Coefficients meant to lie within `radius` of the minimizer, and the terms that sit at a kink."""
    split, large = Split.of(objective.profile), isinstance(backend, MatrixFreeBackend)
    if most_pins(objective) and (found := solve_on_working_set(objective, split, backend, radius, large)):
        return found._replace(tolerance=radius) if large else found
    if large:
        raise Indeterminate("too many terms are near a kink for the large mode")
    if split.curved:
        return solve_by_multipliers(objective, split, backend, radius)
    start = guess(floats := FloatProblem(objective, backend.floats), split)
    if is_degenerate(floats, start.alphas):
        start = graded_guess(objective, split, radius)
    return solve_dual(objective, backend, radius, start).proposal()
