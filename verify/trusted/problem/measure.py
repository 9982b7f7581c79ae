"""A weighted discrete measure."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import groupby
from types import MappingProxyType
from typing import Any
from weakref import WeakValueDictionary

from verify.trusted.numbers.exact import exact_text
from verify.trusted.problem.noise import Noise
from verify.trusted.problem.points import Point, Points, in_order

Masses = dict[Fraction, Fraction]


@dataclass(frozen=True)
class Measure:
    """Rows (x, y) in the user's order, with weights that sum to 1. With `noise`, each y is the centre of that law."""

    x: Points
    y: tuple[Fraction, ...]
    weights: tuple[Fraction, ...]
    noise: Noise | None = None

    def __post_init__(self) -> None:
        # Most weights are the same.
        runs = [weight * len(list(run)) for weight, run in groupby(self.weights)]
        if not len(self.x) == len(self.y) == len(self.weights) or min(runs) < 0 or sum(runs) != 1:
            raise ValueError("a measure has a target and a weight for each row, and its weights sum to 1")

    def __reduce__(self) -> tuple[Any, ...]:
        return _received, (self.x, self.y, self.weights, self.noise)

    @cached_property
    def by_input(self) -> Mapping[Point, Mapping[Fraction, Fraction]]:
        """The mass at each y of each input, in sorted order. Equal rows are merged; rows of weight 0 are gone."""
        merged: dict[Point, Masses] = {}
        for x, y, weight in zip(self.x, self.y, self.weights, strict=True):
            if weight:
                masses = merged.setdefault(x, {})
                masses[y] = masses[y] + weight if y in masses else weight
        return MappingProxyType({x: MappingProxyType(dict(sorted(merged[x].items()))) for x in in_order(merged)})

    @cached_property
    def rows(self) -> int:
        """A row of weight 0 is no part of a problem."""
        return sum(weight > 0 for weight in self.weights)

    @cached_property
    def support(self) -> Points:
        return Points(self.by_input)

    @cached_property
    def targets(self) -> frozenset[Fraction]:
        """The y that have mass."""
        return frozenset(y for masses in self.by_input.values() for y in masses)

    @property
    def marginal(self) -> list[Fraction]:
        """The mass of each point of `support`."""
        return [sum(masses.values(), Fraction(0)) for masses in self.by_input.values()]

    @cached_property
    def fingerprint(self) -> str:
        return hashlib.sha256(json.dumps(self.spec()).encode()).hexdigest()

    def spec(self) -> dict[str, Any]:
        spec: dict[str, Any] = {"x": list(map(list, self.x.texts)), "y": list(map(exact_text, self.y))}
        if len(set(self.weights)) > 1:
            spec["weights"] = list(map(exact_text, self.weights))
        return spec if self.noise is None else {**spec, "noise": self.noise.spec()}


_RECEIVED: WeakValueDictionary[tuple[Any, ...], Measure] = WeakValueDictionary()


def _received(*fields: Any) -> Measure:
    """A worker gets the same data with every batch. As one object, they are sorted once and compared at a glance."""
    return _RECEIVED.setdefault(fields, Measure(*fields))
