"""Newton's method in float64: a starting point, and the factorisation that refinement reuses."""

from contextlib import suppress
from copy import copy
from itertools import islice
from typing import Any

import numpy as np
from scipy.linalg import LinAlgError, cho_factor, cho_solve
from scipy.linalg.lapack import dgetrf, dgetrs

from verify.solve.matrix_free import BlockedFloats, sketch
from verify.solve.newton import Function, Newton
from verify.solve.numbers import Floats, float_function, to_float
from verify.trusted.problem.objective import Objective
from verify.work.progress import report

_NEWTON_STEPS = 200
# Where κ²/λ is huge, rounding keeps the residual from falling. So many steps without a new low end the search.
_PATIENCE = 25
# A factorisation costs about as much as one product with the matrix for each so many points.
_POINTS_PER_PRODUCT = 16
_LEAST_PRODUCTS = 16
_ITERATIONS, _COLUMNS_AT_ONCE = 300, 2_048
_ROUNDS, _LEAST_GAIN, _ROUNDING = 40, 4, 1e-14


class FloatProblem(Newton):
    """Its solvers raise LinAlgError where float64 cannot cope."""

    def __init__(self, objective: Objective, gram: Any) -> None:
        super().__init__(objective, gram)
        profile = objective.profile
        self.iterating = self.pointwise and self.size >= _POINTS_PER_PRODUCT * _LEAST_PRODUCTS
        self.slope = float_function(profile.breaks, profile.slopes)
        self.curvature = float_function(profile.breaks, profile.curvatures)

    def numbers(self, rationals: Any) -> Floats:
        return np.array(list(map(to_float, rationals)))

    def solve(self, start: Floats) -> Floats:
        return self.newton(start, self.slope, self.curvature)

    def newton(self, unknowns: Floats, slope: Function, curvature: Function) -> Floats:
        """For as long as float64 makes progress."""
        previous, lowest = np.inf, (np.inf, 0)
        with suppress(LinAlgError):
            for step, (moved, size, scale) in enumerate(
                islice(self.iterates(unknowns, slope, curvature), _NEWTON_STEPS)
            ):
                if not np.isfinite(moved).all() or (step and np.array_equal(moved, unknowns)):
                    break
                unknowns, lowest = moved, min(lowest, (size, step))
                if size <= _ROUNDING * scale or previous / 2 <= size <= 1e-6 * scale or step > lowest[1] + _PATIENCE:
                    break
                previous = size
        return unknowns

    def factor(self, curvatures: Floats, accuracy: float = 0) -> Function:
        if not self.pointwise:
            factors, pivots, singular = dgetrf(self.hessian(curvatures) @ self.gram + self.two_lam * np.eye(self.size))
            if singular:
                raise LinAlgError("singular in float64")
            return lambda residual: dgetrs(factors, pivots, residual)[0]
        diagonal = self.diagonal(curvatures)

        def iterated(residual: Floats) -> Floats:
            """By conjugate gradients, until they prove dearer than factorising."""
            step, self.iterating = self.iterate(np.sqrt(diagonal), residual, accuracy, self.size // _POINTS_PER_PRODUCT)
            return step if self.iterating else self._cholesky(diagonal)(residual)

        return iterated if accuracy and self.iterating else self._cholesky(diagonal)

    def iterate(
        self, roots: Floats, residual: Floats, accuracy: float, most: int, precondition: Function = np.copy
    ) -> tuple[Floats, bool]:
        """(2λI + WK)⁻¹r by conjugate gradients on 2λI + W^½KW^½, and whether it leaves only `accuracy` of ‖r‖₁."""
        # Small problems never come here, and need not load it.
        from scipy.sparse.linalg import LinearOperator, cg

        def operator(function: Function) -> LinearOperator:
            return LinearOperator((self.size, self.size), function, dtype=np.float64)

        matrix = operator(lambda u: self.two_lam * u + roots * (self.gram @ (roots * u)))
        allowed = accuracy * self.two_lam * np.abs(residual).sum() / (np.linalg.norm(roots) or 1)
        right = roots * (self.gram @ residual)
        solved, failed = cg(matrix, right, rtol=0, atol=allowed, maxiter=most, M=operator(precondition))
        return (residual - roots * solved) / self.two_lam, not failed

    def _cholesky(self, diagonal: Floats) -> Function:
        """Of 2λI + W^½KW^½, on the points where the loss has any curvature."""
        curved = np.flatnonzero(diagonal * self.gram.diagonal() > 1e-20 * self.two_lam)
        roots = np.sqrt(diagonal[curved])
        matrix = (self.gram if len(curved) == self.size else self.gram[np.ix_(curved, curved)]) * roots
        matrix *= roots[:, None]
        matrix[np.diag_indices(len(curved))] += self.two_lam
        factor = cho_factor(matrix.T, overwrite_a=True, check_finite=False) if len(curved) else None

        def solve(residual: Floats) -> Floats:
            step = residual / self.two_lam
            if factor is not None:
                step[curved] = 0
                coupling = (self.gram @ step)[curved] if len(curved) < self.size else 0
                right = residual[curved] / roots - roots * coupling
                step[curved] = roots * cho_solve(factor, right, check_finite=False)
            return step

        return solve


class FactoredProblem(FloatProblem):
    """For K = L·D·Lᵀ and f = L·c. Its unknowns are any intercept and then c, and the penalty is λ·Σ c²/D."""

    def use(self, columns: Any, diagonal: Any = 1.0) -> None:
        """Those of L, and D."""
        self.rows = np.array([*np.ones((self.intercepts, self.size)), *columns]).reshape(-1, self.size)
        self.penalties = np.append(np.zeros(self.intercepts), np.full(len(columns), self.two_lam) / diagonal)

    def zeros(self) -> Floats:
        return np.zeros(len(self.rows))

    def constant(self, unknowns: Floats) -> Any:
        return unknowns[: self.intercepts].sum()

    def values(self, unknowns: Floats) -> Floats:
        return unknowns @ self.rows

    def residual(self, unknowns: Floats, slopes: Floats) -> Floats:
        return self.penalties * unknowns + self.rows @ self.gradient(slopes)

    def solver(self, curvatures: Floats, accuracy: float = 0, damping: float = 0) -> Function:
        scaled = self.rows * np.sqrt(self.diagonal(curvatures))
        factor = cho_factor(scaled @ scaled.T + np.diag(self.penalties))
        return lambda residual: cho_solve(factor, residual, check_finite=False)


class LargeProblem(FloatProblem):
    """K is never held, so conjugate gradients take the place of a factorisation. The loss is pointwise."""

    mean_curvature = 0.0  # once solved: about how much ‖r‖₁ moves with f's values
    _preconditioned: tuple[Floats, Function] | None = None

    def __init__(self, objective: Objective, gram: BlockedFloats) -> None:
        super().__init__(objective, gram)
        self.sketch = sketch(gram)

    def solve(self, start: Floats) -> Floats:
        """Solve with the sketch for K, and move what that misses of f into the shifts: one pass over K for each round.

        Where the sketch is too poor for that to converge quickly, Newton's method takes over.
        """
        from scipy.sparse.linalg import aslinearoperator

        model, best, least = copy(self), start, np.inf
        model.gram = aslinearoperator(self.sketch.T) @ aslinearoperator(self.sketch)
        for _ in range(_ROUNDS):
            coefficients = model.newton(best, self.slope, self.curvature)
            arguments = self.arguments(coefficients)
            slopes = self.slope(arguments)
            self.mean_curvature = max(self.mean_curvature, float(self.weights @ self.curvature(arguments)))
            size = np.abs(self.residual(coefficients, slopes)).sum() / (self.weights @ np.abs(slopes))
            if size <= _ROUNDING:
                return coefficients
            if not size * _LEAST_GAIN < min(least, 4):
                break
            report(f"float64, residual {size:.0e}")
            model.shifts = model.shifts + (arguments - model.arguments(coefficients))
            if least < np.inf and size * (size / least) <= _ROUNDING / 3:
                return model.newton(coefficients, self.slope, self.curvature)
            best, least = coefficients, size
        return super().solve(best)

    def factor(self, curvatures: Floats, accuracy: float = 0) -> Function:
        roots = np.sqrt(self.diagonal(curvatures))
        precondition = self._preconditioner(roots)

        def solve(residual: Floats) -> Floats:
            step, converged = self.iterate(roots, residual, accuracy or 1e-13, _ITERATIONS, precondition)
            if accuracy and not converged:
                raise LinAlgError("conjugate gradients stall")
            return step

        return solve

    def _preconditioner(self, roots: Floats) -> Function:
        """(2λ + W^½FᵀFW^½)⁻¹ up to a factor, by Woodbury's identity."""
        last, sketch = self._preconditioned, self.sketch
        if last is not None and np.linalg.norm(roots - last[0]) <= np.linalg.norm(roots) / 50:
            return last[1]
        core = self.two_lam * np.eye(len(sketch))
        for start in range(0, self.size, _COLUMNS_AT_ONCE):
            part = sketch[:, start : start + _COLUMNS_AT_ONCE] * roots[start : start + _COLUMNS_AT_ONCE]
            core += part @ part.T
        factor = cho_factor(core, check_finite=False)

        def precondition(residual: Floats) -> Floats:
            return residual - roots * (cho_solve(factor, sketch @ (roots * residual), check_finite=False) @ sketch)

        self._preconditioned = roots, precondition
        return precondition
