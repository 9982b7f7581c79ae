"""Wendland's kernels φ(r/width), which are 0 from r = width on. None is a mixture of Gaussians.

For a dimension d and a smoothness k, φ is (1 − s)₊^(⌊d/2⌋ + k + 1) after k steps of φ ↦ ∫ t·φ(t) dt from s to 1, scaled
to φ(0) = 1. It has 2k derivatives, and is positive definite on ℝᵈ but not in every dimension.
"""

from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, partial
from typing import Annotated, Any

from flint import fmpq_poly

from verify.model.kernel import NamedKernel, Positive, power, whole
from verify.trusted import limits
from verify.trusted.errors import InputError
from verify.trusted.numbers.exact import exact
from verify.trusted.problem.kernel import Kernel, Pairs
from verify.trusted.problem.points import Space


@dataclass(frozen=True)
class Wendland(NamedKernel):
    name = "wendland"
    decaying = radial = True
    dimension: Annotated[int, partial(whole, 1, limits.WENDLAND_DIMENSION)]
    smoothness: Annotated[int, partial(whole, 0, limits.KERNEL_DEGREE)]
    width: Positive

    @property
    def _exponent(self) -> int:
        return self.dimension // 2 + 2 * self.smoothness + 1

    @cached_property
    def _coefficients(self) -> list[Fraction]:
        """Of the polynomial φ(s)/(1 − s)^exponent."""
        s = fmpq_poly([0, 1])
        phi = (1 - s) ** (self._exponent - self.smoothness)
        for _ in range(self.smoothness):
            primitive = (s * phi).integral()
            phi = primitive(1) - primitive
        return list(map(exact, (phi // (1 - s) ** self._exponent / phi(0)).coeffs()))

    def formula(self, pairs: Pairs) -> Any:
        s = pairs.distance(self.width**-2)
        factor = pairs.number(Fraction(0))
        for coefficient in reversed(self._coefficients):
            factor = s * factor + pairs.number(coefficient)
        return power(pairs.function("max", 1 - s, pairs.number(Fraction(0))), self._exponent) * factor

    def check(self, space: Space) -> None:
        if space.dimension > self.dimension:
            raise InputError(
                f"this Wendland function is positive definite up to dimension {self.dimension}, "
                f"but the data have {space.dimension} features; raise `dimension`"
            )

    def canonical(self, space: Space) -> Kernel:
        return replace(self, dimension=self.dimension | 1)

    def curved_parts(self) -> list[tuple[Fraction, Kernel]] | None:
        return [(Fraction(1), self)] if self.smoothness else None

    def curvature(self, space: Space, feature: int) -> Fraction:
        """−φ″(0): minus a second derivative of a positive definite function is one too, so it peaks at 0."""
        m, (_, linear, quadratic, *_) = self._exponent, [*self._coefficients, Fraction(0)]
        return (2 * m * linear - m * (m - 1) - 2 * quadratic) / self.width**2
