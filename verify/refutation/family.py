"""A family of small experiments, and the numbers (genes) that pick one of them."""

import itertools
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import Any

import numpy as np

from verify.model.claim import Claim
from verify.model.keys import Spec
from verify.model.loss import loss_families
from verify.model.problem import Problem
from verify.refutation.conditions import Fixed, losses_of
from verify.refutation.layouts import LAYOUTS, Layout, Spans
from verify.refutation.scope import HeldKernel, Scope, can_be_scored
from verify.solve.numbers import Floats
from verify.trusted.enclosures.localized import Regions
from verify.trusted.logic.traits import INTERCEPT, PAIRWISE, ROW_DROPPED
from verify.trusted.numbers.exact import exact
from verify.trusted.problem.loss import Loss
from verify.trusted.problem.regions import Box, Region

INPUTS = 3
_ATOMS = 5
_LOSSES_PER_LAYOUT = 2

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


def flat(genes: Genes) -> Floats:
    """The same memory, with one row of numbers for each experiment."""
    return genes.view(float).reshape(len(genes), -1)


def stepped(value: Any, step: Any) -> Any:
    """For floats and Fractions alike."""
    return np.where(step >= 0, value * (1 + abs(step)), value / (1 + abs(step)))[()]


@dataclass(frozen=True)
class Family:
    loss: Loss
    table: bool
    changes: tuple[str, ...]
    scope: Scope
    fixed: Fixed = ()
    layout: Layout | None = None  # of two localized SVMs on a table

    @property
    def pairs(self) -> bool:
        return PAIRWISE in self.scope.traits

    @property
    def held(self) -> HeldKernel | None:
        """In place of the Gaussians."""
        return self.scope.kernel if isinstance(self.scope.kernel, HeldKernel) else None

    @property
    def p(self) -> Fraction:
        return dict(self.fixed).get("p", Fraction(2))

    @property
    def rows(self) -> int:
        """Atoms are repeated until the first problem has this many."""
        return int(dict(self.fixed).get("n", 0))

    def rows_of(self, masses: Floats) -> Any:
        return np.maximum((masses > 0).sum(1), self.rows)

    def instance(self, claim: Claim) -> Claim:
        return _instance(claim, self.fixed)

    @property
    def intercept(self) -> bool:
        return INTERCEPT in self.scope.traits

    @property
    def inputs(self) -> tuple[list[int], list[int]]:
        """Where each atom sits in each problem. Pairs leave input 0 unobserved, which keeps their number down."""
        first = [1, 1, 2, 2] if self.pairs else [1, 1, 2, 2, 0]
        return first, [0, 0, 2, 2, 1] if "rows" in self.changes else first

    @property
    def margin(self) -> bool:
        return self.loss.family.argument == "margin"

    def parts(self, genes: Any) -> dict[str, tuple[Any, Any]]:
        """Each part of the first and of the second problem. `genes` may hold floats or Fractions."""
        atoms = len(self.inputs[0])
        steps = {"P": "mass_step", "rows": "mass_step", "lambda": "lam_step", "K": "kernel_step"}
        mass, move, lam, kernel = (genes[name] * int(what in self.changes) for what, name in steps.items())
        base, places = genes["base"].copy(), genes["places"].copy()
        if "rows" in self.changes:
            base[:, 0], places[:, 0] = base[:, 1] + move[:, None] * base[:, 0], places[:, 1] + move * places[:, 0]
        weights, y = abs(genes["weights"][:, :atoms]), genes["y"][:, :atoms]
        if self.margin and not self.pairs:
            y = 0 * y + np.array([1, -1, 1, -1, 1])
        shift, scale = kernel[:, None, None] * genes["drift"], genes["scale"][:, None, None]
        features = (base - genes["mirror"][:, None, None] * shift) * scale, (base + shift) * scale
        fixed = {name: value if weights.dtype == object else float(value) for name, value in self.fixed}
        moved = np.maximum(weights + mass[:, None] * genes["push"][:, :atoms], 0)
        weights, moved = (each / each.sum(1, keepdims=True) for each in (weights, moved))
        if "tv" in fixed:
            # The second measure moves along the line through both. The first fails if a mass would be negative.
            moved = weights + (moved - weights) * fixed["tv"] / abs(moved - weights).sum(1, keepdims=True)
            weights = weights * (moved >= 0).all(1, keepdims=True)
        if ROW_DROPPED in self.scope.traits and self.rows:
            weights = moved + (weights - moved) / self.rows
        return {
            "weights": (weights, moved),
            "y": (y, y if self.margin else y + move[:, None] * genes["push"][:, :atoms]),
            "lam": _lambdas(abs(genes["lam"]), lam, fixed),
            "features": features,
            "places": (places, places),
            "width": (0 * kernel + 1, stepped(1, kernel)),
        }

    def table_factor(self, first: Any, second: Any) -> Any:
        """What two stacks of tables are multiplied by, so that κ or δ has its fixed value."""
        sizes = {"kappa_squared": np.maximum(first, second), "delta": abs(first - second)}
        for name, value in self.fixed:
            if name in sizes:
                return (value if first.dtype == object else float(value)) / sizes[name].max((1, 2))
        return np.ones(len(first), int).astype(first.dtype)

    def problems(self, genes: Genes, kept: tuple[int, ...] = tuple(range(INPUTS))) -> tuple[Problem, Problem]:
        """The exact problems of one experiment, with each gene as its shortest decimal. A table keeps some inputs."""
        parts = self.parts(_exactly(genes))
        places = self.held.inputs(parts["places"][0][0].astype(float)) if self.held else parts["places"][0][0]
        mode = ("ranking" if self.margin else "difference") if self.pairs else None
        tables = [each[:, list(kept)] @ each[:, list(kept)].swapaxes(1, 2) for each in parts["features"]]
        factor = self.table_factor(*tables)[0] if self.table else 1

        def problem(side: int) -> Problem:
            weights, y, lam, _, _, width = (pair[side][0] for pair in parts.values())
            table = {"name": "table", "matrix": tables[side][0] * factor}
            kernel = table if self.table else {"name": "gaussian", "width": width}
            where: Spec = {"kernel": self.held.kernel, "box": self.held.space.box} if self.held else {"kernel": kernel}
            counts = _repeats(weights, 0 if side else self.rows)
            rows = np.repeat(np.arange(len(counts)), counts)
            x = [kept.index(i) if self.table else places[i] for i in np.take(self.inputs[side], rows)]
            weights = [weights[atom] / int(counts[atom]) for atom in rows]
            return Problem(
                x, y[rows], weights=weights, loss=self.loss, lam=lam, pairwise=mode, intercept=self.intercept, **where
            )

        return problem(0), problem(1)

    def lambda_factors(self, genes: Any) -> Any:
        """Of each region. A table has no other use for the places."""
        varied = self.layout is not None and (self.layout.first == self.layout.second or "lambda" in self.changes)
        return stepped(1, genes["places"] * int(varied))

    def regions(self, genes: Genes, problems: tuple[Problem, Problem]) -> Regions | None:
        if self.layout is None:
            return None
        (factors,) = self.lambda_factors(_exactly(genes))

        def side(spans: Spans, whole: Problem) -> tuple[Region, ...]:
            boxes = (Box.of({0: ((Fraction(low), -1), (Fraction(high), 1))}) for low, high in spans)
            return tuple(Region(box, whole.lam * f, whole.kernel) for box, f in zip(boxes, factors, strict=False))

        return side(self.layout.first, problems[0]), side(self.layout.second, problems[1])


def _exactly(genes: Genes) -> dict[str, Any]:
    decimals = np.frompyfunc(lambda value: exact(repr(float(value))), 1, 1)
    return {name: decimals(genes[name]) for name in GENES.names or ()}


@lru_cache(maxsize=256)
def _instance(claim: Claim, fixed: Fixed) -> Claim:
    return claim.given(dict(fixed))


def _repeats(masses: Any, rows: int) -> Any:
    """How often each atom is written. The rows weigh the same if the masses are multiples of 1/rows."""
    counts, sizes = (masses != 0).astype(int), masses.astype(float)
    for _ in range(rows - counts.sum()):
        counts[(sizes / np.maximum(counts, 1)).argmax()] += 1
    return counts


def _lambdas(free: Any, step: Any, fixed: dict[str, Any]) -> tuple[Any, Any]:
    zero = 0 * free
    if "lam1" in fixed or "lam2" in fixed:
        other = stepped(zero + fixed.get("lam1", fixed.get("lam2")), step)
        return zero + fixed.get("lam1", other), zero + fixed.get("lam2", other)
    if "lam_min" in fixed or "lam_max" in fixed:
        low = zero + fixed["lam_min"] if "lam_min" in fixed else fixed["lam_max"] / (1 + abs(step))
        high = zero + fixed.get("lam_max", low * (1 + abs(step)))
        return np.where(step >= 0, low, high), np.where(step >= 0, high, low)
    return free, stepped(free, step)


def _losses(fixed: Fixed, scope: Scope) -> list[Loss]:
    if isinstance(scope.loss, Loss):
        return [scope.loss]
    shipped = sorted(loss_families().values(), key=lambda family: len(family.parameters))
    wanted = tuple((name, value) for name, value in fixed if name in ("lip", "smooth"))
    usable = [scope.loss] if scope.loss else [each for each in shipped if can_be_scored(each, scope.traits)]
    return [loss for family in usable for loss in losses_of(family, wanted)]


def families(scope: Scope, fixed: Fixed = (), moving: bool = False) -> list[Family]:
    """The simplest first: one change before two."""
    changing = ("P", "lambda") if isinstance(scope.kernel, HeldKernel) else ("P", "lambda", "K")
    subsets = [c for size in (1, 2, 3) for c in itertools.combinations(changing, size)]
    subsets = (
        [("rows",), *subsets, *(("rows", each) for each in changing)]
        if moving and PAIRWISE not in scope.traits
        else subsets
    )
    tables = (False, True) if scope.kernel is None else (scope.kernel == "table",)
    kinds = itertools.product(subsets, tables, _losses(fixed, scope))
    return [Family(loss, table, changes, scope, fixed) for changes, table, loss in kinds]


def localized_families(scope: Scope, fixed: Fixed) -> list[Family]:
    """The losses take turns, since every one with every layout would leave no time to climb."""
    subsets = [c for size in range(4) for c in itertools.combinations(("P", "lambda", "K"), size)]
    kinds = [(c, layout) for c in subsets for layout in LAYOUTS if c or layout.first != layout.second]
    turns = zip(kinds * _LOSSES_PER_LAYOUT, itertools.cycle(_losses(fixed, scope)), strict=False)
    return [Family(loss, True, changes, scope, fixed, layout) for (changes, layout), loss in turns]
