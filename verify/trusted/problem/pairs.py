"""A kernel's values as Arb balls. NumPy only holds the balls here; it does no arithmetic of its own."""

from collections.abc import Sequence
from fractions import Fraction
from functools import cache
from operator import methodcaller
from typing import Any

import numpy as np
from flint import arb, arb_mat, fmpz_mat

from verify.trusted.numbers.balls import ball
from verify.trusted.problem.kernel import Kernel, Pairs, per_feature
from verify.trusted.problem.points import Points, common_denominator

_FUNCTIONS: dict[str, Any] = {"abs": abs, "pow": pow, "min": arb.min, "max": arb.max}


@cache
def _on_arrays(name: str, arguments: int) -> np.ufunc:
    return np.frompyfunc(_FUNCTIONS.get(name, methodcaller(name)), arguments, 1)


def on_balls(name: str, *values: Any) -> Any:
    """`Pairs.function` for balls and arrays of them."""
    return _on_arrays(name, len(values))(*values)


class ExactPairs(Pairs):
    """Every pair from `left` and `right`, row by row. Distances are exact integers first, so nothing cancels."""

    def __init__(self, left: Points, right: Points) -> None:
        self.denominator = common_denominator([Fraction(1, left.denominator), Fraction(1, right.denominator)])
        self.left, self.right = left.scaled(self.denominator), right.scaled(self.denominator)

    def number(self, value: Fraction) -> Any:
        return ball(value)

    def function(self, name: str, *values: Any) -> Any:
        return on_balls(name, *values)

    def scaled(self, integers: fmpz_mat, factor: Fraction) -> Any:
        return _array((arb_mat(integers) * ball(factor)).entries())

    def squares(self, rates: Sequence[Fraction]) -> Any:
        unit = max(rates) if len(set(rates)) == 1 and rates[0] else Fraction(1, common_denominator(rates))
        whole = [int(rate / unit) for rate in per_feature(rates, len(self.left[0]))]

        def norm(point: list[int]) -> int:
            return sum(w * x * x for w, x in zip(whole, point, strict=True))

        left = fmpz_mat(
            [[*(-2 * w * x for w, x in zip(whole, point, strict=True)), norm(point), 1] for point in self.left]
        )
        right = fmpz_mat([[*point, 1, norm(point)] for point in self.right])
        return self.scaled(left * right.transpose(), unit / self.denominator**2)

    def manhattan(self, rate: Fraction) -> Any:
        right = np.array(self.right, dtype=object)
        sums = [abs(right - np.array(point, dtype=object)).sum(axis=1).tolist() for point in self.left]
        return self.scaled(fmpz_mat(sums), rate / self.denominator)

    def dot(self) -> Any:
        return self.scaled(fmpz_mat(self.left) * fmpz_mat(self.right).transpose(), Fraction(1, self.denominator**2))

    def entry(self, matrix: Sequence[Sequence[Fraction]]) -> Any:
        return _array([self.number(matrix[i][j]) for (i,) in self.left for (j,) in self.right])

    def float_entry(self, matrix: Any, shift: Fraction) -> Any:
        unit = self.denominator
        if any(point[1:] for point in self.right):
            raise ValueError("the kernel is not known at a pair of test rows")
        columns, rows = [j // unit for (j,) in self.right], []
        for point in self.left:
            if point[1:]:
                rows.append(self.scaled(fmpz_mat([[point[j] for j in columns]]), Fraction(1, unit)))
            else:
                rows.append(self.floats(matrix[point[0] // unit, columns].tolist()))
                rows[-1][np.equal(columns, point[0] // unit)] += self.number(shift)
        return np.concatenate(rows)

    def floats(self, values: list[float]) -> Any:
        return _array(list(map(arb, values)))


def _array(items: list[Any]) -> Any:
    return np.fromiter(items, dtype=object, count=len(items))


def values_between(kernel: Kernel, left: Points, right: Points) -> list[arb]:
    """K(x, x′) for x in `left` and x′ in `right`, row by row."""
    return list(kernel.formula(ExactPairs(left, right)))


def matrix_between(kernel: Kernel, left: Points, right: Points) -> arb_mat:
    return arb_mat(len(left), len(right), values_between(kernel, left, right))
