"""Commands that write a report."""

import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

from verify.cli.options import At, Digits, Jobs, ProblemOptions, Scheduler, with_problem_options
from verify.cli.status import Status
from verify.files import locked
from verify.trusted.errors import InputError, located

if TYPE_CHECKING:
    from verify.suites import Suite
    from verify.work.store import Store

Out = Annotated[Path, Option(metavar="DIR", help="The folder for results.json and the report.")]


def run(
    suite_file: Annotated[
        Path | None, Argument(metavar="[SUITE.toml]", help="Default: the built-in suite.", show_default=False)
    ] = None,
    out: Out = Path("out"),
    digits: Annotated[int | None, Option(metavar="N", help="Certified digits. Default: the suite's, or 50.")] = None,
    jobs: Jobs = 1,
    scheduler: Scheduler = None,
) -> None:
    """Derive, solve, certify, decide, and write the report."""
    from verify.cli.summary import print_summary
    from verify.running import admitted_suite

    _run(admitted_suite(suite_file, digits), print_summary, out, jobs, scheduler)


@with_problem_options
def compare(
    options: ProblemOptions,
    data_file: Annotated[Path | None, Argument(metavar="DATA", help="CSV, Excel, Parquet and more.")] = None,
    second_file: Annotated[Path | None, Argument(metavar="[DATA2]", help="Default: the same data.")] = None,
    kernel2: Annotated[str | None, Option(metavar="KERNEL", help="Default: the same kernel.")] = None,
    lambda2: Annotated[str | None, Option(metavar="X", help="Default: the same lambda.")] = None,
    c2: Annotated[str | None, Option("--C2", metavar="X", help="Default: the same C, if that was given.")] = None,
    at: At = None,
    digits: Digits = 50,
    out: Out = Path("out"),
) -> None:
    """How far did my predictor move, and how far could it have?"""
    from verify.cli.movement import print_movement
    from verify.data.matrices import points_for
    from verify.suites import Experiment, Suite
    from verify.suites.build import notes_on

    data = options.load(data_file)
    first = options.problem(data)
    data2 = data if second_file is None else replace(options, builtin=None).load(second_file, like=data)
    with located("the second problem"):
        options2 = options if lambda2 is None and c2 is None else replace(options, lam=lambda2, C=c2)
        second = replace(options2, kernel=kernel2 or options.kernel).problem(data2)
    further = points_for(first, at, data) if at else None
    if at and first.space.test_rows and first.kernel != second.kernel:
        raise InputError("--at: test rows hold the values of one kernel, and these are two")
    notes, points = (*notes_on(data, data2), *(further.notes if further else ())), further.x if further else None
    experiment = Experiment("comparison", first, second, notes=notes, sources=(data.source, data2.source), at=points)
    _run(Suite(f"A comparison on {data.source}", digits, (experiment,)).admitted(), print_movement, out)


def report(
    results_file: Annotated[Path, Argument(metavar="RESULTS.json")],
    out: Annotated[Path | None, Option(metavar="DIR", help="Default: the folder of RESULTS.json.")] = None,
    experiment: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="Show only these in tables and figures. May be repeated; * is any."),
    ] = None,
    inequality: Annotated[
        list[str] | None, Option(metavar="ID", help="The same, for rows and curves of bounds.")
    ] = None,
) -> None:
    """Render the report again from results.json or audit.json, without solving."""
    from verify.report import read_results, write_report

    results, out = read_results(results_file), out or results_file.parent
    with locked(out):
        _print_written(write_report(results, out, experiment or (), inequality or ()), out)


def _run(suite: "Suite", show: Callable[[Any], None], out: Path, jobs: int = 1, scheduler: str | None = None) -> None:
    from verify.suites.runner import run_suite
    from verify.work.progress import progress_bar
    from verify.work.workers import Workers, choose_executor

    executor = choose_executor(jobs, scheduler)

    def find(store: "Store") -> dict[str, Any]:
        with progress_bar(len(suite.experiments)) as advance:
            results = run_suite(suite, Workers(executor, store), advance)
        if store.reused:
            print(f"{store.reused} of {len(suite.experiments)} experiments were taken from an earlier run.")
        return results

    show(results := produced(out, find, "results.json", jobs))
    summary = results["summary"]
    if summary["failed"]:
        raise Exit(Status.INTERNAL_ERROR)
    if summary["verdicts"]["violated"]:
        raise Exit(Status.VIOLATED)
    raise Exit(Status.UNDECIDED if summary["verdicts"]["undecided"] or summary["short_of_digits"] else Status.RESPECTED)


def produced(out: Path, find: Callable[["Store"], dict[str, Any]], stored: str, jobs: int = 1) -> dict[str, Any]:
    from verify.running import produce

    document, why_no_pdf = produce(out, find, stored, jobs, lambda kept: print(f"Stopped. {kept}", file=sys.stderr))
    _print_written(why_no_pdf, out, stored)
    return document


def _print_written(why_no_pdf: str | None, out: Path, *beside: str) -> None:
    names = [*beside, "report.tex", "report.html"] + ["report.pdf"] * (why_no_pdf is None)
    print(f"Wrote {', '.join(names)} in {out}")
    if why_no_pdf:
        print(f"There is no report.pdf: {why_no_pdf}")
