"""CSV and its relatives: finding the delimiter, the title lines and the header."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from verify.data.cells import is_missing, is_number, is_numeric, is_text, is_truth
from verify.data.files import check_cells
from verify.data.headers import are_row_names, may_be_names
from verify.data.options import DELIMITERS, Options, option
from verify.data.table import Table, folded
from verify.notation.words import counted, listed
from verify.trusted.errors import InputError, quoted

_SAMPLE = 200
ONE_COLUMN = "\0"
_SUMMARIES = ("total", "totals", "grand total", "sum", "mean", "average")
SAY_HEADER = f"say which with {option('header', 'true')} or {option('header', 'false')}"
_SKIP = f"{option('skip', 'N')} leaves out the first N lines"


class _Row(NamedTuple):
    line: int
    cells: list[str]

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))

    @property
    def end(self) -> int:
        """The number of cells up to the last one that is not empty."""
        return next(j for j in range(len(self.cells), 0, -1) if self.cells[j - 1])

    @property
    def comment(self) -> bool:
        return self.cells[0].startswith("#") and not is_missing(self.cells[0])

    def text(self) -> str:
        return quoted(", ".join(filter(None, self.cells)), 60)


def read_delimited(text: str, options: Options, known: Sequence[str] | None = None, numbers: str = SAY_HEADER) -> Table:
    """`known` holds the names of the first file's columns, by which a header of numbers can be told from data.

    `numbers` is the answer where a first row could be a header of numbers: "header", "data", or what to ask for.
    """
    check_cells(text.count("\n"))
    lines = text.split("\n")[options.skip :]
    delimiter = options.delimiter or _delimiter(lines)
    check_cells(len(lines) + text.count(delimiter))
    every = list(_rows(lines, delimiter, options.skip))
    rows = [row for row in every if any(row.cells)]
    if not rows:
        raise InputError("the file has no rows")
    if options.header is None and known and set(rows[0].cells) <= set(known):
        options = replace(options, header=True)
    short = None if options.header is False else _short_header(rows, lines, options.skip)
    if short is None:
        titles, header = _head(rows, options.header, numbers)
    else:
        titles, header = rows[:short], _Row(rows[short].line, ["", *rows[short].cells])
    body = rows[len(titles) + bool(header) :][: options.rows]
    if not body:
        raise InputError(f"the file has no rows below its header, line {rows[-1].line}")
    if options.rows is None and folded(body[-1].cells[0]).rstrip(":") in _SUMMARIES:
        remedy = f"{option('rows', 'N')} takes the first N rows, and {len(body) - 1} are above it"
        raise InputError(f"line {body[-1].line}: {body[-1].text()} looks like a summary, not data; {remedy}")
    kept = _columns(header, body)
    skipped = listed((f"line {row.line} ({row.text()})" for row in titles), 3)
    notes = [f"Skipped above the table: {skipped}."] if titles else []
    if short is not None:
        notes.append("The header has one name too few, so the first column is taken for row names, as R writes them.")
    if kept[-1] >= len(kept):
        notes.append("Columns that are wholly empty are left out, and are not counted.")
    if empty := [row.line for row in every if body[0].line < row.line < body[-1].line and not any(row.cells)]:
        below = next(i for i, row in enumerate(body) if row.line > empty[0])
        notes.append(
            f"Empty rows are left out, and are not counted: {listed((f'line {line}' for line in empty), 5)}. "
            f"So row {below}, counting from 0, is line {body[below].line}."
        )
    names = (
        None if header is None else [header.cells[0].removeprefix("#" if delimiter == " " else "# "), *header.cells[1:]]
    )
    return Table(
        "csv",
        None if names is None else tuple(names[j] for j in kept),
        [[row.cells[j] for j in kept] for row in body],
        [row.line for row in body],
        tuple(notes),
        delimiter,
        empty=tuple(j for j in range(len(body[0].cells)) if j not in kept),
    )


def _rows(lines: Sequence[str], delimiter: str, skipped: int = 0, strict: bool = True) -> Iterator[_Row]:
    if delimiter == " ":
        lines = [re.sub("^# +", "#", line.expandtabs(1).strip()) for line in lines]
    ended = (line.rstrip(" ") + "\n" for line in lines)
    reader = csv.reader(ended, delimiter=delimiter, skipinitialspace=True, strict=strict)
    line = skipped + 1
    try:
        for cells in reader:
            yield _Row(line, list(map(str.strip, cells)))
            line = skipped + reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"line {line}: a quotation mark is out of place or a cell is too long ({error})") from None


def _delimiter(lines: Sequence[str]) -> str:
    """The delimiter under which most of the text reads as numbers."""
    sample = [line[:2_000] for line in islice(filter(str.strip, lines), _SAMPLE)]

    def score(delimiter: str) -> int:
        # Line by line, so that a stray quotation mark cannot hide the lines below it.
        rows = [row for line in sample for row in _rows([line], delimiter, strict=False) if any(row.cells)]
        if not rows or _usual_length(rows) < 2:
            return 0
        return 1 + sum(
            len(cell) for row in rows if row.cells[1:] for cell in row.cells if is_number(cell) or is_truth(cell)
        )

    scores = {delimiter: score(delimiter) for delimiter in DELIMITERS.values()}
    return max(scores, key=scores.__getitem__) if max(scores.values()) > 1 else _without_numbers(sample)


def _without_numbers(sample: Sequence[str]) -> str:
    """The delimiter where none of them parts two numbers: the file has one column, or it will be refused."""
    last = sample[-1].strip().strip('"') if sample else ""
    return next((mark for mark in "\t;|," if mark in last and not is_number(last)), ONE_COLUMN)


def _usual_length(rows: Sequence[_Row]) -> int:
    with_digits = [row for row in rows if any(map(str.isdigit, "".join(row.cells)))]
    return Counter(len(row.cells) for row in reversed(with_digits or rows)).most_common(1)[0][0]


def _short_header(rows: Sequence[_Row], lines: Sequence[str], skipped: int) -> int | None:
    """Where the header is, if it has a name for each column but the first."""
    length = _usual_length(rows[:_SAMPLE])
    at = next(i for i, row in enumerate(rows) if len(row.cells) == length) - 1
    if at < 0 or not rows[at].filled == len(rows[at].cells) == length - 1 or rows[at].comment:
        return None
    body = [row for row in rows[at + 1 :] if len(row.cells) == length]
    in_quotes = all(lines[row.line - 1 - skipped].lstrip().startswith('"') for row in (rows[at], *body))
    above = any(is_numeric(cell) for row in rows[: at + (not in_quotes)] for cell in row.cells)
    if above or not any(row.cells[-1] for row in body) or not any(map(is_numeric, body[0].cells[1:])):
        return None
    # A title of one cell is told from the name of one column by its quotes alone.
    names = [row.cells[0] for row in body]
    labels = all(name.isdigit() or is_text(name) for name in names)
    return at if labels and are_row_names(names, in_quotes) and (length > 2 or in_quotes) else None


def _head(rows: Sequence[_Row], has_header: bool | None, numbers: str) -> tuple[Sequence[_Row], _Row | None]:
    """The title lines and the header. A line that could be data is never taken for either."""
    if has_header is False:
        return [], None
    sample = rows[:_SAMPLE]
    length = _usual_length(sample)
    usual = [row for row in sample if len(row.cells) == length]
    if not any(is_numeric(cell) for row in sample for cell in row.cells):
        # Of text alone. A first row is like the others if one of its words comes again in its column.
        first = next((row for row in usual if row.filled > 1), usual[0])
        below = {(j, cell) for row in usual if row.line > first.line for j, cell in enumerate(row.cells) if cell}
        if not has_header and below & set(enumerate(first.cells)):
            raise InputError(f"line {first.line}: {first.text()} could be a header or data; {SAY_HEADER}")
        return rows[: rows.index(first)], first
    numeric = [j for j in range(length) if _mostly_numbers([row.cells[j] for row in usual])]
    width = max((row.end for row in usual if any(map(is_numeric, row.cells))), default=length)

    def is_data(row: _Row) -> bool:
        misfits = any(is_text(row.cells[j]) for j in numeric if j < len(row.cells))
        return not misfits and not row.comment and (any(map(is_numeric, row.cells)) or not any(map(is_text, row.cells)))

    def spans(row: _Row) -> bool:
        # pandas and R leave the name of their first column empty.
        names = row.filled + (not row.cells[0])
        return len(row.cells) >= width and row.end <= longest and names >= min(2, len(numeric), width)

    start = next((i for i, row in enumerate(sample) if is_data(row)), len(sample))
    longest = max([length, *(len(row.cells) for row in sample[start : start + 1])])
    above = [i for i in range(start) if spans(rows[i]) and not _is_title(rows[i], width, rows[i + 1 : start])]
    for i in above:
        if has_header or _names_columns(rows[i]):
            return rows[:i], rows[i]
    if above:
        raise InputError(f"line {rows[above[0]].line}: {rows[above[0]].text()} could be a header or data; {SAY_HEADER}")
    if start == len(sample):
        raise InputError(f"line {rows[0].line}: {rows[0].text()} does not begin a table of numbers; {_SKIP}")
    if has_header:
        return rows[:start], rows[start]
    if start and rows[start - 1].filled > 1 and not rows[start - 1].comment:
        raise _ragged(rows[start - 1], width, f"line {rows[start].line}")
    if _numbers_columns(rows[start], sample[start + 1 :], numbers):
        return rows[:start], rows[start]
    return rows[:start], None


def _mostly_numbers(cells: Sequence[str]) -> bool:
    """Whether numbers prevail from the first of them on. What stands above it may be a title."""
    first = next((i for i, cell in enumerate(cells) if is_numeric(cell)), len(cells))
    return sum(map(is_numeric, cells[first:])) > sum(map(is_text, cells[first:]))


def _is_title(row: _Row, width: int, below: Sequence[_Row]) -> bool:
    """Whether a line as wide as the table is a title all the same: one padded cell, or set apart from a header."""
    if row.filled == 1 and row.cells[0] and width > 1:
        return True
    headers = [other for other in below if other.filled >= row.filled and not any(map(is_numeric, other.cells))]
    return bool(headers) and (row.comment or width == 1 or row.filled < width - 1 or headers[-1].line > row.line + 1)


def _names_columns(row: _Row) -> bool:
    """Whether a row is all names, allowing for the 0, 1, 2, … that pandas gives to columns without one."""
    numbers = [cell for cell in row.cells if is_numeric(cell) and not is_truth(cell)]
    return not numbers or (len(numbers) > 2 and numbers == list(map(str, range(len(numbers)))))


def _numbers_columns(first: _Row, others: Sequence[_Row], numbers: str) -> bool:
    """Whether a first row of numbers is a header. Where it may be one, the user has to say."""
    cells = first.cells[: first.end]
    if cells == ["", *map(str, range(len(cells) - 1))] and all(row.cells[0].isdigit() for row in others):
        return True
    # Beside an index, whose name is empty.
    indexed = int(not cells[0])
    doubtful = may_be_names(cells[indexed:], [row.cells[indexed:] for row in others])
    if doubtful and numbers in ("header", "data"):
        return numbers == "header"
    remedy = numbers if doubtful else SAY_HEADER
    for j, cell in enumerate(cells):
        classes = Counter(row.cells[j] for row in others if j < len(row.cells))
        doubtful |= is_text(cell) and cell not in classes and len(classes) > 1 and min(classes.values()) > 1
    if doubtful:
        raise InputError(f"line {first.line}: {first.text()} could be a header or data; {remedy}")
    return False


def _columns(header: _Row | None, body: Sequence[_Row]) -> list[int]:
    """The columns that hold anything, once every row is known to have them all."""
    length = _usual_length(body[:_SAMPLE])
    model = header or next(row for row in body if len(row.cells) == length)
    rows = [header, *body] if header else body
    width = max(row.end for row in rows if len(row.cells) == len(model.cells))
    for row in rows:
        if not row.end <= width <= len(row.cells):
            raise _ragged(row, width, f"line {model.line}")
    return [j for j in range(width) if any(row.cells[j] for row in rows)]


def _ragged(row: _Row, width: int, model: str) -> InputError:
    return InputError(
        f"line {row.line}: {row.text()} has {counted(len(row.cells), 'cell')}, but {model} has {width}. "
        f"A cell that holds the delimiter needs quotes; {option('delimiter', 'semicolon')} names another delimiter, "
        f"{_SKIP}, and {option('rows', 'N')} stops after N rows"
    )
