"""From the results to the files of the report."""

from verify.report import details, latex, opening, sharpness, statements
from verify.report.blocks import Document, Section
from verify.report.names import clipped
from verify.report.schema import Results
from verify.report.survey import Survey


def compose(results: Results) -> Document:
    survey = Survey(results)
    sections = [
        opening.outcome(survey),
        opening.failures(survey),
        opening.trust(survey),
        opening.verdicts(survey),
        statements.inequalities(survey),
        Section("How sharp the bounds are", sharpness.ratio_table(survey)),
        sharpness.published(survey),
        details.experiments(survey),
    ]
    subtitle = f"Stability of kernel methods, checked by total-stability {clipped(results.version, 40)}"
    return Document(clipped(results.title), subtitle, [section for section in sections if section.blocks])


def render(results: Results) -> dict[str, bytes]:
    document = compose(results)
    return {name: text.encode("ascii") for name, text in latex.files(document).items()}
