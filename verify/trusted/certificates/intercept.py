"""The certificate with a free intercept, where the predictor is f* plus the midpoint of its optimal intercepts.

Each end of the interval of optimal intercepts of an f is a zero of the rising function b ↦ Σ gradient. So it falls as
any f(x_i) rises, and moves by no more than they do: the ends for f* lie within κε of those for the proposed f.

Take any b within d of an optimal intercept of f, and r, ρ and G of certificate.py at f + b. Put s = Σ gradient(g). Some
optimal b* of f* lies within d + κε of b, and convexity now has the further term s·(b* − b). So

    2λε² ≤ (ρ + κ|s|)·ε + G + |s|·d.

The slopes need not balance exactly, and b is no part of the proposal: it is worked out from f.
"""

from collections.abc import Sequence
from fractions import Fraction

from flint import arb

from verify.trusted.certificates.certificate import Certificate, Proposal, radius_from, residual_of, term_slopes
from verify.trusted.certificates.gram import Gram
from verify.trusted.certificates.optimal_intercepts import optimal_intercepts
from verify.trusted.numbers.balls import ball, precision, total, upper
from verify.trusted.numbers.interval import Interval
from verify.trusted.problem.points import Points
from verify.trusted.problem.problem import FrozenProblem


class InterceptCertificate(Certificate):
    """`radius` and `values` are those of f alone. `error`, `proposal_at` and what uses them are of f + `intercept`."""

    _own_ends: tuple[Interval, Interval]  # of the optimal intercepts of the proposed f
    _off_centre: Fraction  # how far `intercept` can be from their midpoint

    def _certify(self, values: Sequence[arb]) -> None:
        objective = self.objective
        if not objective.intercepts:
            raise ValueError("this certificate is for problems with a free intercept")
        least, greatest = optimal_intercepts(objective, values)
        intercept = ((least.ball() + greatest.ball()) / 2).mid()
        b = Interval.around(intercept)
        distance = max(Fraction(0), least.upper - b.lower, b.upper - greatest.lower)
        slopes, gap = term_slopes(objective, [value + intercept for value in values], self.pins)
        gradient = objective.gradient(slopes)
        residual, imbalance = residual_of(objective, self.coefficients, gradient), abs(total(gradient))
        radius = radius_from(objective, residual + imbalance, gap + imbalance * ball(distance))
        off_centre = max(b.upper - (least.lower + greatest.lower) / 2, (least.upper + greatest.upper) / 2 - b.lower)
        self._seal(residual=upper(residual), radius=radius, intercept=intercept)
        self._seal(_own_ends=(least, greatest), _off_centre=off_centre)

    def _drift(self, radius: Fraction) -> Fraction:
        return upper(ball(self.objective.kappa_squared).sqrt() * ball(radius))

    def intercept_error(self, radius: Fraction) -> Fraction:
        return self._off_centre + self._drift(radius)

    def ends(self) -> tuple[Interval, Interval]:
        """Enclosures of the least and the greatest optimal intercept of the problem."""
        with precision(self.bits):
            drift = self._drift(self.radius)
            least, greatest = (end + Interval(-drift, drift) for end in self._own_ends)
        return least, greatest

    def proposal_at(self, points: Points) -> list[arb]:
        return [value + self.intercept for value in self.function_at(points)]


def certify(problem: FrozenProblem, proposal: Proposal, gram: Gram) -> Certificate:
    """The certificate that fits the problem. Each kind refuses the other's."""
    return (InterceptCertificate if problem.intercept else Certificate)(problem, proposal, gram)
