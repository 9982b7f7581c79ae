"""A reference as an object. Every way of making one goes through the check."""

from copy import deepcopy
from fractions import Fraction
from math import inf
from os import PathLike
from pathlib import Path
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from verify.check.faults import digest
from verify.check.reference import check_document
from verify.check.storage import read_document, write_document
from verify.model.problem import Problem
from verify.reference.document import reference_document
from verify.reference.grading import Grade, grade_values
from verify.solve.backends import GramCache
from verify.solve.minimizer import Minimizer
from verify.trusted.errors import InputError, located
from verify.trusted.numbers.interval import Interval
from verify.trusted.problem.points import Points


class Reference:
    """A problem and its certified minimizer f*, to store and to test other solvers against.

    Make one with `of` or `load`, or from the parsed JSON of a file. Values are those of f* plus any free
    intercept, without the offset. Wherever `points` is left out, the problem's rows are meant, in their order.
    """

    def __init__(self, document: dict[str, Any]) -> None:
        self._checked = check_document(document)
        self._document = deepcopy(document)

    @classmethod
    def of(cls, minimizer: Minimizer, at: Any = None) -> "Reference":
        """`at` holds further points whose enclosures the file is to state."""
        points = None if at is None else minimizer.problem.read_inputs(at, "at")
        document = reference_document(minimizer, points, GramCache())
        if not document["digits"]:
            raise InputError("the minimizer is not certified to even one digit, so it can be no reference")
        return cls(document)

    @classmethod
    def load(cls, path: str | PathLike[str]) -> "Reference":
        """Read a file and certify it again. Raises InputError unless everything that it states is borne out."""
        document = read_document(Path(path))
        with located(str(path)):
            return cls(document)

    def save(self, path: str | PathLike[str]) -> None:
        """Write it atomically. The only file that it replaces is another reference."""
        write_document(self._document, Path(path))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._document,)

    def __repr__(self) -> str:
        return f"Reference({self.problem!r}, digits={self.digits})"

    @property
    def problem(self) -> Problem:
        return cast(Problem, self._checked.stated.problem)

    @property
    def digits(self) -> int:
        return self._checked.stated.digits

    @property
    def radius(self) -> Fraction:
        """A certified bound on the distance of the stored function from f*, in the kernel's Hilbert space."""
        return self._checked.stated.radius

    @property
    def intercept(self) -> Interval:
        """It holds the midpoint of the optimal intercepts. It is exactly 0 if the problem has no free intercept."""
        return Interval(*self._checked.stated.intercept or (Fraction(0), Fraction(0)))

    @property
    def at(self) -> Points:
        """The further points of the file, as exact numbers."""
        return self._checked.stated.at

    def enclose(self, points: Any = None) -> list[Interval]:
        """Intervals that hold f* at any points of the problem's space."""
        return self._checked.certified.enclose(self._inputs(points))

    def predict(self, points: Any = None, *, strict: bool = True) -> NDArray[np.float64]:
        """f* correctly rounded to float64.

        Where an enclosure's two ends round differently, as around an exact 0, the rounding is unknown and InputError
        is raised. With `strict=False` such a value is 0.0 if its enclosure holds 0, and else its rounded centre.
        """
        rounded = []
        for i, value in enumerate(self.enclose(points)):
            if strict and _nearest(value.lower) != _nearest(value.upper):
                raise InputError(
                    f"point {i}: the ends of {value} round to different float64 numbers; "
                    "solve to more digits (330 settle a 0), or pass strict=False"
                )
            rounded.append(0.0 if 0 in value else _nearest((value.lower + value.upper) / 2))
        return np.array(rounded)

    def grade(self, values: Any, points: Any = None) -> Grade:
        """How many digits of a solver's values are right. Raises InputError on NaN, infinity or a wrong count."""
        return grade_values(self._checked.certified, self._inputs(points), self.digits, values)

    def _inputs(self, points: Any) -> Points:
        return self.problem.measure.x if points is None else self.problem.read_inputs(points, "points")


def named(reference: Reference, columns: tuple[str, ...]) -> Reference:
    """The same reference, with these names for its columns."""
    document = {**reference._document, "columns": list(columns)}
    del document["sha256"]
    return Reference({**document, "sha256": digest(document)})


def _nearest(value: Fraction) -> float:
    """Python divides whole numbers with correct rounding, but raises where that gives an infinity."""
    try:
        return float(value)
    except OverflowError:
        return inf if value > 0 else -inf
