"""A classifier and a regressor on the certified solver."""

import math
import warnings
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from fractions import Fraction
from typing import Any, ClassVar, Self

import numpy as np
from scipy.special import log_expit, softmax
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import _check_sample_weight, check_is_fitted, validate_data

from verify.model.loss import read_loss
from verify.model.problem import Problem
from verify.sklearn.arrays import dense
from verify.solve.minimizer import Minimizer, minimize
from verify.trusted.certificates.gram import expansion_at
from verify.trusted.errors import InputError, located
from verify.trusted.numbers.balls import ball, lower, precision

_DEFAULT_LAMBDA = 1e-3


@dataclass(eq=False, repr=False)
class _Certified(BaseEstimator):
    """Holds each f as exact numbers, which pickle, and evaluates it in ball arithmetic."""

    _argument: ClassVar[str]
    loss: Any
    _: KW_ONLY
    kernel: Any = None
    lam: Any = _DEFAULT_LAMBDA
    C: Any = None
    fit_intercept: bool = False
    digits: int = 20

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.pairwise = self.kernel == "precomputed"
        return tags

    def _kernel(self) -> Any:
        default = {"name": "gaussian", "sklearn_gamma": Fraction(1, self.n_features_in_)}
        return default if self.kernel is None else self.kernel

    def _solve(self, x: Any, targets: Sequence[np.ndarray], sample_weight: Any) -> None:
        weights = _check_sample_weight(sample_weight, x, dtype=np.float64, ensure_non_negative=True)
        with located("loss"):
            loss = read_loss(self.loss)
            if loss.family.argument != self._argument:
                raise InputError(f"{loss.family.name} is not a loss for {type(self).__name__}")
        lam = None if self.C is not None and self.lam == _DEFAULT_LAMBDA else self.lam
        setting = {"loss": loss, "kernel": self._kernel(), "lam": lam, "C": self.C, "intercept": self.fit_intercept}
        first = Problem(dense(x), targets[0], weights=weights, **setting)
        problems = [first, *(first.replace(y=y) for y in targets[1:])]
        minimizers = [minimize(problem, self.digits) for problem in problems]
        # A copy, without what the solver has cached on it.
        self._problem, self._centres = first.with_parts(), first.objective.points
        self._functions = list(map(_exactly, minimizers))
        self.intercept_ = np.array([float(intercept) for _, intercept, _ in self._functions])
        self.radius_ = math.nextafter(float(max(each.certified.radius for each in minimizers)), math.inf)
        if not all(each.reached for each in minimizers):
            message = f"short of {self.digits} digits: the certified radius is {self.radius_:.2g}"
            warnings.warn(message, ConvergenceWarning, stacklevel=3)

    def _values(self, X: Any) -> np.ndarray:
        """With a column for each function, unless there is only one."""
        check_is_fitted(self, "radius_")
        points = self._problem.read_inputs(dense(validate_data(self, X, reset=False, accept_sparse="csr")), "X")
        columns = []
        for coefficients, intercept, bits in self._functions:
            with precision(bits):
                values = expansion_at(self._problem.kernel, self._centres, list(map(ball, coefficients)), points)
                columns.append([float(lower(value.mid()) + intercept) for value in values])
        return np.column_stack(columns) if columns[1:] else np.array(columns[0])


def _exactly(minimizer: Minimizer) -> tuple[list[Fraction], Fraction, int]:
    """The certificate holds for every number in a coefficient's ball."""
    certified = minimizer.certified
    with precision(minimizer.bits):
        return [lower(a.mid()) for a in certified.coefficients], lower(certified.intercept.mid()), minimizer.bits


@dataclass(eq=False, repr=False)
class CertifiedClassifier(ClassifierMixin, _Certified):
    """Minimizes the weighted mean loss plus lam·‖f‖². Of more than two classes, each stands against the rest.

    `loss`, `kernel`, `lam` and `C` are as for verify.Problem, and `C` takes the place of the default `lam`. The default
    kernel is the Gaussian with sklearn_gamma = 1/d. With `fit_intercept` the values are f + b, and b has no penalty.
    After `fit`, `radius_` is a certified bound on each f's distance from the true one in the kernel's Hilbert space.
    """

    _argument = "margin"
    loss: Any = "logistic"

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        x, labels = validate_data(self, X, y, accept_sparse="csr")
        check_classification_targets(labels)
        classes = np.unique(labels)
        if len(classes) == 1:
            raise InputError("y holds only one class, and two are needed")
        positives = classes if len(classes) > 2 else classes[1:]
        self._solve(x, [np.where(labels == positive, 1, -1) for positive in positives], sample_weight)
        self.classes_ = classes
        return self

    def decision_function(self, X: Any) -> np.ndarray:
        """Of two classes, a value for each row that is positive for classes_[1]. Of more, a column for each class."""
        return self._values(X)

    def predict(self, X: Any) -> np.ndarray:
        values = self.decision_function(X)
        return self.classes_[values.argmax(axis=1) if values.ndim == 2 else (values > 0).astype(int)]

    @available_if(lambda self: self.loss in ("logistic", {"name": "logistic"}))
    def predict_proba(self, X: Any) -> np.ndarray:
        """Of more than two classes, the probability of each against the rest, scaled so that they sum to 1."""
        values = self.decision_function(X)
        if values.ndim == 2:
            return softmax(log_expit(values), axis=1)
        return np.exp(-np.logaddexp(0, np.column_stack([values, -values])))


@dataclass(eq=False, repr=False)
class CertifiedRegressor(RegressorMixin, _Certified):
    """As CertifiedClassifier, for a regression loss. Without `fit_intercept`, centre the targets."""

    _argument = "residual"
    loss: Any = "huber:alpha=1"

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        x, targets = validate_data(self, X, y, accept_sparse="csr", y_numeric=True)
        self._solve(x, [targets.astype(np.float64)], sample_weight)
        return self

    def predict(self, X: Any) -> np.ndarray:
        return self._values(X)
