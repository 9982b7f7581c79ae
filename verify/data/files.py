"""The bytes and the text of a user's file, within the limits."""

import bz2
import gzip
import io
import lzma
import os
import re
import zlib
from pathlib import Path
from typing import Any

from verify.data.options import option
from verify.files import open_input
from verify.trusted import limits
from verify.trusted.errors import InputError, quoted

FILE_BYTES = limits.MEMORY_BYTES // 32
# A cell is held as text, as a fraction and again as a scaled fraction.
CELLS = limits.MEMORY_BYTES // 512

_UNPACKERS: dict[bytes, Any] = {rb"\x1f\x8b": gzip, rb"BZh\d(1AY&SY|\x17rE8P)": bz2, rb"\xfd7zXZ\0": lzma}
# By how they begin, so that the refusal does not blame the encoding.
_NOT_READ = {
    rb"\x28\xb5\x2f\xfd": "packed with zstd",
    rb"(?s).{257}ustar[\0 ]": "a tar archive",
    rb"ARROW1\0": "a Feather file",
    rb"\x89HDF": "an HDF5 file",
    rb"MATLAB \d\.\d MAT-file": "a MATLAB file",
    rb"(RDX\d\n)?X\n\0\0\0": "an R object (.rds or .RData)",
    rb"\x80[\x02-\x05]": "a Python pickle, which is never loaded",
    rb"<stata_dta>": "a Stata file",
    rb"SQLite format 3\0": "an SQLite database",
    rb'\s*(\[\s*)?\{\s*"': "JSON",
}


def read_bytes(path: Path, limit: int = FILE_BYTES) -> bytes:
    try:
        with open_input(path) as file:
            # A pipe has no size.
            size = os.fstat(file.fileno()).st_size
            content = b"" if size > limit else file.read(size or limit + 1)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read the file: {getattr(error, 'strerror', None) or error}") from None
    if max(size, len(content)) > limit:
        raise InputError(f"the file is past the limit of {limit // 2**20} MiB")
    return content


def read_unpacked(path: Path) -> bytes:
    """The bytes of a data file, which may be compressed."""
    content = read_bytes(path)
    if library := next((library for start, library in _UNPACKERS.items() if re.match(start, content)), None):
        try:
            content = library.open(io.BytesIO(content)).read(FILE_BYTES + 1)
        except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
            raise InputError(f"it is compressed, but cut short or damaged ({error})") from None
        if len(content) > FILE_BYTES:
            raise InputError(f"unpacked, the file is past the limit of {FILE_BYTES // 2**20} MiB")
    for start, kind in _NOT_READ.items():
        if re.match(start, content):
            raise InputError(f"it is {kind}; give the table as CSV, .xlsx, Parquet, ARFF, LIBSVM or .npz")
    return content


def decode(content: bytes, encoding: str = "utf-8", remedy: str | None = None) -> str:
    """Text without a byte-order mark, with every line ending as a line feed."""
    remedy = remedy or f"save it as UTF-8 text, or name its encoding, as in {option('encoding', 'cp1252')} or utf-16"
    try:
        text = content.decode(encoding)
    except UnicodeDecodeError as error:
        lines = content[: error.start + 1].splitlines()
        place = f"line {len(lines)}, column {len(lines[-1])}"
        raise InputError(
            f"{place}: the byte 0x{content[error.start]:02x} is not {encoding.upper()}; {remedy}"
        ) from None
    except (LookupError, ValueError):
        raise InputError(f"encoding: {quoted(encoding)} is not an encoding of this file; {remedy}") from None
    if "\0" in text:
        raise InputError(f"the file holds zero bytes, so it is not {encoding.upper()} text; {remedy}")
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def check_cells(count: int, what: str = "the file") -> None:
    if count > CELLS:
        raise InputError(f"{what} would make {count:,} cells, past the limit of {CELLS:,} that fit in memory")
