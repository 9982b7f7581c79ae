"""The one-line form of a loss or kernel: `huber:alpha=1`, `table:matrix=[[1,0],[0,1]]`."""

import re
import tomllib
from collections.abc import Mapping
from typing import Any

from verify.trusted.errors import InputError, quoted

_WORD = re.compile(r'"[^"]*"|\'[^\']*\'|[^\s,=\[\]{}"\']+')


def read_shorthand(text: str) -> dict[str, Any]:
    """What follows the colon is the inside of a TOML inline table, in which words and numbers need no quotes."""
    name, _, options = text.partition(":")
    # Quoting every word keeps decimals exact, and lets 1/3 through.
    inside = _WORD.sub(lambda word: word[0] if word[0][0] in "\"'" else f"'{word[0]}'", " ".join(options.split()))
    try:
        return dict(
            tomllib.loads(f"spec = {{ name = '', {inside} }}" if inside else "spec = {}")["spec"], name=name.strip()
        )
    except (tomllib.TOMLDecodeError, RecursionError):
        raise InputError(f"cannot read {quoted(text, 80)}; write it as name:key=value,key=value") from None


def write_shorthand(spec: Mapping[str, Any]) -> str:
    """The inverse of `read_shorthand`, for a table whose numbers are text."""

    def inside(table: Mapping[str, Any]) -> str:
        return ",".join(f"{key}={written(value)}" for key, value in table.items())

    def written(value: Any) -> str:
        if isinstance(value, Mapping):
            return "{" + inside(value) + "}"
        if isinstance(value, list):
            return "[" + ",".join(map(written, value)) + "]"
        return str(value) if _WORD.fullmatch(str(value)) else f"'{value}'"

    options = inside({key: value for key, value in spec.items() if key != "name"})
    return f"{spec['name']}:{options}" if options else str(spec["name"])
