"""The problems of a fitted estimator that wraps no other."""

from copy import copy
from fractions import Fraction
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np
from sklearn.base import is_classifier
from sklearn.svm import SVC, NuSVC, NuSVR
from sklearn.utils import check_array

from verify.model.problem import Problem
from verify.sklearn import conventions
from verify.sklearn.arrays import as_input_error, box_around, dense, read_labels, read_weights
from verify.sklearn.conventions import LIBSVM, OURS, SGD, fits_intercept, is_liblinear
from verify.sklearn.nu import equivalent_epsilon, equivalent_lambda
from verify.sklearn.translation import Fit, Part, Rule, Translation
from verify.trusted.errors import InputError, quoted
from verify.trusted.numbers.exact import exact


def translate_plain(estimator: Any, X: Any, y: Any, sample_weight: Any, free: bool) -> Translation:
    conventions.check_objective(estimator)
    return _Plain(estimator, X, y, sample_weight, free).translation()


def values_of(estimator: Any, rows: Any) -> np.ndarray:
    """With a column for each problem. Of a pair of classes, the later counts as +1."""
    sign = 1
    if _by_pairs(estimator):
        sign, estimator = -1, copy(estimator).set_params(decision_function_shape="ovo")
    values = as_input_error(estimator.decision_function if is_classifier(estimator) else estimator.predict)(rows)
    return sign * np.reshape(values, (len(values), -1))


def _by_pairs(estimator: Any) -> bool:
    return isinstance(estimator, SVC | NuSVC) and len(estimator.classes_) > 2


class _Plain:
    def __init__(self, estimator: Any, X: Any, y: Any, sample_weight: Any, free: bool) -> None:
        self.estimator, self.X, self.y, self.sample_weight, self.free = estimator, X, y, sample_weight, free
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
        self.penalised = is_liblinear(estimator) and fits_intercept(estimator)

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
        x = self.points(self.x[rows], rows)
        setting = estimator._setting(x) if isinstance(estimator, OURS) else self.setting(column, weights, y)
        if isinstance(estimator, NuSVC):
            assert negative is not None
            assert positive is not None
            setting["lam"] = equivalent_lambda(estimator, negative, positive)
        if self.function:
            setting["kernel"] = "precomputed"
        problem = Problem(x, y, weights=weights, **setting)

        def inputs(X: Any) -> np.ndarray:
            return self.points(self.features(X), rows)

        fit = Fit(copy(estimator), self.X, self.y, self.sample_weight, column)
        return Part(
            problem if self.free else self.held_fixed(problem, x, column), rows, positive, negative, inputs, fit
        )

    def points(self, x: np.ndarray, rows: np.ndarray) -> np.ndarray:
        if self.penalised and not self.free:
            return np.column_stack([x, np.full(len(x), conventions.intercept_scaling(self.estimator))])
        return x[:, rows] if self.function else x

    def setting(self, column: int, weights: list[Fraction], y: np.ndarray) -> dict[str, Any]:
        estimator = self.estimator
        kernel = conventions.kernel_of(estimator, self.x, stored_gamma=self.free)
        if self.penalised and self.free:
            kernel = {
                "name": "polynomial",
                "degree": 1,
                "constant": exact(conventions.intercept_scaling(estimator)) ** 2,
            }
        if isinstance(estimator, NuSVR):
            epsilon = equivalent_epsilon(estimator, y - values_of(estimator, self.X)[:, 0], weights)
            loss = {"name": "epsilon-insensitive", "epsilon": epsilon}
        else:
            loss = conventions.loss_of(estimator)
        strength = {} if isinstance(estimator, NuSVC) else conventions.strength_of(estimator, column, weights)
        free = self.free and fits_intercept(estimator) and not self.penalised
        return {"loss": loss, "kernel": kernel, "intercept": free, **strength}

    def held_fixed(self, problem: Problem, x: np.ndarray, column: int) -> Problem:
        """Inside the theory of stability: with λ, an offset in place of a free intercept, and a bounded kernel."""
        offset = 0.0
        if fits_intercept(self.estimator) and not self.penalised:
            offset = float(np.ravel(self.estimator.intercept_)[column]) * (-1 if _by_pairs(self.estimator) else 1)
        box = box_around(x) if problem.kernel.why_unbounded(problem.space) else None
        return problem.replace(lam=problem.lam, intercept=False, offset=offset, box=box)

    def notes(self, parts: tuple[Part, ...]) -> tuple[str, ...]:
        estimator = self.estimator
        notes = [caveat.rstrip(".") for part in parts[:1] for caveat in part.problem.kernel.caveats]
        if self.penalised:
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
        if isinstance(estimator, SGD) and (len(set(self.weights)) > 1 or estimator.class_weight is not None):
            held.append("the mean weight, by which SGD divides alpha (give verify.audit its `problem_of`)")
        return tuple(held)
