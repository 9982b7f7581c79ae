"""What scikit-learn's parameters mean, from 1.7 to 1.10. tests/sklearn holds each convention against a tight fit."""

from collections.abc import Callable
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import (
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
from verify.sklearn.estimators import CertifiedClassifier, CertifiedRegressor
from verify.trusted.errors import InputError
from verify.trusted.numbers.exact import exact

LIBSVM, SGD, OURS = (SVC, SVR, NuSVC, NuSVR), (SGDClassifier, SGDRegressor), (CertifiedClassifier, CertifiedRegressor)
RIDGE = (Ridge, RidgeCV, RidgeClassifier, RidgeClassifierCV, KernelRidge)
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
    "LinearRegression": "it has no penalty, and the theory needs λ > 0",
}
_MODIFIED_HUBER = [{"until": -1, "value": "-4*z"}, {"until": 1, "value": "(1 - z)**2"}, {"value": "0"}]


def check_known(estimator: Any) -> None:
    # Not isinstance: a subclass may solve something else.
    if type(estimator) not in _KNOWN:
        known = f"known are {', '.join(kind.__name__ for kind in _KNOWN)}, and pipelines and searches of them"
        raise InputError(_OTHER_PROBLEMS.get(type(estimator).__name__, f"its problem is not known; {known}"))


def check_objective(estimator: Any) -> None:
    """Refuses what is truly another problem."""
    scheme = getattr(estimator, "multi_class", None)
    if scheme == "crammer_singer":
        raise InputError("multi_class='crammer_singer' fits one function for each class, in one joint objective")
    joint = isinstance(estimator, LOGISTIC) and len(estimator.classes_) > 2 and scheme != "ovr"
    if scheme == "multinomial" or (joint and not is_liblinear(estimator)):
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
    _check_penalty(estimator)


def _check_penalty(estimator: Any) -> None:
    # Since 1.8 logistic regression names its penalty by l1_ratio, and since 1.10 by that alone.
    penalty = getattr(estimator, "penalty", "deprecated" if isinstance(estimator, LOGISTIC) else "l2")
    if penalty is None:
        raise InputError("it has no penalty, and the theory needs λ > 0")
    if penalty in ("deprecated", "elasticnet"):
        ratios = estimator.l1_ratio_ if isinstance(estimator, LogisticRegressionCV) else estimator.l1_ratio
        for ratio in filter(None, np.ravel(ratios)):
            raise InputError(f"l1_ratio={ratio} gives an L1 penalty, and the theory needs the squared norm")
    elif penalty != "l2":
        raise InputError(f"penalty={penalty!r} gives an L1 penalty, and the theory needs the squared norm, 'l2'")


def is_liblinear(estimator: Any) -> bool:
    return isinstance(estimator, LinearSVC | LinearSVR) or getattr(estimator, "solver", None) == "liblinear"


def fits_intercept(estimator: Any) -> bool:
    return bool(getattr(estimator, "fit_intercept", isinstance(estimator, LIBSVM)))


def intercept_scaling(estimator: Any) -> float:
    """LogisticRegressionCV leaves its own out of the last fit."""
    scaling = getattr(estimator, "intercept_scaling", 1)
    return 1.0 if isinstance(scaling, str) or isinstance(estimator, LogisticRegressionCV) else float(scaling)


def loss_of(estimator: Any) -> Any:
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


def penalty_parameter(estimator: Any, column: int) -> tuple[str, Any]:
    """The attribute that the fit read, a C or an alpha, and its value."""
    # In 1.7 SGD has a C too, which only its passive-aggressive schedules read.
    names = ("alpha",) if isinstance(estimator, SGD) else ("alpha_", "C_", "C", "alpha")
    name = next(name for name in names if not isinstance(getattr(estimator, name, ""), str))
    values = np.ravel(getattr(estimator, name))
    return name, values[column if len(values) > 1 else 0]


def strength_of(estimator: Any, column: int, weights: list[Fraction]) -> dict[str, Fraction]:
    """C·Σ wL + ½‖f‖²; for ridge Σ wL + alpha·‖f‖²; for SGD Σ wL/n + ½·alpha·‖f‖², with a ½ in its squared error."""
    name, value = penalty_parameter(estimator, column)
    if value in (0, np.inf):
        raise InputError("it has no penalty, and the theory needs λ > 0")
    if isinstance(estimator, SGD):
        return {"lam": exact(value) * len(weights) / sum(weights) / (1 if estimator.loss == "squared_error" else 2)}
    return {
        "C": exact(value) if name.startswith("C") else 1 / exact(value) / (2 if isinstance(estimator, RIDGE) else 1)
    }


def kernel_of(estimator: Any) -> Any:
    """A spec, or "precomputed" for a kernel that `kernel_function` gives by its values."""
    name = "linear" if isinstance(estimator, SGD) else getattr(estimator, "kernel", "linear")
    if is_liblinear(estimator) and fits_intercept(estimator):
        return {"name": "polynomial", "degree": 1, "constant": exact(intercept_scaling(estimator)) ** 2}
    if name in ("linear", "sigmoid"):
        return name
    if kernel_function(estimator):
        return "precomputed"
    gamma = estimator._gamma if isinstance(estimator, LIBSVM) else estimator.gamma
    gamma = 1 / estimator.n_features_in_ if gamma is None else gamma
    if name in ("poly", "polynomial"):
        return {"name": "polynomial", "degree": estimator.degree, "scale": gamma, "constant": estimator.coef0}
    return {"name": "gaussian" if name == "rbf" else "laplacian-l1", "sklearn_gamma": gamma}


def kernel_function(estimator: Any) -> Callable[[Any, Any], Any] | None:
    """The matrix between some rows and the training rows, where this package has no formula for the kernel."""
    kernel: Any = getattr(estimator, "kernel", "linear")
    if kernel == "precomputed":
        return lambda rows, _: rows
    if isinstance(estimator, OURS) or kernel in ("linear", "rbf", "poly", "polynomial", "laplacian", "sigmoid"):
        return kernel if callable(kernel) else None
    if isinstance(estimator, LIBSVM):
        return kernel
    options = estimator.kernel_params if callable(kernel) else {"gamma": estimator.gamma}
    return partial(pairwise_kernels, metric=kernel, filter_params=True, **options or {})


def class_factors(estimator: Any, labels: np.ndarray, weights: list[Fraction], alone: int | None) -> list[Fraction]:
    """What each class's sample weights are multiplied by, in the problem of the class that stands `alone`, if any."""
    classes, given = estimator.classes_, getattr(estimator, "class_weight", None)
    if given is None or isinstance(estimator, NuSVC):
        return [Fraction(1)] * len(classes)
    # For "balanced" these count a class's rows, and the others add up its sample weights.
    counted = None if isinstance(estimator, LIBSVM + SGD + RIDGE) else np.array(weights, dtype=np.float64)
    only_its_own = alone is not None and (is_liblinear(estimator) or isinstance(estimator, SGD))
    if alone is not None and not only_its_own and given == "balanced" and type(estimator) is LogisticRegression:
        twos = compute_class_weight(given, classes=np.arange(2), y=(labels == alone).astype(int), sample_weight=counted)
        return list(numbers(twos[(np.arange(len(classes)) == alone).astype(int)], "class_weight"))
    factors = numbers(
        compute_class_weight(given, classes=classes, y=classes[labels], sample_weight=counted), "class_weight"
    )
    return [Fraction(1) if only_its_own and i != alone else factor for i, factor in enumerate(factors)]
