"""What the solvers in the primal and in the dual share."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from verify.solve.batched.floats import FloatLoss, Stack
from verify.solve.numbers import Floats, to_float
from verify.trusted.neighbourhoods.batch import Batch
from verify.trusted.neighbourhoods.change import Part
from verify.trusted.neighbourhoods.inputs import Scaled
from verify.trusted.neighbourhoods.leaves import Leaves
from verify.trusted.numbers.float_bounds import Bounds, Indices


class Fit(NamedTuple):
    """Of one problem. `vectors` has a row for each output: its coefficients or dual variables, then its intercept."""

    part: Part
    scaled: Scaled
    vectors: Floats


class Solver(ABC):
    """A result depends on the problems and the starts that it is given, never on what was asked before."""

    def __init__(self, leaves: Leaves) -> None:
        self.leaves, self.neighbourhood, self.model = leaves, leaves.neighbourhood, leaves.neighbourhood.model
        self.kernels = leaves.kernels
        self.size, self.outputs = len(self.model.x), range(len(self.model.outputs))
        self.offset, profile = to_float(self.model.offset), self.model.loss.profile
        targets = [Bounds.of(own.y_by_class or own.y).size.max() for own in self.model.outputs]
        self.loss = FloatLoss(profile, float(max(*targets, *map(abs, profile.breaks), 0)) or 1.0)

    def stacks(self, parts: Sequence[Part], raised: int = 0) -> list[Stack]:
        """For each output. The costs are rounded down, so that a dual variable within them is feasible."""
        neighbourhood, batch, stacks = self.neighbourhood, Batch.of(self.neighbourhood, parts), []
        factors = np.array([to_float(neighbourhood.factor(part)[0]) for part in parts])[:, None]
        for output, unit in enumerate(neighbourhood.units):
            costs, signs, shifts = batch.terms(output, raised)
            each = np.maximum(costs.lower, 0) * factors * to_float(unit * neighbourhood.slopes.scale)
            totals = np.zeros(len(parts)) if self.model.intercept else None
            stacks.append(Stack(each, signs, shifts.middle + signs * self.offset, totals))
        return stacks

    @cached_property
    def fitted(self) -> Fit:
        return self.solve([Part()], [self.kernels.fitted], None)[0]

    @abstractmethod
    def solve(self, parts: Sequence[Part], inputs: Sequence[Scaled], starts: Sequence[Fit] | None) -> list[Fit]:
        """Of single problems."""

    @abstractmethod
    def values(self, fit: Fit, where: slice) -> Floats:
        """By output, at some of the rows and the points after them, without the offset."""

    @abstractmethod
    def duals(self, fit: Fit) -> Floats:
        """By output and row."""

    @abstractmethod
    def gains(self, fit: Fit, output: int, points: Indices) -> tuple[Floats, Floats]:
        """How far each point moves for a unit of each row's dual variable, to first order, and each row's leverage."""

    def predictions(self, fit: Fit) -> Floats:
        return self.values(fit, slice(self.size, None)) + self.offset * (not self.model.functionals)

    def curvatures(self, fit: Fit) -> Floats:
        """ψ″, by output and row."""
        pairs = zip(self.stacks([fit.part]), self.values(fit, slice(self.size)), strict=True)
        return np.vstack([stack.costs * self.loss.smooth(stack.signs * u + stack.shifts, 1) for stack, u in pairs])

    def slopes(self, fit: Fit, raised: int = 0) -> Floats:
        """−ψ′ by output and row, if each row's class were raised by so many."""
        pairs = zip(self.stacks([fit.part], raised), self.values(fit, slice(self.size)), strict=True)
        return np.vstack([-own.costs * own.signs * self.loss.slope(own.signs * u + own.shifts) for own, u in pairs])
