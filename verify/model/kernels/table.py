"""A kernel given as a matrix, on the inputs [0], [1], …"""

from dataclasses import dataclass
from fractions import Fraction
from typing import Annotated, Any

from flint import fmpq_mat

from verify.model.kernel import NamedKernel
from verify.model.keys import items, numbers
from verify.trusted import limits
from verify.trusted.errors import InputError
from verify.trusted.numbers.balls import rational
from verify.trusted.numbers.exact import exact
from verify.trusted.numbers.interval import Interval
from verify.trusted.problem.kernel import Embedding, Kernel, Pairs
from verify.trusted.problem.points import Points, Space


def _read_matrix(matrix: Any, key: str) -> tuple[tuple[Fraction, ...], ...]:
    if len(rows := items(matrix, key)) > limits.TABLE_SIZE:
        raise InputError(f"{key}: {len(rows):,} rows are past the limit of {limits.TABLE_SIZE}")
    return tuple(numbers(row, f"{key}[{i}]") for i, row in enumerate(rows))


@dataclass(frozen=True)
class Table(NamedKernel):
    name = "table"
    matrix: Annotated[tuple[tuple[Fraction, ...], ...], _read_matrix]

    def __post_init__(self) -> None:
        size = len(self.matrix)
        for i, row in enumerate(self.matrix):
            if len(row) != size:
                raise InputError(f"matrix: it is not square: row {i} has {len(row)} entries, not {size}")
            for j in range(i):
                if row[j] != self.matrix[j][i]:
                    raise InputError(f"matrix: it is not symmetric: the entries [{i}][{j}] and [{j}][{i}] differ")
        # The eigenvalues are real, so none is negative just when det(x·I + K) has no negative coefficient.
        if any(coefficient < 0 for coefficient in (-self.exact_matrix()).charpoly().coeffs()):
            raise InputError("matrix: it is not positive semidefinite (in exact arithmetic), so it is no kernel")
        if not any(map(any, self.matrix)):
            raise InputError("matrix: it is zero, and the theory assumes κ > 0")

    def exact_matrix(self) -> fmpq_mat:
        return fmpq_mat([list(map(rational, row)) for row in self.matrix])

    def formula(self, pairs: Pairs) -> Any:
        return pairs.entry(self.matrix)

    @property
    def size(self) -> int:
        return len(self.matrix)

    def diagonal(self, points: Points) -> list[Fraction]:
        return [self.matrix[int(i)][int(i)] for (i,) in points]

    def distance_to(self, other: Kernel, space: Space) -> Interval | None:
        if not isinstance(other, Table):
            return None
        rows = zip(self.matrix, other.matrix, strict=True)
        return Interval.point(max(abs(a - b) for ours, theirs in rows for a, b in zip(ours, theirs, strict=True)))

    def embedding_of(self, other: Kernel, space: Space) -> Embedding | str:
        """Exactly: if K₁Z = K₂, then K₂Z is the Gram matrix in H₁, and the trace of Z bounds K₂ by K₁."""
        if not isinstance(other, Table):
            return super().embedding_of(other, space)
        size = self.size
        rows = [[*map(rational, ours + theirs)] for ours, theirs in zip(self.matrix, other.matrix, strict=True)]
        reduced, rank = fmpq_mat(rows).rref()
        solution = [[0] * size for _ in range(size)]
        for row in reduced.tolist()[:rank]:
            pivot = next(column for column, entry in enumerate(row) if entry != 0)
            if pivot >= size:
                return "η is infinite: a column of the second table is no combination of those of the first"
            solution[pivot] = row[size:]
        product = other.exact_matrix() * fmpq_mat(solution)
        inner = Table(tuple(tuple(map(exact, row)) for row in product.tolist()))
        eta_squared = max(self.matrix[i][i] - 2 * other.matrix[i][i] + inner.matrix[i][i] for i in range(size))
        trace = sum(exact(solution[i][i]) for i in range(size))
        return Embedding(Interval.point(eta_squared).sqrt(), inner, Interval.point(1), Interval.point(trace))
