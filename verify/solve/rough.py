"""Solvers that set out to solve the right problem: one that stops early, and one whose kernel is in float32."""

from collections.abc import Iterator

import numpy as np

from verify.solve.numbers import Floats, float_function, to_float
from verify.trusted.numbers.balls import precision
from verify.trusted.problem.pairs import values_between
from verify.trusted.problem.points import Points
from verify.trusted.problem.problem import FrozenProblem

MOST_ENTRIES = 10**6
_NEWTON_STEPS = 30
_QUASI_NEWTON_STEPS = 200
_GRADIENT_STEPS = 2000
_SHORTER_STEPS = (1, 1 / 30)


class FloatReplay:
    """The problem in float64, in orthonormal coordinates w, where the usual methods take their usual steps.

    A free intercept is the last coordinate, and has no penalty.
    """

    def __init__(self, problem: FrozenProblem, points: Points) -> None:
        self.objective = objective = problem.objective
        self.gram, self.cross = (self._matrix(rows) for rows in (objective.points, points))
        eigenvalues, vectors = np.linalg.eigh(self.gram)
        kept = eigenvalues > 1e-14 * eigenvalues[-1]
        to_coefficients, free = vectors[:, kept] / np.sqrt(eigenvalues[kept]), objective.intercepts
        at_rows, self.at_points = (
            np.hstack([matrix @ to_coefficients, np.ones((len(matrix), free))]) for matrix in (self.gram, self.cross)
        )
        weights, plus, minus, shifts = zip(*objective.terms, strict=True)
        padded = np.vstack([at_rows, np.zeros(at_rows.shape[1])])
        self.design = padded[list(plus)] - padded[list(minus)]
        self.weights, self.shifts = (np.array(list(map(to_float, column))) for column in (weights, shifts))
        self.penalty = np.append(np.full(kept.sum(), to_float(2 * objective.lam)), np.zeros(free))
        profile = objective.profile
        self.value, self.slope, self.curvature = (
            float_function(profile.breaks, forms) for forms in (profile.pieces, profile.slopes, profile.curvatures)
        )

    def _matrix(self, rows: Points) -> Floats:
        with precision(80):
            values = values_between(self.objective.kernel, rows, self.objective.points)
        return np.array(list(map(float, values))).reshape(len(rows), -1)

    def float32_error(self, coefficients: Floats) -> float:
        """How far the values move if the kernel's are rounded to float32."""
        return max(abs((each.astype(np.float32) - each) @ coefficients).max() for each in (self.gram, self.cross))

    def iterates(self) -> Iterator[tuple[str, Floats]]:
        """The values after each step of the usual methods, from f = 0."""
        if self.objective.profile.has_kinks:
            return
        methods = {"Newton's method": self._newton, "L-BFGS": self._quasi_newton, "gradient descent": self._descent}
        for name, method in methods.items():
            for w in method(np.zeros(len(self.penalty))):
                yield name, self.at_points @ w

    def _objective(self, w: Floats) -> float:
        return self.weights @ self.value(self.design @ w + self.shifts) + self.penalty @ w**2 / 2

    def _gradient(self, w: Floats) -> Floats:
        return (self.weights * self.slope(self.design @ w + self.shifts)) @ self.design + self.penalty * w

    def _hessian(self, curvatures: Floats) -> Floats:
        return (self.design.T * (self.weights * curvatures)) @ self.design + np.diag(self.penalty)

    def _newton(self, w: Floats) -> Iterator[Floats]:
        for _ in range(_NEWTON_STEPS):
            try:
                step = np.linalg.solve(self._hessian(self.curvature(self.design @ w + self.shifts)), self._gradient(w))
            except np.linalg.LinAlgError:
                return
            if not abs(step).max() > 1e-12 * abs(w).max():
                return
            w = w - step
            yield w

    def _quasi_newton(self, w: Floats) -> list[Floats]:
        # Writing a reference never comes here, and need not load it.
        from scipy import optimize

        found: list[Floats] = []
        options = {"maxiter": _QUASI_NEWTON_STEPS, "ftol": 0, "gtol": 1e-12}
        optimize.minimize(
            self._objective, w, jac=self._gradient, method="L-BFGS-B", callback=found.append, options=options
        )
        return found

    def _descent(self, start: Floats) -> Iterator[Floats]:
        """Short steps follow one path, whatever their length, so other solvers' steps need not be known."""
        bend = self.curvature(np.append(self.shifts, 0.0)).max()
        longest = 1 / (np.linalg.eigvalsh(self._hessian(np.full(len(self.weights), bend)))[-1] or 1)
        for share in _SHORTER_STEPS:
            w = start
            for _ in range(_GRADIENT_STEPS):
                w = w - share * longest * self._gradient(w)
                yield w
