"""What the checking code needs to know of a kernel."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, ClassVar

from flint import arb

from verify.trusted.numbers.exact import exact_text
from verify.trusted.numbers.interval import Interval
from verify.trusted.problem.points import Points, Space


class Pairs(ABC):
    """Pairs of inputs (x, x′) in some arithmetic, so that a kernel states its formula once for all of them."""

    @abstractmethod
    def number(self, value: Fraction) -> Any: ...

    @abstractmethod
    def squares(self, rates: Sequence[Fraction]) -> Any:
        """Σ rates[k]·(x_k − x′_k)². One rate serves every feature; features past a longer list do not count."""

    def exp(self, value: Any) -> Any:
        """A kernel asks only for exponents that are at most 0."""
        return self.function("exp", value)

    def sqrt(self, value: Any) -> Any:
        return self.function("sqrt", value)

    def distance(self, rate: Fraction) -> Any:
        """√rate·‖x − x′‖."""
        return self.sqrt(self.squares((rate,)))

    def manhattan(self, rate: Fraction) -> Any:
        """rate·‖x − x′‖₁."""
        raise TypeError("these pairs have no L1 distance")

    def function(self, name: str, *values: Any) -> Any:
        """exp, log, sqrt, abs, min, max or pow, at any arguments."""
        raise TypeError("these pairs have no functions")

    def dot(self) -> Any:
        raise TypeError("these pairs have no dot product")

    def entry(self, matrix: Sequence[Sequence[Fraction]]) -> Any:
        raise TypeError("these pairs serve kernels on ℝᵈ only")

    def float_entry(self, matrix: Any, shift: Fraction) -> Any:
        """Of a float64 matrix plus `shift` on its diagonal. x, but not x′, may be a test row."""
        raise TypeError("these pairs serve kernels on ℝᵈ only")


def per_feature(rates: Sequence[Fraction], dimension: int) -> list[Fraction]:
    """The rates of `Pairs.squares`, one for each feature."""
    return list(rates) * dimension if len(rates) == 1 else [*rates, *[Fraction(0)] * dimension][:dimension]


def gaussian_rates(kernel: "Kernel", dimension: int) -> list[Fraction] | None:
    """The c_k ≥ 0 with K(x, x′) = exp(−Σ c_k (x_k − x′_k)²), if this canonical kernel has that form and is not 1."""
    return per_feature(kernel.gaussian_rates, dimension) if any(kernel.gaussian_rates) else None


@dataclass(frozen=True)
class Embedding:
    """How the functions K₂(·, x) lie in the space H₁ of another kernel: ⟨K₂(·, x), K₂(·, x′)⟩ = scale·inner(x, x′).

    For g = Σ c_i K₂(·, x_i), ‖g‖²_H₁ ≤ factor·(‖g‖²_H₂)^power·(‖c‖₁²)^(1 − power). A power of 1 says that H₂ ⊂ H₁.
    """

    eta: Interval
    inner: "Kernel"
    scale: Interval
    factor: Interval
    power: Fraction = Fraction(1)


def as_stored(value: Any) -> Any:
    """As JSON, with every fraction as exact text."""
    if isinstance(value, tuple):
        return list(map(as_stored, value))
    if isinstance(value, Fraction):
        return exact_text(value)
    return value.spec() if hasattr(value, "spec") else value


class Kernel(ABC):
    """A positive semidefinite kernel. Subclasses are frozen dataclasses, compared by their spelling."""

    name: ClassVar[str]
    takes_test_rows: ClassVar[bool] = False
    least_eigenvalue: Fraction  # from below, of the matrix of a kernel that takes test rows

    @classmethod
    @abstractmethod
    def read(cls, spec: Mapping[str, Any]) -> "Kernel": ...

    @abstractmethod
    def spec(self) -> dict[str, Any]: ...

    def brief(self) -> dict[str, Any]:
        """The spec, as short as a reader wants it."""
        return self.spec()

    @property
    def caveats(self) -> tuple[str, ...]:
        """What every output must say: what was assumed of the kernel, or changed in it. Stored results quote it."""
        return ()

    @abstractmethod
    def formula(self, pairs: Pairs) -> Any:
        """K(x, x′)."""

    @property
    def is_gaussian_mixture(self) -> bool:
        """Whether K is a non-negative mixture of the functions exp(−Σ s_k (x_k − x′_k)²), s ≥ 0."""
        return False

    @property
    def gaussian_rates(self) -> tuple[Fraction, ...]:
        """The rates of `Pairs.squares`, if K is exp(−squares)."""
        return ()

    @property
    def decaying(self) -> bool:
        """Whether K is a non-negative function of the (x_k − x′_k)² that rises with none of them."""
        return self.is_gaussian_mixture

    @property
    def has_root(self) -> bool:
        """Whether K(x, x) = 1, and √K is positive semidefinite too."""
        return False

    @property
    def radial(self) -> bool:
        """Whether K is decaying and depends on ‖x − x′‖ alone."""
        return False

    @property
    def size(self) -> int | None:
        """The number of inputs, for a kernel on a finite set."""
        return None

    def check(self, space: Space) -> None:  # noqa: B027
        """Raise InputError unless this is a kernel on `space`."""

    def why_unbounded(self, space: Space) -> str | None:
        """Why κ has no value on `space`, if it has none."""
        return None

    def kappa_squared(self, space: Space) -> Fraction:
        """sup K(x, x). The diagonal of a kernel on ℝᵈ depends on ‖x‖ alone, and does not fall with it."""
        if reason := self.why_unbounded(space):
            raise ValueError(reason)
        return max(self.diagonal(space.outermost))

    def diagonal(self, points: Points) -> list[Fraction]:
        """At least K(x, x) at each point, so that |g(x)|² is at most this times ‖g‖², and exact if κ has a value."""
        return [Fraction(1)] * len(points)

    def canonical(self, space: Space) -> "Kernel":
        """The same function on `space`, in the one form that all its spellings share. It is never stored.

        The closed forms below are for canonical kernels. A side of the box may be a single point here.
        """
        return self

    def times(self, other: "Kernel", space: Space) -> "Kernel | None":
        """The product of two canonical kernels, if it stays in their family."""
        return None

    def curved_parts(self) -> "list[tuple[Fraction, Kernel]] | None":
        """Weights and kernels, Gaussian mixtures or with a `curvature`, that sum to K(·, x′) less a linear part."""
        return [(Fraction(1), self)] if self.is_gaussian_mixture else None

    def curvature(self, space: Space, feature: int) -> Fraction:
        """Of a curved part that is no Gaussian mixture: at least |∂²K/∂x_k²| on `space`."""
        raise NotImplementedError

    def far_value(self, feature: int) -> arb:
        """Of a decaying kernel: at most its limit as x and x′ move apart along one feature."""
        return arb(0)

    def rescaling_to(self, other: "Kernel", space: Space) -> list[Fraction] | None:
        """If `other` is this Gaussian mixture with each (x_k − x′_k)² times q_k > 0: the q_k."""
        return None

    def agrees_with(self, other: "Kernel", points: Points) -> bool:
        """Whether the two are known to be equal at every pair of these points."""
        return self == other

    def distance_to(self, other: "Kernel", space: Space) -> Interval | None:
        """An enclosure of δ = sup |K − other| on `space` from a closed form. Its lower end may be a mere 0."""
        return None

    def embedding_of(self, other: "Kernel", space: Space) -> Embedding | str:
        """`other` inside this kernel's space, or the reason that η is not known to be finite."""
        return "η is known to be finite only for one kernel, two Gaussians or two tables"
