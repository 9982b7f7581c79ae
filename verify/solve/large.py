"""The large mode's float64 problem: conjugate gradients in place of a factorisation."""

import numpy as np
from scipy.linalg import LinAlgError, cho_factor, cho_solve

from verify.solve.numbers import Floats
from verify.solve.start import FloatProblem, Function

_ITERATIONS = 300
_COLUMNS_AT_ONCE = 2_048


class LargeProblem(FloatProblem):
    """Its `gram` is a `BlockedFloats`, and its loss is pointwise."""

    def factor(self, curvatures: Floats) -> Function:
        roots = np.sqrt(self.diagonal(curvatures))
        precondition = self._preconditioner(roots)
        return lambda residual: self.iterate(roots, residual, 1e-13, _ITERATIONS, precondition)[0]

    def rough_step(self, curvatures: Floats, residual: Floats, accuracy: float) -> Floats:
        roots = np.sqrt(self.diagonal(curvatures))
        step, converged = self.iterate(roots, residual, accuracy, _ITERATIONS, self._preconditioner(roots))
        if not converged:
            raise LinAlgError("conjugate gradients stall")
        return step

    def _preconditioner(self, roots: Floats) -> Function:
        """(2λ + W^½FᵀFW^½)⁻¹ up to a factor, by Woodbury's identity."""
        sketch = self.gram.sketch
        core = self.two_lam * np.eye(len(sketch))
        for start in range(0, self.size, _COLUMNS_AT_ONCE):
            part = sketch[:, start : start + _COLUMNS_AT_ONCE] * roots[start : start + _COLUMNS_AT_ONCE]
            core += part @ part.T
        factor = cho_factor(core, check_finite=False)
        return lambda r: r - roots * (cho_solve(factor, sketch @ (roots * r), check_finite=False) @ sketch)
