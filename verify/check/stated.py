"""What a reference file states, read as exact numbers and not yet believed. docs/formats.md gives the format."""

from fractions import Fraction
from typing import Any

from verify.model.keys import check_keys
from verify.model.problem import Problem
from verify.trusted import limits
from verify.trusted.certificates.certificate import KinkSlope
from verify.trusted.certificates.reference import Ends, Stated
from verify.trusted.errors import InputError, located, quoted
from verify.trusted.numbers.exact import exact
from verify.trusted.problem.points import Points

FORMAT = 1
_KEYS = ("format", "digits", "problem", "coefficients", "radius", "fitted", "at", "predictions", "sha256")


def read_stated(document: Any) -> Stated:
    """Raises InputError unless the document has the form of a reference."""
    _check_format(document)
    check_keys(document, _KEYS, ["pins", "columns", "intercept"], named=False)
    digits = _whole(document["digits"], "digits")
    if not 1 <= digits <= limits.DIGITS:
        raise InputError(f"digits: expected a number from 1 to the limit of {limits.DIGITS:,}, not {quoted(digits)}")
    with located("problem"):
        problem = Problem.from_spec(document["problem"])
    if "columns" in document:
        problem = problem.with_columns(tuple(map(str, _list(document["columns"], "columns", problem.space.dimension))))
    at = problem.read_inputs(document["at"], "at") if _list(document["at"], "at") else Points()
    if problem.intercept != ("intercept" in document):
        raise InputError("intercept: a reference states it if its problem has a free intercept, and only then")
    rows = len(problem.measure.x)
    return Stated(
        problem,
        digits,
        _numbers(document["coefficients"], "coefficients", rows),
        tuple(_pin(pin, f"pins[{i}]") for i, pin in enumerate(_list(document.get("pins", []), "pins"))),
        _number(document["radius"], "radius"),
        _enclosures(document["fitted"], "fitted", rows),
        at,
        _enclosures(document["predictions"], "predictions", len(at)),
        _ends(document["intercept"], "intercept") if problem.intercept else None,
    )


def _check_format(document: Any) -> None:
    if not isinstance(document, dict) or "format" not in document:
        raise InputError("this is not a reference: it has no key 'format'")
    version = _whole(document["format"], "format")
    if version > FORMAT:
        raise InputError(f"format {version} is newer than format {FORMAT}, which this version reads; upgrade it")
    if version != FORMAT:
        raise InputError(f"format: there is no format {version}")
    if "problem" not in document:
        raise InputError("this is not a reference: it has no key 'problem'")


def _whole(value: Any, key: str) -> int:
    if type(value) is not int:
        raise InputError(f"{key}: expected a whole number, not {quoted(value)}")
    return value


def _list(value: Any, key: str, length: int | None = None) -> list[Any]:
    if not isinstance(value, list):
        raise InputError(f"{key}: expected a list, not {quoted(value)}")
    if length is not None and len(value) != length:
        raise InputError(f"{key}: expected {length} entries, not {len(value)}")
    return value


def _number(value: Any, key: str) -> Fraction:
    # A radius has an exponent as long as its digits, which is past the limit on other input.
    with located(key):
        return exact(value, limits.NUMBER_LENGTH)


def _numbers(value: Any, key: str, length: int) -> tuple[Fraction, ...]:
    return tuple(_number(item, f"{key}[{i}]") for i, item in enumerate(_list(value, key, length)))


def _enclosures(value: Any, key: str, length: int) -> tuple[Ends, ...]:
    return tuple(_ends(ends, f"{key}[{i}]") for i, ends in enumerate(_list(value, key, length)))


def _ends(value: Any, key: str) -> Ends:
    low, high = _numbers(value, key, 2)
    return low, high


def _pin(value: Any, key: str) -> KinkSlope:
    term, kink, share = _list(value, key, 3)
    return KinkSlope(_whole(term, key), _whole(kink, key), _number(share, key))


def finest_digits(digits: int) -> int:
    """No file states a κ·radius below 10 to minus this. It caps the precision that checking needs."""
    return 2 * digits + 40
