"""A user's own formula in the distance `r` or the dot product `dot`. It is parsed, and never run."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache, reduce
from operator import add, mul
from typing import Any

import numpy as np
from flint import arb

from verify.floats import reproducible_floats
from verify.model.kernel import NamedKernel, power
from verify.model.kernel_families import floor_of, is_kernel, value_at
from verify.model.kernels.polynomial import Linear
from verify.model.keys import Spec, check_keys
from verify.trusted.errors import InputError, located, quoted
from verify.trusted.logic.formula import Formula, symbol
from verify.trusted.logic.grammar import parse_formula
from verify.trusted.numbers.balls import ball, precision
from verify.trusted.numbers.interval import Interval
from verify.trusted.problem.kernel import Kernel, Pairs
from verify.trusted.problem.pairs import ExactPairs, values_between
from verify.trusted.problem.points import Points, Space

_SYMBOLS = {"r": symbol("r"), "dot": symbol("dot")}
_ASSUMPTION = "positive-semidefinite"
_TRIED_ROWS = 200


@dataclass(frozen=True)
class OwnFormula(NamedKernel):
    name = "formula"
    text: str

    @classmethod
    def read(cls, spec: Spec) -> Kernel:
        check_keys(spec, ["value"], ["assume"])
        if spec.get("assume", _ASSUMPTION) != _ASSUMPTION:
            raise InputError(f"assume: all that can be assumed is {_ASSUMPTION!r}")
        with located("value"):
            names = parse_formula(spec["value"], _SYMBOLS).names
            if len(names) != 1:
                raise InputError("write it in either the distance `r` or the dot product `dot`; a `product` joins two")
            kernel = cls(" ".join(spec["value"].split()))
            if kernel._at(Fraction(0)).upper < 0 or (names == {"r"} and 0 in kernel._at(Fraction(0))):
                raise InputError("K(x, x) is not positive, so it is no kernel")
            if not kernel.proved and "assume" not in spec:
                raise InputError(
                    f"{quoted(kernel.text)} is of no family that is known to be positive semidefinite; if you know "
                    f"that it is, add assume = {_ASSUMPTION!r}, and every result will say that it rests on that"
                )
        return kernel

    @cached_property
    def tree(self) -> Formula:
        return parse_formula(self.text, _SYMBOLS)

    @cached_property
    def proved(self) -> bool:
        try:
            return is_kernel(self.tree)
        except ArithmeticError:
            return False

    def _at(self, argument: Fraction) -> Interval:
        try:
            return value_at(self.tree, argument)
        except ArithmeticError as error:
            raise InputError(
                f"{quoted(self.text)} has no usable value at {Interval.point(argument)}: {error}"
            ) from None

    def spec(self) -> dict[str, Any]:
        return {"name": self.name, "value": self.text, **({} if self.proved else {"assume": _ASSUMPTION})}

    @property
    def caveats(self) -> tuple[str, ...]:
        sentence = f"Every result rests on your assumption that the kernel {self.text} is positive semidefinite."
        return () if self.proved else (sentence,)

    def formula(self, pairs: Pairs) -> Any:
        # Even r² goes through the root, so that a mixture of Gaussians has no value at a negative r², as `cells` needs.
        values = _evaluated(self.tree, pairs.dot() if "dot" in self.tree.names else pairs.distance(Fraction(1)), pairs)
        if type(pairs) is ExactPairs and not all(value.is_finite() for value in values):
            raise InputError(f"kernel: {quoted(self.text)} has no value that can be enclosed at some pair of inputs")
        return values

    @property
    def is_gaussian_mixture(self) -> bool:
        return self.proved and "r" in self.tree.names

    @property
    def radial(self) -> bool:
        return self.is_gaussian_mixture

    def far_value(self, feature: int) -> arb:
        return ball(floor_of(self.tree))

    def why_unbounded(self, space: Space) -> str | None:
        """A proved formula in the dot product is a power series with no negative coefficient, so it rises with ‖x‖²."""
        in_dot = "dot" in self.tree.names
        if in_dot and (reason := Linear().why_unbounded(space)):
            return reason
        if self.proved or not in_dot:
            peak = self._at(Linear().kappa_squared(space) if in_dot else Fraction(0))
            if peak.width == 0 and peak.lower > 0:
                return None
        return "it needs κ, and sup K(x, x) of this formula is not known as a positive rational number"

    def diagonal(self, points: Points) -> list[Fraction]:
        if "r" in self.tree.names:
            return [self._at(Fraction(0)).upper] * len(points)
        return [max(self._at(dot).upper, Fraction(0)) for dot in Linear().diagonal(points)]


def _evaluated(node: Formula, argument: Any, pairs: Pairs) -> Any:
    if not node.args:
        return pairs.number(node.value) if node.is_number else argument
    parts = [_evaluated(part, argument, pairs) for part in node.args]
    if node.op in ("+", "*"):
        return reduce(add if node.op == "+" else mul, parts)
    if node.op in ("min", "max"):
        return reduce(lambda a, b: pairs.function(node.op, a, b), parts)
    if node.op == "**" and (exponent := node.args[1].value) and exponent.denominator == 1:
        raised = power(parts[0], abs(exponent.numerator))
        return raised if exponent > 0 else 1 / raised
    return pairs.function("pow" if node.op == "**" else node.op, *parts)


@lru_cache(maxsize=16)
def try_assumption(kernel: Kernel, points: Points) -> None:
    """Refuse a kernel that some of the rows show to be none. Passing proves nothing."""
    tried = Points(points[:: -(-len(points) // _TRIED_ROWS)])
    with precision(128):
        values = values_between(kernel, tried, tried)
        scale = max(value.abs_upper() for value in values) + arb(2) ** -1000
        matrix = np.array([float(value / scale) for value in values]).reshape(len(tried), -1)
    with reproducible_floats():
        least = np.linalg.eigvalsh(matrix)[0]
    if least < -1e-10:
        raise InputError(
            f"it is not positive semidefinite, so it is no kernel: on {len(tried)} of the rows "
            f"its least eigenvalue is about {least * float(scale):.3g}"
        )
