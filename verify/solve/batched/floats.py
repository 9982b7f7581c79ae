"""Many neighbouring problems in float64: ½‖f‖² + Σ costs·φ(signs·u + shifts), with u = Ka + b."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from verify.solve.kinks.split import Split
from verify.solve.numbers import Floats, float_constant, float_function, to_float
from verify.trusted.problem.profile import Profile

_FAR = 1e6
_INSET = 1e-14


class Stack(NamedTuple):
    """One row for each problem. With an intercept its coefficients sum to `totals`; without one that is None."""

    costs: Floats
    signs: Floats
    shifts: Floats
    totals: Floats | None

    def rows(self, chosen: np.ndarray) -> "Stack":
        totals = None if self.totals is None else self.totals[chosen]
        return Stack(self.costs[chosen], self.signs[chosen], self.shifts[chosen], totals)


@dataclass(frozen=True)
class FloatLoss:
    """φ′ as the slope of a smooth part, plus a jump at each kink. `scale` is the size of the targets."""

    profile: Profile
    scale: float

    @cached_property
    def split(self) -> Split:
        return Split.of(self.profile)

    @cached_property
    def kinks(self) -> Floats:
        return np.array(list(map(to_float, self.split.places)))

    @cached_property
    def jumps(self) -> Floats:
        return np.array(list(map(float_constant, self.split.jumps)))

    @cached_property
    def levels(self) -> Floats:
        """Of a loss in straight pieces: the slope on each."""
        return self.smooth(np.zeros(1), 0) + np.append(0, np.cumsum(self.jumps))

    @cached_property
    def _smooth(self) -> list:
        smooth = self.split.smooth
        return [float_function(smooth.breaks, forms) for forms in (smooth.slopes, smooth.curvatures)]

    def smooth(self, z: Floats, order: int) -> Floats:
        """The smooth part's slope, for `order` 0, or its curvature."""
        return self._smooth[order](z.ravel()).reshape(z.shape)

    def slope(self, z: Floats) -> Floats:
        return self.smooth(z, 0) + (z[..., None] > self.kinks) @ self.jumps if len(self.kinks) else self.smooth(z, 0)

    @property
    def straight(self) -> bool:
        return bool(len(self.kinks)) and not self.split.curved

    @cached_property
    def extreme_slopes(self) -> Floats:
        """A hair inside the range of slopes, where the gap is finite. Only a slope that is exactly 0 is kept."""
        ends = self.smooth(np.array([-_FAR, _FAR]) * self.scale, 0) + np.array([0, self.jumps.sum()])
        is_zero = [
            not slope.names and float_constant(slope) == 0
            for slope in (self.profile.slopes[0], self.profile.slopes[-1])
        ]
        inset = _INSET * np.minimum(np.abs(ends).max(), self.scale if self.split.curved else np.inf)
        return np.where(is_zero, 0, ends + np.array([1, -1]) * np.maximum(inset, _INSET * np.abs(ends)))

    @cached_property
    def _straight_pieces(self) -> list[tuple[float, float, float]]:
        ends = [-np.inf, *map(to_float, self.profile.breaks), np.inf]
        return [(float_constant(s), ends[k], ends[k + 1]) for k, s in enumerate(self.profile.slopes) if not s.names]

    def middle_shift(self, gram: Floats, stack: Stack, a: Floats, b: Floats) -> Floats:
        """From b to the middle of the best intercepts. There are many only if every row lies on a straight piece."""
        present, shifts = stack.costs > 0, np.zeros(len(a))
        slopes = -stack.signs * a / np.where(present, stack.costs, 1)
        on = [np.abs(slopes - level) <= 1e-8 * (abs(level) or self.scale) for level, _, _ in self._straight_pieces]
        some = np.flatnonzero((sum(on, ~present) > 0).all(1))
        if len(some):
            signs, present = stack.signs[some], present[some]
            z = signs * (a[some] @ gram + b[some, None]) + stack.shifts[some]
            one, other = (
                signs * (np.select([each[some] for each in on], [piece[k] for piece in self._straight_pieces]) - z)
                for k in (1, 2)
            )
            low = np.where(present, np.minimum(one, other), -np.inf).max(1)
            high = np.where(present, np.maximum(one, other), np.inf).min(1)
            shifts[some] = np.where(np.isfinite(low + high), (low + high) / 2, 0)
        return shifts

    def box(self, stack: Stack) -> tuple[Floats, Floats]:
        """The least and the greatest coefficient of each row."""
        one, other = (-stack.signs * stack.costs * slope for slope in self.extreme_slopes)
        return np.minimum(one, other), np.maximum(one, other)

    def feasible(self, stack: Stack, a: Floats) -> Floats:
        """On a grid, within the box constraints, and with exactly the right sum. `totals` must lie on that grid."""
        low, high = self.box(stack)
        a = np.clip(np.nan_to_num(a), low, high)
        # A power of two so coarse that any sum of its multiples is exact.
        largest = np.maximum(np.abs(a).max(1), 1e-90 if stack.totals is None else np.abs(stack.totals) + 1e-90)
        step = np.ldexp(1.0, np.frexp(largest)[1] - 51 + a.shape[1].bit_length())[:, None]
        low, high = np.ceil(low / step), np.floor(high / step)
        a, rows = np.clip(np.rint(a / step), low, high), np.arange(len(a))
        for _ in range(a.shape[1]):
            missing = 0 * rows if stack.totals is None else np.rint(stack.totals / step[:, 0]) - a.sum(1)
            if not missing.any():
                break
            space = np.where(missing[:, None] > 0, high - a, a - low)
            # A row well inside its box takes the rest at no cost, and one with the coefficient 0 should keep it.
            best = np.where(
                space > 0, np.minimum(np.minimum(high - a, a - low), np.abs(a)) + 1.0 * (a != 0), -1
            ).argmax(1)
            a[rows, best] += np.sign(missing) * np.minimum(np.abs(missing), space[rows, best])
        return a * step
