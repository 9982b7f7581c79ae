"""The one form that every problem takes, pointwise or pairwise, for solvers and certificates alike."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from flint import arb, fmpq

from verify.trusted.numbers.balls import ball, total
from verify.trusted.problem.kernel import Kernel
from verify.trusted.problem.points import Points, Space
from verify.trusted.problem.profile import Profile

# The index that stands for no input: vectors of values get a 0 appended.
NOWHERE = -1


class Term(NamedTuple):
    """weight·φ(z) with z = f(points[plus]) − f(points[minus]) + shift, and weight > 0."""

    weight: fmpq
    plus: int
    minus: int
    shift: fmpq

    @property
    def sign(self) -> int:
        """How z moves if a constant is added to f."""
        return (self.minus == NOWHERE) - (self.plus == NOWHERE)


@dataclass(frozen=True, eq=False)
class Objective:
    """Σ terms + λ‖f‖², to be minimized over the kernel's Hilbert space. The points are distinct.

    `intercepts` counts the unknowns beside f. If it is 1, the terms see f + b, and the minimum is over b too.
    """

    profile: Profile
    terms: tuple[Term, ...]
    lam: Fraction
    kernel: Kernel
    points: Points
    space: Space
    intercepts: int = 0

    @cached_property
    def kappa_squared(self) -> Fraction:
        """Positive, and at least K(x, x) at `points`. It is the κ² of the whole space only if the kernel is bounded."""
        if self.kernel.why_unbounded(self.space):
            return max(self.kernel.diagonal(self.points)) or Fraction(1)
        return self.kernel.kappa_squared(self.space)

    def kappas_at(self, points: Points) -> list[arb]:
        """|g(x)| is at most this times ‖g‖, at each of any points."""
        return [ball(max(bound, self.kappa_squared)).sqrt() for bound in self.kernel.diagonal(points)]

    def arguments(self, values: Sequence[arb]) -> list[arb]:
        """The z of each term, where f has these values at the points."""
        padded = [*values, arb(0)]
        return [padded[plus] - padded[minus] + shift for _, plus, minus, shift in self.terms]

    def gradient(self, slopes: Sequence[arb]) -> list[arb]:
        """The derivative of Σ terms by f's value at each point, where φ has these slopes."""
        sums = [arb(0)] * (len(self.points) + 1)
        for (weight, plus, minus, _), slope in zip(self.terms, slopes, strict=True):
            share = slope * weight
            sums[plus] += share
            sums[minus] -= share
        return sums[:NOWHERE]

    def shifted_risk(self, values: Sequence[arb]) -> arb:
        """Σ terms at f, less the same at f = 0."""
        phi = self.profile.value_enclosure()
        pairs = zip(self.terms, self.arguments(values), strict=True)
        return total((phi(argument) - phi(arb(term.shift))) * term.weight for term, argument in pairs)
