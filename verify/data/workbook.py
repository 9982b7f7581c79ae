"""A sheet of an Excel or OpenDocument workbook, as text with tabs: its title and header are found as in any table."""

import csv
import io
import re

from verify.data.files import check_cells
from verify.data.options import Options, option
from verify.notation.words import listed
from verify.trusted.errors import InputError, quoted


def is_workbook(content: bytes) -> bool:
    return bool(re.match(rb"(?s)\xd0\xcf\x11\xe0|PK\x03\x04.*(xl/workbook\.|opendocument\.spreadsheet)", content))


def sheet_as_text(content: bytes, options: Options) -> tuple[str, list[str]]:
    """The text, and what to tell the user."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        every = (book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names)
        sheets = {sheet.name: sheet for sheet in every if sheet.end}
    except CalamineError as error:
        raise InputError(f"it is a workbook, but cannot be read ({quoted(error, 120)})") from None
    name = next(iter(sheets)) if len(sheets) == 1 and options.sheet not in book.sheet_names else options.sheet
    if name not in sheets:
        raise InputError(
            f"the sheets that hold anything are {listed(map(quoted, sheets)) or 'none'}; "
            f"name that of the data with {option('sheet', 'NAME')}, and keep any other table in a file of its own"
        )
    last_row, last_column = sheets[name].end or (0, 0)
    check_cells((last_row + 1) * (last_column + 1))
    text, rows = io.StringIO(), sheets[name].to_python(skip_empty_area=False)
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows([_text(c, options) for c in row] for row in rows)
    return text.getvalue(), [f"The sheet {quoted(name)} was read."] * (len(sheets) > 1)


def _text(cell: object, options: Options) -> str:
    """A number as the decimal that was typed, with the mark of any numbers that are stored as text."""
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0").replace(".", options.decimal or ".")
    return " ".join(str(cell).splitlines())
