"""How loose each bound is, and how the derived bounds compare with the quoted ones."""

from collections.abc import Sequence
from decimal import ROUND_CEILING, ROUND_FLOOR

from verify.report.blocks import Block, Line, Notated, Number, Paragraph, Row, Table
from verify.report.names import clipped, slugs
from verify.report.numbers import count, down, exact, outward, rounding, up
from verify.report.survey import Survey
from verify.schema import Ends, Published

# For each quoted bound, the theorem that asks no more of the loss.
_RIVALS = {"published-sup": "total-lipschitz", "published-lp": "total-lp"}
_RIVALS |= {f"published-localized-{name}": f"localized-{name}" for name in ("sup", "lp", "moved")}


def ratio_table(survey: Survey) -> Table:
    rows = []
    for inequality in survey.inequalities:
        key = survey.keys[inequality.id]
        checks = [(check.ratio, check.verdict) for check in survey.checks[inequality.id] if check.ratio]
        if lower := sorted(ratio.lower for ratio, _ in checks if ratio.lower > 0):
            greatest, verdict = max((ratio.upper, verdict) for ratio, verdict in checks)
            cells: list[Line] = [
                count(len(lower), f"{key}/ratios"),
                down(lower[0], f"{key}/least-ratio"),
                down(lower[(len(lower) - 1) // 2], f"{key}/median-ratio"),
                *_greatest(Ends(lower[-1], greatest), verdict == "tight", f"{key}/greatest-ratio"),
            ]
            rows.append(Row([clipped(inequality.id), *cells]))
    caption = (
        "The ratio of left to right side, over the experiments in which it is certainly positive. A ratio of 1 means "
        "that the bound is reached; 0.01, that it is a hundred times the true value. "
        "A tight check is shown as ≈1."
    )
    header = ["Inequality", "checks", "least ≥", "median ≥", "greatest ≥", "greatest ≤"]
    return Table("ratios", caption + survey.cut_inequalities, header, rows)


def _greatest(ratio: Ends, tight: bool, key: str) -> Sequence[Line]:
    return [["≈", Number("1", f"{key}-{end}")] for end in Ends._fields] if tight else outward(ratio, key)


def _quotients(survey: Survey, quoted: str, derived: str) -> list[Ends]:
    quotients = []
    for experiment in survey.results.experiments:
        sides = {check.inequality: check.rhs for check in experiment.checks}
        top, bottom = sides.get(quoted), sides.get(derived)
        if top and bottom and bottom.lower > 0:
            lower = rounding(ROUND_FLOOR, 20).divide(top.lower, bottom.upper)
            quotients.append(Ends(lower, rounding(ROUND_CEILING, 20).divide(top.upper, bottom.lower)))
    return quotients


def factors(survey: Survey) -> list[Block]:
    rows, sentences = [], []
    for quoted in survey.inequalities:
        derived, name, key = _RIVALS.get(quoted.id, ""), clipped(quoted.id), survey.keys[quoted.id]
        if quoted.kind == "quoted" and (quotients := _quotients(survey, quoted.id, derived)):
            least, greatest = min(q.lower for q in quotients), max(q.upper for q in quotients)
            ends = down(least, f"{key}/least-factor"), up(greatest, f"{key}/greatest-factor")
            rows.append(Row([f"{name} / {derived}", count(len(quotients), f"{key}/factors"), *ends]))
            smaller = sum(quotient.lower > 1 for quotient in quotients)
            sentences.append(
                f"In {smaller:,} of the {len(quotients):,} experiments that compare them, {derived} is smaller than "
                f"the published bound {name} ({clipped(quoted.source, 600).rstrip('.')})."
            )
    caption = (
        "The quoted right side divided by the derived one, over the experiments in which the derived one is positive."
    )
    table = Table("factors", caption, ["Quotient", "experiments", "least ≥", "greatest ≤"], rows)
    return [Paragraph(" ".join(sentences)), table]


def gaussians(quoted: Published) -> Table:
    rows = [
        Row([exact(row.ratio), *outward(row.delta, f"widths-{key}/delta"), *outward(row.term, f"widths-{key}/term")])
        for row, key in zip(quoted.table, slugs(row.ratio for row in quoted.table), strict=True)
    ]
    caption = (
        "The distance δ between two Gaussian kernels, and the term δ/2 + √δ of the published bound, computed here "
        f"for the ratios of widths that its authors tabulate: {clipped(quoted.citation, 600).rstrip('.')}."
    )
    return Table("published", caption, ["Ratio of widths", Notated("δ ≥"), Notated("δ ≤"), "term ≥", "term ≤"], rows)
