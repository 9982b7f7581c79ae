"""The duality gap: where the predictions of a part lie, from any dual variables at the corners of its cell.

Let f = Σ a_j K(·, x_j), with Σ a = 0 if there is an intercept, and let Γ be the sum of the rows' gaps. If the rows S
change, and row j of them would need the dual variable a_j − v_j, monotonicity gives for e = u* − u

    ‖f* − f‖² ≤ Γ + Σ_S |v_j|·|e(x_j)|.

A dropped row has v = a, so one with a = 0 goes for nothing.
"""

from collections.abc import Sequence
from fractions import Fraction
from math import fsum, inf

import numpy as np

from verify.trusted.neighbourhoods import intercepts
from verify.trusted.neighbourhoods.batch import Batch, Terms
from verify.trusted.neighbourhoods.slopes import Slopes
from verify.trusted.numbers.float_bounds import Bounds, Floats, Mask, sum_above, up

# Above 27/e³, the largest value of s³e⁻ˢ.
_THIRD_DERIVATIVE = Fraction(27, 20)


def balanced(a: Floats) -> Mask:
    """Whether the sums along the last axis are exactly 0."""
    sums = [fsum(row[row != 0].tolist()) for row in np.clip(a, -1e300, 1e300).reshape(-1, a.shape[-1])]
    return (np.reshape(sums, a.shape[:-1]) == 0) & (np.abs(a) < 1e300).all(-1)


def values_in_cell(
    products: Sequence[Bounds], stretches: Sequence[Fraction], kappa: float, a: Floats, b: Floats
) -> Bounds:
    """K(t)a + b, as a and b run bilinearly between the corners that their first two axes hold.

    `products` has Ka at one width, or at a cell's start, middle and end, with the `stretches` from the first.
    With K(t) as a parabola through the three, K(t)a(t) is its chord less t(1 − t) times a bend.
    """
    at_start, *others = products
    if not others:
        return (at_start + b).over((0, 1))
    (at_middle, at_end), (middle, end) = others, stretches
    t, change = (middle - 1) / (end - 1), at_end - at_start
    curvature = (at_start + change * t - at_middle) * (1 / (t * (1 - t)))
    bend = ((curvature + change[:, 1:] - change[:, :1]) * -0.25).over((0, 1)).hull(Bounds.of(0.0))
    chord = (Bounds.joined([at_start[:, :1], at_end[:, 1:]], 1) + b).over((0, 1))
    # A mixture of Gaussians has |K‴| ≤ κ²·max s³e⁻ˢ/q³, and the three factors of the remainder are at most h³/4.
    remainder = Bounds.of(kappa).square() * (_THIRD_DERIVATIVE * (abs(end - 1) / min(end, Fraction(1))) ** 3 / 24)
    return (chord + bend).widened((remainder * sum_above(np.abs(a)).max((0, 1))[:, None]).upper)


def row_gaps(slopes: Slopes, terms: Terms, factors: Bounds, u: Bounds, a: Floats) -> Floats:
    """Each row's gap anywhere in the cell. `factors` turn costs into C, and have the first axis of a."""
    g = Bounds.where(a == 0, 0.0, -terms.signs * a / (factors[:, None, :, None] * terms.costs)).over((0, 1))
    gaps = slopes.gaps(terms.arguments(u), g) * terms.costs * factors.upper.max(0)[:, None]
    return np.where(terms.present, gaps.upper, 0)


def dual_variables(slopes: Slopes, terms: Terms, factors: Bounds, u: Bounds) -> Bounds:
    """Holds, for each row, an a that leaves no gap."""
    found = slopes.throughout(1, terms.arguments(u)) * terms.costs * (factors.over(0)[:, None] * -terms.signs)
    return Bounds.where(terms.present, found, 0.0)


def by_gap(batch: Batch, states: Sequence[Terms], factors: Bounds, a: Floats, values: Bounds, norms: Floats) -> Bounds:
    """The predictions of each part. `values` and `norms` hold Ka + b and √K(x, x) at the rows and the points."""
    model, slopes, size = batch.neighbourhood.model, batch.neighbourhood.slopes, a.shape[-1]
    u = values[:, :size] + model.offset if model.offset else values[:, :size]
    gap = Bounds.of(sum_above(row_gaps(slopes, states[0], factors, u, a)))
    dropping = np.abs(a).max((0, 1))
    flipping = [up(dropping + dual_variables(slopes, terms, factors, u).size) for terms in states[1:]]
    # At least Σ_S |v_j|·√K(x_j, x_j), and Σ_S |v_j|.
    weighted = Bounds.of(batch.worst(up(dropping * norms[:, :size]), [up(each * norms[:, :size]) for each in flipping]))
    mass, predictions, reach = batch.worst(dropping, flipping), values[:, size:], Bounds.of(norms[:, size:])
    if model.intercept:
        kappa, gap = norms[:, :size].max(1), Bounds.where(balanced(a).all((0, 1)), gap, inf)
        near = np.sqrt(gap.upper) * kappa / 4 + (u.upper - u.lower).mean(1) / 16
        shift = intercepts.shifts(batch, states, u, np.clip(np.nan_to_num(near), 1e-12, 1e9))
        # The best intercepts move no further than f does at the rows.
        gap, weighted = gap + Bounds.where(mass == 0, 0.0, shift.size) * mass, weighted + Bounds.of(kappa) * mass
        if not model.functionals:
            predictions, reach = predictions + shift[:, None], reach + kappa[:, None]
    half = weighted * 0.5
    radius = half + (half.square() + gap).sqrt()
    return predictions.widened((reach * radius[:, None]).upper) + model.offset * (not model.functionals)
