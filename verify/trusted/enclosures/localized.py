"""Localized SVMs: one SVM for each region, under P conditioned on it. Where regions overlap, their SVMs are averaged.

A link joins an SVM of the first predictor to one of the second: that of the same region, or if the regions differ, of
each one that it meets. Either way f₁(x) − f₂(x) is the mean of the differences of the links that hold x.
"""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import cached_property, reduce
from types import MappingProxyType
from typing import Any, NamedTuple

from flint import arb

from verify.trusted import limits
from verify.trusted.enclosures.difference import lp_norm, magnitude
from verify.trusted.enclosures.distances import data_symbols
from verify.trusted.enclosures.enclosure import Enclosure, Sup, sampled
from verify.trusted.enclosures.pair import Pair
from verify.trusted.errors import InputError, located
from verify.trusted.logic.symbols import OF_CLAIMS
from verify.trusted.logic.traits import LOCALIZED, NO_INTERCEPT, PARTITIONS, POINTWISE, SAME_REGIONS, Trait
from verify.trusted.numbers.balls import precision, total
from verify.trusted.numbers.interval import Interval
from verify.trusted.problem.points import Point, Points
from verify.trusted.problem.problem import FrozenProblem
from verify.trusted.problem.regions import Box, Cell, Region, cells_of, conditioned, mass_of
from verify.trusted.sealed import Sealed, require

Regions = tuple[tuple[Region, ...], tuple[Region, ...]]


class Link(NamedTuple):
    numbers: tuple[int, int]  # of its two regions
    boxes: tuple[Box, Box]
    pair: Pair

    def holds(self, point: Point) -> bool:
        return all(point in box for box in self.boxes)


class LocalizedPair(Pair):
    """`first` and `second` give the data, the loss and the space. Each region has its own λ and kernel."""

    regions: Regions
    local: tuple[tuple[FrozenProblem, ...], ...]  # the problem of each region
    links: tuple[Link, ...]
    cells: tuple[Cell, ...]  # whose members are links
    _layout: frozenset[Trait]

    def __init__(self, first: FrozenProblem, second: FrozenProblem, p: Fraction, regions: Regions) -> None:
        super().__init__(first, second, p)
        if POINTWISE not in first.traits or first.space.test_rows:
            raise InputError("regions: they go with neither learning from pairs nor a precomputed kernel")
        local = []
        for name, whole, own in zip(("first", "second"), self.problems, regions, strict=True):
            with located(name):
                local.append(_local_problems(whole, own))
        boxes = [[region.box for region in own] for own in regions]
        count, cells = len(boxes[0]), list(cells_of(first.space, boxes[0] + boxes[1]))
        sides = [([a for a in c.members if a < count], [b - count for b in c.members if b >= count]) for c in cells]
        same = sorted(boxes[0]) == sorted(boxes[1])
        twin = dict(zip(*(sorted(range(len(own)), key=own.__getitem__) for own in boxes), strict=False))
        joined = [[(a, b) for a in ours for b in theirs if not same or twin[a] == b] for ours, theirs in sides]
        numbers = sorted({link for links in joined for link in links})
        places = {link: i for i, link in enumerate(numbers)}
        layout = {SAME_REGIONS: same, PARTITIONS: all(len(a) == len(b) == 1 for a, b in sides)}
        self._seal(regions=regions, local=tuple(local), _layout=frozenset(filter(layout.get, layout)))
        self._seal(
            links=tuple(
                Link((a, b), (boxes[0][a], boxes[1][b]), Pair(local[0][a], local[1][b], p)) for a, b in numbers
            ),
            cells=tuple(Cell(c.box, tuple(map(places.__getitem__, j))) for c, j in zip(cells, joined, strict=True)),
        )

    def has_links(self, pairs: Sequence[Pair]) -> bool:
        return [(pair.problems, pair.p) for pair in pairs] == [(part.problems, self.p) for part in self.parts]

    @property
    def parts(self) -> tuple[Pair, ...]:
        return tuple(link.pair for link in self.links)

    @cached_property
    def traits(self) -> frozenset[Trait]:
        return self._layout | {LOCALIZED} | self.first.traits & {NO_INTERCEPT}

    @property
    def changes(self) -> list[str]:
        local = {what for part in self.parts for what in part.changes} - {"P"}
        changed = local | {"P"}.intersection(super().changes)
        return [what for what in ("P", "lambda", "K") if what in changed] + ["regions"] * (
            SAME_REGIONS not in self.traits
        )

    @property
    def identity(self) -> list[Any]:
        return [*super().identity, [[region.spec() for region in own] for own in self.regions]]


def pair_of(first: FrozenProblem, second: FrozenProblem, p: Fraction, regions: Regions | None) -> Pair:
    return Pair(first, second, p) if regions is None else LocalizedPair(first, second, p, regions)


def _local_problems(whole: FrozenProblem, regions: Sequence[Region]) -> tuple[FrozenProblem, ...]:
    if not 1 <= len(regions) <= limits.REGIONS:
        raise InputError(f"regions: give from 1 to the limit of {limits.REGIONS}")
    problems = []
    for i, region in enumerate(regions):
        with located(f"regions[{i}]"):
            measure = conditioned(whole.measure, region.box)
            problems.append(whole.with_parts(measure=measure, lam=region.lam, kernel=region.kernel))
    for cell in cells_of(whole.space, [region.box for region in regions]):
        if not cell.members:
            raise InputError(f"regions: they must cover all inputs, but none holds those with {cell.box}")
    return tuple(problems)


class LocalizedEnclosure(Sealed):
    """The left sides of the two whole predictors, and the symbols of each link. `hints` have raised `sup`."""

    pair: LocalizedPair
    links: tuple[Enclosure, ...]
    bits: int
    symbols: Mapping[str, Interval]  # those that belong to no region
    lacking: Mapping[str, str]
    masses: tuple[Mapping[str, Interval], ...]  # of each link
    sup: Sup
    hints: tuple[Point, ...]
    _lp: Interval
    takes_hints = False

    def __init__(self, pair: LocalizedPair, links: Sequence[Enclosure]) -> None:
        require(LocalizedPair, pair)
        require(Enclosure, *links)
        if not pair.has_links([each.pair for each in links]):
            raise ValueError("an enclosure belongs to another region")
        self._seal(pair=pair, links=tuple(links), bits=max(each.bits for each in links), hints=())
        measure = pair.first.measure
        with precision(self.bits):
            symbols, lacking = data_symbols(pair)
            for name in ("lip", "smooth"):
                if missing := [each.lacking[name] for each in links if name not in each.symbols]:
                    lacking[name] = missing[0]
                else:
                    symbols[name] = reduce(Interval.maximum, (each.symbols[name] for each in links))
            reasons = {name: f"each region has its own {name}; take a sum or a maximum over them" for name in OF_CLAIMS}
            lacking = (
                reasons | dict.fromkeys(("spread", "rkhs", "risk"), "a localized SVM has only sup and lp") | lacking
            )
            unbounded = [each.lacking["sup"] for each in links if "sup" in each.lacking]
            self._seal(
                symbols=MappingProxyType(symbols),
                lacking=MappingProxyType(lacking | ({"sup": unbounded[0]} if unbounded else {})),
                masses=tuple(MappingProxyType(_masses(pair, link)) for link in pair.links),
                sup=Sup(Interval.point(0), None, "") if unbounded else self._first_sup(),
                _lp=lp_norm(self._differences(measure.support), measure.marginal, pair.p),
            )

    @property
    def quantities(self) -> dict[str, Interval]:
        return {"sup": self.sup.value, "lp": self._lp} if self.sup.method else {"lp": self._lp}

    @property
    def error(self) -> Fraction:
        return max(link.error for link in self.links)

    def height_at(self, point: Point) -> Interval:
        with precision(self.bits):
            return magnitude(*self._differences(Points([point])))

    def at(self, point: Point) -> "LocalizedEnclosure":
        """With a point at which the difference may be large."""
        height, sup = self.height_at(point).lower, self.sup
        if not sup.method or height <= sup.value.lower:
            return self
        return self._with(sup=Sup(Interval(height, sup.value.upper), point, sup.method), hints=(*self.hints, point))

    def _differences(self, points: Points) -> list[arb]:
        found: dict[Point, list[arb]] = {point: [] for point in points}
        for link, enclosure in zip(self.pair.links, self.links, strict=True):
            if inside := Points(filter(link.holds, found)):
                for point, difference in zip(inside, enclosure.differences_at(inside), strict=True):
                    found[point].append(difference)
        return [total(found[point]) / len(found[point]) for point in points]

    def _first_sup(self) -> Sup:
        first, second = self.pair.problems
        size, rows = first.space.size, first.measure.support.union(second.measure.support)
        points = sampled(rows, first.space)
        heights = list(map(magnitude, self._differences(points)))
        least = [height.lower for height in heights]
        if size is None:
            uppers = [each.sup.value.upper for each in self.links]
            upper = max(sum(uppers[i] for i in members) / Fraction(len(members)) for _, members in self.pair.cells)
            method = "the differences of the regions' SVMs, on all inputs"
        else:
            upper, method = max(height.upper for height in heights), "the maximum over the finite input space"
        return Sup(Interval(max(least), upper), points[least.index(max(least))], method)


def _masses(pair: LocalizedPair, link: Link) -> dict[str, Interval]:
    """Under P₁."""
    parts = {"mass": link.boxes, "mass1": link.boxes[:1], "mass2": link.boxes[1:]}
    masses = {name: Interval.point(mass_of(pair.first.measure, *boxes)) for name, boxes in parts.items()}
    return {**masses, "mass_p": masses["mass"] ** Interval.point(1 / pair.p)}
