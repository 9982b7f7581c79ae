"""Why an estimator's grade is poor, found by fitting it again. Naming a cause is a hint, and certifies nothing."""

import warnings
from collections.abc import Callable
from copy import deepcopy
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.base import clone

from verify.reference.mistakes import CLEARLY, scalings
from verify.sklearn.arrays import dense
from verify.sklearn.conventions import OURS, SGD, kernel_function
from verify.sklearn.plain import fitted_values
from verify.sklearn.translation import Fit
from verify.solve.numbers import Floats

_MOST_ITERATIONS = 10**6
_NEARER = 10
_LONGER = 100  # times the iterations of the fit, since some solvers never reach a tight tolerance


def mistake_of_the_fit(fit: Fit, values: Floats, truth: Floats, general: Callable[[], str | None]) -> str | None:
    """`general` names the mistakes that the values alone show."""
    estimator, x, own = fit.estimator, fit.X, abs(values - truth).max()
    if isinstance(estimator, OURS):
        return general()
    again = _refitted(fit, x)
    if not abs(again - values).max() * CLEARLY < own and kernel_function(estimator) is None:
        for name, scale in scalings(dense(x)):
            scaled = _like(x, scale(dense(x)))
            theirs = fitted_values(replace(fit, X=scaled))
            if abs(_refitted(fit, scaled) - theirs).max() * CLEARLY < min(
                own, abs(theirs - values).max(), np.ptp(theirs)
            ):
                return f"features scaled differently (it was fitted on features {name}; give those, or the pipeline)"
    if abs(again - truth).max() * CLEARLY < own:
        other = "it was fitted on other rows, weights or parameters, or on features scaled differently"
        return general() or f"{other}: a new fit on these is far nearer"
    return _stopped_early(fit, truth, own) or general()


def _stopped_early(fit: Fit, truth: Floats, own: float) -> str | None:
    estimator = fit.estimator
    limit, used = getattr(estimator, "max_iter", None), getattr(estimator, "n_iter_", None)
    if used is None:
        return None
    if limit is not None and 0 < limit <= np.max(used):
        return f"the solver stopped early, at its limit of max_iter={limit}"
    if isinstance(estimator, SGD):
        return f"the solver stopped early, after {used} epochs; stochastic steps converge slowly"
    tighter, longer = max(estimator.tol * 1e-6, 1e-13), _LONGER * max(int(np.max(used)), 10)
    nearer = abs(_refitted(fit, fit.X, tol=tighter, max_iter=longer) - truth).max()
    if nearer * _NEARER < own:
        return f"the solver stopped early, at tol={estimator.tol:g}; with tol={tighter:g} it is off by {nearer:.1g}"
    return None


def _refitted(fit: Fit, x: Any, **changes: Any) -> Floats:
    """NaN if that fit fails."""
    fresh = clone(fit.estimator)
    # LIBSVM has no limit of its own, and may never finish on features that are not scaled.
    endless = {"max_iter": _MOST_ITERATIONS} if getattr(fresh, "max_iter", None) == -1 else {}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            fresh.set_params(**endless | changes).fit(deepcopy(x), fit.y, sample_weight=fit.sample_weight)
        except ValueError:
            return np.full(len(fit.rows), np.nan)
        return fitted_values(replace(fit, estimator=fresh, X=x))


def _like(x: Any, array: Floats) -> Any:
    """An estimator that was fitted on a DataFrame asks for the names of its columns."""
    return type(x)(array, columns=x.columns) if hasattr(x, "iloc") else array
