"""The method of multipliers, in any arithmetic: each kink becomes a ramp, and the loss is then smooth.

After each solve a ramp is centred on its new dual variable, and narrowed. Only a loss with curved pieces needs this at
high precision, where each Newton step costs O(n³).
"""

from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from flint import arb, ctx

from verify.solve.backends import Backend
from verify.solve.kinks.split import Split
from verify.solve.newton import Array, Function
from verify.solve.numbers import Floats, midpoints, to_balls
from verify.solve.smooth import BallProblem, allowed_residual, ball_functions
from verify.trusted.certificates.certificate import Proposal
from verify.trusted.numbers.balls import precision
from verify.trusted.problem.objective import Objective

_ROUNDS = 200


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


def solve_by_multipliers(
    objective: Objective, split: Split, backend: Backend, radius: Fraction, start: Floats, alphas: Floats, width: float
) -> Proposal:
    # The narrowest ramp costs as many digits again.
    with precision(2 * ctx.prec):
        balls, unknowns = BallProblem(objective, backend.whole()), to_balls(start)
        tolerance, allowed = split.tolerance(objective, radius), allowed_residual(objective, radius) / 8
        ramps = Ramps(ball_functions(split.smooth), *split.balls()[:2], to_balls(alphas), arb(width), midpoints)
        for _ in range(_ROUNDS):
            unknowns = balls.newton(unknowns, ramps.slope, ramps.curvature, allowed)
            shares = ramps.shares(arguments := balls.arguments(unknowns))
            # No term on a ramp is further from its kink.
            if not (miss := midpoints(np.abs(shares - ramps.alphas) * ramps.width).max()) > tolerance:
                break
            ramps = ramps._replace(alphas=shares, width=max(min(ramps.width / 10, 100 * miss).mid(), tolerance / 2))
        return Proposal(unknowns[: balls.size], split.kink_slopes(arguments - ramps.places, shares, tolerance))
