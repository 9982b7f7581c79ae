"""Hierarchical Gaussian kernels. A leaf is exp(−Σ w²(x_k − x′_k)²) and a node is exp(−2Σ w²(1 − K_child))."""

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from operator import add
from typing import Any

from flint import arb

from verify.model.kernel import NamedKernel, exponential_gap, read_children
from verify.model.kernels.gaussian import ONE, Gaussian
from verify.model.keys import Spec, check_keys, items, numbers
from verify.model.terms import Term, collected, matching, transport
from verify.trusted import limits
from verify.trusted.enclosures.kernel_distance import known_distance
from verify.trusted.errors import InputError
from verify.trusted.numbers.balls import ball, total
from verify.trusted.numbers.interval import Interval
from verify.trusted.problem.kernel import Kernel, Pairs, as_stored
from verify.trusted.problem.points import Space


@dataclass(frozen=True)
class Hierarchical(NamedKernel):
    name = "hierarchical"
    # The root has half the exponent.
    has_root = True
    # exp(c·K) is a power series in K with positive coefficients, so it is again a mixture of Gaussians.
    is_gaussian_mixture = True
    weights: tuple[Fraction, ...]
    features: tuple[int, ...] = ()
    children: tuple[Kernel, ...] = ()

    @classmethod
    def read(cls, spec: Spec) -> "Hierarchical":
        check_keys(spec, ["weights"], ["features", "children"])
        if spec.get("name", cls.name) != cls.name:
            raise InputError("the children of a hierarchical kernel are hierarchical kernels")
        if ("features" in spec) == ("children" in spec):
            raise InputError("a hierarchical kernel takes either `features` (a leaf) or `children` (a node)")
        key = "features" if "features" in spec else "children"
        weights, parts = numbers(spec["weights"], "weights"), items(spec[key], key)
        if len(weights) != len(parts):
            raise InputError(f"weights: there are {len(weights)} of them for {len(parts)} {key}")
        if key == "children":
            return cls(weights, children=read_children(parts, key, cls.read))
        features = numbers(parts, key)
        if not all(k.denominator == 1 and 0 <= k < limits.MEMORY_BYTES for k in features):
            raise InputError("features: give the numbers of columns, counted from 0")
        return cls(weights, tuple(map(int, features)))

    def spec(self) -> dict[str, Any]:
        parts = {"children": as_stored(self.children)} if self.children else {"features": list(self.features)}
        return {"name": self.name, **parts, "weights": as_stored(self.weights)}

    @property
    def terms(self) -> list[Term]:
        """Of a node: each child, with the factor of 1 − K_child in the exponent."""
        return [(child, 2 * w * w) for child, w in zip(self.children, self.weights, strict=True)]

    def _rates(self) -> tuple[Fraction, ...]:
        """Of a leaf. There are at least two, since a single one would serve every feature."""
        rates = [Fraction(0)] * (max(self.features) + 2)
        for feature, weight in zip(self.features, self.weights, strict=True):
            rates[feature] += weight * weight
        return tuple(rates)

    def formula(self, pairs: Pairs) -> Any:
        if self.children:
            return pairs.exp(reduce(add, [(child.formula(pairs) - 1) * pairs.number(w) for child, w in self.terms]))
        return pairs.exp(-pairs.squares(self._rates()))

    def check(self, space: Space) -> None:
        if (last := max(self.features, default=0)) >= space.dimension:
            raise InputError(f"features: there is no feature {last}; the data have {space.dimension}, counted from 0")
        for child in self.children:
            child.check(space)

    def canonical(self, space: Space) -> Kernel:
        if not self.children:
            return Gaussian(self._rates()).canonical(space)
        return Node.of((child.canonical(space), weight) for child, weight in self.terms)


@dataclass(frozen=True)
class Node(Hierarchical):
    """The canonical form of a node: exp(−Σ weight·(1 − K_child)), whose children are nodes and Gaussians."""

    @staticmethod
    def of(terms: Iterable[Term]) -> Kernel:
        kept = collected(term for term in terms if term[0] != ONE)
        return Node(tuple(kept.values()), children=tuple(kept)) if kept else ONE

    @property
    def terms(self) -> list[Term]:
        return list(zip(self.children, self.weights, strict=True))

    def spec(self) -> dict[str, Any]:
        raise TypeError("a canonical form is never stored")

    @property
    def radial(self) -> bool:
        return all(child.radial for child in self.children)

    def far_value(self, feature: int) -> arb:
        """With the other features equal. Where they differ, K falls by no more than it does here."""
        return total((child.far_value(feature) - 1) * ball(w) for child, w in self.terms).exp()

    def times(self, other: Kernel, space: Space) -> Kernel | None:
        return Node.of(self.terms + other.terms) if isinstance(other, Node) else None

    def distance_to(self, other: Kernel, space: Space) -> Interval | None:
        """From the ratio of the two exponents, or else from their difference."""
        if not isinstance(other, Node):
            return None
        if factors := _factors(self, other, space):
            return Interval(Fraction(0), exponential_gap(min(factors[0], 1 / factors[1])).upper)
        moves, *left_over = transport(self.terms, other.terms)
        apart = sum((mass * known_distance(a, b, space).upper for mass, a, b in moves), Fraction(0))
        apart += max(sum(weight for _, weight in side) for side in left_over)
        return Interval(Fraction(0), 1 - Interval.point(-apart).exp().lower)


def _factors(first: Kernel, second: Kernel, space: Space) -> tuple[Fraction, Fraction] | None:
    """The least and greatest factor between two exponents, or None if one of them can be 0 while the other is not.

    1 − e⁻ˢ is concave through 0, so a child's factor passes through it, or comes nearer to 1.
    """
    if not (isinstance(first, Node) and isinstance(second, Node)):
        ratios = first.rescaling_to(second, space)
        return None if ratios is None else (min(Fraction(1), *ratios), max(Fraction(1), *ratios))
    if len(first.children) != len(second.children):
        return None
    low = high = Fraction(1)
    ours, theirs = dict(first.terms), dict(second.terms)
    for a, b in matching(first.children, second.children):
        if (inner := _factors(a, b, space)) is None:
            return None
        ratio = theirs[b] / ours[a]
        low, high = min(low, ratio * inner[0]), max(high, ratio * inner[1])
    return low, high
