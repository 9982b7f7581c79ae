"""Products with a Gram matrix, in plain Arb."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction

from flint import arb, arb_mat

from verify.trusted.problem.kernel import Kernel
from verify.trusted.problem.pairs import matrix_between
from verify.trusted.problem.points import Points
from verify.trusted.sealed import Sealed, require

BLOCK = 64


class Gram(Sealed, ABC):
    """The matrix K(x_i, x_j) of a kernel on some points. It carries both, so it can be cached and handed back."""

    kernel: Kernel
    points: Points

    def __init__(self, kernel: Kernel, points: Points) -> None:
        self._seal(kernel=kernel, points=points)

    def fitting(self, vector: Sequence[arb]) -> Sequence[arb]:
        if len(vector) != len(self.points):
            raise ValueError("the vector does not fit the Gram matrix")
        return vector

    @abstractmethod
    def enclose(self, vector: Sequence[arb]) -> list[arb]:
        """Balls that hold K·v for every v in the balls of `vector`."""

    def enclose_roughly(self, vector: Sequence[arb], tolerance: Fraction | None = None) -> list[arb] | None:
        """Wider balls than those of `enclose`. None if they would be no cheaper, or have radii past `tolerance`."""
        return None

    def enclose_at(self, vector: Sequence[arb], rows: Sequence[int]) -> list[arb]:
        whole = self.enclose(vector)
        return [whole[row] for row in rows]

    def deferred(self, vector: Sequence[arb]) -> Callable[[], list[arb]]:
        """`enclose`, for whenever it is needed. It keeps no matrix alive."""
        return self.enclose(vector).copy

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
    """Holds the blocks on and below the diagonal, at the precision in force when it was made."""

    _strips: list[tuple[slice, Points]]
    _blocks: dict[tuple[int, int], arb_mat]

    def __init__(self, kernel: Kernel, points: Points) -> None:
        strips = list(blocks_of(points))
        blocks = {
            (i, j): matrix_between(kernel, left, right)
            for i, (_, left) in enumerate(strips)
            for j, (_, right) in enumerate(strips[: i + 1])
        }
        self._seal(kernel=kernel, points=points, _strips=strips, _blocks=blocks)

    def blocks(self) -> Iterator[tuple[slice, slice, list[arb]]]:
        """The rows, the columns and a copy of the entries of each."""
        return ((self._strips[i][0], self._strips[j][0], block.entries()) for (i, j), block in self._blocks.items())

    def enclose(self, vector: Sequence[arb]) -> list[arb]:
        columns = [arb_mat(len(part), 1, list(self.fitting(vector)[where])) for where, part in self._strips]
        rows = [column.transpose() for column in columns]
        sums = [arb_mat(len(part), 1) for _, part in self._strips]
        for (i, j), block in self._blocks.items():
            sums[i] += block * columns[j]
            if i != j:
                sums[j] += (rows[i] * block).transpose()
        return [entry for column in sums for entry in column.entries()]


class StreamedArbGram(Gram):
    """Holds nothing, and pays for every entry in every product."""

    def enclose(self, vector: Sequence[arb]) -> list[arb]:
        return expansion_at(self.kernel, self.points, vector, self.points)
