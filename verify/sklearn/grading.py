"""A fitted estimator against the minimizer of the problem that it sets out to solve."""

from typing import Any

from verify.model.problem import Problem
from verify.reference.grading import Grade, grade_values, read_values
from verify.sklearn.translate import translate
from verify.solve.minimizer import minimize


def problem_of(estimator: Any, X: Any, y: Any, sample_weight: Any = None) -> Problem:
    """The problem that `estimator.fit(X, y, sample_weight)` solves. Raises InputError if the theory has none.

    A free intercept becomes the problem's offset. liblinear's penalised one becomes a last, constant feature.
    """
    return translate(estimator, X, y, sample_weight).problem


def grade(estimator: Any, X: Any, y: Any, sample_weight: Any = None, *, digits: int = 20) -> Grade:
    """How many digits of a fitted estimator's values at X are right. Give the data on which it was fitted."""
    problem, notes = translate(estimator, X, y, sample_weight)
    outputs = getattr(estimator, "decision_function", estimator.predict)(X)
    values = [value - problem.offset for value in read_values(outputs, len(problem.measure.x))]
    return grade_values(problem, problem.measure.x, minimize(problem, digits).enclose(), digits, values, notes)
