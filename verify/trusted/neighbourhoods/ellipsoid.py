"""Influence with a proved remainder for a linear model, in work that grows with the rows and no faster.

In a basis where the Hessian is near I, the coefficients move by a fixed point y of the Newton map: the gradient g, the
changed rows' terms, a remainder, and (I − Hessian)·y. If that sends the ball ‖y‖ ≤ R into its interior, Brouwer's
theorem puts every minimizer there. docs/audit-proof.md has the bounds on the four norms.
"""

from functools import cached_property, reduce
from math import inf

import numpy as np

from verify.trusted.neighbourhoods.smooth import Smooth
from verify.trusted.numbers.float_bounds import Bounds, Floats, Matrix, spectral_norm, sum_above, up

_BLOCK = 2**20  # entries
_NEGLIGIBLE = 1e-4  # a remainder, as a share of the radius


class Ellipsoid:
    def __init__(self, smooth: Smooth, rows: Bounds, u: Bounds, basis: Floats, moments: bool) -> None:
        """`moments` asks for sharper fourth moments, at a cost of d⁴ for each row."""
        if np.tril(basis, -1).any() or not basis.diagonal().all():
            raise ValueError("a basis is triangular, with no 0 on its diagonal")
        self.smooth, self.u, self.basis, self.moments = smooth, u, basis, moments
        self.vectors = rows @ basis
        self.lengths = self.vectors.norm()
        self.slopes, self.curvatures = (smooth.derivative(order, 0, u, narrow=True) for order in (1, 2))
        self.gradient = (self.slopes[None] @ self.vectors)[0]
        self.miss = Bounds.of(spectral_norm(self.second_moments(self.curvatures) - np.eye(len(basis))))

    def second_moments(self, weights: Bounds | Floats) -> Bounds:
        return self.vectors.T * weights @ self.vectors

    def fourth_moment(self, weights: Floats, most: float = 0) -> Bounds:
        """At least Σ weight·(e·z)⁴ for every unit vector e. No weight is negative. Any bound below `most` will do."""
        weighted = Bounds.of(self.lengths).square() * weights
        if (trace := (weighted * Bounds.of(self.lengths).square()).sum()).upper < most:
            return trace
        bound = spectral_norm(self.second_moments(weighted.upper))
        if not self.moments:
            return Bounds.of(bound)
        i, j = np.triu_indices(len(self.basis))
        blocks = np.array_split(np.flatnonzero(weights != 0), 1 + len(weights) * len(i) // _BLOCK)
        products = ((self.vectors[rows][:, i] * self.vectors[rows][:, j], weights[rows]) for rows in blocks)
        moments = reduce(Bounds.__add__, (each.T * own @ each for each, own in products))
        # For any A this is (eᵀAe)² − (eᵀAe)² on e·eᵀ. It takes out the large eigenvalue that normal rows would have.
        second = np.triu(self.second_moments(weights).middle) / np.sqrt(weights.sum())
        A, k, m = Bounds.of(second + np.triu(second, 1).T), i[:, None], j[:, None]
        vanishing = (A[k, i] * A[m, j] + A[k, j] * A[m, i]) / 2 - A[k, m] * A[i, j]
        roots = Bounds.of(1.0 + (i != j)).sqrt()
        return Bounds.of(np.fmin(bound, spectral_norm((moments + vanishing) * roots * roots[:, None])))


class Ball:
    def __init__(self, ellipsoid: Ellipsoid, radius: float) -> None:
        self.ellipsoid, self.radius, smooth = ellipsoid, Bounds.of(radius), ellipsoid.smooth
        self.reach = up(ellipsoid.lengths * radius)
        self.values = ellipsoid.u.widened(self.reach)
        others = range(1, len(smooth.terms))
        differences = (self.slopes - smooth.derivative(1, state, self.values) for state in others)
        self.changes = list(map(Bounds.where, smooth.possible[1:], differences, [0.0] * len(others)))

    @cached_property
    def slopes(self) -> Bounds:
        return self.ellipsoid.smooth.derivative(1, 0, self.values)

    @cached_property
    def changed(self) -> Bounds:
        """At least the norm of the changed rows' terms."""
        ellipsoid, batch = self.ellipsoid, self.ellipsoid.smooth.batch
        bound = Bounds.of(ellipsoid.smooth.worst([up(each.size * ellipsoid.lengths) for each in self.changes]))
        counts = [int(count) for count in (batch.drops[0], batch.flips[0]) if count]
        if len(counts) != 1 or counts[0] < 3 or batch.neighbourhood.change.groups is not None:
            return bound
        sizes = Bounds.of(np.max([each.size for each in self.changes], 0))
        by_holder = (ellipsoid.fourth_moment(sizes.square().square().upper) * counts[0] ** 3).sqrt().sqrt()
        return Bounds.of(np.fmin(bound.upper, by_holder.upper))

    @cached_property
    def rest(self) -> Bounds:
        """At least the norm of the remainder, and of what the basis misses."""
        ellipsoid, smooth = self.ellipsoid, self.ellipsoid.smooth
        rest, curvatures = ellipsoid.miss * self.radius, ellipsoid.curvatures
        if smooth.slopes.quadratic:
            return rest
        if smooth.slopes.breaks:
            rates = (smooth.derivative(2, 0, self.values) - curvatures).size
            weights = rates = np.where(np.arange(len(rates)) < smooth.size, rates, 0)
        else:
            # Taylor's remainder is t² times the integral of (1 − s)·ψ‴(u + st), which is bounded quarter by quarter.
            thirds = smooth.derivative(3, 0, ellipsoid.u.widened(up(np.arange(1, 5)[:, None] / 4 * self.reach))).size
            rates = np.where(np.arange(len(self.reach)) < smooth.size, sum_above(thirds.T * [7, 5, 3, 1]) / 32, 0)
            weights = (Bounds.of(rates).square() / curvatures).size
        # Where a formula overflows, a term's remainder is bounded by itself.
        if (alone := ~(weights < inf)).any() and (counted := alone & (rates != 0)).any():
            sizes = (self.slopes - ellipsoid.slopes + curvatures * Bounds.around(0, self.reach)).size
            rest += sum_above((sizes * ellipsoid.lengths)[counted])
        weights = np.where(alone, 0, weights)
        if smooth.slopes.breaks:
            return rest + self.radius * spectral_norm(ellipsoid.second_moments(weights))
        return (
            rest
            + self.radius.square()
            * (ellipsoid.fourth_moment(weights, (_NEGLIGIBLE / self.radius.upper) ** 2) * (1 + ellipsoid.miss)).sqrt()
        )

    @property
    def image(self) -> float:
        return float((self.changed + self.rest + self.ellipsoid.gradient.norm()).upper)

    def moves(self, at: Bounds) -> Bounds:
        """Of the predictions."""
        if not self.image < self.radius.lower:
            return Bounds(-inf, inf)
        ellipsoid, points = self.ellipsoid, at @ self.ellipsoid.basis
        moves = Bounds.around(0, (self.rest * points.norm()).upper)
        if not self.changes:
            return moves - (points @ ellipsoid.gradient[:, None])[:, 0]
        by_state = [-ellipsoid.slopes, *(each - ellipsoid.slopes for each in self.changes)]
        blocks = np.array_split(np.arange(len(at.lower)), 1 + len(at.lower) * len(self.reach) // (4 * _BLOCK))
        matrices = (Matrix.of([ellipsoid.vectors @ points[some].T]) for some in blocks if len(some))
        return moves + Bounds.joined([ellipsoid.smooth.sums(matrix, by_state) for matrix in matrices])
