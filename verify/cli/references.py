"""Commands on reference files."""

import sys
import time
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

from verify.cli.options import At, Digits, Jobs, ProblemOptions, Scheduler, with_problem_options
from verify.cli.status import Status
from verify.trusted.errors import InputError, located

if TYPE_CHECKING:
    from verify.model.problem import Problem
    from verify.trusted.problem.points import Points

ReferenceFile = Annotated[Path, Argument(metavar="REFERENCE.json", help="A file that `verify solve` wrote.")]


@with_problem_options
def solve(
    options: ProblemOptions,
    out: Annotated[Path, Option(metavar="REFERENCE.json", help="Where to write the reference; - is standard output.")],
    data_file: Annotated[Path | None, Argument(metavar="DATA", help="CSV, Excel, Parquet and more.")] = None,
    digits: Digits = 50,
    at: At = None,
    jobs: Jobs = 1,
    scheduler: Scheduler = None,
) -> None:
    """Compute one certified reference minimizer. Only passes over thousands of rows are spread over jobs."""
    started = time.monotonic()
    from verify.cli.summary import print_notes
    from verify.data.matrices import points_for
    from verify.solve.size import check_size
    from verify.work.progress import showing_progress

    with showing_progress("reading the data", started):
        data = options.load(data_file)
        problem = options.problem(data)
        further = points_for(problem, at, data) if at else None
        points = further.x if further else None
        check_size(problem, digits)

    from verify.check.storage import check_replaceable, write_document
    from verify.files import is_standard_output
    from verify.work.processes import apart

    check_replaceable(out)
    with redirect_stdout(sys.stderr if is_standard_output(out) else sys.stdout):
        print_notes([*data.notes, *(further.notes if further else ()), *problem.kernel.caveats])
        work = partial(_solved, problem, digits, points, jobs, scheduler, started)
        # A worker may start no workers of its own.
        document = apart(work) if (jobs, scheduler) == (1, None) else work()
        radius, reached = document["radius"], document["digits"]
        if not reached:
            print(f"Not one digit could be certified (radius {radius}), so {out} was not written")
            raise Exit(Status.UNDECIDED)
        write_document(document, out)
        short = "" if reached == digits else f", SHORT of the {digits} asked for"
        print(f"Wrote {out}: {len(data.y)} rows, radius {radius}, {reached} certified digits{short}")
    raise Exit(Status.UNDECIDED if short else Status.RESPECTED)


def _solved(
    problem: "Problem", digits: int, points: "Points | None", jobs: int, scheduler: str | None, started: float
) -> dict[str, Any]:
    from verify.reference.document import reference_document
    from verify.solve.backends import GramCache
    from verify.solve.minimizer import minimize_unchecked
    from verify.work.progress import report, showing_progress
    from verify.work.workers import Workers

    grams = GramCache()
    with Workers.of(jobs, scheduler).sharing_passes(), showing_progress("solving", started):
        minimizer = minimize_unchecked(problem, digits, grams)
        report("certifying the reference")
        return reference_document(minimizer, points, grams)


def grade(
    reference: ReferenceFile,
    values: Annotated[Path, Argument(metavar="VALUES", help="Your solver's f at each row: one a line, or .npy.")],
    digits: Annotated[float | None, Option(metavar="N", help="Exit 1 unless this many digits are right.")] = None,
    predictions: Annotated[
        bool, Option("--predictions", help="VALUES are at the reference's --at points, not at its rows.")
    ] = False,
) -> None:
    """Count the right digits of another solver's values."""
    from verify.cli.summary import print_notes
    from verify.data import load_values
    from verify.reference.grading import check_digits_wanted, shortfall
    from verify.reference.oracle import Reference

    if digits is not None:
        check_digits_wanted(digits)
    given, oracle = load_values(values), Reference.load(reference)
    if predictions and not oracle.at:
        raise InputError(f"{reference}: it has no predictions; solve it again with --at POINTS")
    points = oracle.at if predictions else oracle.problem.measure.x
    with located(str(values)):
        if len(given) == len(oracle.at) != len(points):
            raise InputError("it has one value for each --at point, not for each row; to grade those add --predictions")
        if len(given) < len(points):
            raise InputError(
                f"it has {len(given):,} values for {len(points):,} points; "
                "empty cells, lines that start with # and text above the first number do not count"
            )
        result = oracle.grade(given, points)
    print(result)
    print_notes(oracle.problem.kernel.caveats)
    if digits is not None and (reason := shortfall(result, digits)):
        print(f"FAILED: {reason}.")
        raise Exit(Status.VIOLATED)
