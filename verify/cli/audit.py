"""The command that audits a model's predictions."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

from verify.cli.experiments import Jobs, Scheduler, produced
from verify.cli.options import ProblemOptions, with_problem_options
from verify.cli.status import Status

Range = tuple[str, str] | None


@with_problem_options
def audit(
    options: ProblemOptions,
    data_file: Annotated[Path | None, Argument(metavar="DATA", help="The training rows.")] = None,
    at: Annotated[
        Path | None, Option(metavar="POINTS", help="A file of the inputs whose predictions are audited.")
    ] = None,
    coefficient: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="Audit the sign of this coefficient of a linear model. Repeatable."),
    ] = None,
    drop: Annotated[str, Option(metavar="K", help="Any K rows or fewer may be removed, or a share such as 1%.")] = "0",
    group: Annotated[str | None, Option(metavar="COLUMN", help="Remove whole groups, which this column names.")] = None,
    flip: Annotated[str, Option(metavar="K", help="The labels of any K rows or fewer may change.")] = "0",
    lambda_range: Annotated[Range, Option(metavar="LO HI", help="Any lambda in this range.")] = None,
    c_range: Annotated[Range, Option("--C-range", metavar="LO HI", help="Any C in this range.")] = None,
    width_range: Annotated[Range, Option(metavar="LO HI", help="Any width of the kernel in this range.")] = None,
    threshold: Annotated[
        str | None, Option(metavar="T", help="A prediction must stay on its side of T. Default: 0.")
    ] = None,
    tolerance: Annotated[
        str | None, Option(metavar="T", help="Or else it may move by T, or by a share of itself such as 5%.")
    ] = None,
    budget: Annotated[int | None, Option(metavar="N", help="The most refits. Default: some minutes' worth.")] = None,
    out: Annotated[Path, Option(metavar="DIR", help="The folder for audit.json and the report.")] = Path("out"),
    jobs: Jobs = 1,
    scheduler: Scheduler = None,
) -> None:
    """Which predictions survive other rows, labels and settings?

    Exit status: 0 all stable, 1 some fragile, 2 bad input, 3 none fragile but some undecided.
    """
    from dataclasses import replace

    from verify.auditing.request import model_of, request_for, standardized
    from verify.auditing.result import Audit, audited
    from verify.data.matrices import points_for
    from verify.work.workers import Workers

    data = options.load(data_file, group=group)
    problem = options.problem(data)
    points = None if at is None else points_for(problem, at, data)
    model, description, strength = model_of(
        problem.with_columns(data.names), points.x if points else None, coefficient or None
    )
    if data.unscaled:
        model = standardized(model, data.unscaled, points.unscaled if points else None)
    notes = [*data.notes, *(points.notes if points else ()), *description.notes]
    held = ["the choice of the first rows"] * bool(options.rows) + ["the categories"] * bool(data.categories)
    description = description._replace(notes=notes, refitted=["the standardization"] * bool(data.unscaled), held=held)
    description = description._replace(
        places=data.places, row_lines=data.lines, point_lines=points.lines if points else None
    )
    is_guessed = options.positive is None and not set(data.labelling) <= {1, -1}
    changes: dict[str, Any] = {
        "drop": drop,
        "groups": data.groups,
        "flip": flip,
        "lam": lambda_range,
        "C": c_range,
        "width": width_range,
        "needed_classes": list(map(str, data.labelling[::-1])) if is_guessed else None,
    }
    request = request_for(
        model, description, strength=strength, threshold=threshold, tolerance=tolerance, budget=budget, **changes
    )
    workers = Workers.of(jobs, scheduler)
    document = produced(out, lambda store: audited(request, replace(workers, store=store)), "audit.json")
    print(f"\n{Audit(document)}")
    summary = document["summary"]
    raise Exit(
        Status.VIOLATED if summary["fragile"] else Status.UNDECIDED if summary["undecided"] else Status.RESPECTED
    )
