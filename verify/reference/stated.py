"""The function that a reference's coefficients state, certified with no solver."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from verify.model.problem import Problem
from verify.trusted import limits
from verify.trusted.balls import ball
from verify.trusted.certificate import Certified, Pin, certify
from verify.trusted.errors import InputError
from verify.trusted.exact import exact
from verify.trusted.gram import Gram

FORMAT = 1


def stated_number(text: Any) -> Fraction:
    """A radius has an exponent as long as its digits, which is past the limit on input."""
    return exact(text, limits.NUMBER_LENGTH)


def certify_rows(problem: Problem, coefficients: Sequence[Fraction], pins: Sequence[Pin], gram: Gram) -> Certified:
    """f = Σ coefficients[i]·K(·, x[i]), with one coefficient for each row."""
    merged = dict.fromkeys(problem.objective.points, Fraction(0))
    rows = zip(problem.measure.x, problem.measure.weights, coefficients, strict=True)
    for row, (x, weight, coefficient) in enumerate(rows):
        if weight:
            merged[x] += coefficient
        elif coefficient:
            raise InputError(f"coefficients[{row}]: a row of weight 0 has the coefficient 0")
    return certify(problem.objective, gram, [ball(a) for a in merged.values()], pins)
