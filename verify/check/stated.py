"""What a reference file states, read as exact numbers and not yet believed. docs/formats.md gives the format."""

from typing import Annotated, Any

from pydantic import BaseModel, Field, PlainValidator, StrictInt

from verify.model.keys import check_keys
from verify.model.problem import Problem
from verify.schema import check_format, validated
from verify.trusted import limits
from verify.trusted.certificates.certificate import KinkSlope
from verify.trusted.certificates.reference import Stated
from verify.trusted.errors import InputError, located
from verify.trusted.numbers.exact import exact
from verify.trusted.problem.points import Points

FORMAT = 1
_OPTIONAL = ("pins", "columns", "intercept")
# A radius has an exponent as long as its digits, which is past the limit on other input.
_Number = Annotated[Any, PlainValidator(lambda value: exact(value, limits.NUMBER_LENGTH))]


class _Reference(BaseModel):
    format: int
    digits: Annotated[StrictInt, Field(ge=1, le=limits.DIGITS)]
    problem: dict[str, Any]
    columns: tuple[str, ...] = ()
    coefficients: tuple[_Number, ...]
    pins: list[tuple[StrictInt, StrictInt, _Number]] = []
    radius: _Number
    intercept: tuple[_Number, _Number] | None = None
    fitted: tuple[tuple[_Number, _Number], ...]
    at: list[Any]
    predictions: tuple[tuple[_Number, _Number], ...]
    sha256: Any


def read_stated(document: Any) -> Stated:
    """Raises InputError unless the document has the form of a reference."""
    check_format(document, FORMAT, "a reference", "problem")
    check_keys(document, [key for key in _Reference.model_fields if key not in _OPTIONAL], _OPTIONAL, named=False)
    file = validated(_Reference, document)
    with located("problem"):
        problem = Problem.from_spec(file.problem)
    rows, at = len(problem.measure.x), problem.read_inputs(file.at, "at") if file.at else Points()
    lengths = {"coefficients": rows, "fitted": rows, "predictions": len(at), "columns": problem.space.dimension}
    for key, length in lengths.items():
        if key in document and len(document[key]) != length:
            raise InputError(f"{key}: expected {length} entries, not {len(document[key])}")
    if problem.intercept != (file.intercept is not None):
        raise InputError("intercept: a reference states it if its problem has a free intercept, and only then")
    problem = problem.with_columns(file.columns) if file.columns else problem
    pins = tuple(KinkSlope(*pin) for pin in file.pins)
    return Stated(
        problem, file.digits, file.coefficients, pins, file.radius, file.fitted, at, file.predictions, file.intercept
    )


def finest_digits(digits: int) -> int:
    """No file states a κ·radius below 10 to minus this. It caps the precision that checking needs."""
    return 2 * digits + 40
