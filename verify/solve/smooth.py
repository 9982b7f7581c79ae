"""Smooth losses in mpmath: refinement with one float64 factorisation, and Newton where that fails."""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np
from flint import arb, arb_mat
from scipy.linalg import LinAlgError

from verify.solve.backends import Backend, MatrixFreeBackend
from verify.solve.dense import hessian, identity, solve_approximately
from verify.solve.large import LargeProblem
from verify.solve.line_search import step_length
from verify.solve.numbers import Floats, Mpf, from_ball, from_exact, mpmath_function, to_ball
from verify.solve.start import FloatProblem
from verify.trusted.balls import ball
from verify.trusted.objective import NOWHERE, Objective

# A refinement step that gains less than this factor is not worth repeating.
_LEAST_GAIN = 30
_FACTORISATIONS = 4
_NEWTON_STEPS = 500


class Iterate:
    """Coefficients a, with f's values Ka and the residual r = 2λa + gradient that the certificate will see."""

    def __init__(self, objective: Objective, backend: Backend, coefficients: Sequence[Mpf]) -> None:
        mp, profile = backend.mp, objective.profile
        self.objective, self.backend, self.mp = objective, backend, mp
        self.two_lam = from_exact(mp, 2 * objective.lam)
        self.terms = [
            (from_exact(mp, w), plus, minus, from_exact(mp, shift)) for w, plus, minus, shift in objective.terms
        ]
        self.slope = mpmath_function(mp, profile.breaks, profile.slopes)
        self.place(list(coefficients), backend.times(coefficients))

    def place(self, coefficients: list[Mpf], values: list[Mpf]) -> None:
        self.coefficients, self.values = coefficients, values
        padded, sums = [*values, 0], [*(self.two_lam * a for a in coefficients), 0]
        self.arguments = [padded[plus] - padded[minus] + shift for _, plus, minus, shift in self.terms]
        for (weight, plus, minus, _), argument in zip(self.terms, self.arguments, strict=True):
            share = weight * self.slope(argument)
            sums[plus] += share
            sums[minus] -= share
        self.residual = sums[:NOWHERE]
        self.size = self.mp.fsum(self.residual, absolute=True)

    def move(self, direction: Sequence[Mpf], change: Sequence[Mpf]) -> None:
        """`change` is K·direction. A direction with few digits makes that product cheap."""
        self.place(
            [a + d for a, d in zip(self.coefficients, direction, strict=True)],
            [t + c for t, c in zip(self.values, change, strict=True)],
        )


def float_problem(objective: Objective, backend: Backend) -> FloatProblem:
    return (LargeProblem if isinstance(backend, MatrixFreeBackend) else FloatProblem)(objective, backend.floats())


def solve_smooth(objective: Objective, backend: Backend, radius: Fraction, start: Floats | None = None) -> list[arb]:
    """Coefficients meant to lie within `radius` of the minimizer."""
    mp = backend.mp
    floats = float_problem(objective, backend)
    start = floats.solve(np.zeros(floats.size) if start is None else start)
    iterate = Iterate(objective, backend, [mp.mpf(a) for a in start.tolist()])
    # Stop on ‖r‖₁: a singular K would hide errors in the coefficients from rᵀKr.
    tolerance = from_exact(mp, objective.lam * radius) / mp.sqrt(from_exact(mp, objective.kappa_squared))
    refine(iterate, floats, tolerance)
    if iterate.size > tolerance and not isinstance(floats, LargeProblem):
        newton(iterate, tolerance)
    return [to_ball(a) for a in iterate.coefficients]


def refine(iterate: Iterate, floats: FloatProblem, tolerance: Mpf) -> None:
    """Each step costs O(n²) and gains as many digits as float64 solves the Newton system to."""
    mp = iterate.mp
    for _ in range(_FACTORISATIONS):
        if iterate.size <= tolerance:
            return
        arguments = np.clip([float(argument) for argument in iterate.arguments], -1e150, 1e150)
        try:
            solve = floats.factor(floats.curvature(arguments))
        except LinAlgError:
            return
        while iterate.size > tolerance:
            # The residual soon falls below the range of float64.
            exponent = int(mp.mag(iterate.size))
            step = solve(np.array([float(mp.ldexp(entry, -exponent)) for entry in iterate.residual]))
            if not np.isfinite(step).all():
                return
            size, coefficients, values = iterate.size, iterate.coefficients, iterate.values
            direction = [mp.ldexp(-entry, exponent) for entry in step.tolist()]
            iterate.move(direction, iterate.backend.times(direction))
            if iterate.size >= size:
                iterate.place(coefficients, values)
                return
            if iterate.size * _LEAST_GAIN > size:
                break


def newton(iterate: Iterate, tolerance: Mpf) -> None:
    """Damped Newton at full precision, O(n³) a step, for a λ too small for float64."""
    mp, objective = iterate.mp, iterate.objective
    curvature = mpmath_function(mp, objective.profile.breaks, objective.profile.curvatures)
    gram, ridge = iterate.backend.midpoints(), identity(len(objective.points)) * ball(2 * objective.lam)
    for _ in range(_NEWTON_STEPS):
        if iterate.size <= tolerance:
            return
        matrix = hessian(objective, [to_ball(curvature(z)) for z in iterate.arguments]) * gram + ridge
        solved = solve_approximately(matrix, arb_mat([[to_ball(-entry)] for entry in iterate.residual]))
        direction = [from_ball(mp, entry) for entry in solved.entries()]
        change = iterate.backend.times(direction)
        step = _step(iterate, direction, change)
        iterate.move([step * d for d in direction], [step * c for c in change])


def _step(iterate: Iterate, direction: list[Mpf], change: list[Mpf]) -> Mpf:
    mp, padded = iterate.mp, [*change, 0]
    moves = [padded[plus] - padded[minus] for _, plus, minus, _ in iterate.terms]
    weighted = [term[0] * move for term, move in zip(iterate.terms, moves, strict=True)]
    penalty, bend = mp.fdot(iterate.coefficients, change), mp.fdot(direction, change)

    def along(step: Mpf) -> Mpf:
        slopes = [iterate.slope(z + step * move) for z, move in zip(iterate.arguments, moves, strict=True)]
        return mp.fdot(weighted, slopes) + iterate.two_lam * (penalty + step * bend)

    return step_length(along, mp.one, mp.prec)
