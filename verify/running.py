"""From a request to a folder with its record and its report: the one way, for the commands and for Python."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from verify import report
from verify.files import locked
from verify.trusted.errors import located
from verify.work.store import Store
from verify.work.workers import Workers, job_count

if TYPE_CHECKING:
    from verify.auditing.result import Audit
    from verify.suites import Suite

Place = str | PathLike[str]
Document = dict[str, Any]


def admitted_suite(path: Place | None, digits: int | None) -> "Suite":
    """That of a file, or the built-in one, if it is within the limits."""
    from verify.suites import BUILT_IN, read_suite

    suite = read_suite(Path(path or BUILT_IN))
    with located(str(path or "the built-in suite")):
        return (suite if digits is None else replace(suite, digits=digits)).admitted()


def produce(
    folder: Path,
    find: Callable[[Store], Document],
    stored: str = "results.json",
    jobs: int = 1,
    if_stopped: Callable[[str], None] = lambda _: None,
) -> tuple[Document, str | None]:
    """Store what `find` returns as `stored`, and render it. Returns that, and why there is no PDF if so.

    After a Ctrl-C or an error, `if_stopped` is told what survives.
    """
    with locked(folder):
        report.check_output(folder, stored)
        store, kept = Store(folder), "The same command goes on from here."
        try:
            report.write_results(document := find(store), folder, stored)
            kept = f"The results are in {folder / stored}, from which `verify report` renders the report."
            store.forget_unused()
            return document, report.write_report(document, folder, jobs=job_count(jobs))
        except BaseException:
            if_stopped(kept)
            raise


def run(suite: Place | None = None, out: Place | None = None, *, digits: int | None = None, jobs: int = 1) -> Document:
    """Run a suite's file, or the built-in suite, and return what results.json holds. `out` gets the report."""
    from verify.suites.runner import run_suite

    admitted, workers = admitted_suite(suite, digits), Workers.of(jobs)
    if out is None:
        return run_suite(admitted, workers)
    return produce(Path(out), lambda store: run_suite(admitted, replace(workers, store=store)), jobs=jobs)[0]


def write_report(
    results: "Document | Audit | Place",
    out: Place,
    *,
    experiments: Sequence[str] = (),
    inequalities: Sequence[str] = (),
) -> Path:
    """Render what `run` or `audit` returned, or its JSON file, and return the path of report.html.

    Names or patterns in `experiments` and `inequalities` choose the rows of tables and the curves of figures.
    """
    if isinstance(results, str | PathLike):
        results = report.read_results(Path(results))
    rows, curves = ([names] if isinstance(names, str) else names for names in (experiments, inequalities))
    with locked(folder := Path(out)):
        if not isinstance(results, dict):
            # With its proof, so that anyone can check what the report says.
            report.check_output(folder, "audit.json")
            report.write_results(results := results.document, folder, "audit.json")
        report.write_report(results, folder, rows, curves)
    return folder / "report.html"
