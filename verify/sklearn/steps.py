"""What the steps of a pipeline take from the rows on which they are fitted."""

from collections.abc import Iterator
from typing import Any

from sklearn.compose import ColumnTransformer, make_column_selector
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import FeatureUnion, Pipeline
from sklearn.preprocessing import Binarizer, Normalizer, PolynomialFeatures

# Not FunctionTransformer, although scikit-learn calls it stateless: its function may look at all the rows.
_LEARN_NOTHING = (FrozenEstimator, Binarizer, Normalizer, PolynomialFeatures)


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
