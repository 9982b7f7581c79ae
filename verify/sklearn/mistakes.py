"""Why an estimator's grade is poor, found by fitting it again. Naming a cause is a hint, and certifies nothing."""

from collections.abc import Callable
from typing import Any

import numpy as np

from verify.reference.mistakes import CLEARLY, scalings
from verify.sklearn.conventions import OURS, SGD
from verify.sklearn.plain import Fit
from verify.solve.numbers import Floats

_NEARER = 10
_LONGER = 100  # times the iterations of the fit, since some solvers never reach a tight tolerance


def mistake_of_the_fit(fit: Fit, column: int, truth: Floats, general: Callable[[], str | None]) -> str | None:
    """`general` names the mistakes that the values alone show."""
    if isinstance(fit.estimator, OURS):
        return general()
    graded = fit.rows(column), column
    values, again = fit.fitted[graded], fit.values_anew(fit.X)[graded]
    own = abs(values - truth).max()
    if not abs(again - values).max() * CLEARLY < own and fit.convention.function is None:
        for name, scale in scalings(fit.x):
            scaled = _like(fit.X, scale(fit.x))
            theirs = fit.values(scaled)[graded]
            apart = abs(fit.values_anew(scaled)[graded] - theirs).max()
            if apart * CLEARLY < min(own, abs(theirs - values).max(), np.ptp(theirs)):
                return f"features scaled differently (it was fitted on features {name}; give those, or the pipeline)"
    if abs(again - truth).max() * CLEARLY < own:
        other = "it was fitted on other rows, weights or parameters, or on features scaled differently"
        return general() or f"{other}: a new fit on these is far nearer"
    return _stopped_early(fit, column, truth, own) or general()


def _stopped_early(fit: Fit, column: int, truth: Floats, own: float) -> str | None:
    estimator = fit.estimator
    limit, used = getattr(estimator, "max_iter", None), getattr(estimator, "n_iter_", None)
    if used is None:
        return None
    if limit is not None and 0 < limit <= np.max(used):
        return f"the solver stopped early, at its limit of max_iter={limit}"
    if isinstance(estimator, SGD):
        return f"the solver stopped early, after {used} epochs; stochastic steps converge slowly"
    tighter, longer = max(estimator.tol * 1e-6, 1e-13), _LONGER * max(int(np.max(used)), 10)
    nearer = abs(fit.values_anew(fit.X, tol=tighter, max_iter=longer)[fit.rows(column), column] - truth).max()
    if nearer * _NEARER < own:
        return f"the solver stopped early, at tol={estimator.tol:g}; with tol={tighter:g} it is off by {nearer:.1g}"
    return None


def _like(x: Any, array: Floats) -> Any:
    """An estimator that was fitted on a data frame asks for the names of its columns."""
    return type(x)(dict(zip(x.columns, array.T, strict=True))) if hasattr(x, "columns") else array
