"""How far a proposed f = Σ a_i K(·, x_i) can be from the true minimizer f*.

Give each term a slope g that is a subgradient of φ at some anchor b. Put

    r = 2λa + gradient(g),    ρ = ‖Σ r_i K(·, x_i)‖ ≤ κ‖r‖₁,    G = Σ weight·(φ(z) − φ(b) − g·(z − b)).

Convexity gives risk(f*) ≥ risk(f) + ⟨gradient(g), f* − f⟩ − G, and optimality gives risk(f) ≥ risk(f*) −
2λ⟨f*, f − f*⟩. Their sum is 2λε² ≤ ρε + G for ε = ‖f − f*‖. G + ρ²/4λ is the duality gap.

A term's anchor is its own z, which adds nothing to G, unless a `KinkSlope` puts it at a kink. So for a smooth loss
ε ≤ κ‖r‖₁/2λ. Nothing inverts K.
"""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from flint import arb, ctx

from verify.trusted.certificates.gram import Gram, gram_of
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
    _values: Callable[[], list[arb]]
    _expand: Callable[[Kernel, Points, Sequence[arb], Points], list[arb]]

    def __init__(self, problem: FrozenProblem, proposal: Proposal, gram: Gram) -> None:
        require(FrozenProblem, problem)
        objective, coefficients, pins = problem.objective, tuple(proposal.coefficients), tuple(proposal.pins)
        require(arb, *coefficients)
        gram = gram_of(objective.kernel, objective.points, gram)
        for fault in pin_faults(objective, pins):
            raise ValueError(fault)
        self._seal(problem=problem, bits=ctx.prec, coefficients=coefficients, pins=pins, _expand=gram.expansion_at)
        rough = gram.enclose_roughly(coefficients, proposal.tolerance) if proposal.tolerance else None
        screened = screened_values(objective, coefficients, len(pins), gram)
        values = screened or (None if pins else rough) or gram.enclose(coefficients)
        later = gram.deferred(coefficients) if screened and not rough else values.copy
        self._seal(tolerance=proposal.tolerance, _values=later)
        self._certify(values)

    @cached_property
    def values(self) -> tuple[arb, ...]:
        """Of f, not f*, at the objective's points."""
        with precision(self.bits):
            return tuple(self._values())

    def _certify(self, values: Sequence[arb]) -> None:
        if self.objective.intercepts:
            raise ValueError("this certificate is for problems without a free intercept")
        residual, radius = radius_of(self.objective, self.coefficients, values, self.pins)
        self._seal(residual=residual, radius=radius, intercept=arb(0))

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
        return Fraction(0)

    @property
    def error(self) -> arb:
        """A ball around 0 that holds the predictor's error at the objective's points; everywhere if K is bounded."""
        reach = ball(self.objective.kappa_squared).sqrt() * ball(self.radius) + ball(self.intercept_error(self.radius))
        return reach.union(-reach)

    def errors_at(self, points: Points) -> list[arb]:
        """Balls around 0 that hold the predictor's error at any points."""
        drift = ball(self.intercept_error(self.radius))
        reaches = (kappa * ball(self.radius) + drift for kappa in self.objective.kappas_at(points))
        return [reach.union(-reach) for reach in reaches]

    def proposal_at(self, points: Points) -> list[arb]:
        return self.function_at(points)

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
    objective: Objective, coefficients: Sequence[arb], values: Sequence[arb], pins: Sequence[KinkSlope]
) -> tuple[Fraction, Fraction]:
    """Upper bounds on ‖r‖₁ and ε, where `values` hold Ka."""
    slopes, gap = term_slopes(objective, values, pins)
    residual = residual_of(objective, coefficients, objective.gradient(slopes))
    return upper(residual), radius_from(objective, residual, gap)


def residual_of(objective: Objective, coefficients: Sequence[arb], gradient: Sequence[arb]) -> arb:
    two_lam = ball(2 * objective.lam)
    return total(abs(two_lam * a + g) for a, g in zip(coefficients, gradient, strict=True))


def radius_from(objective: Objective, residual: arb, gap: arb) -> Fraction:
    """The largest ε with 2λε² ≤ κ·residual·ε + gap, rounded up."""
    two_lam = ball(2 * objective.lam)
    rho = ball(objective.kappa_squared).sqrt() * residual.upper()
    return upper((rho + root(rho * rho + 4 * two_lam * gap.upper())) / (2 * two_lam))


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
