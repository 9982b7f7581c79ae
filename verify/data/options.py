"""The data keys, checked. They come typed from a suite and as text from the command line."""

# ruff: noqa: RUF009
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from functools import partial
from typing import Any

from verify.model.keys import Spec, check_keys, is_list, items, unknown
from verify.trusted.errors import InputError, located, quoted

DELIMITERS = {"tab": "\t", "semicolon": ";", "bar": "|", "comma": ",", "space": " "}
_FORMATS = {"csv": "csv", "tsv": "csv", "libsvm": "libsvm", "npz": "npz", "arff": "arff"}

Column = str | int


def option(key: str, value: str) -> str:
    """An option as a message names it, for a suite and for the command line."""
    typed = value if value in ("true", "false", "N", "0", "1") or value.startswith("[") else f'"{value}"'
    return f"{key} = {typed} (--{key.replace('_', '-')} {value.strip('[]')})"


def integer(value: object) -> int | None:
    return int(str(value)) if re.fullmatch(r"\s*[+-]?[0-9]{1,18}\s*", str(value)) else None


def whole_number(value: object, least: int = 0) -> int:
    number = integer(value)
    if number is None or number < least:
        raise InputError(f"expected a whole number, at least {least} and of at most 18 digits, not {quoted(value)}")
    return number


def _text(value: object) -> str:
    if is_list(value) or isinstance(value, Mapping) or not str(value).strip():
        raise InputError(f"expected one name or value, not {quoted(value)}")
    return str(value)


def _column(value: object) -> Column:
    return value if type(value) is int else _text(value)


def _choice(choices: Mapping[str, Any], value: object) -> Any:
    if isinstance(value, str) and value in choices.values():
        return value
    if str(value).lower() not in choices:
        raise unknown("value", value, choices)
    return choices[str(value).lower()]


_flag = partial(_choice, {"true": True, "false": False, "yes": True, "no": False})
_ANYWHERE, _TABLES = ("x", "builtin", "file"), ("builtin", "file")


def _columns(value: object) -> tuple[Column, ...]:
    return tuple(map(_column, items(value, "columns") if is_list(value) else [value]))


def _key(read: Callable[[Any], Any], sources: tuple[str, ...] = ("file",), default: Any = None) -> Any:
    """How a key is read, and the sources of rows that it goes with."""
    return field(default=default, metadata={"read": read, "sources": sources})


@dataclass(frozen=True)
class Options:
    file: str | None = _key(_text)
    builtin: str | None = _key(_text, ("builtin",))
    format: str | None = _key(partial(_choice, _FORMATS))
    sheet: str | None = _key(_text)
    encoding: str = _key(_text, default="utf-8")
    delimiter: str | None = _key(partial(_choice, {**DELIMITERS, r"\t": "\t"}))
    decimal: str | None = _key(partial(_choice, {"point": ".", "comma": ","}))
    header: bool | None = _key(_flag)
    skip: int = _key(whole_number, default=0)
    dimension: int | None = _key(partial(whole_number, least=1))
    first_index: int | None = _key(partial(_choice, {"0": 0, "1": 1}))
    target: Column | None = _key(_column, _TABLES)
    features: tuple[Column, ...] | None = _key(_columns, _TABLES)
    one_hot: tuple[Column, ...] = _key(_columns, _TABLES, ())
    weight: Column | None = _key(_column, _TABLES)
    group: Column | None = _key(_column, _TABLES)
    missing: str = _key(partial(_choice, {"drop": "drop", "refuse": "refuse"}), _TABLES, "refuse")
    rows: int | None = _key(partial(whole_number, least=1), _ANYWHERE)
    positive: str | None = _key(_text, _ANYWHERE)
    standardize: bool | None = _key(_flag, _ANYWHERE)


KEYS_BY_SOURCE = {
    source: (*own, "noise", *(key.name for key in fields(Options) if source in key.metadata["sources"]))
    for source, own in {"x": ("x", "y", "weights"), "builtin": (), "file": ()}.items()
}
KEYS = frozenset(key for keys in KEYS_BY_SOURCE.values() for key in keys)


def source_of(keys: Spec) -> str:
    sources = [source for source in KEYS_BY_SOURCE if source in keys]
    if len(sources) != 1:
        raise InputError("give the rows in one way: `x` and `y`, or `file`, or `builtin`")
    return sources[0]


def read_options(keys: Spec) -> Options:
    check_keys(keys, (), KEYS, named=False)
    source = source_of(keys)
    for key in keys:
        if key not in KEYS_BY_SOURCE[source]:
            fitting = " or ".join(f"`{name}`" for name, known in KEYS_BY_SOURCE.items() if key in known)
            raise InputError(f"the key {key!r} goes with {fitting}, not with `{source}`")
    if source == "x" and "y" not in keys:
        raise InputError("the key 'y' is missing")
    values = {}
    for given in (each for each in fields(Options) if each.name in keys):
        with located(given.name):
            values[given.name] = given.metadata["read"](keys[given.name])
    return Options(**values)
