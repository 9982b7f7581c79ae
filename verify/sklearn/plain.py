"""The problems of a fitted estimator that wraps no other."""

from copy import copy
from fractions import Fraction
from functools import partial
from itertools import combinations, compress
from typing import Any

import numpy as np
from sklearn.base import is_classifier
from sklearn.svm import SVC, NuSVC, NuSVR
from sklearn.utils import check_array

from verify.model.problem import Problem
from verify.sklearn import conventions
from verify.sklearn.arrays import as_input_error, dense, read_labels, read_weights
from verify.sklearn.conventions import LIBSVM, OURS, SGD, fits_intercept, is_liblinear
from verify.sklearn.nu import equivalent_epsilon, equivalent_lambda
from verify.sklearn.translation import Fit, Part, Rule, Translation
from verify.trusted.errors import InputError, quoted


def translate_plain(estimator: Any, X: Any, y: Any, sample_weight: Any) -> Translation:
    conventions.check_objective(estimator)
    return _Plain(estimator, X, y, sample_weight).translation()


def values_of(estimator: Any, rows: Any) -> np.ndarray:
    """With a column for each problem. Of a pair of classes, the later counts as +1."""
    sign = 1
    if _by_pairs(estimator):
        sign, estimator = -1, copy(estimator).set_params(decision_function_shape="ovo")
    values = as_input_error(estimator.decision_function if is_classifier(estimator) else estimator.predict)(rows)
    return sign * np.reshape(values, (len(values), -1))


def fitted_values(fit: Fit) -> np.ndarray:
    """At the rows of its problem, as the fit saw them."""
    return values_of(fit.estimator, fit.X)[fit.rows, fit.column]


def intercept_of(fit: Fit) -> float:
    return float(np.ravel(fit.estimator.intercept_)[fit.column]) * (-1 if _by_pairs(fit.estimator) else 1)


def _has_free_intercept(estimator: Any) -> bool:
    return fits_intercept(estimator) and not is_liblinear(estimator)


def _by_pairs(estimator: Any) -> bool:
    return isinstance(estimator, SVC | NuSVC) and len(estimator.classes_) > 2


class _Plain:
    def __init__(self, estimator: Any, X: Any, y: Any, sample_weight: Any) -> None:
        self.estimator, self.X, self.y, self.sample_weight = estimator, X, y, sample_weight
        self.function = conventions.kernel_function(estimator)
        self.classes = estimator.classes_ if is_classifier(estimator) else None
        self.x = self.features(X)
        self.weights = read_weights(sample_weight, len(self.x))
        if self.classes is None:
            targets = as_input_error(check_array)(y, ensure_2d=False, dtype=np.float64, input_name="y")
            self.targets = targets.reshape(len(targets), -1)
        else:
            self.targets = read_labels(y, self.classes)
        if len(self.targets) != len(self.x):
            raise InputError(f"y has {len(self.targets)} values, but X has {len(self.x)} rows")
        fitted = getattr(estimator, "X_fit_", self.x).shape
        if (rows := getattr(estimator, "shape_fit_", fitted)[0]) != len(self.x):
            raise InputError(f"X has {len(self.x)} rows, but it was fitted on {rows}")

    def features(self, X: Any) -> np.ndarray:
        """The rows as numbers, or the kernel's values between them and the training rows."""
        estimator, names = self.estimator, list(getattr(self.estimator, "feature_names_in_", ()))
        if names and list(getattr(X, "columns", names)) != names:
            raise InputError(f"X does not have the feature names on which it was fitted, in the order {quoted(names)}")
        given = X if self.function is None else as_input_error(self.function)(X, self.X)
        x = dense(as_input_error(check_array)(given, accept_sparse=True, input_name="X"))
        if (self.function is None or given is X) and x.shape[1] != estimator.n_features_in_:
            raise InputError(f"X has {x.shape[1]} features, but it was fitted on {estimator.n_features_in_}")
        return x

    def translation(self) -> Translation:
        estimator, classes = self.estimator, self.classes
        sides: list[tuple[int | None, int | None]]
        if classes is None:
            rule, sides = Rule.VALUES, [(None, None)] * self.targets.shape[1]
            if (fitted := values_of(estimator, self.X).shape[1]) != len(sides):
                raise InputError(f"y has {len(sides)} columns, but it was fitted on {fitted}")
        elif len(classes) == 2 or _by_pairs(estimator):
            votes = Rule.VOTES_THEN_SUMS if getattr(estimator, "break_ties", False) else Rule.VOTES
            rule, sides = votes if classes[2:].size else Rule.SIGN, list(combinations(range(len(classes)), 2))
        else:
            rule, sides = Rule.LARGEST, [(None, i) for i in range(len(classes))]
        parts = tuple(self.part(column, *side) for column, side in enumerate(sides))
        return Translation(parts, classes, rule, partial(values_of, estimator), self.notes(parts), self.held())

    def part(self, column: int, negative: int | None, positive: int | None) -> Part:
        estimator, rows, weights = self.estimator, np.arange(len(self.x)), self.weights
        if positive is None:
            y = self.targets[:, column]
        else:
            factors = conventions.class_factors(
                estimator, self.targets, weights, positive if negative is None else None
            )
            rows = rows[(negative is None) | (self.targets == negative) | (self.targets == positive)]
            weights = [weights[i] * factors[self.targets[i]] for i in rows]
            y = np.where(self.targets[rows] == positive, 1, -1)
            if not any(weights):
                raise InputError("class_weight: it leaves every row with the weight 0")
            for side, sign in ((positive, 1), (negative, -1)):
                if side is not None and not any(compress(weights, y == sign)) and _has_free_intercept(estimator):
                    raise InputError(f"the class {quoted(estimator.classes_[side])} has no row of positive weight")

        def narrowed(x: np.ndarray) -> np.ndarray:
            return x[:, rows] if self.function else x

        x = narrowed(self.x[rows])
        setting: dict[str, Any]
        if isinstance(estimator, OURS):
            setting = estimator._setting(x) | ({"kernel": "precomputed"} if self.function else {})
        else:
            setting = {"kernel": conventions.kernel_of(estimator), "intercept": _has_free_intercept(estimator)}
            if isinstance(estimator, NuSVC):
                setting |= {"loss": "hinge", "lam": equivalent_lambda(estimator, negative or 0, positive or 0)}
            else:
                setting |= {"loss": self.loss(weights, y), **conventions.strength_of(estimator, column, weights)}
        fit = Fit(copy(estimator), self.X, self.y, self.sample_weight, rows, column)
        problem = Problem(x, y, weights=weights, **setting)
        return Part(problem, rows, positive, negative, lambda X: narrowed(self.features(X)), fit)

    def loss(self, weights: list[Fraction], y: np.ndarray) -> Any:
        if not isinstance(self.estimator, NuSVR):
            return conventions.loss_of(self.estimator)
        epsilon = equivalent_epsilon(self.estimator, y - values_of(self.estimator, self.X)[:, 0], weights)
        return {"name": "epsilon-insensitive", "epsilon": epsilon}

    def notes(self, parts: tuple[Part, ...]) -> tuple[str, ...]:
        estimator = self.estimator
        notes = [
            caveat.rstrip(".")
            for caveat in max(parts, key=lambda part: part.problem.moved_by_shift).problem.kernel.caveats
        ]
        if is_liblinear(estimator) and fits_intercept(estimator):
            scaling = conventions.intercept_scaling(estimator)
            notes.append(
                f"liblinear penalises its intercept, so that is graded too, as a further feature of value {scaling:g}"
            )
        if isinstance(estimator, NuSVC | NuSVR):
            read = "C" if isinstance(estimator, NuSVC) else "ε"
            notes.append(
                f"ν itself is not graded: this is the equivalent C-problem, with the {read} that the fit implies"
            )
        if isinstance(estimator, NuSVC) and estimator.class_weight is not None:
            notes.append("class_weight has no effect on the fit of a NuSVC, so it has none here")
        return tuple(notes)

    def held(self) -> tuple[str, ...]:
        estimator, held = self.estimator, []
        if isinstance(estimator, LIBSVM) and estimator.gamma == "scale" and estimator.kernel in ("rbf", "poly"):
            held.append(f"gamma='scale' (give gamma={float(estimator._gamma)!r})")
        if getattr(estimator, "class_weight", None) == "balanced":
            held.append("class_weight='balanced' (give a dict for class_weight)")
        if hasattr(estimator, "cv"):
            name, value = conventions.penalty_parameter(estimator, 0)
            plain = f"{type(estimator).__name__.removesuffix('CV')}({name.rstrip('_')}={float(value)!r})"
            held.append(f"the penalty that cross-validation chose (audit {plain})")
        if isinstance(estimator, SGD) and (len(set(self.weights)) > 1 or getattr(estimator, "class_weight", None)):
            held.append("the mean weight, by which SGD divides alpha (give verify.audit its `problem_of`)")
        return tuple(held)
