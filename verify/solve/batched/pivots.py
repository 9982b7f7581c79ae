"""Losses in straight pieces: an active-set method on the duals of many problems at once, from a warm start."""

from typing import Any

import numpy as np

from verify.solve.batched.floats import FloatLoss, Stack
from verify.solve.batched.steps import NewtonSteps, padded
from verify.solve.numbers import Floats

_TOLERANCE = 1e-10
_ENTERING = 4


def by_pivots(loss: FloatLoss, gram: Floats, stack: Stack, a: Floats, b: Floats) -> tuple[Floats, Floats]:
    """A row is free, and held at a kink, or else fixed at one of the loss's slopes."""
    found_a, found_b, places = a.copy(), b.copy(), np.arange(len(a))
    edges, levels = np.concatenate([[-np.inf], loss.kinks, [np.inf]]), loss.levels
    slopes = -stack.signs * a / np.where(stack.costs > 0, stack.costs, 1)
    slack = 1e-9 * (levels[-1] - levels[0])
    # Of a fixed row, its piece; of a free one, the piece left of its kink.
    piece = sum((slopes > level - slack for level in levels[1:]), np.zeros(a.shape, np.intp))
    free = (slopes > levels[piece] + slack) & (piece < len(loss.kinks)) & (stack.costs > 0)
    # Fixed rows get to their slopes in the course of the first steps, of which `left` is still to go.
    moves = np.where(free, 0, -stack.signs * stack.costs * levels[piece] - a)
    a, b, u, moved, left = a.copy(), b.copy(), _times(a, gram) + b[:, None], _times(moves, gram), np.ones(len(a))
    watched = ~free & (stack.costs > 0)
    least, most = np.where(watched, edges[piece], -np.inf), np.where(watched, edges[piece + 1], np.inf)
    costs, signs, shifts, totals = stack
    steps, tolerance = NewtonSteps(gram, 2 * free.sum(0) >= len(a), totals is not None), _TOLERANCE * loss.scale
    # Rows that enter together can block one another for ever. After that they enter singly, until one has moved.
    stalled = np.zeros(len(a), bool)
    for _ in range(200 + 6 * len(gram)):
        rows, (index, real) = np.arange(len(a))[:, None], padded(free)
        s, own = signs[rows, index], np.minimum(piece[rows, index], len(loss.kinks) - 1)
        misses = s * (loss.kinks[own] - shifts[rows, index]) - u[rows, index] - left[:, None] * moved[rows, index]
        missing = None if totals is None else totals - a.sum(1) - left * moves.sum(1)
        step, shift = steps.solve(free, index, real, misses * real, missing)
        rising = -s * step > 0
        ends = -s * costs[rows, index] * levels[own + rising]
        moving = real & (np.abs(step) > 1e-14 * costs[rows, index])
        reach = np.where(moving, np.maximum((ends - a[rows, index]) / step, 0), np.inf)
        length = np.minimum(reach.min(1), 1)
        change = np.zeros_like(a)
        change[rows, index] = step * real * length[:, None]
        progress = (np.abs(change[rows, index]) > 1e-9 * costs[rows, index]).any(1)
        stalled = (stalled | (length < 1)) & ~progress
        u += _times(change, gram) + (length * shift)[:, None]
        a += change
        b += length * shift
        if left.any():
            a, u, left = a + (left * length)[:, None] * moves, u + (left * length)[:, None] * moved, left * (1 - length)
        blocked = (reach - length[:, None]) * np.abs(step) <= 1e-13 * costs[rows, index]
        i, k = np.nonzero(blocked & (length < 1)[:, None])
        j, level = index[i, k], own[i, k] + rising[i, k]
        free[i, j], piece[i, j], least[i, j], most[i, j] = False, level, edges[level], edges[level + 1]
        ready = np.flatnonzero(length == 1)
        z = signs[ready] * u[ready] + shifts[ready]
        if missing is not None:
            # With no free row to restore the sum, the intercept would run off. Free the row that it meets first.
            stuck = ~real[ready, 0] & (np.abs(missing[ready]) > 1e-12 * costs[ready].max(1, initial=0))
            z[stuck] -= (
                signs[ready[stuck]]
                * np.sign(missing[ready[stuck], None])
                * 4
                * (loss.scale + np.abs(z[stuck]).max(1, initial=0))[:, None]
            )
        violation = np.maximum(least[ready] - z, z - most[ready])
        done = np.zeros(len(a), bool)
        done[ready] = ~(violation.max(1, initial=0) > tolerance)
        for turn in range(_ENTERING):
            k, j = np.arange(len(ready)), violation.argmax(1)
            k = k[(violation[k, j] > tolerance) & ~(stalled[ready] & (turn > 0))]
            i, j = ready[k], j[k]
            piece[i, j] -= z[k, j] < least[i, j]
            free[i, j], least[i, j], most[i, j], violation[k, j] = True, -np.inf, np.inf, 0
        if done.any():
            found_a[places[done]], found_b[places[done]], keep = (
                _settled(loss, a[done], free[done], piece[done], signs[done] * costs[done]),
                b[done],
                ~done,
            )
            if not keep.any():
                break
            state: tuple[Any, ...] = places, a, b, u, free, piece, least, most, moves, moved, left, costs, signs, shifts
            places, a, b, u, free, piece, least, most, moves, moved, left, costs, signs, shifts = (
                x[keep] for x in state
            )
            totals, stalled = None if totals is None else totals[keep], stalled[keep]
    else:
        found_a[places], found_b[places] = a, b
    return found_a, found_b


def _settled(loss: FloatLoss, a: Floats, free: np.ndarray, piece: np.ndarray, signed_costs: Floats) -> Floats:
    return np.where(free, a, -signed_costs * loss.levels[piece])


def _times(vectors: Floats, gram: Floats) -> Floats:
    used = np.flatnonzero(vectors.any(0))
    return vectors @ gram if 2 * len(used) > len(gram) else vectors[:, used] @ gram[used]
