"""Which of a fitted estimator's predictions would survive other rows, labels and settings."""

import warnings
from fractions import Fraction
from typing import Any

import numpy as np
from sklearn.svm import NuSVC, NuSVR

from verify.auditing import several
from verify.auditing.document import Record, document_of
from verify.auditing.request import count, request_for
from verify.auditing.result import Audit, workers_for
from verify.auditing.search import Search
from verify.auditing.wording import middle
from verify.model.own_loss import of_the_margin
from verify.model.problem import Problem
from verify.sklearn.conventions import OURS, RIDGE, SGD, penalty_parameter
from verify.sklearn.translate import translate
from verify.sklearn.translation import Part, Rule, Translation
from verify.trusted.errors import InputError, quoted
from verify.trusted.neighbourhoods.classes import Contest, Election
from verify.trusted.numbers.exact import exact

_LISTED = 10


def audit(
    estimator: Any,
    X: Any,
    y: Any,
    X_test: Any,
    *,
    sample_weight: Any = None,
    drop: int = 0,
    flip: int = 0,
    C: Any = None,
    alpha: Any = None,
    lam: Any = None,
    gamma: Any = None,
    width: Any = None,
    tolerance: Any = None,
    budget: int | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
) -> Audit:
    """As `verify.audit`, of the exact minimizer of the problem that `estimator.fit(X, y, sample_weight)` solves.

    `C`, `alpha` and `gamma` are ranges (low, high) of the estimator's own parameters. With more than two classes,
    a prediction is stable if its class stays. It warns where the estimator's own fit predicts otherwise.
    """
    translation = translate(estimator, X, y, sample_weight)
    parts, classes = translation.parts, translation.classes
    _check(translation, count(drop, "drop"), count(flip, "flip"), C, tolerance)
    if translation.held and (drop or flip):
        raise InputError(
            f"a fit on other rows would choose these anew, which an audit cannot follow: {'; '.join(translation.held)}"
        )
    changes = {"drop": drop, "flip": flip, "lam": lam, "C": C, "alpha": alpha, "width": width, "gamma": gamma}
    changes |= {"tolerance": tolerance, "budget": None if budget is None else count(budget, "budget") // len(parts)}
    requests = [request_for(_problem(p), p.inputs(X_test), fitted_alpha=_alpha_of(p), **changes) for p in parts]
    searches = [Search(request, workers_for(jobs, scheduler)) for request in requests]
    if len(parts) == 1:
        document = document_of(searches[0].run(), parts[0].rows.tolist())
    elif classes is None:
        document = several.of_targets(searches)
    else:
        contests = tuple(Contest(tuple(p.rows.tolist()), int(p.positive or 0), p.negative) for p in parts)
        document = several.of_classes(searches, Election(contests, translation.rule is Rule.VOTES), _names(classes))
    document["problem"]["rows"] = 1 + max(int(part.rows.max()) for part in parts)
    document["notes"] += _notes(translation)
    if differing := _differing(translation, document, X_test, searches[0].tolerance):
        listed = ", ".join(map(str, differing[:_LISTED])) + ", …" * (len(differing) > _LISTED)
        note = f"The estimator's own fit predicts otherwise than the exact minimizer at these points: {listed}."
        document["notes"].append(note)
        warnings.warn(f"{note} A smaller tol or a larger max_iter may mend that.", stacklevel=2)
    return Audit(document)


def _check(translation: Translation, drop: int, flip: int, C: Any, tolerance: Any) -> None:
    parts, estimator = translation.parts, translation.parts[0].fit.estimator
    if isinstance(estimator, NuSVC | NuSVR):
        raise InputError("the ν forms cannot be audited: the C-problem that is equivalent to ν changes with the rows")
    if C is not None and isinstance(estimator, RIDGE + SGD):
        raise InputError("C range: this estimator has no C; give a range of alpha")
    if translation.classes is None:
        return
    if len(parts) > 1:
        if tolerance is not None:
            raise InputError("tolerance: with more than two classes, it is the predicted class that is audited")
        if flip and parts[0].negative is not None:
            raise InputError(
                "flip: with classes in pairs, a new label would add the row to other pairs, which an audit cannot do; "
                "OneVsRestClassifier can be audited"
            )
    if flip and getattr(estimator, "class_weight", None) is not None:
        raise InputError(
            "flip: under class_weight a new label changes the row's weight too, which an audit cannot do; "
            "with sample_weight in its place, each row keeps its weight"
        )
    for part in parts:
        for own, label in ((part.positive, 1), (part.negative, -1)):
            if own is not None and (size := part.problem.measure.y.count(label)) <= drop + flip:
                name = quoted(_names(translation.classes)[own])
                raise InputError(
                    f"the neighbourhood can empty the class {name}, of size {size:,}, and a new fit would not know it"
                )


def _names(labels: np.ndarray) -> list[Any]:
    """As JSON can hold them."""
    return [label if isinstance(label, int | float | str) else str(label) for label in labels.tolist()]


def _problem(part: Part) -> Problem:
    """Some classifiers regress on the labels ±1. As a loss of the margin, that has labels to flip."""
    regresses_on_labels = part.positive is not None and part.problem.loss.family.argument != "margin"
    return part.problem.replace(loss=of_the_margin(part.problem.loss)) if regresses_on_labels else part.problem


def _alpha_of(part: Part) -> Fraction | None:
    if isinstance(part.fit.estimator, OURS):
        return None
    name, value = penalty_parameter(part.fit.estimator, part.fit.column)
    return exact(value) if name.startswith("alpha") else None


def _notes(translation: Translation) -> list[str]:
    notes = ["The audit is of the exact minimizer of the estimator's problem, which its own fit only comes near to."]
    if translation.held:
        notes.append(f"Held as fitted, where a new fit would choose again: {'; '.join(translation.held)}.")
    return notes


def _differing(translation: Translation, document: Record, X_test: Any, tolerance: Fraction | None) -> list[int]:
    values, points = translation.values(X_test), document["points"]
    if "class" in points[0]:
        own = _names(translation.predict(values))
        return [i for i, point in enumerate(points) if point["class"] not in (None, own[i])]
    theirs = np.array([values[i, point.get("target", 0)] for i, point in enumerate(points)])
    if tolerance is not None:
        ours = np.array([float(middle(point["value"])) for point in points])
        return np.flatnonzero(np.abs(theirs - ours) > float(tolerance)).tolist()
    low, high = np.array([point["value"] for point in points], float).T
    return np.flatnonzero(((low > 0) & (theirs <= 0)) | ((high < 0) & (theirs >= 0))).tolist()
