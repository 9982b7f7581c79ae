"""Reference files on disk."""

import os
from pathlib import Path
from typing import Any

from verify.check.stated import FORMAT
from verify.files import check_writable, is_stream, json_bytes, read_json, write_atomically, write_stream
from verify.trusted import limits
from verify.trusted.errors import InputError


def read_document(path: Path) -> Any:
    if os.path.isfile(path) and (size := path.stat().st_size) > limits.REFERENCE_BYTES:
        with path.open("rb") as file:
            kind = "an audit" if b'"neighbourhood"' in file.read(2**16) else "a reference"
        if size > (limit := limits.AUDIT_BYTES if kind == "an audit" else limits.REFERENCE_BYTES):
            raise InputError(f"{path}: it is past the limit of {limit // 2**20:,} MiB for {kind}")
    return read_json(path, "a file that verify wrote")


def check_replaceable(path: Path) -> None:
    """Only an earlier reference may be written over."""
    if is_stream(path):
        return
    check_writable(path.parent)
    if not os.path.lexists(path):
        return
    try:
        earlier = read_document(path)
    except InputError:
        earlier = None
    if not (isinstance(earlier, dict) and earlier.get("format") == FORMAT and {"problem", "radius"} <= set(earlier)):
        raise InputError(
            f"{path}: it exists and is not a reference that verify wrote, so it is kept; move it or choose another name"
        )


def write_document(document: dict[str, Any], path: Path) -> None:
    check_replaceable(path)
    content = json_bytes(document)
    if len(content) > limits.REFERENCE_BYTES:
        raise InputError(f"{path}: it would be past the limit of {limits.REFERENCE_BYTES // 2**20} MiB for a reference")
    if is_stream(path):
        write_stream(path, content)
    else:
        write_atomically({path: content})
