"""`{ sweep = [a, b, …] }` in place of a value: one experiment for each."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from verify.experiments.suite.experiment import Series
from verify.model.keys import Spec, check_keys, items
from verify.trusted.errors import InputError, located

_Path = tuple[str | int, ...]
_LONGEST_VALUE = 60


@dataclass(frozen=True)
class Sweep:
    path: _Path
    values: Sequence[Any]

    @property
    def key(self) -> str:
        return _key(self.path)

    @property
    def changes_rows(self) -> bool:
        return self.path[0] in ("first", "second") and self.path[1:2] in ((), ("data",))

    def text(self, index: int) -> str:
        text = _text(self.values[index])
        return text if len(text) <= _LONGEST_VALUE else f"#{index + 1}"


def find_sweeps(value: Any, path: _Path = ()) -> Iterator[Sweep]:
    """The sweeps inside a value, in the file's order."""
    if isinstance(value, dict) and "sweep" in value and path:
        with located(_key(path)):
            check_keys(value, ["sweep"], named=False)
            values = items(value["sweep"], "sweep")
            if any(find_sweeps(values, path)):
                raise InputError("a sweep cannot hold another sweep")
        yield Sweep(path, values)
    elif isinstance(value, dict | list):
        for step, item in value.items() if isinstance(value, dict) else enumerate(value):
            if isinstance(item, dict | list):
                yield from find_sweeps(item, (*path, step))


def expand(name: str, table: Spec, sweeps: Sequence[Sweep]) -> Iterator[tuple[str, Spec, Series | None]]:
    """Each combination's name, table and series. A series runs along the last sweep."""
    if not sweeps:
        yield name, table, None
        return
    texts = [[sweep.text(i) for i in range(len(sweep.values))] for sweep in sweeps]
    for choice in itertools.product(*(range(len(sweep.values)) for sweep in sweeps)):
        filled, settings = table, []
        for sweep, own, i in zip(sweeps, texts, choice, strict=True):
            filled = _with(filled, sweep.path, sweep.values[i])
            settings.append(f"{sweep.key}={own[i]}")
        series = Series(_name(name, settings[:-1]), sweeps[-1].key, texts[-1][choice[-1]])
        yield _name(name, settings), filled, series


def _key(path: _Path) -> str:
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in path).removeprefix(".")


def _name(name: str, settings: Sequence[str]) -> str:
    return f"{name} ({', '.join(settings)})" if settings else name


def _text(value: Any) -> str:
    if isinstance(value, dict):
        rest = ",".join(f"{key}={_text(item)}" for key, item in value.items() if key != "name")
        return ":".join(filter(None, (_text(value.get("name", "")), rest)))
    if isinstance(value, list):
        return f"[{','.join(map(_text, value))}]"
    return str(value).lower() if isinstance(value, bool) else str(value)


def _with(container: Any, path: _Path, value: Any) -> Any:
    """A copy with `value` at `path`. What lies off the path is shared."""
    if not path:
        return value
    copy = container.copy()
    copy[path[0]] = _with(container[path[0]], path[1:], value)
    return copy
