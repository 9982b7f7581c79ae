"""Two searches that prove what they find: the maximum of a kernel expansion, and the zeros of a rising function."""

import heapq
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from itertools import count

from flint import arb, arb_series, fmpq

from verify.checker.kernels import Kernel
from verify.checker.numbers import ONE, ZERO, Interval, Number, Point, Unchecked, polynomial, total, within

Expansion = Sequence[tuple[Number, Kernel, Point]]
Box = Sequence[Point]
_ORDER = 4
_KERNEL_VALUES = 200_000


def maximum(terms: Expansion, constant: Number, box: Box, enough: Callable[[Interval], bool]) -> Interval:
    """The largest |constant + Σ aᵢ·Kᵢ(x, xᵢ)| on a box, whose ends at infinity are None.

    Branch and bound narrows the enclosure until that is `enough`, or the budget is spent.
    """

    def value(x: Point) -> Number:
        return constant + total(a * kernel(x, centre) for a, kernel, centre in terms)

    def ceiling(cell: Box) -> fmpq:
        bounds = []
        with suppress(Unchecked):
            bounds.append(abs(_by_monotony(terms, constant, cell)).high)
        with suppress(Unchecked, ValueError):  # Arb raises the second on dividing by a series that may be 0.
            bounds.append(abs(_by_taylor(value, cell)).high)
        if not bounds:
            raise Unchecked("a kernel has no enclosure on a box")
        return min(bounds)

    order, low = count(), ZERO
    heap = [(-ceiling(box), next(order), box)]
    for _ in range(_KERNEL_VALUES // max(len(terms), 4)):
        cell = heap[0][2]
        middle = tuple(map(_middle, cell))
        low = max(low, abs(Interval.around(value(middle))).low)
        if enough(Interval(low, -heap[0][0])):
            break
        high, k = -heapq.heappop(heap)[0], max(range(len(cell)), key=lambda k: _length(cell[k]))
        for half in ((cell[k][0], middle[k]), (middle[k], cell[k][1])):
            part = [*cell[:k], half, *cell[k + 1 :]]
            heapq.heappush(heap, (-min(high, ceiling(part)), next(order), part))
    return Interval(low, -heap[0][0])


def _middle(side: Point) -> fmpq:
    low, high = side
    if low is None or high is None:
        return ZERO if low is high else 2 * high - 1 if low is None else 2 * low + 1
    return (low + high) / 2


def _length(side: Point) -> fmpq:
    """That of a half-line's next finite part, so that it is split in its turn."""
    finite = [end for end in side if end is not None]
    return abs(_middle(side) - finite[0]) if finite else fmpq(10**100)


def _by_monotony(terms: Expansion, constant: Number, cell: Box) -> Interval:
    """A decreasing kernel is extreme at the nearest and the farthest point. Any other is evaluated on balls."""
    low = high = constant
    for a, kernel, centre in terms:
        if kernel.decreasing:
            sides: list[Point] = [
                (None if s is None else s - c, None if e is None else c - e)
                for (s, e), c in zip(cell, centre, strict=True)
            ]
            near = tuple(max([ZERO, *(gap for gap in gaps if gap is not None)]) for gaps in sides)
            far = tuple(None if any(gap is None for gap in gaps) else -min(gaps) for gaps in sides)
            least, most = (kernel(gaps, (ZERO,) * len(cell)) for gaps in (far, near))
        else:
            least = most = kernel(_balls(cell), centre)
        low, high = (low + a * least, high + a * most) if a > 0 else (low + a * most, high + a * least)
    return Interval.around(low, high)


def _balls(cell: Box) -> Point:
    if any(None in side for side in cell):
        raise Unchecked("an unbounded kernel")
    return tuple(arb(low).union(high) for low, high in cell)


def _by_taylor(value: Callable[[Point], Number], cell: Box) -> Interval:
    """From the middle, one coordinate at a time. A series on a ball is finite only where the function is smooth."""
    balls, middle = _balls(cell), tuple(map(_middle, cell))
    result = value(middle)
    for k, (low, high) in enumerate(cell):
        near, anywhere = (
            arb_series([0], prec=_ORDER + 1)
            + value((*balls[:k], arb_series([start, ONE], prec=_ORDER + 1), *middle[k + 1 :]))
            for start in (middle[k], balls[k])
        )
        result += polynomial([0, *(near[i] for i in range(1, _ORDER)), anywhere[_ORDER]], within((high - low) / 2))
    return Interval.around(result)


def middle_of_zeros(slope: Callable[[fmpq], Interval], tolerance: fmpq) -> Interval:
    start, end = ends_of_zeros(slope, tolerance)
    return (start + end) / Interval.around(2)


def ends_of_zeros(slope: Callable[[fmpq], Interval], tolerance: fmpq) -> tuple[Interval, Interval]:
    """Both ends of the interval on which a rising function can be 0, by bisection."""

    def last(holds: Callable[[Interval], bool], inside: fmpq, outside: fmpq) -> fmpq:
        while abs(inside - outside) > 2 * tolerance:
            middle = (inside + outside) / 2
            inside, outside = (middle, outside) if holds(slope(middle)) else (inside, middle)
        return inside

    slope, reach = cache(slope), tolerance
    while not slope(-reach).high < 0 < slope(reach).low:
        reach *= max(reach, 256)
        if reach > 2**5000:
            raise Unchecked("no optimal intercept was found")
    before = last(lambda s: s.high < 0, -reach, reach)
    after = last(lambda s: s.low > 0, reach, -reach)
    start, end = last(lambda s: s.low >= 0, after, before), last(lambda s: s.high <= 0, before, after)
    return Interval(before, start), Interval(end, after)
