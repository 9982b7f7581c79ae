"""The dual variables in float64: by an interior-point method, or else by the method of multipliers."""

from collections.abc import Callable
from itertools import islice
from typing import Any

import numpy as np
from scipy.linalg.lapack import dpstrf

from verify.solve.floats import FloatProblem
from verify.solve.kinks.interior import central_path
from verify.solve.kinks.multipliers import Ramps
from verify.solve.kinks.split import Split
from verify.solve.newton import Array, Newton
from verify.solve.numbers import Floats, float_function

_ROUNDS = 24
_NARROWEST = 1e-7
# With fewer points, even hundreds of factorisations cost little.
INTERIOR_POINTS = 32
_INTERIOR_STEPS = 60
_SMALL_GAP, _LEAST_GAP = 1e-13, 1e-24
LEAST_PIVOT = 1e-11
_FEW_TIES = 20


def guess(floats: FloatProblem, split: Split) -> tuple[Floats, Floats, float]:
    """The unknowns, the dual variables with one row for each kink, and the width of the last ramp."""
    # Few terms lie on a ramp, and those make a small matrix that is badly conditioned.
    floats.iterating = False
    places, jumps, _ = split.floats()
    from_kinks = np.abs(floats.shifts - places)
    reach = jumps.sum() * floats.gram.diagonal().max() / floats.two_lam
    scale = min(reach, np.median(from_kinks[from_kinks > 0])) if from_kinks.any() else reach
    # However small f is, an intercept carries some term to a kink, and rounding is relative to the way that it came.
    carried = floats.intercepts * (np.abs(places).max() + np.median(np.abs(floats.shifts)))
    narrowest = max(_NARROWEST * scale, 1e-8 * carried)
    unknowns, alphas, width = floats.zeros(), np.full(from_kinks.shape, 0.5), max(scale, narrowest)
    if floats.size >= INTERIOR_POINTS and not split.curved:
        for now in islice(central_path(floats, split, width), _INTERIOR_STEPS):
            settled = now.mu < _SMALL_GAP * width and now.settled(np.inf)
            if settled and len(independent(floats, now.alphas)) == np.count_nonzero(now.alphas % 1):
                break
            lost = now.mu < min(_SMALL_GAP * width, _rounding(floats, now.unknowns)) and floats.pointwise
            if now.mu < _LEAST_GAP * width or (lost and is_degenerate(floats, now.alphas)):
                break
        unclear = now.multipliers.max(axis=0) < 10 * _rounding(floats, now.unknowns)
        if floats.pointwise and is_degenerate(floats, blurred := np.where(unclear, 0.5, now.alphas)):
            return now.unknowns, blurred, width
        if settled:
            return now.unknowns, now.alphas, width
        unknowns, alphas, width = now.unknowns, now.slacks[0], min(width, max(1000 * now.mu, narrowest))
    smooth = split.smooth
    slope, curvature = (float_function(smooth.breaks, forms) for forms in (smooth.slopes, smooth.curvatures))
    for _ in range(_ROUNDS):
        ramps = Ramps((slope, curvature), places, jumps, alphas, width, np.nan_to_num)
        unknowns = floats.newton(unknowns, ramps.slope, ramps.curvature)
        alphas = ramps.shares(floats.arguments(unknowns))
        if np.abs(alphas - ramps.alphas).max() < np.clip(_rounding(floats, unknowns) / width, 1e-9, 1e-3):
            break
        width = max(width / 5, narrowest)
    return unknowns, alphas, width


def _rounding(floats: FloatProblem, unknowns: Floats) -> float:
    """About the error of f's values."""
    return 1e-16 * (
        floats.gram.diagonal().max() * np.abs(unknowns[: floats.size]).sum() + abs(floats.constant(unknowns))
    )


def inner_products(problem: Newton, rows: Any, columns: Any, block: Callable[..., Array] | None = None) -> Array:
    """Of the terms of these dual variables. `block` gives parts of the Gram matrix, if the problem does not hold it."""
    block = block or (lambda left, right: problem.gram[np.ix_(left, right)])
    i, j = (np.asarray(variables) % len(problem.point) for variables in (rows, columns))
    if problem.pointwise:
        return block(problem.point[i], problem.point[j]) * np.outer(problem.signs[i], problem.signs[j])
    plus, minus = problem.plus, problem.minus
    return block(plus[i], plus[j]) - block(plus[i], minus[j]) - block(minus[i], plus[j]) + block(minus[i], minus[j])


def independent(floats: FloatProblem, alphas: Floats) -> list[int]:
    """Dual variables strictly inside their box whose terms float64 can tell apart, by Cholesky with pivoting."""
    inside = np.flatnonzero((alphas > 0) & (alphas < 1))
    # There can be n² pairs, and a sample will do.
    inside = np.sort(np.random.default_rng(0).permutation(inside)[: 4 * floats.size])
    matrix, least = inner_products(floats, inside, inside), 100 * LEAST_PIVOT * floats.gram.diagonal().max()
    if not matrix.diagonal().max(initial=0) > least:
        return []
    _, order, rank, _ = dpstrf(matrix, tol=least)
    return inside[order[:rank] - 1].tolist()


def is_degenerate(floats: FloatProblem, alphas: Floats) -> bool:
    """Whether many more terms seem to be at a kink than float64 can tell apart, as where targets are tied."""
    inside = np.abs(alphas - 0.5) < 0.499
    return inside.sum() > _FEW_TIES and inside.sum() > _FEW_TIES + 1.5 * len(independent(floats, inside / 2))
