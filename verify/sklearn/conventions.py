"""What scikit-learn's parameters mean, from 1.7 to 1.10. tests/sklearn holds each convention against a tight fit."""

from collections.abc import Callable
from copy import copy
from fractions import Fraction
from functools import partial
from itertools import combinations
from typing import Any, Literal

import numpy as np
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import (
    LinearRegression,
    LogisticRegression,
    LogisticRegressionCV,
    Ridge,
    RidgeClassifier,
    RidgeClassifierCV,
    RidgeCV,
    SGDClassifier,
    SGDRegressor,
)
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.svm import SVC, SVR, LinearSVC, LinearSVR, NuSVC, NuSVR
from sklearn.utils import compute_class_weight

from verify.model.keys import numbers
from verify.model.own_loss import squared_insensitive
from verify.sklearn.arrays import dense
from verify.sklearn.estimators import CertifiedClassifier, CertifiedRegressor
from verify.trusted.errors import InputError
from verify.trusted.neighbourhoods.model import Balance
from verify.trusted.numbers.exact import exact

LIBSVM, SGD, OURS = (SVC, SVR, NuSVC, NuSVR), (SGDClassifier, SGDRegressor), (CertifiedClassifier, CertifiedRegressor)
RIDGE = (Ridge, RidgeCV, RidgeClassifier, RidgeClassifierCV, KernelRidge, LinearRegression)
LOGISTIC = (LogisticRegression, LogisticRegressionCV)
_KNOWN = (*LIBSVM, LinearSVC, LinearSVR, *LOGISTIC, *SGD, *RIDGE, *OURS)

_PASSIVE_AGGRESSIVE = "passive-aggressive updates minimize no penalised risk"
_PERCEPTRON = "the perceptron's loss is least at f = 0, which its fit does not seek"
_OTHER_PROBLEMS = {
    **dict.fromkeys(("Lasso", "ElasticNet", "LassoCV", "ElasticNetCV"), "it has an L1 penalty, not the squared norm"),
    **dict.fromkeys(("PassiveAggressiveClassifier", "PassiveAggressiveRegressor"), _PASSIVE_AGGRESSIVE),
    "Perceptron": _PERCEPTRON,
    "CalibratedClassifierCV": "its calibration is no such problem; take clone(model.estimator).fit(X, y)",
    "TransformedTargetRegressor": "take model.regressor_, with model.transformer_.transform(y) as its targets",
    "MultiOutputRegressor": "take each of model.estimators_, with its column of y",
    "TunedThresholdClassifierCV": "take FixedThresholdClassifier(model.estimator, threshold=model.best_threshold_)",
}
_MODIFIED_HUBER = [{"until": -1, "value": "-4*z"}, {"until": 1, "value": "(1 - z)**2"}, {"value": "0"}]


class Convention:
    """What a fitted estimator that wraps no other minimizes. Refuses what is truly another problem."""

    def __init__(self, estimator: Any) -> None:
        _check_objective(estimator)
        self.estimator, self.loss = copy(estimator), _loss_of(estimator)
        self.parameter, self.strengths = _penalty_of(estimator)
        is_nu, is_set = isinstance(estimator, NuSVC), self.strengths[0] not in (0, np.inf)
        self.penalised = is_nu or (is_set and getattr(estimator, "penalty", "l2") is not None)
        if self.penalised:
            _check_penalty(estimator)
        # What its loss is a mean over, if it is no sum.
        self.mean_over: Literal["rows", "weights"] | None = None
        if is_nu or self.parameter == "lambda" or isinstance(estimator, SGD):
            self.mean_over = "rows" if isinstance(estimator, SGD) else "weights"
        # Singular values below this share of the largest count as 0.
        self.cut = getattr(estimator, "tol", 0) if isinstance(estimator, LinearRegression) else 0
        self.by_pairs = isinstance(estimator, SVC | NuSVC) and len(estimator.classes_) > 2
        # Of a pair of classes we count the later as +1, and LIBSVM the earlier.
        self.sign = -1 if self.by_pairs else 1
        self.has_logistic_link = self.loss in ("logistic", {"name": "logistic"})

        # liblinear's intercept is no free one, but a further feature of this constant value.
        has_one = bool(getattr(estimator, "fit_intercept", isinstance(estimator, LIBSVM)))
        self.free_intercept = has_one and not _is_liblinear(estimator)
        self.constant = [_intercept_scaling(estimator)] if has_one and not self.free_intercept else []

        kernel, gamma = getattr(estimator, "kernel", "linear"), str(getattr(estimator, "gamma", None))
        self.function = _kernel_function(estimator, kernel)
        self.gamma_from_rows = gamma == "scale" and kernel in ("rbf", "poly")
        has_gamma = kernel is None if isinstance(estimator, OURS) else kernel not in ("linear", "precomputed")
        self.gamma_from_columns = has_gamma and gamma in ("None", "auto")  # as 1/d

    def kernel(self, gamma: Any = None) -> Any:
        """A spec, or "precomputed" for a kernel that `function` gives by its values."""
        estimator, name = self.estimator, getattr(self.estimator, "kernel", "linear")
        if self.constant:
            return {"name": "polynomial", "degree": 1, "constant": exact(self.constant[0]) ** 2}
        if self.function:
            return "precomputed"
        if isinstance(estimator, OURS):
            return estimator._kernel()
        if name in ("linear", "sigmoid"):
            return name
        gamma = gamma or (estimator._gamma if isinstance(estimator, LIBSVM) else estimator.gamma)
        gamma = 1 / estimator.n_features_in_ if gamma is None else gamma
        if name in ("poly", "polynomial"):
            return {"name": "polynomial", "degree": estimator.degree, "scale": gamma, "constant": estimator.coef0}
        return {"name": "gaussian" if name == "rbf" else "laplacian-l1", "sklearn_gamma": gamma}

    def c(self, column: int, weights: np.ndarray) -> Fraction:
        """Of C·Σ wL + ½‖f‖². Ridge has Σ wL + alpha·‖f‖², and SGD Σ wL/n + ½·alpha·‖f‖² with a ½ in its square."""
        estimator = self.estimator
        if isinstance(estimator, NuSVC):
            # LIBSVM scales the dual variables of two classes so that they sum to ν·C·W.
            first, second = list(combinations(range(len(estimator.classes_)), 2))[column]
            duals = np.split(abs(dense(estimator.dual_coef_)), np.cumsum(estimator.n_support_)[:-1], axis=1)
            total = duals[first][second - 1].sum() + duals[second][first].sum()
            return exact(total / (estimator.nu * weights.sum()))
        if not self.penalised:
            return Fraction(1)
        if (value := exact(self.strengths[column if len(self.strengths) > 1 else 0])) == 0:
            raise InputError("some of its targets have a penalty, and others have none")
        if self.parameter == "C":
            return value
        if self.parameter == "lambda":
            return 1 / (2 * value * sum(numbers(weights, "sample_weight")))
        if isinstance(estimator, SGD):
            return 1 / (value * len(weights) * (2 if estimator.loss == "squared_error" else 1))
        return 1 / value / (2 if isinstance(estimator, RIDGE) else 1)


def check_known(estimator: Any) -> None:
    # Not isinstance: a subclass may solve something else.
    if type(estimator) not in _KNOWN:
        known = f"known are {', '.join(kind.__name__ for kind in _KNOWN)}, and pipelines and searches of them"
        raise InputError(_OTHER_PROBLEMS.get(type(estimator).__name__, f"its problem is not known; {known}"))


def _check_objective(estimator: Any) -> None:
    scheme = getattr(estimator, "multi_class", None)
    if scheme == "crammer_singer":
        raise InputError("multi_class='crammer_singer' fits one function for each class, in one joint objective")
    joint = isinstance(estimator, LOGISTIC) and len(estimator.classes_) > 2 and scheme != "ovr"
    if scheme == "multinomial" or (joint and not _is_liblinear(estimator)):
        raise InputError(
            f"multinomial logistic regression fits one function for each class, all {len(estimator.classes_)} classes "
            "in one joint objective; OneVsRestClassifier(LogisticRegression()) can be graded"
        )
    if getattr(estimator, "early_stopping", False):
        raise InputError("early_stopping=True leaves a random part of the rows out of the fit")
    if getattr(estimator, "learning_rate", None) in ("pa1", "pa2"):
        raise InputError(f"learning_rate={estimator.learning_rate!r}: {_PASSIVE_AGGRESSIVE}")
    if getattr(estimator, "positive", False):
        raise InputError("positive=True constrains the coefficients, which is another problem")
    if not getattr(estimator, "refit", True):
        raise InputError("with refit=False it is an average over the folds, and solves no problem on all the rows")


def _check_penalty(estimator: Any) -> None:
    # Since 1.8 logistic regression names its penalty by l1_ratio, and since 1.10 by that alone.
    penalty = getattr(estimator, "penalty", "deprecated" if isinstance(estimator, LOGISTIC) else "l2")
    if penalty in ("deprecated", "elasticnet"):
        ratios = estimator.l1_ratio_ if isinstance(estimator, LogisticRegressionCV) else estimator.l1_ratio
        for ratio in filter(None, np.ravel(ratios)):
            raise InputError(f"l1_ratio={ratio} gives an L1 penalty, and the theory needs the squared norm")
    elif penalty != "l2":
        raise InputError(f"penalty={penalty!r} gives an L1 penalty, and the theory needs the squared norm, 'l2'")


def _is_liblinear(estimator: Any) -> bool:
    return isinstance(estimator, LinearSVC | LinearSVR) or getattr(estimator, "solver", None) == "liblinear"


def _intercept_scaling(estimator: Any) -> float:
    """LogisticRegressionCV leaves its own out of the last fit."""
    scaling = getattr(estimator, "intercept_scaling", 1)
    return 1.0 if isinstance(scaling, str) or isinstance(estimator, LogisticRegressionCV) else float(scaling)


def _loss_of(estimator: Any) -> Any:
    if isinstance(estimator, OURS):
        return estimator.loss
    if isinstance(estimator, LOGISTIC + RIDGE + (SVC, NuSVC)):
        return "logistic" if isinstance(estimator, LOGISTIC) else "squared" if isinstance(estimator, RIDGE) else "hinge"
    match getattr(estimator, "loss", "epsilon_insensitive"):
        case "epsilon_insensitive":
            return {"name": "epsilon-insensitive", "epsilon": estimator.epsilon}
        case "squared_epsilon_insensitive":
            return squared_insensitive(exact(estimator.epsilon))
        case "huber":
            return {"name": "huber", "alpha": estimator.epsilon}
        case "modified_huber":
            return {"name": "pieces", "argument": "margin", "pieces": _MODIFIED_HUBER}
        case "perceptron":
            raise InputError(f"loss='perceptron': {_PERCEPTRON}")
        case name:
            named = {"log_loss": "logistic", "squared_error": "squared", "squared_hinge": "squared-hinge"}
            return named.get(name, name)


def _penalty_of(estimator: Any) -> tuple[str, Any]:
    """The parameter that the fit read, and its one value or those of each target."""
    if isinstance(estimator, OURS):
        return ("lambda", [estimator.lam]) if estimator.C is None else ("C", [estimator.C])
    if isinstance(estimator, LinearRegression):
        return "alpha", [0]
    # In 1.7 SGD has a C too, which only its passive-aggressive schedules read.
    names = ("alpha",) if isinstance(estimator, SGD) else ("alpha_", "C_", "C", "alpha")
    name = next(name for name in names if not isinstance(getattr(estimator, name, ""), str))
    return name.rstrip("_"), np.ravel(getattr(estimator, name))


def _kernel_function(estimator: Any, kernel: Any) -> Callable[[Any, Any], Any] | None:
    """The matrix between some rows and the training rows, where this package has no formula for the kernel."""
    if kernel == "precomputed":
        return lambda rows, _: rows
    if isinstance(estimator, OURS) or kernel in ("linear", "rbf", "poly", "polynomial", "laplacian", "sigmoid"):
        return kernel if callable(kernel) else None
    if isinstance(estimator, LIBSVM):
        return kernel
    options = estimator.kernel_params if callable(kernel) else {"gamma": estimator.gamma}
    return partial(pairwise_kernels, metric=kernel, filter_params=True, **options or {})


def weighting(estimator: Any, signs: tuple[int, ...]) -> tuple[tuple[Fraction, ...], Balance | None]:
    """What multiplies each class's sample weights, in the problem that gives the classes these labels."""
    given = None if isinstance(estimator, NuSVC) else getattr(estimator, "class_weight", None)
    classes, against_rest = tuple(range(len(signs))), len(signs) > 2 and all(signs)
    only_positive = against_rest and (_is_liblinear(estimator) or isinstance(estimator, SGD))
    weighted = (signs.index(1),) if only_positive else classes
    if given == "balanced":
        pools: tuple[tuple[int, ...], ...] = tuple((c,) for c in classes)
        if against_rest and weighted == classes and type(estimator) is LogisticRegression:
            pools = tuple(tuple(c for c in classes if signs[c] == sign) for sign in (-1, 1))
        by_weight = not isinstance(estimator, LIBSVM + SGD + RIDGE)
        return tuple(Fraction(abs(sign)) for sign in signs), Balance(pools, weighted, by_weight)
    factors = numbers(compute_class_weight(given, classes=estimator.classes_, y=estimator.classes_), "class_weight")
    return tuple(factors[c] * abs(signs[c]) if c in weighted else Fraction(1) for c in classes), None
