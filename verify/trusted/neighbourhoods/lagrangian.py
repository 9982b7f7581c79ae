"""The dual bound, for kinked losses: one side of one prediction, from the problem with a Lagrange multiplier on it.

Take f = Σ a_j Φ_j + mΦ_x, with Σ a + m = 0 if there is an intercept. Let a + d be dual variables that suit the changed
problem, with the gaps Γ, and put μ = Σ d with an intercept and μ = 0 without. Monotonicity gives for e = u* − u

    (m − μ)·e(x) ≤ Γ + ‖Σ d_j Φ_j − μΦ_x‖²/4.

A dropped row i must bring its dual variable t_i to 0. Similar rows take over shares of it, to keep the norm small.
"""

from math import inf

import numpy as np

from verify.trusted.neighbourhoods.batch import Batch
from verify.trusted.neighbourhoods.gap import balanced, row_gaps
from verify.trusted.numbers.float_bounds import Bounds, Floats, Matrix, down, largest_sum, sum_above, up

_ROUNDS, _HALVINGS = 60, 12


def steps_of(t: Bounds, shares: Floats) -> tuple[Floats, Floats]:
    """At least how far t_i·shares[i, j] can lie below 0 and above. At a box constraint a 0 must be exact."""
    (low, high), falls, rises = t[:, None] * shares, ~(t.lower >= 0)[:, None], ~(t.upper <= 0)[:, None]
    below, above = (falls & (shares > 0)) | (rises & (shares < 0)), (rises & (shares > 0)) | (falls & (shares < 0))
    return np.where(below, -low, 0), np.where(above, high, 0)


def transferred(a: Floats, shares: Floats, drops: int) -> Bounds:
    """A box that holds a solution of t_j = a_j + Σ t_i·shares[i, j] over the other dropped rows, whichever those are.

    The map sends the box into itself, so it has a fixed point there.
    """
    t = Bounds.of(a)
    for _ in range(_ROUNDS):
        less, more = (largest_sum(steps.T, drops - 1) for steps in steps_of(t, shares))
        image = Bounds(np.where(less == 0, a, down(a - less)), np.where(more == 0, a, up(a + more)))
        if ((t.lower <= image.lower) & (image.upper <= t.upper)).all():
            return t
        t = image.hull(Bounds(a - 1.02 * less, a + 1.02 * more))
    return Bounds(a - inf, a + inf)


def _worst_choice(own: Floats, pairs: Floats, drops: int) -> float:
    """At least the largest Σ own_i + Σ pairs_ij over so many rows or fewer. `pairs` is symmetric, 0 on its diagonal."""
    # Each row is tried as the first of the set. Each other row is then given its worst partners.
    others = up(up(own + largest_sum(pairs, max(drops - 2, 0))) + 2 * pairs)
    np.fill_diagonal(others, 0)
    return float(np.max(up(own + largest_sum(others, drops - 1)), initial=0))


def by_multiplier(
    batch: Batch,
    output: int,
    factors: Bounds,
    kernel: tuple[Matrix, Floats],
    point: int,
    fit: Floats,
    shares: Floats,
    spare: float,
) -> Bounds:
    """`fit` has a, m and b. `shares` has a row for each row that gives and a column for each that receives.

    The bound is further from the prediction than it need be by the share `spare`.
    """
    neighbourhood, terms, (matrix, norms) = batch.neighbourhood, batch.terms(output), kernel
    model, drops, size, present = neighbourhood.model, int(batch.drops[0]), len(shares), terms.present[0]
    a, multiplier, x, free = fit[:size] * present, fit[size], size + range(len(model.at))[point], float(model.intercept)
    if batch.flips[0] or neighbourhood.change.groups is not None or model.functionals or not drops:
        raise ValueError("this leaf is for predictions, and for single rows that are dropped")
    if not multiplier or (free and not balanced(np.append(a, multiplier))):
        return Bounds(-inf, inf)
    # K(x, x) is known only from above. A larger one is still a kernel, with the same predictions.
    column, peak = Bounds.around(matrix.values[:, x], matrix.errors[x]), Bounds.of(up(norms[x] ** 2))
    values = matrix.combined(a) + fit[size + 1] * free + model.offset
    u, prediction = values[:size] + column * multiplier, values[x] + peak * multiplier

    def gaps(*ends: Floats) -> Floats:
        return row_gaps(neighbourhood.slopes, terms, factors, u[None], np.array(ends)[None, :, None])[0]

    shares = shares * present * ~np.eye(size, dtype=bool)
    rows = np.flatnonzero(batch.may_drop[0] & ((a != 0) | shares.any(0)))
    used = np.union1d(rows, np.flatnonzero(shares[rows].any(0)))
    t, shares = transferred(a[rows], shares[np.ix_(rows, rows)], drops), shares[np.ix_(rows, used)]
    # A gap is convex and not negative, so a share of the furthest step costs at most that share of the gap there.
    costs = Bounds.of(np.zeros(len(rows)))
    for side, step in zip((-1, 1), steps_of(t, shares), strict=True):
        reach = np.zeros(size)
        reach[used] = largest_sum(step.T, drops)
        there = gaps(*Bounds.where(reach == 0, a, Bounds.of(a) + side * reach))[used]
        costs += Bounds.where(step == 0, 0.0, Bounds.of(there) / reach[used] * step).sum()
    changes = Bounds.of(shares - (rows[:, None] == used))
    sums, gram = changes.sum() * free, Bounds.around(matrix.values[np.ix_(used, used)], matrix.errors[used])
    # The inner products of the rows' terms Σ d_j Φ_j − μΦ_x, for t = 1.
    across = (changes @ column[used, None])[:, 0] - sums * peak / 2
    inner = changes @ gram @ changes.T - across[:, None] * sums - sums[:, None] * across
    pairs = (inner * t * t[:, None] / 4).upper
    own, against = up(costs.upper + pairs.diagonal()), (sums * t * np.sign(multiplier)).upper
    pairs = np.maximum(pairs, pairs.T) * ~np.eye(len(rows), dtype=bool)
    gap, force = Bounds.of(sum_above(gaps(a))), Bounds.of(abs(multiplier))
    least_force = force - largest_sum(against, drops)
    low, high = (
        0.0,
        float(((gap + _worst_choice(own, pairs, drops)) / least_force).upper) if least_force.lower > 0 else inf,
    )
    # The same rows need not be the worst for the gap and for the force.
    for _ in range(_HALVINGS if free and high < inf else 0):
        trial = (low + high) / 2
        holds = (gap + _worst_choice(up(own + up(trial * against)), pairs, drops)).upper <= (force * trial).lower
        low, high = (low, trial) if holds else (trial, high)
    found = prediction + Bounds(-high, high) * (1 + spare)
    return Bounds(found.lower, inf) if multiplier < 0 else Bounds(-inf, found.upper)
