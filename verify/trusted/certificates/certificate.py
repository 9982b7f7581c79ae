"""How far a proposed f = Σ a_i K(·, x_i) can be from the true minimizer f*.

Give each term a slope g that is a subgradient of φ at some anchor b. Put

    r = 2λa + gradient(g),    ρ = ‖Σ r_i K(·, x_i)‖ ≤ κ‖r‖₁,    G = Σ weight·(φ(z) − φ(b) − g·(z − b)).

Convexity gives risk(f*) ≥ risk(f) + ⟨gradient(g), f* − f⟩ − G, and optimality gives risk(f) ≥ risk(f*) −
2λ⟨f*, f − f*⟩. Their sum is 2λε² ≤ ρε + G for ε = ‖f − f*‖. G + ρ²/4λ is the duality gap.

A term's anchor is its own z, which adds nothing to G, unless a `KinkSlope` puts it at a kink. So for a smooth loss
ε ≤ κ‖r‖₁/2λ. Nothing inverts K.

With a free intercept the predictor is f* plus the midpoint of its optimal intercepts. Each end of their interval is a
zero of the rising function b ↦ Σ gradient. So it moves by no more than f's values do: the ends for f* lie within κε of
those for f. Take any b within d of an optimal intercept of f, and r, ρ and G at f + b. Put s = Σ gradient(g). Some
optimal b* of f* lies within d + κε of b, and convexity now has the further term s·(b* − b). So

    2λε² ≤ (ρ + κ|s|)·ε + G + |s|·d.

The slopes need not balance exactly, and b is no part of the proposal: it is worked out from f.
"""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from flint import arb, ctx

from verify.trusted.certificates.gram import Gram, gram_of
from verify.trusted.certificates.optimal_intercepts import optimal_intercepts
from verify.trusted.certificates.screening import screened_values
from verify.trusted.numbers.balls import ball, precision, root, total, upper
from verify.trusted.numbers.interval import Interval
from verify.trusted.problem.kernel import Kernel
from verify.trusted.problem.objective import Objective
from verify.trusted.problem.points import Points
from verify.trusted.problem.problem import FrozenProblem
from verify.trusted.sealed import Sealed, require

# Beyond the digits asked for, so that rounding outward to decimals still leaves them.
GUARD_DIGITS = 3


class KinkSlope(NamedTuple):
    """Anchors a term at a break of φ, with the slope that is `share` of the way from the left slope to the right."""

    term: int
    kink: int
    share: Fraction


class Proposal(NamedTuple):
    """One coefficient for each of the objective's points. However it was found, nothing about it is believed."""

    coefficients: Sequence[arb]
    pins: Sequence[KinkSlope] = ()
    tolerance: Fraction = Fraction(0)  # f's values may be enclosed this roughly. It only chooses the arithmetic


class Certificate(Sealed):
    """The proposed f lies within `radius` of the minimizer of `problem`, in the norm of the kernel's space.

    `radius` and `values` are those of f alone. `error`, `proposal_at` and what uses them are of f + `intercept`.
    It is worked out at the precision in force. Raises Indeterminate if a ball is not finite.
    """

    problem: FrozenProblem
    bits: int
    coefficients: tuple[arb, ...]
    pins: tuple[KinkSlope, ...]
    tolerance: Fraction
    residual: Fraction  # at least ‖r‖₁
    radius: Fraction
    intercept: arb  # an exact number; the proposed predictor is f plus this
    _own_ends: tuple[Interval, Interval]  # of the optimal intercepts of the proposed f
    _expand: Callable[[Kernel, Points, Sequence[arb], Points], list[arb]]

    def __init__(self, problem: FrozenProblem, proposal: Proposal, gram: Gram) -> None:
        require(FrozenProblem, problem)
        objective, coefficients, pins = problem.objective, tuple(proposal.coefficients), tuple(proposal.pins)
        require(arb, *coefficients)
        gram = gram_of(objective.kernel, objective.points, gram)
        self._seal(problem=problem, bits=ctx.prec, coefficients=coefficients, pins=pins, _expand=gram.expansion_at)
        rough = gram.enclose_roughly(coefficients, proposal.tolerance) if proposal.tolerance else None
        screened = screened_values(objective, coefficients, len(pins), gram)
        values = screened or (None if pins else rough) or gram.enclose(coefficients)
        if rough or not screened:
            self._seal(values=values)
        least, greatest = optimal_intercepts(objective, values)
        intercept = ((least.ball() + greatest.ball()) / 2).mid()
        b = Interval.around(intercept)
        distance = max(Fraction(0), least.upper - b.lower, b.upper - greatest.lower)
        residual, radius = radius_of(objective, coefficients, [value + intercept for value in values], pins, distance)
        self._seal(tolerance=proposal.tolerance, _own_ends=(least, greatest))
        self._seal(residual=residual, radius=radius, intercept=intercept)

    @cached_property
    def values(self) -> tuple[arb, ...]:
        """Of f, not f*, at the objective's points. Screening leaves most of them to be worked out here."""
        kernel, points = self.objective.kernel, self.objective.points
        with precision(self.bits):
            return tuple(self._expand(kernel, points, self.coefficients, points))

    @property
    def objective(self) -> Objective:
        return self.problem.objective

    def reaches(self, digits: int) -> bool:
        """Whether f* is certified to within 10^−digits wherever `error` holds, with the guard digits to spare."""
        with precision(self.bits):
            left = Fraction(1, 10 ** (digits + GUARD_DIGITS)) - self.intercept_error(self.radius)
        return left >= 0 and self.radius**2 * self.objective.kappa_squared <= left**2

    def intercept_error(self, radius: Fraction) -> Fraction:
        """How far `intercept` can be from the true one, if f lies within `radius` of f*."""
        (least, greatest), b = self._own_ends, Interval.around(self.intercept)
        return abs((least + greatest) / 2 - b).upper + self._drift(radius)

    def _drift(self, radius: Fraction) -> Fraction:
        return self.objective.intercepts * upper(ball(self.objective.kappa_squared).sqrt() * ball(radius))

    def ends(self) -> tuple[Interval, Interval] | None:
        """Enclosures of the least and the greatest optimal intercept, if the problem has a free one."""
        with precision(self.bits):
            drift = self._drift(self.radius)
            least, greatest = (end + Interval(-drift, drift) for end in self._own_ends)
        return (least, greatest) if self.objective.intercepts else None

    @property
    def error(self) -> arb:
        """A ball around 0 that holds the predictor's error at the objective's points; everywhere if K is bounded."""
        reach = ball(self.objective.kappa_squared).sqrt() * ball(self.radius) + ball(self.intercept_error(self.radius))
        return reach.union(-reach)

    def errors_at(self, points: Points) -> list[arb]:
        """Balls around 0 that hold the predictor's error at any points."""
        radius, drift = ball(self.radius), ball(self.intercept_error(self.radius))
        reaches = (kappa * radius + drift for kappa in self.objective.kappas_at(points))
        return [reach.union(-reach) for reach in reaches]

    def proposal_at(self, points: Points) -> list[arb]:
        return [value + self.intercept for value in self.function_at(points)]

    def function_at(self, points: Points) -> list[arb]:
        """f, without any intercept."""
        objective = self.objective
        if not all(point in objective.space for point in points):
            raise ValueError("a point lies outside the problem's space")
        known = (
            {} if set(points).isdisjoint(objective.points) else dict(zip(objective.points, self.values, strict=True))
        )
        new = Points(dict.fromkeys(point for point in points if point not in known))
        known.update(zip(new, self._expand(objective.kernel, objective.points, self.coefficients, new), strict=True))
        return [known[point] for point in points]

    def minimizer_at(self, points: Points) -> list[arb]:
        return [value + error for value, error in zip(self.proposal_at(points), self.errors_at(points), strict=True)]

    def enclose(self, points: Points) -> list[Interval]:
        """Intervals that hold f* at these points."""
        with precision(self.bits):
            return list(map(Interval.around, self.minimizer_at(points)))

    def enclose_intercept(self) -> Interval:
        with precision(self.bits):
            drift = self.intercept_error(self.radius)
            return Interval.around(self.intercept) + Interval(-drift, drift)


def radius_of(
    objective: Objective,
    coefficients: Sequence[arb],
    values: Sequence[arb],
    pins: Sequence[KinkSlope],
    distance: Fraction = Fraction(0),
) -> tuple[Fraction, Fraction]:
    """Upper bounds on ‖r‖₁ and ε, where `values` hold Ka + b, and b is within `distance` of an optimal intercept."""
    slopes, gap = term_slopes(objective, values, pins)
    gradient, two_lam = objective.gradient(slopes), ball(2 * objective.lam)
    residual = total(abs(two_lam * a + g) for a, g in zip(coefficients, gradient, strict=True))
    imbalance = abs(total(gradient)) if objective.intercepts else arb(0)
    rho = ball(objective.kappa_squared).sqrt() * (residual + imbalance).upper()
    gap += imbalance * ball(distance)
    return upper(residual), upper((rho + root(rho * rho + 4 * two_lam * gap.upper())) / (2 * two_lam))


def pin_faults(objective: Objective, pins: Sequence[KinkSlope]) -> Iterator[str]:
    seen = set()
    for i, (term, kink, share) in enumerate(pins):
        if not (0 <= term < len(objective.terms) and 0 <= kink < len(objective.profile.breaks) and 0 <= share <= 1):
            yield f"pins[{i}]: it names no slope at a kink of this problem"
        elif term in seen:
            yield f"pins[{i}]: its term is pinned twice"
        seen.add(term)


def term_slopes(objective: Objective, values: Sequence[arb], pins: Sequence[KinkSlope]) -> tuple[list[arb], arb]:
    """The slope g of each term, and a bound on G."""
    profile = objective.profile
    arguments = objective.arguments(values)
    slopes = list(profile.slopes_at(arguments))
    for fault in pin_faults(objective, pins):
        raise ValueError(fault)
    sides = {kink: profile.slopes_at_break(kink) for kink in range(len(profile.breaks))} if pins else {}
    gap = arb(0)
    for term, kink, share in pins:
        left, right = sides[kink]
        pinned = left + ball(share) * (right - left)
        # By convexity φ(z) − φ(b) ≤ φ′(z)·(z − b).
        excess = (slopes[term] - pinned) * (arguments[term] - ball(profile.breaks[kink]))
        gap += abs(excess) * objective.terms[term].weight
        slopes[term] = pinned
    return slopes, gap
