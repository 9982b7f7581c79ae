"""From scikit-learn's arrays to a problem's arguments."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np
from scipy.sparse import issparse
from sklearn.utils import column_or_1d

from verify.model.keys import numbers
from verify.trusted.errors import InputError, quoted


def dense(x: Any) -> np.ndarray:
    return np.asarray(x.toarray() if issparse(x) else x, dtype=np.float64)


def same(first: Any, second: Any) -> bool:
    """Whether two tables are equal but for rounding. Their cells may be text, or missing."""
    a, b = (np.asarray(x.toarray() if issparse(x) else x) for x in (first, second))
    if a.shape != b.shape or "O" in (a.dtype.kind, b.dtype.kind) or a.dtype.kind != "f":
        return a.shape == b.shape and np.array_equal(a.astype(str), b.astype(str))
    noise = np.finfo(a.dtype).eps ** 0.6 * np.nan_to_num(abs(a)).max(initial=0)
    return np.allclose(a, b, rtol=0, atol=noise, equal_nan=True)


def as_input_error(function: Callable[..., Any]) -> Callable[..., Any]:
    """For scikit-learn's own checks of what the user gave."""

    def checked(*arguments: Any, **options: Any) -> Any:
        try:
            return function(*arguments, **options)
        except (IndexError, TypeError, ValueError) as error:
            raise InputError(str(error)) from None

    return checked


def read_labels(y: Any, classes: np.ndarray) -> np.ndarray:
    """The index of each row's class."""
    given, index = as_input_error(column_or_1d)(y).tolist(), {label: i for i, label in enumerate(classes.tolist())}
    if set(given) != set(index):
        count = "two" if len(classes) == 2 else len(classes)
        raise InputError(f"y does not hold the {count} classes on which it was fitted, {quoted(classes)}")
    return np.array([index[label] for label in given])


def read_weights(sample_weight: Any, rows: int) -> list[Fraction]:
    given = 1 if sample_weight is None else sample_weight
    try:
        floats = np.asarray([given] * rows if np.ndim(given) == 0 else given, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"sample_weight: {error}") from None
    weights = list(numbers(floats, "sample_weight"))
    if len(weights) != rows:
        raise InputError(f"sample_weight: it has {len(weights)} values, but X has {rows} rows")
    if min(weights) < 0 or not any(weights):
        raise InputError("sample_weight: none may be negative, and one must be positive")
    return weights
