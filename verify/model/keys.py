"""Reading the small tables that describe a loss, a kernel or a noise law."""

import importlib
import math
import pkgutil
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import MISSING, fields
from difflib import get_close_matches
from fractions import Fraction
from types import ModuleType
from typing import Any, get_args

import numpy as np

from verify.model.shorthand import read_shorthand
from verify.trusted import limits
from verify.trusted.errors import InputError, located, quoted
from verify.trusted.numbers.exact import exact, exact_text

Spec = Mapping[str, Any]

_DENSE_CELLS = limits.MEMORY_BYTES // 512


def unknown(what: str, name: object, known: Collection[str]) -> InputError:
    """The error for a name that is not in `known`, with the nearest one that is."""
    near = get_close_matches(str(name).lower(), known, 1)
    hint = f"did you mean {near[0]!r}?" if near else f"known: {', '.join(sorted(known)) or 'none'}"
    return InputError(f"unknown {what} {quoted(name)}; {hint}")


def check_keys(spec: Spec, required: Collection[str], optional: Collection[str] = (), named: bool = True) -> None:
    if not isinstance(spec, Mapping):
        raise InputError(f"expected a table of keys, not {quoted(spec)}")
    known = {*required, *optional, *(["name"] if named else [])}
    for key in spec:
        if key not in known:
            raise unknown("key", key, known)
    for key in required:
        if key not in spec:
            raise InputError(f"the key {key!r} is missing")


def read_fields(kind: Any, spec: Spec, named: bool = True) -> dict[str, Any]:
    """The fields of a dataclass that `spec` gives. Each is annotated with its reader, which takes value and key."""
    readers = {key.name: get_args(key.type)[1] for key in fields(kind)}
    check_keys(spec, [key.name for key in fields(kind) if key.default is MISSING], readers, named)
    return {key: read(spec[key], key) for key, read in readers.items() if key in spec}


def as_spec(description: object) -> Spec:
    """A table as it is, and "gaussian:width=2" or "gaussian:width=[1,2]" as the table that it abbreviates."""
    if isinstance(description, Mapping):
        return description
    if not isinstance(description, str):
        raise InputError(f"expected a name or a table with a name, not {quoted(description)}")
    return read_shorthand(description)


def name_of(spec: Spec, what: str, known: Collection[str]) -> str:
    if "name" not in spec:
        raise InputError(f"the {what} needs a name: one of {', '.join(sorted(known))}")
    if not isinstance(spec["name"], str) or spec["name"] not in known:
        raise unknown(what, spec["name"], known)
    return str(spec["name"])


def is_boolean(value: object) -> bool:
    return isinstance(value, bool | np.bool_)


def datum(value: Any) -> Fraction:
    """A cell of data. Here, unlike in a parameter, true and false are numbers."""
    return Fraction(bool(value)) if type(value) in (bool, np.bool_) else exact(value)


def plain_count(value: Any) -> Any:
    """A NumPy integer as Python's, whose powers do not wrap around. Anything else is left for the caller to judge."""
    return value.item() if isinstance(value, np.integer | np.ndarray) and value.ndim == 0 else value


def read_number(value: Any, key: str) -> Fraction:
    with located(key):
        return exact(value)


def positive(value: Any, key: str) -> Fraction:
    if (number := read_number(value, key)) <= 0:
        raise InputError(f"{key}: must be positive, not {exact_text(number)}")
    return number


def is_list(value: object) -> bool:
    # One kind of sparse matrix is a dictionary.
    return type(value) not in (int, float, str) and (
        type(value) in (list, tuple)
        or hasattr(value, "toarray")
        or (
            isinstance(value, Iterable)
            and not isinstance(value, str | bytes | Mapping)
            and getattr(value, "ndim", 1) > 0
        )
    )


def items(value: Any, key: str) -> list[Any]:
    """A non-empty list, array or data frame, item by item."""
    if type(value) is list and value:
        return value.copy()
    if not is_list(value):
        raise InputError(f"{key}: expected a list, not {quoted(value)}")
    if isinstance(value, set | frozenset):
        raise InputError(f"{key}: a set has no order; give a list")
    if hasattr(value, "toarray"):
        if math.prod(value.shape) > _DENSE_CELLS:
            raise InputError(f"{key}: with its zeros, the sparse matrix is past the limit of {_DENSE_CELLS:,} cells")
        value = value.toarray()
    elif hasattr(value, "iter_rows"):
        value = value.iter_rows()  # A frame of polars would give its columns.
    elif hasattr(value, "to_numpy") and hasattr(value, "astype"):
        # Iterating over a data frame would give its column names; one common dtype would round its integers.
        value = np.asarray(value.astype(object))
    listed = list(value.A if isinstance(value, np.matrix) else value)
    if not listed:
        raise InputError(f"{key}: the list is empty")
    return listed


def column_items(value: Any, key: str) -> list[Any]:
    """One item for each row, from a list or from a column vector."""
    listed = items(value, key)
    if not is_list(listed[0]):
        return listed
    rows = [items(row, f"{key}[{i}]") for i, row in enumerate(listed)]
    if (width := max(map(len, rows))) > 1:
        raise InputError(f"{key}: expected one value for each row, not {width} columns")
    return [item for (item,) in rows]


def numbers(value: Any, key: str, reader: Callable[[Any], Fraction] = exact) -> tuple[Fraction, ...]:
    read: list[Fraction] = []
    listed = items(value, key)
    try:
        for item in listed:
            read.append(reader(item))
    except InputError as error:
        raise InputError(f"{key}[{len(read)}]: {error}") from None
    return tuple(read)


def column(value: Any, key: str) -> tuple[Fraction, ...]:
    """Targets or weights."""
    return numbers(column_items(value, key), key, datum)


def modules_of(package: str) -> list[ModuleType]:
    """Every module of a package, so that a new loss or kernel is one new file."""
    found = pkgutil.iter_modules(importlib.import_module(package).__path__)
    return [importlib.import_module(f"{package}.{module.name}") for module in found]
