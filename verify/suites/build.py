"""From one experiment's table to its two problems."""

from collections.abc import Callable, Hashable, Sequence
from fractions import Fraction
from itertools import repeat
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from verify.auditing.request import Request, model_of, request_for
from verify.data import Data, load_data
from verify.data.matrices import kernel_for
from verify.data.options import KEYS, KEYS_BY_SOURCE, source_of
from verify.data.scaling import Scaling
from verify.model.keys import Spec, check_keys
from verify.model.loss import read_loss
from verify.model.problem import Problem
from verify.model.regions import read_regions
from verify.suites.experiment import DEFAULT_P, Experiment, Series
from verify.suites.perturb import PERTURBATIONS, perturbed
from verify.trusted import limits
from verify.trusted.errors import InputError, located
from verify.trusted.numbers.exact import exact, exact_text, round_nearest
from verify.trusted.problem.loss import Loss
from verify.trusted.problem.points import Points
from verify.trusted.problem.problem import OPTIONAL_KEYS

T = TypeVar("T")

_STRENGTHS = ("lambda", "C")
_ONE_REGION: list[Spec] = [{}]

# What belongs to the first problem's own rows, and so does not pass to a second one that brings new rows.
_OF_THE_ROWS = ("x", "y", "weights", "file", "builtin", "rows", "noise", *PERTURBATIONS)
_REMOVABLE = ("weights", "weight", "rows", "noise", *PERTURBATIONS)


class Builder:
    """Builds the experiments of one suite, reading each distinct loss, kernel and data description once."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._known: dict[Hashable, Any] = {}

    def experiment(self, name: str, table: Spec, series: Series | None) -> Experiment:
        check_keys(table, ("loss", "first"), ("second", "p", "audit", *OPTIONAL_KEYS))
        with located("loss"):
            loss = self._once(("loss", repr(table["loss"])), lambda: read_loss(table["loss"]))
        with located("p"):
            p = exact(table.get("p", DEFAULT_P))
            if p < 1:
                raise InputError(f"must be at least 1, not {exact_text(p)}")
        shared = {key: table[key] for key in OPTIONAL_KEYS if key in table}
        labels = loss.family.argument == "margin" and "pairwise" not in table
        first, second = table["first"], table.get("second", {})
        with located("first"):
            check_keys(first, ("data", "kernel"), (*_STRENGTHS, "regions"), named=False)
            with located("data"):
                keys = _overlaid({}, first["data"])
                base = self._load(keys, labels, None)
            problem1, data1 = self._side(first, base, keys, loss, shared)
        with located("second"):
            check_keys(second, (), ("data", *_STRENGTHS, "kernel", "regions"), named=False)
            with located("data"):
                keys2 = _overlaid(keys, second.get("data", {}))
                same_rows = repr(_unperturbed(keys2)) == repr(_unperturbed(keys))
                base2 = base if same_rows else self._load(keys2, labels, base)
            inherited = {"kernel": first["kernel"]} if second.keys() & _STRENGTHS else first
            problem2, data2 = self._side({**inherited, **second}, base2, keys2, loss, shared)
            if problem1.space != problem2.space:
                raise InputError(
                    "kernel: both problems need the same inputs, so a table or a matrix needs another of its size"
                )
        notes = notes_on(data1, data2, [key for key in ("weights", "noise") if key in keys and key not in keys2])
        with located("audit"):
            audit = _audit(problem1, table["audit"]) if "audit" in table else None
        regions = None
        if "regions" in first or "regions" in second:
            if audit:
                raise InputError("audit: it is of one SVM, so it does not go with regions")
            ours = first.get("regions", _ONE_REGION)
            with located("first"):
                regions1 = read_regions(ours, problem1)
            with located("second"):
                regions = regions1, read_regions(second.get("regions", ours), problem2)
        sources = data1.source, data2.source
        return Experiment(name, problem1, problem2, p, series, notes, sources, audit=audit, regions=regions)

    def _once(self, key: Hashable, make: Callable[[], T]) -> T:
        if key not in self._known:
            self._known[key] = make()
        return self._known[key]

    # Every object that a key names by id() is kept in self._known, so no id is used twice.
    def _load(self, keys: Spec, labels: bool, like: Data | None) -> Data:
        own = _unperturbed(keys)
        key = ("data", repr(own), labels, id(like))
        return self._once(key, lambda: load_data(own, self._folder, labels=labels, like=like))

    def _perturb(self, data: Data, keys: Spec) -> Data:
        changes = [keys.get(kind) for kind in PERTURBATIONS]
        return self._once(("perturbed", id(data), repr(changes)), lambda: perturbed(data, keys))

    def _side(self, side: Spec, base: Data, keys: Spec, loss: Loss, shared: Spec) -> tuple[Problem, Data]:
        """A precomputed kernel numbers the rows before any is dropped. A median width is that of the rows that stay."""
        description = side["kernel"]
        if description in ("gaussian:width=median", {"name": "gaussian", "width": "median"}):
            with located("data"):
                base, keys = self._perturb(base, keys), {}
            with located("kernel"):
                description = {"name": "gaussian", "width": _median_widths(base)}
        with located("kernel"):
            key = ("kernel", repr(description), id(base))
            kernel, data = self._once(key, lambda: kernel_for(description, base, self._folder))
        with located("data"):
            data = self._perturb(data, keys)
        # Equal kernels and inputs become one object, and problems on the same data hold one measure. So each is
        # stored, compared and merged once.
        kernel = self._known.setdefault((kernel, repr(description)), kernel)
        x = self._once(("points", id(data)), lambda: self._known.setdefault(data.x, data.x))
        setting = {"lam": side.get("lambda"), "C": side.get("C"), **shared}

        def build() -> Problem:
            problem = Problem(x, data.y, weights=data.weights, noise=data.noise, loss=loss, kernel=kernel, **setting)
            return problem.with_parts(measure=self._once(("measure", id(data)), lambda: problem.measure))

        return self._once(("problem", id(data), id(loss), id(kernel), repr(setting)), build), data


def _median_widths(data: Data) -> list[Fraction]:
    """The median heuristic on standardized features, as one width for each feature in its own unit."""
    from scipy.spatial.distance import pdist

    rows = Points(x for x, weight in zip(data.x, data.weights or repeat(1), strict=False) if weight)
    if len(rows) ** 2 * 16 > limits.MEMORY_BYTES:
        raise InputError(f"width: the distances of {len(rows):,} rows are past the memory limit")
    scaling = Scaling.of(rows)
    distances = pdist(np.array(scaling(rows), dtype=float))
    if not distances.any():
        raise InputError("width: a median needs two different rows")
    median = Fraction(f"{np.median(distances[distances > 0]):.6g}")
    return [exact(round_nearest(median / factor, 6)) for factor in scaling.factors]


def _audit(problem: Problem, table: Spec) -> Request:
    check_keys(table, (), ("drop", "flip", "lambda", "C", "width", "threshold", "tolerance", "budget"), named=False)
    model, description, strength = model_of(problem, problem.measure.x)
    options = {key.replace("lambda", "lam"): value for key, value in table.items()}
    return request_for(model, description, strength=strength, **options)


def _unperturbed(keys: Spec) -> Spec:
    return {key: keys[key] for key in sorted(keys) if key not in PERTURBATIONS}


def _overlaid(first: Spec, own: Spec) -> Spec:
    """The keys of `own`, and those of `first` that it leaves out. `false` takes one of them away."""
    check_keys(own, (), (*KEYS, *PERTURBATIONS), named=False)
    if "file" in own or "builtin" in own or ("x" in own and ("y" in own or "x" not in first)):
        fitting = KEYS_BY_SOURCE[source_of(own)]
        first = {key: value for key, value in first.items() if key in fitting and key not in _OF_THE_ROWS}
    return {key: value for key, value in {**first, **own}.items() if value is not False or key not in _REMOVABLE}


def notes_on(first: Data, second: Data, not_inherited: Sequence[str] = ()) -> tuple[str, ...]:
    return (
        *(note if note in second.notes else f"First data: {note}" for note in first.notes),
        *(f"Second data: {note}" for note in second.notes if note not in first.notes),
        *(f"The first data have {key}, and the second have none." for key in not_inherited),
    )
