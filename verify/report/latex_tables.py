"""Column widths and page breaks of LaTeX tables. With fixed widths, one pass of TeX is enough."""

import math
from dataclasses import dataclass

from verify.report.blocks import Line, Number, Row, Table, spans

# All lengths are in em.
_GAP = 0.9
_LEAST_NAME, _LONG_NAME = 6.0, 12.0
_LINES_IN_A_PIECE = 32


def _width(line: Line) -> float:
    """A generous estimate."""
    width = 0.0
    for span in spans(line):
        if isinstance(span, Number):
            mantissa, _, exponent = span.text.partition("e")
            width += 0.5 * len(mantissa) - 0.2 * ("." in mantissa) + (1.55 + 0.45 * len(exponent) if exponent else 0)
        else:
            text = span if isinstance(span, str) else span.text
            width += sum(0.5 if character.isascii() else 0.8 for character in text) * (1 if text is span else 1.12)
    return width


@dataclass(frozen=True)
class Layout:
    columns: str
    least_width: float
    name_width: float


def layout(table: Table) -> Layout:
    """The short columns are as wide as their cells, and the names take the rest of the line."""
    cells = [table.header, *(row.cells for row in table.rows if row.kind == "data")]
    names, *widths = (round(max(map(_width, column)), 1) for column in zip(*cells, strict=True))
    taken = round(sum(widths) + _GAP * len(widths), 1)
    name_width = min(max(names, _LEAST_NAME), _LONG_NAME)
    short = "".join(rf"@{{\hspace{{{_GAP}em}}}}w{{r}}{{{width}em}}" for width in widths)
    columns = rf"@{{}}>{{\raggedright\arraybackslash}}p{{\dimexpr\linewidth-{taken}em}}{short}@{{}}"
    return Layout(columns, round(taken + name_width, 1), name_width)


def pages(table: Table) -> list[list[Row]]:
    """The rows in pieces that each fit a column, since longtable does not work on a two-column page."""
    widths = layout(table)
    pieces: list[list[Row]] = [[]]
    lines = 0
    for row in table.rows:
        room = widths.name_width if row.kind == "data" else widths.least_width
        needed = max(1, math.ceil(_width(row.cells[0]) / room))
        # A piece ends early at a heading, so that few experiments are split.
        limit = _LINES_IN_A_PIECE * (0.5 if row.kind == "heading" else 1)
        if pieces[-1] and lines + needed > limit:
            pieces.append([])
            lines = 0
        pieces[-1].append(row)
        lines += needed
    return pieces
