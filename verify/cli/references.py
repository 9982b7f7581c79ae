"""Commands on reference files."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from verify.cli.options import At, Digits, ProblemOptions, with_problem_options
from verify.cli.status import Status


@with_problem_options
def solve(
    options: ProblemOptions,
    out: Annotated[Path, Option(metavar="REFERENCE.json", help="Where to write the reference.")],
    data_file: Annotated[Path | None, Argument(metavar="DATA", help="CSV, TSV, LIBSVM or .npz.")] = None,
    digits: Digits = 50,
    at: At = None,
) -> None:
    """Compute one certified reference minimizer."""
    from verify.cli.summary import print_notes
    from verify.experiments.data import load_points
    from verify.reference.document import check_replaceable, reference_document, write_reference
    from verify.solve.backends import GramStore
    from verify.solve.minimizer import check_size, minimize_unchecked

    data = options.load(data_file)
    problem = options.problem(data)
    points = problem.read_inputs(load_points(at, data), str(at)) if at else None
    check_size(problem, digits)
    check_replaceable(out)
    print_notes(data.notes)
    grams = GramStore()
    minimizer = minimize_unchecked(problem, digits, grams)
    document = reference_document(minimizer, points, grams)
    write_reference(document, out)
    outcome = f"{digits} certified digits" if minimizer.reached else f"SHORT of the {digits} digits asked for"
    print(f"Wrote {out}: {len(data.y)} rows, radius {document['radius']}, {outcome}")
    raise Exit(Status.RESPECTED if minimizer.reached else Status.UNDECIDED)


COMMANDS = (solve,)
