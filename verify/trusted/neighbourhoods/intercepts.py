"""How far the best intercept lies from a proposed one, for every problem of a part, with f held fixed.

The best shifts d are the zeros of the rising F(d) = Σ cost·sign·φ′(z + sign·d). The predictor takes their midpoint,
or under `any_intercept` whichever it likes.
"""

from collections.abc import Callable, Sequence
from math import inf

import numpy as np

from verify.trusted.neighbourhoods.batch import Batch, Terms
from verify.trusted.numbers.float_bounds import Bounds, Floats, Indices, Mask, down, up

_WIDENINGS = 50
_HALVINGS = 24

Test = Callable[[Indices, Floats], Mask]


def shifts(batch: Batch, states: Sequence[Terms], u: Bounds, guess: Floats) -> Bounds:
    """`states` has the rows as they are, then as each flip would leave them. `guess` is near enough a distance."""
    # The mirror image of the problem turns an upper bound into a lower one.
    mirrored = [terms._replace(signs=-terms.signs) for terms in states]
    return Bounds(_least_shift(batch, states, u, guess), -_least_shift(batch, mirrored, -u, guess))


def _least_shift(batch: Batch, states: Sequence[Terms], u: Bounds, guess: Floats) -> Floats:
    def largest(chosen: Indices, d: Floats) -> Floats:
        some = slice(None) if len(chosen) == len(guess) else chosen
        return _largest_slope(batch.rows(some), [terms.rows(some) for terms in states], up(u.upper[some] + d[:, None]))

    least = -guess
    chosen = np.flatnonzero(~(largest(np.arange(len(guess)), least) < 0))
    if len(chosen):
        # The left end lies at or above any d with F < 0, and the right end above any with F ≤ 0.
        left = _last_true(lambda some, d: largest(chosen[some], d) < 0, guess[chosen])
        right, further = left.copy(), np.where(np.isfinite(left), left, 0) + 2 * guess[chosen]
        tied = np.flatnonzero((largest(chosen, further) <= 0) & (not batch.neighbourhood.model.any_intercept))
        right[tied] = _last_true(lambda some, d: largest(chosen[tied[some]], d) <= 0, guess[chosen[tied]])
        least[chosen] = np.where(np.isfinite(left), down((left + np.maximum(left, right)) / 2), -inf)
    return least


def _last_true(test: Test, steps: Floats) -> Floats:
    """For each entry, a d that has passed the test and is nearly the largest to do so. It is −∞ if none did."""
    passed, failed = np.full(len(steps), -inf), np.full(len(steps), inf)
    trials = np.zeros(len(steps))
    for k in range(_WIDENINGS + _HALVINGS):
        bracketed = np.isfinite(passed + failed)
        some = np.flatnonzero(np.where(bracketed, failed - passed > steps, k < _WIDENINGS))
        if not len(some):
            break
        good = test(some, trials[some])
        passed[some[good]], failed[some[~good]] = trials[some[good]], trials[some[~good]]
        outward = np.where(np.isfinite(passed), 1, -1) * steps * 16.0**k
        trials = np.where(np.isfinite(passed + failed), (passed + failed) / 2, outward)
    return passed


def _largest_slope(batch: Batch, states: Sequence[Terms], u: Floats) -> Floats:
    """At least F just short of these fitted values, whichever further rows are dropped or flipped."""
    slopes, terms, whole = batch.neighbourhood.slopes, [], np.ones(len(u), bool)
    for costs, signs, offsets in states:
        rising, slope = signs > 0, np.empty(u.shape)
        slope[rising] = slopes.upper(up((u + offsets.upper)[rising]))
        slope[~rising] = -slopes.lower(down((offsets.lower - u)[~rising]))
        terms.append(np.where(costs.upper == 0, 0, (costs * slope).upper))
        whole &= ((slope == np.rint(slope)) & (costs.upper == np.floor(costs.lower))).all(1)
    own, *flipped = terms
    largest = (Bounds.of(own).sum() + batch.worst(-own, [up(each - own) for each in flipped])).upper
    # A sum of whole numbers is whole, so a tie is seen as one.
    return np.where(np.isfinite(u).all(1), np.where(whole, np.floor(largest), largest), np.nan)
