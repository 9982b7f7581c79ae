"""A problem as the sum Σ weight·φ(shift + u[plus] − u[minus]) + λ‖f‖², where u is f, plus any free intercept."""

from collections import defaultdict
from functools import cached_property
from typing import Any, NamedTuple

from flint import fmpq

from verify.checker.kernels import read_kernel
from verify.checker.losses import read_loss
from verify.checker.numbers import ZERO, Point, Unchecked, exact, point, total

NOWHERE = -1  # the index of a 0 after the last input
_KEYS = {"loss", "kernel", "lambda", "offset", "intercept", "pairwise", "box", "data", "x", "y", "weights", "noise"}


class Term(NamedTuple):
    weight: fmpq
    shift: fmpq
    plus: int
    minus: int


class Problem:
    def __init__(self, spec: dict[str, Any], data: dict[str, Any]) -> None:
        if unknown := {*spec, *data} - _KEYS:
            raise Unchecked(f"the problem's key {min(unknown)!r} is unknown")
        self.spec, self.noise = spec, data.get("noise", {})
        self.x, self.y = list(map(point, data["x"])), point(data["y"])
        weights = point(data.get("weights", [1] * len(self.y)))
        self.lam, self.offset = exact(spec["lambda"]), exact(spec.get("offset", 0))
        self.intercept, self.pairwise = spec.get("intercept", False), spec.get("pairwise")
        (self.features,), whole = set(map(len, self.x)), total(weights)
        self.kernel, self.loss = read_kernel(spec["kernel"], self.features), read_loss(spec["loss"], self.noise)
        self.box = list(map(point, spec.get("box", ())))
        if self.lam <= 0 or min(weights) < 0 or not whole:
            raise ValueError("lambda and the weights must be positive")
        if self.pairwise and (self.noise or self.intercept or self.offset):
            raise Unchecked("pairs with noise, an intercept or an offset")
        self.weights = [weight / whole for weight in weights]
        self.atoms: dict[tuple[Point, fmpq], fmpq] = defaultdict(fmpq)  # the mass of each distinct (x, y)
        self.masses: dict[Point, fmpq] = defaultdict(fmpq)  # and of each distinct x
        for x, y, weight in sorted(zip(self.x, self.y, self.weights, strict=True)):
            if weight:
                self.atoms[x, y] += weight
                self.masses[x] += weight
        self.inputs = list(self.masses)

    @cached_property
    def terms(self) -> list[Term]:
        index = {x: i for i, x in enumerate(self.inputs)}
        atoms = [(mass, index[x], y) for (x, y), mass in self.atoms.items()]
        if self.pairwise:
            pairs = [(p * q, i, j, y - other) for p, i, y in atoms for q, j, other in atoms if i != j]
            if {"ranking": True, "difference": False}[self.pairwise]:
                return [Term(2 * weight, ZERO, i, j) for weight, i, j, lead in pairs if lead > 0]
            return [Term(weight, lead, j, i) for weight, i, j, lead in pairs]
        if not self.loss.of_margin:
            return [Term(mass, y - self.offset, NOWHERE, i) for mass, i, y in atoms]
        if any(abs(y) != 1 for _, _, y in atoms):
            raise ValueError("a label is neither 1 nor −1")
        return [Term(mass, y * self.offset, *((i, NOWHERE) if y > 0 else (NOWHERE, i))) for mass, i, y in atoms]

    def is_input(self, x: Point) -> bool:
        if self.kernel.size:
            return x in [(i,) for i in range(self.kernel.size)]
        return len(x) == self.features and all(low <= a <= high for a, (low, high) in zip(x, self.box, strict=False))
