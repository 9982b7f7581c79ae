"""How many digits of another solver's values are right."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property, partial
from math import floor
from typing import Any

import numpy as np

from verify.model.keys import column_items, numbers
from verify.reference.mistakes import error_of, likely_mistake
from verify.trusted.certificates.certificate import Certificate
from verify.trusted.certificates.reference import unit
from verify.trusted.errors import InputError
from verify.trusted.numbers.balls import ball, lower, precision
from verify.trusted.numbers.exact import round_down, round_nearest, round_up
from verify.trusted.numbers.interval import Interval
from verify.trusted.problem.points import Points

# Values that are this good are not worth solving other problems for.
_BEYOND_SUSPICION = 10


@dataclass(frozen=True, eq=False)
class Grade:
    """A solver's values against a certified minimizer. `str` of it is a report.

    Unless `digits` is 0, every value is within 10^−digits·max(1, |true value|) of the truth. It is rounded down to a
    tenth, and is at most `vouched`, the digits of the reference itself. `worst` is the index of the value that sets it.
    `relative_digits` counts against the largest true value instead, and is None if all may be 0.
    """

    digits: float
    vouched: int
    worst: int
    relative_digits: float | None
    notes: tuple[str, ...]
    _values: Sequence[Fraction] = field(repr=False)
    _truth: Sequence[Interval] = field(repr=False)
    _indices: Sequence[int] = field(repr=False)  # by which the user knows each value
    _find_mistake: Callable[[], str | None] = field(repr=False)

    @cached_property
    def mistake(self) -> str | None:
        """A well-known mistake that the values fit far better than the problem. Asking solves some twenty variants."""
        if self.digits >= min(self.vouched, _BEYOND_SUSPICION):
            return None
        return self._find_mistake()

    def __str__(self) -> str:
        place = self._indices.index(self.worst)
        value, truth = self._values[place], self._truth[place]
        shown = min(int(self.digits) + 5, self.vouched + 1)
        lines = [
            f"{self.digits:g} digits are right in all {len(self._values):,} values; "
            f"the reference vouches for {self.vouched}.",
            f"Worst: value {self.worst + 1:,} (index {self.worst}) is {round_nearest(value, shown)}, and the minimizer "
            f"has {_central(truth, shown)}: off by at most {round_up(error_of(value, truth), 2)}.",
        ]
        if self.relative_digits is not None and abs(self.relative_digits - self.digits) >= 1:
            largest = round_nearest(_largest(self._truth), 3)
            lines.append(f"Relative to the largest true value, {largest}, {self.relative_digits:g} digits are right.")
        if self.mistake:
            lines.append(f"Likely mistake: {self.mistake}.")
        return "\n".join([*lines, *(f"Note: {note}." for note in self.notes)])


def grade_values(certified: Certificate, points: Points, digits: int, values: Any) -> Grade:
    """The certificate is trusted for no more than `digits`."""
    given, central = read_values(values, len(points)), certified.enclose(points)
    truth, notes = _nearest_optimum(certified, given, central)
    vouched = enclosed_digits(truth, digits)
    errors = [error_of(value, true) for value, true in zip(given, truth, strict=True)]
    scaled = [error / unit(true.lower, true.upper) for error, true in zip(errors, truth, strict=True)]
    worst, largest = scaled.index(max(scaled)), _largest(truth)
    unseen = max(largest, Fraction(1)) / 10**vouched
    relative = _digits_of(max(*errors, unseen) / largest, vouched) if largest else None
    right = _digits_of(scaled[worst], vouched)
    find_mistake = partial(likely_mistake, certified, points, given, central)
    return Grade(right, vouched, worst, relative, notes, given, truth, range(len(given)), find_mistake)


def _nearest_optimum(
    certified: Certificate, values: Sequence[Fraction], central: list[Interval]
) -> tuple[list[Interval], tuple[str, ...]]:
    """Where the optimal intercepts form an interval, any of them is right. `central` has its midpoint."""
    if (optimal := certified.ends()) is None:
        return central, ()
    least, greatest = optimal
    if (spread := (greatest.lower - least.upper) / 2) <= 0:
        return central, ()
    gaps = [value - true.lower for value, true in zip(values, central, strict=True)]
    shift = max(-spread, min(spread, (min(gaps) + max(gaps)) / 2))
    ends = f"from {round_up(least.upper, 6)} to {round_down(greatest.lower, 6)}"
    return [true + shift for true in central], (f"every intercept {ends} is optimal, and the nearest is taken",)


def read_values(values: Any, count: int) -> list[Fraction]:
    """One finite number for each point, as a list or as a column."""
    rows = numbers(column_items(values, "values"), "values")
    if len(rows) != count:
        raise InputError(f"values: there are {len(rows):,} of them for {count:,} points")
    return list(rows)


def check_digits_wanted(digits: Any) -> None:
    """Any values at all have 0 digits, so asking for those would pass everything."""
    if isinstance(digits, bool) or not isinstance(digits, int | float | np.integer | np.floating) or not digits > 0:
        raise InputError(f"digits: give a number above 0, not {digits!r}")


def shortfall(grade: Grade, wanted: float) -> str | None:
    """Why the grade does not show the digits wanted, if it does not."""
    if grade.digits >= wanted:
        return None
    if grade.digits == grade.vouched:
        return f"{wanted:g} digits were asked for, but the reference vouches for {grade.vouched}; solve it to more"
    return f"{wanted:g} digits were asked for, but only {grade.digits:g} are right"


def enclosed_digits(enclosures: Sequence[Interval], most: int) -> int:
    return int(_digits_of(max(each.width / unit(each.lower, each.upper) for each in enclosures), most))


def _digits_of(error: Fraction, most: int) -> float:
    if error * 10**most <= 1:
        return float(most)
    with precision(64):
        tenths = floor(10 * lower(-ball(error).log() / ball(Fraction(10)).log()))
    # Rounding must not cost a tenth where the error is a power of 10, or a hair below one.
    if tenths % 10 == 9 and error * Fraction(10) ** ((tenths + 1) // 10) <= 1:
        tenths += 1
    return max(tenths, 0) / 10


def _largest(truth: Sequence[Interval]) -> Fraction:
    return max(abs(true).lower for true in truth)


def _central(truth: Interval, digits: int) -> str:
    return "0" if 0 in truth else round_nearest((truth.lower + truth.upper) / 2, digits)
