"""A number is a fraction for as long as that is exact, and then a ball. A wide range is an `Interval` of fractions.

Every comparison of overlapping balls is False, so this package concludes only from comparisons that are True.
"""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property, reduce
from typing import Any, NamedTuple

from flint import arb, arb_series, ctx, fmpq, fmpz

Number = Any  # fmpq or arb; inside a kernel also a Taylor series of balls
Point = tuple[Number, ...]
ZERO, ONE = fmpq(0), fmpq(1)
_MOST_BITS = 10**7


class Unchecked(Exception):
    """A statement that this checker can neither prove nor refute."""


def exact(text: str | int) -> fmpq:
    found = re.fullmatch(r"(-?)([0-9]*)\.?([0-9]*)(?:[eE]\+?(-?[0-9]{1,6})|/([0-9]+))?", str(text))
    if not found or not found[2] + found[3]:
        raise ValueError(f"{str(text)[:40]!r} is no number")
    sign, whole, decimals, exponent, denominator = found.groups()
    scale = fmpq(10) ** (int(exponent or 0) - len(decimals))
    return fmpz(sign + whole + decimals) * scale / fmpz(denominator or 1)


class Input(tuple):
    """Hashing a fraction is slow, and inputs are looked up often."""

    _hash = cached_property(lambda self: tuple.__hash__(self))

    def __hash__(self) -> int:
        return self._hash


def point(texts: list[str]) -> Point:
    return Input(map(exact, texts))


def total(values: Iterable[Number]) -> Number:
    return sum(values, ZERO)


def polynomial(coefficients: Sequence[Number], x: Number) -> Number:
    return reduce(lambda value, coefficient: value * x + coefficient, reversed(coefficients[:-1]), coefficients[-1])


def sqrt(x: Number) -> Number:
    """Of a number that is known not to be negative, although its ball may reach below 0."""
    if isinstance(x, fmpq) and x.p.is_square() and x.q.is_square():
        return x.sqrt()
    return x.sqrt() if isinstance(x, arb_series) else arb(x).nonnegative_part().sqrt()


def exp(x: Number) -> Number:
    return x.exp() if not isinstance(x, fmpq) else arb(x).exp() if x else ONE


def log(x: Number) -> Number:
    return (arb(x) if isinstance(x, fmpq) else x).log()


def power(x: Number, exponent: fmpq) -> Number:
    if abs(exponent) > 10**4 or (isinstance(x, fmpq) and abs(exponent) * x.height_bits() > _MOST_BITS):
        raise Unchecked("a power is too large")
    if exponent.q == 2:
        return power(sqrt(x), 2 * exponent)
    if isinstance(x, fmpq):
        return x ** int(exponent) if exponent.q == 1 else arb(x) ** exponent
    if exponent.q == 1 and exponent > 0:  # Arb's own power has no value on a ball around 0.
        half = power(x, fmpq(exponent.p // 2)) if exponent > 1 else ONE
        return half * half * (x if exponent.p % 2 else ONE)
    return x**exponent


class Interval(NamedTuple):
    low: fmpq
    high: fmpq

    @staticmethod
    def around(x: Number, last: Number = None) -> "Interval":
        """It holds x, or everything from x to `last`."""
        if last is not None:
            return Interval(Interval.around(x).low, Interval.around(last).high)
        if isinstance(x, fmpq | int):
            return Interval(fmpq(x), fmpq(x))
        if not abs(x) < arb((1, _MOST_BITS)):
            raise Unchecked("a value has no finite enclosure")
        # A number such as exp(−10²⁰) is too long to write as a fraction.
        x = x if x.is_zero() or abs(x) > arb((1, -64 * ctx.prec)) else x + arb(0, arb((1, -64 * ctx.prec)))
        return Interval(x.lower().fmpq(), x.upper().fmpq())

    @staticmethod
    def read(ends: list[str]) -> "Interval":
        return Interval(*point(ends))

    @property
    def ball(self) -> Number:
        return self.low if self.low == self.high else arb(self.low).union(self.high)

    def root(self) -> "Interval":
        return self ** Interval.around(fmpq(1, 2))

    def holds(self, other: "Interval") -> bool:
        return self.low <= other.low and other.high <= self.high

    def misses(self, other: "Interval") -> bool:
        return self.high < other.low or other.high < self.low or self.high < self.low

    def __str__(self) -> str:
        return f"[{arb(self.low).str(12, radius=False)}, {arb(self.high).str(12, radius=False)}]"

    def __neg__(self) -> "Interval":
        return Interval(-self.high, -self.low)

    def __abs__(self) -> "Interval":
        return Interval(max(self.low, -self.high, ZERO), max(self.high, -self.low))

    def __and__(self, other: "Interval") -> "Interval":
        return Interval(max(self.low, other.low), min(self.high, other.high))

    def __add__(self, other: "Interval") -> "Interval":  # type: ignore[override]
        return Interval(self.low + other.low, self.high + other.high)

    def __sub__(self, other: "Interval") -> "Interval":
        return self + -other

    def __mul__(self, other: "Interval") -> "Interval":  # type: ignore[override]
        corners = self.low * other.low, self.low * other.high, self.high * other.low, self.high * other.high
        return Interval(min(corners), max(corners))

    def __truediv__(self, other: "Interval") -> "Interval":
        if other.low <= 0 <= other.high:
            raise Unchecked("a divisor may be 0")
        return self * Interval(1 / other.high, 1 / other.low)

    def __pow__(self, other: "Interval") -> "Interval":
        """For a base of one sign, a power is monotone in each argument, so it is extreme at a corner."""
        whole = other.low == other.high and other.low.q == 1
        if (self.low < 0 and not whole) or (other.low < 0 and self.low <= 0 <= self.high):
            raise Unchecked("a power may be undefined")
        bases = {self.low, self.high, min(max(ZERO, self.low), self.high)}
        return hull(Interval.around(power(a, b)) for a in bases for b in {*other})


def largest(values: Iterable[Interval]) -> Interval:
    lows, highs = zip(*values, strict=True)
    return Interval(max(lows), max(highs))


def least(values: Iterable[Interval]) -> Interval:
    return -largest(-value for value in values)


def hull(values: Iterable[Interval]) -> Interval:
    lows, highs = zip(*values, strict=True)
    return Interval(min(lows), max(highs))


def upper(x: Number) -> fmpq:
    return Interval.around(x).high


def within(radius: Number) -> Number:
    """The ball from −radius to radius."""
    return ZERO if radius == 0 else arb(0, arb(radius).upper())


def p_norm(weights: Iterable[Number], values: Iterable[Number], p: fmpq) -> Interval:
    terms = [(weight, abs(value)) for weight, value in zip(weights, values, strict=True)]
    low = total(w * power(v if isinstance(v, fmpq) else v.abs_lower(), p) for w, v in terms)
    high = total(w * power(v if isinstance(v, fmpq) else v.abs_upper(), p) for w, v in terms)
    return abs(Interval.around(low, high)) ** Interval.around(1 / p)
