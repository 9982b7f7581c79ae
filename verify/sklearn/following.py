"""How an audit follows a pipeline's steps when rows change: not at all, in closed form, or by fitting them again."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from sklearn import preprocessing as pre
from sklearn.compose import ColumnTransformer, make_column_selector
from sklearn.feature_extraction import FeatureHasher
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.frozen import FrozenEstimator
from sklearn.impute import KNNImputer, SimpleImputer
from sklearn.kernel_approximation import AdditiveChi2Sampler, RBFSampler
from sklearn.pipeline import FeatureUnion, Pipeline
from sklearn.utils import _safe_indexing

from verify.sklearn.arrays import cells, dense, in_order, same, subsets
from verify.sklearn.steps import transformed, within
from verify.trusted.errors import InputError
from verify.trusted.neighbourhoods.batch import Batch
from verify.trusted.neighbourhoods.inputs import Scaled
from verify.trusted.neighbourhoods.model import Column, Model
from verify.trusted.neighbourhoods.neighbourhood import Neighbourhood
from verify.trusted.neighbourhoods.scaling import Scalings
from verify.trusted.numbers.exact import exact

AS_IT_IS = Column()
_LEARN_NOTHING = (
    pre.Binarizer,
    pre.Normalizer,
    pre.PolynomialFeatures,
    AdditiveChi2Sampler,
    FeatureHasher,
    HashingVectorizer,
)


class NoClosedForm(Exception):
    """Only scikit-learn can tell what the steps do on other rows."""


class Inputs(NamedTuple):
    """Rows and points that no change moves, and the scaling of each column that is still to come, if any."""

    x: Any
    at: Any
    columns: tuple[Column, ...] | None = None


@dataclass(frozen=True)
class Follower:
    """Any `drop` of the rows' `groups` may go."""

    drop: int
    groups: np.ndarray
    ignores_zero_columns: bool  # as a penalised linear model does

    def through(self, steps: Sequence[Any], inputs: Inputs) -> Inputs:
        for step in steps:
            inputs = inputs if step in (None, "passthrough") else self._step(step, *inputs)
        return inputs

    def _step(self, step: Any, x: Any, at: Any, columns: tuple[Column, ...] | None) -> Inputs:
        if type(step) is Pipeline:
            return self.through([member for _, member in step.steps], Inputs(x, at, columns))
        scaling = _scaling(step, x)
        # Columns that are still to come as they are may become 0, and stay so.
        if scaling and (columns is None or (set(columns) == {AS_IT_IS} and not scaling.start)):
            return Inputs(dense(x), dense(at), (scaling,) * step.n_features_in_)
        if columns is not None:
            raise NoClosedForm
        if self._stays(step, x, at):
            return Inputs(transformed(x, step), transformed(at, step))
        if type(step) is pre.OneHotEncoder and step.drop is None and _keeps_rare(step) and self.ignores_zero_columns:
            # A category that vanishes leaves a column of zeros. Points of that category must be taken all the same.
            x, at = dense(transformed(x, step)), dense(transformed(at, step))
            if step.handle_unknown != "error" or not any(
                self._can_vanish(x[:, j] > 0) for j in np.flatnonzero(at.any(0))
            ):
                return Inputs(x, at, (AS_IT_IS,) * x.shape[1])
        return self._side_by_side(step, x, at)

    def _side_by_side(self, step: Any, x: Any, at: Any) -> Inputs:
        if type(step) not in (ColumnTransformer, FeatureUnion) or step.transformer_weights:
            raise NoClosedForm
        if not all(getattr(member, "copy", True) for member in within(step)):
            raise NoClosedForm  # It may overwrite the input of a later member.
        if type(step) is FeatureUnion:
            branches = [(member, x, at) for _, member in step.transformer_list if member != "drop"]
        elif any(callable(taken) and type(taken) is not make_column_selector for *_, taken in step.transformers):
            raise NoClosedForm
        else:
            branches = _column_branches(step, x, at)
        found = [self.through([member], Inputs(rows, points)) for member, rows, points in branches]
        if all(each.columns is None for each in found):
            return Inputs(transformed(x, step), transformed(at, step))
        columns = (column for each in found for column in each.columns or [AS_IT_IS] * np.shape(each.x)[1])
        return Inputs(
            np.hstack([dense(each.x) for each in found]), np.hstack([dense(each.at) for each in found]), tuple(columns)
        )

    def _stays(self, step: Any, x: Any, at: Any) -> bool:
        """Whether the step does the same to every row and point, whatever is changed."""
        kind = type(step)
        if kind in _LEARN_NOTHING:
            return True
        if kind is FrozenEstimator:
            # A function inside it may still look at all the rows that it is given.
            whole = cells(transformed(x, step))
            return all(same(transformed(_safe_indexing(x, rows), step), whole[rows]) for rows in subsets(len(whole)))
        if kind is pre.FunctionTransformer:
            return step.func is None or isinstance(step.func, np.ufunc)
        if kind is RBFSampler:
            return step.gamma != "scale"
        if kind in (SimpleImputer, KNNImputer):
            # A number that marks a missing value may happen to be what fills it.
            marker = step.missing_values
            marked = np.isscalar(marker) and marker == marker and any((cells(own) == marker).any() for own in (x, at))
            return not marked and all(same(transformed(rows, step), rows) for rows in (x, at))
        if kind in (pre.OneHotEncoder, pre.OrdinalEncoder) and _keeps_rare(step):
            columns = cells(x).astype(str).T if isinstance(step.categories, str) else ()
            return not any(self._can_vanish(column == value) for column in columns for value in np.unique(column))
        return False

    def _can_vanish(self, rows: np.ndarray) -> bool:
        return len(np.unique(self.groups[rows])) <= self.drop


def scaled_inputs(model: Model, drop: int = 0, groups: np.ndarray | None = None) -> Scaled:
    """What the model's scalers make of its inputs, whichever `drop` groups go."""
    neighbourhood = Neighbourhood(model._replace(gamma_scale=False), drop=drop, groups=groups)
    return Scalings(Batch.of(neighbourhood, [neighbourhood.change.whole(drop)]), neighbourhood.inputs).of(0)


def reproduces(model: Model, closed: Inputs, fitted: Inputs) -> bool:
    """Whether the closed form gives what the steps really do. Those may work in float32."""
    if not model.scaling:
        return same(closed.x, fitted.x) and same(closed.at, fitted.at)
    with np.errstate(all="ignore"):
        ours = scaled_inputs(model).features(functionals=model.functionals).middle
    theirs = np.vstack([fitted.x, fitted.at])
    return ours.shape == theirs.shape and bool((abs(ours - theirs) <= 1e-4 * (1 + abs(theirs))).all())


def _column_branches(step: ColumnTransformer, *tables: Any) -> list[tuple[Any, ...]]:
    """Each member, with what it takes of each table. Positions are those of the fit, and a frame's may be others."""
    try:
        ordered = [in_order(table, getattr(step, "feature_names_in_", None), "X") for table in tables]
    except InputError:
        raise NoClosedForm from None  # It may lack a column that no member takes.
    members = [(member, taken) for _, member, taken in step.transformers_ if member != "drop"]
    branches = [(member, *(_taken(table, taken) for table in ordered)) for member, taken in members]
    return [branch for branch in branches if 0 not in np.shape(branch[1])]


def _taken(rows: Any, columns: Any) -> Any:
    return _safe_indexing(np.asarray(rows, dtype=object) if isinstance(rows, list) else rows, columns, axis=1)


def _keeps_rare(encoder: Any) -> bool:
    return encoder.min_frequency is None and encoder.max_categories is None


def _scaling(step: Any, x: Any) -> Column | None:
    """What a scaler does to each column."""
    kind = type(step)
    if kind is pre.StandardScaler:
        column = Column("mean" if step.with_mean else None, "deviation" if step.with_std else None)
    elif kind is pre.MinMaxScaler and not step.clip and step.feature_range[1] - step.feature_range[0] == 1:
        column = Column(Fraction(0), (Fraction(0), Fraction(1)), exact(step.feature_range[0]))
    elif kind is pre.MaxAbsScaler and not getattr(step, "clip", False):
        column = Column(None, "size")
    elif kind is pre.RobustScaler and not step.unit_variance:
        low, high = (exact(percent) / 100 for percent in step.quantile_range)
        column = Column(Fraction(1, 2) if step.with_centering else None, (low, high) if step.with_scaling else None)
    else:
        return None
    if kind is not pre.StandardScaler and step.scale_ is not None and step.scale_.dtype != np.float64:
        return None  # In float32 it takes any spread below 1e-6 for 0.
    # scikit-learn takes a spread that is next to nothing for 0, so none may come near that, whichever rows stay.
    ordered = np.sort(dense(x), axis=0)
    run = max(1, len(ordered) // 20)
    spreads = ordered[run:] - ordered[:-run]
    is_clear = (spreads == 0) | (spreads > 1e-12 * (1 + len(ordered) ** 0.5 * abs(ordered[run:])))
    return column if is_clear.all() else None
