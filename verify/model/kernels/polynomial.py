"""Polynomials in the dot product x·x′. All but the constant ones are bounded on a box only."""

from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import Annotated, Any

from verify.model.kernel import NamedKernel, Positive, power, whole
from verify.model.kernels.combination import Sum
from verify.model.kernels.gaussian import ONE
from verify.model.keys import read_number
from verify.trusted import limits
from verify.trusted.errors import InputError
from verify.trusted.problem.kernel import Kernel, Pairs
from verify.trusted.problem.points import Points, Space


@dataclass(frozen=True)
class Constant(NamedKernel):
    """Added to another kernel, it gives an intercept that is penalised."""

    name = "constant"
    is_gaussian_mixture = True
    value: Positive = Fraction(1)

    def formula(self, pairs: Pairs) -> Any:
        return ONE.formula(pairs) * pairs.number(self.value)

    def diagonal(self, points: Points) -> list[Fraction]:
        return [self.value] * len(points)

    def canonical(self, space: Space) -> Kernel:
        return Sum.of([(ONE, self.value)])


@dataclass(frozen=True)
class Linear(NamedKernel):
    name = "linear"

    def formula(self, pairs: Pairs) -> Any:
        return pairs.dot()

    def why_unbounded(self, space: Space) -> str | None:
        return None if space.box else "it needs a bounded kernel, and this one is bounded only on a `box`"

    def diagonal(self, points: Points) -> list[Fraction]:
        unit = points.denominator
        return [Fraction(sum(x * x for x in point), unit * unit) for point in points.scaled(unit)]

    def curved_parts(self) -> list[tuple[Fraction, Kernel]]:
        return []


@dataclass(frozen=True)
class Polynomial(NamedKernel):
    """(scale·x·x′ + constant)^degree."""

    name = "polynomial"
    degree: Annotated[int, partial(whole, 0, limits.KERNEL_DEGREE)]
    scale: Positive = Fraction(1)
    constant: Annotated[Fraction, read_number] = Fraction(0)

    def __post_init__(self) -> None:
        if self.constant < 0:
            raise InputError("constant: with a negative one it is not positive semidefinite, so it is no kernel")

    def formula(self, pairs: Pairs) -> Any:
        base = pairs.dot() * pairs.number(self.scale) + pairs.number(self.constant)
        return power(base, self.degree) if self.degree else ONE.formula(pairs)

    def _of(self, dot: Fraction, degree: int) -> Fraction:
        return (self.scale * dot + self.constant) ** degree

    def why_unbounded(self, space: Space) -> str | None:
        return Linear().why_unbounded(space) if self.degree else None

    def diagonal(self, points: Points) -> list[Fraction]:
        return [self._of(dot, self.degree) for dot in Linear().diagonal(points)]

    def canonical(self, space: Space) -> Kernel:
        if self.degree < 2:
            return Sum.of([(Linear(), self.scale), (ONE, self.constant)]) if self.degree else ONE
        unit = self.constant or self.scale
        return Sum.of([(Polynomial(self.degree, self.scale / unit, self.constant / unit), unit**self.degree)])

    def curved_parts(self) -> list[tuple[Fraction, Kernel]]:
        return [(Fraction(1), self)] if self.degree > 1 else []

    def curvature(self, space: Space, feature: int) -> Fraction:
        assert space.box is not None
        slope = self.scale * max(map(abs, space.box[feature]))
        return self.degree * (self.degree - 1) * slope**2 * self._of(Linear().kappa_squared(space), self.degree - 2)
