"""Kinks between curved pieces, by the method of multipliers: each kink becomes a ramp, and the loss is then smooth.

After each solve a ramp is centred on its new dual variable, and narrowed. That is done in float64 first, since a Newton
step costs O(n³).
"""

from collections.abc import Callable
from fractions import Fraction
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from flint import arb, ctx

from verify.solve.backends import Backend
from verify.solve.floats import FloatProblem
from verify.solve.kinks.split import Split
from verify.solve.newton import Array, Function, Newton
from verify.solve.numbers import float_function, midpoints, to_balls
from verify.solve.smooth import BallProblem, allowed_residual, ball_functions
from verify.trusted.certificates.certificate import Proposal
from verify.trusted.numbers.balls import precision
from verify.trusted.problem.objective import Objective

_FLOAT_ROUNDS, _ROUNDS = 24, 200


class Ramps(NamedTuple):
    """The slope rises by a jump over a stretch of this width, and has made the share α of that at the kink."""

    smooth: tuple[Function, Function]  # the slope and the curvature of ψ
    places: Array
    jumps: Array
    alphas: Array
    width: Any
    plain: Function

    def shares(self, z: Array) -> Array:
        return np.clip(self.plain(self.alphas + (z - self.places) / self.width), 0, 1)

    def slope(self, z: Array) -> Array:
        return self.smooth[0](z) + self.jumps @ self.shares(z)

    def curvature(self, z: Array) -> Array:
        shares = self.shares(z)
        return self.smooth[1](z) + self.jumps @ np.where((shares > 0) & (shares < 1), 1, 0) / self.width

    def narrowed(
        self, problem: Newton, newton: Callable[..., Array], unknowns: Array, tolerance: Any, rounds: int
    ) -> tuple["Ramps", Array]:
        """And the unknowns, once no term on a ramp is further than `tolerance` from its kink."""
        ramps = self
        for _ in range(rounds):
            unknowns = newton(unknowns, ramps.slope, ramps.curvature)
            shares = ramps.shares(problem.arguments(unknowns))
            if not (miss := self.plain(np.abs(shares - ramps.alphas) * ramps.width).max()) > tolerance:
                return ramps._replace(alphas=shares), unknowns
            width = max(self.plain(min(ramps.width / 10, 100 * miss)), tolerance / 2)
            ramps = ramps._replace(alphas=shares, width=width)
        return ramps, unknowns


def solve_by_multipliers(objective: Objective, split: Split, backend: Backend, radius: Fraction) -> Proposal:
    floats, (places, jumps, _) = FloatProblem(objective, backend.floats), split.floats()
    # Few terms lie on a ramp, and those make a small matrix that is badly conditioned.
    floats.iterating = False
    # A ramp far wider than f can move would stall. But rounding is relative to how far an intercept carries a term.
    scale = min(split.scale(floats.shifts), jumps.sum() * floats.gram.diagonal().max() / floats.two_lam)
    carried = floats.intercepts * (np.abs(places).max() + np.median(np.abs(floats.shifts)))
    smooth, narrowest = split.smooth, max(1e-7 * scale, 1e-8 * carried)
    slope, curvature = (float_function(smooth.breaks, forms) for forms in (smooth.slopes, smooth.curvatures))
    alphas = np.full((len(jumps), len(floats.shifts)), 0.5)
    ramps = Ramps((slope, curvature), places, jumps, alphas, max(scale, narrowest), np.nan_to_num)
    ramps, start = ramps.narrowed(floats, floats.newton, floats.zeros(), narrowest, _FLOAT_ROUNDS)
    # The narrowest ramp costs as many digits again.
    with precision(2 * ctx.prec):
        balls, tolerance = BallProblem(objective, backend.whole()), split.tolerance(objective, radius)
        newton = partial(balls.newton, tolerance=allowed_residual(objective, radius) / 8)
        ramps = Ramps(ball_functions(smooth), *split.balls()[:2], to_balls(ramps.alphas), arb(ramps.width), midpoints)
        ramps, unknowns = ramps.narrowed(balls, newton, to_balls(start), tolerance, _ROUNDS)
        from_kinks = balls.arguments(unknowns) - ramps.places
        return Proposal(unknowns[: balls.size], split.kink_slopes(from_kinks, ramps.alphas, tolerance))
