"""A family of small experiments, and the numbers (genes) that pick one of them."""

import itertools
from collections.abc import Collection
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from verify.model.keys import Spec
from verify.model.loss import loss_families
from verify.model.problem import Problem
from verify.refutation.conditions import Fixed, losses_of
from verify.refutation.scope import KINDS, HeldKernel, Scope, can_be_scored
from verify.trusted.enclosures.localized import Regions
from verify.trusted.logic.traits import INTERCEPT, PAIRWISE, ROW_DROPPED, Trait
from verify.trusted.numbers.exact import exact
from verify.trusted.problem.loss import Loss
from verify.trusted.problem.regions import Box, Region

INPUTS = 3
_ATOMS = 5
_CHANGES = ("P", "lambda", "K")

# Second weights are max(0, weights + mass_step·push). λ₂ is λ₁ times or over 1 + |lam_step|, by its sign, and so is the
# second width. A table holds the dot products of scale·(base + kernel_step·drift), and the first one those of
# scale·(base − mirror·kernel_step·drift), so both are positive semidefinite. Gaussians sit at the places.
# Where rows move, they do so between input 1 and input 0, which lies mass_step times its own gene away, and each target
# by mass_step·push.
GENES = np.dtype(
    [
        ("weights", float, _ATOMS),
        ("push", float, _ATOMS),
        ("mirror", float),
        ("drift", float, (INPUTS, INPUTS)),
        ("base", float, (INPUTS, INPUTS)),
        ("places", float, INPUTS),
        ("scale", float),
        ("mass_step", float),
        ("lam_step", float),
        ("kernel_step", float),
        ("lam", float),
        ("y", float, _ATOMS),
    ]
)
Genes = Any  # an array of GENES, one entry for each experiment

# For each of two localized SVMs on a table, the first and the last input of each region.
Layout = tuple[tuple[tuple[int, int], ...], ...]
_WHOLE, _LOW, _HIGH, _OVERLAPPING = ((0, 2),), ((0, 0), (1, 2)), ((0, 1), (2, 2)), ((0, 1), (1, 2))
_LAYOUTS: list[Layout] = [(spans, spans) for spans in (_HIGH, _OVERLAPPING, _LOW, ((0, 2), (1, 1), (1, 2)))]
_LAYOUTS += [(_LOW, _HIGH), (_HIGH, _LOW), (_WHOLE, _HIGH), (_OVERLAPPING, _HIGH)]
_LOSSES_PER_LAYOUT = 2


class Side(NamedTuple):
    """The first or the second problem of many experiments, in floats or in Fractions."""

    inputs: list[int]  # where each atom sits
    weights: Any
    y: Any
    lam: Any
    table: Any
    places: Any  # with the width, in place of the table
    width: Any


@dataclass(frozen=True)
class Family:
    loss: Loss
    kernel: HeldKernel | str
    changes: tuple[str, ...]
    traits: frozenset[Trait]
    fixed: Fixed = ()
    layout: Layout = ()

    @property
    def p(self) -> Fraction:
        return dict(self.fixed).get("p", Fraction(2))

    @property
    def rows(self) -> int:
        """Atoms are repeated until the first problem has this many."""
        return int(dict(self.fixed).get("n", 0))

    @property
    def margin(self) -> bool:
        return self.loss.family.argument == "margin"

    def sides(self, genes: Any) -> tuple[Side, Side]:
        """`genes` may hold floats or Fractions."""
        # Pairs leave input 0 unobserved, which keeps their number down.
        inputs = [1, 1, 2, 2] if PAIRWISE in self.traits else [1, 1, 2, 2, 0]
        steps = {"P": "mass_step", "rows": "mass_step", "lambda": "lam_step", "K": "kernel_step"}
        mass, move, lam, kernel = (genes[name] * int(what in self.changes) for what, name in steps.items())
        fixed = {name: value if mass.dtype == object else float(value) for name, value in self.fixed}
        weights, push, y = (genes[name][:, : len(inputs)] for name in ("weights", "push", "y"))
        if self.margin and PAIRWISE not in self.traits:
            y = 0 * y + np.array([1, -1, 1, -1, 1])
        base, places, moved = genes["base"].copy(), genes["places"].copy(), inputs
        if "rows" in self.changes:
            moved = [0, 0, 2, 2, 1]
            base[:, 0], places[:, 0] = base[:, 1] + move[:, None] * base[:, 0], places[:, 1] + move * places[:, 0]
        first, second = _measures(abs(weights), mass[:, None] * push, fixed)
        if ROW_DROPPED in self.traits and self.rows:
            first = second + (first - second) / self.rows
        shift, scale = kernel[:, None, None] * genes["drift"], genes["scale"][:, None, None]
        features = (base - genes["mirror"][:, None, None] * shift) * scale, (base + shift) * scale
        tables = _tables(*features, fixed if self.kernel == "table" else {})
        lams, targets = _lambdas(abs(genes["lam"]), lam, fixed), y if self.margin else y + move[:, None] * push
        return (
            Side(inputs, first, y, lams[0], tables[0], places, 0 * kernel + 1),
            Side(moved, second, targets, lams[1], tables[1], places, _stepped(1, kernel)),
        )

    def lambda_factors(self, genes: Any) -> Any:
        """Of each region. A table has no other use for the places."""
        return _stepped(1, genes["places"] * int(self.layout[0] == self.layout[1] or "lambda" in self.changes))

    def problems(self, genes: Genes, spare: Collection[int] = range(INPUTS)) -> tuple[Problem, Problem]:
        """The exact problems of one experiment, with each gene as its shortest decimal."""
        first, second = (Side(inputs, *(part[0] for part in rest)) for inputs, *rest in self.sides(_exactly(genes)))
        # Of the inputs that have no mass, a table keeps only the `spare` ones.
        kept = sorted({*spare, *(side.inputs[k] for side in (first, second) for k in np.flatnonzero(side.weights))})
        pairwise = ("ranking" if self.margin else "difference") if PAIRWISE in self.traits else None

        def problem(side: Side, rows: int) -> Problem:
            where: Spec = {"kernel": {"name": "gaussian", "width": side.width}}
            points = dict(enumerate(side.places))
            if isinstance(held := self.kernel, HeldKernel):
                where = {"kernel": held.kernel, "box": held.space.box}
                points = {i: held.grid[k] for i, k in enumerate(held.numbers(side.places.astype(float)))}
            elif self.kernel == "table":
                where = {"kernel": {"name": "table", "matrix": side.table[np.ix_(kept, kept)]}}
                points = {i: k for k, i in enumerate(kept)}
            counts = _repeats(side.weights, rows)
            atoms = np.repeat(np.arange(len(counts)), counts)
            x, weights = [points[side.inputs[k]] for k in atoms], [side.weights[k] / int(counts[k]) for k in atoms]
            setting = {"loss": self.loss, "lam": side.lam, "pairwise": pairwise, "intercept": INTERCEPT in self.traits}
            return Problem(x, side.y[atoms], weights=weights, **setting, **where)

        return problem(first, self.rows), problem(second, 0)

    def regions(self, genes: Genes, problems: tuple[Problem, Problem]) -> Regions | None:
        def side(spans: tuple[tuple[int, int], ...], whole: Problem) -> tuple[Region, ...]:
            (factors,) = self.lambda_factors(_exactly(genes))
            boxes = (Box.of({0: ((Fraction(low), -1), (Fraction(high), 1))}) for low, high in spans)
            return tuple(Region(box, whole.lam * f, whole.kernel) for box, f in zip(boxes, factors, strict=False))

        return (side(self.layout[0], problems[0]), side(self.layout[1], problems[1])) if self.layout else None


def _exactly(genes: Genes) -> dict[str, Any]:
    decimals = np.frompyfunc(lambda value: exact(repr(float(value))), 1, 1)
    return {name: decimals(genes[name]) for name in GENES.names or ()}


def _repeats(masses: Any, rows: int) -> Any:
    """How often each atom is written. The rows weigh the same if the masses are multiples of 1/rows."""
    counts, sizes = (masses != 0).astype(int), masses.astype(float)
    for _ in range(rows - counts.sum()):
        counts[(sizes / np.maximum(counts, 1)).argmax()] += 1
    return counts


def _stepped(value: Any, step: Any) -> Any:
    return np.where(step >= 0, value * (1 + abs(step)), value / (1 + abs(step)))


def _measures(weights: Any, step: Any, fixed: dict[str, Any]) -> tuple[Any, Any]:
    first, second = (each / each.sum(1, keepdims=True) for each in (weights, np.maximum(weights + step, 0)))
    if "tv" not in fixed:
        return first, second
    # The second measure moves along the line through both. The first fails if a mass would be negative.
    second = first + (second - first) * fixed["tv"] / abs(second - first).sum(1, keepdims=True)
    return first * (second >= 0).all(1, keepdims=True), second


def _tables(ours: Any, theirs: Any, fixed: dict[str, Any]) -> list[Any]:
    """Of these features, but scaled so that κ or δ has its fixed value."""
    first, second = (features @ features.swapaxes(1, 2) for features in (ours, theirs))
    for name, sizes in (("delta", abs(first - second)), ("kappa_squared", np.maximum(first, second))):
        if name in fixed:
            return [table * fixed[name] / sizes.max((1, 2), keepdims=True) for table in (first, second)]
    return [first, second]


def _lambdas(free: Any, step: Any, fixed: dict[str, Any]) -> tuple[Any, Any]:
    zero = 0 * free
    if "lam1" in fixed or "lam2" in fixed:
        other = _stepped(zero + fixed.get("lam1", fixed.get("lam2")), step)
        return zero + fixed.get("lam1", other), zero + fixed.get("lam2", other)
    if "lam_min" in fixed or "lam_max" in fixed:
        low = zero + fixed["lam_min"] if "lam_min" in fixed else fixed["lam_max"] / (1 + abs(step))
        high = zero + fixed.get("lam_max", low * (1 + abs(step)))
        return np.where(step >= 0, low, high), np.where(step >= 0, high, low)
    return free, _stepped(free, step)


def _losses(fixed: Fixed, scope: Scope) -> list[Loss]:
    if isinstance(scope.loss, Loss):
        return [scope.loss]
    shipped = sorted(loss_families().values(), key=lambda family: len(family.parameters))
    wanted = tuple((name, value) for name, value in fixed if name in ("lip", "smooth"))
    usable = [scope.loss] if scope.loss else [each for each in shipped if can_be_scored(each, scope.traits)]
    return [loss for family in usable for loss in losses_of(family, wanted)]


def families(scope: Scope, fixed: Fixed = (), moving: bool = False) -> list[Family]:
    """The simplest first: one change before two."""
    changing = _CHANGES[:2] if isinstance(scope.kernel, HeldKernel) else _CHANGES
    subsets = [c for size in (1, 2, 3) for c in itertools.combinations(changing, size)]
    if moving and PAIRWISE not in scope.traits:
        subsets = [("rows",), *subsets, *(("rows", each) for each in changing)]
    kinds = itertools.product(subsets, [scope.kernel] if scope.kernel else KINDS, _losses(fixed, scope))
    return [Family(loss, kernel, changes, scope.traits, fixed) for changes, kernel, loss in kinds]


def localized_families(scope: Scope, fixed: Fixed) -> list[Family]:
    """The losses take turns, since every one with every layout would leave no time to climb."""
    subsets = [c for size in range(4) for c in itertools.combinations(_CHANGES, size)]
    kinds = [(c, layout) for c in subsets for layout in _LAYOUTS if c or layout[0] != layout[1]]
    turns = zip(kinds * _LOSSES_PER_LAYOUT, itertools.cycle(_losses(fixed, scope)), strict=False)
    return [Family(loss, "table", changes, scope.traits, fixed, layout) for (changes, layout), loss in turns]
