"""The command that decides a stored file again."""

import time
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

from verify.check.faults import NotBorneOut, require_borne_out
from verify.cli.status import Status
from verify.trusted.errors import InputError, located
from verify.work.progress import progress_bar, showing_progress

_SECONDS = 60


def check(
    file: Annotated[Path, Argument(metavar="FILE.json", help="A reference, a results.json or an audit.json.")],
    independent: Annotated[
        bool, Option("--independent", help="Use the second checker alone, however long it takes.")
    ] = False,
) -> None:
    """Decide a stored file again, with no solver. Exits 1 if anything is not borne out, and 3 if it cannot be checked.

    A second checker, which shares no code with the first, follows wherever it needs under a minute.
    """
    from verify import checker
    from verify.check.cost import independent_seconds
    from verify.check.storage import read_document

    document = read_document(file)
    with located(str(file)):
        if not independent:
            _first(file, document)
            if (seconds := independent_seconds(document)) > _SECONDS:
                print(f"note: the second checker needs about {seconds / 60:,.0f} min, so only --independent runs it")
                return
        try:
            with showing_progress("the second checker", time.monotonic()):
                findings = checker.check(document)
        except checker.Malformed as error:
            if independent:
                raise InputError(str(error)) from None
            print(f"{file}: the second checker cannot read it: {error}")
            raise Exit(Status.UNDECIDED) from None
    print(f"{file}: {findings}")
    # What the first checker proved stays proved where the second does not know a loss, a kernel or a symbol.
    raise Exit(findings.status if independent or findings.doubtful else Status.RESPECTED)


def _first(file: Path, document: Any) -> None:
    """It exits unless all is borne out. The check of each kind prints what is, and returns what cannot be checked."""
    from verify.schema_audit import is_audit

    is_results = isinstance(document, dict) and "experiments" in document
    try:
        unchecked = (_audit if is_audit(document) else _results if is_results else _reference)(str(file), document)
    except NotBorneOut as error:
        print(f"{file}: {error}")
        raise Exit(Status.VIOLATED) from None
    if unchecked:
        print("\n".join(f"{file}: {reason}" for reason in unchecked))
        raise Exit(Status.UNDECIDED)


def _reference(file: str, document: Any) -> list[str]:
    from verify.check.reference import check_document
    from verify.cli.summary import print_notes

    with showing_progress("checking", time.monotonic()):
        stated = check_document(document).stated
    print_notes(stated.problem.kernel.caveats)
    counts = f"{len(stated.fitted)} fitted values and {len(stated.predictions)} predictions"
    print(f"{file} is borne out: radius {document['radius']}, {counts} to {stated.digits} digits")
    return []


def _results(file: str, document: dict[str, Any]) -> list[str]:
    from verify.check.results import check_results, has_evidence
    from verify.cli.summary import print_caveats, tally

    if not has_evidence(document):
        return ["it was written without its problems and coefficients, so it cannot be checked; run the suite again"]
    with progress_bar(len(document["experiments"])) as advance:
        check_results(document, advance)
    print_caveats(document)
    print(f"{file} is borne out: {tally(document['summary'])}")
    return [reason for name, own in document.get("audits", {}).items() for reason in _audit(f"the audit {name!r}", own)]


def _audit(name: str, document: Any) -> list[str]:
    from verify.check.audit import check_audit
    from verify.schema_audit import parse_audit

    summary = parse_audit(document)["summary"]
    if document["format"] == 1:
        return [f"{name} was written without its proof, so it cannot be checked; run the audit again"]
    with showing_progress("checking", time.monotonic()):
        require_borne_out("the audit is", check_audit(document), document)
    print(f"{name} is borne out: {', '.join(f'{count:,} {status}' for status, count in summary.items())}")
    if document["proof"]["model"]["refitted"]:
        print(
            "note: what the refitted steps of the pipeline returned is data of the proof, and was not worked out again"
        )
    return []
