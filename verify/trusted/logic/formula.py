"""Formulas and conditions as a tree that nothing rewrites. It is what Arb evaluates and what z3 reads."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from math import prod
from typing import Union

from verify.trusted.numbers.exact import exact_text

Operand = Union["Formula", Fraction, int]

# The signs of left − right for which each relation holds.
RELATIONS = {"<": {-1}, "<=": {-1, 0}, "==": {0}, "!=": {-1, 1}, ">=": {0, 1}, ">": {1}}
_BINDING = {**dict.fromkeys(("and", "or"), 0), **dict.fromkeys(RELATIONS, 1), "+": 2, "*": 3, "**": 4}


@dataclass(frozen=True, repr=False)
class Formula:
    """A "number" with its `value`, a "symbol" with its `name` and `sign`, or `op` applied to `args`.

    The terms are + * ** exp log abs min max atan erf, "cases" with values and their conditions in turn,
    and those OVER_REGIONS.
    The conditions are the RELATIONS, and, or, not, =>, true and false.

    The operators + − * / gather rational numbers and drop 0·x, so they are only for parts known to have a value.
    """

    op: str
    args: tuple["Formula", ...] = ()
    value: Fraction = Fraction(0)
    name: str = ""
    sign: str = "real"  # or "nonnegative" or "positive"

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        return hash((self.op, self.args, self.value, self.name))

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        # The hash of a string differs from one process to the next.
        return Formula, (self.op, self.args, self.value, self.name, self.sign)

    @property
    def is_number(self) -> bool:
        return self.op == "number"

    @cached_property
    def names(self) -> frozenset[str]:
        """Of its symbols."""
        return frozenset([self.name] if self.op == "symbol" else ()).union(*(part.names for part in self.args))

    def nodes(self) -> Iterator["Formula"]:
        """Every part, after its own parts."""
        for part in self.args:
            yield from part.nodes()
        yield self

    def substitute(self, values: Mapping[str, "Formula"]) -> "Formula":
        if self.names.isdisjoint(values):
            return self
        return apply(self.op, *(part.substitute(values) for part in self.args)) if self.args else values[self.name]

    def __add__(self, other: Operand) -> "Formula":
        constants, rest = _gathered("+", self, other)
        return _joined("+", sum(constants), 0, rest)

    def __mul__(self, other: Operand) -> "Formula":
        constants, rest = _gathered("*", self, other)
        return _joined("*", prod(constants), 1, rest) if all(constants) else ZERO

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> "Formula":
        return self * -1

    def __sub__(self, other: Operand) -> "Formula":
        return self + -other

    def __truediv__(self, other: Operand) -> "Formula":
        divisor = _operand(other)
        return self * (1 / divisor.value if divisor.is_number and divisor.value else divisor**-1)

    def __pow__(self, exponent: Operand) -> "Formula":
        return self if _operand(exponent) == ONE else apply("**", self, exponent)

    def __repr__(self) -> str:
        return self._text

    @cached_property
    def _text(self) -> str:
        if not self.args:
            return exact_text(self.value) if self.is_number else self.name or self.op
        if self.op not in _BINDING:
            return f"{self.op}({', '.join(map(str, self.args))})"
        parts = (f"({part})" if part._binding <= self._binding else str(part) for part in self.args)
        text = (self.op if self.op in ("*", "**") else f" {self.op} ").join(parts)
        return f"-{text[3:]}" if self.op == "*" and text.startswith("-1*") else text

    @property
    def _binding(self) -> int:
        return 4 if self.value < 0 or self.value.denominator > 1 else _BINDING.get(self.op, 5)


def number(value: Fraction | int) -> Formula:
    if not isinstance(value, Fraction | int):
        raise TypeError(f"{value!r} is not an exact number")
    return Formula("number", value=Fraction(value))


def symbol(name: str, sign: str = "real") -> Formula:
    return Formula("symbol", name=name, sign=sign)


def apply(op: str, *args: Operand) -> Formula:
    """Just as it is written."""
    return Formula(op, tuple(map(_operand, args)))


ZERO, ONE, Z = number(0), number(1), symbol("z")


def _operand(value: Operand) -> Formula:
    return value if isinstance(value, Formula) else number(value)


def _gathered(op: str, *operands: Operand) -> tuple[list[Fraction], list[Formula]]:
    parts = [part for whole in map(_operand, operands) for part in (whole.args if whole.op == op else [whole])]
    return [part.value for part in parts if part.is_number], [part for part in parts if not part.is_number]


def _joined(op: str, constant: Fraction | int, neutral: int, rest: list[Formula]) -> Formula:
    parts = rest if rest and constant == neutral else [number(constant), *rest]
    return parts[0] if len(parts) == 1 else apply(op, *parts)


def conjuncts(statement: Formula) -> list[Formula]:
    return [each for part in statement.args for each in conjuncts(part)] if statement.op == "and" else [statement]


def derivative(formula: Formula) -> Formula:
    """d/dz, wherever the formula has a value and no base of a root is 0."""
    if "z" not in formula.names:
        return ZERO
    match formula.op, formula.args:
        case "symbol", _:
            return ONE
        case "+", terms:
            return sum(map(derivative, terms), ZERO)
        case "*", factors:
            terms = tuple(prod(factors[:i] + factors[i + 1 :], start=derivative(f)) for i, f in enumerate(factors))
            return sum(terms, ZERO)
        case "**", (base, exponent) if "z" not in exponent.names:
            return exponent * base ** (exponent - 1) * derivative(base)
        case "**", (base, exponent):
            return formula * derivative(exponent * apply("log", base))
        case "exp", (argument,):
            return formula * derivative(argument)
        case "log", (argument,):
            return derivative(argument) / argument
    raise TypeError(f"cannot differentiate {formula}")
