"""The report: LaTeX, PDF, HTML, fragments and figures, all rendered from results.json alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from verify.files import OutputFolder, check_writable, json_bytes, read_json
from verify.trusted.errors import InputError, located

__all__ = ["Written", "check_output", "read_results", "write_report", "write_results"]

_SUBFOLDERS = ("fragments", "figures")
_RENDERED = ("report.tex", "report.html", "report.pdf", "macros.tex", "total-stability.sty")
_STALE = (*_RENDERED, "report.log", *(f"{name}/*" for name in _SUBFOLDERS))


@dataclass(frozen=True)
class Written:
    """The PDF, or a notice that says why there is none."""

    pdf: Path | None
    notice: str | None = None


def check_output(folder: Path, stored: str = "results.json") -> None:
    """Refuse, before any work is done, a folder in which the report would meet a user's file."""
    output = _output(folder)
    output.check([stored, *_RENDERED, *(name for name in output.known if Path(name).parent.name in _SUBFOLDERS)])


def read_results(path: Path) -> dict[str, Any]:
    from verify.schema import parse
    from verify.schema_audit import is_audit, parse_audit

    results = read_json(path, "a results.json")
    with located(str(path)):
        (parse_audit if is_audit(results) else parse)(results)
    return results


def write_results(results: dict[str, Any], folder: Path, stored: str = "results.json") -> None:
    """Before any rendering, which can fail and can be repeated. The report of earlier results goes."""
    OutputFolder(folder).write({stored: json_bytes(results)}, replacing=_STALE)


def write_report(
    results: dict[str, Any],
    folder: Path,
    experiments: Sequence[str] = (),
    inequalities: Sequence[str] = (),
    jobs: int = 1,
) -> Written:
    """Names or patterns in `experiments` and `inequalities` choose the rows of tables and the curves of figures."""
    from verify.report.render import render, render_audit
    from verify.report.survey import Choice
    from verify.schema import parse
    from verify.schema_audit import is_audit, parse_audit

    output = _output(folder)
    output.check(["report.pdf"])
    if is_audit(results) and (experiments or inequalities):
        raise InputError("an audit has neither experiments nor inequalities to choose from")
    choice = Choice(experiments, inequalities)
    files = render_audit(parse_audit(results)) if is_audit(results) else render(parse(results), choice, jobs)
    output.write(files, replacing=_STALE)
    return _add_pdf(output, files)


def _output(folder: Path) -> OutputFolder:
    output = OutputFolder(folder)
    for name in _SUBFOLDERS:
        check_writable(folder / name)
    return output


def _add_pdf(output: OutputFolder, files: dict[str, bytes]) -> Written:
    from verify.report.pdf import compile_pdf

    sources = {name: content for name, content in files.items() if name == "report.tex" or name.endswith(".pdf")}
    compiled = compile_pdf("report.tex", sources)
    if compiled is None:
        return Written(None, "There is no report.pdf: no pdflatex found.")
    if compiled.pdf is not None:
        output.write({"report.pdf": compiled.pdf})
        return Written(output.path / "report.pdf")
    try:
        output.write({"report.log": compiled.log.encode()})
    except InputError as error:
        return Written(None, f"There is no report.pdf: {compiled.failure}. Its log was not written: {error}")
    return Written(None, f"There is no report.pdf: {compiled.failure}. See {output.path / 'report.log'}")
