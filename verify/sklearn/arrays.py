"""From scikit-learn's arrays to a problem's arguments."""

from typing import Any

import numpy as np
from scipy.sparse import issparse


def dense(x: Any) -> np.ndarray:
    return np.asarray(x.toarray() if issparse(x) else x, dtype=np.float64)


def box_around(x: np.ndarray) -> list[tuple[float, float]]:
    """For a kernel that needs one. The box sets κ, and has no bearing on the minimizer."""
    return [(-reach, reach) for reach in (float(largest) or 1.0 for largest in np.abs(x).max(axis=0))]


def signs(y: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """The second class counts as +1, as in scikit-learn's decision functions."""
    return np.where(y == classes[1], 1, -1)
