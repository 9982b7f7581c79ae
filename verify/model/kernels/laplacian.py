"""The Laplacian kernels exp(−r/width), where r is the Euclidean distance or the L1 distance."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any, TypeGuard

from flint import arb

from verify.model.kernel import NamedKernel, Positive, exponential_gap, exponential_gap_along
from verify.model.keys import Spec, check_keys, positive
from verify.trusted.errors import InputError
from verify.trusted.numbers.balls import ball
from verify.trusted.numbers.interval import Interval
from verify.trusted.problem.kernel import Kernel, Pairs
from verify.trusted.problem.points import Space


@dataclass(frozen=True)
class Laplacian(NamedKernel):
    name = "laplacian"
    has_root = is_gaussian_mixture = radial = True
    width: Positive

    def formula(self, pairs: Pairs) -> Any:
        return pairs.exp(-pairs.distance(self.width**-2))

    def times(self, other: Kernel, space: Space) -> Kernel | None:
        return type(self)(1 / (1 / self.width + 1 / other.width)) if self._is_like(other) else None

    def rescaling_to(self, other: Kernel, space: Space) -> list[Fraction] | None:
        return [(self.width / other.width) ** 2] * space.dimension if self._is_like(other) else None

    def distance_to(self, other: Kernel, space: Space) -> Interval | None:
        if not self._is_like(other):
            return None
        if space.box is None or self == other:
            return exponential_gap(self.width / other.width)
        slow, fast = sorted((1 / self.width, 1 / other.width))
        return exponential_gap_along([(slow, fast, self.diameter([high - low for low, high in space.box]))])

    def diameter(self, sides: list[Fraction]) -> arb:
        return ball(sum((side * side for side in sides), Fraction(0))).sqrt()

    def _is_like(self, other: Kernel) -> TypeGuard["Laplacian"]:
        return type(other) is type(self)


@dataclass(frozen=True)
class LaplacianL1(Laplacian):
    """scikit-learn's `laplacian_kernel`: a product of Laplacians, one for each feature."""

    name = "laplacian-l1"
    radial = False

    @classmethod
    def read(cls, spec: Spec) -> Kernel:
        check_keys(spec, (), ("width", "sklearn_gamma"))
        if ("width" in spec) == ("sklearn_gamma" in spec):
            raise InputError("the L1 Laplacian takes either `width` or `sklearn_gamma`, which is 1/width")
        if "width" in spec:
            return cls(positive(spec["width"], "width"))
        return cls(1 / positive(spec["sklearn_gamma"], "sklearn_gamma"))

    def formula(self, pairs: Pairs) -> Any:
        return pairs.exp(-pairs.manhattan(1 / self.width))

    def canonical(self, space: Space) -> Kernel:
        return Laplacian(self.width) if space.dimension == 1 else self

    def diameter(self, sides: list[Fraction]) -> arb:
        return ball(sum(sides, Fraction(0)))
