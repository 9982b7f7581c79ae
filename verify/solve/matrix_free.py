"""Gram matrices in float64, a block at a time. They only propose: `np.exp` promises no error bound."""

from collections.abc import Sequence
from copy import copy
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from verify.solve.numbers import LARGE, Floats
from verify.trusted.fast.passes import SIDE, Share, blocks, products, summed
from verify.trusted.problem.points import Points
from verify.work.progress import report

RANK = 1_000
_PIVOTS_AT_ONCE = 100
_LEAST_PIVOT = 1e-11
# Past this squared norm, ‖x‖² + ‖x′‖² − 2x·x′ cancels to too few digits.
_LARGEST_NORM = 1e3
# np.exp is slow where it underflows.
_LEAST_EXPONENT = -80


class BlockedFloats:
    """A Gaussian, which is never held whole. It has those operations of an array that solvers use."""

    def __init__(self, rates: Sequence[Fraction], points: Points) -> None:
        # Any centre will do, and the median keeps most numbers small.
        whole = np.array([np.array(column, object) - sorted(column)[len(column) // 2] for column in points.columns]).T
        above, below = np.array([(rate / points.denominator**2).as_integer_ratio() for rate in rates], object).T
        squares = np.minimum(whole * whole * above, LARGE * below) / below
        x = np.sqrt(squares.astype(np.float64, order="C")) * np.where(whole > 0, 1, -1)
        norms, ones = (x**2).sum(axis=1), np.ones(len(x))
        self.left, self.right = np.column_stack([2 * x, -norms, -ones]), np.column_stack([x, ones, norms])
        self.size, self.reach = len(x), float(norms.max())

    def __getitem__(self, index: np.ndarray | tuple[np.ndarray, ...]) -> Floats:
        """Some rows, or the block of `np.ix_`."""
        rows, columns = map(np.ravel, index) if isinstance(index, tuple) else (index, slice(None))
        return _block(self.reach, self.left[rows], self.right[columns])

    def astype(self, dtype: type) -> "BlockedFloats":
        converted = copy(self)
        converted.left, converted.right = self.left.astype(dtype), self.right.astype(dtype)
        return converted

    def __matmul__(self, vector: Floats) -> Floats:
        return summed(partial(_share_times, self.reach, self.left, self.right, vector), self.size)

    def diagonal(self) -> Floats:
        return np.ones(self.size)


def sketch(gram: Any, most: int = RANK) -> Floats:
    """F with FᵀF close to K, by Cholesky with pivots drawn in proportion to what is left of the diagonal."""
    # A refusal for size loads this module, and no solver.
    from scipy.linalg import solve_triangular
    from scipy.linalg.lapack import dpstrf

    left, draw = gram.diagonal().copy(), np.random.default_rng(0)
    factor, rank, least = np.empty((min(most, len(left)), len(left))), 0, _LEAST_PIVOT * left.max()
    while rank < len(factor) and left.max() > 2 * least:
        report(f"a preconditioner, rank {rank}")
        chances = np.where(left > least, left, 0)
        count = min(_PIVOTS_AT_ONCE, len(factor) - rank)
        pivots = np.unique(draw.choice(len(left), count, p=chances / chances.sum()))
        rows = gram[pivots]
        rows -= factor[:rank, pivots].T @ factor[:rank]
        corner, order, count, _ = dpstrf(rows[:, pivots], tol=max(least, 1e-3 * left[pivots].mean()))
        new = solve_triangular(corner[:count, :count], rows[order[:count] - 1], trans="T", check_finite=False)
        factor[rank : rank + count], rank = new, rank + count
        left -= np.einsum("ij,ij->j", new, new)
        if not count:
            break
    return factor[:rank]


def _block(reach: float, left: Floats, right: Floats) -> Floats:
    if reach <= _LARGEST_NORM:
        exponents = left @ right.T
    else:
        # Only here, since scipy.spatial is slow to load.
        from scipy.spatial.distance import cdist

        exponents = -cdist(left[:, :-2] / 2, right[:, :-2], "sqeuclidean")
    if not -4 * reach > _LEAST_EXPONENT:
        np.maximum(exponents, _LEAST_EXPONENT, out=exponents)
    return np.exp(exponents, out=exponents)


def _share_times(reach: float, left: Floats, right: Floats, vector: Floats, share: Share) -> Floats:
    made = blocks(lambda rows, columns: [_block(reach, left[rows], right[columns])], vector != 0, SIDE, share)
    return products(made, [vector[:, None]])[0][:, 0]
