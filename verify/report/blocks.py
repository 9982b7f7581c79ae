"""The report as plain data, which the LaTeX and the HTML both set. A `str` is always text, never markup."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal


@dataclass(frozen=True)
class Math:
    """`text` stands in where `latex` is not fit to be set."""

    latex: str
    text: str


@dataclass(frozen=True)
class Number:
    """A decimal as it is to be shown. With a key, macros.tex holds it too."""

    text: str
    key: str | None = None


@dataclass(frozen=True)
class Styled:
    text: str
    style: str  # "strong", "label" or a verdict


class Notated(str):
    """Text of our own, whose symbols, such as δ and K₁, follow the reader's notation in a fragment."""


Span = str | Math | Number | Styled
Line = Span | Sequence["Line"]


def spans(line: Line) -> list[Span]:
    return [line] if isinstance(line, Span) else [span for part in line for span in spans(part)]


def joined(lines: Iterable[Line], separator: str) -> Line:
    return [part for line in lines for part in (separator, line)][1:]


def prose(text: str, *values: Line) -> Line:
    """One of the report's own sentences, with $mathematics$ in it. A user's text comes in as the value for a {}."""
    given, parts = iter(values), filter(None, re.split(r"(\$.*?\$|\{\})", text))
    return [next(given) if part == "{}" else Math(part[1:-1], part[1:-1]) if part[0] == "$" else part for part in parts]


@dataclass(frozen=True)
class Paragraph:
    line: Line


@dataclass(frozen=True)
class Bullets:
    items: Sequence[Line]


@dataclass(frozen=True)
class Row:
    """A heading or an aside has one cell, as wide as the table."""

    cells: Sequence[Line]
    kind: Literal["data", "heading", "aside"] = "data"


@dataclass(frozen=True)
class Table:
    """The first column holds names and wraps. The others are short and set flush right."""

    name: str
    caption: Line
    header: Sequence[Line]
    rows: Sequence[Row]


@dataclass(frozen=True)
class Statement:
    name: str
    title: str
    source: str
    hypotheses: Sequence[Line]
    left: Math
    bound: Math
    constants: Sequence[tuple[Math, Math]]
    axioms: Sequence[str]


@dataclass(frozen=True)
class Picture:
    pdf: bytes
    svg: bytes
    bare_pdf: bytes  # without its text
    lettering: str  # that text, in LaTeX


@dataclass(frozen=True)
class Figure:
    name: str
    caption: Line
    picture: Picture
    numbers: Sequence[Sequence[str | Decimal | float | None]]  # the rows of its CSV file


Block = Paragraph | Bullets | Table | Statement | Figure


class Document:
    """`sections` go by their titles. A block or a section with nothing in it is left out."""

    def __init__(self, title: str, subtitle: str, sections: dict[str, Sequence[Block | None]]) -> None:
        self.title, self.subtitle = title, subtitle
        filled = {name: [block for block in own if block and not _is_empty(block)] for name, own in sections.items()}
        self.sections = {name: own for name, own in filled.items() if own}
        self.blocks = [block for own in filled.values() for block in own]


def _is_empty(block: Block) -> bool:
    return block in (Paragraph(""), Bullets([])) or (isinstance(block, Table) and not block.rows)
