"""A kernel given as a Gram matrix in floats: its symmetric part, plus a shift that is proved to make it definite.

The inputs are [0], [1], …, as for a table. A test row k, the kernel's values between a new input and those, is an input
too. It is the function in the span that has these values, so its K(x, x) is kᵀK⁻¹k ≤ ‖k‖²/(least eigenvalue of K).
"""

import base64
import hashlib
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property, lru_cache
from math import isqrt
from typing import Any, NamedTuple

import numpy as np

from verify.model.frames import column_names
from verify.model.kernel import NamedKernel
from verify.model.keys import Spec, as_spec, check_keys, is_list, items, numbers, read_number
from verify.model.measure import read_points
from verify.model.shift import ROUNDING, Matrix, proved_shift
from verify.trusted import limits
from verify.trusted.errors import InputError
from verify.trusted.numbers.exact import exact_text
from verify.trusted.numbers.interval import Interval
from verify.trusted.problem.kernel import Kernel, Pairs
from verify.trusted.problem.points import Points, Space

_LARGEST = 1e150


class Source(NamedTuple):
    """A user's callable, which gives the matrix between two sets of rows, and the training rows."""

    function: Callable[[Any, Any], Any]
    rows: Any

    def matrix_at(self, rows: Any) -> Matrix:
        rows = _as_features(rows)
        ours, theirs = column_names(self.rows), column_names(rows)
        if ours and theirs and ours != theirs:
            raise InputError("the columns are not those of the training rows in their order, as the callable needs")
        matrix, shape = read_matrix(self.function(rows, self.rows)), (row_count(rows), row_count(self.rows))
        if matrix.shape != shape:
            raise InputError(f"the callable must give a matrix of the shape {shape}, not {matrix.shape}")
        return matrix


@dataclass(frozen=True)
class Precomputed(NamedKernel):
    name = "precomputed"
    takes_test_rows = True
    digest: str
    shift: Fraction
    matrix: Matrix = field(compare=False, repr=False)
    least_eigenvalue: Fraction = field(compare=False, repr=False)  # from below, and with the shift
    source: Source | None = field(compare=False, repr=False)
    stated: bool = field(compare=False, repr=False)  # whether the shift was asked for

    @classmethod
    def of(cls, matrix: Any, shift: Fraction | None = None, source: Source | None = None) -> "Precomputed":
        """The one way to make it, since this proves the shift."""
        matrix = _symmetrised(read_matrix(matrix))
        matrix.flags.writeable = False
        proved, least = proved_shift(matrix, shift)
        return cls(hashlib.sha256(matrix.tobytes()).hexdigest(), proved, matrix, least, source, shift is not None)

    @classmethod
    def read(cls, spec: Spec) -> "Precomputed":
        if "file" in spec:
            raise InputError("file: only a suite or a command reads one; here give the matrix itself")
        check_keys(spec, (), ("matrix", "float64", "shift"))
        if ("matrix" in spec) == ("float64" in spec):
            raise InputError("a precomputed kernel needs one `matrix`")
        shift = read_number(spec["shift"], "shift") if "shift" in spec else None
        if shift is not None and not 0 <= shift <= _LARGEST:
            raise InputError(f"shift: it must lie between 0 and {_LARGEST}")
        return cls.of(spec["matrix"], shift) if "matrix" in spec else _stored(str(spec["float64"]), shift)

    def spec(self) -> dict[str, Any]:
        return {"name": self.name, "shift": exact_text(self.shift), "float64": self._packed}

    @cached_property
    def _packed(self) -> str:
        return base64.b64encode(self.matrix[np.tri(self.size, dtype=bool)].astype("<f8").tobytes()).decode()

    def brief(self) -> dict[str, Any]:
        return {"name": self.name, "size": self.size, "shift": exact_text(self.shift), "sha256": self.digest[:12]}

    @property
    def caveats(self) -> tuple[str, ...]:
        return (
            f"The kernel is the symmetrised float64 matrix with a shift of {exact_text(self.shift)} on its diagonal, "
            f"which is proved positive definite. Its inputs are the numbers of its {self.size:,} rows, not features.",
        )

    def formula(self, pairs: Pairs) -> Any:
        return pairs.float_entry(self.matrix, self.shift)

    @property
    def size(self) -> int:
        return len(self.matrix)

    def diagonal(self, points: Points) -> list[Fraction]:
        unit = points.denominator
        return [
            sum(k * k for k in row) / (self.least_eigenvalue * unit * unit)
            if row[1:]
            else Fraction(self.matrix[row[0] // unit, row[0] // unit]) + self.shift
            for row in points.scaled(unit)
        ]

    def distance_to(self, other: Kernel, space: Space) -> Interval | None:
        """Exactly. Rounding is monotone, so the largest difference is among those that are largest in floats."""
        if not isinstance(other, Precomputed):
            return None
        gaps = abs(self.matrix - other.matrix)
        np.fill_diagonal(gaps, 0)
        largest = (gaps == gaps.max()) & (gaps > 0)
        pairs = set(zip(self.matrix[largest].tolist(), other.matrix[largest].tolist(), strict=True))
        diagonals = zip(self.diagonal(self.inputs), other.diagonal(self.inputs), strict=True)
        return Interval.point(max(abs(Fraction(a) - Fraction(b)) for a, b in (*pairs, *diagonals)))

    @property
    def inputs(self) -> Points:
        return Points((Fraction(i),) for i in range(self.size))

    def test_rows(self, given: Any) -> Points:
        """From the callable's features if there is one, and else from a matrix with a column for each input."""
        # Text stays exact, so that a stored test row comes back as it was.
        rows = read_points(self.source.matrix_at(given) if self.source else given, "rows")
        if len(rows[0]) != self.size:
            raise InputError(
                f"a test row holds the kernel's values at all {self.size:,} training rows, not {len(rows[0]):,}"
            )
        return rows


def of_rows(description: Any, x: Any) -> Precomputed | None:
    """The kernel of a callable on the rows `x`, or of "precomputed" with no matrix, for which `x` is the matrix."""
    if callable(description):
        source = Source(description, _as_features(x))
        _check_size(row_count(source.rows))
        return Precomputed.of(source.matrix_at(source.rows), source=source)
    spec = as_spec(description) if isinstance(description, str | Mapping) else {}
    if spec.get("name") != Precomputed.name or spec.keys() & {"matrix", "float64", "file"}:
        return None
    return Precomputed.read({**spec, "matrix": x})


def read_matrix(given: Any) -> Matrix:
    """Each entry as the nearest float64."""
    given = given.toarray() if hasattr(given, "toarray") else given
    matrix = np.asarray(given) if hasattr(given, "shape") else None
    if matrix is None or matrix.dtype.kind not in "iuf":
        rows = [numbers(row, f"matrix[{i}]") for i, row in enumerate(items(given, "matrix"))]
        if len(set(map(len, rows))) > 1:
            raise InputError("the rows of the matrix differ in length")
        matrix = np.array([[float(entry) if abs(entry) <= _LARGEST else np.inf for entry in row] for row in rows])
    if matrix.ndim != 2 or not matrix.size or np.ma.is_masked(given):
        raise InputError(f"expected a whole matrix of rows and columns, not an array of the shape {matrix.shape}")
    matrix = matrix.astype(np.float64)
    for i, j in np.argwhere(~(abs(matrix) <= _LARGEST))[:1]:
        raise InputError(f"matrix[{i}][{j}]: it is not a finite number within ±{_LARGEST}")
    return matrix


def _check_size(size: int) -> None:
    if not 2 <= size <= limits.MATRIX_SIZE:
        raise InputError(f"a precomputed kernel takes from 2 rows to the limit of {limits.MATRIX_SIZE:,}, not {size:,}")


def _symmetrised(matrix: Matrix) -> Matrix:
    rows, columns = matrix.shape
    if rows != columns:
        raise InputError(f"a Gram matrix is square, but this one has {rows:,} rows and {columns:,} columns")
    _check_size(rows)
    if not matrix.any():
        raise InputError("the matrix is zero, and the theory assumes κ > 0")
    for i, j in np.argwhere(abs(matrix - matrix.T) > 16 * ROUNDING * abs(matrix).max())[:1]:
        raise InputError(f"the matrix is not symmetric: [{i}][{j}] is {matrix[i, j]}, and [{j}][{i}] is {matrix[j, i]}")
    # Adding 0 turns −0 into 0, so that equal matrices have equal bytes.
    return (matrix + matrix.T) / 2 + 0.0


@lru_cache(maxsize=2)
def _stored(packed: str, shift: Fraction | None) -> Precomputed:
    """From the lower triangle, row by row, as little-endian float64 in base64."""
    try:
        entries = np.frombuffer(base64.b64decode(packed, validate=True), "<f8")
        size = isqrt(2 * len(entries))
        matrix, lower = np.zeros((size, size)), np.tri(size, dtype=bool)
        matrix[lower] = matrix.T[lower] = entries
    except ValueError:
        raise InputError("float64: this is not the triangle of a matrix in base64") from None
    return Precomputed.of(matrix, shift)


def _as_features(rows: Any) -> Any:
    """Lists of numbers become an array of rows. Anything else, such as texts or graphs, is the callable's business."""
    if hasattr(rows, "shape") or not is_list(rows):
        return rows
    listed = items(rows, "x")
    with suppress(ValueError, TypeError, OverflowError):
        if np.asarray(listed).dtype.kind not in "US":
            array = np.array(listed, dtype=np.float64)
            return array[:, None] if array.ndim == 1 else array
    return listed


def row_count(rows: Any) -> int:
    return rows.shape[0] if getattr(rows, "shape", ()) else len(items(rows, "x"))
