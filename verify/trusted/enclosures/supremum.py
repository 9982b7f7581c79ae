"""sup |e| over ℝᵈ or a box by branch and bound, for e = Σ a_i K(·, x_i) over one or two kernels, plus a constant."""

import heapq
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cache, reduce
from itertools import count, product
from operator import add
from typing import Any, NamedTuple

import numpy as np
from flint import arb

from verify.trusted.enclosures import cells
from verify.trusted.enclosures.cells import Expansion, GapPairs, RangePairs
from verify.trusted.numbers import balls
from verify.trusted.numbers.balls import ball, precision, total
from verify.trusted.numbers.interval import Interval
from verify.trusted.problem.kernel import Kernel
from verify.trusted.problem.points import Point, Points, Space
from verify.trusted.sealed import frozen

# Corners lie on a grid of this many steps along each side of the whole box.
_GRID = 2**1024
# What a call of a kernel's formula costs beside its centres, in the same unit.
_OVERHEAD = 8


class _Cell(NamedTuple):
    priority: arb  # minus an upper bound on |e| in the cell
    serial: int
    ranges: tuple[tuple[int, int], ...]
    split: int
    look_at_centres: bool


class Supremum:
    """A search that can be taken up again. `enclosure` is valid at every stage.

    `expansions` share the `centres`. `norm`, if given, is a kernel and a bound on the norm of e − `constant` in its
    space. `scale` is a positive guess at the answer; outside the box that is searched, e changes by less than
    `scale`·2^−`bits`.
    """

    def __init__(
        self,
        expansions: Sequence[Expansion],
        centres: Points,
        space: Space,
        scale: Fraction,
        bits: int,
        norm: tuple[Kernel, arb] | None = None,
        constant: arb | int = 0,
    ) -> None:
        self.expansions = frozen([(kernel, np.array(column, dtype=object)) for kernel, column in expansions])
        self.centres, self.space, self.spent, self.serials = centres, space, 0, count()
        self.norm = norm if norm is not None and norm[0].is_gaussian_mixture else None
        self.constant, self.best = constant, arb(0)
        self.witness: Point = centres[0]
        self.value = cache(self._value)
        self.squared, self.gaps, self.errors_anywhere = cache(self._squared), cache(self._gaps), cache(self._anywhere)
        mass = total(abs(a) * ball(kernel.kappa_squared(space)) for kernel, column in expansions for a in column)
        self.cap = _ceiling(mass + abs(constant))
        self.bits = bits + 32 + int(balls.upper(mass) / scale).bit_length()
        with precision(self.bits):
            self.curved = cells.curved_weights(expansions, space)
            self.columns = frozen(np.array([list(map(ball, centre)) for centre in centres], dtype=object).T)
            self.box, self.tail = (space.box, arb(0)) if space.box else self._box(ball(scale) / 2**bits)
            self.heap = [self._cell(((0, _GRID),) * space.dimension, True)]

    @property
    def enclosure(self) -> Interval:
        with precision(self.bits):
            # The bound on a large cell can be astronomical, but |e| ≤ Σ |a_i|·κ² + |constant| everywhere.
            highest = min(_ceiling(self.tail - self.heap[0].priority), self.cap)
            return Interval(balls.lower(self.best), balls.upper(highest))

    def refine(self, enough: Callable[[Interval], bool], budget: int) -> None:
        """Halve the most promising cell until `enough`, or until `budget` more values of a kernel are spent."""
        stop = self.spent + budget
        with precision(self.bits):
            while self.spent < stop and not enough(self.enclosure):
                for _ in range(4):
                    cell = self.heap[0]
                    start, end = cell.ranges[cell.split]
                    if end - start < 2:
                        return
                    heapq.heappop(self.heap)
                    for half in ((start, (start + end) // 2), ((start + end) // 2, end)):
                        ranges = (*cell.ranges[: cell.split], half, *cell.ranges[cell.split + 1 :])
                        heapq.heappush(self.heap, self._cell(ranges, cell.look_at_centres))

    def _box(self, allowed: arb) -> tuple[tuple[tuple[Fraction, Fraction], ...], arb]:
        """A box around the centres, and how much e at a point outside differs from e at the nearest point inside."""
        if not all(kernel.decaying for kernel, _ in self.expansions):
            raise ValueError("only decaying kernels can be searched on all of ℝᵈ")
        masses = [(kernel, total(map(abs, column))) for kernel, column in self.expansions]

        def beyond(feature: int, exponent: int) -> arb:
            drops = (cells.along(k, self.space, feature, arb(4) ** exponent) - k.far_value(feature) for k, _ in masses)
            return total(mass * drop for (_, mass), drop in zip(masses, drops, strict=True))

        box, tail = [], arb(0)
        for feature, column in enumerate(zip(*self.centres, strict=True)):
            near, far = -4096, 4096
            while far - near > 1:
                middle = (near + far) // 2
                near, far = (near, middle) if beyond(feature, middle) < allowed else (middle, far)
            box.append((min(column) - Fraction(2) ** far, max(column) + Fraction(2) ** far))
            tail += beyond(feature, far)
        return tuple(box), tail.upper()

    def _coordinate(self, feature: int, step: int) -> Fraction:
        low, high = self.box[feature]
        return low + (high - low) * Fraction(step, _GRID)

    def _squared(self, feature: int, step: int) -> tuple[arb, Any, Any]:
        """The coordinate, its squared difference from each centre, and whether the centre is certainly past it."""
        x = self._coordinate(feature, step)
        exact = balls.rational(x)
        differences = [exact - balls.rational(centre[feature]) for centre in self.centres]
        self.spent += len(differences) + _OVERHEAD
        return frozen((ball(x), np.array([arb(d * d) for d in differences]), np.array([d < 0 for d in differences])))

    def _gaps(self, feature: int, start: int, end: int) -> Any:
        """The least squared difference between each centre and the range."""
        (_, to_start, past_start), (_, to_end, past_end) = self.squared(feature, start), self.squared(feature, end)
        return frozen(np.where(past_end, to_end, np.where(past_start, arb(0), to_start)))

    def _sum(self, kind: type[GapPairs], coordinates: Sequence[arb], squared: Sequence[Any]) -> arb:
        decaying = all(kernel.decaying for kernel, _ in self.expansions)
        dot = None if decaying else reduce(add, [c * x for c, x in zip(self.columns, coordinates, strict=True)])
        self.spent += len(self.expansions) * (len(self.centres) + _OVERHEAD)
        parts = (np.dot(kernel.formula(kind(squared, dot)), column) for kernel, column in self.expansions)
        return total(parts) + self.constant

    def _value(self, corner: tuple[int, ...]) -> arb:
        """An exact upper bound on |e| at a corner, which is also tried as the witness."""
        coordinates, squared, _ = zip(*(self.squared(k, step) for k, step in enumerate(corner)), strict=True)
        value = self._sum(GapPairs, coordinates, squared)
        if value.is_finite() and value.abs_lower() > self.best:
            self.best = value.abs_lower()
            self.witness = tuple(self._coordinate(k, step) for k, step in enumerate(corner))
        return _ceiling(abs(value))

    def _anywhere(self, feature: int, steps: int) -> tuple[arb, arb, list[arb]]:
        """A side, the error along it by the norm, and the error of any one centre for each curved kernel."""
        side = ball(self._coordinate(feature, steps) - self._coordinate(feature, 0))
        by_norm = cells.error_by_norm(*self.norm, self.space, feature, side) if self.norm else arb.pos_inf()
        each = [cells.error_of_any_centre(kernel, self.space, feature, side) for kernel, _ in self.curved or ()]
        return side, _ceiling(by_norm), each

    def _cell(self, ranges: tuple[tuple[int, int], ...], look_at_centres: bool) -> _Cell:
        highest = max(map(self.value, product(*ranges)))
        self.spent += 2 * _OVERHEAD
        if self.curved is None:
            longest = max(range(len(ranges)), key=lambda k: ranges[k][1] - ranges[k][0])
            return _Cell(-_ceiling(abs(self._over(ranges))), next(self.serials), ranges, longest, False)
        sides, errors, anywhere = zip(*(self.errors_anywhere(k, b - a) for k, (a, b) in enumerate(ranges)), strict=True)
        if look_at_centres and not highest + total(errors) < self.best:
            by_centres = self._errors_by_centres(ranges, sides, anywhere)
            # The dearer bound is dropped for good where the norm does far better.
            look_at_centres = not (total(errors) < self.best and 4 * total(errors) < total(by_centres))
            errors = tuple(map(min, errors, by_centres))
        split = errors.index(max(errors))
        return _Cell(-_ceiling(highest + total(errors)), next(self.serials), ranges, split, look_at_centres)

    def _errors_by_centres(
        self, ranges: Sequence[tuple[int, int]], sides: Sequence[arb], anywhere: Sequence[list[arb]]
    ) -> list[arb]:
        gaps = [self.gaps(k, *ends) for k, ends in enumerate(ranges)]
        errors = [arb(0)] * len(ranges)
        for index, (kernel, weights) in enumerate(self.curved or ()):
            self.spent += (len(ranges) + 1) * (len(self.centres) + _OVERHEAD)
            for k, nearby in enumerate(cells.errors_of_each_centre(kernel, gaps, sides)):
                cap = anywhere[k][index]
                errors[k] += total(w * (e if e < cap else cap) for w, e in zip(weights, nearby, strict=True))
        return list(map(_ceiling, errors))

    def _over(self, ranges: Sequence[tuple[int, int]]) -> arb:
        """e on the whole cell at once: first order, but it needs nothing of the kernel."""
        spans = [self.squared(k, start)[0].union(self.squared(k, end)[0]) for k, (start, end) in enumerate(ranges)]
        differences = [column - span for column, span in zip(self.columns, spans, strict=True)]
        return self._sum(RangePairs, spans, [d * d for d in differences])


def _ceiling(value: arb) -> arb:
    """An exact upper bound, so that `max`, `min` and the heap compare numbers and never overlapping balls or NaN."""
    return value.upper() if value.is_finite() else arb.pos_inf()
