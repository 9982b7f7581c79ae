"""Between exact numbers and Arb's balls."""

import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from fractions import Fraction

from flint import arb, ctx, fmpq

# Arb's precision is one global for all threads.
_PRECISION_LOCK = threading.RLock()


class Indeterminate(ArithmeticError):
    """A value has no finite enclosure at this precision."""


@contextmanager
def precision(bits: int) -> Iterator[None]:
    """Work at `bits`, and leave the caller's precision as it was."""
    with _PRECISION_LOCK:
        before, ctx.prec = ctx.prec, bits
        try:
            yield
        finally:
            ctx.prec = before


def bits_for(digits: int) -> int:
    return digits * 3322 // 1000 + 1


def rational(value: Fraction) -> fmpq:
    return fmpq(value.numerator, value.denominator)


def ball(value: Fraction) -> arb:
    return arb(rational(value))


def total(balls: Iterable[arb]) -> arb:
    return sum(balls, arb(0))


def magnitude(value: arb) -> int:
    """The least e with |midpoint| < 2^e, unless the midpoint is 0."""
    mantissa, exponent = value.mid().man_exp()
    return int(exponent) + int(mantissa).bit_length()


def root(value: arb) -> arb:
    """The square root of a quantity known to be non-negative, whose ball may reach below 0."""
    return value.nonnegative_part().sqrt() if value.is_finite() else value


def power_of_size(value: arb, exponent: arb) -> arb:
    """|value|^exponent for a positive exponent, also on a ball around 0."""
    size = abs(value)
    if size > 0:
        return size**exponent
    return arb(0) if size.is_zero() else arb(0).union(size.abs_upper() ** exponent)


def upper(value: arb) -> Fraction:
    """A rational that is at least every number in the ball."""
    if not value.is_finite():
        raise Indeterminate("a ball is not finite")
    mantissa, exponent = map(int, value.upper().man_exp())
    # exp(-1e30) is a fine ball, but no rational that fits in memory.
    reach = 2**14 + 4 * ctx.prec
    magnitude = exponent + mantissa.bit_length()
    if magnitude > reach:
        raise Indeterminate("a number is too large to write out")
    if magnitude < -reach:
        return Fraction(1 if mantissa > 0 else 0, 2**reach)
    return Fraction(mantissa << exponent) if exponent >= 0 else Fraction(mantissa, 1 << -exponent)


def lower(value: arb) -> Fraction:
    """A rational that is at most every number in the ball."""
    return -upper(-value)
