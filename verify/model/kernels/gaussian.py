"""The Gaussian kernel exp(−Σ (x_k − x′_k)²/width_k²), with one width or one for each feature."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import isqrt, prod
from typing import Any

from flint import arb

from verify.model.kernel import (
    NamedKernel,
    exponential_gap,
    exponential_gap_along,
)
from verify.model.keys import Spec, check_keys, is_list, items, positive
from verify.trusted.errors import InputError
from verify.trusted.numbers.balls import ball
from verify.trusted.numbers.exact import exact_text
from verify.trusted.numbers.interval import Interval
from verify.trusted.problem.kernel import Embedding, Kernel, Pairs, per_feature
from verify.trusted.problem.pairs import ExactPairs
from verify.trusted.problem.points import Points, Space


@dataclass(frozen=True)
class Gaussian(NamedKernel):
    name = "gaussian"
    has_root = is_gaussian_mixture = True
    rates: tuple[Fraction, ...]  # 1/width². In a canonical form it is 0 for a feature that is ignored.

    @classmethod
    def of(cls, rates: Sequence[Fraction]) -> "Gaussian":
        return cls(tuple(rates[:1] if len(set(rates)) == 1 else rates))

    @classmethod
    def read(cls, spec: Spec) -> Kernel:
        if "gamma" in spec:
            raise InputError(
                "`gamma` is the width in the paper but 1/width² in scikit-learn: "
                "write `width` for exp(−r²/width²), or `sklearn_gamma` for exp(−sklearn_gamma·r²)"
            )
        check_keys(spec, (), ("width", "sklearn_gamma"))
        if ("width" in spec) == ("sklearn_gamma" in spec):
            raise InputError("a Gaussian takes either `width` or `sklearn_gamma`")
        key = "width" if "width" in spec else "sklearn_gamma"
        given = [positive(value, key) for value in (items(spec[key], key) if is_list(spec[key]) else [spec[key]])]
        return cls.of([value**-2 if key == "width" else value for value in given])

    def spec(self) -> dict[str, Any]:
        widths = [Fraction(isqrt(rate.denominator), isqrt(rate.numerator)) for rate in self.rates]
        rational = all(width**2 * rate == 1 for width, rate in zip(widths, self.rates, strict=True))
        texts = list(map(exact_text, widths if rational else self.rates))
        return {"name": self.name, "width" if rational else "sklearn_gamma": texts if texts[1:] else texts[0]}

    def formula(self, pairs: Pairs) -> Any:
        return pairs.exp(-pairs.squares(self.rates))

    @property
    def gaussian_rates(self) -> tuple[Fraction, ...]:
        return self.rates

    @property
    def radial(self) -> bool:
        return len(self.rates) == 1

    def check(self, space: Space) -> None:
        if len(self.rates) not in (1, space.dimension):
            raise InputError(f"the Gaussian has {len(self.rates)} widths, but the data have {space.dimension} features")

    def canonical(self, space: Space) -> Kernel:
        rates = per_feature(self.rates, space.dimension)
        if space.box is not None:
            rates = [rate * (low < high) for rate, (low, high) in zip(rates, space.box, strict=True)]
        return Gaussian.of(rates)

    def times(self, other: Kernel, space: Space) -> Kernel | None:
        return Gaussian.of([a + b for a, b in self.beside(other, space)]) if isinstance(other, Gaussian) else None

    def beside(self, other: "Gaussian", space: Space) -> list[tuple[Fraction, Fraction]]:
        """The two rates of each feature."""
        return list(zip(*(per_feature(kernel.rates, space.dimension) for kernel in (self, other)), strict=True))

    def far_value(self, feature: int) -> arb:
        return arb(int(per_feature(self.rates, feature + 1)[feature] == 0))

    def rescaling_to(self, other: Kernel, space: Space) -> list[Fraction] | None:
        if not isinstance(other, Gaussian) or any((a == 0) != (b == 0) for a, b in self.beside(other, space)):
            return None
        return [b / a if a else Fraction(1) for a, b in self.beside(other, space)]

    def agrees_with(self, other: Kernel, points: Points) -> bool:
        if self == other or not isinstance(other, Gaussian):
            return self == other
        excess = [a - b for a, b in self.beside(other, Space(len(points[0])))]
        return all(gap.is_zero() for point in points for gap in ExactPairs(Points([point]), points).squares(excess))

    def distance_to(self, other: Kernel, space: Space) -> Interval | None:
        if not isinstance(other, Gaussian):
            return None
        rates = self.beside(other, space)
        if space.box is None:
            # The ratio of the two exponents is extreme along an axis.
            return exponential_gap(
                min((min(pair) / max(pair) for pair in set(rates) if any(pair)), default=Fraction(1))
            )
        return _lead_on_box(rates, space.box).maximum(_lead_on_box([(b, a) for a, b in rates], space.box))

    def embedding_of(self, other: Kernel, space: Space) -> Embedding | str:
        """In Fourier terms, with s = width²: K₂²/K₁ is again a Gaussian, with s₃ = 2s₂ − s₁ in each feature."""
        if not isinstance(other, Gaussian):
            return super().embedding_of(other, space)
        if self.rescaling_to(other, space) is None:
            return "η is infinite: one kernel ignores a feature that the other uses"
        rates = self.beside(other, space)
        s1, s2 = ([1 / pair[side] for pair in rates if any(pair)] for side in (0, 1))
        s3 = [2 * b - a for a, b in zip(s1, s2, strict=True)]
        if any(s <= 0 for s in s3):
            return "η is infinite: the second width is at most 1/√2 of the first"
        volume1, volume2, volume3 = (Interval.point(prod(s)).sqrt() for s in (s1, s2, s3))
        scale = volume2 * volume2 / (volume1 * volume3)
        one = Interval.point(1)
        eta = (scale.maximum(one) - one).sqrt()
        inner = Gaussian.of([1 / (2 / b - 1 / a) if a else a for a, b in rates])
        least = min((c / b for b, c in zip(s2, s3, strict=True)), default=Fraction(1))
        if least >= 1:
            return Embedding(eta, inner, scale, factor=volume2 / volume1)
        # cᵀK_s c / √(Π s) is log-convex in s (Hölder), and s₃ lies between s₂ and some s₄ > 0.
        power = least * Fraction(9, 10)
        volume4 = Interval.point(prod((c - power * b) / (1 - power) for b, c in zip(s2, s3, strict=True))).sqrt()
        factor = scale * volume3 / (volume2 ** Interval.point(power) * volume4 ** Interval.point(1 - power))
        return Embedding(eta, inner, scale, factor, power)


def _lead_on_box(rates: list[tuple[Fraction, Fraction]], box: Sequence[tuple[Fraction, Fraction]]) -> Interval:
    """max K₁ − K₂. For a given first exponent, the second is largest when the features fill up by their ratio."""
    legs = [(a, b, ball((high - low) ** 2)) for (a, b), (low, high) in zip(rates, box, strict=True) if a < b]
    return exponential_gap_along(sorted(legs, key=lambda leg: leg[0] / leg[1]))


ONE = Gaussian((Fraction(0),))
