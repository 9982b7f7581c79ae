"""Intervals with rational ends. Unlike balls they keep exact numbers exact and wide ranges tight."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal, localcontext
from fractions import Fraction
from functools import reduce, wraps
from numbers import Real
from typing import Any, NoReturn, TypeVar

from flint import arb, ctx, fmpz

from verify.trusted.numbers import balls
from verify.trusted.numbers.balls import Indeterminate
from verify.trusted.numbers.exact import exact, round_down, round_up


class Undefined(ArithmeticError):
    """An expression certainly has no real value."""


_Result = TypeVar("_Result")


def _mixed(operation: Callable[["Interval", "Interval"], _Result]) -> Callable[["Interval", Any], _Result]:
    """The other operand may be an exact number. A ball is none: it would lose its radius."""

    @wraps(operation)
    def mixed(self: "Interval", other: Any) -> Any:
        if isinstance(other, Interval):
            return operation(self, other)
        return operation(self, Interval.point(exact(other))) if isinstance(other, Real | Decimal) else NotImplemented

    return mixed


@dataclass(frozen=True)
class Interval:
    """The closed interval from `lower` to `upper`. In arithmetic and order, a number stands for its exact value."""

    lower: Fraction
    upper: Fraction

    def __post_init__(self) -> None:
        if not (isinstance(self.lower, Fraction) and isinstance(self.upper, Fraction)):
            raise TypeError("the ends of an interval are Fractions")
        if self.lower > self.upper:
            raise AssertionError("an enclosure is empty, so one of its two bounds is wrong")

    @staticmethod
    def point(value: Fraction | int) -> "Interval":
        return Interval(Fraction(value), Fraction(value))

    @staticmethod
    def around(value: arb) -> "Interval":
        return Interval(balls.lower(value), balls.upper(value))

    @staticmethod
    def read(ends: list[str] | tuple[str, str]) -> "Interval":
        """The inverse of `decimals`, for text that this program made."""
        return Interval(Fraction(Decimal(ends[0])), Fraction(Decimal(ends[1])))

    def decimals(self, digits: int) -> list[str]:
        """Both ends, rounded outward."""
        return [round_down(self.lower, digits), round_up(self.upper, digits)]

    def ball(self) -> arb:
        return balls.ball(self.lower).union(balls.ball(self.upper))

    @property
    def width(self) -> Fraction:
        return self.upper - self.lower

    def __repr__(self) -> str:
        return "Interval({}, {})".format(*self.decimals(17))

    def __format__(self, spec: str) -> str:
        """Both ends as `spec` says, rounded outward."""
        if not spec:
            return repr(self)
        # Rounding twice in one direction is still outward, so any number of digits is safe here.
        places = re.search(r"\.(\d+)", spec)
        digits = int(places[1]) + 20 + int(abs(self).upper).bit_length() // 3 if places else 17
        ends = []
        for end, rounding in zip(self.decimals(digits), (ROUND_FLOOR, ROUND_CEILING), strict=True):
            with localcontext(rounding=rounding):
                ends.append(format(Decimal(end), spec))
        return f"[{ends[0]}, {ends[1]}]"

    def __float__(self) -> float:
        """The midpoint, for plots and the like. Nothing that is certified may use it."""
        return float((self.lower + self.upper) / 2)

    def _sympy_(self) -> NoReturn:
        """SymPy would otherwise take the float."""
        from sympy import SympifyError

        raise SympifyError("an interval is no SymPy number; take its `lower` or `upper`")

    def __contains__(self, value: Fraction | int) -> bool:
        return self.lower <= value <= self.upper

    def hull(self, other: "Interval") -> "Interval":
        return Interval(min(self.lower, other.lower), max(self.upper, other.upper))

    def meet(self, other: "Interval") -> "Interval":
        """What two enclosures of one number say together."""
        return Interval(max(self.lower, other.lower), min(self.upper, other.upper))

    def maximum(self, other: "Interval") -> "Interval":
        return Interval(max(self.lower, other.lower), max(self.upper, other.upper))

    def minimum(self, other: "Interval") -> "Interval":
        return Interval(min(self.lower, other.lower), min(self.upper, other.upper))

    def __neg__(self) -> "Interval":
        return Interval(-self.upper, -self.lower)

    def __abs__(self) -> "Interval":
        return Interval(max(self.lower, -self.upper, Fraction(0)), max(-self.lower, self.upper))

    @_mixed
    def __add__(self, other: "Interval") -> "Interval":
        return Interval(self.lower + other.lower, self.upper + other.upper)._shortened()

    @_mixed
    def __sub__(self, other: "Interval") -> "Interval":
        return self + -other

    @_mixed
    def __mul__(self, other: "Interval") -> "Interval":
        corners = [a * b for a in (self.lower, self.upper) for b in (other.lower, other.upper)]
        return Interval(min(corners), max(corners))._shortened()

    @_mixed
    def __truediv__(self, other: "Interval") -> "Interval":
        if other.lower == other.upper == 0:
            raise Undefined("it divides by zero")
        if 0 in other:
            raise Indeterminate("a divisor cannot be told from zero")
        return self * Interval(1 / other.upper, 1 / other.lower)

    @_mixed
    def __pow__(self, exponent: "Interval") -> "Interval":
        if exponent.upper < 0:
            return Interval.point(1) / self**-exponent
        if exponent.width == 0 and exponent.lower.denominator == 1:
            power = int(exponent.lower)
            base = self if power % 2 else abs(self)
            return Interval(_whole_power(base.lower, power).lower, _whole_power(base.upper, power).upper)
        if self.lower < 0:
            certain = self.upper < 0 and exponent.width == 0
            raise (Undefined if certain else Indeterminate)("it takes a root of a negative number")
        if self.lower == 0 and exponent.lower <= 0:
            raise Indeterminate("zero is raised to a power that may not be positive")
        return reduce(Interval.hull, [_real_power(end, exponent) for end in {self.lower, self.upper}])

    # There is no __rpow__: a Fraction would reach it already rounded to a float.
    __radd__ = __add__
    __rmul__ = __mul__
    __rsub__ = _mixed(lambda self, other: other - self)
    __rtruediv__ = _mixed(lambda self, other: other / self)

    @_mixed
    def __le__(self, other: "Interval") -> bool:
        """True or false of all the numbers in the two, or else Indeterminate is raised."""
        if self.upper > other.lower and self.lower <= other.upper:
            raise Indeterminate(f"{self} and {other} overlap, so their order is not known")
        return self.upper <= other.lower

    __ge__ = _mixed(lambda self, other: other <= self)
    __lt__ = _mixed(lambda self, other: not other <= self)
    __gt__ = _mixed(lambda self, other: not self <= other)

    def sqrt(self) -> "Interval":
        return self ** Interval.point(Fraction(1, 2))

    def exp(self) -> "Interval":
        ends = self._increasing(arb.exp)
        return Interval(max(ends.lower, Fraction(0)), ends.upper)

    def log(self) -> "Interval":
        if self.lower <= 0:
            raise (Undefined if self.upper <= 0 else Indeterminate)("it takes the logarithm of a number ≤ 0")
        return self._increasing(arb.log)

    def _increasing(self, function: Callable[[arb], arb]) -> "Interval":
        return Interval(balls.lower(function(balls.ball(self.lower))), balls.upper(function(balls.ball(self.upper))))

    def _shortened(self) -> "Interval":
        """Round outward once the ends grow long, so that no formula can fill the memory."""
        if max(_length(self.lower), _length(self.upper)) <= _longest():
            return self
        return self._increasing(lambda end: end)


def _length(value: Fraction) -> int:
    return max(value.numerator.bit_length(), value.denominator.bit_length())


def _longest() -> int:
    return 2**14 + 4 * ctx.prec


def _whole_power(base: Fraction, power: int) -> Interval:
    if (_length(base) - 1) * power <= _longest():
        return Interval.point(base**power)
    return Interval.around(balls.ball(base) ** power)


def _real_power(base: Fraction, exponent: Interval) -> Interval:
    if base == 0:
        return Interval.point(0)
    degree = exponent.lower.denominator
    if exponent.width == 0 and degree <= 64:
        candidate = Fraction(int(fmpz(base.numerator).root(degree)), int(fmpz(base.denominator).root(degree)))
        if candidate**degree == base:
            return _whole_power(candidate, exponent.lower.numerator)
    return (Interval.point(base).log() * exponent).exp()
