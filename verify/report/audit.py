"""An audit's pages, from audit.json alone."""

from collections.abc import Callable
from decimal import ROUND_CEILING, Decimal
from fractions import Fraction
from typing import Any

from verify.auditing import wording
from verify.auditing.wording import Record
from verify.report import drawing
from verify.report.blocks import Block, Bullets, Document, Figure, Line, Number, Paragraph, Row, Styled, Table, prose
from verify.report.names import clipped, slugs
from verify.report.numbers import count, rounding, up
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
    sections: dict[str, Any] = {
        "Outcome": [*_outcome(audit, "audit"), _ranges(audit, "audit")],
        "As more rows change": [_followed(audit), _growth(audit)],
        "The predictions that are not stable": [_points(audit), _frequent_rows(audit)],
        "What the words mean": [Bullets(_TERMS)],
    }
    subtitle = f"Certified by total-stability {clipped(audit['version'], 40)}"
    return Document("An audit of a model's predictions", subtitle, sections)


def beside_the_theorems(results: Results) -> list[Block]:
    blocks: list[Block] = []
    audited = [experiment for experiment in results.experiments if experiment.name in results.audits]
    for experiment, slug in zip(audited, slugs(experiment.name for experiment in audited), strict=True):
        audit, key = parse_audit(results.audits[experiment.name]), f"audit-{slug}"
        name = Styled(f"{clipped(experiment.name)}. ", "strong")
        blocks += [Paragraph([name, "The audit is of the first problem, at its own rows."]), *_outcome(audit, key)]
        blocks += [Paragraph(_against_the_bound(audit, experiment, key)), _ranges(audit, key)]
    return blocks


def _outcome(audit: Record, key: str) -> list[Block]:
    found = [
        (count(n, f"{key}/{word}"), " ", Styled(word, _STYLES[word]), ", ") for word, n in audit["summary"].items()
    ]
    model, spent = clipped(wording.model(audit), 600), count(audit["refits"]["spent"])
    return [
        Paragraph(Styled(clipped(wording.sentence(audit), 1000), "strong")),
        Paragraph(prose("{} The audit found {}with the work of {} refits.", model, found, spent)),
        Bullets([clipped(remark, 600) for remark in wording.remarks(audit)]),
    ]


def _against_the_bound(audit: Record, experiment: Experiment, key: str) -> Line:
    if experiment.best is None:
        return ""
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
    by_the_bound = prose(
        "For the change that this experiment makes, {} bounds the movement by {}, which would settle {} of these "
        "predictions.",
        clipped(experiment.best.inequality),
        up(bound, f"{key}/bound"),
        count(proved, f"{key}/by-the-bound"),
    )
    by_the_audit = " By the audit, none moves by more than {} in the whole neighbourhood."
    return [by_the_bound, prose(by_the_audit, up(moved, f"{key}/moved")) if moved.is_finite() else ""]


def _scale(audit: Record, i: int) -> tuple[str, Callable[[Any], float], list[float]]:
    """What the figures show of a point: its name, how it follows from a prediction, and its limits."""
    point, tolerance, relative = audit["points"][i], audit["tolerance"], audit["target"]["relative"]
    if tolerance is None:
        noun = "coefficient" if audit["problem"]["coefficients"] else "prediction"
        limit = float(wording.number(audit["target"]["threshold"]))
        return "lead of the class" if "class" in point else noun, float, [limit]
    value = float(wording.middle(point["value"]))
    own = float(wording.number(tolerance if isinstance(tolerance, str) else tolerance[i % len(tolerance)]))
    if isinstance(tolerance, str) and not relative:
        return "change", lambda end: float(end) - value, [-own, own]
    unit = own * (abs(value) if relative else 1) or 1
    return "change over its tolerance", lambda end: (float(end) - value) / unit, [-1, 1]


def _ranges(audit: Record, key: str) -> Figure:
    points, marks = audit["points"], list[Any]()
    order = sorted(range(len(points)), key=lambda i: wording.middle(points[i]["value"]))
    names = [clipped(str(points[i].get("name", f"point {i}")), 10) for i in order]
    for i in order:
        what, shown, limits = _scale(audit, i)
        marks.append((points[i]["status"], *map(shown, [wording.middle(points[i]["value"]), *points[i]["range"]])))
    caption = (
        f"Each {what}, with the range that holds it whichever allowed change is made, in the order of the fitted "
        "values. An arrow marks a range that leaves the figure."
    )
    header = "point", "status", "value_lower", "value_upper", "range_lower", "range_upper"
    rows = [(i, point["status"], *map(Decimal, point["value"] + point["range"])) for i, point in enumerate(points)]
    return Figure(f"{key}-ranges", caption, drawing.ranges(what, marks, limits, names), [header, *rows])


def _followed(audit: Record) -> Figure | None:
    growth, panels = audit["growth"], []
    rows: list[Any] = [("point", "rows", "range_lower", "range_upper", "reached_lower", "reached_upper")]
    for place, i in enumerate(own["point"] for own in (growth[0]["points"][:3] if growth else ())):
        (what, shown, limits), value = _scale(audit, i), [wording.middle(audit["points"][i]["value"])] * 2
        stages: list[Any] = [(0, *value, *value)] * (growth[0]["rows"] > 0)
        for stage in growth:
            own = stage["points"][place]
            stages.append((stage["rows"], *own["range"], *(own.get("reached") or value)))
        rows += [(i, size, *map(float, ends)) for size, *ends in stages]
        title = ("" if audit["problem"]["coefficients"] else "point ") + clipped(wording.name_of(audit, i), 24)
        panels.append((title, [[size, *map(shown, ends)] for size, *ends in stages], limits))
    if not panels or len(stages) < 2:
        return None
    units = "groups" if "groups" in audit["neighbourhood"] else "rows"
    caption = (
        f"How far the {what} can go as more {units} change: the proved range, and within it what actual "
        "refits reached. The true extremes lie between the two. The black line is the limit."
    )
    return Figure("audit-reach", caption, drawing.reach(what, f"{units} changed", panels), rows)


def _growth(audit: Record) -> Figure | None:
    growth, total, allowed = audit["growth"], len(audit["points"]), audit["neighbourhood"]
    if len(growth) < 2:
        return None
    caption = "The share of the predictions that is stable, as the most rows that may change, K, grows."
    caption += " K limits the dropped rows and the flipped ones each." * bool(allowed["drop"] and allowed["flip"])
    shares = {status: [100 * stage[status] / total for stage in growth] for status in _STYLES}
    header = "rows", *_STYLES
    rows = [header, *([stage[key] for key in header] for stage in growth)]
    return Figure("audit-growth", caption, drawing.shares([stage["rows"] for stage in growth], shares), rows)


def _points(audit: Record) -> Table:
    points, header, rows = wording.not_stable(audit), [], []
    # Only the first column wraps, so all text of any length goes there.
    worded = "point", "coefficient", "class", "witness", "gives"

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
    return Table("audit-points", caption, ["what is known", *header], rows)


def _frequent_rows(audit: Record) -> Table:
    frequent = wording.frequent_rows(audit)[:_MOST_ROWS]
    rows = [Row([f"row {clipped(str(row), 60)}", count(times)]) for row, times in frequent]
    return Table("audit-rows", "The rows of the training data that most witnesses hold.", ["row", "witnesses"], rows)
