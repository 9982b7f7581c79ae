"""Walks everything that a trusted object holds, or would compute and keep."""

import gc
from collections.abc import Mapping
from functools import cached_property, partial
from types import FunctionType, MethodType

import numpy as np


def writable_parts(root):
    """The paths of all arrays that can be written to, and of the lists, dicts and sets behind public names alone."""
    seen, pending, found = {}, [(type(root).__name__, root)], []
    while pending:
        path, value = pending.pop()
        public = "._" not in path
        if (id(value), public) in seen:
            continue
        seen[id(value), public] = value
        if value.flags.writeable if isinstance(value, np.ndarray) else public and isinstance(value, list | dict | set):
            found.append(path)
        pending += [(path + step, part) for step, part in _parts(value)]
    return found


def _parts(value):
    if isinstance(value, np.ndarray):
        return [(".base", value.base)]
    if isinstance(value, Mapping):
        return [(f"[{key!r:.20}]", entry) for key, entry in value.items()]
    if isinstance(value, MethodType):
        return [(".__self__", value.__self__)]
    if isinstance(value, partial):
        return [("._bound", (value.func, value.args, value.keywords))]
    if hasattr(value, "cache_info"):
        return [("._cached", gc.get_referents(value))]
    if isinstance(value, FunctionType):
        return [("._closure", [cell.cell_contents for cell in value.__closure__ or ()])]
    parts = [(f"[{i}]", entry) for i, entry in enumerate(value)] if isinstance(value, tuple | list | set) else []
    # A solver may be held as a source of proposals, which are checked.
    if type(value).__module__.startswith("verify.") and not type(value).__module__.startswith("verify.solve"):
        kept = [name for name in dir(type(value)) if isinstance(getattr(type(value), name, None), cached_property)]
        parts += [(f".{name}", getattr(value, name)) for name in {*getattr(value, "__dict__", ()), *kept}]
    return parts
