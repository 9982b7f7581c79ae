"""The constant kernel. Added to another, it gives an intercept that is penalised."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from verify.model.kernels.gaussian import ONE
from verify.model.kernels.sum import Sum
from verify.model.keys import Spec, check_keys, positive
from verify.trusted.numbers.exact import exact_text
from verify.trusted.problem.kernel import Kernel, Pairs
from verify.trusted.problem.points import Points, Space


@dataclass(frozen=True)
class Constant(Kernel):
    name = "constant"
    is_gaussian_mixture = True
    value: Fraction

    @classmethod
    def read(cls, spec: Spec, depth: int) -> Kernel:
        check_keys(spec, (), ["value"])
        return cls(positive(spec.get("value", 1), "value"))

    def spec(self) -> dict[str, Any]:
        return {"name": self.name, "value": exact_text(self.value)}

    def formula(self, pairs: Pairs) -> Any:
        return ONE.formula(pairs) * pairs.number(self.value)

    def kappa_squared(self, space: Space) -> Fraction:
        return self.value

    def diagonal(self, points: Points) -> list[Fraction]:
        return [self.value] * len(points)

    def canonical(self, space: Space) -> Kernel:
        return Sum.of([(ONE, self.value)])


KERNEL = Constant
