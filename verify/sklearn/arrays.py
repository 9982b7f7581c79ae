"""From scikit-learn's arrays to a problem's arguments."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.sparse import issparse
from sklearn.utils import _safe_indexing, check_array, column_or_1d

from verify.data.files import check_cells
from verify.trusted.errors import InputError, located, quoted


def dense(x: Any) -> np.ndarray:
    return np.asarray(cells(x), dtype=np.float64)


def cells(x: Any) -> np.ndarray:
    if issparse(x):
        check_cells(x.shape[0] * x.shape[1], "with its zeros, the sparse matrix")
        return x.toarray()
    return np.asarray(x)


def same(first: Any, second: Any) -> bool:
    """Whether two tables are equal but for rounding. Their cells may be text, or missing."""
    a, b = cells(first), cells(second)
    if a.shape != b.shape or a.dtype.kind != "f" or b.dtype.kind not in "fiub":
        return a.shape == b.shape and np.array_equal(a.astype(str), b.astype(str))
    noise = np.finfo(a.dtype).eps ** 0.6 * np.nan_to_num(abs(a)).max(axis=0, initial=0)
    return bool(np.all((abs(a - b) <= noise) | (np.isnan(a) & np.isnan(b))))


def subsets(count: int) -> list[np.ndarray]:
    """Of the rows. A function that looks at all the rows it is given will hardly do the same on each."""
    rows = np.arange(count)
    return [
        rows[: (count + 1) // 2],
        rows[count // 2 :],
        *(rows[start : start + 2] for start in rows[:: 1 + count // 6]),
    ]


def in_order(table: Any, names: Any, key: str) -> Any:
    """A frame's columns in the order of these names. Any other table goes by position."""
    if names is None or not hasattr(table, "columns") or list(table.columns) == list(names):
        return table
    if missing := [name for name in names if name not in list(table.columns)]:
        raise InputError(f"{key}: it has no column {quoted(missing[0])}")
    return _safe_indexing(table, [list(table.columns).index(name) for name in names], axis=1)


def as_input_error(function: Callable[..., Any]) -> Callable[..., Any]:
    """For scikit-learn's own checks of what the user gave."""

    def checked(*arguments: Any, **options: Any) -> Any:
        try:
            return function(*arguments, **options)
        except (IndexError, TypeError, ValueError) as error:
            raise InputError(str(error)) from None

    return checked


def read_labels(y: Any, classes: np.ndarray, key: str = "y") -> np.ndarray:
    """The index of each row's class. Those of a fit have every class."""
    given, index = as_input_error(column_or_1d)(y).tolist(), {label: i for i, label in enumerate(classes.tolist())}
    if not set(given) <= set(index) or (key == "y" and len(set(given)) < len(index)):
        count = "two" if len(classes) == 2 else len(classes)
        raise InputError(f"{key} does not hold the {count} classes on which it was fitted, {quoted(classes)}")
    return np.array([index[label] for label in given])


def read_weights(sample_weight: Any, rows: int) -> np.ndarray:
    with located("sample_weight"):
        given = 1 if sample_weight is None else sample_weight
        weights = as_input_error(check_array)(
            [given] * rows if np.ndim(given) == 0 else given, ensure_2d=False, dtype=float
        )
        if weights.shape != (rows,):
            raise InputError(f"it has {weights.size} values, but X has {rows} rows")
        if weights.min() < 0 or not weights.any():
            raise InputError("none may be negative, and one must be positive")
    return weights
