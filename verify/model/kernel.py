"""Reading a kernel, and what several kernels share."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, fields
from fractions import Fraction
from functools import cache
from typing import Annotated, Any

from flint import arb

from verify.model.keys import Spec, as_spec, items, modules_of, name_of, positive, read_fields, read_number
from verify.trusted import limits
from verify.trusted.errors import InputError, located
from verify.trusted.numbers.balls import ball
from verify.trusted.numbers.exact import exact_text
from verify.trusted.numbers.interval import Interval
from verify.trusted.problem.kernel import Kernel, as_stored

Positive = Annotated[Fraction, positive]

_TYPES: dict[str, type[Kernel]] = {}


@dataclass(frozen=True)
class NamedKernel(Kernel):
    """A kernel that users ask for by its `name`. Unless it says otherwise, the keys of its table are its fields."""

    def __init_subclass__(cls) -> None:
        if "name" in vars(cls):
            _TYPES[cls.name] = cls

    @classmethod
    def read(cls, spec: Spec) -> Kernel:
        return cls(**read_fields(cls, spec))

    def spec(self) -> dict[str, Any]:
        return {"name": self.name, **{key.name: as_stored(getattr(self, key.name)) for key in fields(self)}}


@cache
def kernel_types() -> Mapping[str, type[Kernel]]:
    modules_of("verify.model.kernels")
    return _TYPES


def read_kernel(description: object) -> Kernel:
    """A kernel from "gaussian:width=2" or {"name": "gaussian", "width": 2}."""
    if isinstance(description, Kernel):
        return description
    spec = as_spec(description)
    _check_nesting(spec)
    if spec.get("name") == "sigmoid":
        raise InputError("the sigmoid tanh(scale·x·x′ + constant) is not positive semidefinite, so it is no kernel")
    if spec.get("name") in ("rbf", "poly"):
        ours = "gaussian:sklearn_gamma=GAMMA" if spec["name"] == "rbf" else "polynomial:degree=3,scale=GAMMA,constant=0"
        raise InputError(f"scikit-learn's {spec['name']!r} is {ours} here")
    return kernel_types()[name_of(spec, "kernel", kernel_types())].read(spec)


def _check_nesting(spec: Spec) -> None:
    """Count before reading: one Python list that is shared at every level stands for 2^depth kernels."""
    pending, parts = [(spec, 1)], 0
    while pending:
        (child, depth), parts = pending.pop(), parts + 1
        part = as_spec(child) if isinstance(child, str | Mapping) else {}
        if parts > limits.KERNEL_PARTS:
            raise InputError(f"a kernel's parts are past the limit of {limits.KERNEL_PARTS:,}")
        if depth > limits.KERNEL_DEPTH:
            raise InputError(f"kernels are nested past the limit of {limits.KERNEL_DEPTH} levels")
        if depth > 1 and part.get("name") == "precomputed":
            raise InputError("a precomputed kernel is no part of a sum or product; combine the matrices instead")
        if isinstance(children := part.get("children"), list | tuple):
            pending += [(child, depth + 1) for child in children]


def read_children(children: Any, key: str, read: Callable[[Any], Kernel] = read_kernel) -> tuple[Kernel, ...]:
    kernels = []
    for i, child in enumerate(items(children, key)):
        with located(f"{key}[{i}]"):
            kernels.append(read(child))
    return tuple(kernels)


def whole(least: int, most: int, value: Any, key: str) -> int:
    number = read_number(value, key)
    if number.denominator != 1 or not least <= number <= most:
        raise InputError(f"{key}: give a whole number from {least} to the limit of {most:,}, not {exact_text(number)}")
    return int(number)


def power(base: Any, exponent: int) -> Any:
    """By products alone, for an exponent of at least 1: Arb's own power of a ball around 0 is NaN."""
    if exponent == 1:
        return base
    half = power(base * base, exponent // 2)
    return half * base if exponent % 2 else half


def exponential_gap(ratio: Fraction) -> Interval:
    """sup over s ≥ 0 of |e^(−qs) − e^(−s)|, where q is `ratio` or its inverse."""
    q = ratio if ratio <= 1 else 1 / ratio
    if q in (0, 1):
        return Interval.point(1 - q)
    return Interval.point(1 - q) * Interval.point(q) ** Interval.point(q / (1 - q))


def exponential_gap_along(legs: Iterable[tuple[Fraction, Fraction, arb]]) -> Interval:
    """The maximum of e^(−A) − e^(−B) on a path from A = B = 0. A leg is the rates a < b of A and B, and a length."""
    highest = slow = lead = arb(0)  # the maximum so far, A, and B − A
    for a, b, length in legs:
        # Along a leg the gap rises until a·e^(−A) = b·e^(−B), and then falls.
        peak = ((ball(b / a - 1).log1p() - lead) / ball(b - a)).max(0).min(length) if a else length
        highest = highest.max(-(-slow - ball(a) * peak).exp() * (-lead - ball(b - a) * peak).expm1())
        slow, lead = slow + ball(a) * length, lead + ball(b - a) * length
    return Interval.around(highest).maximum(Interval.point(0))
