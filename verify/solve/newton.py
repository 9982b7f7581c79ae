"""Newton's method for Σ terms + λ‖f‖², on arrays of any arithmetic.

The unknowns are the coefficients a, and the residual is r = 2λa + gradient. A free intercept is one more unknown b,
with the residual 2λΣa. It borders the linear system by a row and a column.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from statistics import median_low
from typing import Any

import numpy as np

from verify.trusted.numbers.balls import rational
from verify.trusted.problem.objective import NOWHERE, Objective

Array = Any
Function = Callable[[Array], Array]


def centred(objective: Objective) -> Objective:
    """An objective with the same f, and an intercept that is small enough for float64 to see f beside it."""
    if not objective.intercepts:
        return objective
    middle = median_low(term.sign * term.shift for term in objective.terms)
    terms = (term._replace(shift=term.shift - term.sign * middle) for term in objective.terms)
    return replace(objective, terms=tuple(terms)) if middle else objective


class Newton(ABC):
    slope: Function
    curvature: Function
    held: Any = 0  # the sum of any coefficients outside the problem, which a free intercept must balance too
    halvings = 60

    def __init__(self, objective: Objective, gram: Any) -> None:
        weights, plus, minus, shifts = zip(*objective.terms, strict=True)
        self.gram, self.size, self.intercepts = gram, len(objective.points), objective.intercepts
        self.weights, self.shifts = self.numbers(weights), self.numbers(shifts)
        self.zero, self.two_lam = self.numbers([rational(Fraction(0)), rational(2 * objective.lam)])
        self.plus, self.minus = (np.array(column) % (self.size + 1) for column in (plus, minus))
        self.pointwise = NOWHERE in (plus[0], minus[0])
        # Of a pointwise term: its input, and whether its argument rises or falls with f there.
        self.point, self.signs = np.minimum(self.plus, self.minus), np.where(self.minus == self.size, 1, -1)

    @abstractmethod
    def numbers(self, rationals: Any) -> Array: ...

    @abstractmethod
    def factor(self, curvatures: Array, accuracy: float = 0) -> Function:
        """r ↦ (2λI + HK)⁻¹r, where H is the Hessian of the terms. It may leave a share `accuracy` of ‖r‖₁."""

    def plain(self, values: Array) -> Array:
        """In a form that can be compared."""
        return values

    def zeros(self) -> Array:
        return np.full(self.size + self.intercepts, self.zero)

    def constant(self, unknowns: Array) -> Any:
        """What is added to every value of f."""
        return sum(unknowns[self.size :], self.zero)

    def values(self, unknowns: Array) -> Array:
        return self.gram @ unknowns[: self.size] + self.constant(unknowns)

    def differences(self, values: Array) -> Array:
        padded = np.append(values, self.zero)
        return padded[self.plus] - padded[self.minus]

    def arguments(self, unknowns: Array) -> Array:
        return self.differences(self.values(unknowns)) + self.shifts

    def gradient(self, slopes: Array, sign: np.ufunc = np.subtract) -> Array:
        shares, sums = self.weights * slopes, np.full(self.size + 1, self.zero)
        np.add.at(sums, self.plus, shares)
        sign.at(sums, self.minus, shares)
        return sums[:NOWHERE]

    def diagonal(self, curvatures: Array) -> Array:
        return np.maximum(self.plain(self.gradient(curvatures, np.add)), self.zero)

    def hessian(self, curvatures: Array) -> Array:
        links = np.full((self.size + 1,) * 2, self.zero)
        np.add.at(links, (self.plus, self.minus), self.weights * curvatures)
        links = links[:NOWHERE, :NOWHERE]
        return np.diag(self.diagonal(curvatures)) - links - links.T

    def residual(self, unknowns: Array, slopes: Array) -> Array:
        own = unknowns[: self.size]
        balance = [(own.sum() + self.held) * self.two_lam for _ in range(self.intercepts)]
        return np.append(own * self.two_lam + self.gradient(slopes), balance)

    def solver(self, curvatures: Array, accuracy: float = 0, damping: Any = 0) -> Function:
        """From a residual to its Newton step. `damping` raises the curvature in b, and that with f refitted alike."""
        solve = self.factor(curvatures, accuracy)
        if not self.intercepts:
            return solve
        diagonal = self.diagonal(curvatures)
        alone = self.plain(diagonal.sum())
        response = solve(diagonal) if alone > 0 else diagonal
        refitted = max(self.plain(self.two_lam * response.sum()), self.zero)
        curvature = self.plain(refitted / alone * (alone + damping) if alone > 0 else self.zero + damping)

        def bordered(residual: Array) -> Array:
            step = solve(residual[:-1])
            change = (self.two_lam * step.sum() - residual[-1]) / curvature if curvature > 0 else self.zero
            return np.append(step - response * change, change)

        return bordered

    def iterates(self, unknowns: Array, slope: Function, curvature: Function) -> Iterator[tuple[Array, Any, Any]]:
        """Damped Newton for a loss with this slope and curvature: the unknowns, ‖r‖₁, and the size of its terms."""
        while True:
            slopes = slope(arguments := self.arguments(unknowns))
            residual = self.plain(self.residual(unknowns, slopes))
            size, scale = self.plain(np.abs(residual).sum()), self.plain(self.weights @ np.abs(slopes))
            yield unknowns, size, scale
            # The loss may be straight at every row. Then b goes as far as any row is from 0, for the search to cut.
            reach = 1 + np.abs(self.plain(arguments)).max()
            damping = self.intercepts and abs(residual[:-1].sum() - residual[-1]) / reach
            # As much as keeps the method quadratic, and no more than float64 can use.
            accuracy = min(1e-3, max(float(size / scale) / 10, 1e-16 * float(scale / size)))
            step = self.solver(curvature(arguments), accuracy, damping)(residual)
            unknowns = self._moved(unknowns, self.plain(-step), arguments, slope)

    def _moved(self, unknowns: Array, direction: Array, arguments: Array, slope: Function) -> Array:
        change = self.gram @ direction[: self.size]
        moves = self.differences(change + self.constant(direction))
        weighted = self.weights * moves
        penalty = unknowns[: self.size] @ change
        quadratic = direction[: self.size] @ change

        def along(step: Any) -> Any:
            return self.plain(weighted @ slope(arguments + moves * step) + self.two_lam * (penalty + step * quadratic))

        return self.plain(unknowns + direction * step_length(along, self.zero + 1, self.halvings))


def step_length(slope: Callable[[Any], Any], one: Any, halvings: int) -> Any:
    """A step in (0, 1] near the zero of a rising slope. Values of the objective would cancel long before its slopes."""
    start, end = slope(0 * one), slope(one)
    # Rounding, or a direction along which f does not change, can hide the descent: then trust Newton.
    if not start < 0 or end <= -start / 1000:
        return one
    low, high, at_low, at_high = 0 * one, one, start, end
    for attempt in range(2 * halvings):
        # Secant steps are exact on a straight piece; halving in between guarantees progress.
        step = (low + high) / 2 if attempt % 2 else low - at_low * (high - low) / (at_high - at_low)
        value = slope(step)
        if abs(value) <= -start / 10**6:
            return step
        if value < 0:
            low, at_low = step, value
        else:
            high, at_high = step, value
    return high
