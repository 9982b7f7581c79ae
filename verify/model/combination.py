"""What sums and products of kernels share."""

from abc import abstractmethod
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from verify.model.kernel import check_parts, read_kernel
from verify.model.kernels.table import Table
from verify.model.keys import Spec, items
from verify.trusted.errors import InputError, located
from verify.trusted.numbers.balls import ball
from verify.trusted.problem.kernel import Kernel
from verify.trusted.problem.points import Points, Space


@dataclass(frozen=True)
class Combination(Kernel):
    """On ℝᵈ or a box, every kernel here has its largest diagonal value at the same points: the farthest corners."""

    children: tuple[Kernel, ...]

    @abstractmethod
    def combine(self, values: list[Any], number: Any) -> Any:
        """This kernel's value from those of its children. `number` makes a rational into one of their kind."""

    def formula(self, pairs: Any) -> Any:
        return self.combine([child.formula(pairs) for child in self.children], pairs.number)

    def kappa_squared(self, space: Space) -> Fraction:
        return Fraction(self.combine([child.kappa_squared(space) for child in self.children], Fraction))

    def why_unbounded(self, space: Space) -> str | None:
        return next(filter(None, (child.why_unbounded(space) for child in self.children)), None)

    def diagonal(self, points: Points) -> list[Fraction]:
        columns = (child.diagonal(points) for child in self.children)
        return [self.combine(list(values), Fraction) for values in zip(*columns, strict=True)]

    @property
    def caveats(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(caveat for child in self.children for caveat in child.caveats))

    @property
    def decaying(self) -> bool:
        return all(child.decaying for child in self.children)

    @property
    def is_gaussian_mixture(self) -> bool:
        return all(child.is_gaussian_mixture for child in self.children)

    @property
    def radial(self) -> bool:
        return all(child.radial for child in self.children)

    def check(self, space: Space) -> None:
        for child in self.children:
            child.check(space)

    def far_value(self, feature: int) -> Any:
        return self.combine([child.far_value(feature) for child in self.children], ball)

    def collapsed(self) -> Kernel:
        """Tables combine into a table, whose diagonal can peak anywhere."""
        matrices = [child.matrix for child in self.children if isinstance(child, Table)]
        if not matrices:
            return self
        if len(matrices) < len(self.children) or len(set(map(len, matrices))) > 1:
            raise InputError("children: a table combines only with tables of its own size")
        rows = (zip(*same_row, strict=True) for same_row in zip(*matrices, strict=True))
        return Table(tuple(tuple(self.combine(list(entries), Fraction) for entries in row) for row in rows))


def read_children(spec: Spec, depth: int) -> tuple[Kernel, ...]:
    check_parts(spec)
    children = []
    for i, child in enumerate(items(spec["children"], "children")):
        with located(f"children[{i}]"):
            children.append(read_kernel(child, depth + 1))
    return tuple(children)
