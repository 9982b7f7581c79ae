"""Formulas at a fixed set of random points, in float64. Most questions about signs are settled by one of them."""

import zlib
from functools import lru_cache, reduce
from typing import Any, NamedTuple

import numpy as np

from verify.trusted.logic.formula import Formula

_POINTS = 6_000
_DECADES = 1.5
_ROUNDING = 1e-9
_FOLDS: dict[str, Any] = {
    **{"+": np.add, "*": np.multiply, "**": np.power, "min": np.minimum, "max": np.maximum},
    **{"<": np.less, "<=": np.less_equal, ">": np.greater, ">=": np.greater_equal},
    **{"==": lambda a, b: np.isclose(a, b, 1e-14, 0), "!=": lambda a, b: abs(a - b) > 0},
    **{"and": np.logical_and, "or": np.logical_or},
}


class Sampled(NamedTuple):
    """`size` is what `value` would be if nothing cancelled."""

    value: Any
    size: Any

    @property
    def negative(self) -> Any:
        return self.value < -_ROUNDING * self.size

    @property
    def positive(self) -> Any:
        return self.value > _ROUNDING * self.size


@lru_cache(maxsize=512)
def sampled(formula: Formula) -> Sampled:
    with np.errstate(all="ignore"):
        parts = list(map(sampled, formula.args))
        value = _value(formula, [part.value for part in parts]) + np.zeros(_POINTS)
        sizes = [part.size for part in parts]
        if formula.op in ("+", "*", "min", "max", "abs"):
            return Sampled(value, reduce(np.multiply if formula.op == "*" else np.add, sizes))
        return Sampled(value, abs(value) * (1 + sum(part.size / (abs(part.value) + 1e-300) for part in parts)))


def _value(formula: Formula, parts: list[Any]) -> Any:
    if formula.op != "symbol":
        return in_floats(formula, parts)
    draw = np.random.default_rng(zlib.crc32(formula.name.encode()))
    sizes = 10 ** draw.uniform(-_DECADES, _DECADES, _POINTS)
    return sizes * draw.choice([-1, 1], _POINTS) if formula.sign == "real" else sizes


def in_floats(node: Formula, parts: list[Any]) -> Any:
    """A number, or an operation on the values of its parts."""
    if node.is_number:
        return np.float64(node.value if abs(node.value) < 1e300 else np.nan)
    return reduce(_FOLDS[node.op], parts or [True]) if node.op in _FOLDS else getattr(np, node.op)(*parts)
