"""A minimizer as a reference file. What the file states is certified from the decimals that it holds."""

import os
from fractions import Fraction
from pathlib import Path
from typing import Any

from verify.files import check_writable, json_bytes, read_json, write_atomically
from verify.reference.stated import FORMAT, certify_rows, stated_number
from verify.solve.backends import GramStore
from verify.solve.minimizer import GUARD_DIGITS, Minimizer
from verify.solve.rows import coefficients_by_row
from verify.trusted import balls
from verify.trusted.balls import ball, precision
from verify.trusted.certificate import Pin
from verify.trusted.errors import InputError
from verify.trusted.exact import exact_text, round_up
from verify.trusted.interval import Interval
from verify.trusted.points import Points

# Another Gram back end, or another version of Arb, rounds differently, and must still bear the file out.
_SLACK = Fraction(11, 10)


def reference_document(minimizer: Minimizer, at: Points | None, grams: GramStore) -> dict[str, Any]:
    problem, places = minimizer.problem, minimizer.bits * 3 // 10
    with precision(minimizer.bits):
        coefficients = [round(balls.lower(a), places) for a in coefficients_by_row(problem, minimizer.certified)]
        pins = [Pin(term, kink, round(share, places)) for term, kink, share in minimizer.certified.pins]
        certified = certify_rows(problem, coefficients, pins, grams.gram(problem.kernel, problem.objective.points))
        radius = round_up(certified.radius * _SLACK, 2)
        reach = ball(problem.objective.kappa_squared).sqrt() * ball(stated_number(radius))
        # The floor covers the rounding of whoever evaluates f again.
        error = (reach + ball(Fraction(1, 10 ** (minimizer.digits + 2 * GUARD_DIGITS)))) * ball(Fraction(1)).union(-1)

        def enclosures(points: Points) -> list[list[str]]:
            values = certified.proposal_at(points)
            return [Interval.around(value + error).decimals(minimizer.digits + 2 * GUARD_DIGITS) for value in values]

        return {
            "format": FORMAT,
            "digits": minimizer.digits,
            "problem": problem.spec(),
            "coefficients": list(map(exact_text, coefficients)),
            **({"pins": [[term, kink, exact_text(share)] for term, kink, share in pins]} if pins else {}),
            "radius": radius,
            "fitted": enclosures(problem.measure.x),
            "at": [list(map(exact_text, point)) for point in at or ()],
            "predictions": enclosures(at) if at else [],
        }


def check_replaceable(path: Path) -> None:
    """Only an earlier reference may be written over."""
    check_writable(path.parent)
    if not os.path.lexists(path):
        return
    try:
        earlier = read_json(path, "a reference")
    except InputError:
        earlier = None
    if not (isinstance(earlier, dict) and earlier.get("format") == FORMAT and {"problem", "radius"} <= set(earlier)):
        raise InputError(
            f"{path}: it exists and is not a reference that verify wrote, so it is kept; choose another name"
        )


def write_reference(document: dict[str, Any], path: Path) -> None:
    check_replaceable(path)
    write_atomically({path: json_bytes(document)})
