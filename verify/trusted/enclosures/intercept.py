"""The two symbols that only a free intercept needs."""

from bisect import bisect_left
from fractions import Fraction
from functools import cache, reduce
from itertools import combinations

from flint import arb

from verify.trusted.certificates.certificate import Certificate
from verify.trusted.enclosures.transport import feature_distance
from verify.trusted.numbers.balls import ball, total
from verify.trusted.numbers.interval import Interval
from verify.trusted.problem.kernel import Kernel
from verify.trusted.problem.points import Point, Space

_LARGEST_TABLE = 100
_FAR = Fraction(2**400)
# Shifts are tried among the binary numbers with this many places, from 2^−_EXPONENT to 2^_EXPONENT.
_PLACES, _EXPONENT = 24, 100


def diameter(kernel: Kernel, space: Space, bits: int) -> Interval:
    """The largest ‖Φ(x) − Φ(x′)‖, for a bounded kernel."""
    probes: list[Point]
    if space.size is None:
        probes = list(zip(*(space.box or [(-_FAR, _FAR)] * space.dimension), strict=True))
        complete = kernel.decaying and space.box is not None
    else:
        probes = [(Fraction(i),) for i in range(min(space.size, _LARGEST_TABLE))]
        complete = space.size <= _LARGEST_TABLE
    distances = (feature_distance((kernel,), x, other, bits) for x, other in combinations(probes, 2))
    probed = Interval.around(reduce(arb.max, distances, arb(0)))
    # A decaying kernel is never negative.
    most = probed if complete else Interval.point(kernel.kappa_squared(space) * (2 if kernel.decaying else 4)).sqrt()
    return Interval(max(probed.lower, Fraction(0)), most.upper)


def intercept_shift(first: Certificate, lip: Interval, tv: Interval) -> Interval | None:
    """How far the first intercept can move, up or down, before the risk's slope in it exceeds lip·tv. None if too far.

    The slopes are cut off at ±lip, as for the theorems a loss that is not Lipschitz is continued by straight lines.
    """
    objective, steepest, level = first.objective, lip.ball(), (lip * tv).ball()
    fitted = first.minimizer_at(objective.points)

    def shift(index: int) -> Fraction:
        exponent, places = divmod(index, 2**_PLACES)
        return (1 + Fraction(places, 2**_PLACES)) * Fraction(2) ** (exponent - _EXPONENT)

    @cache
    def lesser_slope(index: int) -> arb:
        sides = []
        for sign in (1, -1):
            step = ball(sign * shift(index))
            slopes = objective.profile.slopes_at(objective.arguments([value + step for value in fitted]))
            sides.append(sign * total(objective.gradient([each.min(steepest).max(-steepest) for each in slopes])))
        return sides[0].min(sides[1])

    # Bisection has seen each of these comparisons hold, at `beyond` and just before `within`.
    indices = range(2 * _EXPONENT * 2**_PLACES)
    beyond = bisect_left(indices, True, key=lambda index: lesser_slope(index) > level)
    if beyond == len(indices):
        return None
    within = bisect_left(indices, True, key=lambda index: not lesser_slope(index) < level)
    return Interval(shift(within - 1) if within else Fraction(0), shift(beyond))
