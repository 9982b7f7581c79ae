"""From the results to the files of the report."""

import csv
import io
from collections.abc import Sequence

from verify.auditing import wording
from verify.report import audit, details, html, latex, opening, plots, sharpness, statements
from verify.report.blocks import Block, Document, Figure, Notated
from verify.report.names import clipped
from verify.report.survey import Survey
from verify.schema import Results
from verify.trusted.errors import InputError


def render(
    stored: Results | wording.Record, experiments: Sequence[str] = (), inequalities: Sequence[str] = (), jobs: int = 1
) -> dict[str, bytes]:
    """Of parsed results, or of a parsed audit."""
    if isinstance(stored, Results):
        return _files(_compose(Survey(stored, experiments, inequalities), jobs))
    if experiments or inequalities:
        raise InputError("an audit has neither experiments nor inequalities to choose from")
    sentence = latex.fragment(Notated(wording.sentence(stored)))
    return {**_files(audit.compose(stored)), "fragments/audit-sentence.tex": sentence.encode("ascii")}


def _compose(survey: Survey, jobs: int) -> Document:
    results, (failures, more_failures) = survey.results, opening.failures(survey)
    published = sharpness.gaussians(results.published) if results.published else None
    sections: dict[str, Sequence[Block | None]] = {
        "Outcome": opening.outcome(survey),
        "Failures": failures,
        "What is trusted": opening.trust(survey),
        "More failures": more_failures,
        "Verdicts": [opening.verdicts(survey)],
        "The inequalities": statements.inequalities(survey),
        "How sharp the bounds are": [plots.ratios(survey), sharpness.ratio_table(survey)],
        "Sweeps": plots.sweeps(survey, jobs),
        "In one dimension": plots.curves(survey),
        "An audit, beside the theorems": audit.beside_the_theorems(results),
        "Against the published bounds": [*sharpness.factors(survey), published],
        "The experiments": details.tables(survey),
    }
    subtitle = f"Certified stability checks by total-stability {clipped(results.version, 40)}"
    return Document(clipped(results.title), subtitle, sections)


def _files(document: Document) -> dict[str, bytes]:
    files = {name: text.encode("ascii") for name, text in latex.files(document).items()}
    files["report.html"] = html.page(document).encode()
    for block in document.blocks:
        if isinstance(block, Figure):
            stem, picture = f"figures/{block.name}", block.picture
            files |= {f"{stem}.pdf": picture.pdf, f"{stem}.svg": picture.svg, f"{stem}.csv": _csv(block)}
            files[f"figures/bare-{block.name}.pdf"] = picture.bare_pdf
    return files


def _csv(figure: Figure) -> bytes:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front."""

    def inert(cell: object) -> object:
        return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) else cell

    writer = csv.writer(stream := io.StringIO(), quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    writer.writerows(map(inert, row) for row in figure.numbers)
    return stream.getvalue().encode(errors="backslashreplace")
