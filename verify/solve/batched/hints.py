"""The numbers that a leaf needs beside the fit: the ends of a box, and the radius of an ellipsoid."""

from collections.abc import Callable
from typing import Any

import numpy as np

from verify.solve.batched.primal import Primal
from verify.solve.batched.solver import Fit, Solver
from verify.solve.numbers import Floats
from verify.trusted.neighbourhoods.change import Part
from verify.trusted.neighbourhoods.ellipsoid import Ball
from verify.trusted.neighbourhoods.inputs import Scaled
from verify.trusted.neighbourhoods.packing import packed
from verify.trusted.neighbourhoods.smooth import whitening

Hints = dict[str, Any]

_PASSES = 40
# What is added to a first guess, so that any rounding bears the result out.
_SPARE = 0.01
_MOST_FEATURES_FOR_MOMENTS = 32


def _above_fixed_point(image: Callable[[Floats], Floats], start: Floats) -> Floats | None:
    """An x > image(x), for a rising map. Steps that shrink by a steady ratio are summed in advance, as by Aitken."""
    first = image(start)
    spare = _SPARE * (np.abs(first) + np.abs(first).mean(0) / 8) + 4 * start
    x, last, growing = first + spare, None, 0
    for _ in range(_PASSES):
        step = image(x) + spare - x
        if (step < spare / 2).all():
            return x
        size = (step / spare).max()
        ratio = 0 if last is None else size / last
        if not np.isfinite(size) or (growing := growing + (ratio >= 1)) > 2:
            break
        leap = 0.3 < ratio < 1
        x, last = x + step + leap * np.maximum(step, 0) * min(ratio / (1 - ratio), 12), None if leap else size
    return None


def box(solver: Solver, part: Part, scaled: Scaled, fit: Fit, output: int, spend: Callable[[], None]) -> Hints | None:
    curvatures = (solver.weights(fit) if isinstance(solver, Primal) else solver.curvatures(fit))[output]
    hints = {"fit": packed(fit.vectors[output]), "curvatures": packed(curvatures)}
    test, _ = solver.leaves.boxes(part, output, scaled, hints)
    outward = np.array([[-1], [1]])

    def image(reaches: Floats) -> Floats:
        """A step of Newton's method on each face."""
        spend()
        ends = reaches.reshape(-1, 2, len(curvatures)) * outward
        found = test(ends)
        own = np.array([found.smooth.derivative(2, k, found.u + t, narrow=True).middle for k, t in enumerate(ends)])
        rates = np.maximum(1 - found.response.own.middle * (curvatures - np.nan_to_num(own)), 1e-9)
        misses = np.stack(
            [
                found.right_sides.lower - found.left_sides.upper[:, 0],
                found.right_sides.upper - found.left_sides.lower[:, 1],
            ],
            1,
        )
        return np.where(found.smooth.possible[:, None], np.maximum((ends + misses / rates) * outward, 0), 0).ravel()

    states = 1 + bool(part.drops) + bool(part.flips) * (solver.model.classes - 1)
    reaches = _above_fixed_point(image, np.full(2 * states * len(curvatures), 1e-13 * solver.loss.scale))
    return None if reaches is None else {**hints, "ends": packed(reaches.reshape(states, 2, -1) * outward)}


def ellipsoid(
    solver: Primal, part: Part, scaled: Scaled, fit: Fit, output: int, spend: Callable[[], None] | None
) -> Hints | None:
    """With no `spend` the radius is a guess, which is good for a single problem: the remainder goes with its square."""
    rows = solver.features(fit.scaled)[0]
    basis = whitening(rows, solver.weights(fit)[output])
    if not np.isfinite(basis).all():
        return None
    moments = (
        4 * (part.drops + part.flips) > solver.neighbourhood.change.size and len(basis) <= _MOST_FEATURES_FOR_MOMENTS
    )
    hints = {"fit": packed(fit.vectors[output]), "basis": packed(basis), "moments": moments}
    radius: Any = 1e-6 * solver.loss.scale / np.linalg.norm(rows[: solver.size] @ basis, axis=1).max()
    if spend:
        found = solver.leaves.ellipsoid(part, output, scaled, hints)[0]
        radius = _above_fixed_point(lambda r: spend() or np.array([Ball(found, r[0]).image]), np.array([radius * 1e-8]))
    return None if radius is None or not np.isfinite(radius) else {**hints, "radius": packed(radius)}
