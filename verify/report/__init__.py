"""The report: LaTeX, PDF, HTML, fragments and figures, all rendered from results.json alone."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from verify.check.faults import CHANGED, was_changed
from verify.files import OutputFolder, check_writable, json_bytes, read_json
from verify.report.pdf import compile_pdf
from verify.trusted.errors import InputError, located

_SUBFOLDERS = ("fragments", "figures")
_RENDERED = ("report.tex", "report.html", "report.pdf", "macros.tex", "total-stability.sty")
_STALE = (*_RENDERED, "report.log", *(f"{name}/*" for name in _SUBFOLDERS))


def check_output(folder: Path, stored: str = "results.json") -> None:
    """Refuse, before any work is done, a folder in which the report would meet a user's file."""
    output = _output(folder)
    output.check([stored, *_RENDERED, *(name for name in output.known if Path(name).parent.name in _SUBFOLDERS)])


def _output(folder: Path) -> OutputFolder:
    output = OutputFolder(folder)
    for name in _SUBFOLDERS:
        check_writable(folder / name)
    return output


def read_results(path: Path) -> dict[str, Any]:
    results = read_json(path, "a results.json")
    with located(str(path)):
        _parsed(results)
    return results


def _parsed(results: Any) -> Any:
    from verify.schema import parse
    from verify.schema_audit import is_audit, parse_audit

    parsed = parse_audit(results) if is_audit(results) else parse(results)
    # Only the early files, which hold no proof, were written without a checksum.
    if results.keys() & {"sha256", "minimizers", "proof"} and was_changed(results):
        raise InputError(f"{CHANGED}, so it is not rendered; run its command again")
    return parsed


def write_results(results: dict[str, Any], folder: Path, stored: str = "results.json") -> None:
    """Before any rendering, which can fail and can be repeated. The report of earlier results goes."""
    OutputFolder(folder).write({stored: json_bytes(results)}, replacing=_STALE)


def write_report(
    results: Any, folder: Path, experiments: Sequence[str] = (), inequalities: Sequence[str] = (), jobs: int = 1
) -> str | None:
    """Returns why there is no PDF, if so. Names or patterns choose the rows of tables and the curves of figures."""
    from verify.report.render import render

    output = _output(folder)
    output.check(["report.pdf"])
    files = render(_parsed(results), experiments, inequalities, jobs)
    output.write(files, replacing=_STALE)
    compiled = compile_pdf("report.tex", files)
    if compiled is None:
        return "no pdflatex found."
    if compiled.pdf is not None:
        output.write({"report.pdf": compiled.pdf})
        return None
    try:
        output.write({"report.log": compiled.log.encode()})
    except InputError as error:
        return f"{compiled.failure}. Its log was not written: {error}"
    return f"{compiled.failure}. See {folder / 'report.log'}"
