"""From any fitted estimator to its problems: through searches, pipelines and the wrappers for many classes."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial, reduce
from typing import Any

import numpy as np
from scipy.special import logit
from sklearn.exceptions import NotFittedError
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.model_selection._search import BaseSearchCV
from sklearn.multiclass import OneVsOneClassifier, OneVsRestClassifier
from sklearn.pipeline import Pipeline
from sklearn.utils import _safe_indexing, get_tags
from sklearn.utils.validation import check_is_fitted

from verify.sklearn.arrays import as_input_error, read_labels, read_weights
from verify.sklearn.conventions import check_known
from verify.sklearn.plain import Fit, sides_of
from verify.sklearn.steps import features_of_the_fit, may_read_labels, requests_weights, transformed
from verify.trusted.errors import InputError, located
from verify.trusted.neighbourhoods.model import Output


@dataclass(frozen=True)
class Part:
    """One column of a fit. `rows` and `output` are in terms of all the user's rows and classes."""

    fit: Fit
    column: int
    rows: np.ndarray
    output: Output


@dataclass(frozen=True)
class Translation:
    """Problems with one real function each, and the `rule` that makes a prediction of their values."""

    parts: tuple[Part, ...]
    classes: np.ndarray | None
    rule: str
    values: Callable[[Any], np.ndarray]  # the estimator's own at some rows, with a column for each part
    features: Any  # what the `steps` made of X
    steps: tuple[Any, ...] = ()
    threshold: float | None = None
    notes: tuple[str, ...] = ()
    obstacles: tuple[str, ...] = ()  # to an audit

    def with_obstacles(self, *obstacles: str) -> "Translation":
        return replace(self, obstacles=(*obstacles, *self.obstacles))


def translate(estimator: Any, X: Any, y: Any, sample_weight: Any = None) -> Translation:
    with located(type(estimator).__name__):
        wrapper = _searched if isinstance(estimator, BaseSearchCV) else _WRAPPERS.get(type(estimator))
        if wrapper is None:
            check_known(estimator)
        try:
            check_is_fitted(estimator)
        except NotFittedError:
            raise InputError("it is not fitted") from None
        return (wrapper or _plain)(estimator, X, y, sample_weight)


def _plain(estimator: Any, X: Any, y: Any, sample_weight: Any) -> Translation:
    fit = Fit(estimator, X, y, sample_weight)
    parts = tuple(Part(fit, column, fit.rows(column), output) for column, output in enumerate(fit.outputs))
    votes = "confident-votes" if getattr(estimator, "break_ties", False) else "votes"
    rule = "each" if fit.classes is None or len(parts) == 1 else votes if fit.convention.by_pairs else "largest"
    return Translation(parts, fit.classes, rule, fit.values, X, notes=(*fit.notes(),), obstacles=(*fit.obstacles(),))


def _searched(search: Any, X: Any, y: Any, sample_weight: Any) -> Translation:
    if not search.refit:
        raise InputError("with refit=False it holds no model that was fitted on all the rows")
    return translate(search.best_estimator_, X, y, sample_weight).with_obstacles(
        "on other rows the search would choose anew; audit search.best_estimator_, "
        "with a range such as C=(low, high) for the values that it might choose"
    )


def _frozen(frozen: Any, X: Any, y: Any, sample_weight: Any) -> Translation:
    return translate(frozen.estimator, X, y, sample_weight).with_obstacles(
        "a frozen model is never fitted again, so no change can move it; audit the model inside, frozen.estimator"
    )


def _piped(pipeline: Any, X: Any, y: Any, sample_weight: Any) -> Translation:
    steps, obstacles = [step for _, step in pipeline.steps[:-1] if step not in (None, "passthrough")], []
    for step in steps:
        X, comes_again = features_of_the_fit(X, step, y)
        if sample_weight is not None and requests_weights(step):
            obstacles.append(
                f"{type(step).__name__} asks for the sample_weight, which only the last step is refitted with; "
                "hold it with FrozenEstimator(step)"
            )
        if not comes_again:
            obstacles.append(
                f"a new fit of {type(step).__name__} need not give the same features; give the rows on which it was "
                "fitted, and a random step a whole number as its random_state, or hold it with FrozenEstimator(step)"
            )
    inner = translate(pipeline[-1], X, y, sample_weight).with_obstacles(*obstacles)
    return replace(inner, steps=(*steps, *inner.steps), values=lambda X: inner.values(reduce(transformed, steps, X)))


def _thresholded(wrapper: Any, X: Any, y: Any, sample_weight: Any) -> Translation:
    estimator = getattr(wrapper, "estimator_", wrapper.estimator)
    inner, method = translate(estimator, X, y, sample_weight), wrapper.response_method
    threshold = wrapper.threshold
    sign = -1 if inner.classes is not None and wrapper.pos_label == inner.classes[0] else 1
    if method == "predict_proba" or (method == "auto" and hasattr(estimator, "predict_proba")):
        if not inner.parts[0].fit.convention.has_logistic_link:
            return inner.with_obstacles("its probabilities are not known; give response_method='decision_function'")
        if threshold != "auto":
            note = f"the threshold is {'minus ' * (sign < 0)}the logit of the probability {threshold:g}"
            inner, threshold = replace(inner, notes=(*inner.notes, note)), logit(threshold)
    return replace(inner, threshold=0 if threshold == "auto" else sign * float(threshold))


def _in_twos(wrapper: Any, X: Any, y: Any, sample_weight: Any) -> Translation:
    if getattr(wrapper, "multilabel_", False):
        raise InputError("it has several labels for each row; grade each of its `estimators_` on that label")
    classes, labels = wrapper.classes_, read_labels(y, wrapper.classes_)
    by_pairs = isinstance(wrapper, OneVsOneClassifier) and len(classes) > 2
    weights, members, parts, values = read_weights(sample_weight, len(labels)), [], [], []
    for member, signs in zip(wrapper.estimators_, sides_of(len(classes), by_pairs), strict=True):
        own = np.array(signs)[labels]
        rows = np.flatnonzero(own)
        # A matrix of kernel values has a column for each training row.
        narrowed = partial(_safe_indexing, indices=rows, axis=1) if get_tags(member).input_tags.pairwise else _same
        x = narrowed(as_input_error(_safe_indexing)(X, rows))
        inner = translate(member, x, (own[rows] > 0).astype(int), None if sample_weight is None else weights[rows])
        if inner.classes is None:
            raise InputError("it wraps a regressor; grade each of its `estimators_` on the targets 0 and 1")
        members.append(inner)
        parts.append(replace(inner.parts[0], rows=rows, output=_among(inner.parts[0].output, signs)))
        values.append((inner.values, narrowed))
    first, convention = members[0], parts[0].fit.convention
    obstacles = [obstacle for member in members for obstacle in member.obstacles]
    if first.threshold is not None or (first.steps and by_pairs) or any(map(may_read_labels, first.steps)):
        obstacles.append("each of its members has steps of its own; put the pipeline around it, not inside it")
    if isinstance(wrapper, OneVsOneClassifier) and not by_pairs:
        obstacles.append("with two classes it only rescales its one member; audit the estimator without it")
    if by_pairs and (convention.gamma_from_rows or convention.mean_over):
        obstacles.append(
            "each pair of classes has a kernel or a C of its own; give numbers for gamma and C, or use SVC"
        )
    return Translation(
        tuple(parts),
        classes,
        "each" if len(parts) == 1 else "confident-votes" if by_pairs else "largest",
        lambda rows: np.hstack([of_member(narrowed(rows)) for of_member, narrowed in values]),
        X if by_pairs else first.features,
        first.steps,
        notes=tuple(dict.fromkeys(note for member in members for note in member.notes)),
        obstacles=tuple(obstacles),
    )


def _among(output: Output, signs: tuple[int, ...]) -> Output:
    """The output of a member, which knows the classes 0 and 1, in terms of all the classes."""
    pools = tuple(tuple(c for c, own in enumerate(signs) if own == sign) for sign in (-1, 1))
    balance = output.balance and output.balance._replace(pools=pools, classes=pools[0] + pools[1])
    factors = tuple(output.factors[sign > 0] * abs(sign) for sign in signs)
    return output._replace(y_by_class=signs, factors=factors, balance=balance)


def _same(rows: Any) -> Any:
    return rows


# By exact type: a subclass of Pipeline may resample the rows.
_WRAPPERS: dict[type, Callable[..., Translation]] = {
    FixedThresholdClassifier: _thresholded,
    FrozenEstimator: _frozen,
    Pipeline: _piped,
    OneVsRestClassifier: _in_twos,
    OneVsOneClassifier: _in_twos,
}
