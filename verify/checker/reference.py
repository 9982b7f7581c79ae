"""A reference: its radius, its enclosures and their digits."""

from collections import defaultdict
from typing import Any

from flint import ctx, fmpq

from verify.checker.findings import Findings
from verify.checker.formulas import at_most
from verify.checker.minimizer import Minimizer, read_pins
from verify.checker.numbers import Interval, Point, exact, point
from verify.checker.problem import Problem

_KEYS = "format digits problem columns coefficients pins radius intercept fitted at predictions sha256"


def stored_minimizer(document: dict[str, Any]) -> Minimizer:
    problem, by_input = Problem(document["problem"], document["problem"]["data"]), defaultdict[Point, fmpq](fmpq)
    for x, a in zip(problem.x, point(document["coefficients"]), strict=True):
        by_input[x] += a
    return Minimizer(problem, [by_input[x] for x in problem.inputs], read_pins(problem, document.get("pins", [])))


def check_reference(document: dict[str, Any], findings: Findings) -> None:
    findings.knows(document, _KEYS.split())
    by_row, radius, at = point(document["coefficients"]), exact(document["radius"]), list(map(point, document["at"]))
    # At a kink the radius is a square root, which halves the digits.
    with ctx.workprec(max(2 * radius.height_bits(), *(a.height_bits() for a in by_row)) + 256):
        problem = (stored := stored_minimizer(document)).problem
        spare = [a for weight, a in zip(problem.weights, by_row, strict=True) if not weight]
        findings.require(not any(spare), "coefficients: a row of weight 0 has one")
        minimizer = stored.sharpened()
        distance = minimizer.distance_of(stored)
        findings.require(at_most(distance, Interval.around(radius)), f"radius: the distance lies in {distance}")
        stated = {"intercept": ([document["intercept"]], [minimizer.intercept])} if "intercept" in document else {}
        stated["fitted"] = document["fitted"], minimizer.at(problem.x)
        stated["predictions"] = document["predictions"], minimizer.at(at)
        for key, (enclosures, values) in stated.items():
            for i, (ends, value) in enumerate(zip(enclosures, values, strict=True)):
                findings.encloses(f"{key}[{i}]", ends, Interval.around(value))
                each = Interval.read(ends)
                allowed = max(1, abs(each).low) * exact(f"1e-{document['digits']}")
                findings.require(each.high - each.low <= allowed, f"{key}[{i}]: it is too wide for its digits")
