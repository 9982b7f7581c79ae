"""Commands that write a report."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

from verify.cli.status import status_of
from verify.trusted.errors import located

if TYPE_CHECKING:
    from verify.experiments.suite import Suite

Out = Annotated[Path, Option(metavar="DIR", help="The folder for results.json and the report.")]


def run(
    suite_file: Annotated[
        Path | None, Argument(metavar="[SUITE.toml]", help="Default: the built-in suite.", show_default=False)
    ] = None,
    out: Out = Path("out"),
    digits: Annotated[int | None, Option(metavar="N", help="Certified digits. Default: the suite's, or 50.")] = None,
) -> None:
    """Derive, solve, certify, decide, and write the report."""
    from verify.cli.summary import print_summary
    from verify.experiments.runner import BUILT_IN, check_suite
    from verify.experiments.suite import read_suite

    suite = read_suite(suite_file or BUILT_IN)
    suite = suite if digits is None else replace(suite, digits=digits)
    with located(str(suite_file or "the built-in suite")):
        check_suite(suite)
    results = _run_and_write(suite, out)
    print_summary(results)
    raise Exit(status_of(results["summary"]))


def report(
    results_file: Annotated[Path, Argument(metavar="RESULTS.json")],
    out: Annotated[Path | None, Option(metavar="DIR", help="Default: the folder of RESULTS.json.")] = None,
) -> None:
    """Render the report again from results.json, without solving."""
    from verify.report import read_results

    _write(read_results(results_file), out or results_file.parent, with_results=False)


def _run_and_write(suite: "Suite", out: Path) -> dict[str, Any]:
    from verify.cli.progress import progress_bar
    from verify.experiments.runner import run_suite
    from verify.report import check_output

    check_output(out)
    with progress_bar(len(suite.experiments)) as advance:
        results = run_suite(suite, advance)
    _write(results, out, with_results=True)
    return results


def _write(results: dict[str, Any], out: Path, with_results: bool) -> None:
    from verify.report import write_report

    written = write_report(results, out, with_results=with_results)
    names = ["results.json"] * with_results + ["report.tex", "report.html"] + ["report.pdf"] * bool(written.pdf)
    print(f"Wrote {', '.join(names)} in {out}")
    if written.notice:
        print(written.notice)


COMMANDS = (run, report)
