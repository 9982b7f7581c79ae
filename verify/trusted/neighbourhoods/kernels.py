"""The inputs of each part, and the kernel between them. What serves more than once is kept."""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache, partial
from typing import Any

import numpy as np

from verify.trusted.neighbourhoods import gap
from verify.trusted.neighbourhoods.batch import Batch
from verify.trusted.neighbourhoods.change import UNCHANGED, Part, Span, is_point
from verify.trusted.neighbourhoods.inputs import Inputs, Scaled, kernel_matrix
from verify.trusted.neighbourhoods.neighbourhood import Neighbourhood
from verify.trusted.neighbourhoods.packing import unpacked
from verify.trusted.neighbourhoods.scaling import Scalings
from verify.trusted.numbers.float_bounds import Bounds, Floats, Indices, Matrix
from verify.trusted.sealed import Sealed, frozen, require

Node = Mapping[str, Any]
# One kernel, or those at the start, middle and end of a cell, each with its factor on squared distances.
Cell = Sequence[tuple[Scaled, Fraction | None, Fraction]]

_KEPT_ENTRIES = 2**24


class Kernels(Sealed):
    neighbourhood: Neighbourhood
    fitted: Scaled
    _whole: Callable[[Fraction | None], tuple[Matrix, Floats]]
    _recent: dict[Any, tuple[Indices, Matrix, Floats]]  # a solver asks for the rows that a leaf will need next

    def __init__(self, neighbourhood: Neighbourhood) -> None:
        require(Neighbourhood, neighbourhood)
        fitted = Scaled(neighbourhood.inputs)
        if neighbourhood.model.scales:
            # It is kept, so it must not keep the arrays that made it.
            own = Scalings(Batch.of(neighbourhood, [Part()]), neighbourhood.inputs).of(0)
            fitted = Scaled(own.inputs, own.factors, partial(Bounds.of, frozen(own.shifts and own.shifts())))
        size = fitted.rows * (fitted.rows + len(fitted.inputs.at))
        whole = lru_cache(4 + _KEPT_ENTRIES // size)(lambda width: self._new(fitted, width, np.arange(fitted.rows)))
        self._seal(neighbourhood=neighbourhood, fitted=fitted, _whole=whole, _recent={})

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

    def _new(self, scaled: Scaled, width: Fraction | None, rows: Indices) -> tuple[Matrix, Floats]:
        model, kernel = self.neighbourhood.model, self.neighbourhood.kernel_at(width)
        centred = not (model.linear and model.intercept)
        matrix, norms = kernel_matrix(kernel, scaled, rows, centred=centred, functionals=model.functionals)
        for array in (*matrix, norms):
            array.flags.writeable = False
        return matrix, norms

    def whole(self, scaled: Scaled, width: Fraction | None) -> tuple[Matrix, Floats]:
        """K between the rows and all inputs, and at least √K(x, x) for each input."""
        return self._whole(width) if scaled is self.fitted else self._new(scaled, width, np.arange(scaled.rows))

    def some(self, scaled: Scaled, width: Fraction | None, needed: Any) -> tuple[Indices, Matrix, Floats]:
        """The same for some rows, which come first. They include those where `needed` is not 0."""
        if scaled is self.fitted:
            return np.arange(scaled.rows), *self._whole(width)
        rows, key = np.union1d(np.flatnonzero(needed), 0), (scaled.inputs, width, np.array([*scaled.factors]).tobytes())
        if not self.neighbourhood.model.kernel.gaussian_rates:  # Others may depend on the centres, too.
            return rows, *self._new(scaled, width, rows)
        if key not in self._recent or np.count_nonzero(needed[self._recent[key][0]]) < np.count_nonzero(needed):
            self._recent[key] = frozen(rows), *self._new(scaled, width, rows)
            while len(self._recent) > 1 + _KEPT_ENTRIES // self._recent[key][1].values.size:
                del self._recent[next(own for own in self._recent if own != key)]
        return self._recent[key]

    def widths(self, scaled: Scaled, width: Span | None) -> Cell:
        if width is None or is_point(width):
            return [(scaled, width and width[0], UNCHANGED[0])]
        return [
            (scaled, own, self.neighbourhood.stretch(width[0], own))
            for own in (width[0], sum(width) / Fraction(2), width[1])
        ]

    def stretches(self, scaled: Scaled, low: float, high: float) -> Cell:
        """Where gamma alone follows the rows, its factor on the inputs makes a cell as the width does."""
        model = self.neighbourhood.model
        if model.scaling or not model.kernel.is_gaussian_mixture:
            raise ValueError("this leaf is for a mixture of Gaussians whose gamma alone follows the rows")
        holding = 0 < low <= scaled.factors.lower.min() and scaled.factors.upper.max() <= high and low * 1.000001 < high
        ends = (low, (low + high) / 2, high) if holding else ()
        return [
            (Scaled(scaled.inputs, np.full(model.x.shape[1], own)), None, (Fraction(own) / Fraction(low)) ** 2)
            for own in ends
        ]

    def values(self, cell: Cell, a: Floats, b: Floats) -> tuple[Bounds, Floats]:
        """Ka + b, and √K(x, x), at the rows and the points, as a and b run between the corners of a cell."""
        found = [self.some(scaled, width, a.any((0, 1, 2))) for scaled, width, _ in cell]
        norms, size = np.max([own for _, _, own in found], 0), a.shape[-1]
        b = b[..., None] * (np.arange(len(norms)) < size if self.neighbourhood.model.functionals else 1)
        products = [matrix.combined(a, None if len(rows) == size else rows) for rows, matrix, _ in found]
        values = gap.values_in_cell(products, [stretch for _, _, stretch in cell[1:]], norms.max(), a, b)
        return values, np.broadcast_to(norms, values.lower.shape)
