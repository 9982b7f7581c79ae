"""Nodes of a proof for given parts: the fits that they need, and ever dearer leaves while a point stays open."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from fractions import Fraction
from functools import lru_cache, partial
from math import ceil, inf
from typing import Any, NamedTuple

import numpy as np

from verify.auditing.request import Request
from verify.check.reference import check_document
from verify.model.problem import Problem
from verify.reference.document import reference_document
from verify.solve.backends import GramCache
from verify.solve.batched import hints
from verify.solve.batched.dual import Dual
from verify.solve.batched.multipliers import lagrangians
from verify.solve.batched.primal import Primal
from verify.solve.batched.solver import Fit
from verify.solve.minimizer import minimize
from verify.solve.numbers import to_float
from verify.trusted.errors import InputError
from verify.trusted.neighbourhoods.batch import Batch
from verify.trusted.neighbourhoods.change import Part, is_point
from verify.trusted.neighbourhoods.cover import Question, Range
from verify.trusted.neighbourhoods.inputs import Scaled
from verify.trusted.neighbourhoods.leaves import Leaves
from verify.trusted.neighbourhoods.neighbourhood import Neighbourhood
from verify.trusted.neighbourhoods.packing import packed
from verify.trusted.neighbourhoods.precise import exact_problem
from verify.trusted.neighbourhoods.target import Demand, Limits
from verify.trusted.numbers.float_bounds import Bounds, Indices

Node = dict[str, Any]

_MOST_ROWS_FOR_A_BOX, _MOST_ROWS_FOR_ARB = 4000, 1000
_DIGITS = 15
# LIBSVM's rounding may put a dual variable on a box constraint if it is this near, as a share of all the boxes.
_INSIDE = 1e-13
_KEPT_ENTRIES = 2**20
_MULTIPLIER_REFITS = 200
# Another multiplier will not make up for a miss by this share of the prediction's margin.
_HOPELESS = 0.6
# The fitted values get more digits if one is in doubt by this share of their size, or most by this of their leeway.
_BLURRED, _DOUBTFUL = 1e-2, 2e-3


class Bounded(NamedTuple):
    """A node, and what it proves. `fit` is of the problem that makes no further change, and None if a step failed."""

    node: Node
    range: Range
    fit: Fit | None


class _Exhausted(Exception):
    pass


class Proposer:
    """`spent` counts work in refits. Other work counts by a model of its time, never by the clock."""

    def __init__(self, request: Request, advance: Callable[[int], None] = lambda _: None) -> None:
        self.request, self.advance, self.spent, self.limit = request, advance, 0, inf
        self.neighbourhood = Neighbourhood(request.model, **request.changes)
        self.model, self.change = self.neighbourhood.model, self.neighbourhood.change
        certified = lru_cache(2)(lambda text: check_document(json.loads(text)).certified)
        self.leaves = Leaves(self.neighbourhood, lambda stored: certified(json.dumps(stored)), slack=True)
        self.kernels, self.corners = self.leaves.kernels, dict[Part, Fit | None]()
        self.smooth = not self.model.loss.profile.has_kinks
        self.primal = self.smooth and self.model.linear
        self.solver = Primal(self.leaves) if self.primal else Dual(self.leaves)
        self.gamma_alone = self.model.gamma_scale and self.model.kernel.is_gaussian_mixture
        self.gamma_alone &= not (self.model.scaling or self.model.refitted)
        self.seconds, self.bytes = self._seconds_of_a_refit(), self._bytes_of_a_refit()
        if not self.primal and not np.abs(self.kernels.whole(self.kernels.fitted, None)[0].errors).max() < 1e60:
            raise InputError("the kernel's values are past the range of float64, in which an audit works")
        ((node, _),) = self._first_nodes([Part()], None)
        for leaves in self._dearer(Part(), node, self.solver.fitted) if self._is_blurred(node) else ():
            _add(node, leaves)
            if not self._is_blurred(node):
                break
        self.question = Question(self.leaves, request.demand, node)
        self.fitted = Bounded(node, self.question.ranges([Part()], [node])[0], self.solver.fitted)
        self.spent = 0

    def _seconds_of_a_refit(self) -> float:
        model, (n, d) = self.model, self.model.x.shape
        if self.primal:
            return (5e-3 + n * d * (1e-7 + 1e-9 * d)) * len(model.outputs)
        # Few rows and cells make small batches, which cost more for each refit.
        solving = max(2e-4, 6e-3 / n, 1.5e-3 * self.change.whole(0).is_cell) + 2e-9 * n * n
        kernel = 1e-8 * n * (n + len(model.at)) * ((model.scales and self.change.drop > 0) + 8 * model.refitted)
        return (solving * (1 + self.smooth) + kernel) * len(model.outputs)

    def _bytes_of_a_refit(self) -> float:
        """A kinked loss has few different dual variables, which compress well."""
        model, (n, d) = self.model, self.model.x.shape
        numbers = (d + 2) ** 2 if self.primal else n if self.smooth else n / 4
        return 11 * ((numbers + 50) * len(model.outputs) + (n + len(model.at)) * d * model.refitted)

    @contextmanager
    def for_free(self) -> Iterator[None]:
        """Work that any answer needs, or that was counted before."""
        kept, self.limit = (self.spent, self.limit), inf
        try:
            yield
        finally:
            self.spent, self.limit = kept

    def _is_blurred(self, fitted: Node) -> bool:
        outputs = self.leaves.enclose([Part()], [fitted], np.arange(len(self.model.at)))[0]
        widths, (low, high) = outputs.upper - outputs.lower, Limits.of(self.request.demand, outputs).inner
        # A tolerance is measured from the fitted value, so a move that ends within its doubt is never decided.
        doubts, size = widths / np.abs(high - low), min(outputs.size.max(), self.solver.loss.scale)
        return not (widths.max() < _BLURRED * size and np.median(np.fmin(doubts, 1)) < _DOUBTFUL)

    def spend(self, refits: float) -> None:
        self.spent += ceil(refits)
        self.advance(ceil(refits))

    def _afford(self, seconds: float) -> None:
        if self.spent + seconds / self.seconds + 1 > self.limit:
            raise _Exhausted
        self.spend(seconds / self.seconds)

    def base(self, part: Part, end: int = 0, width: int = 0) -> Part:
        """The problem that makes no further change, at a corner of the part's factors and widths."""
        if part.is_single:
            return part
        single = Part(width=part.width and (part.width[width],) * 2, moves=part.moves)
        return single._replace(tau=(self.neighbourhood.factor(part)[end] / self.neighbourhood.factor(single)[0],) * 2)

    def _inputs(self, part: Part) -> Node:
        """What the user's own steps make of the changed rows."""
        if not (self.request.refit and part.moves):
            return {}
        batch = Batch.of(self.neighbourhood, [part])
        try:
            kept, at = self.request.refit(batch.kept[0], batch.labels[0])
        except ValueError:
            return {}
        x = np.zeros((len(self.model.x), kept.shape[1]))
        x[batch.kept[0]] = kept
        return {"inputs": {"x": packed(x), "at": packed(at)}} if np.isfinite(x.sum() + at.sum()) else {}

    def fits(
        self, singles: Sequence[Part], starts: Sequence[Fit] | None, nodes: Sequence[Node] = ()
    ) -> list[Fit | None]:
        inputs = self.kernels.scaled(singles, nodes or list(map(self._inputs, singles)))
        posed = {k: scaled for k, scaled in enumerate(inputs) if scaled and np.isfinite(scaled.factors.upper).all()}
        self.spend(len(singles))
        found = self.solver.solve(
            [singles[k] for k in posed], list(posed.values()), starts and [starts[k] for k in posed]
        )
        return list(map(dict(zip(posed, found, strict=True)).get, range(len(singles))))

    def _corner_fits(
        self, parts: Sequence[Part], singles: Sequence[Part], starts: Sequence[Fit], nodes: Sequence[Node]
    ) -> list[Fit | None]:
        """Neighbouring cells share their corners, so those of the latest are kept."""
        if not any(part.is_cell for part in parts):
            return self.fits(singles, starts, nodes)
        if len(self.corners) * len(self.model.x) > _KEPT_ENTRIES:
            self.corners.clear()
        if new := list({single: k for k, single in enumerate(singles) if single not in self.corners}.values()):
            asked = [singles[k] for k in new]
            self.corners |= zip(asked, self.fits(asked, [starts[k] for k in new], [nodes[k] for k in new]), strict=True)
        self.spend(len(singles) - len(new))  # The leaf is most of the work.
        return [self.corners[single] for single in singles]

    def _first_nodes(self, parts: Sequence[Part], starts: Sequence[Fit] | None) -> list[tuple[Node, Fit | None]]:
        """With the cheapest leaves."""
        nodes = [{} if part.drops or part.flips else self._inputs(part) for part in parts]
        bases = [self._centre(part) if self.primal else self.base(part) for part in parts]
        fits = self._corner_fits(parts, bases, starts, nodes) if starts else [self.solver.fitted]
        if self.primal:
            for part, node, fit in zip(parts, nodes, fits, strict=True):
                if fit and part.is_single:
                    node["leaves"] = self._each_output("ellipsoid", part, fit.scaled, fit, None)
            return list(zip(nodes, fits, strict=True))
        corners = {k: [fit] for k, fit in enumerate(fits) if fit}
        wide = [k for k in corners if not parts[k].is_single]
        for corner in ((0, 1), (1, 0), (1, 1)):
            if some := [k for k in wide if self._has_corner(parts[k], *corner)]:
                singles, nearest = [self.base(parts[k], *corner) for k in some], [corners[k][-1] for k in some]
                for k, fit in zip(
                    some,
                    self._corner_fits([parts[k] for k in some], singles, nearest, [nodes[k] for k in some]),
                    strict=True,
                ):
                    corners[k].append(fit or corners[k][0])
        for k, own in corners.items():
            nodes[k]["leaves"] = [[{"gap": stored}] for stored in _packed(own)]
        return list(zip(nodes, fits, strict=True))

    def _stretched(self, part: Part, scaled: Scaled, fit: Fit) -> list[list[Node]]:
        """The values that gamma="scale" can take, as a cell."""
        ends = scaled.factors.lower.min() * (1 - 1e-5), scaled.factors.upper.max() * (1 + 1e-5)
        cell = self.kernels.stretches(scaled, *ends)
        bases = [self.base(part, end) for end in (0, 1) if self._has_corner(part, end, 0)]
        corners = [(base, own) for base in bases for own, _, _ in cell[::2]]
        self.spend(min(3 * len(corners), self.limit - self.spent))
        fits = [self.solver.solve([base], [own], [fit])[0] for base, own in corners]
        return [[{"stretched": {"ends": packed(np.array(ends)), "gap": stored}}] for stored in _packed(fits)]

    def _centre(self, part: Part) -> Part:
        return Part((sum(part.tau) / Fraction(2),) * 2 if part.is_cell else part.tau, None, part.moves)

    def _has_corner(self, part: Part, end: int, width: int) -> bool:
        spans = self.neighbourhood.factor(part), part.width or (0, 0)
        return all(span[0] < span[1] for span, far in zip(spans, (end, width), strict=True) if far)

    def _each_output(self, kind: str, part: Part, scaled: Scaled, fit: Fit, seconds: float | None) -> list[list[Node]]:
        """`seconds` is the time of one pass."""
        leaves: list[list[Node]] = [[] for _ in self.solver.outputs]
        spend = seconds and partial(self._afford, seconds)
        for output, own in enumerate(leaves):
            with suppress(np.linalg.LinAlgError, _Exhausted):
                if found := getattr(hints, kind)(self.solver, part, scaled, fit, output, spend):
                    own.append({kind: found})
        return leaves

    def _dearer(self, part: Part, node: Node, fit: Fit, worth: float = np.inf) -> Iterator[list[list[Node]]]:
        """Further leaves, in the order of their cost. A box is tried if it costs fewer refits than it is `worth`."""
        (scaled,), (n, d) = self.kernels.scaled([part], [node]), self.model.x.shape
        if scaled is None:
            return
        if self.gamma_alone and part.drops and not part.width and (worth < 3 or self.smooth):
            yield self._stretched(part, scaled, fit)
        if self.primal:
            yield self._each_output(
                "ellipsoid", part, scaled, fit, self.seconds + 4e-10 * n * min(d + 1, 32) ** 4 * (d < 32)
            )
        one_pass, inverse = 3e-3 + 1.2e-8 * n * n, 1e-7 * n * n + 4e-10 * n**3 * (not self.primal)
        one_width = part.width is None or is_point(part.width)
        if self.smooth and one_width and n <= _MOST_ROWS_FOR_A_BOX and 8 * one_pass + inverse < worth * self.seconds:
            self.spend(min(inverse / self.seconds, self.limit - self.spent))
            yield self._each_output("box", part, scaled, fit, one_pass)
        if part.is_single and n <= _MOST_ROWS_FOR_ARB:
            yield [self._reference(part, output, scaled) for output in self.solver.outputs]

    def _reference(self, part: Part, output: int, scaled: Scaled) -> list[Node]:
        with suppress(InputError, _Exhausted):
            if exact := exact_problem(self.neighbourhood, part, output, scaled):
                self._afford(0.05 + 2e-6 * len(exact.measure.x) ** 2)
                found = minimize(Problem.from_spec(exact.spec()), _DIGITS)
                terms = found.certified.objective.terms
                depths = (min(share, 1 - share) * to_float(terms[j].weight) for j, _, share in found.certified.pins)
                if not self.model.any_intercept or max(depths, default=0) > _INSIDE:
                    stored = reference_document(found, None, GramCache())
                    return [{"reference": stored}] if stored["digits"] else []
        return []

    def bounded(self, parts: Sequence[Part], starts: Sequence[Fit], points: Indices | None = None) -> list[Bounded]:
        # In the batches of the check, so that it gives the same bits, and finds the solver's kernels still at hand.
        found, step = list[Bounded](), self.question.together
        for first in range(0, len(parts), step):
            some = parts[first : first + step]
            nodes, fits = zip(*self._first_nodes(some, starts[first : first + step]), strict=True)
            found += map(Bounded, nodes, self.question.ranges(some, nodes, points), fits)
        return found

    def improved(
        self, found: Bounded, points: Indices | None, is_open: Callable[[Range], Any], worth: float
    ) -> Bounded:
        node, proved, fit = found
        for leaves in self._dearer(proved.part, node, fit, worth) if fit and is_open(proved) else ():
            if any(leaves):
                proved = proved.both(self.question.ranges([proved.part], [{**node, "leaves": leaves}], points)[0])
                _add(node, leaves)
            if not is_open(proved):
                break
        return Bounded(node, proved, fit)

    def with_multipliers(self, found: Bounded, points: Indices, budget: float) -> Bounded:
        """Dual bounds for a kinked loss, point by point, on a part that has made no change yet."""
        (node, proved, _), model, fitted, target = found, self.model, self.solver.fitted, self.question.target
        is_plain = not (model.scales or model.refitted or model.functionals or self.change.groups is not None)
        if not (isinstance(self.solver, Dual) and self.solver.loss.straight and is_plain) or proved.part.flips:
            return found
        values, end = self.solver.predictions(fitted), self.spent + budget
        # With several classes it is the sign of each output that is held.
        low, high = target.inner if isinstance(target, Limits) else Limits.of(Demand(), Bounds.of(values)).inner
        claims = [(limits[k, i], k, i) for limits in (low, high) for k in self.solver.outputs for i in points.tolist()]
        for limit, output, point in sorted(claims, key=lambda own: -abs(own[0] - values[own[1:]])):
            if not np.isfinite(limit) or proved.part.width or not proved.part.drops or proved.kept[:, point].all():
                continue
            for own_hints in lagrangians(self.solver, proved.part, fitted, output, point, limit):
                if self.spent + _MULTIPLIER_REFITS > end:
                    return Bounded(node, proved, fitted)
                self.spend(_MULTIPLIER_REFITS)
                leaves = [[{"lagrangian": own_hints}] * (k == output) for k in self.solver.outputs]
                (own,) = self.question.ranges([proved.part], [{"leaves": leaves}], np.array([point]))
                bound = tuple(own.outputs[output, point])[int(limit > values[output, point])]
                if (miss := (bound - limit) / (limit - values[output, point])) < 0:
                    proved = proved.both(own)
                    _add(node, leaves)
                if not 0 <= miss < _HOPELESS:
                    break
        return Bounded(node, proved, fitted)


def _packed(corners: Sequence[Fit]) -> list[str]:
    """By output."""
    return list(map(packed, zip(*(fit.vectors for fit in corners), strict=True)))


def _add(node: Node, leaves: list[list[Node]]) -> None:
    node["leaves"] = [[*own, *more] for own, more in zip(node.get("leaves", [()] * len(leaves)), leaves, strict=True)]
