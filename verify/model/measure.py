"""From rows, targets, weights and noise as users hold them to a measure."""

from fractions import Fraction
from typing import Any

from verify.model.keys import as_spec, check_keys, column, datum, is_list, items, name_of, numbers, positive
from verify.trusted.errors import InputError
from verify.trusted.problem.measure import Measure
from verify.trusted.problem.noise import LAWS, Noise
from verify.trusted.problem.points import Points, Row


def read_points(rows: Any, key: str = "x") -> Points:
    """Rows of features. A row that is one number is an input with one feature."""
    if isinstance(rows, Points):
        return rows
    listed = enumerate(items(rows, key))
    points = Points(Row(numbers(row if is_list(row) else [row], f"{key}[{i}]", datum)) for i, row in listed)
    for i, point in enumerate(points):
        if len(point) != len(points[0]):
            raise InputError(f"{key}[{i}]: it has {len(point)} features, but the first row has {len(points[0])}")
    return points


def read_measure(x: Any, y: Any, weights: Any = None, noise: Noise | None = None) -> Measure:
    points, targets = read_points(x), column(y, "y")
    masses = (Fraction(1, len(points)),) * len(points) if weights is None else column(weights, "weights")
    for key, values in (("y", targets), ("weights", masses)):
        if len(values) != len(points):
            raise InputError(f"{key}: it has {len(values)} values, but x has {len(points)} rows")
    if weights is None:
        return Measure(points, targets, masses, noise)
    for i, mass in enumerate(masses):
        if mass < 0:
            raise InputError(f"weights[{i}]: a weight cannot be negative")
    whole = sum(masses)
    if whole == 0:
        raise InputError("weights: all of them are zero")
    return Measure(points, targets, tuple(mass / whole for mass in masses), noise)


def read_noise(description: object) -> Noise:
    """Noise from "cauchy:scale=1" or {"name": "cauchy", "scale": 1}."""
    if isinstance(description, Noise):
        return description
    spec = as_spec(description)
    name = name_of(spec, "noise", LAWS)
    check_keys(spec, ["scale"])
    return Noise(name, positive(spec["scale"], "scale"))
