"""An audit's pages, from audit.json alone."""

from collections.abc import Sequence
from decimal import ROUND_CEILING, Decimal
from fractions import Fraction
from typing import Any

from verify.auditing import wording
from verify.auditing.wording import Record
from verify.report import drawing
from verify.report.blocks import (
    Block,
    Bullets,
    Document,
    Figure,
    Line,
    Number,
    Paragraph,
    Row,
    Section,
    Span,
    Styled,
    Table,
)
from verify.report.names import clipped, slugs
from verify.report.numbers import count, rounding, up
from verify.report.plots import as_csv
from verify.schema import Experiment, Results
from verify.schema_audit import parse_audit

_MOST_POINTS = 40
_MOST_ROWS = 10
_STYLES = {"stable": "tight", "fragile": "violated", "undecided": "undecided"}
_TERMS = (
    "Stable: the prediction holds whichever of the allowed changes is made. That is proved, not sampled.",
    "Fragile: one allowed change, the witness, is certified to break it. Undecided: neither could be shown.",
    "The range holds the prediction after every allowed change. What was reached lies between two actual refits.",
    "The predictions are those of exact minimizers. The bounds are computed in float64 with proved rounding errors,"
    " and the command verify check decides them again from audit.json.",
    "Points and rows that have no name count from 0.",
)


def compose(audit: Record) -> Document:
    sections = [
        Section("Outcome", [*_outcome(audit, "audit"), *_ranges(audit, "audit")]),
        Section("As more rows change", [*_followed(audit), *_growth(audit)]),
        Section("The predictions that are not stable", [*_points(audit), *_frequent_rows(audit)]),
        Section("What the words mean", [Bullets(_TERMS)]),
    ]
    subtitle = f"Certified by total-stability {clipped(audit['version'], 40)}"
    return Document("An audit of a model's predictions", subtitle, [each for each in sections if each.blocks])


def beside_the_theorems(results: Results) -> Section:
    blocks: list[Block] = []
    audited = [experiment for experiment in results.experiments if experiment.name in results.audits]
    for experiment, slug in zip(audited, slugs(experiment.name for experiment in audited), strict=True):
        audit, key = parse_audit(results.audits[experiment.name]), f"audit-{slug}"
        opening: Line = [
            Styled(f"{clipped(experiment.name)}. ", "strong"),
            "The audit is of the first problem, at its own rows.",
        ]
        blocks += [Paragraph(opening), *_outcome(audit, key), *_against_the_bound(audit, experiment, key)]
        blocks += _ranges(audit, key)
    return Section("An audit, beside the theorems", blocks)


def _outcome(audit: Record, key: str) -> list[Block]:
    model: Line = [
        f"{clipped(wording.model(audit), 600)} The audit found ",
        *(
            span
            for status, number in audit["summary"].items()
            for span in (count(number, f"{key}/{status}"), " ", Styled(status, _STYLES[status]), ", ")
        ),
        "with the work of ",
        count(audit["refits"]["spent"]),
        " refits.",
    ]
    remarks = [clipped(remark, 600) for remark in wording.remarks(audit)]
    sentence = Styled(clipped(wording.sentence(audit), 1000), "strong")
    return [Paragraph(sentence), Paragraph(model), *[Bullets(remarks)] * bool(remarks)]


def _against_the_bound(audit: Record, experiment: Experiment, key: str) -> list[Block]:
    if experiment.best is None:
        return []
    bound, tolerance, upward = experiment.best.rhs.upper, audit["tolerance"], rounding(ROUND_CEILING, 20)
    ends = [(*map(Decimal, point["value"]), *map(Decimal, point["range"])) for point in audit["points"]]
    moved = max(max(upward.subtract(high, least), upward.subtract(most, low)) for low, high, least, most in ends)
    values = [(Fraction(low), Fraction(high)) for low, high, _, _ in ends if low.is_finite() and high.is_finite()]
    if tolerance is None:
        cut = Fraction(audit["target"]["threshold"])
        proved = sum(max(low - cut, cut - high) > bound for low, high in values)
    else:
        least = min(map(Fraction, [tolerance] if isinstance(tolerance, str) else tolerance))
        proved = sum(least * (max(low, -high) if audit["target"]["relative"] else 1) > bound for low, high in values)
    line: list[Span] = [
        f"For the change that this experiment makes, {clipped(experiment.best.inequality)} bounds the movement by ",
        up(bound, f"{key}/bound"),
        ", which would settle ",
        count(proved, f"{key}/by-the-bound"),
        " of these predictions.",
    ]
    if moved.is_finite():
        line += [" By the audit, none moves by more than ", up(moved, f"{key}/moved"), " in the whole neighbourhood."]
    return [Paragraph(line)]


def _frame(audit: Record, i: int) -> tuple[float, float, list[float]]:
    """What is taken from a point's numbers, what they are then divided by, and the limits in those terms."""
    tolerance, value = audit["tolerance"], float(wording.middle(audit["points"][i]["value"]))
    if tolerance is None:
        return 0, 1, [float(wording.number(audit["target"]["threshold"]))]
    own = float(wording.number(tolerance if isinstance(tolerance, str) else tolerance[i % len(tolerance)]))
    if isinstance(tolerance, str) and not audit["target"]["relative"]:
        return value, 1, [-own, own]
    return value, own * (abs(value) if audit["target"]["relative"] else 1) or 1, [-1, 1]


def _quantity(audit: Record) -> str:
    if audit["tolerance"] is not None:
        return (
            "change"
            if isinstance(audit["tolerance"], str) and not audit["target"]["relative"]
            else "change over its tolerance"
        )
    return (
        "lead of the class"
        if "class" in audit["points"][0]
        else "coefficient"
        if audit["problem"]["coefficients"]
        else "prediction"
    )


def _ranges(audit: Record, key: str) -> list[Block]:
    points, what, marks = audit["points"], _quantity(audit), list[Any]()
    order = sorted(range(len(points)), key=lambda i: wording.middle(points[i]["value"]))
    names = [clipped(str(points[i].get("name", f"point {i}")), 10) for i in order]
    for i in order:
        origin, unit, limits = _frame(audit, i)
        ends = wording.middle(points[i]["value"]), *points[i]["range"]
        marks.append((points[i]["status"], *((float(end) - origin) / unit for end in ends)))
    caption = (
        f"Each {what}, with the range that holds it whichever allowed change is made, in the order of the fitted "
        "values. An arrow marks a range that leaves the figure."
    )
    rows: list[Sequence[str | Decimal | float]] = [
        ("point", "status", "value_lower", "value_upper", "range_lower", "range_upper"),
        *((i, p["status"], *map(Decimal, p["value"] + p["range"])) for i, p in enumerate(points)),
    ]
    return [Figure(f"{key}-ranges", caption, *drawing.ranges(what, marks, limits, names), as_csv(rows))]


def _followed(audit: Record) -> list[Block]:
    growth, panels = audit["growth"], []
    rows: list[Sequence[str | float]] = [
        ("point", "rows", "range_lower", "range_upper", "reached_lower", "reached_upper")
    ]
    for place, i in enumerate(own["point"] for own in (growth[0]["points"][:3] if growth else ())):
        (origin, unit, limits), value = _frame(audit, i), [wording.middle(audit["points"][i]["value"])] * 2
        stages: list[Any] = [(0, *value, *value)] * (growth[0]["rows"] > 0)
        stages += [
            (each["rows"], *(own := each["points"][place])["range"], *(own.get("reached") or value)) for each in growth
        ]
        rows += [(i, size, *map(float, ends)) for size, *ends in stages]
        ends = [[size, *((float(end) - origin) / unit for end in own)] for size, *own in stages]
        panels.append(
            (
                f"{'' if audit['problem']['coefficients'] else 'point '}{clipped(wording.name_of(audit, i), 24)}",
                ends,
                limits,
            )
        )
    if not panels or len(panels[0][1]) < 2:
        return []
    caption = (
        f"How far the {_quantity(audit)} can go as more {_changed(audit)}: the proved range, and within it what actual "
        "refits reached. The true extremes lie between the two. The black line is the limit."
    )
    return [Figure("audit-reach", caption, *drawing.reach(_quantity(audit), _changed(audit), panels), as_csv(rows))]


def _changed(audit: Record) -> str:
    return "groups change" if "groups" in audit["neighbourhood"] else "rows change"


def _growth(audit: Record) -> list[Block]:
    growth, total = audit["growth"], len(audit["points"])
    if len(growth) < 2:
        return []
    allowed = audit["neighbourhood"]
    caption = "The share of the predictions that is stable, as the most rows that may change, K, grows."
    caption += " K limits the dropped rows and the flipped ones each." * bool(allowed["drop"] and allowed["flip"])
    shares = {status: [100 * size[status] / total for size in growth] for status in _STYLES}
    rows: list[Sequence[str | float]] = [
        ("rows", *_STYLES),
        *([size[k] for k in ("rows", *_STYLES)] for size in growth),
    ]
    return [Figure("audit-growth", caption, *drawing.shares([size["rows"] for size in growth], shares), as_csv(rows))]


def _points(audit: Record) -> list[Block]:
    points = wording.not_stable(audit)
    if not points:
        return []
    # Only the first column wraps, so all text of any length goes there.
    worded, rows = ("point", "coefficient", "class", "witness", "gives"), []

    def line(column: str, text: str) -> Line:
        if column == "status":
            return Styled(text, _STYLES[text])
        if column == "range" and "inf" not in text:
            low, high = text[1:-1].split(", ")
            return ["[", Number(low), ", ", Number(high), "]"]
        return Number(text) if text[-1:].isdigit() else text

    for row in wording.table(audit, points[:_MOST_POINTS]):
        name, *rest = (f"{key} " * (key != "witness") + clipped(row[key], 200) for key in worded if row.get(key))
        header = [key for key in row if key not in worded]
        rows.append(Row([f"{name}{': ' * bool(rest)}{'; '.join(rest)}", *(line(key, row[key]) for key in header)]))
    caption = "The most fragile first. Survives, where shown, is the most rows whose removal is proved harmless."
    caption += f" These are {_MOST_POINTS} of {len(points):,}; audit.json has them all." * bool(points[_MOST_POINTS:])
    return [Table("audit-points", caption, ["what is known", *header], rows)]


def _frequent_rows(audit: Record) -> list[Block]:
    rows = [
        Row([f"row {clipped(str(row), 60)}", count(times)]) for row, times in wording.frequent_rows(audit)[:_MOST_ROWS]
    ]
    caption = "The rows of the training data that most witnesses hold."
    return [Table("audit-rows", caption, ["row", "witnesses"], rows)] * bool(rows)
