"""The inputs of a pipeline's last step, as an audit takes them: now, and after rows or labels have changed."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np
from sklearn.utils import _safe_indexing

from verify.model.frames import column_names
from verify.sklearn.arrays import dense
from verify.sklearn.conditioning import keeps_all
from verify.sklearn.conventions import Convention
from verify.sklearn.following import AS_IT_IS, Follower, Inputs, NoClosedForm
from verify.sklearn.steps import fitted_anew, transformed
from verify.trusted.errors import InputError


@dataclass(frozen=True)
class Refit:
    steps: tuple[Any, ...]
    convention: Convention
    X: Any
    y: Any
    weights: np.ndarray
    classes: np.ndarray | None
    X_test: Any
    coefficients: list[str] | None  # in the place of X_test
    is_gamma_given: bool  # by a range

    def __call__(self, kept: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Raises a ValueError where the user's own refit would, or would pose a problem of another kind."""
        rows = np.flatnonzero(kept)
        x, steps = _safe_indexing(self.X, rows), []
        y = _safe_indexing(self.y, rows) if self.classes is None else self.classes[labels[rows]]
        with warnings.catch_warnings(action="ignore"):
            for step in self.steps:
                fresh, x, is_random = fitted_anew(step, x, y)
                if is_random:
                    raise InputError(f"{type(step).__name__} needs a random_state for these rows")
                steps.append(fresh)
            x, at = self.arrays(steps, x)
        self.check_conditioning(x, self.weights[rows])
        if self.is_gamma_given or not self.convention.gamma_from_columns:
            return x, at
        # Its gamma is 1 over the number of features, which may be another now. The audit's kernel has the old one.
        estimator = self.convention.estimator
        factor = (estimator.n_features_in_ / x.shape[1]) ** (1 if estimator.kernel == "laplacian" else 0.5)
        return x * factor, at * factor

    def arrays(self, steps: Sequence[Any], features: Any, at: Any = None) -> tuple[Any, Any]:
        """From what these fitted steps make of the rows, and of the points."""
        convention = self.convention
        if self.coefficients is not None:
            if not set(self.coefficients) <= set(names := feature_names(steps, features)):
                raise InputError("the steps leave out a feature whose coefficient is audited")
            at = convention.sign * np.eye(len(names))[list(map(names.index, self.coefficients))]
        elif at is None:
            at = reduce(transformed, steps, self.X_test)
        if convention.function:
            return features, at
        x, at = dense(features), dense(at)
        if not (np.isfinite(x).all() and np.isfinite(at).all()):
            raise InputError("the steps give a feature that is no finite number")
        if not convention.penalised:
            # Rounding may make such a fit unique, but scikit-learn's solvers then find another than the exact one.
            centred = x - x.mean(0) * bool(convention.free_intercept or convention.constant)
            if (rank := np.linalg.matrix_rank(centred)) < x.shape[1]:
                raise InputError(
                    f"with no penalty, {x.shape[1]} features of rank {rank} leave the fit open; leave out constant and "
                    "redundant ones, as OneHotEncoder(drop='first') does"
                )
        for value in convention.constant:
            x, at = np.c_[x, np.full(len(x), value)], np.c_[at, np.full(len(at), 0 if self.coefficients else value)]
        return x, at

    def check_conditioning(self, x: np.ndarray, weights: np.ndarray) -> None:
        if self.convention.cut and not keeps_all(self.convention.cut, x, weights, self.convention.free_intercept):
            raise InputError(
                "the features differ so much in size that LinearRegression may leave some out; "
                "scale them, or give it tol=0"
            )

    def in_closed_form(self, follower: Follower) -> Inputs | None:
        """None if the steps have to be fitted again for each change."""
        try:
            x, at, columns = follower.through(self.steps, Inputs(self.X, self.X if self.coefficients else self.X_test))
        except NoClosedForm:
            return None
        return Inputs(
            *self.arrays(self.steps, x, at), columns and columns + (AS_IT_IS,) * len(self.convention.constant)
        )


def feature_names(steps: Sequence[Any], features: Any) -> list[str]:
    """x0, x1, … where the steps do not give each feature a name of its own."""
    names, count = None if steps else column_names(features), np.shape(features)[1]
    for step in steps:
        try:
            names = step.get_feature_names_out(None if hasattr(step, "feature_names_in_") else names)
        except AttributeError:
            names = None
    return list(map(str, names)) if names is not None and len(set(names)) == count else [f"x{j}" for j in range(count)]
