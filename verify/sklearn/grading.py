"""A fitted estimator against the minimizers of the problems that it sets out to solve."""

import math
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from verify.model.problem import Problem
from verify.reference.grading import Grade, grade_values
from verify.sklearn.mistakes import mistake_of_the_fit
from verify.sklearn.translate import Part, Translation, translate
from verify.solve.minimizer import minimize
from verify.solve.numbers import to_float
from verify.trusted.errors import InputError, quoted


def problem_of(
    estimator: Any, X: Any, y: Any, sample_weight: Any = None, *, intercept: str = "free", part: int | None = None
) -> Problem:
    """The problem that `estimator.fit(X, y, sample_weight)` solves. Raises InputError if it is none of this package's.

    `intercept="fixed"` gives another one, to which the theorems apply: a fitted free intercept becomes the offset, and
    an unbounded kernel gets the least box around 0 that holds the rows.
    Of several problems, `part` picks one: a class, a pair of classes or a target, counted from 0.
    """
    if intercept not in ("free", "fixed"):
        raise InputError(f"intercept: give 'free' or 'fixed', not {quoted(intercept)}")
    translation = translate(estimator, X, y, sample_weight)
    count = len(translation.parts)
    if part not in range(count) and (part is not None or count > 1):
        what = f"{count} targets" if translation.classes is None else f"{len(translation.classes)} classes"
        raise InputError(f"part: for its {what} it solves {count} problems, so choose one from 0 to {count - 1}")
    chosen = translation.parts[int(part or 0)]
    problem = chosen.fit.problem(chosen.column)
    if intercept == "free":
        return problem
    reaches = (max(map(abs, column)) or 1 for column in zip(*problem.x, strict=True))
    box = [(-reach, reach) for reach in reaches] if problem.kernel.why_unbounded(problem.space) else None
    offset = chosen.fit.attribute("intercept_", chosen.column)[0] if problem.intercept else 0
    return problem.replace(lam=problem.lam, intercept=False, offset=offset, box=box)


def grade(estimator: Any, X: Any, y: Any, sample_weight: Any = None, *, digits: int = 20) -> Grade:
    """How many digits of a fitted estimator's values at X are right. Give the data on which it was fitted.

    Of several problems, the worst one's grade is given. Its `worst` is a row of X.
    """
    translation = translate(estimator, X, y, sample_weight)
    grades = [_grade(part, digits) for part in translation.parts]
    worst = min(grades, key=lambda each: each.digits)
    notes = [*worst.notes, *translation.notes]
    if grades[1:]:
        name, best = _name(translation, grades.index(worst)), max(each.digits for each in grades)
        notes.insert(0, f"this is the worst of {len(grades)} problems, that of {name}; the best has {best:g} digits")
    return replace(worst, vouched=min(each.vouched for each in grades), notes=tuple(notes))


def _name(translation: Translation, index: int) -> str:
    classes, signs = translation.classes, translation.parts[index].output.y_by_class
    if classes is None or signs is None:
        return f"target {index}"
    other = "the rest" if all(signs) else f"class {classes[signs.index(-1)]}"
    return f"class {classes[signs.index(1)]} against {other}"


def _grade(part: Part, digits: int) -> Grade:
    fit, column = part.fit, part.column
    problem, values = fit.problem(column), fit.fitted[fit.rows(column), column]
    if problem.moved_by_shift:
        # Further digits would be those of another matrix than the estimator's.
        digits = min(digits, int(-math.log10(problem.moved_by_shift)))
    found = grade_values(minimize(problem, digits).certified, problem.measure.x, digits, values)
    rows = part.rows.tolist()
    truth = np.array([to_float(each.lower) for each in found._truth])
    find_mistake = partial(mistake_of_the_fit, fit, column, truth, found._find_mistake)
    notes = (*found.notes, *(caveat.rstrip(".") for caveat in problem.kernel.caveats))
    return replace(found, notes=notes, worst=rows[found.worst], _indices=rows, _find_mistake=find_mistake)
