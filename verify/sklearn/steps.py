"""The steps of a pipeline: what they handed to the fit, and what they hand on when scikit-learn fits them again."""

from copy import deepcopy
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import FeatureUnion, Pipeline
from sklearn.preprocessing import TargetEncoder
from sklearn.utils.metadata_routing import get_routing_for_object

from verify.sklearn.arrays import as_input_error, same
from verify.trusted.errors import InputError

# The packages of scikit-learn whose transformers ignore y, but for TargetEncoder.
_UNSUPERVISED = tuple(
    f"sklearn.{name}"
    for name in ("preprocessing", "impute", "decomposition", "feature_extraction", "kernel_approximation")
)


def transformed(rows: Any, step: Any) -> Any:
    """From a copy, since a step may work in place."""
    return as_input_error(step.transform)(deepcopy(rows))


def fitted_anew(step: Any, X: Any, y: Any) -> tuple[Any, Any, bool]:
    """A new fit of the step, the features that it hands on, and whether it drew random numbers that had no seed."""
    fresh, before = Pipeline([("step", clone(step)), ("end", "passthrough")]), np.random.get_state()
    features = as_input_error(fresh.fit_transform)(deepcopy(X), y)
    return fresh[0], features, not all(map(np.array_equal, before, np.random.get_state()))


def features_of_the_fit(X: Any, step: Any, y: Any) -> tuple[Any, bool]:
    """Its `fit_transform`, which need not be its `transform`, and whether a new fit gives that again."""
    rows = deepcopy(X)
    own = as_input_error(step.transform)(rows)
    fresh, features, is_random = fitted_anew(step, X, y)
    again = transformed(X, fresh)
    if same(own, again) and not is_random:
        return features, True
    if not same(rows, X):
        raise InputError(f"{type(step).__name__} works in place, so its fit overwrote X; give the rows as they were")
    if not same(features, again):
        raise InputError(
            f"{type(step).__name__} gave the fit other features than it gives afterwards, and a new fit does not bring "
            "them back; give it a whole number as its random_state, and give the rows on which it was fitted"
        )
    return own, False


def within(step: Any) -> list[Any]:
    """The steps that this one is made of, or else itself."""
    if isinstance(step, ColumnTransformer):
        members = [*(member for _, member, _ in step.transformers), step.remainder]
    elif isinstance(step, Pipeline | FeatureUnion):
        members = [member for _, member in (step.steps if isinstance(step, Pipeline) else step.transformer_list)]
    else:
        return [step]
    return [each for member in members if hasattr(member, "fit") for each in within(member)]


def may_read_labels(step: Any) -> bool:
    kinds = set(map(type, within(step))) - {FrozenEstimator}
    return any(kind is TargetEncoder or not kind.__module__.startswith(_UNSUPERVISED) for kind in kinds)


def requests_weights(step: Any) -> bool:
    """By scikit-learn's routing of metadata, under that name or another."""
    learning = [member for member in within(step) if type(member) is not FrozenEstimator]
    # A selector passes the weights on to an estimator inside it.
    inner = [each for member in learning for each in (member, *member.get_params().values()) if hasattr(each, "fit")]
    fits = (getattr(get_routing_for_object(each), "fit", None) for each in inner)
    return any(fit and fit.requests.get("sample_weight") for fit in fits)
