"""From the leaves of a proof to bounds on the predictions. Whatever a leaf holds, the bounds are true."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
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
from verify.trusted.neighbourhoods.change import Part, Span
from verify.trusted.neighbourhoods.ellipsoid import Ball, Ellipsoid
from verify.trusted.neighbourhoods.inputs import Inputs, Scaled, kernel_matrix
from verify.trusted.neighbourhoods.lagrangian import by_multiplier
from verify.trusted.neighbourhoods.neighbourhood import Neighbourhood
from verify.trusted.neighbourhoods.packing import unpacked
from verify.trusted.neighbourhoods.precise import by_certificate
from verify.trusted.neighbourhoods.scaling import Scalings
from verify.trusted.neighbourhoods.smooth import Smooth, penalties_of, points_of, rows_of
from verify.trusted.numbers.float_bounds import Bounds, Floats, Indices, Matrix
from verify.trusted.sealed import Sealed, frozen, require

Node = Mapping[str, Any]


class Leaves(Sealed):
    """`certify` reads a reference. With `slack`, bounds are wider, so that any machine's rounding bears them out."""

    neighbourhood: Neighbourhood
    fitted: Scaled
    _certify: Callable[[Any], Certificate]
    _slack: bool
    _matrix: Callable[[Scaled, Fraction | None], tuple[Matrix, Floats]]
    _response: Callable[[Scaled, Fraction | None, str], Response]

    def __init__(self, neighbourhood: Neighbourhood, certify: Callable[[Any], Certificate], slack: bool) -> None:
        require(Neighbourhood, neighbourhood)
        fitted = Scaled(neighbourhood.inputs)
        if neighbourhood.model.scales:
            # It is kept, so it must not keep the arrays that made it.
            fitted = Scalings(Batch.of(neighbourhood, [Part()]), neighbourhood.inputs).of(0)
            fitted = Scaled(
                fitted.inputs, fitted.factors, partial(Bounds.of, frozen(fitted.shifts and fitted.shifts()))
            )
        self._seal(neighbourhood=neighbourhood, fitted=fitted, _certify=certify, _slack=slack)
        self._seal(_matrix=lru_cache(6)(partial(self._rows_of_kernel, None)))
        self._seal(_response=lru_cache(len(neighbourhood.model.outputs))(self._new_response))

    def scaled(self, parts: Sequence[Part], nodes: Sequence[Node]) -> list[Scaled | None]:
        """The inputs of each part. None where steps that we cannot see would make them."""
        model, found = self.neighbourhood.model, [self.fitted] * len(parts)
        if model.refitted:
            return [self._refitted(part, node) for part, node in zip(parts, nodes, strict=True)]
        if own := [k for k, part in enumerate(parts) if model.scales and (part.drops or part.counts[0])]:
            scalings = Scalings(Batch.of(self.neighbourhood, [parts[k] for k in own]), self.neighbourhood.inputs)
            for place, k in enumerate(own):
                found[k] = scalings.of(place)
        return list(found)

    def _refitted(self, part: Part, node: Node) -> Scaled | None:
        model = self.neighbourhood.model
        if part.drops or part.flips or (part.moves and "inputs" not in node):
            return None
        if not part.moves:
            return self.fitted
        inputs = Inputs(*(unpacked(node["inputs"][key]).reshape(len(getattr(model, key)), -1) for key in ("x", "at")))
        return Scalings(Batch.of(self.neighbourhood, [part]), inputs).of(0) if model.scales else Scaled(inputs)

    def kernel(self, scaled: Scaled, width: Fraction | None, rows: Indices | None = None) -> tuple[Matrix, Floats]:
        """K between the rows, or some of them, and all inputs, and at least √K(x, x) for each input."""
        shared = rows is None and scaled is self.fitted
        return self._matrix(scaled, width) if shared else self._rows_of_kernel(rows, scaled, width)

    def _rows_of_kernel(self, rows: Indices | None, scaled: Scaled, width: Fraction | None) -> tuple[Matrix, Floats]:
        model = self.neighbourhood.model
        rows, centred = np.arange(scaled.rows) if rows is None else rows, not (model.linear and model.intercept)
        kernel = self.neighbourhood.kernel_at(width)
        return frozen(kernel_matrix(kernel, scaled, rows, centred=centred, functionals=model.functionals))

    def enclose(self, parts: Sequence[Part], nodes: Sequence[Node], points: Indices) -> Bounds:
        """By part, output and point."""
        shape = len(parts), len(self.neighbourhood.model.outputs), len(points)
        low, high, inputs = np.full(shape, -inf), np.full(shape, inf), self.scaled(parts, nodes)

        def narrow(place: Any, found: Bounds) -> None:
            if self._slack:
                # More of a narrow bound is rounding, which differs between machines.
                width = np.nan_to_num(found.upper - found.lower, posinf=0)
                found += Bounds.around(0, width / 1024 + np.fmin(width / 32, (1 + found.size) / 2**14))
            low[place], high[place] = Bounds(low[place], high[place]).common(found)

        alike = defaultdict(list)
        for k, (part, node, scaled) in enumerate(zip(parts, nodes, inputs, strict=True)):
            if scaled is None:
                continue
            for output, leaves in enumerate(node.get("leaves", ())):
                for turn, leaf in enumerate(leaves):
                    ((kind, hints),) = leaf.items()
                    if kind == "gap":
                        alike[output, turn, len(set(self.neighbourhood.factor(part))), part.width].append((k, hints))
                    else:
                        with suppress(np.linalg.LinAlgError):
                            narrow((k, output), _KINDS[kind](self, part, output, scaled, hints, points))
        for (output, _, ends, width), members in alike.items():
            places, hints = map(list, zip(*members, strict=True))
            corners = np.stack(list(map(_floats, hints))).reshape(len(places), ends, len(set(width or [0])), -1)
            found = self._by_gap(
                [parts[k] for k in places], output, [inputs[k] for k in places], np.moveaxis(corners, 0, 2)
            )
            narrow((places, output), found[:, points])
        return Bounds(low, high)

    def _by_gap(self, parts: Sequence[Part], output: int, inputs: Sequence[Any], corners: Floats) -> Bounds:
        neighbourhood, batch = self.neighbourhood, Batch.of(self.neighbourhood, parts)
        states = [batch.terms(output, raised) for raised in (0, *batch.other_classes)]
        a, b = corners[..., :-1] * states[0].present, corners[..., -1] * neighbourhood.model.intercept
        if all(scaled is self.fitted for scaled in inputs):
            values, norms = self._values(self.fitted, parts[0].width, a, b)
        else:
            found = [
                self._values(own, parts[0].width, a[:, :, k : k + 1], b[..., k : k + 1]) for k, own in enumerate(inputs)
            ]
            values, norms = Bounds.joined([each for each, _ in found]), np.concatenate([each for _, each in found])
        spans = np.array([sorted(set(neighbourhood.factor(part))) for part in parts], object).T
        return gap.by_gap(batch, states, Bounds.of(spans) * neighbourhood.units[output], a, values, norms)

    def _values(self, scaled: Scaled, width: Span | None, a: Floats, b: Floats) -> tuple[Bounds, Floats]:
        """Ka + b, and √K(x, x), at the rows and the points. A kernel that serves one part is not worked out whole."""
        widths = [None] if width is None else sorted({*width, sum(width) / Fraction(2)})
        rows = None if scaled is self.fitted else np.union1d(np.flatnonzero(a.any((0, 1, 2))), 0)
        matrices, each = zip(*(self.kernel(scaled, own, rows) for own in widths), strict=True)
        norms, stretches = np.max(each, 0), [self.neighbourhood.stretch(widths[0], end) for end in widths[1:]]
        b = b[..., None] * (np.arange(len(norms)) < scaled.rows if self.neighbourhood.model.functionals else 1)
        values = gap.values_in_cell(matrices, stretches, norms.max(), a if rows is None else a[..., rows], b)
        return values, np.broadcast_to(norms, values.lower.shape)

    def _new_response(self, scaled: Scaled, width: Fraction | None, stored: str) -> Response:
        model, curvatures = self.neighbourhood.model, np.abs(_floats(stored))
        if model.linear:
            return frozen(linear_response(rows_of(model, scaled), points_of(model, scaled), curvatures))
        return frozen(kernel_response(self.kernel(scaled, width)[0], curvatures, model.intercept))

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
            values = self.kernel(scaled, width)[0].combined(a) + b + model.offset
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
        batch, kernel = Batch.of(neighbourhood, [part]), self.kernel(scaled, None)
        found = by_multiplier(
            batch, output, factors, kernel, hints["point"], _floats(hints["fit"]), shares, self._slack / 32
        )
        return Bounds.where(points == hints["point"], found, Bounds(-inf, inf))

    def _by_reference(self, part: Part, output: int, scaled: Scaled, hints: Node, points: Indices) -> Bounds:
        return by_certificate(self.neighbourhood, part, output, scaled, self._certify(hints))[points]


_KINDS = {
    "box": Leaves._by_box,
    "ellipsoid": Leaves._by_ellipsoid,
    "lagrangian": Leaves._by_lagrangian,
    "reference": Leaves._by_reference,
}


def _floats(stored: Any) -> Floats:
    return np.asarray(unpacked(stored), np.float64)
