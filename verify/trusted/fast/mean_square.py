"""δ₂ of two Gaussians: Σ p p′ (K₁ − K₂)² = pᵀK₁²p − 2pᵀK₁K₂p + pᵀK₂²p, and each product is a Gaussian again."""

from collections.abc import Sequence
from fractions import Fraction

from flint import arb, ctx

from verify.trusted.fast.products import LimbGram, limbs_serve
from verify.trusted.numbers.balls import ball, precision, total
from verify.trusted.numbers.interval import Interval
from verify.trusted.problem.kernel import Kernel, gaussian_rates
from verify.trusted.problem.points import Points, Space

_SPARE_BITS = 24


def root_mean_square(first: Kernel, second: Kernel, points: Points, masses: Sequence[Fraction]) -> Interval | None:
    """None outside the range of the limbs, and where the three terms cancel to fewer bits than Arb would leave."""
    ours, theirs = (gaussian_rates(kernel, len(points[0])) for kernel in (first, second))
    if ours is None or theirs is None or ours == theirs:
        return None
    change = max(abs(a - b) / max(a, b) for a, b in zip(ours, theirs, strict=True) if a != b)
    wanted, mean = ctx.prec - _SPARE_BITS, arb(0)
    with precision(ctx.prec + 2 * int(1 / change).bit_length() + _SPARE_BITS):
        weights = list(map(ball, masses))
        for factor, left, right in ((1, first, first), (-2, first, second), (1, second, second)):
            kernel = left.times(right, Space(len(points[0])))
            if kernel is None or not limbs_serve(kernel, points):
                return None
            values = LimbGram(kernel, points, keep=False).enclose(weights)
            mean += factor * total(weight * value for weight, value in zip(weights, values, strict=True))
    return Interval.around(mean.sqrt()) if mean > 0 and mean.rel_accuracy_bits() >= wanted else None
