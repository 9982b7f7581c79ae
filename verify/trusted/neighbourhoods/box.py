"""Influence with a proved remainder: a box that holds the move t of the fitted values, for every problem of a part.

With any curvatures w, and G the inverse Hessian that they give between the rows, t = G·r(t), where r_j(t) = w_j·t −
ψ′_j(u_j + t) − a_j. Row j's own term is kept on the left, so that a high leverage costs nothing by itself. If the
two sides cross on each pair of faces, Poincaré and Miranda's theorem puts a solution inside, and none on the boundary.
"""

from math import inf
from typing import NamedTuple

import numpy as np

from verify.trusted.neighbourhoods.smooth import Smooth, whitening
from verify.trusted.numbers.float_bounds import Bounds, Floats, Matrix, up


class Response(NamedTuple):
    """G: between different terms, from each term to itself, and from the terms to the points."""

    curvatures: Bounds
    between: Matrix
    own: Bounds
    points: Matrix

    @staticmethod
    def of(curvatures: Bounds, whole: Bounds) -> "Response":
        size = len(whole.lower)
        between = Bounds.where(np.eye(size, dtype=bool), 0.0, whole[:, :size])
        return Response(curvatures, Matrix.of([between]), whole.rearranged(np.diag), Matrix.of([whole[:, size:]]))


def _inverse_form(vectors: Bounds, count: int, system: Bounds, least_eigenvalue: Bounds) -> Bounds:
    """vᵀ·system⁻¹·v′, for v among the first `count` columns, and v′ among all."""
    solved = np.linalg.solve(system.middle, vectors.middle[:, :count])
    missed = Bounds.of((vectors[:, :count] - system @ solved).norm(0)) / least_eigenvalue
    return (solved.T @ vectors).widened(up(np.outer(missed.upper, vectors.norm(0))))


def kernel_response(matrix: Matrix, curvatures: Floats, intercept: bool) -> Response:
    roots, size, values = np.sqrt(curvatures), len(curvatures), matrix.bounds()
    vectors, squares = values * roots[:, None], Bounds.of(roots).square()
    whole = values - _inverse_form(vectors, size, vectors[:, :size] * roots + np.eye(size), Bounds.of(1.0))
    if intercept:
        # What a constant leaves behind, once the kernel has fitted it.
        left = 1 - (squares[None] @ whole)[0]
        whole += (left[:size] / (left[:size] * squares).sum())[:, None] * left
    return Response.of(squares, whole)


def linear_response(rows: Bounds, at: Bounds, curvatures: Floats) -> Response:
    vectors, size = (Bounds.joined([rows, at]) @ whitening(rows.middle, curvatures)).T, len(curvatures)
    system = vectors[:, :size] * curvatures @ vectors[:, :size].T
    least = 1 - Bounds.of(Bounds.of((system - np.eye(len(system.lower))).norm()).norm())
    least = Bounds.where(least.lower > 0, least, np.nan)
    return Response.of(Bounds.of(curvatures), _inverse_form(vectors, size, system, least))


class Box:
    """`ends` has a lower and an upper end of t for each state and term."""

    def __init__(self, smooth: Smooth, response: Response, u: Bounds, a: Floats, ends: Floats) -> None:
        self.smooth, self.response, self.u = smooth, response, u
        low, high = ends[:, 0], ends[:, 1]
        centre = np.clip(0, low, high)
        knots = np.stack([low, (low + centre) / 2, centre, (centre + high) / 2, high], 1)
        self.remainders, at_ends = [], []
        for state, t in enumerate(knots):
            moved = u + t
            r = response.curvatures * t - smooth.derivative(1, state, moved, narrow=True) - a
            rates = response.curvatures - smooth.derivative(2, state, moved[:-1].hull(moved[1:]))
            # Between two knots r stays below what its greatest rate allows from the left, and its least from the right.
            lengths = up(t[1:] - t[:-1])
            rise, fall = (Bounds.of(np.maximum(rate, 0)) * lengths for rate in (rates.upper, -rates.lower))
            lower = np.fmax((r[:-1] - fall).lower, (r[1:] - rise).lower)
            upper = np.fmin((r[:-1] + rise).upper, (r[1:] + fall).upper)
            self.remainders.append(Bounds(lower, upper).over(0))
            at_ends.append((t[::4] - response.own * r[::4])[None])
        self.left_sides = Bounds.joined(at_ends)  # by state, end and term
        self.right_sides = smooth.sums(response.between, self.remainders)
        crossing = (self.left_sides.upper[:, 0] < self.right_sides.lower) & (
            self.left_sides.lower[:, 1] > self.right_sides.upper
        )
        self.holds = bool(((crossing & (low < high)) | ~smooth.possible).all())

    def moves(self) -> Bounds:
        """Of the predictions."""
        return self.smooth.sums(self.response.points, self.remainders) if self.holds else Bounds(-inf, inf)
