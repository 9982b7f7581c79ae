"""A rough dual solution in float64, from few columns of K: sequential minimal optimisation on one block at a time."""

import numpy as np

from verify.solve.floats import FloatProblem
from verify.solve.kinks.guess import Guess
from verify.solve.kinks.split import Split
from verify.solve.numbers import Floats
from verify.work.progress import report

_BLOCK = 96
_SWEEPS = 4
# A term this many times the worst violation from its kink will hardly cross it.
_SAFETY = 3


class Decomposition:
    """For a pointwise loss in straight pieces, and a `gram` that may make its blocks on demand.

    Dual variable v adds parts[v] = scales[v]·α to the coefficient of point[v]. Its term is at its kink if the predictor
    is targets[v] there.
    """

    def __init__(self, floats: FloatProblem, split: Split) -> None:
        places, jumps, least_slope = split.floats()
        self.floats, self.balanced, self.constant = floats, floats.intercepts, 0.0
        self.point = np.tile(floats.point, len(jumps))
        self.targets = (floats.signs * (places - floats.shifts)).ravel()
        self.scales = np.outer(jumps, -floats.signs * floats.weights / floats.two_lam).ravel()
        self.least, self.most = np.minimum(self.scales, 0), np.maximum(self.scales, 0)
        self.base = -floats.gradient(np.full(len(floats.signs), least_slope)) / floats.two_lam
        # Each term starts with the slope nearest to 0.
        alphas = np.clip((-least_slope - np.cumsum(jumps) + jumps) / jumps, 0, 1)
        self.parts = self.scales * np.repeat(alphas, len(floats.signs))
        self.coefficients, self.values = np.zeros(floats.size), np.zeros(floats.size)
        self.move_to(self.coefficients_of_parts(), floats.gram)

    @property
    def alphas(self) -> Floats:
        """One row for each kink."""
        return (self.parts / self.scales).reshape(-1, len(self.floats.signs))

    def coefficients_of_parts(self) -> Floats:
        return self.base + np.bincount(self.point, self.parts, self.floats.size)

    def move_to(self, coefficients: Floats, gram: Floats) -> None:
        changed = np.flatnonzero(coefficients != self.coefficients)
        for start in range(0, len(changed), _BLOCK):
            some = changed[start : start + _BLOCK]
            rows = gram[some]
            self.values += (coefficients - self.coefficients)[some].astype(rows.dtype) @ rows
        self.coefficients = coefficients

    def clearances(self) -> Floats:
        """For each point, how far the predictor can move before a dual variable must: negative if one must now."""
        errors = self.targets - self.values[self.point] - self.constant
        rising, falling = _violations(errors, self.parts, self.least, self.most)
        clearances = np.full(self.floats.size, np.inf)
        np.minimum.at(clearances, self.point, np.minimum(-rising, falling))
        return clearances

    def free_points(self) -> np.ndarray:
        """Those with a dual variable strictly inside its box."""
        return self.point[(self.parts > self.least) & (self.parts < self.most)]

    def near_kinks(self, most: int) -> np.ndarray:
        """Descend until few points are in doubt, or for a few sweeps. Returns which are."""
        # Its exponential is four times as fast, and a few digits will do here.
        half, short = _BLOCK // 2, self.floats.gram.astype(np.float32)
        for _ in range(_SWEEPS * self.floats.size // half):
            errors = self.targets - self.values[self.point]
            rising, falling = _violations(errors, self.parts, self.least, self.most)
            if self.balanced:
                self.constant = float(np.nan_to_num((rising.max() + falling.min()) / 2))
            near, free = self._in_doubt(), len(self.free_points())
            if near.sum() <= min(1.5 * free, 0.75 * most) + half:
                break
            report(f"{near.sum():,} rows near a kink")
            block = np.union1d(np.argpartition(-rising, half)[:half], np.argpartition(falling, half)[:half])
            self._descend(block, errors[block])
            self.move_to(self.coefficients_of_parts(), short)
        self.values = self.floats.gram @ self.coefficients
        return near

    def restart(self, start: Guess) -> np.ndarray:
        """From other dual variables. Returns which points are then in doubt."""
        self.parts, self.constant = self.scales * start.alphas.ravel(), start.intercept
        self.move_to(self.coefficients_of_parts(), self.floats.gram)
        return self._in_doubt()

    def _in_doubt(self) -> np.ndarray:
        clearances = self.clearances()
        return clearances <= _SAFETY * max(-clearances.min(), 0)

    def _descend(self, block: np.ndarray, errors: Floats) -> None:
        """Each step moves weight from one variable to another. Without an intercept, a last one with no kernel and no
        bounds can take part too.
        """
        points, errors = self.point[block], np.append(errors, 0)
        gram = np.pad(self.floats.gram[np.ix_(points, points)], (0, 1))
        reach, first = 0 if self.balanced else np.inf, 0.0
        parts, least, most = np.append(
            [self.parts[block], self.least[block], self.most[block]], [[0], [-reach], [reach]], 1
        )
        for _ in range(_BLOCK):
            rising, falling = _violations(errors, parts, least, most)
            i, j = rising.argmax(), falling.argmin()
            first = first or rising[i] - falling[j]
            if not rising[i] - falling[j] > max(first / 10, 0):
                break
            curvature, up, down = gram[i, i] + gram[j, j] - 2 * gram[i, j], most[i] - parts[i], parts[j] - least[j]
            step = min((rising[i] - falling[j]) / max(curvature, 1e-300), up, down)
            # A step to a bound must end on it exactly.
            parts[i], parts[j] = (
                most[i] if step == up else parts[i] + step,
                least[j] if step == down else parts[j] - step,
            )
            errors -= step * (gram[i] - gram[j])
        self.parts[block] = parts[:-1]


def _violations(errors: Floats, parts: Floats, least: Floats, most: Floats) -> tuple[Floats, Floats]:
    """Those of the variables that can rise, and of those that can fall."""
    return np.where(parts < most, errors, -np.inf), np.where(parts > least, errors, np.inf)
