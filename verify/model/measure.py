"""Weighted discrete measures, and the total variation between two of them."""

from collections import defaultdict
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any
from weakref import WeakValueDictionary

from verify.model.keys import is_list, items, numbers
from verify.model.noise import Noise
from verify.trusted.errors import InputError
from verify.trusted.exact import exact_text
from verify.trusted.interval import Interval
from verify.trusted.points import Point, Points, Row, in_order

Masses = dict[Fraction, Fraction]


@dataclass(frozen=True)
class Measure:
    """Rows (x, y) in the user's order, with weights that sum to 1. With `noise`, each y is the centre of that law."""

    x: Points
    y: tuple[Fraction, ...]
    weights: tuple[Fraction, ...]
    noise: Noise | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return _received, (self.x, self.y, self.weights, self.noise)

    @cached_property
    def by_input(self) -> dict[Point, Masses]:
        """The mass at each y of each input, in sorted order. Equal rows are merged; rows of weight 0 are gone."""
        merged: dict[Point, Masses] = {}
        for x, y, weight in zip(self.x, self.y, self.weights, strict=True):
            if weight:
                masses = merged.setdefault(x, {})
                masses[y] = masses[y] + weight if y in masses else weight
        return {x: dict(sorted(merged[x].items())) for x in in_order(merged)}

    @cached_property
    def support(self) -> Points:
        return Points(self.by_input)

    @property
    def marginal(self) -> list[Fraction]:
        """The mass of each point of `support`."""
        return [sum(masses.values(), Fraction(0)) for masses in self.by_input.values()]

    def spec(self) -> dict[str, Any]:
        spec: dict[str, Any] = {"x": [list(map(exact_text, x)) for x in self.x], "y": list(map(exact_text, self.y))}
        if len(set(self.weights)) > 1:
            spec["weights"] = list(map(exact_text, self.weights))
        return spec if self.noise is None else {**spec, "noise": self.noise.spec()}


_RECEIVED: WeakValueDictionary[tuple[Any, ...], Measure] = WeakValueDictionary()


def _received(*fields: Any) -> Measure:
    """A worker gets the same data with every batch. As one object, they are sorted once and compared at a glance."""
    return _RECEIVED.setdefault(fields, Measure(*fields))


def read_points(rows: Any, key: str = "x") -> Points:
    """Rows of features. A row that is one number is an input with one feature."""
    if isinstance(rows, Points):
        return rows
    listed = enumerate(items(rows, key))
    points = Points(Row(numbers(row if is_list(row) else [row], f"{key}[{i}]")) for i, row in listed)
    for i, point in enumerate(points):
        if len(point) != len(points[0]):
            raise InputError(f"{key}[{i}]: it has {len(point)} features, but the first row has {len(points[0])}")
    return points


def read_measure(x: Any, y: Any, weights: Any = None, noise: Noise | None = None) -> Measure:
    points, targets = read_points(x), numbers(y, "y")
    masses = (Fraction(1, len(points)),) * len(points) if weights is None else numbers(weights, "weights")
    for key, column in (("y", targets), ("weights", masses)):
        if len(column) != len(points):
            raise InputError(f"{key}: it has {len(column)} values, but x has {len(points)} rows")
    if weights is None:
        return Measure(points, targets, masses, noise)
    for i, mass in enumerate(masses):
        if mass < 0:
            raise InputError(f"weights[{i}]: a weight cannot be negative")
    whole = sum(masses)
    if whole == 0:
        raise InputError("weights: all of them are zero")
    return Measure(points, targets, tuple(mass / whole for mass in masses), noise)


def total_variation(first: Measure, second: Measure) -> Interval:
    """The total mass of |P₁ − P₂|, in [0, 2]. It is exact without noise."""
    if (first.noise is None) != (second.noise is None):
        return Interval.point(2)
    distance = Interval.point(0)
    for x in first.support.union(second.support):
        ours, theirs = first.by_input.get(x, {}), second.by_input.get(x, {})
        if first.noise != second.noise:
            distance += _between_masses(sum(ours.values(), Fraction(0)), sum(theirs.values(), Fraction(0)))
            continue
        excess: Masses = defaultdict(Fraction, ours)
        for y, mass in theirs.items():
            excess[y] -= mass
        if first.noise is None:
            distance += Interval.point(sum(map(abs, excess.values()), Fraction(0)))
        else:
            distance += _noisy_variation(excess, first.noise)
    return distance.meet(Interval(Fraction(0), Fraction(2)))


def _between_masses(ours: Fraction, theirs: Fraction) -> Interval:
    return Interval(abs(ours - theirs), ours + theirs)


def _noisy_variation(excess: Masses, noise: Noise) -> Interval:
    """The total mass of |Σ excess[y]·law(· − y)|: exact for one centre moved, else bounded by moving mass in order."""
    surplus = [[y, mass] for y, mass in sorted(excess.items()) if mass > 0]
    deficit = [[y, -mass] for y, mass in sorted(excess.items()) if mass < 0]
    unmatched = abs(sum(excess.values(), Fraction(0)))
    one_move = len(surplus) == len(deficit) == 1 and unmatched == 0
    moved = Interval.point(unmatched)
    while surplus and deficit:
        mass = min(surplus[-1][1], deficit[-1][1])
        moved += Interval.point(mass) * noise.shift_distance(surplus[-1][0] - deficit[-1][0])
        for side in (surplus, deficit):
            side[-1][1] -= mass
            if side[-1][1] == 0:
                side.pop()
    return Interval(max(moved.lower, Fraction(0)) if one_move else unmatched, moved.upper)
