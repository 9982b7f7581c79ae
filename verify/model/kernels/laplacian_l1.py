"""exp(−‖x − x′‖₁/width), scikit-learn's `laplacian_kernel`: a product of Laplacians, one for each feature."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from flint import arb

from verify.model.kernels.laplacian import Laplacian
from verify.model.keys import Spec, check_keys, positive
from verify.trusted.errors import InputError
from verify.trusted.numbers.balls import ball
from verify.trusted.problem.kernel import Kernel, Pairs
from verify.trusted.problem.points import Space


@dataclass(frozen=True)
class LaplacianL1(Laplacian):
    name = "laplacian-l1"
    radial = False

    @classmethod
    def read(cls, spec: Spec, depth: int) -> Kernel:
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


KERNEL = LaplacianL1
