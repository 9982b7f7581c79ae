"""Column widths and page breaks of LaTeX tables. With fixed widths, one pass of TeX is enough."""

import math
from dataclasses import dataclass

from verify.report.blocks import Line, Number, Row, Table, spans
from verify.report.escape import printed_length

# All lengths are in em.
_GAP = 0.9
_LEAST_NAME, _LONG_NAME = 6.0, 12.0
_LINES_IN_A_PIECE = 46


def _character_width(character: str) -> float:
    if character in "MW":
        return 1.0
    return 0.5 if " " <= character <= "~" else max(0.8, 0.55 * printed_length(character))


def _width(line: Line) -> float:
    """A generous estimate."""
    width = 0.0
    for span in spans(line):
        if isinstance(span, Number):
            mantissa, _, exponent = span.text.partition("e")
            width += 0.5 * len(mantissa) - 0.2 * ("." in mantissa) + (1.55 + 0.45 * len(exponent) if exponent else 0)
        else:
            text = span if isinstance(span, str) else span.text
            width += sum(map(_character_width, text)) * (1 if text is span else 1.12)
    return width


@dataclass(frozen=True)
class Layout:
    columns: str
    least_width: float
    stacked_width: float  # with each name on a line of its own


def layout(table: Table) -> Layout:
    """The short columns are as wide as their cells, and the names take the rest of the line."""
    cells = [table.header, *(row.cells for row in table.rows if row.kind == "data")]
    names, *widths = (round(max(map(_width, column)), 1) for column in zip(*cells, strict=True))
    taken = round(sum(widths) + _GAP * len(widths), 1)
    name_width = min(max(names, _LEAST_NAME), _LONG_NAME)
    short = "".join(rf"@{{\hspace{{{_GAP}em}}}}w{{r}}{{{width}em}}" for width in widths)
    columns = rf"@{{}}>{{\raggedright\arraybackslash}}p{{\dimexpr\linewidth-{taken}em}}{short}@{{}}"
    return Layout(columns, round(taken + name_width, 1), taken)


def _lines(row: Row, widths: Layout) -> int:
    """An upper estimate, whether or not the names are stacked."""
    room = min(widths.least_width - widths.stacked_width if row.kind == "data" else math.inf, widths.stacked_width)
    return max(1 + (row.kind == "data"), math.ceil(_width(row.cells[0]) / room))


def pages(table: Table) -> list[list[Row]]:
    """The rows in pieces that each fit a column, since longtable does not work on a two-column page."""
    widths = layout(table)
    pieces: list[list[Row]] = [[]]
    lines = 0
    for row in table.rows:
        # A piece ends early at a heading, so that few experiments are split.
        limit = _LINES_IN_A_PIECE * (0.4 if row.kind == "heading" else 1)
        if pieces[-1] and lines + _lines(row, widths) > limit:
            pieces.append([])
            lines = 0
        pieces[-1].append(row)
        lines += _lines(row, widths)
    return pieces


def bound_to_next(table: Table) -> list[bool]:
    """For each row of a longtable, whether the page must not end there: an experiment stays whole if it can."""
    widths, lines, bound = layout(table), math.inf, []
    for row in table.rows:
        lines = _lines(row, widths) + (0 if row.kind == "heading" else lines)
        bound.append(row.kind != "heading" and lines <= _LINES_IN_A_PIECE)
    # The last two rows stay with the closing rule.
    return [*bound[1:-1], True, True][-len(bound) :]
