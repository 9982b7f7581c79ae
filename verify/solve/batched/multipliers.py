"""Proposals for the dual bound: the multiplier on a prediction, and the rows that take over from a dropped one."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from verify.solve.batched.dual import Dual
from verify.solve.batched.floats import FloatLoss, Stack
from verify.solve.batched.solver import Fit
from verify.solve.numbers import Floats
from verify.trusted.neighbourhoods.change import Part
from verify.trusted.neighbourhoods.lagrangian import steps_of, transferred
from verify.trusted.neighbourhoods.packing import packed
from verify.trusted.numbers.float_bounds import Bounds, Indices, largest_sum

_MULTIPLIERS, _TRIED = 1.6 ** np.arange(12), 3
# A row receives only if it is this near to a kink, relative to the targets.
_NEAR, _RECEIVERS = 0.25, 200
_ROUNDS, _STEPS = 3, 15
# Beside the norm that a transfer leaves, the weights of its spread over many rows, and of its shares summing to 1.
_SPREAD, _SUM = 1.0, 10.0


def lagrangians(solver: Dual, part: Part, fit: Fit, output: int, point: int, limit: float) -> Iterator[dict[str, Any]]:
    """Hints against one limit of a prediction, the most promising first. The part has made no change yet."""
    matrix, norms = solver.leaves.kernels.whole(fit.scaled, None)
    gram, column, peak = (
        matrix.values[:, : solver.size],
        matrix.values[:, solver.size + point],
        norms[solver.size + point] ** 2,
    )
    stack = solver.stacks([part] * len(_MULTIPLIERS))[output]
    # Few bits, so that the dual variables can balance them exactly.
    mantissas, exponents = np.frexp(_MULTIPLIERS * (limit - solver.predictions(fit)[output, point]) / (2 * peak))
    multipliers = np.ldexp(np.rint(mantissas * 256) / 256, exponents)
    totals = None if stack.totals is None else -multipliers
    stack = Stack(stack.costs, stack.signs, stack.shifts + stack.signs * np.outer(multipliers, column), totals)
    low, high = (0.9 * end.sum(1) for end in solver.loss.box(stack))
    if not len(some := np.flatnonzero(((low < -multipliers) & (-multipliers < high)) | (totals is None))):
        return
    stack, multipliers, start = stack.rows(some), multipliers[some], np.tile(fit.vectors[output], (len(some), 1))
    a, b = solver.on(gram, stack, start[:, :-1], start[:, -1], None)
    a = solver.loss.feasible(stack, a)
    values = a @ column + multipliers * peak + b + solver.offset
    for k in np.argsort(multipliers * (values - limit), kind="stable")[:_TRIED]:
        own = stack.rows(np.array([k]))
        z = own.signs[0] * (a[k] @ gram + b[k]) + own.shifts[0]
        receivers, shares = _shares(solver.loss, own, gram, column, peak, a[k], z, part.drops)
        vector = np.r_[a[k], multipliers[k], b[k]]
        yield {"point": point, "fit": packed(vector), "receivers": receivers.tolist(), "shares": packed(shares)}


def _shares(
    loss: FloatLoss, stack: Stack, gram: Floats, column: Floats, peak: float, a: Floats, z: Floats, drops: int
) -> tuple[Indices, Floats]:
    """A small regression of each row's features on the receivers', within their box constraints, by ADMM."""
    slack, prices = _slack_and_prices(loss, stack, a, z)
    cheapest = prices.min(0, where=slack > 0, initial=np.inf)
    usable = np.flatnonzero(cheapest <= _NEAR * loss.scale)
    receivers = np.sort(usable[np.argsort(cheapest[usable], kind="stable")[:_RECEIVERS]])
    giving, found = np.abs(a) > 1e-3 * np.abs(a).max(), np.zeros((len(a), len(receivers)))
    if not (giving.any() and len(receivers)):
        return receivers, found
    # A receiver may be dropped too, and must then pass on what it got.
    rows = np.union1d(np.flatnonzero(giving), receivers)
    guess = np.where(giving, a, np.where(slack[1] > slack[0], 1, -1) * np.abs(a).max() / 4)[rows, None]

    def inner(left: Indices, right: Indices) -> Floats:
        """With an intercept, of Φ − Φ_x, and with a constant that holds the sum of a row's shares near 1."""
        plain = gram[np.ix_(left, right)]
        return plain if stack.totals is None else plain - column[left, None] - column[right] + (1 + _SUM) * peak

    def amounts() -> Bounds:
        square = np.zeros((len(rows), len(rows)))
        square[:, np.searchsorted(rows, receivers)] = shares
        return transferred(a[rows], square, drops)

    scale, rising, slack = gram.diagonal()[receivers].mean(), (guess[:, 0] > 0).astype(int), slack[:, receivers]
    inverse = np.linalg.inv(inner(receivers, receivers) + (1 + _SPREAD) * scale * np.eye(len(receivers)))
    target, others = inner(rows, receivers), rows[:, None] != receivers
    shares, excess, t = np.zeros(target.shape), 0.0, guess * 1.2
    for _ in range(_ROUNDS):
        # A positive share moves a receiver's dual variable the way of the giver's.
        cheap_up, cheap_down = (prices[way][:, receivers] / (abs(t) * scale) for way in (rising, 1 - rising))
        for _ in range(_STEPS):
            free = (target + scale * (shares - excess)) @ inverse + excess
            steps = (np.maximum(free - cheap_up, 0) + np.minimum(free + cheap_down, 0)) * others * t
            shares = (_capped(steps, 0.98 * slack[1], drops) - _capped(-steps, 0.98 * slack[0], drops)) / t
            excess = free - shares
        for _ in range(_STEPS):
            if np.isfinite(sizes := amounts().size).all():
                break
            shares = 0.8 * shares
        t = np.sign(t) * np.maximum(sizes[:, None], np.abs(a).max() / 20)
    for _ in range(_STEPS):
        # An amount that may change its sign needs slack on both sides.
        low, high = steps_of(amounts(), shares)
        taken = np.stack([largest_sum(low.T, drops), largest_sum(high.T, drops)])
        fitting = np.where(taken > 0.995 * slack, 0.98 * slack / taken, 1)
        if fitting.min() == 1:
            break
        shares = shares * np.minimum(np.where(low > 0, fitting[0], 1), np.where(high > 0, fitting[1], 1))
    found[rows] = np.nan_to_num(shares).astype(np.float32)
    return receivers, found


def _capped(steps: Floats, slack: Floats, drops: int) -> Floats:
    """The positive steps, capped in each column so that the largest few together fit its slack."""
    steps = np.maximum(steps, 0)
    top = -np.sort(-steps, axis=0)[:drops]
    rest = np.cumsum(top[::-1], axis=0)[::-1] - top
    return np.minimum(steps, np.maximum(((slack - rest) / np.arange(1, len(top) + 1)[:, None]).max(0), 0))


def _slack_and_prices(loss: FloatLoss, stack: Stack, a: Floats, z: Floats) -> tuple[Floats, Floats]:
    """How far each dual variable can fall and rise before the next slope, and what a unit of that adds to the gap."""
    costs, signs = stack.costs[0], stack.signs[0]
    slopes, rounding = -signs * a / np.where(costs > 0, costs, 1), 1e-9 * loss.jumps.sum()
    above = np.clip(np.searchsorted(loss.levels, slopes + rounding), 1, len(loss.kinks))
    below = np.clip(np.searchsorted(loss.levels, slopes - rounding) - 1, 0, len(loss.kinks) - 1)
    slack = costs * np.maximum(np.stack([loss.levels[above] - slopes, slopes - loss.levels[below]]) - rounding, 0)
    prices = np.abs(np.stack([loss.kinks[above - 1], loss.kinks[below]]) - z)
    return np.where(signs > 0, slack, slack[::-1]), np.where(signs > 0, prices, prices[::-1])
