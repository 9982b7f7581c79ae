"""Localized SVMs: on each side, the mean of the SVMs whose regions hold the input."""

from itertools import pairwise, product
from typing import Any

from flint import fmpq

from verify.checker.formulas import ON_INTERVALS, evaluate, parse
from verify.checker.minimizer import Minimizer
from verify.checker.numbers import Interval, Number, Point, exact, total
from verify.checker.problem import Problem


class Localized:
    def __init__(self, problem: Problem, regions: list[dict[str, Any]]) -> None:
        self.problem, self.regions = problem, regions
        self._conditions = [parse(region["where"]) for region in regions]
        self.minimizers: dict[int, Minimizer] = {}

    def holding(self, x: Point) -> list[int]:
        names = ON_INTERVALS | {f"x{k}": Interval.around(a) for k, a in enumerate(x)}
        return [b for b, condition in enumerate(self._conditions) if evaluate(condition, names)]

    def mass(self, b: int, masses: dict[Point, fmpq]) -> fmpq:
        return total(mass for x, mass in masses.items() if b in self.holding(x))

    def takes(self, b: int, minimizer: Minimizer) -> bool:
        """Whether it is the SVM of that region."""
        local, region, mass = (
            self.minimizers.setdefault(b, minimizer).problem,
            self.regions[b],
            self.mass(b, self.problem.masses),
        )
        atoms = {(x, y): own / mass for (x, y), own in self.problem.atoms.items() if b in self.holding(x)}
        spec = self.problem.spec | {"lambda": region["lambda"], "kernel": region["kernel"], "data": local.spec["data"]}
        same = local.spec == spec and local.atoms == atoms and local.noise == self.problem.noise
        return same and self.minimizers[b] is minimizer

    def at(self, x: Point) -> Number:
        return total(self.minimizers[b].at([x])[0] for b in self.holding(x)) / len(self.holding(x))


def representatives(first: Localized, second: Localized) -> list[Point]:
    """An input in each cell that the regions' borders cut, borders included."""
    problem = first.problem
    cuts = [set(side) for side in problem.box] or [set() for _ in range(problem.features)]
    for region in (*first.regions, *second.regions):
        for comparison in region["where"].split(" and "):
            words = [word for word in comparison.split() if word not in ("<", "<=", ">", ">=")]
            (feature,) = (int(word[1:]) for word in words if word[0] == "x")
            cuts[feature].update(exact(word) for word in words if word[0] != "x")
    axes = []
    for ends, a in zip(map(sorted, cuts), problem.inputs[0], strict=True):
        between = [(low + high) / 2 for low, high in pairwise(ends)]
        axes.append([ends[0] - 1, *ends, *between, ends[-1] + 1] if len(ends) > 2 * bool(problem.box) else [a])
    points = [(fmpq(i),) for i in range(problem.kernel.size)] or product(*axes)
    return list(filter(problem.is_input, points))
