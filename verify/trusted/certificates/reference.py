"""What a reference states, held against a certificate for its coefficients."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction

from flint import arb

from verify.trusted.certificates.certificate import Certificate, KinkSlope, Proposal, pin_faults
from verify.trusted.certificates.gram import Gram
from verify.trusted.numbers.balls import ball, upper
from verify.trusted.numbers.exact import round_nearest, round_up
from verify.trusted.numbers.interval import Interval
from verify.trusted.problem.points import Points
from verify.trusted.problem.problem import FrozenProblem

# Not an Interval, since an edited file may have them in the wrong order.
Ends = tuple[Fraction, Fraction]


def unit(low: Fraction, high: Fraction) -> Fraction:
    """At most max(1, |value|) for every value between the two: what digits are counted against."""
    return max(Fraction(1), low, -high)


def certify_rows(
    problem: FrozenProblem,
    coefficients: Sequence[Fraction],
    pins: Sequence[KinkSlope],
    gram: Gram,
    tolerance: Fraction = Fraction(0),
) -> Certificate:
    """f = Σ coefficients[i]·K(·, x[i]), with one coefficient for each row, and 0 for a row of weight 0."""
    merged = dict.fromkeys(problem.objective.points, Fraction(0))
    for x, coefficient in zip(problem.measure.x, coefficients, strict=True):
        if coefficient:
            merged[x] += coefficient
    return Certificate(problem, Proposal([ball(a) for a in merged.values()], pins, tolerance), gram)


@dataclass(frozen=True)
class Stated:
    """Exact numbers, not yet believed."""

    problem: FrozenProblem
    digits: int
    coefficients: tuple[Fraction, ...]
    pins: tuple[KinkSlope, ...]
    radius: Fraction
    fitted: tuple[Ends, ...]
    at: Points
    predictions: tuple[Ends, ...]
    intercept: Ends | None = None

    def plain_faults(self) -> Iterator[str]:
        """Those that show without a certificate."""
        scale = 10**self.digits
        lists = ("fitted", self.fitted), ("predictions", self.predictions)
        named = {f"{key}[{i}]": ends for key, enclosures in lists for i, ends in enumerate(enclosures)}
        for key, (low, high) in (named | ({"intercept": self.intercept} if self.intercept else {})).items():
            if low > high:
                yield f"{key}: its lower end is above its upper end"
            elif (high - low) * scale > unit(low, high):
                yield f"{key}: it is {round_up(high - low, 2)} wide, too wide for {self.digits} digits"
        if self.radius < 0:
            yield "radius: it is negative"
        for i, (weight, coefficient) in enumerate(zip(self.problem.measure.weights, self.coefficients, strict=True)):
            if coefficient and not weight:
                yield f"coefficients[{i}]: it is not 0, although the row has the weight 0"
        yield from pin_faults(self.problem.objective, self.pins)

    def certified(self, gram: Gram, tolerance: Fraction = Fraction(0)) -> tuple[Certificate, list[str]]:
        """The certificate, and all that it does not bear out."""
        certificate = certify_rows(self.problem, self.coefficients, self.pins, gram, tolerance)
        return certificate, [*self.plain_faults(), *self._certificate_faults(certificate)]

    def _certificate_faults(self, certificate: Certificate) -> Iterator[str]:
        if certificate.radius > self.radius:
            proved, claimed = round_up(certificate.radius, 2), round_nearest(self.radius, 2)
            yield f"radius: the coefficients are certified to within {proved} of the minimizer, not {claimed}"
        # By the stated radius, so that a reader can derive each enclosure from the file.
        drift = certificate.intercept_error(self.radius)
        if self.intercept:
            yield from _misses("intercept", certificate.intercept, drift, self.intercept)
        lists = (("fitted", self.problem.measure.x, self.fitted), ("predictions", self.at, self.predictions))
        for key, points, enclosures in lists:
            values, kappas = certificate.proposal_at(points), certificate.objective.kappas_at(points)
            for i, (value, kappa, ends) in enumerate(zip(values, kappas, enclosures, strict=True)):
                yield from _misses(f"{key}[{i}]", value, upper(kappa * ball(self.radius)) + drift, ends)


def _misses(key: str, value: arb, reach: Fraction, stated: Ends) -> Iterator[str]:
    around = Interval.around(value)
    miss = max(stated[0] - (around.lower - reach), around.upper + reach - stated[1])
    if miss > 0:
        yield f"{key}: the coefficients and the radius allow a value {round_up(miss, 2)} outside it"
