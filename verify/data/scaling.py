"""Standardizing features so that they stay short exact decimals."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Context, Decimal
from fractions import Fraction

from verify.trusted.problem.points import Points, common_denominator

DIGITS = 6


@dataclass(frozen=True)
class Scaling:
    """x ↦ (x − centre)·factor for each feature."""

    centres: tuple[Fraction, ...]
    factors: tuple[Fraction, ...]

    @staticmethod
    def of(points: Points) -> "Scaling":
        centres, factors = zip(*map(_centre_and_factor, zip(*points, strict=True)), strict=True)
        return Scaling(centres, factors)

    def __call__(self, points: Points) -> Points:
        return Points(zip(*map(_scaled, zip(*points, strict=True), self.centres, self.factors), strict=True))


def _scaled(column: Sequence[Fraction], centre: Fraction, factor: Fraction) -> list[Fraction]:
    """In whole numbers, so that each cell is reduced once."""
    (a, b), (p, q) = centre.as_integer_ratio(), factor.as_integer_ratio()
    return [Fraction((n * b - a * d) * p, d * b * q) for n, d in map(Fraction.as_integer_ratio, column)]


def _centre_and_factor(column: Sequence[Fraction]) -> tuple[Fraction, Fraction]:
    denominator, count = common_denominator(column), len(column)
    whole = [x.numerator * (denominator // x.denominator) for x in column]
    mean = Fraction(sum(whole), count * denominator)
    variance = Fraction(sum(x * x for x in whole), count * denominator**2) - mean**2
    if variance == 0:
        return mean, Fraction(1)
    wide = Context(prec=30)
    deviation = wide.sqrt(wide.divide(Decimal(variance.numerator), Decimal(variance.denominator)))
    factor = Context(prec=DIGITS).divide(Decimal(1), deviation)
    return round(mean, DIGITS - 1 - deviation.adjusted()), Fraction(factor)
