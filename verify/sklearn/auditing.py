"""Which of a fitted estimator's predictions would survive other rows, labels and settings."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np
from scipy.sparse import issparse
from sklearn.frozen import FrozenEstimator
from sklearn.utils import _safe_indexing

from verify.auditing.request import Description, how_many, read_groups, unit_vectors
from verify.auditing.result import Audit, audit_model
from verify.model.kernel import read_kernel
from verify.model.kernels.precomputed import Precomputed
from verify.model.loss import read_loss
from verify.sklearn.arrays import dense, in_order, read_labels, read_weights, same, subsets
from verify.sklearn.conditioning import always_keeps_all
from verify.sklearn.conventions import LIBSVM
from verify.sklearn.following import AS_IT_IS, Follower, Inputs, reproduces
from verify.sklearn.plain import Fit
from verify.sklearn.refit import Refit, feature_names
from verify.sklearn.steps import may_read_labels, within
from verify.sklearn.translate import Translation, translate
from verify.trusted.errors import InputError
from verify.trusted.neighbourhoods.model import Model, Scaling
from verify.trusted.numbers.exact import exact

_SHUFFLES = 8
_SCATTER = 5


def audit(
    estimator: Any,
    X: Any,
    y: Any,
    X_test: Any = None,
    *,
    sample_weight: Any = None,
    coefficients: Any = None,
    y_test: Any = None,
    **options: Any,
) -> Audit:
    """As `verify.audit`, of the problems that `clone(estimator).fit` would pose on the changed rows.

    Give the rows and weights on which it was fitted. `C`, `alpha` and `gamma` are ranges (low, high) of the estimator's
    own parameters. `coefficients`, by name or position, asks for their signs in place of predictions at `X_test`.
    """
    if (X_test is None) == (coefficients is None):
        raise InputError("give either X_test or coefficients")
    X = X.tocsr() if issparse(X) else X  # whose rows can be taken
    translation = translate(estimator, X, y, sample_weight)
    fit, classes = translation.parts[0].fit, translation.classes
    for obstacle in translation.obstacles:
        raise InputError(f"{type(estimator).__name__}: {obstacle}")
    for each in dict.fromkeys(part.fit for part in translation.parts):
        _check_rows(each)
    if coefficients is None:
        points, given, rule = _index(X_test), translation.values(X_test).T, translation.rule
        if (own := translation.threshold) is not None and options.setdefault("threshold", own) != own:
            raise InputError("threshold: the estimator has one of its own")
    else:
        names = feature_names(translation.steps, translation.features)
        units, points = unit_vectors(coefficients, names, len(names), hasattr(fit.estimator, "coef_"))
        units *= fit.convention.sign
        given, rule = np.array([units @ part.fit.attribute("coef_", part.column) for part in translation.parts]), "each"
    if options.get("alpha") is not None and len({part.output.C for part in translation.parts}) > 1:
        raise InputError("alpha range: each target has an alpha of its own; audit them one by one")
    if y_test is not None:
        targets = getattr(y, "columns", None) if len(translation.parts) > 1 else None
        options["y_test"] = (
            in_order(y_test, targets, "y_test") if classes is None else read_labels(y_test, classes, "y_test")
        )
    is_ranged = any(options.get(key) is not None for key in ("gamma", "width"))
    convention, named = fit.convention, points if X_test is None else None
    refit = Refit(
        translation.steps, convention, X, y, read_weights(sample_weight, len(y)), classes, X_test, named, is_ranged
    )
    model, notes = _followed(translation, refit, options)
    return audit_model(
        model,
        _description(translation, model, X, points, notes),
        strength=(convention.parameter, exact(convention.strengths[0])) if model.penalised else ("C", Fraction(1)),
        rule=rule,
        given=given,
        needed_classes=None if classes is None else classes.tolist(),
        refit=refit if model.refitted else None,
        **options,
    )


def _check_rows(fit: Fit) -> None:
    """A new fit must bring the user's back, as nearly as it does itself when it takes the rows in another order."""
    own, again = fit.fitted, fit.values_anew(fit.X)
    apart, draw = abs(own - again).max(), np.random.default_rng(0)
    scatters = (abs(fit.values_anew(fit.X, draw.permutation(len(own))) - again).max() for _ in range(_SHUFFLES))
    if not (apart <= 1e-9 * abs(own).max() or any(apart <= _SCATTER * scatter for scatter in scatters)):
        raise InputError(
            f"{type(fit.estimator).__name__}: a new fit on these rows differs from yours by {apart:.2g}, so it would "
            "be another model that is audited; give the X, y and sample_weight on which it was fitted, or fit it again"
        )


def _followed(translation: Translation, refit: Refit, options: dict[str, Any]) -> tuple[Model, list[str]]:
    """The model, in closed form where that holds for every change, and notes on it."""
    convention, count = refit.convention, len(refit.y)
    groups = np.arange(count) if options.get("groups") is None else read_groups(options["groups"], count)[0]
    drop = how_many(options.get("drop", 0), int(groups.max()) + 1)
    flip = how_many(options.get("flip", 0), count, "flip")
    fitted = Inputs(*refit.arrays(translation.steps, translation.features))
    refit.check_conditioning(fitted.x, refit.weights)
    if not (drop or (flip and any(map(may_read_labels, translation.steps)))):
        return _model(translation, refit, fitted, refitted=False), []
    is_linear = bool(convention.constant) or convention.kernel() == "linear"
    closed, notes = refit.in_closed_form(Follower(drop, groups, is_linear and convention.penalised)), []
    model = closed and _model(translation, refit, closed, refitted=False)
    if closed and model and (not translation.steps or reproduces(model, closed, fitted)):
        if not convention.cut or always_keeps_all(convention.cut, model, groups, drop):
            return model, []
        notes.append(
            "without some rows LinearRegression may leave out a feature, so each change has to be tried; "
            "LinearRegression(tol=0) leaves out none"
        )
    return _model(translation, refit, fitted, refitted=True), notes


def _model(translation: Translation, refit: Refit, inputs: Inputs, refitted: bool) -> Model:
    convention, classes, count, (x, at, columns) = refit.convention, translation.classes, len(refit.y), inputs
    gamma_scale = convention.gamma_from_rows and not refit.is_gamma_given
    kernel = "linear" if convention.constant else convention.kernel(1 if gamma_scale else None)
    if convention.function:
        if refitted or columns:
            raise InputError(
                "its kernel is known only by its values, which the steps before it would change; "
                "hold each with FrozenEstimator(step)"
            )
        kernel = _matrix(translation, convention.function)
        x, at = np.arange(float(count))[:, None], dense(convention.function(at, translation.features))
    return Model(
        x,
        at,
        refit.weights,
        np.zeros(count, int) if classes is None else read_labels(refit.y, classes),
        tuple(part.output for part in translation.parts),
        read_loss(convention.loss),
        read_kernel(kernel),
        convention.free_intercept,
        penalised=convention.penalised,
        mean_over=convention.mean_over,
        scaling=Scaling(columns) if columns and set(columns) != {AS_IT_IS} else None,
        gamma_scale=gamma_scale,
        functionals=refit.coefficients is not None,
        refitted=refitted,
        # Of several optimal intercepts, LIBSVM takes the middle one or an end, as its rounding falls.
        any_intercept=isinstance(convention.estimator, LIBSVM),
    )


def _matrix(translation: Translation, function: Callable[[Any, Any], Any]) -> Precomputed:
    for part in translation.parts:
        part.fit.problem(part.column)  # Refuses a matrix that its shift would make another one.
    matrix = dense(function(translation.features, translation.features))
    for rows in subsets(len(matrix)) if translation.parts[0].fit.estimator.kernel != "precomputed" else ():
        some = _safe_indexing(translation.features, rows)
        if not same(matrix[np.ix_(rows, rows)], dense(function(some, some))):
            raise InputError(
                "its kernel takes something from the rows that it is given; hold it with kernel='precomputed'"
            )
    return Precomputed.of(matrix)


def _description(
    translation: Translation, model: Model, X: Any, points: list[Any] | None, notes: list[str]
) -> Description:
    convention, classes = translation.parts[0].fit.convention, translation.classes
    estimator = convention.estimator
    steps = [each for step in translation.steps for each in within(step)]
    held = [type(each.estimator).__name__ for each in steps if type(each) is FrozenEstimator]
    refitted = [type(each).__name__ for each in steps if type(each) is not FrozenEstimator]
    if getattr(estimator, "kernel", None) in ("rbf", "poly") and not convention.gamma_from_columns:
        (refitted if model.gamma_scale else held).append("gamma")
    if convention.gamma_from_rows and not model.gamma_scale:
        notes = [
            *notes,
            f"to replay a witness that names no gamma, set the fitted one, gamma={float(estimator._gamma)!r}",
        ]
    if (class_weight := getattr(estimator, "class_weight", None)) is not None:
        (refitted if class_weight == "balanced" else held).append("the class weights")
    return Description(
        estimator=" + ".join(type(each).__name__ for each in (*translation.steps, estimator)),
        classes=None if classes is None else classes.tolist(),
        rows=_index(X),
        points=points,
        refitted=list(dict.fromkeys(refitted)),
        held=list(dict.fromkeys(held)),
        notes=[f"{note[0].upper()}{note[1:]}." for note in (*translation.notes, *notes)],
        probability=convention.has_logistic_link and len(translation.parts) == 1 and not model.functionals,
    )


def _index(rows: Any) -> list[Any] | None:
    return rows.index.tolist() if hasattr(rows, "iloc") and rows.index.is_unique else None
