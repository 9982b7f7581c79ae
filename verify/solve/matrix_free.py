"""A Gaussian Gram matrix in float64 that is never held whole. It only proposes: `np.exp` promises no error bound."""

from functools import cached_property

import numpy as np

from verify.solve.numbers import Floats, to_float
from verify.trusted.fast.lattice import Lattice

RANK = 1_000
_BLOCK = 256
# Past this squared norm, ‖x‖² + ‖x′‖² − 2x·x′ cancels to too few digits.
_LARGEST_NORM = 1e3
# np.exp is slow where it underflows.
_LEAST_EXPONENT = -700


class BlockedFloats:
    def __init__(self, lattice: Lattice) -> None:
        features = []
        for weight, column in zip(lattice.weights, lattice.columns, strict=True):
            rate, middle = weight * lattice.unit, sorted(column)[len(column) // 2]
            features.append([(1 if x > middle else -1) * to_float(rate * (x - middle) ** 2) ** 0.5 for x in column])
        self.x = np.array(features).T.copy()
        norms, ones = (self.x**2).sum(axis=1), np.ones(len(self.x))
        self.compact = norms.max() <= _LARGEST_NORM
        self.left, self.right = np.column_stack([2 * self.x, -norms, -ones]), np.column_stack([self.x, ones, norms])

    def block(self, rows: slice, columns: slice) -> Floats:
        if self.compact:
            exponents = self.left[rows] @ self.right[columns].T
        else:
            # Only here, since scipy.spatial is slow to load.
            from scipy.spatial.distance import cdist

            exponents = -cdist(self.x[rows], self.x[columns], "sqeuclidean")
        return np.exp(np.maximum(exponents, _LEAST_EXPONENT, out=exponents), out=exponents)

    def __matmul__(self, vector: Floats) -> Floats:
        product = np.zeros(len(self.x))
        strips = [slice(start, start + _BLOCK) for start in range(0, len(self.x) if vector.any() else 0, _BLOCK)]
        for i, rows in enumerate(strips):
            for columns in strips[: i + 1]:
                block = self.block(rows, columns)
                product[rows] += block @ vector[columns]
                if rows != columns:
                    product[columns] += vector[rows] @ block
        return product

    @cached_property
    def sketch(self) -> Floats:
        """F with FᵀF close to K, by Cholesky with pivoting."""
        factor, left = np.empty((min(RANK, len(self.x)), len(self.x))), np.ones(len(self.x))
        for rank in range(len(factor)):
            pivot = int(np.argmax(left))
            if left[pivot] < 1e-11:
                return factor[:rank]
            row = self.block(slice(pivot, pivot + 1), slice(None))[0] - factor[:rank, pivot] @ factor[:rank]
            factor[rank] = row / np.sqrt(left[pivot])
            left -= factor[rank] ** 2
        return factor
