"""The Matérn kernels of order 3/2 and 5/2, whose spaces are Sobolev spaces."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from verify.model.kernel import NamedKernel, Positive
from verify.trusted.errors import InputError
from verify.trusted.problem.kernel import Kernel, Pairs
from verify.trusted.problem.points import Space


@dataclass(frozen=True)
class Matern(NamedKernel):
    name = "matern"
    is_gaussian_mixture = radial = True
    # −log K is a Bernstein function of s²: its slope is 1/(2 + 2s), or 1/(6 + 2s²/(1 + s)).
    has_root = True
    nu: Positive
    width: Positive

    def __post_init__(self) -> None:
        if 2 * self.nu not in (3, 5):
            raise InputError("nu: give 3/2 or 5/2 (1/2 is the kernel `laplacian`, and the limit is `gaussian`)")

    def formula(self, pairs: Pairs) -> Any:
        s = pairs.distance(2 * self.nu / self.width**2)
        return (1 + s if 2 * self.nu == 3 else 1 + s + s * s / 3) * pairs.exp(-s)

    def rescaling_to(self, other: Kernel, space: Space) -> list[Fraction] | None:
        if not isinstance(other, Matern) or other.nu != self.nu:
            return None
        return [(self.width / other.width) ** 2] * space.dimension
