"""The command that audits a model's predictions."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from verify.cli.experiments import Jobs, Scheduler, render_report
from verify.cli.options import ProblemOptions, with_problem_options
from verify.cli.status import Status, if_stopped
from verify.files import locked
from verify.trusted.errors import InputError

Range = tuple[str, str] | None


@with_problem_options
def audit(
    options: ProblemOptions,
    at: Annotated[Path, Option(metavar="POINTS", help="A file of the inputs whose predictions are audited.")],
    data_file: Annotated[Path | None, Argument(metavar="DATA", help="CSV, Excel, Parquet and more.")] = None,
    drop: Annotated[int, Option(metavar="K", help="Any K rows or fewer may be removed.")] = 0,
    flip: Annotated[int, Option(metavar="K", help="The labels of any K rows or fewer may change.")] = 0,
    lambda_range: Annotated[Range, Option(metavar="LO HI", help="Any lambda in this range.")] = None,
    c_range: Annotated[Range, Option("--C-range", metavar="LO HI", help="Any C in this range.")] = None,
    width_range: Annotated[Range, Option(metavar="LO HI", help="Any width of the kernel in this range.")] = None,
    tolerance: Annotated[
        str | None, Option(metavar="T", help="How far a prediction may move. Default: it must keep its sign.")
    ] = None,
    budget: Annotated[int | None, Option(metavar="N", help="The most refits. Default: some minutes' worth.")] = None,
    out: Annotated[Path, Option(metavar="DIR", help="The folder for audit.json and the report.")] = Path("out"),
    jobs: Jobs = 1,
    scheduler: Scheduler = None,
) -> None:
    """Which predictions survive other rows, labels and settings?

    Exit status: 0 all stable, 1 some fragile, 2 bad input, 3 none fragile but some undecided.
    """
    from verify.auditing.document import document_of
    from verify.auditing.request import request_for
    from verify.auditing.result import Audit, workers_for
    from verify.auditing.search import Search
    from verify.cli.progress import progress_bar
    from verify.data.matrices import points_for
    from verify.report import check_output, write_results
    from verify.work.store import Store

    if options.standardize and drop:
        raise InputError(
            "--standardize: other rows would be centred and scaled otherwise, which an audit cannot follow; "
            "to hold the scaling still, standardize the two files beforehand"
        )
    data = options.load(data_file)
    problem = options.problem(data)
    changes = {"drop": drop, "flip": flip, "lam": lambda_range, "C": c_range, "width": width_range}
    points = points_for(problem, at, data)
    request = request_for(problem, points.x, tolerance=tolerance, budget=budget, **changes)
    workers = workers_for(jobs, scheduler)
    with locked(out):
        check_output(out, "audit.json")
        workers.store, search = Store(out), Search(request, workers)
        with if_stopped("The same command goes on from here."):
            with progress_bar(search.expected, "Refits") as workers.advance:
                document = document_of(search.run(), data.places)
            document["notes"] = [*data.notes, *points.notes, *document["notes"]]
            write_results(document, out, "audit.json")
        workers.store.forget_unused()
        print(f"{Audit(document)}\n")
        with if_stopped(f"The audit is in {out / 'audit.json'}, from which `verify report` renders the report."):
            render_report(document, out, "audit.json")
    summary = document["summary"]
    raise Exit(
        Status.VIOLATED if summary["fragile"] else Status.UNDECIDED if summary["undecided"] else Status.RESPECTED
    )


COMMANDS = (audit,)
