"""What a refit estimates from the rows that stay, enclosed over a whole part."""

from collections.abc import Sequence
from fractions import Fraction
from functools import reduce
from math import floor
from operator import and_
from typing import Any

from flint import arb, fmpq

from verify.checker.audit.part import DROPPED, Part
from verify.checker.numbers import Interval, Point, Unchecked, exact, largest, total

around = Interval.around
UNCHANGED = around(0), around(1), around(0)


def affine_maps(part: Part, x: Sequence[Point]) -> list[tuple[Interval, Interval, Interval]]:
    """For each column the centre, scale and start of (x − centre)·scale + start."""
    scaling, maps = part.model.spec["scaling"], [UNCHANGED] * len(x[0])
    if scaling:
        columns = zip(zip(*x, strict=True), scaling["columns"], strict=True)
        maps = [
            (*_centre_and_scale(part, column, rule[0], rule[1], scaling["digits"]), around(exact(rule[2])))
            for column, rule in columns
        ]
    if part.model.spec["gamma_scale"]:
        entries = [
            [(around(a) - c) * scale + start for a, (c, scale, start) in zip(row, maps, strict=True)] for row in x
        ]
        shrink = _inverse((around(len(maps)) * _moments(part, entries)[1]).root())
        maps = [(centre, scale * shrink, start * shrink) for centre, scale, start in maps]
    return maps


def _inverse(spread: Interval) -> Interval:
    """A spread of 0 counts as 1, so one that only may be 0 has no bound."""
    return around(1) / spread if spread.high else around(1)


def _moments(part: Part, entries: Sequence[Sequence[Interval]]) -> tuple[Interval, Interval]:
    """The mean and variance of all entries of the rows that stay."""
    zero, two, ordered = around(0), around(2), sorted(entry.low for row in entries for entry in row)
    count = part.count(range(part.model.classes), by_weight=False)

    def mean(centre: Interval, exponent: Interval) -> Interval:
        """As a change from the present mean, so that the unknown count divides little."""
        terms = [sum(((entry - centre) ** exponent for entry in row), zero) / around(len(row)) for row in entries]
        present = around(total(terms[j].low for j in part.rows) / len(part.rows))
        return present + part.total(lambda j, label: zero if label == DROPPED else terms[j] - present) / count

    # Any centre gives an enclosure. The mean's is mostly the narrower, but the median's withstands an outlier.
    average = mean(zero, around(1))
    below, above = ordered[(len(ordered) - 1) // 2], ordered[len(ordered) // 2]
    centres = map(around, {below, (below + above) / 2, (average.low + average.high) / 2})
    variance = reduce(and_, (mean(centre, two) - (average - centre) ** two for centre in centres))
    return average, largest([variance, zero])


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


def _centre_and_scale(
    part: Part, column: Point, centre: Any, spread: Any, digits: int | None
) -> tuple[Interval, Interval]:
    mean, variance = _moments(part, [[around(a)] for a in column])
    centre = around(0) if centre is None else mean if centre == "mean" else _quantile(part, column, exact(centre))
    match spread:
        case None:
            spread = around(1)
        case "deviation":
            spread = variance.root()
        case "size":
            spread = _quantile(part, tuple(map(abs, column)), fmpq(1))
        case _:
            spread = abs(_quantile(part, column, exact(spread[1])) - _quantile(part, column, exact(spread[0])))
    scale = _inverse(spread)
    if not digits or not spread.high:
        return centre, scale
    # Rounding to one place keeps the order, so it is enough to round the ends.
    places = range(_place(spread.high, digits), _place(spread.low, digits) + 1)
    centres = [_rounded(end, place) for end in (centre.low, centre.high) for place in places]
    return Interval(min(centres), max(centres)), Interval(
        *(_rounded(end, _place(end, digits)) for end in (scale.low, scale.high))
    )


def _place(value: fmpq, digits: int) -> int:
    """The decimal place of its last significant digit."""
    guess = floor(float(arb(value).log() / arb(10).log()))
    return digits - 1 - max(k for k in (guess - 1, guess, guess + 1) if fmpq(10) ** k <= value)


def _rounded(value: fmpq, place: int) -> fmpq:
    return fmpq(*round(Fraction(int(value.p), int(value.q)), place).as_integer_ratio())
