"""A rough dual solution in float64, from few columns of K: sequential minimal optimisation on one block at a time."""

import numpy as np

from verify.solve.floats import FloatProblem
from verify.solve.kinks.split import Split
from verify.solve.numbers import Floats
from verify.work.progress import report

_BLOCK = 96
_SWEEPS = 4
# A term this many times the worst violation from its kink will hardly cross it.
_SAFETY = 3


class Decomposition:
    """For a pointwise loss in straight pieces, and a `gram` that gives blocks on demand.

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
        self.move_to(self.coefficients_of_parts())

    @property
    def alphas(self) -> Floats:
        """One row for each kink."""
        return (self.parts / self.scales).reshape(-1, len(self.floats.signs))

    def coefficients_of_parts(self) -> Floats:
        return self.base + np.bincount(self.point, self.parts, self.floats.size)

    def move_to(self, coefficients: Floats) -> None:
        changed = np.flatnonzero(coefficients != self.coefficients)
        for start in range(0, len(changed), _BLOCK):
            some = changed[start : start + _BLOCK]
            self.values += self.floats.gram.columns_times(some, (coefficients - self.coefficients)[some])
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
        half = _BLOCK // 2
        for _ in range(_SWEEPS * self.floats.size // half):
            errors = self.targets - self.values[self.point]
            rising, falling = _violations(errors, self.parts, self.least, self.most)
            if self.balanced:
                self.constant = float(np.nan_to_num((rising.max() + falling.min()) / 2))
            clearances = self.clearances()
            near = clearances <= _SAFETY * max(-clearances.min(), 0)
            free = len(self.free_points())
            if near.sum() <= min(1.5 * free, 0.75 * most) + half:
                break
            report(f"{near.sum():,} rows near a kink")
            block = np.union1d(np.argpartition(-rising, half)[:half], np.argpartition(falling, half)[:half])
            self._descend(block, errors[block])
            self.move_to(self.coefficients_of_parts())
        return near

    def _descend(self, block: np.ndarray, errors: Floats) -> None:
        gram = self.floats.gram.block(self.point[block], self.point[block])
        parts, least, most = self.parts[block], self.least[block], self.most[block]
        first = 0.0
        for _ in range(_BLOCK):
            rising, falling = _violations(errors, parts, least, most)
            i, j = rising.argmax(), falling.argmin()
            violation = rising[i] - falling[j] if self.balanced else max(rising[i], -falling[j])
            first = first or violation
            if not violation > max(first / 10, 0):
                break
            if self.balanced:
                bend = gram[i, i] + gram[j, j] - 2 * gram[i, j]
                step = min(violation / max(bend, 1e-300), most[i] - parts[i], parts[j] - least[j])
                moves = [(i, step), (j, -step)]
            else:
                moves = [(i, violation / gram[i, i]) if violation == rising[i] else (j, -violation / gram[j, j])]
            for k, step in moves:
                # A step to a bound must end on it exactly.
                part = (
                    most[k]
                    if step >= most[k] - parts[k]
                    else least[k]
                    if step <= least[k] - parts[k]
                    else parts[k] + step
                )
                errors -= (part - parts[k]) * gram[k]
                parts[k] = part
        self.parts[block] = parts


def _violations(errors: Floats, parts: Floats, least: Floats, most: Floats) -> tuple[Floats, Floats]:
    """Those of the variables that can rise, and of those that can fall."""
    return np.where(parts < most, errors, -np.inf), np.where(parts > least, errors, np.inf)
