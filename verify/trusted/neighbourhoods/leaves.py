"""From the leaves of a proof to bounds on the predictions. Whatever a leaf holds, the bounds are true."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache, partial
from math import inf
from typing import Any

import numpy as np

from verify.trusted.certificates.certificate import Certificate
from verify.trusted.neighbourhoods import gap
from verify.trusted.neighbourhoods.batch import Batch
from verify.trusted.neighbourhoods.box import Box, Response, kernel_response, linear_response
from verify.trusted.neighbourhoods.change import Part, is_point
from verify.trusted.neighbourhoods.ellipsoid import Ball, Ellipsoid
from verify.trusted.neighbourhoods.inputs import Scaled
from verify.trusted.neighbourhoods.kernels import Cell, Kernels, Node
from verify.trusted.neighbourhoods.lagrangian import by_multiplier
from verify.trusted.neighbourhoods.neighbourhood import Neighbourhood
from verify.trusted.neighbourhoods.packing import unpacked
from verify.trusted.neighbourhoods.precise import by_certificate
from verify.trusted.neighbourhoods.smooth import Smooth, penalties_of, points_of, rows_of
from verify.trusted.numbers.float_bounds import Bounds, Floats, Indices
from verify.trusted.sealed import Sealed, frozen


class Leaves(Sealed):
    """`certify` reads a reference. With `slack`, bounds are wider, so that any machine's rounding bears them out."""

    neighbourhood: Neighbourhood
    kernels: Kernels
    _certify: Callable[[Any], Certificate]
    _slack: bool
    _response: Callable[[Scaled, Fraction | None, str], Response]

    def __init__(self, neighbourhood: Neighbourhood, certify: Callable[[Any], Certificate], slack: bool) -> None:
        self._seal(neighbourhood=neighbourhood, kernels=Kernels(neighbourhood), _certify=certify, _slack=slack)
        self._seal(_response=lru_cache(len(neighbourhood.model.outputs))(self._new_response))

    def enclose(self, parts: Sequence[Part], nodes: Sequence[Node], points: Indices) -> Bounds:
        """By part, output and point."""
        shape = len(parts), len(self.neighbourhood.model.outputs), len(points)
        low, high, inputs = np.full(shape, -inf), np.full(shape, inf), self.kernels.scaled(parts, nodes)

        def narrow(place: Any, found: Bounds) -> None:
            if self._slack:
                # More of a narrow bound is rounding, which differs between machines.
                width = np.nan_to_num(found.upper - found.lower, posinf=0)
                found = found.widened(width / 1024 + np.fmin(width / 32, (1 + found.size) / 2**14))
            low[place], high[place] = Bounds(low[place], high[place]).common(found)

        alike = defaultdict(list)
        for k, (part, node, scaled) in enumerate(zip(parts, nodes, inputs, strict=True)):
            if scaled is None:
                continue
            for output, leaves in enumerate(node.get("leaves", ())):
                for turn, leaf in enumerate(leaves):
                    ((kind, hints),) = leaf.items()
                    if kind == "gap":
                        cell, ends = self.kernels.widths(scaled, part.width), len(self._factors(part))
                        alike[output, turn, ends, part.width].append((k, cell, hints))
                    else:
                        with suppress(np.linalg.LinAlgError):
                            narrow((k, output), _KINDS[kind](self, part, output, scaled, hints, points))
        for (output, *_), members in alike.items():
            places, cells, hints = map(list, zip(*members, strict=True))
            narrow((places, output), self._by_gap([parts[k] for k in places], output, cells, hints)[:, points])
        return Bounds(low, high)

    def _factors(self, part: Part) -> Sequence[Fraction]:
        """On C, at each end of its cell."""
        span = self.neighbourhood.factor(part)
        return span[:1] if is_point(span) else span

    def _by_gap(self, parts: Sequence[Part], output: int, cells: Sequence[Cell], hints: Sequence[Any]) -> Bounds:
        neighbourhood, batch = self.neighbourhood, Batch.of(self.neighbourhood, parts)
        states = [batch.terms(output, raised) for raised in (0, *batch.other_classes)]
        spans = np.array(list(map(self._factors, parts)), object).T
        corners = np.stack([_floats(own).reshape(len(spans), min(len(cells[0]), 2), -1) for own in hints], 2)
        a, b = corners[..., :-1] * states[0].present, corners[..., -1] * neighbourhood.model.intercept
        if all(cell[0][0] is self.kernels.fitted for cell in cells):
            values, norms = self.kernels.values(cells[0], a, b)
        else:
            found = [self.kernels.values(cell, a[:, :, k : k + 1], b[..., k : k + 1]) for k, cell in enumerate(cells)]
            values, norms = Bounds.joined([each for each, _ in found]), np.concatenate([each for _, each in found])
        return gap.by_gap(batch, states, Bounds.of(spans) * neighbourhood.units[output], a, values, norms)

    def _by_stretched(self, part: Part, output: int, scaled: Scaled, hints: Node, points: Indices) -> Bounds:
        cell = [] if part.width else self.kernels.stretches(scaled, *_floats(hints["ends"]))
        return self._by_gap([part], output, [cell], [hints["gap"]])[0, points] if cell else Bounds(-inf, inf)

    def _new_response(self, scaled: Scaled, width: Fraction | None, stored: str) -> Response:
        model, curvatures = self.neighbourhood.model, np.abs(_floats(stored))
        if model.linear:
            return frozen(linear_response(rows_of(model, scaled), points_of(model, scaled), curvatures))
        return frozen(kernel_response(self.kernels.whole(scaled, width)[0], curvatures, model.intercept))

    def _linear(
        self, part: Part, output: int, scaled: Scaled, fit: Floats
    ) -> tuple[Smooth, Bounds, Bounds, Bounds, Bounds]:
        """The terms, their rows and fitted values, and the points with theirs."""
        model = self.neighbourhood.model
        if not model.linear:
            raise ValueError("this leaf is for a linear model")
        rows, at, penalties = (each(model, scaled) for each in (rows_of, points_of, penalties_of))
        u = (rows @ fit[:, None])[:, 0] + Bounds.where(np.arange(len(rows.lower)) < scaled.rows, model.offset, 0.0)
        predictions = (at @ fit[:, None])[:, 0] + model.offset * (not model.functionals)
        return Smooth(self.neighbourhood, part, output, penalties), rows, u, at, predictions

    def boxes(self, part: Part, output: int, scaled: Scaled, hints: Node) -> tuple[Callable[[Floats], Box], Bounds]:
        """The test of a box with any ends, and the predictions that it moves."""
        model, fit, width = self.neighbourhood.model, _floats(hints["fit"]), part.width and part.width[0]
        if model.linear:
            smooth, _, u, _, predictions = self._linear(part, output, scaled, fit)
            a = np.zeros(len(u.lower))
        else:
            smooth, a = Smooth(self.neighbourhood, part, output, None), fit[:-1]
            b = np.where(gap.balanced(a), fit[-1], np.nan) if model.intercept else 0.0
            values = self.kernels.whole(scaled, width)[0].combined(a) + b + model.offset
            u, predictions = values[: scaled.rows], values[scaled.rows :]
        return partial(Box, smooth, self._response(scaled, width, hints["curvatures"]), u, a), predictions

    def _by_box(self, part: Part, output: int, scaled: Scaled, hints: Node, points: Indices) -> Bounds:
        box, predictions = self.boxes(part, output, scaled, hints)
        return (predictions + box(_floats(hints["ends"]).reshape(-1, 2, len(_floats(hints["curvatures"])))).moves())[
            points
        ]

    def ellipsoid(self, part: Part, output: int, scaled: Scaled, hints: Node) -> tuple[Ellipsoid, Bounds, Bounds]:
        """With the points, and the predictions that it moves."""
        smooth, rows, u, at, predictions = self._linear(part, output, scaled, fit := _floats(hints["fit"]))
        basis = _floats(hints["basis"]).reshape(len(fit), len(fit))
        return Ellipsoid(smooth, rows, u, basis, bool(hints["moments"])), at, predictions

    def _by_ellipsoid(self, part: Part, output: int, scaled: Scaled, hints: Node, points: Indices) -> Bounds:
        ellipsoid, at, predictions = self.ellipsoid(part, output, scaled, hints)
        return predictions[points] + Ball(ellipsoid, _floats(hints["radius"]).item()).moves(at[points])

    def _by_lagrangian(self, part: Part, output: int, scaled: Scaled, hints: Node, points: Indices) -> Bounds:
        neighbourhood, shares = self.neighbourhood, np.zeros((scaled.rows, scaled.rows))
        if part.width:
            raise ValueError("this leaf is for the fitted width")
        shares[:, hints["receivers"]] = _floats(hints["shares"]).reshape(scaled.rows, -1)
        factors = Bounds.of(np.array([neighbourhood.factor(part)], object).T) * neighbourhood.units[output]
        batch, kernel = Batch.of(neighbourhood, [part]), self.kernels.whole(scaled, None)
        found = by_multiplier(
            batch, output, factors, kernel, hints["point"], _floats(hints["fit"]), shares, self._slack / 32
        )
        return Bounds.where(points == hints["point"], found, Bounds(-inf, inf))

    def _by_reference(self, part: Part, output: int, scaled: Scaled, hints: Node, points: Indices) -> Bounds:
        return by_certificate(self.neighbourhood, part, output, scaled, self._certify(hints))[points]


_KINDS = {
    "stretched": Leaves._by_stretched,
    "box": Leaves._by_box,
    "ellipsoid": Leaves._by_ellipsoid,
    "lagrangian": Leaves._by_lagrangian,
    "reference": Leaves._by_reference,
}


def _floats(stored: Any) -> Floats:
    return np.asarray(unpacked(stored), np.float64)
