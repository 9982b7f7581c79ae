"""Numbers for reading: few digits, rounded in a known direction. Decimals keep a huge exponent from being expanded."""

import math
from decimal import MAX_EMAX, MIN_EMIN, ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from functools import lru_cache

from verify.report.blocks import Line, Number
from verify.schema import Ends

DIGITS = 4
_EXACT_LENGTH = 24


@lru_cache
def rounding(direction: str, digits: int = DIGITS) -> Context:
    return Context(digits, direction, Emin=MIN_EMIN, Emax=MAX_EMAX, traps=[])


def _text(value: Decimal) -> str:
    if value == 0:
        return "0"
    plain = -3 <= value.adjusted() < max(DIGITS, len(value.as_tuple().digits))
    return format(value, "f" if plain else "e").replace("e+", "e")


def down(value: Decimal, key: str | None = None, digits: int = DIGITS) -> Number:
    return Number(_text(rounding(ROUND_FLOOR, digits).plus(value)), key)


def up(value: Decimal, key: str | None = None, digits: int = DIGITS) -> Number:
    return Number(_text(rounding(ROUND_CEILING, digits).plus(value)), key)


def outward(ends: Ends, key: str) -> list[Number]:
    return [down(ends.lower, f"{key}-lower"), up(ends.upper, f"{key}-upper")]


def count(value: int, key: str | None = None) -> Number:
    return Number(f"{value:,}", key)


def apart(larger: Decimal, smaller: Decimal) -> tuple[Number, Number]:
    """Rounded towards each other, with enough digits to stay in order."""
    digits = DIGITS
    while rounding(ROUND_FLOOR, digits).plus(larger) <= rounding(ROUND_CEILING, digits).plus(smaller):
        digits += max(1, digits // 8)
    return down(larger, digits=digits), up(smaller, digits=digits)


def log10(value: Decimal) -> float:
    """Of a positive number, for drawing."""
    return value.adjusted() + math.log10(rounding(ROUND_FLOOR, 17).scaleb(value, -value.adjusted()))


def enclose(text: str, digits: int = 30) -> Ends:
    """Of an exact decimal or quotient."""
    top, _, bottom = text.partition("/")
    quotient = Decimal(top), Decimal(bottom or 1)
    return Ends(*(rounding(direction, digits).divide(*quotient) for direction in (ROUND_FLOOR, ROUND_CEILING)))


def exact(text: str, key: str | None = None) -> Line:
    """An exact number in full where it is short, else marked as rounded."""
    if len(text) > _EXACT_LENGTH:
        return ["≈", down(enclose(text).lower, key, digits=8)]
    return [text if "/" in text else Number(text.replace("e+", "e"), key)]
