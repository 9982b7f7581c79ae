"""Products of kernels, and sums with non-negative weights, as in multiple kernel learning."""

from abc import abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from itertools import product
from math import prod
from operator import add, mul
from typing import Annotated, Any

from verify.model.kernel import NamedKernel, read_children
from verify.model.kernels.gaussian import ONE
from verify.model.kernels.table import Table
from verify.model.keys import Spec, numbers, read_fields
from verify.model.terms import Term, collected, matching, order, transport
from verify.trusted.enclosures.kernel_distance import known_distance
from verify.trusted.errors import InputError
from verify.trusted.numbers.balls import ball
from verify.trusted.numbers.interval import Interval
from verify.trusted.problem.kernel import Kernel
from verify.trusted.problem.points import Points, Space

_MOST_TERMS = 16


@dataclass(frozen=True)
class Combination(NamedKernel):
    children: Annotated[tuple[Kernel, ...], read_children]

    @abstractmethod
    def combine(self, values: list[Any], number: Any) -> Any:
        """This kernel's value from those of its children. `number` makes a rational into one of their kind."""

    def formula(self, pairs: Any) -> Any:
        return self.combine([child.formula(pairs) for child in self.children], pairs.number)

    def why_unbounded(self, space: Space) -> str | None:
        return next(filter(None, (child.why_unbounded(space) for child in self.children)), None)

    def diagonal(self, points: Points) -> list[Fraction]:
        columns = (child.diagonal(points) for child in self.children)
        return [self.combine(list(values), Fraction) for values in zip(*columns, strict=True)]

    @property
    def caveats(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(caveat for child in self.children for caveat in child.caveats))

    @property
    def decaying(self) -> bool:
        return all(child.decaying for child in self.children)

    @property
    def is_gaussian_mixture(self) -> bool:
        return all(child.is_gaussian_mixture for child in self.children)

    @property
    def radial(self) -> bool:
        return all(child.radial for child in self.children)

    def check(self, space: Space) -> None:
        for child in self.children:
            child.check(space)

    def far_value(self, feature: int) -> Any:
        return self.combine([child.far_value(feature) for child in self.children], ball)

    def collapsed(self) -> Kernel:
        """Tables combine into a table, whose diagonal can peak anywhere."""
        matrices = [child.matrix for child in self.children if isinstance(child, Table)]
        if not matrices:
            return self
        if len(matrices) < len(self.children) or len(set(map(len, matrices))) > 1:
            raise InputError("children: a table combines only with tables of its own size")
        rows = (zip(*same_row, strict=True) for same_row in zip(*matrices, strict=True))
        return Table(tuple(tuple(self.combine(list(entries), Fraction) for entries in row) for row in rows))


@dataclass(frozen=True)
class Sum(Combination):
    name = "sum"
    weights: Annotated[tuple[Fraction, ...], numbers] = ()

    @classmethod
    def read(cls, spec: Spec) -> Kernel:
        given = read_fields(cls, spec)
        children = given["children"]
        weights = given.get("weights", (Fraction(1),) * len(children))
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
        steps = [Interval.point(mass) * known_distance(a, b, space) for mass, a, b in moves if a != b]
        steps += [Interval.point(w * part.kappa_squared(space)) for side in left_over for part, w in side]
        return steps[0] if len(steps) == 1 else Interval(Fraction(0), sum((step.upper for step in steps), Fraction(0)))


def terms_of(kernel: Kernel) -> list[Term]:
    if isinstance(kernel, Sum):
        return list(zip(kernel.children, kernel.weights, strict=True))
    return [(kernel, Fraction(1))]


@dataclass(frozen=True)
class Product(Combination):
    name = "product"

    @classmethod
    def read(cls, spec: Spec) -> Kernel:
        children = read_fields(cls, spec)["children"]
        return cls(children).collapsed() if children[1:] else children[0]

    def combine(self, values: list[Any], number: Any) -> Any:
        return reduce(mul, values)

    @property
    def has_root(self) -> bool:
        return all(child.has_root for child in self.children)

    def canonical(self, space: Space) -> Kernel:
        """Multiplied out, unless that would be long. Then each sum stays a factor, with weights that add up to 1."""
        sums = [terms_of(child.canonical(space)) for child in self.children]
        if prod(map(len, sums)) > _MOST_TERMS:
            totals = [sum((weight for _, weight in terms), Fraction(0)) for terms in sums]
            sums = [[(Sum.of((k, w / t) for k, w in terms), t)] for terms, t in zip(sums, totals, strict=True)]
        return Sum.of(
            (_multiplied([kernel for kernel, _ in choice], space), prod((w for _, w in choice), start=Fraction(1)))
            for choice in product(*sums)
        )

    def distance_to(self, other: Kernel, space: Space) -> Interval | None:
        """Exchange one factor at a time; each of the others is at most its κ². A missing factor is 1."""
        if isinstance(other, Sum):
            return None
        count = max(len(self.children), len(_factors_of(other)))
        pairs = matching(*([*_factors_of(kernel), *[ONE] * count][:count] for kernel in (self, other)))
        ours, theirs = ([child.kappa_squared(space) for child in side] for side in zip(*pairs, strict=True))
        steps = (known_distance(a, b, space).upper for a, b in pairs)
        bound = sum((step * prod(theirs[:i]) * prod(ours[i + 1 :]) for i, step in enumerate(steps)), Fraction(0))
        return Interval(Fraction(0), bound)


def _factors_of(kernel: Kernel) -> tuple[Kernel, ...]:
    return kernel.children if isinstance(kernel, Product) else (kernel,)


def _multiplied(kernels: list[Kernel], space: Space) -> Kernel:
    factors: list[Kernel] = []
    # In order, the kernels of one family are neighbours.
    for factor in sorted((factor for kernel in kernels for factor in _factors_of(kernel) if factor != ONE), key=order):
        merged = factors[-1].times(factor, space) if factors else None
        factors[-1:] = [merged] if merged else [*factors[-1:], factor]
    return Product(tuple(factors)) if factors[1:] else next(iter(factors), ONE)
