"""What every format is read into: rows of cells that know their place in the file."""

import unicodedata
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from verify.trusted.errors import InputError, quoted

# The formats whose columns are named by the user.
NAMED = ("csv", "typed")


class Column(NamedTuple):
    """The cells in use, and where the k-th of them stands."""

    cells: Sequence[Any]
    place: Callable[[int], str]

    def refusal(self, cell: Any, cause: str) -> InputError:
        return InputError(f"{self.place(self.cells.index(cell))}: {cause}")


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

    def column(self, j: int, rows: Sequence[int] | None = None) -> Column:
        whole, kept = self.columns[j], rows or range(len(self.rows))
        name = self.name(j) if self.names and self.names[j] else f"{j} (counting from 0)"
        return Column([whole[i] for i in kept], lambda k: f"{self.line(kept[k])}, column {name}")

    def name(self, column: int) -> str:
        return quoted(self.names[column], 120) if self.names and self.names[column] else f"#{column}"

    def line(self, row: int) -> str:
        return f"line {self.lines[row]}" if self.lines else f"row {row}"


def folded(text: str) -> str:
    """Text without the differences that a reader would not count: case, spacing and the form of accents."""
    return " ".join(unicodedata.normalize("NFC", text).casefold().split())
