"""What a fitted estimator is in this package's terms: problems with one real function each, and a rule over them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import Enum
from typing import Any

import numpy as np

from verify.model.problem import Problem


class Rule(Enum):
    """From the values of the parts to a prediction."""

    VALUES = "regression: the values themselves, one part for each target"
    SIGN = "one part, whose sign picks the class"
    LARGEST = "one part for each class against the rest: the largest value wins"
    VOTES = "one part for each pair of classes: most votes win, and of equals the first class"
    VOTES_THEN_SUMS = "as VOTES, but of equals the class with the largest sum of values in its favour"


@dataclass(frozen=True)
class Fit:
    """A plain estimator with the arguments of its `fit`, and the rows and column of its values that a part is about."""

    estimator: Any
    X: Any
    y: np.ndarray
    sample_weight: Any
    rows: np.ndarray
    column: int


@dataclass(frozen=True)
class Part:
    """Row i of `problem` is row `rows[i]` of X. Values above 0 favour the class `positive`.

    The problem has a `C` if a fit on fewer rows would keep that, and else only its λ.
    """

    problem: Problem
    rows: np.ndarray
    positive: int | None  # an index into the classes, and None in a regression
    negative: int | None  # None also for all the other classes together
    inputs: Callable[[Any], Any]  # from rows as the estimator takes them, through any pipeline, to the problem's points
    fit: Fit


@dataclass(frozen=True)
class Translation:
    """`values` gives the estimator's own values at some rows, with a column for each part and in that part's sign.

    `held` names what the fit took from all the rows, so that a fit on other rows would change more than the rows.
    """

    parts: tuple[Part, ...]
    classes: np.ndarray | None
    rule: Rule
    values: Callable[[Any], np.ndarray]
    notes: tuple[str, ...] = ()
    held: tuple[str, ...] = ()

    def after(self, transform: Callable[[Any], Any]) -> "Translation":
        """For rows that first go through `transform`."""

        def composed(function: Callable[[Any], Any]) -> Callable[[Any], Any]:
            return lambda rows: function(transform(rows))

        parts = tuple(replace(part, inputs=composed(part.inputs)) for part in self.parts)
        return replace(self, parts=parts, values=composed(self.values))

    def name_of(self, index: int) -> str:
        part = self.parts[index]
        if self.classes is None:
            return f"target {index}"
        other = "the rest" if part.negative is None else f"class {self.classes[part.negative]}"
        return f"class {self.classes[part.positive]} against {other}"

    def predict(self, values: np.ndarray) -> np.ndarray:
        """What the estimator predicts where its parts have these values."""
        if self.classes is None:
            return values
        if self.rule is Rule.LARGEST:
            return self.classes[values.argmax(axis=1)]
        votes, sums = np.zeros((2, len(values), len(self.classes)))
        for part, column in zip(self.parts, values.T, strict=True):
            for side, sign in ((part.positive, 1), (part.negative, -1)):
                votes[:, side] += sign * column > 0
                sums[:, side] += sign * column
        if self.rule is Rule.VOTES_THEN_SUMS:
            votes = np.where(votes == votes.max(axis=1, keepdims=True), sums, -np.inf)
        return self.classes[votes.argmax(axis=1)]
