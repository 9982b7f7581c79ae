"""What the steps of a pipeline take from the rows on which they are fitted."""

from collections.abc import Iterator
from copy import deepcopy
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.compose import ColumnTransformer, make_column_selector
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import FeatureUnion, Pipeline
from sklearn.preprocessing import Binarizer, Normalizer, PolynomialFeatures

from verify.sklearn.arrays import as_input_error, same
from verify.trusted.errors import InputError

# Not FunctionTransformer, although scikit-learn calls it stateless: its function may look at all the rows.
_LEARN_NOTHING = (FrozenEstimator, Binarizer, Normalizer, PolynomialFeatures)


def transformed(rows: Any, step: Any) -> Any:
    """From a copy, since a step may work in place."""
    return as_input_error(step.transform)(deepcopy(rows))


def fitted_anew(step: Any, X: Any, y: Any) -> tuple[Any, Any, bool]:
    """A new fit of the step, the features that it hands on, and whether it drew random numbers that had no seed."""
    fresh, before = Pipeline([("step", clone(step)), ("end", "passthrough")]), np.random.get_state()
    features = as_input_error(fresh.fit_transform)(deepcopy(X), y)
    return fresh[0], features, not all(map(np.array_equal, before, np.random.get_state()))


def features_of_the_fit(X: Any, step: Any, y: Any) -> Any:
    """What a step handed on when it was fitted. That is its `fit_transform`, which need not be its `transform`."""
    rows = deepcopy(X)
    own = as_input_error(step.transform)(rows)
    fresh, features, is_random = fitted_anew(step, X, y)
    again = transformed(X, fresh)
    if same(own, again) and not is_random:
        return features
    if not same(rows, X):
        raise InputError(f"{type(step).__name__} works in place, so its fit overwrote X; give the rows as they were")
    if not same(features, again):
        raise InputError(
            f"{type(step).__name__} gave the fit other features than it gives afterwards, and a new fit does not bring "
            "them back; give it a whole number as its random_state, and give the rows on which it was fitted"
        )
    return own


def learners(step: Any) -> Iterator[Any]:
    """The steps, within this one, that a fit on other rows may change."""
    members: list[Any] = []
    if type(step) is Pipeline:
        members = step.steps
    elif type(step) is FeatureUnion:
        members = step.transformer_list
    elif type(step) is ColumnTransformer and not any(_reads_rows(columns) for *_, columns in step.transformers):
        members = [*step.transformers, ("remainder", step.remainder)]
    elif not isinstance(step, str | None) and type(step) not in _LEARN_NOTHING:
        yield step
    for _, member, *_ in members:
        yield from learners(member)


def _reads_rows(columns: Any) -> bool:
    return callable(columns) and type(columns) is not make_column_selector
