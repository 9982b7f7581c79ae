"""How far f = Σ aᵢK(·, xᵢ) lies from the minimizer f*.

Take any slope h for each term, and let G be the weighted sum of the gaps by which they miss being subgradients at the
terms' z. Let g = Σ rᵢK(·, xᵢ) be the objective's gradient with these slopes, and s its derivative in the intercept b.
Subgradients are monotone, so with ε = ‖f − f*‖

    2λε² ≤ ‖g‖·ε + G + |s|·|b − b*|.

Each end of the interval of optimal intercepts moves by no more than f's values do. So if b is within B of the midpoint
that is optimal for f, then |b − b*| ≤ B + κε, with κ² the largest K(x, x) of the rows.
"""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

from flint import arb_mat, ctx, fmpq

from verify.checker.maximum import middle_of_zeros
from verify.checker.numbers import ZERO, Interval, Number, Point, Unchecked, exact, sqrt, total, upper, within
from verify.checker.problem import NOWHERE, Problem

NEWTON_INPUTS = 1500
_STRIP_ENTRIES = NEWTON_INPUTS**2
_PENALTY_BITS = 64
Pins = dict[int, tuple[fmpq, Number]]  # for a term at a kink: the kink, and a slope that the loss has there


def read_pins(problem: Problem, stored: list[list[Any]]) -> Pins:
    pins = {}
    for term, kink, share in stored:
        end, left, right = problem.loss.kinks[kink]
        if not 0 <= exact(share) <= 1 or not 0 <= term < len(problem.terms):
            raise ValueError("a pin names no slope")
        pins[term] = end, left + exact(share) * (right - left)
    return pins


class Minimizer:
    """`radius` bounds ‖f − f*‖, and `intercept` holds the midpoint of the optimal intercepts."""

    def __init__(self, problem: Problem, coefficients: Sequence[Number], pins: Pins) -> None:
        self.problem, self.coefficients, self._pins = problem, coefficients, pins
        loss, inputs, self._values = problem.loss, problem.inputs, dict[Point, Number]()
        self.kappa = sqrt(max(upper(problem.kernel(x, x)) for x in inputs))
        self.fitted = self.proposal_at(inputs)
        middle = middle_of_zeros(self.risk_slope, fmpq(1, 2**ctx.prec)) if problem.intercept else Interval(ZERO, ZERO)
        b, self._gradient, gap = middle.low, [2 * problem.lam * a for a in coefficients] + [ZERO], ZERO
        self._z = self.arguments(self.fitted, b)
        for j, (term, z) in enumerate(zip(problem.terms, self._z, strict=True)):
            kink, slope = pins.get(j) or (None, loss.slope(z))
            if kink is not None:
                gap += term.weight * (loss.value(z) - loss.value(kink) - slope * (z - kink))
            self._gradient[term.plus] += term.weight * slope
            self._gradient[term.minus] -= term.weight * slope
        # Each term adds to the inputs what it takes from NOWHERE.
        imbalance = abs(self._gradient.pop()) * int(problem.intercept)
        linear = upper(self.kappa * (total(map(abs, self._gradient)) + imbalance))
        constant = max(upper(gap + imbalance * (middle.high - b)), ZERO)
        self.radius = upper((linear + sqrt(linear**2 + 8 * problem.lam * constant)) / (4 * problem.lam))
        self.own_intercept = b + within(middle.high - b)
        self.intercept = self.own_intercept + within(self.kappa * self.radius * int(problem.intercept))

    def _expansion(self, coefficients: Sequence[Number], points: Sequence[Point]) -> list[Number]:
        kernel, inputs = self.problem.kernel, self.problem.inputs
        column, step = arb_mat([[a] for a in coefficients]), max(1, _STRIP_ENTRIES // len(inputs))
        strips = (kernel.matrix(points[start : start + step], inputs) for start in range(0, len(points), step))
        return [value for strip in strips for value in (strip * column).entries()]

    def proposal_at(self, points: Sequence[Point]) -> list[Number]:
        new = [x for x in points if x not in self._values]
        self._values |= zip(new, self._expansion(self.coefficients, new), strict=True)
        return [self._values[x] for x in points]

    def at(self, points: Sequence[Point]) -> list[Number]:
        """Balls that hold f* + b*."""
        errors = (within(sqrt(self.problem.kernel(x, x)) * self.radius) + self.intercept for x in points)
        return [value + error for value, error in zip(self.proposal_at(points), errors, strict=True)]

    def norm_of(self, coefficients: Sequence[Number]) -> Number:
        values = self._expansion(coefficients, self.problem.inputs)
        return sqrt(total(a * value for a, value in zip(coefficients, values, strict=True)))

    @cached_property
    def risk(self) -> Number:
        """The shifted risk of f* + b*."""
        terms, value = self.problem.terms, self.problem.loss.value
        arguments = self.arguments(self.at(self.problem.inputs), ZERO)
        return total(term.weight * (value(z) - value(term.shift)) for term, z in zip(terms, arguments, strict=True))

    def arguments(self, values: list[Number], b: Number) -> list[Number]:
        u = [value + b for value in values] + [ZERO]
        return [term.shift + u[term.plus] - u[term.minus] for term in self.problem.terms]

    def slopes(self, values: list[Number], b: Number) -> list[Number]:
        """Of each term's loss in b, where the terms have one input each."""
        pairs = zip(self.problem.terms, self.arguments(values, b), strict=True)
        return [self.problem.loss.slope(z) * (1 if term.minus == NOWHERE else -1) for term, z in pairs]

    def risk_slope(self, b: fmpq) -> Interval:
        pairs = zip(self.problem.terms, self.slopes(self.fitted, b), strict=True)
        return Interval.around(total(term.weight * slope for term, slope in pairs))

    def sharpened(self) -> "Minimizer":
        """One step of Newton's method, which is certified like any other coefficients and kept only if it is better.

        A file's enclosures are as narrow as its writer's bounds allowed. The step makes ours far narrower, so that
        they fit inside whichever bounds those were. A pinned term counts as very sharply curved at its kink.
        """
        problem, size = self.problem, len(self.coefficients)
        if size > NEWTON_INPUTS or not self.radius:
            return self
        steep, small = problem.lam * 2**_PENALTY_BITS / self.kappa**2, fmpq(1, 2**_PENALTY_BITS)
        hessian, gradient, slope = arb_mat(size + 1, size + 1), [*self._gradient, ZERO], problem.loss.slope
        for j, ((weight, _, plus, minus), z) in enumerate(zip(problem.terms, self._z, strict=True)):
            curvature = steep if j in self._pins else weight * (slope(z + small) - slope(z)) / small
            for row, sign in ((plus % (size + 1), 1), (minus % (size + 1), -1)):
                gradient[row] += sign * steep * (z - self._pins[j][0]) if j in self._pins else 0
                hessian[row, plus % (size + 1)] += sign * curvature
                hessian[row, minus % (size + 1)] -= sign * curvature
        # The last unknown is the step in b, and the last equation makes the coefficients sum to 0.
        free, gram = int(problem.intercept), problem.kernel.matrix(problem.inputs, problem.inputs).tolist()
        to_values = arb_mat([[*row, free] for row in gram] + [[0] * (size + 1)]).mid()
        gradient[size] = free * total(self.coefficients)
        with ctx.workprec(4 * _PENALTY_BITS):
            system = hessian.mid() * to_values
            for i in range(size):
                system[i, i] += 2 * problem.lam
                system[size, i] = free
            system[size, size] = -small * small / self.kappa**2
            step = system.solve(-arb_mat([[entry] for entry in gradient]), nonstop=True, algorithm="approx").mid()
        with suppress(Unchecked):
            moves, pins = (to_values * step).entries(), {}
            for j, (kink, old) in self._pins.items():
                weight, _, plus, minus = problem.terms[j]
                new = upper(old + (steep / weight * (self._z[j] - kink + moves[plus] - moves[minus])).mid())
                pins[j] = next(
                    (kink, min(max(left, new), right)) for end, left, right in problem.loss.kinks if end == kink
                )
            stepped = Minimizer(problem, [a + upper(step[i, 0]) for i, a in enumerate(self.coefficients)], pins)
            return stepped if stepped.radius < self.radius else self
        return self

    def distance_of(self, stored: "Minimizer") -> Interval:
        """From f* to the function that this one was sharpened from."""
        moved = self.norm_of([a - b for a, b in zip(self.coefficients, stored.coefficients, strict=True)])
        return Interval(Interval.around(moved).low - self.radius, min(upper(moved) + self.radius, stored.radius))
