"""Another solver's fitted values: one number a line, or a NumPy array."""

import re
from fractions import Fraction
from pathlib import Path

from verify.data.cells import is_number, notation_of
from verify.data.columns import point_columns
from verify.data.delimited import ONE_COLUMN, read_delimited
from verify.data.formats import read_table
from verify.data.options import Options
from verify.data.table import Table
from verify.trusted.errors import InputError, located


def load_values(path: Path) -> tuple[Fraction, ...]:
    with located(str(path)):
        table = read_table(path, Options(), _from_text)
        return tuple(number_columns(table, 1, "one number a line")[0])


def number_columns(table: Table, count: int, expected: str) -> list[list[Fraction]]:
    """All the cells of a file that has no options of its own, but for an index."""
    try:
        columns = [table.column(j) for j in point_columns(table, None, count)]
    except InputError:
        raise InputError(f"{table.line(0)}: expected {expected}, not {table.width:,} columns") from None
    notation = notation_of(table, columns, None, remedy="write the numbers with a decimal point")
    return list(map(notation.numbers, columns))


def _from_text(text: str, options: Options) -> Table:
    # NumPy 2 prints its scalars in this way.
    text = re.sub(r"np\.float\d+\(([^()\n]*)\)", r"\1", text)
    return read_delimited(text, Options(delimiter=ONE_COLUMN) if _has_decimal_commas(text) else options)


def _has_decimal_commas(text: str) -> bool:
    """Whether a comma is a decimal mark. It is not under a header of two names, nor after the row's number."""
    lines = [line for line in map(str.strip, text.split("\n")) if line]
    first = next((i for i, line in enumerate(lines) if is_number(line) and line[0] != ","), len(lines))
    starts = [line.partition(",")[0] for line in lines[first:] if "," in line and is_number(line)]
    numbered = any(starts == [str(start + i) for i in range(len(lines) - first)] for start in (0, 1))
    return bool(starts) and not numbered and not (first and "," in lines[first - 1])
