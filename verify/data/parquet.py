"""Apache Parquet. A float is its binary value, as in the data frame that was saved."""

import io

from verify.data.files import check_cells
from verify.data.table import Table
from verify.notation.words import listed
from verify.trusted.errors import InputError, quoted


def is_parquet(content: bytes) -> bool:
    return content.startswith(b"PAR1\x15")


def read_parquet(content: bytes) -> Table:
    from pyarrow import ArrowException, parquet

    try:
        file = parquet.ParquetFile(io.BytesIO(content))
        check_cells(file.metadata.num_rows * file.metadata.num_columns)
        table = file.read()
    except (ArrowException, OSError) as error:
        raise InputError(f"it is Parquet, but cannot be read ({quoted(error, 120)})") from None
    # pandas saves its index as the last columns, where it would pass for the target.
    index = [name for name in (table.schema.pandas_metadata or {}).get("index_columns", ()) if isinstance(name, str)]
    table = table.drop_columns(index)
    if not table.num_rows or not table.num_columns:
        raise InputError("the file has no rows")
    rows = list(zip(*(map(_cell, column.to_pylist()) for column in table.columns), strict=True))
    notes = (f"The index of the data frame is left out: {listed(map(quoted, index))}.",) if index else ()
    return Table("typed", tuple(table.column_names), rows, notes=notes)


def _cell(value: object) -> float | str:
    return value if isinstance(value, float) else "" if value is None else str(value).strip()
