"""Many tiny problems at once, in float64. A problem that does not settle gets NaN."""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from verify.solve.kinks.split import Split
from verify.solve.numbers import FLOATS, Floats, float_constant, float_function
from verify.trusted.logic.formula import Formula
from verify.trusted.logic.translate import translate
from verify.trusted.problem.loss import Loss

_NEWTON_STEPS = 30
_HALVINGS = 14


def times(matrices: Floats, vectors: Floats) -> Floats:
    return (matrices @ vectors[..., None])[..., 0]


def _solved(matrices: Floats, sides: Floats) -> Floats:
    """One singular matrix must not stop the others."""
    usable = (abs(np.nan_to_num(np.linalg.slogdet(matrices)[0])) == 1)[:, None, None]
    return np.where(usable, np.linalg.solve(np.where(usable, matrices, np.eye(matrices.shape[-1])), sides), np.nan)


class BatchLoss:
    """Finds the dual variable u = weight·φ′(z) of each term, where z = shift − coupling·u."""

    def __init__(self, loss: Loss) -> None:
        self.profile = profile = loss.profile
        self.split = Split.of(profile)
        self.slope, self.curvature = map(self._on_arrays, (self.split.smooth.slopes, self.split.smooth.curvatures))
        self.subgradient = self._on_arrays(profile.slopes)
        self.pieces = [translate(piece, FLOATS) for piece in profile.pieces]

    def _on_arrays(self, pieces: Sequence[Formula]) -> Callable[[Floats], Floats]:
        function = float_function(self.profile.breaks, pieces)
        return lambda z: function(np.nan_to_num(z).ravel()).reshape(z.shape)

    def value(self, z: Floats) -> Floats:
        which = np.searchsorted(list(map(float, self.profile.breaks)), z)
        return np.choose(which, [piece(z) for piece in self.pieces])

    def dual_variables(self, coupling: Floats, weights: Floats, shifts: Floats) -> Floats:
        """Newton's method: the smooth part is replaced by its parabola at z, and the kinks stay as they are."""
        duals, unit = np.zeros_like(weights), np.eye(weights.shape[1])
        open_rows = np.arange(len(weights))
        for _ in range(_NEWTON_STEPS):
            q, w, u = coupling[open_rows], weights[open_rows], duals[open_rows]
            z = shifts[open_rows] - times(q, u)
            response = _solved(unit + (w * self.curvature(z))[..., None] * q, unit)
            step = times(response, w * self.slope(z) - u)
            at_kinks = self._by_pivots(q @ response, w, z - times(q, step)) if self.split.kinks else 0 * u
            step += times(response, at_kinks)
            if not self.split.curved:
                return step
            moves = times(q, step)
            # The longest of the halved steps along which the objective is still falling, or all but level.
            lengths = 0.5 ** np.arange(_HALVINGS)[:, None, None]
            rates = (moves * (u + lengths * step - at_kinks - w * self.slope(z - lengths * moves))).sum(-1)
            start = abs((moves * (u - at_kinks - w * self.slope(z))).sum(-1))
            falling = rates <= 0.1 * start + 1e-13 * abs(moves * u).sum(-1)
            duals[open_rows] = u + lengths[np.where(falling.any(0), falling.argmax(0), -1), 0] * step
            settled = falling[0] & (abs(step).sum(1) <= 1e-10 * abs(u).sum(1))
            if not len(open_rows := open_rows[~settled & np.isfinite(step).all(1)]):
                break
        duals[open_rows] = np.nan
        return duals

    def _by_pivots(self, coupling: Floats, weights: Floats, shifts: Floats) -> Floats:
        """The active-set method of verify.solve.kinks, for the part of u that the kinks make."""
        kinks, terms = len(self.split.kinks), weights.shape[1]
        box = np.hstack([weights * float_constant(jump) for jump in self.split.jumps])
        from_kinks = np.hstack([shifts - float(at) for at in self.split.places])
        q, unit = np.tile(coupling, (1, kinks, kinks)), np.eye(kinks * terms)
        ridged = q + unit * (1e-14 * q + 1e-290)
        u, free, rows = np.zeros_like(box), np.zeros(box.shape, bool), np.arange(len(box))
        blocked = settled = np.zeros(len(box), bool)
        for _ in range(4 * kinks * terms):
            gradient = from_kinks - times(q, u)
            noise = 1e-15 * (abs(from_kinks) + times(abs(q), u))
            violation = np.where(gradient > 0, u < box, u > 0) * ~free * np.maximum(abs(gradient) - 4 * noise, 0)
            settled = ~violation.any(1) & ~(free & (abs(gradient) > 4 * noise)).any(1)
            if settled.all():
                break
            free[rows, violation.argmax(1)] |= violation.any(1) & ~blocked
            among_free = np.where(free[:, None] & free[..., None], ridged, unit)
            step = _solved(among_free, (gradient * free * ~settled[:, None])[..., None])[..., 0]
            reach = np.where(step != 0, (np.where(step > 0, box, 0) - u) / step, np.inf)
            first, blocked = reach.argmin(1), reach.min(1) < 1
            u = u + np.minimum(reach.min(1), 1)[:, None] * step
            stopped = rows[blocked], first[blocked]
            u[stopped], free[stopped] = np.where(step > 0, box, 0)[stopped], False
        return np.where(settled[:, None], u.reshape(-1, kinks, terms).sum(1), np.nan)


batch_loss = cache(BatchLoss)
