"""Localized SVMs: one SVM for each region, under P conditioned on it. Where regions overlap, their SVMs are averaged.

A link joins an SVM of the first predictor to one of the second: that of the same region, or if the regions differ, of
each one that it meets. Either way f₁(x) − f₂(x) is the mean of the differences of the links that hold x.
"""

from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property, reduce
from types import MappingProxyType
from typing import Any, NamedTuple

from flint import arb

from verify.trusted import limits
from verify.trusted.enclosures.difference import lp_norm
from verify.trusted.enclosures.distances import data_symbols
from verify.trusted.enclosures.enclosure import Enclosure, LeftSides
from verify.trusted.enclosures.pair import Pair
from verify.trusted.errors import InputError, located
from verify.trusted.logic.symbols import SYMBOLS
from verify.trusted.logic.traits import LOCALIZED, NO_INTERCEPT, PARTITIONS, POINTWISE, SAME_REGIONS, Trait
from verify.trusted.numbers.balls import precision, total
from verify.trusted.numbers.interval import Interval
from verify.trusted.problem.points import Point, Points
from verify.trusted.problem.problem import FrozenProblem
from verify.trusted.problem.regions import Box, Cell, Region, cells_of, conditioned, mass_of
from verify.trusted.sealed import require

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
        local = {what for part in self.parts for what in part.changes}
        changed = {"P": "P" in super().changes, "lambda": "lambda" in local, "K": "K" in local}
        return [what for what, differs in (changed | {"regions": SAME_REGIONS not in self.traits}).items() if differs]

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


class LocalizedEnclosure(LeftSides):
    """Of the two whole predictors. Its `symbols` are those that belong to no region."""

    pair: LocalizedPair

    def __init__(self, pair: LocalizedPair, links: Sequence[Enclosure]) -> None:
        require(LocalizedPair, pair)
        require(Enclosure, *links)
        if not pair.has_links([each.pair for each in links]):
            raise ValueError("an enclosure belongs to another region")
        self._seal(pair=pair, links=tuple(links), certificates=[f for each in links for f in each.certificates])
        self._seal(bits=max(each.bits for each in links), error=max(each.error for each in links))
        first, second = (problem.measure for problem in pair.problems)
        lacking = {name: f"each region has its own {name}; take a sum or a maximum over them" for name in SYMBOLS}
        lacking |= dict.fromkeys(("spread", "rkhs", "risk"), "a localized SVM has only sup and lp")
        # What one link lacks, the whole lacks for the same reason.
        missing = {n: each.lacking[n] for each in links[::-1] for n in ("lip", "smooth", "sup") if n in each.lacking}
        with precision(self.bits):
            symbols, of_data = data_symbols(pair)
            for name in {"lip", "smooth"} - missing.keys():
                symbols[name] = reduce(Interval.maximum, (each.symbols[name] for each in links))
            if "sup" not in missing:
                method = "the differences of the regions' SVMs, on all inputs"
                self._seal(sup=self._first_sup(first.support.union(second.support), self._highest_mean, method))
            self._seal(symbols=MappingProxyType(symbols), lacking=MappingProxyType(lacking | missing | of_data))
            self._seal(masses=[MappingProxyType(_masses(pair, link)) for link in pair.links])
            self._seal(_others={"lp": lp_norm(self.differences_at(first.support), first.marginal, pair.p)})

    def differences_at(self, points: Points) -> list[arb]:
        found: dict[Point, list[arb]] = {point: [] for point in points}
        for link, enclosure in zip(self.pair.links, self.links, strict=True):
            if inside := Points(filter(link.holds, found)):
                for point, difference in zip(inside, enclosure.differences_at(inside), strict=True):
                    found[point].append(difference)
        return [total(found[point]) / len(found[point]) for point in points]

    def _highest_mean(self) -> Fraction:
        uppers = [each.sup.value.upper for each in self.links]
        return max(sum(uppers[i] for i in members) / Fraction(len(members)) for _, members in self.pair.cells)


def _masses(pair: LocalizedPair, link: Link) -> dict[str, Interval]:
    """Under P₁."""
    parts = {"mass": link.boxes, "mass1": link.boxes[:1], "mass2": link.boxes[1:]}
    masses = {name: Interval.point(mass_of(pair.first.measure, *boxes)) for name, boxes in parts.items()}
    return {**masses, "mass_p": masses["mass"] ** Interval.point(1 / pair.p)}
