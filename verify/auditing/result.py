"""Auditing from Python."""

from copy import deepcopy
from html import escape
from typing import Any

from verify.auditing import wording
from verify.auditing.document import Record, document_of
from verify.auditing.request import Description, Request, model_of, request_for, truth_of
from verify.auditing.search import Search
from verify.floats import reproducible_floats
from verify.model.problem import Problem
from verify.notation.notebook import html_table
from verify.trusted.errors import printable
from verify.trusted.neighbourhoods.model import Model
from verify.work.progress import progress_bar
from verify.work.workers import Workers

_SHOWN = 10


class Audit:
    """`status` has "stable", "fragile" or "undecided" for each point. `points` and `document` are as in audit.json."""

    def __init__(self, document: Record) -> None:
        self._document = document

    @property
    def document(self) -> Record:
        return deepcopy(self._document)

    @property
    def points(self) -> list[Record]:
        return deepcopy(self._document["points"])

    @property
    def status(self) -> list[str]:
        return [point["status"] for point in self._document["points"]]

    def to_frame(self) -> Any:
        """A pandas frame with a row for each point, under the points' own index. Its numbers are floats."""
        import pandas

        rows = []
        for point in self._document["points"]:
            row = {
                key: point[key]
                for key in ("status", "class", "predicted", "target", "survives", "breaks")
                if key in point
            }
            row["value"], witness = float(wording.middle(point["value"])), point.get("witness")
            for key in ("range", "reached"):
                row[f"{key}_low"], row[f"{key}_high"] = map(float, point[key] or ["nan"] * 2)
            for key in (
                ("value", "range_low", "range_high") if self._document["probability"] and "class" not in point else ()
            ):
                row[f"probability{key.removeprefix('value').removeprefix('range')}"] = wording.probability(row[key])
            row["witness"] = witness and wording.change(witness)
            rows.append(row | {"witness_value": float(wording.middle(witness["value"]) if witness else "nan")})
        return pandas.DataFrame(rows, [point.get("name", i) for i, point in enumerate(self._document["points"])])

    def __repr__(self) -> str:
        return f"Audit({', '.join(f'{number} {name}' for name, number in self._document['summary'].items())})"

    def _parts(self) -> tuple[str, list[list[str]], list[str]]:
        document = self._document
        points = list(range(len(document["points"])))
        points = wording.not_stable(document) if len(points) > _SHOWN else points
        more = [f"{len(points) - _SHOWN:,} more are not shown."] * (len(points) > _SHOWN)
        rows = wording.table(document, points[:_SHOWN])
        cells = [list(rows[0]), *(list(row.values()) for row in rows)] if rows else []
        return wording.sentence(document), cells, [*more, *wording.remarks(document)]

    def __str__(self) -> str:
        sentence, rows, remarks = self._parts()
        rows = [list(map(printable, row)) for row in rows]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
        return "\n".join([printable(sentence), *lines, *map(printable, remarks)])

    def _repr_html_(self) -> str:
        sentence, rows, remarks = self._parts()
        table = html_table(sentence, rows[1:], rows[0] if rows else ())
        return table + "".join(f"<p>{escape(text)}</p>" for text in remarks)


def audited(request: Request, workers: Workers) -> Record:
    """Request, proposals, proof, record."""
    with reproducible_floats():
        search = Search(request, workers)
        with progress_bar(search.expected, "Refits") as search.proposer.advance:
            return document_of(request, search.run())


def audit_model(
    model: Model, description: Description, *, jobs: int = 1, scheduler: str | None = None, **options: Any
) -> Audit:
    """`options` are those of `request_for`."""
    return Audit(audited(request_for(model, description, **options), Workers.of(jobs, scheduler)))


def audit(
    problem: Problem,
    at: Any = None,
    *,
    coefficients: Any = None,
    drop: int | str = 0,
    groups: Any = None,
    flip: int | str = 0,
    lam: Any = None,
    C: Any = None,
    width: Any = None,
    threshold: Any = None,
    tolerance: Any = None,
    y_test: Any = None,
    budget: int | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
) -> Audit:
    """Which predictions `at` these points, or which `coefficients`, hold whichever of the allowed changes is made?

    Any `drop` rows, or `groups` of them, may go and any `flip` labels change, while `lam` or `C`, and `width`, lie in a
    range (low, high). A prediction must stay on its side of 0 or of `threshold`, or else within `tolerance`.
    With `y_test`, the accuracy or error that is guaranteed is given too. `budget` caps the refits.
    """
    model, description, strength = model_of(problem, at, coefficients)
    changes = {"drop": drop, "groups": groups, "flip": flip, "lam": lam, "C": C, "width": width}
    demands = {"threshold": threshold, "tolerance": tolerance, "y_test": truth_of(problem, y_test), "budget": budget}
    return audit_model(model, description, strength=strength, jobs=jobs, scheduler=scheduler, **changes, **demands)
