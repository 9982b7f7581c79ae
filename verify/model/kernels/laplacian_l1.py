"""exp(−‖x − x′‖₁/width), scikit-learn's `laplacian_kernel`: a product of Laplacians, one for each feature."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from verify.model.kernel import exponential_gap, exponential_gap_along
from verify.model.kernels.laplacian import Laplacian
from verify.model.keys import Spec, check_keys, positive
from verify.trusted.errors import InputError
from verify.trusted.numbers.balls import ball
from verify.trusted.numbers.exact import exact_text
from verify.trusted.numbers.interval import Interval
from verify.trusted.problem.kernel import Kernel, Pairs
from verify.trusted.problem.points import Space


@dataclass(frozen=True)
class LaplacianL1(Kernel):
    name = "laplacian-l1"
    width: Fraction

    @classmethod
    def read(cls, spec: Spec, depth: int) -> Kernel:
        check_keys(spec, (), ("width", "sklearn_gamma"))
        if ("width" in spec) == ("sklearn_gamma" in spec):
            raise InputError("the L1 Laplacian takes either `width` or `sklearn_gamma`, which is 1/width")
        if "width" in spec:
            return cls(positive(spec["width"], "width"))
        return cls(1 / positive(spec["sklearn_gamma"], "sklearn_gamma"))

    def spec(self) -> dict[str, Any]:
        return {"name": self.name, "width": exact_text(self.width)}

    def formula(self, pairs: Pairs) -> Any:
        return pairs.exp(-pairs.manhattan(1 / self.width))

    @property
    def has_root(self) -> bool:
        return True

    @property
    def is_gaussian_mixture(self) -> bool:
        return True

    def canonical(self, space: Space) -> Kernel:
        return Laplacian(self.width) if space.dimension == 1 else self

    def times(self, other: Kernel, space: Space) -> Kernel | None:
        return LaplacianL1(1 / (1 / self.width + 1 / other.width)) if isinstance(other, LaplacianL1) else None

    def rescaling_to(self, other: Kernel, space: Space) -> list[Fraction] | None:
        return [(self.width / other.width) ** 2] * space.dimension if isinstance(other, LaplacianL1) else None

    def distance_to(self, other: Kernel, space: Space) -> Interval | None:
        if not isinstance(other, LaplacianL1):
            return None
        if space.box is None or self == other:
            return exponential_gap(self.width / other.width)
        slow, fast = sorted((1 / self.width, 1 / other.width))
        return exponential_gap_along([(slow, fast, ball(sum((high - low for low, high in space.box), Fraction(0))))])


KERNEL = LaplacianL1
