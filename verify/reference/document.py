"""A minimizer as a reference file. What the file states is certified from the decimals that it holds."""

from fractions import Fraction
from math import ceil, log10
from typing import Any

from verify.check.faults import digest
from verify.check.stated import FORMAT, finest_digits
from verify.floats import reproducible_floats
from verify.reference.grading import enclosed_digits
from verify.solve.backends import GramCache
from verify.solve.minimizer import Minimizer
from verify.solve.numbers import log2_ceiling
from verify.solve.rows import coefficients_by_row
from verify.trusted import limits
from verify.trusted.certificates.certificate import KinkSlope
from verify.trusted.certificates.reference import certify_rows
from verify.trusted.numbers import balls
from verify.trusted.numbers.balls import ball, precision
from verify.trusted.numbers.exact import exact, exact_text, round_up
from verify.trusted.numbers.interval import Interval
from verify.trusted.problem.points import Points

# Another Gram back end, or another version of Arb, rounds differently, and must still bear the file out.
_SLACK = Fraction(11, 10)
_EXTRA_DIGITS = 6


def reference_document(minimizer: Minimizer, at: Points | None, grams: GramCache) -> dict[str, Any]:
    """Its `digits` are those that its enclosures have: fewer than the minimizer's if that fell short, down to 0."""
    problem, written = minimizer.problem, minimizer.digits + _EXTRA_DIGITS
    places = _decimal_places(minimizer)
    with precision(minimizer.bits), reproducible_floats():
        coefficients = [round(balls.lower(a), places) for a in coefficients_by_row(problem, minimizer.certified)]
        pins = [KinkSlope(term, kink, round(share, places)) for term, kink, share in minimizer.certified.pins]
        gram = grams.gram(problem.canonical_kernel, problem.objective.points)
        certified = certify_rows(problem, coefficients, pins, gram, minimizer.certified.tolerance)
        kappa = ball(problem.objective.kappa_squared).sqrt()
        least = balls.upper(ball(Fraction(1, 10 ** finest_digits(minimizer.digits))) / kappa)
        radius = round_up(max(certified.radius, least) * _SLACK, 2)
        widest = exact(radius, limits.NUMBER_LENGTH) * _SLACK
        drift = ball(certified.intercept_error(widest) * _SLACK + Fraction(1, 10**written))

        def enclosures(points: Points) -> list[list[str]]:
            reaches = (local * ball(widest) + drift for local in problem.objective.kappas_at(points))
            values = zip(certified.proposal_at(points), reaches, strict=True)
            return [Interval.around(value + reach.union(-reach)).decimals(written) for value, reach in values]

        fitted, predictions = enclosures(problem.measure.x), enclosures(at) if at else []
        intercept = Interval.around(certified.intercept + drift.union(-drift)).decimals(written)
    document = {
        "format": FORMAT,
        "digits": enclosed_digits(list(map(Interval.read, [*fitted, *predictions, intercept])), minimizer.digits),
        "problem": problem.spec(),
        **({"columns": list(problem.columns)} if problem.columns else {}),
        "coefficients": list(map(exact_text, coefficients)),
        **({"pins": [[int(term), int(kink), exact_text(share)] for term, kink, share in pins]} if pins else {}),
        "radius": radius,
        **({"intercept": intercept} if problem.intercept else {}),
        "fitted": fitted,
        "at": [list(map(exact_text, point)) for point in at or ()],
        "predictions": predictions,
    }
    return {**document, "sha256": digest(document)}


def _decimal_places(minimizer: Minimizer) -> int:
    """As fine as the solver worked. Rounding a coefficient moves f by κ² times as much."""
    bits = minimizer.bits + log2_ceiling(minimizer.problem.objective.kappa_squared)
    return min(ceil(bits * log10(2)), limits.NUMBER_LENGTH - 3 * limits.DECIMAL_EXPONENT)
