"""What every format is read into: rows of cells that know their place in the file."""

import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from verify.trusted.errors import quoted

# The formats whose columns are named by the user.
NAMED = ("csv", "typed")


@dataclass(frozen=True)
class Table:
    """`target` and `features` are the columns that the format itself gives those roles.

    `format` is "csv", "libsvm", "npz", or "typed" for one that states its columns' names and knows its numbers.
    """

    format: str
    names: tuple[str, ...] | None
    rows: Sequence[Sequence[Any]]
    lines: Sequence[int] | None = None
    notes: tuple[str, ...] = ()
    delimiter: str | None = None
    target: int | None = None
    features: tuple[int, ...] | None = None
    arrays: Mapping[str, Sequence[int]] = field(default_factory=dict)
    empty: tuple[int, ...] = ()  # where the file has wholly empty columns, which are not among the cells
    start_is_open: bool = False  # whether LIBSVM's indices might start at 0, though they are read from 1

    @property
    def width(self) -> int:
        return len(self.rows[0])

    @cached_property
    def columns(self) -> list[tuple[Any, ...]]:
        return list(zip(*self.rows, strict=True))

    def cells(self, rows: Sequence[int], column: int) -> Sequence[Any]:
        """`rows` are in order."""
        whole = self.columns[column]
        return whole if len(rows) == len(whole) else [whole[i] for i in rows]

    def name(self, column: int) -> str:
        return quoted(self.names[column], 120) if self.names and self.names[column] else f"#{column}"

    def line(self, row: int) -> str:
        return f"line {self.lines[row]}" if self.lines else f"row {row}"

    def place(self, row: int, column: int) -> str:
        named = self.names and self.names[column]
        return f"{self.line(row)}, column {self.name(column) if named else f'{column} (counting from 0)'}"


def folded(text: str) -> str:
    """Text without the differences that a reader would not count: case, spacing and the form of accents."""
    return " ".join(unicodedata.normalize("NFC", text).casefold().split())
