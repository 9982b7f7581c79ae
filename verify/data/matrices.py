"""The files of a precomputed kernel: its Gram matrix, and test rows."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from verify.data.arrays import is_numpy, read_one_array
from verify.data.delimited import read_delimited
from verify.data.files import read_unpacked
from verify.data.formats import read_table
from verify.data.load import Data, load_points
from verify.data.options import Options
from verify.data.values import number_columns
from verify.model.kernel import read_kernel
from verify.model.kernels.precomputed import Precomputed, of_rows, read_matrix
from verify.model.keys import as_spec
from verify.model.problem import Problem
from verify.model.shift import Matrix
from verify.trusted.errors import InputError, located
from verify.trusted.problem.kernel import Kernel


def load_matrix(path: Path, columns: int | None = None) -> Matrix:
    """From NumPy's formats, or any table. Without `columns` it is square."""
    with located(str(path)):
        if is_numpy(content := read_unpacked(path)):
            return read_matrix(read_one_array(content))
        table = read_table(path, Options(), read_delimited)
        expected = "a column for each training row, and no names of rows"
        return read_matrix(np.array(number_columns(table, columns or len(table.rows), expected), dtype=object).T)


def kernel_for(description: Any, data: Data, folder: Path) -> tuple[Kernel, Data]:
    """The kernel of a suite or a command. For a precomputed one the data's rows become [0], [1], … in order."""
    kernel: Kernel | None = of_rows(description, data.x)
    if kernel is not None and data.scaling is not None:
        raise InputError("the columns are a Gram matrix, which `standardize` would spoil")
    if kernel is None:
        spec = dict(as_spec(description)) if isinstance(description, str | Mapping) else {}
        if spec.get("name") == Precomputed.name and "file" in spec and "matrix" not in spec:
            description = {"matrix": load_matrix(folder / str(spec.pop("file"))), **spec}
        kernel = read_kernel(description)
    if not isinstance(kernel, Precomputed):
        return kernel, data
    if len(data.y) != kernel.size:
        raise InputError(f"the matrix has {kernel.size:,} rows, but the data have {len(data.y):,}")
    if data.x != kernel.inputs and set(data.x) <= set(kernel.inputs):
        raise InputError("x looks like numbers of rows, but row i of the data goes with row i of the matrix; sort them")
    return kernel, replace(data, x=kernel.inputs)


def points_for(problem: Problem, path: Path, data: Data) -> Data:
    """The further points of a command, in the form of its data or of its matrix file."""
    size = problem.space.size if problem.space.test_rows else None
    if size not in (None, len(data.x[0])):
        return Data(problem.read_inputs(load_matrix(path, size), str(path)), (), None, path.name)
    points = load_points(path, data)
    return replace(points, x=problem.read_inputs(points.x, str(path)))
