"""Exact numbers: reading them, and writing them as decimals rounded in a known direction."""

import decimal
import re
from decimal import Decimal
from fractions import Fraction
from math import isfinite
from numbers import Integral
from operator import index
from typing import Any

from flint import fmpq

from verify.trusted import limits
from verify.trusted.errors import InputError, quoted

_DECIMAL = re.compile(r"[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?(\d+))?", re.ASCII)
# The bulk of any data set, and too short to reach a limit.
_PLAIN = re.compile(r"([+-]?\d{1,40})\.(\d{1,40})", re.ASCII)


def exact(value: Any, max_exponent: int = limits.DECIMAL_EXPONENT) -> Fraction:
    """The rational that `value` stands for: "0.1" is 1/10, "1/3" is allowed, a float is its binary value."""
    if type(value) is str and (plain := _PLAIN.fullmatch(value)):
        return Fraction(int(plain[1] + plain[2]), 10 ** len(plain[2]))
    if type(value) is int:
        return Fraction(value)
    if type(value) is float and isfinite(value):
        return Fraction(*value.as_integer_ratio())
    if isinstance(value, Fraction):
        # A Fraction keeps NumPy integers as they are, and their products wrap around.
        whole = type(value.numerator) is type(value.denominator) is int
        return value if whole else Fraction(int(value.numerator), int(value.denominator))
    if isinstance(value, str | Decimal):
        return _from_text(str(value), max_exponent)
    if isinstance(value, bool):
        raise InputError(f"{value} is not a number")
    if isinstance(value, Integral):
        return Fraction(int(value))
    if hasattr(value, "as_integer_ratio"):
        try:
            return Fraction(*map(int, value.as_integer_ratio()))
        except (ValueError, OverflowError):
            raise InputError(f"{value} is not a finite number") from None
    if isinstance(value, fmpq) or getattr(value, "is_Rational", False):
        return Fraction(int(value.p), int(value.q))
    if hasattr(value, "_mpf_"):
        negative, mantissa, exponent, size = value._mpf_
        if (mantissa == 0 and exponent != 0) or abs(exponent + size) > 4 * max_exponent:
            raise InputError(f"{quoted(value)} is not a finite number within 1e±{max_exponent}")
        return (-1) ** negative * int(mantissa) * Fraction(2) ** int(exponent)
    # An array without dimensions. A masked value gives itself back.
    if getattr(value, "shape", None) == () and type(value[()]) is not type(value):
        return exact(value[()], max_exponent)
    raise InputError(f"{quoted(value)} is not a number")


def _from_text(text: str, max_exponent: int) -> Fraction:
    if len(text) > limits.NUMBER_LENGTH:
        raise InputError(f"a number of {len(text):,} characters is past the limit of {limits.NUMBER_LENGTH:,}")
    parts = []
    for part in text.split("/", 1):
        match = _DECIMAL.fullmatch(part.strip())
        if match is None:
            raise InputError(f"{quoted(text)} is not a finite number")
        number = Decimal(match[0]) if len((match[1] or "").lstrip("0")) < 10 else None
        if number is None or abs(number.adjusted()) > max_exponent:
            raise InputError(f"{quoted(text)} is past the limit on decimal exponents, ±{max_exponent}")
        parts.append(Fraction(number))
    if len(parts) == 1:
        return parts[0]
    if parts[1] == 0:
        raise InputError(f"{quoted(text)} divides by zero")
    return parts[0] / parts[1]


def _rounded(value: Fraction, digits: int, rounding: str) -> Decimal:
    context = decimal.Context(index(digits), rounding, Emin=decimal.MIN_EMIN, Emax=decimal.MAX_EMAX, traps=[])
    return context.divide(Decimal(value.numerator), Decimal(value.denominator)).normalize(context)


def _text(number: Decimal) -> str:
    return format(number, "f" if -5 <= number.adjusted() < 21 else "e").replace("e+", "e")


def round_down(value: Fraction, digits: int) -> str:
    """The largest decimal of `digits` significant digits that is at most `value`."""
    return _text(_rounded(value, digits, decimal.ROUND_FLOOR))


def round_up(value: Fraction, digits: int) -> str:
    """The smallest decimal of `digits` significant digits that is at least `value`."""
    return _text(_rounded(value, digits, decimal.ROUND_CEILING))


def round_nearest(value: Fraction, digits: int) -> str:
    return _text(_rounded(value, digits, decimal.ROUND_HALF_EVEN))


def exact_text(value: Fraction) -> str:
    """Text that `exact` reads back as `value`: a decimal if there is one, else a quotient."""
    number = _rounded(value, value.numerator.bit_length() + value.denominator.bit_length(), decimal.ROUND_FLOOR)
    if number.as_integer_ratio() == value.as_integer_ratio():
        return _text(number)
    return f"{Decimal(value.numerator)}/{Decimal(value.denominator)}"
