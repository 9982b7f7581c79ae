"""How far e = Σ a_i K(·, x_i), over one or two kernels, can rise inside a cell above its values at the corners.

e differs from its multilinear interpolant by at most the sum, over the features, of the error of linear
interpolation along that feature. Let the kernel be a mixture of Gaussians exp(−Σ s_k u_k), u_k = (x_k − x′_k)²,
so a bound for each Gaussian that is a combination of its values carries over to the kernel, written k(u) here.
For a side h along feature k, with v = s_k·h²/16:

1. By the norm. The error is at most ‖e‖·(∫ min(2, ω²h²/8)² over the spectrum)^½, and that integral is at most
   min(4, 48v²) ≤ 64(1 − e⁻ᵛ)².
2. Of one centre, anywhere. The error is at most min(1, 4v) ≤ 4.6(1 − e⁻ᵛ).
3. Of one centre, at squared gaps g from the cell. With Z = Σ s·u the second derivative is at most
   2s_k·max(1, 2Z − 1)·e^(−Z) ≤ 2.3·s_k·e^(−Z/2), and s_k·w ≤ e^(s_k·w) − 1. So with w = h²/64 the error is at most
   18.4·(k(3g/8 − w) − k(3g/8)), where w is taken from u_k alone.
4. If K₂ is K₁ with each u_k times q_k, and Λ = max |ln q_k| ≤ 1/4, then 2 and 3 hold for K₁ − K₂ with a factor 8Λ:
   differentiate along q^τ, and use (max(1, 4Z − 1) + max(1, 2Z − 1)·Z)·e^(−Z/2) ≤ 6 and e^(−Λ)/2 ≥ 3/8.

None of this holds for a kernel that is no such mixture. There the error of one centre is at most h²/8 times the
kernel's `curvature`, and 0 where a decaying kernel has already reached 0.
"""

from collections.abc import Sequence
from fractions import Fraction
from functools import reduce
from operator import add
from typing import Any

import numpy as np
from flint import arb

from verify.trusted.numbers.balls import ball, root
from verify.trusted.problem.kernel import Kernel, Pairs, per_feature
from verify.trusted.problem.pairs import on_balls
from verify.trusted.problem.points import Space

Expansion = tuple[Kernel, Sequence[arb]]


class GapPairs(Pairs):
    """Pairs given by their squared difference in each feature (balls, or arrays of balls) and their dot product."""

    def __init__(self, squared: Sequence[Any], dot: Any = None) -> None:
        self.squared, self.dot_product = squared, dot

    def number(self, value: Fraction) -> Any:
        return ball(value)

    def squares(self, rates: Sequence[Fraction]) -> Any:
        if len(rates) == 1:
            return reduce(add, self.squared) * ball(rates[0])
        weighted = zip(self.squared, per_feature(rates, len(self.squared)), strict=True)
        return reduce(add, [squared * ball(rate) for squared, rate in weighted])

    def manhattan(self, rate: Fraction) -> Any:
        return reduce(add, map(self.sqrt, self.squared)) * ball(rate)

    def function(self, name: str, *values: Any) -> Any:
        return on_balls(name, *values)

    def dot(self) -> Any:
        return self.dot_product


class RangePairs(GapPairs):
    """As GapPairs, for wide balls: a squared distance is never negative, though its ball may reach below 0."""

    def sqrt(self, value: Any) -> Any:
        return np.frompyfunc(root, 1, 1)(value)

    def exp(self, value: Any) -> Any:
        return np.frompyfunc(_decay, 1, 1)(value)


def _decay(exponent: arb) -> arb:
    """exp of a number that is known to be at most 0. Unchecked, nested kernels make towers of the ball's excess."""
    if not exponent.is_finite():
        return arb(0).union(arb(1))
    return exponent.lower().exp().union(min(exponent.upper(), arb(0)).exp())


def along(kernel: Kernel, space: Space, feature: int, squared: arb) -> arb:
    """k(u), where u is `squared` in one feature and 0 in the others."""
    return kernel.formula(GapPairs([squared if k == feature else arb(0) for k in range(space.dimension)]))


def error_by_norm(kernel: Kernel, norm: arb, space: Space, feature: int, side: arb) -> arb:
    u = side * side / 16
    at_zero, at_u, at_twice = (along(kernel, space, feature, multiple * u) for multiple in range(3))
    return 8 * norm * root(at_zero - 2 * at_u + at_twice)


def error_of_any_centre(kernel: Kernel, space: Space, feature: int, side: arb) -> arb:
    if not kernel.is_gaussian_mixture:
        return ball(kernel.curvature(space, feature)) * side * side / 8
    return (ball(kernel.kappa_squared(space)) - along(kernel, space, feature, side * side / 16)) * 23 / 5


def errors_of_each_centre(kernel: Kernel, gaps: Sequence[Any], sides: Sequence[arb]) -> list[Any]:
    """For each feature an array over the centres. It is NaN where the step back leaves the kernel's domain."""
    if not kernel.is_gaussian_mixture:
        nearest = kernel.formula(GapPairs(gaps)) if kernel.decaying else [arb(1)] * len(gaps[0])
        return [[arb(0) if value.is_zero() else arb.nan() for value in nearest]] * len(sides)
    base = [gap * arb(0.375) for gap in gaps]
    at_base, factor = kernel.formula(GapPairs(base)), arb(92) / 5
    stepped = (
        [u - side * side / 64 if k == feature else u for k, u in enumerate(base)] for feature, side in enumerate(sides)
    )
    return [(kernel.formula(GapPairs(back)) - at_base) * factor for back in stepped]


def curved_weights(expansions: Sequence[Expansion], space: Space) -> list[tuple[Kernel, list[arb]]] | None:
    """Curved parts, and a weight for each centre, by which bounds 2 and 3 add up to the error of e."""
    weights = [(kernel, [abs(a) for a in coefficients]) for kernel, coefficients in expansions]
    if len(expansions) == 2:
        (first, ours), (second, theirs) = expansions
        ratios = first.rescaling_to(second, space)
        stretch = reduce(arb.max, [abs(ball(q).log()) for q in ratios]) if ratios else None
        if stretch is not None and 4 * stretch <= 1:
            weights = [(first, [abs(a + b) + 8 * stretch * abs(b) for a, b in zip(ours, theirs, strict=True)])]
    curved = []
    for kernel, sizes in weights:
        parts = kernel.curved_parts()
        if parts is None:
            return None
        curved += [(part, [ball(weight) * size for size in sizes]) for weight, part in parts]
    return curved
