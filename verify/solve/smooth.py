"""Smooth losses at high precision: refinement with one float64 factorisation, and Newton's method where that fails."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise
from typing import Any

import numpy as np
from flint import arb, arb_mat, ctx
from scipy.linalg import LinAlgError

from verify.solve.backends import Backend, MatrixFreeBackend
from verify.solve.floats import FloatProblem, LargeProblem
from verify.solve.newton import Function, Newton
from verify.solve.numbers import Balls, midpoints, solved, to_balls
from verify.trusted.certificates.certificate import Proposal
from verify.trusted.numbers.balls import Indeterminate, ball, magnitude, precision
from verify.trusted.problem.objective import Objective, Term
from verify.trusted.problem.profile import Piecewise
from verify.work.progress import report

# A refinement step that gains less than this factor is not worth repeating.
_LEAST_GAIN = 30
_EXPECTED_GAIN = 10**9
_FACTORISATIONS = 4
_NEWTON_STEPS = 500
_STEP_BITS = 62
# A step gains about 50 bits, so slopes need not be far more accurate than the coefficients are.
_SLOPE_BITS_AHEAD = 256


class BallProblem(Newton):
    """On midpoints at the precision in force, so nothing here is certified. A Newton step costs O(n³)."""

    def __init__(self, objective: Objective, gram: Balls) -> None:
        super().__init__(objective, gram)
        self.halvings = ctx.prec
        self.slope, self.curvature = ball_functions(objective.profile)

    def numbers(self, rationals: Any) -> Balls:
        return to_balls(rationals)

    def plain(self, values: Balls) -> Balls:
        return midpoints(values)

    def factor(self, curvatures: Balls, accuracy: float = 0) -> Function:
        jacobian = arb_mat(self.hessian(curvatures).tolist()).mid() * arb_mat(self.gram.tolist())
        matrix = np.array(jacobian.tolist(), object) + np.diag([self.two_lam] * self.size)
        return lambda residual: solved(matrix, residual[:, None])[:, 0]

    def newton(self, start: Balls, slope: Function, curvature: Function, tolerance: arb) -> Balls:
        iterates = enumerate(self.iterates(start, slope, curvature))
        return next(found for step, (found, size, _) in iterates if step == _NEWTON_STEPS or not size > tolerance)


def ball_functions(loss: Piecewise) -> tuple[Function, Function]:
    """Its slope and its curvature, on arrays."""

    def on_midpoints(function: Piecewise) -> Function:
        return lambda z: function.slopes_at(midpoints(z))

    return on_midpoints(loss), on_midpoints(Piecewise(loss.breaks, loss.slopes, loss.curvatures, (), ()))


def allowed_residual(objective: Objective, radius: Fraction) -> arb:
    """Solvers stop on ‖r‖₁: a singular K would hide errors in the coefficients from rᵀKr."""
    return (ball(objective.lam * radius) / ball(objective.kappa_squared).sqrt()).mid()


def smooth_proposals(objective: Objective, backend: Backend, radius: Fraction) -> Iterator[Proposal]:
    """Coefficients meant to lie within `radius` of the minimizer, and better ones for as long as more are asked for."""
    kind = LargeProblem if isinstance(backend, MatrixFreeBackend) else FloatProblem
    floats, balls = kind(objective, backend.floats), BallProblem(objective, None)
    unknowns = to_balls(floats.solve(floats.zeros()))
    report("refining")
    # An error in f's values that does no harm. The kernel of the large mode is a Gaussian, so κ = 1.
    harmless, tolerance = Fraction(0), allowed_residual(objective, radius)
    if isinstance(floats, LargeProblem):
        harmless = objective.lam * radius / Fraction(4 * np.nan_to_num(floats.mean_curvature) + 2 * floats.two_lam)
    for found in refine(balls, floats, backend, unknowns, tolerance, harmless):
        yield Proposal(found[: balls.size], (), harmless)


def refine(
    balls: BallProblem, floats: FloatProblem, backend: Backend, unknowns: Balls, tolerance: arb, harmless: Fraction
) -> Iterator[Balls]:
    """Each step costs O(n²) and gains as many digits as float64 solves the Newton system to.

    A step that should be the last is yielded before its residual is known, since the certificate computes that anyway.
    """
    largest = max(np.abs(unknowns[: balls.size]))

    def moves(step: Balls) -> Balls:
        return balls.differences(backend.times(step[: balls.size], largest, harmless) + balls.constant(step))

    def residual_at(unknowns: Balls, arguments: Balls, bits: int) -> tuple[Balls, arb]:
        with precision(min(bits, ctx.prec)):
            slopes = balls.slope(arguments)
        residual = balls.residual(unknowns, slopes)
        if not (size := np.abs(residual).sum().mid()).is_finite():
            raise Indeterminate("a slope has no value at this precision")
        return residual, size

    arguments = moves(unknowns) + balls.shifts
    residual, size = residual_at(unknowns, arguments, _SLOPE_BITS_AHEAD)
    solve, factorisations, gain = None, 0, arb(_EXPECTED_GAIN)
    while size > tolerance and (solve or factorisations < _FACTORISATIONS):
        try:
            factorisations += solve is None
            solve = solve or floats.solver(floats.curvature(np.clip(arguments.astype(np.float64), -1e150, 1e150)))
            step = _short_step(solve, residual, size)
        except LinAlgError:
            break
        moved = midpoints(unknowns + step)
        if size <= tolerance * gain:
            yield moved
        # So many leading bits of the coefficients are right already.
        settled = max(0, magnitude(largest) - magnitude(max(np.abs(step))))
        moved_arguments, before = arguments + moves(step), size
        residual, size = residual_at(moved, moved_arguments, settled + _SLOPE_BITS_AHEAD)
        if not size < before:
            break
        unknowns, arguments, gain = moved, moved_arguments, before / size if size > 0 else gain
        solve = solve if gain > _LEAST_GAIN else None
    if size > tolerance and not harmless:
        # λ is too small for float64.
        balls.gram = backend.whole()
        unknowns = balls.newton(unknowns, balls.slope, balls.curvature, tolerance)
    yield unknowns


def _short_step(solve: Function, residual: Balls, size: arb) -> Balls:
    """The Newton step. It has few bits, which makes its product with K cheap."""
    # The residual soon falls below the range of float64.
    exponent = magnitude(size)
    step = solve((residual * arb((1, -exponent))).astype(np.float64))
    if not np.isfinite(step).all():
        raise LinAlgError("a step is not finite")
    shift = _STEP_BITS - int(np.frexp(np.abs(step).max())[1])
    return to_balls(np.rint(np.ldexp(-step, shift))) * arb((1, exponent - shift))


def folded(objective: Objective) -> Objective:
    """For terms that each have their mirror image: the same function from half of them, if φ is even."""
    profile, slope = objective.profile, objective.profile.slope_enclosure()
    ends = sorted({Fraction(0), *map(abs, profile.breaks)})
    # Pieces are analytic, so a point of no special kind tells whether two agree.
    inside = (ball(a) + ball(b - a) / arb.pi() for a, b in pairwise([*ends, ends[-1] + 1]))
    if not all(slope(z).overlaps(-slope(-z)) for z in inside):
        return objective
    half = (Term(2 * weight, plus, minus, shift) for weight, plus, minus, shift in objective.terms if plus < minus)
    return replace(objective, terms=tuple(half))
