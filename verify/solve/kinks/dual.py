"""The dual problem: f as a function of the dual variables, on Arb's midpoints. Nothing here is certified."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any, Self

import numpy as np
from flint import arb, arb_mat

from verify.solve.backends import Backend
from verify.solve.dense import column, hessian, identity, solve_approximately
from verify.solve.kinks.split import Split
from verify.solve.numbers import Floats, context, from_ball, mpmath_function, to_ball
from verify.trusted.certificates.certificate import KinkSlope
from verify.trusted.numbers.balls import ball, lower, rational, total
from verify.trusted.problem.objective import NOWHERE, Objective

Balls = Any  # a NumPy array of arb
Solver = Callable[[list[arb]], list[arb]]


def _array(balls: Any) -> Balls:
    return np.array([arb(value).mid() for value in balls], dtype=object)


class Dual:
    """Dual variable v = kink·(number of terms) + term adds scales[v]·alphas[v] to its term's weighted subgradient.

    Here scales[v] is the weight times the jump, the C of a support vector machine. `subgradient` is that of the risk by
    f's values: `base`, from ψ, and these. With ψ modelled as quadratic around `centre`, (2λ + HK)·a = −subgradient.
    """

    intercept = arb(0)
    found: tuple[list[arb], list[KinkSlope]]  # once `finished`
    lift = 0.0  # what the Newton steps add to the kernel

    def __init__(
        self,
        objective: Objective,
        split: Split,
        backend: Backend,
        alphas: Floats,
        tolerance: Fraction,
        centre: list[arb],
    ) -> None:
        self.objective, self.split, self.backend, self.centre = objective, split, backend, centre
        terms = objective.terms
        self.plus, self.minus = (np.tile([term[side] for term in terms], len(split.kinks)) for side in (1, 2))
        self.scales = _array(jump * term.weight for jump in split.jump_balls() for term in terms)
        self.from_kinks = _array(term.shift - at for at in map(rational, split.places) for term in terms)
        self.alphas = _array(alphas.ravel().tolist())
        self.tolerance = ball(tolerance).mid()
        self.ridge = (self.tolerance / 4).mid()
        self.hessian: arb_mat | None = None
        self.to_coefficients: arb_mat | None = None
        self.response: arb_mat | None = None  # minus f's values, for each unit of subgradient
        self._columns: dict[int, list[arb]] = {}
        self._multiplied: tuple[arb_mat, arb_mat] | None = None  # the last coefficients, and K times them
        self._sum_subgradient()

    @property
    def two_lam(self) -> arb:
        return ball(2 * self.objective.lam)

    def _sum_subgradient(self) -> None:
        slopes = map(self.split.smooth.slope_enclosure(), self.objective.arguments(self.centre))
        base = column(self.objective.gradient(list(slopes)))
        self.base = base if self.hessian is None else base - self.hessian * column(self.centre)
        self.subgradient = [*self.base.entries(), arb(0)]
        for variable, alpha in enumerate(self.alphas):
            self._add_to_subgradient(variable, alpha)

    def _add_to_subgradient(self, variable: int, change: arb) -> None:
        scaled = self.scales[variable] * change
        self.subgradient[self.plus[variable]] += scaled
        self.subgradient[self.minus[variable]] -= scaled

    def set_alpha(self, variable: int, alpha: arb) -> None:
        self._add_to_subgradient(variable, alpha - self.alphas[variable])
        self.alphas[variable] = alpha

    def use_dense_model(self) -> None:
        """Hold the whole response as one matrix, with the curvature of ψ at the centre."""
        gram, two_lam, smooth = self.backend.midpoints(), self.two_lam, self.split.smooth
        if self.split.curved:
            mp, unit = context(64), identity(gram.nrows())
            curvature = mpmath_function(mp, smooth.breaks, smooth.curvatures)
            curvatures = [to_ball(curvature(from_ball(mp, z))) for z in self.objective.arguments(self.centre)]
            self.hessian = hessian(self.objective, curvatures)
            self.to_coefficients = solve_approximately(self.hessian * gram + unit * two_lam, unit)
        self.response = (gram / two_lam if self.to_coefficients is None else gram * self.to_coefficients).mid()
        self._sum_subgradient()

    def recentre(self) -> arb:
        """Move the model of ψ to the present f. Returns the size of the residual that the old model left."""
        before, self.centre = self.base, self._values()
        self._sum_subgradient()
        return total(map(abs, (self.base - before).entries())).mid()

    def _coefficients(self) -> list[arb]:
        subgradient = column(self.subgradient[:NOWHERE])
        scaled = subgradient / self.two_lam if self.to_coefficients is None else self.to_coefficients * subgradient
        return (-scaled).mid().entries()

    def _values(self) -> list[arb]:
        if self.response is not None:
            return (-(self.response * column(self.subgradient[:NOWHERE]))).mid().entries()
        coefficients, before = column(self._coefficients()), self._multiplied
        if before is None:
            values = column(self.backend.change(coefficients.entries(), arb(0)))
        else:
            change, largest = (coefficients - before[0]).mid().entries(), max(map(abs, before[0].entries()))
            values = (before[1] + column(self.backend.change(change, largest))).mid()
        self._multiplied = coefficients, values
        return values.entries()

    def gradient(self) -> Balls:
        """Of the dual objective by scales·alphas: how far right of its kink each term lies, less the ridge."""
        padded = np.array([*self._values(), arb(0)], dtype=object)
        return padded[self.plus] - padded[self.minus] + self.from_kinks - self.alphas * self.ridge

    def _column(self, point: int) -> list[arb]:
        """Of `response`, for a loss in straight pieces."""
        if point not in self._columns:
            self._columns[point] = (column(self.backend.column(point)) / self.two_lam).mid().entries()
        return self._columns[point]

    def hessian_row(self, variable: int, others: list[int]) -> list[arb]:
        """The row of `variable` in minus the dual's Hessian, at the columns `others`."""
        response = self.response

        def entry(i: int, j: int) -> arb:
            return 0 if NOWHERE in (i, j) else self._column(j)[i] if response is None else response[i, j]

        plus, minus = int(self.plus[variable]), int(self.minus[variable])
        sides = zip(others, self.plus[others].tolist(), self.minus[others].tolist(), strict=True)
        own = self.ridge / self.scales[variable]
        return [
            entry(i, plus) - entry(i, minus) - entry(j, plus) + entry(j, minus) + own * (v == variable)
            for v, i, j in sides
        ]

    @property
    def feasible(self) -> bool:
        """The box constraints always hold, and here there are no others."""
        return True

    def toward_feasible(self, gradient: Balls) -> list[int]:
        """With no free variable, take a step toward the other constraints, or name a variable to free for it."""
        return []

    def newton_step(
        self, solve: Solver, free: list[int], gradient: list[arb]
    ) -> tuple[list[arb], Callable[[arb], None]]:
        """The change of scales·alphas, and what to call with the share of it that is taken."""
        return solve(gradient), lambda _: None

    def finished(self) -> Self:
        self._sum_subgradient()
        pins: dict[int, KinkSlope] = {}
        for variable in np.flatnonzero(np.abs(self.gradient()) < 4 * self.tolerance).tolist():
            kink, term = divmod(variable, len(self.objective.terms))
            alpha = min(max(lower(self.alphas[variable]), Fraction(0)), Fraction(1))
            # Of two kinks that nearly coincide, the pin goes to the last whose α is not 0.
            if alpha or term not in pins:
                pins[term] = KinkSlope(term, self.split.kinks[kink], alpha)
        self.found = self._coefficients(), sorted(pins.values())
        return self
