"""Reading a suite, or the claims alone."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from math import prod
from pathlib import Path

from verify.data.files import check_cells
from verify.data.options import whole_number
from verify.model.claim import Claim
from verify.model.keys import Spec, check_keys, unknown
from verify.suites.build import Builder
from verify.suites.document import parse_document, read_text
from verify.suites.experiment import DEFAULT_DIGITS, Experiment, Suite
from verify.suites.sweeps import axes_of, expand, find_sweeps
from verify.trusted import limits
from verify.trusted.errors import InputError, located, quoted

BUILT_IN = Path(__file__).with_name("built_in.toml")

_KEYS = ("title", "digits", "experiment", "claim")


def read_suite(path: Path) -> Suite:
    with located(str(path)):
        text = read_text(path)
    return parse_suite(text, path.parent, str(path))


def parse_suite(text: str, folder: Path, name: str) -> Suite:
    """A suite whose data files lie in `folder`. Messages call it `name`."""
    with located(name):
        document = parse_document(text)
        check_keys(document, (), _KEYS, named=False)
        title = text_of(document, "title") if "title" in document else Path(name).stem
        with located("digits"):
            digits = whole_number(document.get("digits", DEFAULT_DIGITS), least=1)
            if digits > limits.DIGITS:
                raise InputError(f"{digits:,} is past the limit of {limits.DIGITS:,}")
        claims = tuple(_claims(document))
        return Suite(title, digits, _experiments(document, folder), claims)


@cache
def small_built_in_experiments() -> tuple[Experiment, ...]:
    """Those of two SVMs whose rows are written out in the suite. They are solved in a moment."""
    tables = parse_document(read_text(BUILT_IN))["experiment"]
    small = [table for table in tables if "x" in table["first"]["data"] and not any(find_sweeps(table))]
    return tuple(each for each in _experiments({"experiment": small}, BUILT_IN.parent) if each.regions is None)


def read_claims(path: Path, more_keys: Sequence[str] = ()) -> dict[Claim, Spec]:
    """Each claim, with those of `more_keys` that its table has."""
    with located(str(path)):
        document = parse_document(read_text(path))
        check_keys(document, (), _KEYS, named=False)
        claims = _claims(document, more_keys)
        if not claims:
            raise InputError("there is no [[claim]] table")
        return claims


def _experiments(document: Spec, folder: Path) -> tuple[Experiment, ...]:
    plans, count = [], 0
    for name, table in named_tables(document, "experiment"):
        with located(place_of("experiment", name)):
            axes = axes_of(list(find_sweeps(table)))
            count += prod(len(axis[0].values) for axis in axes)
            if count > limits.EXPERIMENTS:
                raise InputError(f"the suite and its sweeps go past the limit of {limits.EXPERIMENTS:,} experiments")
        plans.append((name, table, axes))
    if not plans:
        raise InputError("there is no [[experiment]] table")
    expanded = [list(expand(*plan)) for plan in plans]
    _check_distinct((name for group in expanded for name, _, _ in group), "experiment")
    builder, experiments = Builder(folder), []
    for (_, _, axes), group in zip(plans, expanded, strict=True):
        versions = prod(len(axis[0].values) for axis in axes if any(sweep.changes_rows for sweep in axis))
        for name, filled, series in group:
            with located(place_of("experiment", name)):
                experiments.append(builder.experiment(name, filled, series))
                rows = len(experiments[-1].first.measure.x)
                check_cells(versions * rows, f"{versions:,} versions of {rows:,} rows")
    return tuple(experiments)


def _claims(document: Spec, more_keys: Sequence[str] = ()) -> dict[Claim, Spec]:
    claims: dict[Claim, Spec] = {}
    for name, table in named_tables(document, "claim"):
        with located(place_of("claim", name)):
            check_keys(table, ("quantity", "bound"), ("when", "symbols", *more_keys))
            bound = str(table["bound"]) if type(table["bound"]) is int else text_of(table, "bound")
            when = text_of(table, "when") if "when" in table else None
            claim = Claim(name, text_of(table, "quantity"), bound, when, table.get("symbols", ()))
            claims[claim] = {key: table[key] for key in more_keys if key in table}
    return claims


def named_tables(document: Spec, kind: str) -> Iterator[tuple[str, Spec]]:
    tables = document.get(kind, [])
    if not isinstance(tables, list) or not all(isinstance(table, dict) for table in tables):
        raise InputError(f"{kind}: begin each one with [[{kind}]], in double brackets")
    names = []
    for number, table in enumerate(tables, 1):
        with located(f"{kind} {number}"):
            if "name" not in table:
                near = [key for key in table if key.lower().startswith("n")]
                raise unknown("key", near[0], ["name"]) if near else InputError("the key 'name' is missing")
            names.append(text_of(table, "name"))
    _check_distinct(names, kind)
    return zip(names, tables, strict=True)


def _check_distinct(names: Iterable[str], kind: str) -> None:
    seen = set()
    for name in names:
        if name in seen:
            raise InputError(f"{place_of(kind, name)}: two {kind}s have this name")
        seen.add(name)


def place_of(kind: str, name: str) -> str:
    return f"{kind} {quoted(name, 120)}"


def text_of(table: Spec, key: str) -> str:
    if not isinstance(table[key], str) or not table[key].strip():
        raise InputError(f"{key}: expected text in quotes, not {quoted(table[key])}")
    return table[key]
