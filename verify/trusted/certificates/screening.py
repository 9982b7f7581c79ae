"""A term inside a straight piece of the loss has that piece's slope, however roughly f is known there.

So a certificate needs f at full precision only near the kinks. Every ball here holds the true value, and a poor choice
of rows can only widen the radius.

An optimal intercept moves by no more than the values of those terms that can meet a kink on its enclosure.
"""

from collections.abc import Sequence

from flint import arb

from verify.trusted.certificates.gram import Gram
from verify.trusted.certificates.optimal_intercepts import optimal_intercepts, unsettled_terms
from verify.trusted.problem.objective import Objective

LEAST_POINTS = 400


def most_pins(objective: Objective) -> int:
    """With so few terms at a kink it pays to treat them apart. It is 0 for problems where that never does."""
    profile, size = objective.profile, len(objective.points)
    straight = profile.has_kinks and not any(slope.names for slope in profile.slopes)
    pointwise = all(term.sign for term in objective.terms[:1])
    return size // 3 if straight and pointwise and size >= LEAST_POINTS else 0


def screened_values(objective: Objective, coefficients: Sequence[arb], pins: int, gram: Gram) -> list[arb] | None:
    """Balls that hold Ka and are narrow near the kinks. None if that saves nothing."""
    if pins >= most_pins(objective) or (values := gram.enclose_roughly(coefficients)) is None:
        return None
    least, greatest = optimal_intercepts(objective, values)
    intercepts = least.hull(greatest).ball() + arb(0, 8 * max(value.rad() for value in values))
    near = (objective.terms[term] for term in unsettled_terms(objective, objective.arguments(values), intercepts))
    rows = sorted({max(term.plus, term.minus) for term in near})
    for row, value in zip(rows, gram.enclose_at(coefficients, rows), strict=True):
        values[row] = value
    return values
