"""A part of a neighbourhood: the changes that are made, those that may follow, and sums over all of its problems."""

import base64
import heapq
import struct
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from flint import fmpq

from verify.checker.kernels import read_kernel
from verify.checker.losses import read_loss
from verify.checker.numbers import ONE, ZERO, Input, Interval, Point, Unchecked, exact, point, total

around = Interval.around
DROPPED = -1  # the class of a dropped row
FAR = ONE * 2**4000  # It stands for infinity: no stated end that is finite counts as more than a quarter of it.
_MOST_BYTES = 2**30


def numbers(stored: list[Any] | str) -> Point:
    if isinstance(stored, list):
        return point(stored)
    packed = zlib.decompressobj().decompress(base64.b64decode(stored), _MOST_BYTES)
    return tuple(fmpq(*entry.as_integer_ratio()) for (entry,) in struct.iter_unpack("<d", packed))


def matrix(stored: list[str] | str, rows: int) -> list[Point]:
    entries = numbers(stored)
    columns, rest = divmod(len(entries), rows)
    if rest:
        raise ValueError("a matrix has rows of different lengths")
    return [Input(entries[i * columns : (i + 1) * columns]) for i in range(rows)]


class Model:
    def __init__(self, proof: dict[str, Any], points: int, by_gamma: bool) -> None:
        self.width_key = "sklearn_gamma" if by_gamma else "width"  # what the cells of `width` hold
        self.spec = spec = proof["model"]
        self.weights, self.labels = numbers(spec["weights"]), tuple(map(int, numbers(spec["labels"])))
        self.x, self.at = matrix(spec["x"], len(self.labels)), matrix(spec["at"], points)
        self.kernel, self.loss = read_kernel(spec["kernel"], len(self.x[0])), read_loss(spec["loss"], {})
        self.intercept, self.offset = bool(spec["intercept"]), exact(spec["offset"])
        self.any_intercept = self.intercept and bool(spec.get("any_intercept"))
        self.outputs, self.classes = spec["outputs"], len(spec["outputs"][0]["factors"])
        self.targets = [numbers(each["y"] if each.get("y") else each["y_by_class"]) for each in self.outputs]
        self.groups = tuple(map(int, numbers(proof["groups"]))) if proof["groups"] else range(len(self.labels))
        if min(*self.weights, *self.labels) < 0 or not len(self.weights) == len(self.labels) == len(self.groups):
            raise ValueError("each row needs a weight, a class and a group")


@dataclass(frozen=True)
class Part:
    model: Model
    classes: tuple[int, ...]
    tau: Interval
    width: Interval | None
    drops: int = 0
    flips: int = 0
    droppable: frozenset[int] = frozenset()  # groups, which are single rows unless the audit names others
    flippable: frozenset[int] = frozenset()

    @property
    def rows(self) -> list[int]:
        return [j for j, label in enumerate(self.classes) if label != DROPPED]

    def settled(self) -> "Part":
        """With no more further changes than are open."""
        return replace(self, drops=min(self.drops, len(self.droppable)), flips=min(self.flips, len(self.flippable)))

    def further(self, j: int) -> list[int]:
        """The other classes that row j may take."""
        dropped = [DROPPED] if self.drops and self.model.groups[j] in self.droppable else []
        flipped = range(self.model.classes) if self.flips and j in self.flippable else ()
        return [] if self.classes[j] == DROPPED else dropped + [label for label in flipped if label != self.classes[j]]

    def total(self, term: Callable[[int, int], Interval], rows: int = 0) -> Interval:
        """Σ term(j, class of j), in every problem: for the rows as they are, plus the most that further changes add.

        Rows past the model's, up to `rows`, never change."""
        low = high = ZERO
        drops: dict[int, list[fmpq]] = defaultdict(lambda: [ZERO, ZERO])
        flips: dict[int, list[fmpq]] = defaultdict(lambda: [ZERO, ZERO])
        for j, label in enumerate(self.classes):
            own = term(j, label)
            low, high = low + own.low, high + own.high
            for other in self.further(j):
                changed = term(j, other)
                gains = own.low - changed.low, changed.high - own.high
                if other == DROPPED:
                    drops[self.model.groups[j]] = list(map(sum, zip(drops[self.model.groups[j]], gains, strict=True)))
                else:
                    flips[j] = list(map(max, flips[j], gains))
        down, up = (
            total(
                max(gain, ZERO)
                for k, table in ((self.drops, drops), (self.flips, flips))
                for gain in heapq.nlargest(k, (gains[side] for gains in table.values()))
            )
            for side in (0, 1)
        )
        fixed = sum((term(j, 0) for j in range(len(self.classes), rows)), around(0))
        return Interval(low - down, high + up) + fixed

    def count(self, classes: Any, by_weight: bool) -> Interval:
        return self.total(
            lambda j, label: around((self.model.weights[j] if by_weight else ONE) * int(label in classes))
        )

    @property
    def factor(self) -> Interval:
        """What multiplies every cost alike."""
        kind, model = self.model.spec["mean_over"], self.model
        fitted = total(model.weights) if kind == "weights" else len(model.labels)
        return self.tau * around(fitted) / self.count(range(model.classes), kind == "weights") if kind else self.tau

    def costs(self, output: dict[str, Any]) -> list[Interval]:
        """For each class, and last for a dropped row: the cost of a row of weight 1, but for the common `factor`."""
        costs = [around(exact(output["C"]) * factor) for factor in numbers(output["factors"])]
        if balance := output["balance"]:
            counts = [self.count(pool, balance["by_weight"]) for pool in balance["pools"]]
            for b, pool in enumerate(balance["pools"]):
                others = self.count(
                    {c for other in balance["pools"] if other is not pool for c in other}, balance["by_weight"]
                )
                for label in set(pool) & set(balance["classes"]):
                    costs[label] *= (around(1) + others / counts[b]) / around(len(counts))
        if min(cost.low for cost in costs) < 0 or min(self.tau, self.width or self.tau).low <= 0:
            raise ValueError("a cost or a width is negative")
        return [*costs, around(0)]

    def split(self, node: dict[str, Any]) -> Iterator["Part"]:
        """Parts that together hold every problem of this one."""
        for key in ("tau", "width"):
            if key in node:
                cell, cut = getattr(self, key), exact(node[key])
                if not cell.low <= cut <= cell.high:
                    raise Unchecked("a cell is cut outside itself")
                halves: Any = Interval(cell.low, cut), Interval(cut, cell.high)
                yield from (replace(self, **{key: half}) for half in halves)
                return
        rest, flipped = self, defaultdict(set)
        for unit, label in node["moves"]:
            rows = [j for j, group in enumerate(self.model.groups) if group == unit] if label == DROPPED else [unit]
            if min(rows, default=-1) < 0 or not any(label in rest.further(j) for j in rows):
                raise Unchecked("a move is not open")
            classes = tuple(label if j in rows else own for j, own in enumerate(rest.classes))
            if label == DROPPED:
                rest = replace(rest, droppable=rest.droppable - {unit})
                yield replace(rest, classes=classes, drops=rest.drops - 1)
            else:
                alone = isinstance(self.model.groups, range)
                closed = replace(rest, flippable=rest.flippable - {unit})
                yield replace(
                    closed,
                    classes=classes,
                    flips=rest.flips - 1,
                    droppable=rest.droppable - ({unit} if alone else set()),
                )
                flipped[unit].add(label)
                rest = closed if len(flipped[unit]) == self.model.classes - 1 else rest
        yield rest
