"""Weka's ARFF, dense or sparse."""

import re

from verify.data.files import check_cells
from verify.data.options import Options
from verify.data.table import Table
from verify.trusted.errors import InputError, quoted

_START = re.compile(r"(?:\s*+%.*+)*+\s*+@relation\s", re.IGNORECASE)
_DECLARATION = re.compile(r"^[ \t]*(@relation|@attribute)[ \t]+", re.IGNORECASE | re.MULTILINE)
_NOT_NOMINAL = re.compile(
    r"""^(@attribute (?:'.*?'|".*?"|\S+))[ \t]+(?:numeric|real|integer|date)\b.*""", re.IGNORECASE | re.MULTILINE
)


def is_arff(text: str) -> bool:
    return bool(_START.match(text))


def read_arff(text: str, options: Options) -> Table:
    # The copy of liac-arff in scikit-learn. SciPy's reader drops surplus cells in silence, and has no sparse rows.
    from sklearn.externals import _arff

    text, declarations = _DECLARATION.subn(r"\1 ", "\n".join(text.split("\n")[options.skip :]))
    check_cells(declarations * text.count("\n"))
    try:
        # Declared as text, a number keeps all its digits.
        document = _arff.loads(_NOT_NOMINAL.sub(r"\1 string", text))
    except (_arff.ArffException, ValueError) as error:
        raise InputError(f"it is ARFF, but cannot be read: {quoted(_cause(error), 200)}") from None
    if not document["data"]:
        raise InputError("the file has no rows below @data")
    rows = [["?" if cell is None else str(cell).strip() for cell in row] for row in document["data"]]
    return Table("typed", tuple(name for name, _ in document["attributes"]), rows)


def _cause(error: Exception) -> str:
    """The library formats its message with %, and fails on a row that has one."""
    return str(getattr(error, "message", error)).replace("%d", str(getattr(error, "line", "")), 1)
