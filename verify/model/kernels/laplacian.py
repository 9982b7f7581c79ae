"""The Laplacian kernel exp(−r/width), where r is the Euclidean distance."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any, TypeGuard

from flint import arb

from verify.model.kernel import exponential_gap, exponential_gap_along
from verify.model.keys import Spec, check_keys, positive
from verify.trusted.numbers.balls import ball
from verify.trusted.numbers.exact import exact_text
from verify.trusted.numbers.interval import Interval
from verify.trusted.problem.kernel import Kernel, Pairs
from verify.trusted.problem.points import Space


@dataclass(frozen=True)
class Laplacian(Kernel):
    name = "laplacian"
    has_root = is_gaussian_mixture = radial = True
    width: Fraction

    @classmethod
    def read(cls, spec: Spec, depth: int) -> Kernel:
        check_keys(spec, ["width"])
        return cls(positive(spec["width"], "width"))

    def spec(self) -> dict[str, Any]:
        return {"name": self.name, "width": exact_text(self.width)}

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


KERNEL = Laplacian
