"""Regions of the input space, and the cells into which they cut it. All of it is exact."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import floor, inf
from typing import NamedTuple

from verify.trusted import limits
from verify.trusted.errors import InputError
from verify.trusted.numbers.exact import exact_text
from verify.trusted.problem.kernel import Kernel
from verify.trusted.problem.measure import Measure
from verify.trusted.problem.points import Point, Points, Space

# (c, −1) lies just below the number c, and (c, 1) just above it. The number itself is (c, 0).
Cut = tuple[Fraction | float, int]
Side = tuple[Cut, Cut]
EVERYWHERE: Side = ((-inf, 1), (inf, -1))


@dataclass(frozen=True, order=True)
class Box:
    """The inputs that lie within a range in each of some features."""

    ranges: tuple[tuple[int, Side], ...]

    @staticmethod
    def of(ranges: Mapping[int, Side]) -> "Box":
        return Box(tuple(sorted(ranges.items())))

    def __contains__(self, point: Point) -> bool:
        return all(low < (point[feature], 0) < high for feature, (low, high) in self.ranges)

    def __str__(self) -> str:
        """As a suite gives it, and empty for the whole space."""
        sides = []
        for feature, (low, high) in self.ranges:
            if low != EVERYWHERE[0]:
                sides.append(f"x{feature} {'>' if low[1] > 0 else '>='} {exact_text(Fraction(low[0]))}")
            if high != EVERYWHERE[1]:
                sides.append(f"x{feature} {'<=' if high[1] > 0 else '<'} {exact_text(Fraction(high[0]))}")
        return " and ".join(sides)


@dataclass(frozen=True)
class Region:
    box: Box
    lam: Fraction
    kernel: Kernel

    def spec(self) -> dict[str, object]:
        where = {"where": str(self.box)} if self.box.ranges else {}
        return {**where, "lambda": exact_text(self.lam), "kernel": self.kernel.spec()}


def mass_of(measure: Measure, *boxes: Box) -> Fraction:
    """Of their intersection."""
    rows = zip(measure.x, measure.weights, strict=True)
    return sum((weight for x, weight in rows if all(x in box for box in boxes)), Fraction(0))


def conditioned(measure: Measure, box: Box) -> Measure:
    mass, rows = mass_of(measure, box), [i for i, x in enumerate(measure.x) if x in box]
    if not mass:
        raise InputError("no row lies in it, so it has no SVM")
    weights = tuple(measure.weights[i] / mass for i in rows)
    return Measure(Points(measure.x[i] for i in rows), tuple(measure.y[i] for i in rows), weights, measure.noise)


class Cell(NamedTuple):
    """A part of the space, not empty, that lies inside the boxes numbered `members` and outside all others."""

    box: Box
    members: tuple[int, ...]


def cells_of(space: Space, boxes: Sequence[Box]) -> Iterator[Cell]:
    """They cover the space."""
    sides = space.box or (() if space.size is None else ((Fraction(0), Fraction(space.size - 1)),))
    whole: dict[int, Side] = {feature: ((low, -1), (high, 1)) for feature, (low, high) in enumerate(sides)}
    pending = [(whole, tuple(range(len(boxes))))]
    for _ in range(2 * limits.REGION_CELLS):
        if not pending:
            return
        cell, near = pending.pop()
        if space.size is not None and not _holds_a_whole_number(cell[0]):
            continue
        near = tuple(i for i in near if _meets(boxes[i], cell))
        cuts = ((feature, cut) for i in near for feature, ends in boxes[i].ranges for cut in ends)
        for feature, cut in cuts:
            low, high = cell.get(feature, EVERYWHERE)
            if low < cut < high:
                pending += [({**cell, feature: half}, near) for half in ((cut, high), (low, cut))]
                break
        else:
            yield Cell(Box.of(cell), near)
    raise InputError(f"the regions cut the space into more than the limit of {limits.REGION_CELLS:,} cells")


def _meets(box: Box, cell: Mapping[int, Side]) -> bool:
    pairs = ((ends, cell.get(feature, EVERYWHERE)) for feature, ends in box.ranges)
    return all(max(ours[0], theirs[0]) < min(ours[1], theirs[1]) for ours, theirs in pairs)


def _holds_a_whole_number(ends: Side) -> bool:
    near = floor(ends[0][0])
    return any(ends[0] < (k, 0) < ends[1] for k in (near, near + 1))
