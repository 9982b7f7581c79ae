"""Hints for δ and `sup`: the cheap ones first, and dearer ones while a verdict waits for them."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import lru_cache

from flint import arb

from verify.comparison.witness import FloatFunction, highest_point
from verify.trusted import limits
from verify.trusted.enclosures.distances import KernelWitnesses, closed_distance
from verify.trusted.enclosures.enclosure import COVER_DIMENSIONS, SEARCH_BITS, SEARCH_DIMENSIONS, Enclosure
from verify.trusted.numbers.exact import exact, round_down
from verify.trusted.numbers.interval import Interval
from verify.trusted.problem.kernel import Kernel
from verify.trusted.problem.points import Point, Points, Space

# Where no verdict waits, the search in float64 gets this many values for each entry of the Gram matrix.
_COVER_PER_ENTRY = 200
_LEAST_COVER = 3_000_000
# Closer than this ratio, it leaves the work to Arb.
_FINEST = 1 + Fraction(1, 10**4)


@lru_cache(maxsize=64)
def kernel_witnesses(first: Kernel, second: Kernel, space: Space, bits: int) -> KernelWitnesses:
    if first.why_unbounded(space) or second.why_unbounded(space) or closed_distance(first, second, space, bits):
        return ()
    gap = [(first, [arb(1)]), (second, [arb(-1)])]
    return tuple((x, highest_point(FloatFunction(gap, Points([x]), space), [0] * 4)) for x in _anchors(space))


def _anchors(space: Space) -> list[Point]:
    if space.box is None:
        return [(Fraction(0),) * space.dimension]
    return [*zip(*space.box, strict=True), tuple(max(side, key=abs) for side in space.box)]


def percent_wanted(enclosure: Enclosure) -> int:
    """How closely `sup` is sought where no verdict waits for it."""
    return 1 if enclosure.pair.first.space.dimension <= SEARCH_DIMENSIONS else 10


def _is_close(enclosure: Enclosure, value: Interval) -> bool:
    return value.width * (100 + percent_wanted(enclosure)) <= value.lower * percent_wanted(enclosure)


def _is_at_floor(enclosure: Enclosure, value: Interval) -> bool:
    """Whether the solutions' own radii are all that is left."""
    return value.width <= 100 * enclosure.error + value.upper / 2 ** (SEARCH_BITS - 8)


def is_wide(enclosure: Enclosure) -> bool:
    """Whether hints could still bring `sup` to the percent that is wanted."""
    value = enclosure.sup.value
    return enclosure.takes_hints and not (_is_close(enclosure, value) or _is_at_floor(enclosure, value))


def why_not_closer(enclosure: Enclosure) -> str:
    if any(kind in ("search", "cover") for kind, _ in enclosure.hints):
        return "its budget ran out"
    return f"it serves up to {SEARCH_DIMENSIONS} dimensions, or {COVER_DIMENSIONS} for most Gaussians"


def to_a_few_percent(enclosure: Enclosure) -> Enclosure:
    if not enclosure.takes_hints:
        return enclosure
    space, points, at_rows = enclosure.pair.first.space, enclosure.points, enclosure.differences_at(enclosure.points)
    likely = sorted(range(len(points)), key=lambda i: -at_rows[i].abs_lower())
    function = FloatFunction(enclosure.expansions, points, space, float(enclosure.constant))
    enclosure = enclosure.at(highest_point(function, likely))
    if space.dimension > 1 and is_wide(enclosure):
        modest = min(max(_COVER_PER_ENTRY * len(points) ** 2, _LEAST_COVER), limits.COVER_BUDGET // 4)
        budget = limits.COVER_BUDGET if space.dimension <= SEARCH_DIMENSIONS else modest
        ratio = 1 + Fraction(9 * percent_wanted(enclosure), 1000)
        enclosure = enclosure.covered(_short(enclosure.sup.value.lower * ratio), budget, float(ratio))
        enclosure = enclosure.by_spectrum() if is_wide(enclosure) else enclosure
    return narrowed(enclosure, lambda value: _is_close(enclosure, value))


def below(enclosure: Enclosure, bounds: Sequence[Interval]) -> Enclosure:
    """The search in float64, for the least of these bounds that `sup` may stay below."""
    value = enclosure.sup.value
    within = [bound.lower for bound in bounds if value.lower * _FINEST < bound.lower < value.upper]
    if not within or enclosure.pair.first.space.dimension == 1:
        return enclosure
    return enclosure.covered(_short(min(within) * (1 - Fraction(1, 10**9))), limits.COVER_BUDGET, float(_FINEST))


def _short(value: Fraction) -> Fraction:
    return exact(round_down(value, 6), limits.NUMBER_LENGTH)


def narrowed(enclosure: Enclosure, enough: Callable[[Interval], bool]) -> Enclosure:
    """Branch and bound in Arb until `enough`, or until it can gain no more."""

    def done(value: Interval) -> bool:
        return enough(value) or _is_at_floor(enclosure, value)

    return enclosure if done(enclosure.sup.value) else enclosure.searched(limits.SEARCH_BUDGET, done)
