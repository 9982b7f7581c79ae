"""From any fitted estimator to its problems: through searches, pipelines and the wrappers for many classes."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial, reduce
from itertools import combinations
from typing import Any

import numpy as np
from sklearn.exceptions import NotFittedError
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection._search import BaseSearchCV
from sklearn.multiclass import OneVsOneClassifier, OneVsRestClassifier
from sklearn.pipeline import Pipeline
from sklearn.utils import _safe_indexing, get_tags
from sklearn.utils.validation import check_is_fitted

from verify.sklearn.arrays import as_input_error, read_labels, read_weights
from verify.sklearn.conventions import check_known
from verify.sklearn.plain import translate_plain
from verify.sklearn.steps import features_of_the_fit, learners, transformed
from verify.sklearn.translation import Rule, Translation
from verify.trusted.errors import InputError, located


def translate(estimator: Any, X: Any, y: Any, sample_weight: Any = None) -> Translation:
    with located(type(estimator).__name__):
        wrapper = _searched if isinstance(estimator, BaseSearchCV) else _WRAPPERS.get(type(estimator))
        if wrapper is None:
            check_known(estimator)
        try:
            check_is_fitted(estimator)
        except NotFittedError:
            raise InputError("it is not fitted") from None
        return (wrapper or translate_plain)(estimator, X, y, sample_weight)


def _searched(search: Any, X: Any, y: Any, sample_weight: Any) -> Translation:
    if not search.refit:
        raise InputError("with refit=False it holds no model that was fitted on all the rows")
    best = translate(search.best_estimator_, X, y, sample_weight)
    return replace(best, held=(*best.held, "the parameters of the search (audit search.best_estimator_)"))


def _piped(pipeline: Any, X: Any, y: Any, sample_weight: Any) -> Translation:
    steps, final = pipeline[:-1], pipeline[-1]
    if not len(steps):
        return translate(final, X, y, sample_weight)
    members = [step for _, step in steps.steps if step not in (None, "passthrough")]
    features = reduce(partial(features_of_the_fit, y=y), members, X)
    inner = translate(final, features, y, sample_weight).after(partial(reduce, transformed, members))
    note = "the pipeline's fitted steps are taken as they are, and only its last one is graded"
    held = [f"the step {type(step).__name__} (put FrozenEstimator(step) in its place)" for step in learners(steps)]
    return replace(inner, notes=(*inner.notes, note), held=(*held, *inner.held))


def _frozen(frozen: Any, X: Any, y: Any, sample_weight: Any) -> Translation:
    inner = translate(frozen.estimator, X, y, sample_weight)
    return replace(inner, held=(*inner.held, "nothing, since the whole model is frozen (audit model.estimator)"))


def _in_twos(wrapper: Any, X: Any, y: Any, sample_weight: Any) -> Translation:
    if getattr(wrapper, "multilabel_", False):
        raise InputError("it has several labels for each row; grade each of its `estimators_` on that label")
    classes, by_pairs = wrapper.classes_, isinstance(wrapper, OneVsOneClassifier)
    labels = read_labels(y, classes)
    if len(wrapper.estimators_) == 1 or by_pairs:
        sides: list[tuple[int | None, int]] = list(combinations(range(len(classes)), 2))
    else:
        sides = [(None, i) for i in range(len(classes))]
    weights, members, parts = np.array(read_weights(sample_weight, len(labels)), dtype=float), [], []
    for member, (negative, positive) in zip(wrapper.estimators_, sides, strict=True):
        rows = np.flatnonzero((negative is None) | (labels == negative) | (labels == positive))
        # A matrix of kernel values has a column for each training row.
        narrowed = partial(_safe_indexing, indices=rows, axis=1) if get_tags(member).input_tags.pairwise else _same
        x = narrowed(as_input_error(_safe_indexing)(X, rows))
        given = None if sample_weight is None else weights[rows]
        members.append(translate(member, x, (labels[rows] == positive).astype(int), given).after(narrowed))
        if members[-1].classes is None:
            raise InputError("it wraps a regressor; grade each of its `estimators_` on the targets 0 and 1")
        parts.append(replace(members[-1].parts[0], rows=rows, positive=positive, negative=negative))
    return Translation(
        tuple(parts),
        classes,
        Rule.SIGN if len(parts) == 1 else Rule.VOTES_THEN_SUMS if by_pairs else Rule.LARGEST,
        lambda rows: np.hstack([member.values(rows) for member in members]),
        tuple(dict.fromkeys(note for member in members for note in member.notes)),
        tuple(dict.fromkeys(held for member in members for held in member.held)),
    )


def _same(rows: Any) -> Any:
    return rows


# By exact type: a subclass of Pipeline may resample the rows.
_WRAPPERS: dict[type, Callable[..., Translation]] = {
    FrozenEstimator: _frozen,
    Pipeline: _piped,
    OneVsRestClassifier: _in_twos,
    OneVsOneClassifier: _in_twos,
}
