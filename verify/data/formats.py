"""From a file in any format to a table."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from verify.data.arff import is_arff, read_arff
from verify.data.arrays import is_numpy, read_arrays
from verify.data.files import decode, read_unpacked
from verify.data.libsvm import is_libsvm, read_libsvm
from verify.data.options import Options
from verify.data.parquet import is_parquet, read_parquet
from verify.data.table import Table
from verify.data.workbook import is_workbook, sheet_as_text


def read_table(
    path: Path, options: Options, from_text: Callable[[str, Options], Table], indices: range | int | None = None
) -> Table:
    """By the content, unless `options` name the format. `indices` are the features that a LIBSVM file has to match."""
    content = read_unpacked(path)
    if is_workbook(content):
        text, notes = sheet_as_text(content, options)
        table = from_text(text, replace(options, delimiter="\t"))
        return replace(table, notes=(*notes, *table.notes))
    if is_parquet(content):
        return read_parquet(content)
    if options.format == "npz" or (options.format is None and is_numpy(content)):
        return read_arrays(content, options)
    text = decode(content, options.encoding)
    kind = options.format or ("arff" if is_arff(text) else "libsvm" if is_libsvm(text) else "csv")
    if kind == "libsvm":
        return read_libsvm(text, options, indices)
    return read_arff(text, options) if kind == "arff" else from_text(text, options)
