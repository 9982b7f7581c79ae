"""The problems of a fitted estimator that wraps no other."""

import warnings
from collections.abc import Iterator
from copy import copy, deepcopy
from fractions import Fraction
from itertools import combinations, starmap
from typing import Any

import numpy as np
from sklearn.base import clone, is_classifier
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.svm import NuSVC, NuSVR
from sklearn.utils import _safe_indexing, check_array, get_tags

from verify.model.frames import column_names
from verify.model.problem import Problem
from verify.sklearn.arrays import as_input_error, dense, read_labels, read_weights
from verify.sklearn.conventions import LIBSVM, Convention, weighting
from verify.trusted.errors import InputError, quoted
from verify.trusted.neighbourhoods.model import Output
from verify.trusted.numbers.exact import exact

_MOST_ITERATIONS = 10**6


def sides_of(count: int, by_pairs: bool) -> list[tuple[int, ...]]:
    """For each problem of a classifier, the label of each class: +1, −1, or 0 if it takes no part."""
    if by_pairs or count == 2:
        pairs = combinations(range(count), 2)
        return [tuple((c == later) - (c == earlier) for c in range(count)) for earlier, later in pairs]
    return [tuple(1 if c == alone else -1 for c in range(count)) for alone in range(count)]


class Fit:
    """An estimator with the arguments of its `fit`. It solves a problem for each column of its values."""

    def __init__(self, estimator: Any, X: Any, y: Any, sample_weight: Any) -> None:
        self.convention = convention = Convention(estimator)
        self.estimator, self.X, self.y, self.sample_weight = convention.estimator, X, y, sample_weight
        self.classes = estimator.classes_ if is_classifier(estimator) else None
        # The estimator itself refuses other features than those of its fit.
        self.fitted = self.values(X)
        # The rows as numbers, or the kernel's values between them.
        self.x = dense(X if convention.function is None else as_input_error(convention.function)(X, X))
        self.weights = read_weights(sample_weight, len(self.x))
        if (rows := getattr(estimator, "shape_fit_", getattr(estimator, "X_fit_", self.x).shape)[0]) != len(self.x):
            raise InputError(f"X has {len(self.x)} rows, but it was fitted on {rows}")
        if (count := as_input_error(len)(y)) != len(self.x):
            raise InputError(f"y has {count} values, but X has {len(self.x)} rows")
        if self.classes is None:
            targets = as_input_error(check_array)(y, ensure_2d=False, dtype=np.float64, input_name="y")
            self.labels, columns = np.zeros(len(targets), int), targets.reshape(len(targets), -1).T
            if len(columns) != self.fitted.shape[1]:
                raise InputError(f"y has {len(columns)} columns, but it was fitted on {self.fitted.shape[1]}")
            self.outputs = [Output(convention.c(k, self.weights), y=y) for k, y in enumerate(columns)]
        else:
            self.labels = read_labels(y, self.classes)
            self.outputs = list(starmap(self._output, enumerate(sides_of(len(self.classes), convention.by_pairs))))

    def _output(self, column: int, signs: tuple[int, ...]) -> Output:
        factors, balance = weighting(self.estimator, signs)
        for c in np.flatnonzero(signs) if self.convention.free_intercept or balance else ():
            if not (factors[c] and self.weights[self.labels == c].any()):
                raise InputError(f"the class {quoted(self.estimator.classes_[c])} has no row of positive weight")
        C = self.convention.c(column, self.weights[np.array(signs)[self.labels] != 0])
        return Output(C, y_by_class=signs, factors=factors, balance=balance)

    def values(self, X: Any, estimator: Any = None) -> np.ndarray:
        """Its own, or those of another fit of it. Of a pair of classes, the later counts as +1."""
        estimator = self.estimator if estimator is None else estimator
        if self.convention.by_pairs:
            return -as_input_error(copy(estimator).set_params(decision_function_shape="ovo").decision_function)(X)
        values = as_input_error(estimator.predict if self.classes is None else estimator.decision_function)(X)
        return np.reshape(values, (len(values), -1))

    def attribute(self, name: str, column: int) -> np.ndarray:
        """`coef_` or `intercept_`, in the sign of `values`."""
        return self.convention.sign * dense(getattr(self.estimator, name)).reshape(len(self.outputs), -1)[column]

    def values_anew(self, X: Any, order: np.ndarray | None = None, **changes: Any) -> np.ndarray:
        """At X, of a new fit on X that takes the rows in this order. NaN if that fit fails."""
        fresh, rows, y, weights = clone(self.estimator), deepcopy(X), self.y, self.sample_weight
        if order is not None:
            X = _safe_indexing(X, order, axis=1) if get_tags(fresh).input_tags.pairwise else X
            rows, y = _safe_indexing(X, order), _safe_indexing(y, order)
            weights = None if weights is None else self.weights[order]
        # LIBSVM has no limit of its own, and may never finish on features that are not scaled.
        if getattr(fresh, "max_iter", None) == -1:
            fresh.set_params(max_iter=max(_MOST_ITERATIONS, 2 * np.max(self.estimator.n_iter_)))
        with warnings.catch_warnings(action="ignore"):
            try:
                return self.values(X, fresh.set_params(**changes).fit(rows, y, sample_weight=weights))
            except ValueError:
                return np.full(self.fitted.shape, np.nan)

    def rows(self, column: int) -> np.ndarray:
        signs = self.outputs[column].y_by_class
        return np.arange(len(self.x)) if signs is None else np.flatnonzero(np.array(signs)[self.labels])

    def problem(self, column: int) -> Problem:
        """It has a `C` if a fit on fewer rows would keep that, and else only its λ."""
        convention, output, rows = self.convention, self.outputs[column], self.rows(column)
        if not convention.penalised:
            raise InputError("it has no penalty, and the theory needs λ > 0")
        factors, loss = self._factors(output), convention.loss
        weights = [exact(self.weights[i]) * factors[self.labels[i]] for i in rows]
        y = np.array(output.y_by_class)[self.labels[rows]] if output.y is None else output.y
        x = self.x[np.ix_(rows, rows)] if convention.function else self.x[rows]
        if isinstance(self.estimator, NuSVR):
            # The fit minimizes νε plus the mean loss over ε too, so a share ν of the weight lies beyond ε.
            residuals = abs(y - self.fitted[:, 0])
            epsilon = -np.quantile(-residuals, self.estimator.nu, weights=self.weights, method="inverted_cdf")
            loss = {"name": "epsilon-insensitive", "epsilon": epsilon}
        lam, C = (1 / (2 * output.C * sum(weights)), None) if convention.mean_over else (None, output.C)
        kernel, intercept = convention.kernel(), convention.free_intercept
        problem = Problem(x, y, weights=weights, loss=loss, kernel=kernel, intercept=intercept, lam=lam, C=C)
        return problem if convention.function else problem.with_columns(column_names(self.X))

    def _factors(self, output: Output) -> list[Fraction]:
        """Of each class's weights, once they are balanced."""
        factors = list(output.factors)
        if balance := output.balance:
            totals = np.bincount(self.labels, self.weights if balance.by_weight else None)
            for pool in balance.pools:
                for c in set(pool) & set(balance.classes):
                    factors[c] *= exact(totals.sum()) / (len(balance.pools) * exact(totals[list(pool)].sum()))
        return factors

    def notes(self) -> Iterator[str]:
        estimator = self.estimator
        for scaling in self.convention.constant:
            yield f"liblinear penalises its intercept, which is taken as a further feature of value {scaling:g}"
        if isinstance(estimator, NuSVC | NuSVR):
            read = "C" if isinstance(estimator, NuSVC) else "ε"
            yield f"ν itself is not graded: this is the equivalent C-problem, with the {read} that the fit implies"
        if isinstance(estimator, NuSVC) and estimator.class_weight is not None:
            yield "class_weight has no effect on the fit of a NuSVC, so it has none here"

    def obstacles(self) -> Iterator[str]:
        """Why it cannot be audited."""
        estimator, convention = self.estimator, self.convention
        if isinstance(estimator, NuSVC | NuSVR):
            yield "the ν forms cannot be audited: the C-problem that is equivalent to ν changes with the rows"
        if not (convention.penalised or isinstance(estimator, LinearRegression | Ridge | LogisticRegression)):
            yield "with no penalty, only least squares and logistic regression can be audited"
        if isinstance(estimator, LIBSVM) and convention.function and not self.weights.all():
            yield "with this kernel and a weight of 0, scikit-learn mixes up the rows; leave those rows out of the fit"
        if hasattr(estimator, "cv"):
            value = float(convention.strengths[0])
            name, plain = convention.parameter, type(estimator).__name__.removesuffix("CV")
            yield (
                f"on other rows its cross-validation would choose anew; audit {plain}({name}={value!r}), "
                f"with {name}=(low, high) for the values that it might choose"
            )
