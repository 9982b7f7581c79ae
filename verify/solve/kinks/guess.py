"""The dual variables in float64: how far to follow the central path, and whether float64 can tell where it ends."""

from collections.abc import Callable
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from scipy.linalg.lapack import dpstrf

from verify.solve.floats import FloatProblem
from verify.solve.kinks.interior import central_path
from verify.solve.kinks.split import Split
from verify.solve.newton import Array, Newton
from verify.solve.numbers import Floats

_STEPS = 60
_SMALL_GAP, _LEAST_GAP = 1e-13, 1e-24
LEAST_PIVOT = 1e-11
_FEW_TIES = 20


class Guess(NamedTuple):
    coefficients: Floats
    intercept: float
    alphas: Floats  # one row for each kink
    free: list[int] | None = None  # which of them are independent and inside their box, where float64 cannot tell


def guess(floats: FloatProblem, split: Split) -> Guess:
    scale = split.scale(floats.shifts)
    for now in islice(central_path(floats, split, scale), _STEPS):
        if now.mu < _LEAST_GAP * scale or (now.mu < _SMALL_GAP * scale and now.settled(np.inf)):
            break
    return Guess(now.unknowns[: floats.size], floats.constant(now.unknowns), now.alphas)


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
    return floats.pointwise and inside.sum() > _FEW_TIES + 1.5 * len(independent(floats, inside / 2))
