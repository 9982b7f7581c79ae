"""A sum of kernels with non-negative weights, as in multiple kernel learning."""

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from operator import add
from typing import Any

from verify.model.combination import Combination, read_children
from verify.model.keys import Spec, check_keys, numbers
from verify.model.terms import Term, collected, transport
from verify.trusted.enclosures.kernel_distance import known_distance
from verify.trusted.errors import InputError
from verify.trusted.numbers.exact import exact_text
from verify.trusted.numbers.interval import Interval
from verify.trusted.problem.kernel import Kernel
from verify.trusted.problem.points import Space


@dataclass(frozen=True)
class Sum(Combination):
    name = "sum"
    weights: tuple[Fraction, ...]

    @classmethod
    def read(cls, spec: Spec, depth: int) -> Kernel:
        check_keys(spec, ["children"], ["weights"])
        children = read_children(spec, depth)
        weights = numbers(spec.get("weights", [1] * len(children)), "weights")
        if len(weights) != len(children):
            raise InputError(f"weights: there are {len(weights)} of them for {len(children)} children")
        if min(weights) < 0 or max(weights) == 0:
            raise InputError("weights: none may be negative, or the sum need not be a kernel, and one must be positive")
        return children[0] if weights == (1,) else cls(children, weights).collapsed()

    @staticmethod
    def of(terms: Iterable[Term]) -> Kernel:
        """The canonical sum of canonical kernels that are no sums."""
        kept = collected(terms)
        return next(iter(kept)) if list(kept.values()) == [1] else Sum(tuple(kept), tuple(kept.values()))

    def canonical(self, space: Space) -> Kernel:
        inner = (terms_of(child.canonical(space)) for child in self.children)
        return Sum.of((part, w * share) for w, terms in zip(self.weights, inner, strict=True) for part, share in terms)

    def spec(self) -> dict[str, Any]:
        children = [child.spec() for child in self.children]
        return {"name": self.name, "children": children, "weights": list(map(exact_text, self.weights))}

    def combine(self, values: list[Any], number: Any) -> Any:
        return reduce(add, [value * number(weight) for value, weight in zip(values, self.weights, strict=True)])

    def curved_parts(self) -> list[tuple[Fraction, Kernel]] | None:
        if self.is_gaussian_mixture:
            return super().curved_parts()
        parts = []
        for weight, child in zip(self.weights, self.children, strict=True):
            if (own := child.curved_parts()) is None:
                return None
            parts += [(weight * share, part) for share, part in own]
        return parts

    def distance_to(self, other: Kernel, space: Space) -> Interval | None:
        """Weight that both give to one kernel cancels. The rest moves to a like kernel, or counts in full."""
        moves, *left_over = transport(terms_of(self), terms_of(other))
        steps = [Interval.point(mass) * known_distance(a, b, space) for mass, a, b in moves]
        steps += [Interval.point(w * part.kappa_squared(space)) for side in left_over for part, w in side]
        return steps[0] if len(steps) == 1 else Interval(Fraction(0), sum((step.upper for step in steps), Fraction(0)))


def terms_of(kernel: Kernel) -> list[Term]:
    return (
        list(zip(kernel.children, kernel.weights, strict=True)) if isinstance(kernel, Sum) else [(kernel, Fraction(1))]
    )


KERNEL = Sum
