"""What a refit estimates from the rows that stay, enclosed over a whole part."""

from collections.abc import Sequence
from fractions import Fraction
from functools import reduce
from math import floor
from operator import add, and_
from typing import Any

from flint import arb, fmpq

from verify.checker.audit.part import DROPPED, Part
from verify.checker.numbers import ZERO, Interval, Point, Unchecked, exact, hull, largest, total

around = Interval.around
Map = tuple[Interval, Interval, Interval]  # the centre, scale and start of (x − centre)·scale + start
UNCHANGED: Map = around(0), around(1), around(0)


def affine_maps(part: Part, x: Sequence[Point]) -> list[Map]:
    """One for each column."""
    scaling, maps, features = part.model.spec["scaling"], [UNCHANGED] * len(x[0]), around(len(x[0]))
    if scaling:
        columns = zip(zip(*x, strict=True), scaling["columns"], strict=True)
        found = [_scaled(part, column, rule, scaling["digits"]) for column, rule in columns]
        maps, means, variances = map(list, zip(*found, strict=True))
    if not part.model.spec["gamma_scale"]:
        return maps
    if scaling:
        # The variance of all entries is that within the columns, plus that between them.
        average = reduce(add, means) / features
        spread = reduce(add, [*variances, *((mean - average) ** around(2) for mean in means)])
    else:
        spread = features * _moments(part, x)[1]
    shrink = _inverse(spread.root())
    return [(centre, scale * shrink, start * shrink) for centre, scale, start in maps]


def _inverse(spread: Interval) -> Interval:
    """A spread of 0 counts as 1, so one that only may be 0 has no bound."""
    return around(1) / spread if spread.high else around(1)


def _moments(part: Part, rows: Sequence[Point]) -> tuple[Interval, Interval]:
    """The mean and variance of all entries of the rows that stay."""
    staying = part.rows
    count = part.count(range(part.model.classes), by_weight=False) if part.drops else around(len(staying))

    def mean(centre: fmpq, exponent: int) -> Interval:
        """As a change from the present mean, so that the unknown count divides little."""
        terms = [total((entry - centre) ** exponent for entry in row) / len(row) for row in rows]
        present = total(terms[j] for j in staying) / len(staying)
        if not part.drops:
            return around(present)
        return (
            around(present) + part.total(lambda j, label: around((terms[j] - present) * int(label != DROPPED))) / count
        )

    # Any centre gives an enclosure. The mean's is mostly the narrower, but the median's withstands an outlier.
    average, centres = mean(ZERO, 1), {ZERO}
    if part.drops:
        ordered = sorted(entry for row in rows for entry in row)
        below, above = ordered[(len(ordered) - 1) // 2], ordered[len(ordered) // 2]
        centres = {below, (below + above) / 2, (average.low + average.high) / 2}
    variance = reduce(and_, (mean(centre, 2) - (average - around(centre)) ** around(2) for centre in centres))
    return average, largest([variance, around(0)])


def _quantile(part: Part, column: Point, q: fmpq) -> Interval:
    ordered = sorted(column[j] for j in part.rows)
    lost = len(ordered) - part.count(range(part.model.classes), by_weight=False).low
    if lost == len(ordered) or not 0 <= q <= 1:
        raise Unchecked("a quantile of no rows")

    def at(place: fmpq) -> fmpq:
        below, above = ordered[int(place.floor())], ordered[int(place.ceil())]
        return below + (place - place.floor()) * (above - below)

    low, high = at(q * (len(ordered) - lost - 1)), at(q * (len(ordered) - lost - 1) + lost)
    staying = [column[j] for j in part.rows if DROPPED not in part.further(j)]
    return Interval(max([low, *staying * (q == 1)]), min([high, *staying * (q == 0)]))


def _scaled(part: Part, column: Point, rule: list[Any], digits: int | None) -> tuple[Map, Interval, Interval]:
    """Its map, and the mean and variance that the column has afterwards."""
    mean, variance = _moments(part, [(a,) for a in column])
    centre = around(0) if rule[0] is None else mean if rule[0] == "mean" else _quantile(part, column, exact(rule[0]))
    match rule[1]:
        case None:
            spread = around(1)
        case "deviation":
            spread = variance.root()
        case "size":
            spread = _quantile(part, tuple(map(abs, column)), fmpq(1))
        case quantiles:
            low, high = (_quantile(part, column, exact(q)) for q in quantiles)
            spread = abs(high - low)
    scale, start = _inverse(spread), around(exact(rule[2]))
    if digits and spread.high:
        # Rounding to one place keeps the order, so it is enough to round the ends.
        places = range(_place(spread.high, digits), _place(spread.low, digits) + 1)
        centre = hull(around(_rounded(end, place)) for end in centre for place in places)
        scale = Interval(*(_rounded(end, _place(end, digits)) for end in scale))
    # What a rule makes exactly 0 or 1 is that in each problem, however much the centre and the scale vary.
    mean = start if rule[0] == "mean" and not digits else (mean - centre) * scale + start
    variance = around(int(spread.high > 0)) if rule[1] == "deviation" and not digits else variance * scale * scale
    return (centre, scale, start), mean, variance


def _place(value: fmpq, digits: int) -> int:
    """The decimal place of its last significant digit."""
    guess = floor(float(arb(value).log() / arb(10).log()))
    return digits - 1 - max(k for k in (guess - 1, guess, guess + 1) if fmpq(10) ** k <= value)


def _rounded(value: fmpq, place: int) -> fmpq:
    return fmpq(*round(Fraction(int(value.p), int(value.q)), place).as_integer_ratio())
