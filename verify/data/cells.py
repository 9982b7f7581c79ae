"""One cell: a number with its decimal mark, a gap, or text."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from verify.data.options import option
from verify.data.table import Column, Table, folded
from verify.model.keys import datum
from verify.trusted.errors import InputError, quoted
from verify.trusted.numbers.exact import exact

_MISSING = frozenset({"", "?", "na", "n/a", "#n/a", "<na>", "nan", "null"})
_TRUTH = {"false": Fraction(0), "true": Fraction(1)}
_SIGN = "[+−-]?"
_PLAIN = re.compile(rf"{_SIGN}(?:\d+(?:[.,]\d*)?(?<!,)|[.,]\d+)(?:[eE]{_SIGN}\d+)?(?:/\d+)?", re.ASCII)
# The bulk of any file.
_SHORT = re.compile(r"(-?\d{1,40})\.(\d{1,40})", re.ASCII)
_GROUPED = re.compile(rf"{_SIGN}[1-9]\d{{0,2}}([.,'’ \u00a0\u202f])\d{{3}}(?:\1\d{{3}})*(?:(?!\1)[.,]\d+)?", re.ASCII)
# No exact reading exists for these, but a row of them is data and must not pass for a header or a title.
_DECORATED = re.compile(rf"{_SIGN}(?:inf(?:inity)?|[(<>$€£]* ?\d[\d.,]* ?[)%$€£]*)", re.IGNORECASE)
STATE_MARK = f"name the decimal mark with {option('decimal', 'point')} or {option('decimal', 'comma')}"

Label = Fraction | str


def is_missing(cell: Any) -> bool:
    return cell.lower() in _MISSING if isinstance(cell, str) else cell != cell


def is_truth(cell: Any) -> bool:
    return isinstance(cell, str) and cell.lower() in _TRUTH


def is_number(cell: str) -> bool:
    """Whether a cell is a number under some convention."""
    return bool(_PLAIN.fullmatch(cell) or _GROUPED.fullmatch(cell))


def is_numeric(cell: str) -> bool:
    return is_number(cell) or is_truth(cell) or bool(_DECORATED.fullmatch(cell))


def is_text(cell: str) -> bool:
    return not is_missing(cell) and not is_numeric(cell)


@dataclass(frozen=True)
class Notation:
    """How numbers are written. Thousands separators are read only once the user has `stated` the decimal mark."""

    mark: str = "."
    stated: bool = False

    def number(self, cell: Any) -> Fraction:
        if not isinstance(cell, str):
            return datum(cell)
        if self.mark == "." and (decimal := _SHORT.fullmatch(cell)):
            return Fraction(int(decimal[1] + decimal[2]), 10 ** len(decimal[2]))
        if is_truth(cell):
            return _TRUTH[cell.lower()]
        text, grouped = cell, _GROUPED.fullmatch(cell)
        if grouped and grouped[1] != self.mark:
            if not self.stated:
                raise InputError(f"{quoted(cell)} may have a thousands separator; {STATE_MARK}")
            text = text.replace(grouped[1], "")
        if ("," if self.mark == "." else ".") in text and is_number(cell):
            mark = "point" if self.mark == "." else "comma"
            raise InputError(f"{quoted(cell)} does not fit the decimal {mark} of this file; write all numbers one way")
        return exact(text.replace(self.mark, ".").replace("−", "-") if _PLAIN.fullmatch(text) else cell)

    def numbers(self, column: Column, remedy: str = "") -> list[Fraction]:
        """`remedy` is what to do about a column of text."""
        numbers = dict.fromkeys(column.cells, Fraction(0))
        try:
            for cell in numbers:
                numbers[cell] = self.number(cell)
        except InputError as error:
            words = all(isinstance(each, str) and is_text(each) for each in numbers)
            raise column.refusal(cell, gap(cell) if is_missing(cell) else f"{error}{remedy * words}") from None
        for cell in filter(is_truth, numbers):
            if not set(numbers.values()) <= {0, 1}:
                raise column.refusal(cell, f"{quoted(cell)} stands among other numbers")
        return [numbers[cell] for cell in column.cells]

    def label(self, cell: Any) -> Label:
        """1, 1.0 and +1 are one label, and so are Yes and yes."""
        with suppress(InputError):
            return self.number(cell)
        return folded(str(cell))


def notation_of(table: Table, columns: Sequence[Column], stated: str | None, remedy: str = STATE_MARK) -> Notation:
    """The decimal mark of the cells in use. Where 1,234 could be either of two numbers, the user has to say."""
    if stated or table.format != "csv":
        return Notation(stated or ".", bool(stated))
    # Where semicolons part the cells, a point is as likely to group thousands as to mark decimals.
    for mark in ",." if table.delimiter == ";" else ",":
        doubt = None
        for column in columns:
            for cell in column.cells:
                if mark in cell and _PLAIN.fullmatch(cell):
                    if not _GROUPED.fullmatch(cell):
                        return Notation(mark)
                    cause = f"could have a decimal mark or a thousands separator; {remedy}"
                    doubt = doubt or column.refusal(cell, f"{quoted(cell)} {cause}")
        if doubt:
            raise doubt
    return Notation()


def gap(cell: object) -> str:
    return "the value is missing" + (f" ({quoted(cell)})" if cell != "" else "")
