"""Linear models with a smooth loss: Newton's method in a basis that makes the features orthonormal."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from verify.solve.batched.floats import Stack
from verify.solve.batched.solver import Fit, Solver
from verify.solve.numbers import Floats
from verify.trusted.neighbourhoods.change import Part
from verify.trusted.neighbourhoods.inputs import Scaled
from verify.trusted.neighbourhoods.leaves import Leaves
from verify.trusted.neighbourhoods.smooth import penalties_of, points_of, rows_of, whitening
from verify.trusted.numbers.float_bounds import Indices

_STEPS, _HALVINGS = 100, 60
# A step this short leaves one that rounding hides.
_TOLERANCE = 1e-7


class Primal(Solver):
    def __init__(self, leaves: Leaves) -> None:
        super().__init__(leaves)
        self._features = lru_cache(4)(self._new_features)

    def _new_features(self, scaled: Scaled) -> tuple[Floats, Floats, Floats]:
        """The rows with those of the penalties, a basis, and the rows in it."""
        rows = rows_of(self.model, scaled).middle
        stabiliser = np.diag(1e-13 * np.abs(rows).max(0) + 1e-100)
        basis = whitening(np.vstack([rows, stabiliser]), np.ones(len(rows) + len(stabiliser)))
        return rows, basis, rows @ basis

    def features(self, scaled: Scaled) -> tuple[Floats, Floats, Floats]:
        """With an intercept, scaling changes only the penalties."""
        fitted = self.kernels.fitted
        return self._features(fitted if self.model.intercept and scaled.inputs is fitted.inputs else scaled)

    def solve(self, parts: Sequence[Part], inputs: Sequence[Scaled], starts: Sequence[Fit] | None) -> list[Fit]:
        fits = []
        for k, (part, scaled) in enumerate(zip(parts, inputs, strict=True)):
            rows, basis, whitened = self.features(scaled)
            vectors = np.zeros((len(self.outputs), len(basis)))
            if starts and starts[k].vectors.shape == vectors.shape and scaled.inputs is starts[k].scaled.inputs:
                vectors += starts[k].vectors
            for vector, stack in zip(vectors, self.stacks([part]), strict=True):
                vector += basis @ self._move(whitened, rows @ vector, stack, penalties_of(self.model, scaled).middle)
            fits.append(Fit(part, scaled, np.nan_to_num(vectors, posinf=0, neginf=0)))
        return fits

    def _move(self, rows: Floats, u: Floats, stack: Stack, penalties: Floats) -> Floats:
        (costs,), (signs,), (shifts,), size = *stack[:3], self.size

        def gradient(u: Floats) -> Floats:
            return np.append(costs * signs * self.loss.slope(signs * u[:size] + shifts), penalties * u[size:])

        move, slopes = np.zeros(rows.shape[1]), gradient(u)
        for _ in range(_STEPS):
            curvatures = costs * (self.loss.smooth(signs * u[:size] + shifts, 1) + 1e-14 / self.loss.scale)
            hessian = rows.T * np.append(curvatures, penalties) @ rows
            step = -np.linalg.solve(hessian + np.diag(1e-14 * hessian.diagonal() + 1e-100), slopes @ rows)
            along, length = rows @ step, 1.0
            if not np.abs(along[:size]).max() > _TOLERANCE * self.loss.scale:
                return move + step
            start = slopes @ along
            for _ in range(_HALVINGS):
                if (slopes := gradient(u + length * along)) @ along <= -start / 4:
                    break
                length /= 2
            move, u = move + length * step, u + length * along
        return move

    def values(self, fit: Fit, where: slice) -> Floats:
        rows = self.features(fit.scaled)[0][where] if where.stop else points_of(self.model, fit.scaled).middle
        return fit.vectors @ rows.T

    def duals(self, fit: Fit) -> Floats:
        return self.slopes(fit)

    def weights(self, fit: Fit) -> Floats:
        """The curvatures of the rows and of the penalties, over the part's factor as a leaf has them."""
        penalties = np.tile(penalties_of(self.model, fit.scaled).middle, (len(self.outputs), 1))
        return np.hstack([self.curvatures(fit), penalties]) / float(self.neighbourhood.factor(fit.part)[0])

    def gains(self, fit: Fit, output: int, points: Indices) -> tuple[Floats, Floats]:
        _, basis, rows = self.features(fit.scaled)
        weights = self.weights(fit)[output] * float(self.neighbourhood.factor(fit.part)[0])
        through = rows[: self.size] @ np.linalg.pinv(rows.T * weights @ rows, hermitian=True)
        leverages = np.minimum(np.einsum("jk,jk->j", through, rows[: self.size]) * weights[: self.size], 1 - 1e-9)
        at = points_of(self.model, fit.scaled).middle[points] @ basis
        return at @ through.T / (1 - leverages), leverages
