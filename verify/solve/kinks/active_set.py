"""The dual of a loss in straight pieces, by an active-set method on Arb's midpoints. Nothing here is certified.

Dual variable v = kink·(number of terms) + term adds scales[v]·α to its term's weighted slope. Its scale is the weight
times the jump: the C of a support vector machine. Then 2λa = −gradient, and the dual's gradient is how far right of its
kink each term lies. A tiny ridge makes the dual strictly concave.

A free intercept would add the constraint Σa = 0. Instead the kernel gets a constant so large that b = b₀ + constant·Σa
has no penalty that counts, and the box stays the only constraint.
"""

from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from functools import partial

import numpy as np
from flint import arb, ctx
from scipy.linalg import cho_factor, cho_solve

from verify.solve.backends import Backend
from verify.solve.floats import FloatProblem
from verify.solve.kinks.guess import LEAST_PIVOT, Guess, independent, inner_products
from verify.solve.kinks.split import Split
from verify.solve.numbers import Balls, midpoints, solved, to_balls, to_float
from verify.solve.smooth import BallProblem
from verify.trusted.certificates.certificate import Proposal
from verify.trusted.numbers.balls import Indeterminate, ball, precision
from verify.trusted.problem.objective import Objective
from verify.work.progress import report

# A dual variable is freed only once those already free are this much nearer to their kinks.
_MARGIN = 10**8
_LEAST_GAIN = 100

# From free variables and a vector on them, to the solution of the system with their terms' inner products.
Solver = Callable[[list[int], Balls], Balls]


def solve_dual(objective: Objective, backend: Backend, radius: Fraction, start: Guess, held: arb | int = 0) -> "Dual":
    """A float64 factor is tried first, unless the free variables are given since it cannot serve."""
    # With a singular Gram matrix the ridge alone keeps the system invertible, and that costs as many digits again.
    with precision(2 * ctx.prec):
        dual, free = Dual(objective, backend, radius, start, held), start.free
        if free is None:
            floats = FloatProblem(objective, backend.floats + dual.lift if dual.lift else backend.floats)
            free = independent(floats, start.alphas)
            if dual.descend(_FloatFactor(floats), free, 100 + floats.size // 2):
                return dual
        # An inverse that has been updated too often is made afresh.
        for _ in range(3):
            if dual.descend(_Inverse(dual), free, 2000 + 50 * start.alphas.size):
                break
        return dual


class Dual:
    def __init__(self, objective: Objective, backend: Backend, radius: Fraction, start: Guess, held: arb | int) -> None:
        self.primal, self.backend, self.held = BallProblem(objective, None), backend, held
        self.split = split = Split.of(objective.profile)
        self.places, self.jumps, self.least_slope = split.balls()
        self.scales, self.alphas = np.outer(self.jumps, self.primal.weights).ravel(), to_balls(start.alphas.ravel())
        self.signs, self.tolerance = np.tile(self.primal.signs, len(self.jumps)), split.tolerance(objective, radius)
        self.ridge, self.start = (self.tolerance / 4).mid(), arb(float(np.nan_to_num(start.intercept)))
        self.constant = ball(objective.intercepts * (objective.kappa_squared + objective.lam) * 2**backend.bits).mid()
        # Linear systems get this part of the constant: with it, terms are independent wherever they are with b.
        self.lift = objective.intercepts * to_float(objective.kappa_squared)
        self.coefficients = self.values = self.primal.zeros()[: self.primal.size]

    def gradient(self) -> Balls:
        """It brings the coefficients, f's values and the intercept up to date."""
        primal, before = self.primal, self.coefficients
        slopes = self.jumps @ self.alphas.reshape(len(self.jumps), -1) + self.least_slope
        self.coefficients = midpoints(primal.gradient(slopes) / -primal.two_lam)
        self.values = self.values + self.backend.times(self.coefficients - before, midpoints(np.abs(before)).max())
        self.bias = (self.start + self.constant * (self.coefficients.sum() + self.held)).mid()
        arguments = primal.differences(self.values + self.bias) + primal.shifts
        self.last_gradient = midpoints((arguments - self.places).ravel() - self.alphas * self.ridge)
        return self.last_gradient

    def proposal(self) -> Proposal:
        gradient, alphas = (each.reshape(len(self.jumps), -1) for each in (self.last_gradient, self.alphas))
        return Proposal(self.coefficients, self.split.kink_slopes(gradient, alphas, self.tolerance))

    def descend(self, solve: Solver, free: list[int], most_pivots: int) -> bool:
        """Whether the KKT conditions came to hold within the tolerance. It keeps `free` up to date either way."""
        previous, pivots = arb.pos_inf(), 0
        with suppress(Indeterminate):
            while pivots <= most_pivots:
                report(f"{pivots} pivots, {len(free)} terms at a kink")
                gradient, before = self.gradient(), list(free)
                sizes = midpoints(np.abs(gradient))
                movable = np.where(gradient > 0, self.alphas < 1, self.alphas > 0)
                movable[free] = False
                worst, unsettled = int(np.where(movable, sizes, 0).argmax()), sizes[free].max(initial=arb(0))
                violated, settled = movable[worst] and sizes[worst] > self.tolerance, unsettled <= self.tolerance / 16
                if settled and not violated:
                    return True
                if violated and (settled or sizes[worst] > _MARGIN * unsettled):
                    free.append(worst)
                    pivots += 1
                elif not unsettled * _LEAST_GAIN < previous:
                    break
                self._step(solve, free, gradient[free])
                previous = unsettled if free == before else arb.pos_inf()
        return False

    def _step(self, solve: Solver, free: list[int], gradient: Balls) -> None:
        """To the optimum over the free variables. Each that meets 0 or 1 on the way is fixed there."""
        while free:
            moves = midpoints(self._newton(partial(solve, free), self.signs[free], gradient) / self.scales[free])
            if not moves.sum().is_finite():
                raise Indeterminate("a step is not finite")
            bounds = np.where(moves > 0, 1, 0)
            lengths = np.where(moves != 0, midpoints((bounds - self.alphas[free]) / moves), 1)
            blocking = int(lengths.argmin())
            length = min(lengths[blocking], 1)
            self.alphas[free] = midpoints(self.alphas[free] + moves * length)
            if not length < 1:
                return
            self.alphas[free.pop(blocking)] = arb(int(bounds[blocking]))
            gradient = np.delete(gradient, blocking) * (1 - length)

    def _newton(self, solve: Callable[[Balls], Balls], signs: np.ndarray, gradient: Balls) -> Balls:
        """The change of scales·α. The formula of Sherman and Morrison adds the constant that the system lacks."""
        if not self.lift:
            return solve(gradient) * self.primal.two_lam
        # What all terms owe to b may be huge, and would drown the rest in float64.
        common, rest = gradient[0] * int(signs[0]), self.constant - self.lift
        step, response = solve(midpoints(gradient - signs * common)), solve(to_balls(signs))
        share = (common - rest * (signs @ step)) / (1 + rest * (signs @ response))
        return (step + response * share) * self.primal.two_lam


class _FloatFactor:
    def __init__(self, floats: FloatProblem) -> None:
        self.floats, self.free = floats, list[int]()

    def __call__(self, free: list[int], right: Balls) -> Balls:
        if self.free != free:
            try:
                self.cholesky = cho_factor(inner_products(self.floats, free, free))
            except ValueError:  # LinAlgError is one
                raise Indeterminate("the free terms are dependent in float64") from None
            if self.cholesky[0].diagonal().min() ** 2 < LEAST_PIVOT * self.floats.gram.diagonal().max():
                raise Indeterminate("the free terms are nearly dependent in float64")
            self.free = list(free)
        # The gradient soon falls below the range of float64.
        scale = midpoints(np.abs(right)).max() + arb(2) ** (-2 * ctx.prec)
        return to_balls(cho_solve(self.cholesky, (right / scale).astype(np.float64), check_finite=False)) * scale.mid()


class _Inverse:
    """At full precision. It follows the free set by updates of rank one."""

    def __init__(self, dual: Dual) -> None:
        self.dual, self.free, self.inverse = dual, list[int](), np.empty((0, 0), object)

    def _system(self, rows: list[int], columns: list[int]) -> Balls:
        dual = self.dual
        matrix = inner_products(dual.primal, rows, columns, lambda *at: dual.backend.block(*at) + arb(dual.lift))
        i, j = np.nonzero(np.equal.outer(rows, columns))
        matrix[i, j] += dual.ridge * dual.primal.two_lam / dual.scales[rows][i]
        return matrix

    def _update(self, vector: Balls, divisor: arb) -> None:
        if not abs(divisor.mid()) > 0:
            raise Indeterminate("a pivot vanishes at this precision")
        self.inverse = midpoints(self.inverse + np.outer(vector, midpoints(vector / divisor.mid())))

    def __call__(self, free: list[int], right: Balls) -> Balls:
        if not self.free:
            self.inverse, self.free = solved(self._system(free, free), np.eye(len(free), dtype=int)), list(free)
        for at in np.flatnonzero(~np.isin(self.free, free))[::-1]:
            self._update(self.inverse[at], -self.inverse[at, at])
            self.inverse = np.delete(np.delete(self.inverse, at, 0), at, 1)
            del self.free[at]
        # Variables are only ever appended or removed, so both lists keep one order.
        for variable in free[len(self.free) :]:
            row = self._system([variable], [*self.free, variable])[0]
            along = np.append(midpoints(self.inverse @ row[:-1]) if self.free else [], arb(-1))
            self.inverse = np.pad(self.inverse, (0, 1))
            self._update(along, -(row @ along))
            self.free.append(variable)
        return midpoints(self.inverse @ right)
