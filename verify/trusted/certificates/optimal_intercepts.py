"""Both ends of the interval of b that minimize the risk of f + b, for a given f.

The risk is convex in b. Where its slope S is < 0, b is left of both ends; where S ≤ 0, it is not right of the greatest;
and likewise for > and ≥. The enclosures rest on those signs alone, so the search for places to try cannot spoil them.

Inside a long interval S is exactly 0, which no ball can show. But there every term lies on a straight piece of the
loss, and the weights on each such piece are summed exactly.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import accumulate

import numpy as np
from flint import arb, ctx, fmpq

from verify.trusted.logic.evaluate import enclose
from verify.trusted.logic.formula import ZERO, number
from verify.trusted.numbers.balls import Indeterminate, ball, precision, total, upper
from verify.trusted.numbers.interval import Interval
from verify.trusted.problem.objective import Objective

Sign = Callable[[Interval], bool]
# For each end, what S shows on its left and on its right.
_SIGNS: tuple[tuple[Sign, Sign], ...] = (
    (lambda s: s.upper < 0, lambda s: s.lower >= 0),
    (lambda s: s.upper <= 0, lambda s: s.lower > 0),
)
_SPARE_BITS = 64
# Where the loss is nearly straight at every row, S is tiny, and its sign needs more bits than f does.
_MOST_BITS = 2**13


def optimal_intercepts(objective: Objective, values: Sequence[arb]) -> tuple[Interval, Interval]:
    """Enclosures of the least and the greatest, for every f with its values in these balls. They may be wide."""
    if not objective.intercepts:
        return Interval.point(0), Interval.point(0)
    with precision(ctx.prec + _SPARE_BITS):
        arguments = objective.arguments(values)
    # An end moves by no more than the terms' arguments do, so the search can work on exact ones.
    centres, blur = [z.mid() for z in arguments], upper(max(z.rad() for z in arguments))
    span = (1 + 2 * max(size.abs_upper() for size in (*centres, *map(ball, objective.profile.breaks)))).mid()
    fine, bits = (span / 2**ctx.prec).mid(), ctx.prec + _SPARE_BITS
    while True:
        with precision(bits):
            slope = RiskSlope(objective, centres)
            _search(slope, span, fine)
            ends = slope.ends()
        bits *= 2
        if bits > _MOST_BITS or max(end.width for end in ends) <= 1024 * upper(fine):
            # Every such f has its ends in `hull`. A term that keeps to one straight piece there is the same for all.
            hull = Interval(ends[0].lower - blur, ends[1].upper + blur).ball()
            unsettled = unsettled_terms(objective, arguments, hull)
            blur = upper(max((arguments[term].rad() for term in unsettled), default=ball(blur)))
            least, greatest = (Interval(end.lower - blur, end.upper + blur) for end in ends)
            return least, greatest


def best_constant(objective: Objective) -> Interval:
    """The midpoint of the optimal intercepts of f = 0."""
    least, greatest = optimal_intercepts(objective, [arb(0)] * len(objective.points))
    return (least + greatest) / Interval.point(2)


def unsettled_terms(objective: Objective, arguments: Sequence[arb], intercepts: arb) -> list[int]:
    """Those that may not lie strictly inside one straight piece, for these balls of b and of their z without b."""
    if any(slope.names for slope in objective.profile.slopes):
        return list(range(len(arguments)))
    meetings = [[ball(at) - sign * intercepts for sign in (0, 1, -1)] for at in objective.profile.breaks]
    placed = list(enumerate(zip(objective.terms, arguments, strict=True)))
    return sorted({i for at in meetings for i, (term, z) in placed if z.overlaps(at[term.sign])})


class RiskSlope:
    """S(b), with a record of every b that was tried. Terms are sorted, so those on one piece are neighbours."""

    def __init__(self, objective: Objective, arguments: Sequence[arb]) -> None:
        self.profile, self.tried = objective.profile, dict[Fraction, Interval]()
        self.breaks = list(map(ball, self.profile.breaks))
        placed = sorted(zip(arguments, objective.terms, strict=True), key=lambda pair: pair[0])
        self.sides = []
        for sign in (1, -1):
            own = [(z, term.weight) for z, term in placed if term.sign == sign]
            weights = [weight for _, weight in own]
            self.sides.append((sign, [z for z, _ in own], weights, [fmpq(0), *accumulate(weights)]))

    def __call__(self, b: arb) -> Interval:
        """It holds every subgradient at `b`, which must be exact."""
        mantissa, exponent = map(int, b.man_exp())
        place = mantissa * Fraction(2) ** exponent
        if place not in self.tried:
            self.tried[place] = self._enclose(b)
        return self.tried[place]

    def _enclose(self, b: arb) -> Interval:
        straight = {piece: fmpq(0) for piece, slope in enumerate(self.profile.slopes) if not slope.names}
        others = arb(0)
        for sign, arguments, weights, sums in self.sides:
            # Comparisons with a ball hold only if they are certain.
            meetings, left = [at - sign * b for at in self.breaks], np.ones(len(arguments), bool)
            starts = [0, *(bisect_right(arguments, at) for at in meetings)]
            stops = [*(bisect_left(arguments, at) for at in meetings), len(arguments)]
            for piece in (piece for piece in straight if starts[piece] < stops[piece]):
                straight[piece] += sign * (sums[stops[piece]] - sums[starts[piece]])
                left[starts[piece] : stops[piece]] = False
            if rest := np.flatnonzero(left).tolist():
                slopes = self.profile.slopes_at([arguments[i] + sign * b for i in rest])
                others += sign * total(slope * weights[i] for i, slope in zip(rest, slopes, strict=True))
        shares = (number(Fraction(int(w.p), int(w.q))) * self.profile.slopes[piece] for piece, w in straight.items())
        return enclose(sum(shares, ZERO), {}) + Interval.around(others)

    def corners(self) -> list[arb]:
        """About where a term meets a break of the loss."""
        return [(at - z if sign > 0 else z - at).mid() for sign, zs, *_ in self.sides for at in self.breaks for z in zs]

    def ends(self) -> list[Interval]:
        tried = self.tried.items()
        return [
            Interval(max(b for b, s in tried if left(s)), min(b for b, s in tried if right(s)))
            for left, right in _SIGNS
        ]


def _search(slope: RiskSlope, span: arb, fine: arb) -> None:
    """Find the two corners that an end lies between, then the end, then the nearest signs that are certain."""
    (below, _), (_, above) = _SIGNS
    low, high = _nearest(slope, arb(0), -span, below), _nearest(slope, arb(0), span, above)
    corners = sorted(slope.corners())

    def stop(place: int) -> arb:
        """Just left and just right of each corner in turn."""
        if not 0 <= place < 2 * len(corners):
            return low if place < 0 else high
        return min(max((corners[place // 2] + (fine if place % 2 else -fine)).mid(), low), high)

    for left, right in _SIGNS:
        after = bisect_left(range(2 * len(corners)), True, key=lambda place: not left(slope(stop(place))))
        guess = _zero_between(slope, stop(after - 1), stop(after), left, fine)
        _nearest(slope, guess, -2 * fine, left)
        _nearest(slope, guess, 2 * fine, right)


def _nearest(slope: RiskSlope, start: arb, step: arb, sign: Sign) -> arb:
    for attempt in range(64):
        if sign(slope(b := (start + step).mid())):
            return b
        step *= 2 ** (1 + attempt**2)
    raise Indeterminate("the optimal intercepts could not be bounded")


def _zero_between(slope: RiskSlope, low: arb, high: arb, left: Sign, fine: arb) -> arb:
    """Secant steps, and bisection wherever they do not shrink fast."""
    before, b, steps = low, high, [arb.pos_inf()] * 2
    for _ in range(2 * ctx.prec):
        if high - low < 4 * fine:
            break
        if 0 in slope(b) and slope(b).width:
            return b
        value, earlier = (slope(at).ball().mid() for at in (b, before))
        secant = (b - value * (b - before) / (value - earlier)).mid()
        if abs(secant - b) < fine:
            # A step this short may be the last, or S may be very steep elsewhere. A sign just beyond it tells.
            secant = (b + 2 * fine if b == low else b - 2 * fine).mid()
        useful = low < secant < high and abs(secant - b) < steps[-2] / 2
        before, b = b, secant if useful else ((low + high) / 2).mid()
        steps.append(abs(b - before).mid())
        low, high = (b, high) if left(slope(b)) else (low, b)
    return ((low + high) / 2).mid()
