"""Products with a Gram matrix, in plain Arb."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from operator import add

from flint import arb, arb_mat

from verify.trusted.problem.kernel import Kernel
from verify.trusted.problem.pairs import matrix_between
from verify.trusted.problem.points import Points
from verify.trusted.sealed import Sealed, require

BLOCK = 64


class Gram(Sealed):
    """The matrix K(x_i, x_j) of a kernel on some points. It carries both, so it can be cached and handed back.

    This one holds no entry, and pays for each in every product.
    """

    kernel: Kernel
    points: Points

    def __init__(self, kernel: Kernel, points: Points) -> None:
        self._seal(kernel=kernel, points=points)

    def fitting(self, vector: Sequence[arb]) -> Sequence[arb]:
        if len(vector) != len(self.points):
            raise ValueError("the vector does not fit the Gram matrix")
        return vector

    def enclose(self, vector: Sequence[arb]) -> list[arb]:
        """Balls that hold K·v for every v in the balls of `vector`."""
        return expansion_at(self.kernel, self.points, self.fitting(vector), self.points)

    def enclose_roughly(self, vector: Sequence[arb], tolerance: Fraction | None = None) -> list[arb] | None:
        """Wider balls than those of `enclose`. None if they would be no cheaper, or have radii past `tolerance`."""
        return None

    def enclose_at(self, vector: Sequence[arb], rows: Sequence[int]) -> list[arb]:
        whole = self.enclose(vector)
        return [whole[row] for row in rows]

    @staticmethod
    def expansion_at(kernel: Kernel, centres: Points, coefficients: Sequence[arb], points: Points) -> list[arb]:
        """Values at other points, in the same arithmetic. Static, so that it keeps no matrix alive."""
        return expansion_at(kernel, centres, coefficients, points)


def gram_of(kernel: Kernel, points: Points, offered: Gram) -> Gram:
    require(Gram, offered)
    if offered.kernel != kernel or offered.points != points:
        raise ValueError("the Gram matrix belongs to another problem")
    return offered


def blocks_of(points: Points) -> Iterator[tuple[slice, Points]]:
    for start in range(0, len(points), BLOCK):
        yield slice(start, start + BLOCK), Points(points[start : start + BLOCK])


def expansion_at(kernel: Kernel, centres: Points, coefficients: Sequence[arb], points: Points) -> list[arb]:
    """Σ coefficients[i]·K(x, centres[i]) at each x of `points`."""
    column = arb_mat(len(centres), 1, list(coefficients))
    return [
        value for _, part in blocks_of(points) for value in (matrix_between(kernel, part, centres) * column).entries()
    ]


class ArbGram(Gram):
    """Holds strips of rows as far as the diagonal block, at the precision in force when it was made."""

    _strips: tuple[tuple[slice, arb_mat], ...]

    def __init__(self, kernel: Kernel, points: Points) -> None:
        strips = [(rows, matrix_between(kernel, part, Points(points[: rows.stop]))) for rows, part in blocks_of(points)]
        self._seal(kernel=kernel, points=points, _strips=strips)

    def strips(self) -> Iterator[tuple[slice, list[arb]]]:
        """The rows and a copy of the entries of each."""
        return ((rows, strip.entries()) for rows, strip in self._strips)

    def enclose(self, vector: Sequence[arb]) -> list[arb]:
        vector, sums = list(self.fitting(vector)), list[arb]()
        for rows, strip in self._strips:
            # Left of its diagonal block, a strip stands for its transpose too.
            mirrored = (arb_mat([vector[rows]]) * strip).entries()[: rows.start]
            own = (strip * arb_mat(strip.ncols(), 1, vector[: rows.stop])).entries()
            sums = [*map(add, sums, mirrored), *own]
        return sums
