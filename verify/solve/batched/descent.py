"""Curved losses: conjugate gradients on many problems at once, preconditioned by one problem's Newton matrix."""

from typing import NamedTuple

import numpy as np

from verify.solve.batched.floats import FloatLoss, Stack
from verify.solve.numbers import Floats

# A kink is met as ever steeper ramps of these widths.
_RAMPS = (1e-1, 1e-3, 1e-5, 1e-7)
_ROUNDS = 60
_SHARED_STEPS = 25
_OWN_STEPS = 4
_SEARCHES = 40
_TOLERANCE = 1e-10


class Newton(NamedTuple):
    """(I + WK)⁻¹ transposed, and its product with the curvatures W."""

    inverse: Floats
    along_intercept: Floats

    @staticmethod
    def at(loss: FloatLoss, gram: Floats, stack: Stack, a: Floats, b: Floats, ramp: float = _RAMPS[-1]) -> "Newton":
        """Of the first problem."""
        z = stack.signs[0] * (a[0] @ gram + b[0]) + stack.shifts[0]
        curvatures = stack.costs[0] * (_derivative(loss, z, 1, ramp) + 1e-9 / loss.scale)
        inverse = np.linalg.inv(np.eye(len(gram)) + gram * curvatures)
        return Newton(inverse, curvatures @ inverse)


def _derivative(loss: FloatLoss, z: Floats, order: int, ramp: float) -> Floats:
    found = loss.smooth(z, order)
    for kink, jump in zip(loss.kinks, loss.jumps, strict=True):
        share = (z - kink) / (ramp * loss.scale) + 0.5
        found = found + jump * ((np.abs(share - 0.5) < 0.5) / (ramp * loss.scale) if order else np.clip(share, 0, 1))
    return found


def by_descent(
    loss: FloatLoss, gram: Floats, stack: Stack, a: Floats, b: Floats, shared: Newton | None
) -> tuple[Floats, Floats]:
    a, b = a.copy(), b.copy()
    for ramp in _RAMPS if len(loss.kinks) else _RAMPS[-1:]:
        pending = np.arange(len(a))
        if shared is not None and not len(loss.kinks):
            a, b, done = _descend(loss, gram, stack, a, b, shared, ramp, _SHARED_STEPS)
            pending = pending[~done]
        for one in pending[:, None]:
            for _ in range(_ROUNDS):
                newton = Newton.at(loss, gram, stack.rows(one), a[one], b[one], ramp)
                a[one], b[one], done = _descend(loss, gram, stack.rows(one), a[one], b[one], newton, ramp, _OWN_STEPS)
                if done[0]:
                    break
    # On a straight piece the coefficient is known exactly, and a 0 must be one.
    z = stack.signs * (a @ gram + b[:, None]) + stack.shifts
    straight = (_derivative(loss, z, 1, _RAMPS[-1]) == 0) | (stack.costs == 0)
    return np.where(straight, -stack.signs * stack.costs * _derivative(loss, z, 0, _RAMPS[-1]), a), b


def _descend(
    loss: FloatLoss, gram: Floats, stack: Stack, a: Floats, b: Floats, newton: Newton, ramp: float, steps: int
) -> tuple[Floats, Floats, np.ndarray]:
    found_a, found_b, found_done, places = a.copy(), b.copy(), np.zeros(len(a), bool), np.arange(len(a))
    f, last = a @ gram, None
    for _ in range(steps):
        z = stack.signs * (f + b[:, None]) + stack.shifts
        gradient = stack.signs * stack.costs * _derivative(loss, z, 0, ramp)
        residual, imbalance = a + gradient, np.zeros(len(a))
        da, db = -residual @ newton.inverse, np.zeros(len(a))
        if stack.totals is not None:
            imbalance = gradient.sum(1) + stack.totals
            db = (da.sum(1) + a.sum(1) - stack.totals) / newton.along_intercept.sum()
            da -= db[:, None] * newton.along_intercept
        df = da @ gram
        done = ~(np.abs(df + db[:, None]).max(1) > _TOLERANCE * (loss.scale + np.abs(f).max(1)))
        found_a[places[done]], found_b[places[done]], found_done[places[done]] = (a + da)[done], (b + db)[done], True
        fall, plain = (residual * df).sum(1) + imbalance * db, (df, db)
        if last is not None:
            # Polak and Ribière's choice, which starts afresh by itself when the curvature changes.
            beta = np.nan_to_num(np.maximum((fall - (residual * last[4]).sum(1) - imbalance * last[5]) / last[3], 0))
            da, df, db = da + beta[:, None] * last[0], df + beta[:, None] * last[1], db + beta * last[2]
        keep = np.flatnonzero(~done)
        last = tuple(x[keep] for x in (da, df, db, fall, *plain))
        places, a, b, f, z, stack = places[keep], a[keep], b[keep], f[keep], z[keep], stack.rows(keep)
        if not len(keep):
            break
        start = (residual * df).sum(1)[keep] + (imbalance * db)[keep]
        length = _length(loss, stack, z, a, last[0], last[1], last[2], ramp, start)
        a, f, b = a + length[:, None] * last[0], f + length[:, None] * last[1], b + length * last[2]
    found_a[places], found_b[places] = a, b
    return found_a, found_b, found_done


def _length(
    loss: FloatLoss, stack: Stack, z: Floats, a: Floats, da: Floats, df: Floats, db: Floats, ramp: float, start: Floats
) -> Floats:
    """Near the least point along the step, by the secant within a bracket. `start` is the objective's slope at 0."""
    dz, bend = stack.signs * (df + db[:, None]), (da * df).sum(1)
    base = (a * df).sum(1) + (0 if stack.totals is None else stack.totals * db)
    noise = 1e-14 * (np.abs(a * df).sum(1) + np.abs(a).sum(1) * np.abs(db))
    length, some = np.ones(len(z)), np.flatnonzero(start < -noise)
    length[start > noise] = 0
    low, at_low, high, at_high = np.zeros(len(z)), start.copy(), np.full(len(z), np.inf), np.zeros(len(z))
    for k in range(_SEARCHES):
        if not len(some):
            break
        t = length[some]
        slopes = _derivative(loss, z[some] + t[:, None] * dz[some], 0, ramp)
        rate = (stack.costs[some] * slopes * dz[some]).sum(1) + base[some] + t * bend[some]
        falling, near = rate < 0, np.abs(rate) <= -0.1 * start[some] + noise[some]
        low[some[falling]], at_low[some[falling]] = t[falling], rate[falling]
        high[some[~falling]], at_high[some[~falling]] = t[~falling], rate[~falling]
        share = 0.5 if k % 3 == 2 else np.clip(at_low[some] / (at_low[some] - at_high[some]), 0.01, 0.99)
        further = t * np.clip(start[some] / (start[some] - rate), 1.1, 8)
        trial = np.where(np.isfinite(high[some]), low[some] + share * (high[some] - low[some]), further)
        length[some[~near]] = np.nan_to_num(trial[~near])
        some = some[~near]
    return length
