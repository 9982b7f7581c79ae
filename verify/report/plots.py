"""Which figures the report has, their captions, and their numbers as CSV."""

import csv
import io
import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from decimal import ROUND_CEILING, Decimal
from functools import partial

from verify.report import drawing
from verify.report.blocks import Block, Figure, Paragraph, Span, prose
from verify.report.names import clipped, slugs
from verify.report.numbers import enclose, exact, log10, rounding, up
from verify.report.survey import Survey, trouble
from verify.schema import Experiment
from verify.work.processes import spread

# Each figure costs a fraction of a second.
MOST_SWEEPS = 8
MOST_CURVES = 2
_MOST_STRIPS = 30
_LARGEST = 1e100

_Cell = str | Decimal | float | None


def as_csv(rows: Iterable[Sequence[_Cell]]) -> bytes:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front."""

    def inert(cell: _Cell) -> _Cell:
        return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) else cell

    stream = io.StringIO()
    csv.writer(stream, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n").writerows(map(inert, row) for row in rows)
    return stream.getvalue().encode(errors="backslashreplace")


def ratios(survey: Survey) -> list[Block]:
    rows: list[Sequence[_Cell]] = [("experiment", "inequality", "verdict", "ratio_lower", "ratio_upper")]
    strips: dict[str, list[tuple[float, bool]]] = {inequality.id: [] for inequality in survey.inequalities}
    chosen = set(map(id, survey.chosen))
    for experiment in survey.results.experiments:
        for check in experiment.checks:
            if check.ratio is not None:
                rows.append((experiment.name, check.inequality, check.verdict, *check.ratio))
                if check.ratio.lower > 0 and check.inequality in strips and id(experiment) in chosen:
                    strips[check.inequality].append((log10(check.ratio.lower), check.verdict == "violated"))
    filled = [(name, points) for name, points in strips.items() if points]
    if not filled:
        return []
    caption = (
        "The ratio of left to right side in every experiment, at the lower end of its enclosure. A bound is reached on "
        "the line at 1, and a cross is a violation. A triangle lies beyond the axis; ratios of zero are left out."
    )
    if len(chosen) < len(survey.results.experiments):
        caption = caption.replace("every experiment", f"the {len(chosen):,} chosen experiments")
    if filled[_MOST_STRIPS:]:
        caption += f" Only the first {_MOST_STRIPS} inequalities are drawn; the CSV file has them all."
    return [Figure("ratios", caption, *drawing.strips(filled[:_MOST_STRIPS]), as_csv(rows))]


@dataclass(frozen=True)
class _Axis:
    column: str
    label: str
    latex: str
    value: Callable[[Experiment], Decimal | None]


def _symbol(name: str) -> Callable[[Experiment], Decimal | None]:
    return lambda experiment: experiment.symbols[name].upper if name in experiment.symbols else None


def _lambda_gap(experiment: Experiment) -> Decimal:
    first, second = (enclose(problem.lam, 200).upper for problem in experiment.problems)
    return rounding(ROUND_CEILING, 12).subtract(max(first, second), min(first, second))


_DISTANCES = (
    _Axis("tv", "tv", r"\mathrm{tv}", _symbol("tv")),
    _Axis("lambda_gap", "|λ₁ − λ₂|", r"|\lambda_1-\lambda_2|", _lambda_gap),
    _Axis("delta", "δ", r"\delta", _symbol("delta")),
    _Axis("move_x", "mean move of a row", "d_1", _symbol("move_x")),
)
_LAMBDA = _Axis("lam_max", "λ₊", r"\lambda_{+}", _symbol("lam_max"))


def _spread(axis: _Axis, members: Sequence[Experiment]) -> float:
    """In powers of ten."""
    logs = [log10(value) for value in map(axis.value, members) if value is not None and value > 0]
    return round(max(logs) - min(logs), 6) if logs else 0


def _axis_of(members: Sequence[Experiment]) -> _Axis | None:
    """The distance that varies most. Where none does, the sweep may still be one of λ."""
    widest = max(_DISTANCES, key=lambda axis: _spread(axis, members))
    return next((axis for axis in (widest, _LAMBDA) if _spread(axis, members)), None)


def sweeps(survey: Survey, jobs: int = 1) -> list[Block]:
    series: dict[str, list[Experiment]] = {}
    for experiment in survey.chosen:
        if experiment.series is not None:
            series.setdefault(experiment.series.name, []).extend([experiment] if "sup" in experiment.quantities else [])
    drawable = [(name, axis) for name, members in series.items() if (axis := _axis_of(members))]
    shown = sorted(drawable, key=lambda pair: min(map(trouble, series[pair[0]])))[:MOST_SWEEPS]
    keys = slugs(name for name, _ in shown)
    named = zip(shown, keys, strict=True)
    blocks: list[Block] = spread(
        jobs, [partial(_sweep, survey, name, key, axis, series[name]) for (name, axis), key in named]
    )
    if len(shown) < len(series):
        note = (
            f"{len(shown):,} of the {len(series):,} sweeps are drawn. The report draws at most {MOST_SWEEPS}, failures "
            "first, and only those along which tv, δ, λ or the rows' move takes two positive values."
        )
        blocks.insert(0, Paragraph(note))
    return blocks


def _sweep(survey: Survey, name: str, key: str, axis: _Axis, members: Sequence[Experiment]) -> Figure:
    points = sorted(((x, e) for e in members if (x := axis.value(e)) is not None), key=lambda point: point[0])
    sides = [{check.inequality: check.rhs.upper for check in e.checks if check.rhs} for _, e in points]
    names = [i.id for i in survey.inequalities if i.quantity == "sup" and any(i.id in side for side in sides)]
    # With the most widely applicable first, a bound keeps its style of line from figure to figure.
    names.sort(key=lambda name: (not survey.counts[name]["violated"], survey.counts[name]["not-applicable"]))
    # Where no row moved, a transport theorem would hide the line of another.
    lines = {tuple(up(side[name]) for side in sides if name in side): name for name in reversed(names)}
    names = [name for name in names if name in lines.values() or not name.startswith("transport-")]
    rows: list[Sequence[_Cell]] = [("experiment", axis.column, "sup_lower", "sup_upper", *names)]
    rows += [
        (e.name, x, *e.quantities["sup"], *map(side.get, names)) for (x, e), side in zip(points, sides, strict=True)
    ]
    xs, lower, upper, *bounds = (
        [log10(cell) if isinstance(cell, Decimal) and cell > 0 else math.nan for cell in column]
        for column in list(zip(*rows[1:], strict=True))[1:]
    )
    guides = axis is not _LAMBDA
    caption: list[Span] = [
        f"{clipped(name)}: ",
        *prose(rf"the movement $\|f_1-f_2\|_\infty$ and its bounds against ${axis.latex}$, on logarithmic axes. "),
        "The true movement lies in the grey band, between its certified ends.",
        " The thin guides have slopes 1 and 1/2." * guides,
        " Zeros cannot be drawn." * any(map(math.isnan, xs + lower)),
        f" Only the first {drawing.MOST_BOUNDS} bounds are drawn." * (len(names) > drawing.MOST_BOUNDS),
    ]
    pictures = drawing.sweep(axis.label, xs, lower, upper, list(zip(names, bounds, strict=True)), guides)
    return Figure(f"sweep-{key}", caption, *pictures, as_csv(rows))


def _visibility(experiment: Experiment) -> float | None:
    """How much of the figure the movement fills, with a bonus for more data. None where there is nothing to draw."""
    curve, best = experiment.curve, experiment.best
    if curve is None or best is None:
        return None
    if not all(abs(value) < _LARGEST for value in (*curve.x, *curve.first, *curve.second, float(best.rhs.upper))):
        return None
    height = max(curve.first) - min(curve.first) + 2 * float(best.rhs.upper)
    moved = max(abs(a - b) for a, b in zip(curve.first, curve.second, strict=True))
    return math.log(2 + experiment.problems[0].rows) ** 2 * moved / height if height > 0 else 0


def curves(survey: Survey) -> list[Block]:
    scored = [(score, e) for e in survey.chosen if (score := _visibility(e)) is not None]
    best_of_series: dict[str, Experiment] = {}
    for _, experiment in sorted(scored, key=lambda pair: -pair[0]):
        best_of_series.setdefault((experiment.series or experiment).name, experiment)
    shown = list(best_of_series.values())[:MOST_CURVES]
    blocks: list[Block] = list(map(_curve, shown, slugs(experiment.name for experiment in shown)))
    if len(shown) < len(scored):
        note = (
            f"Of the {len(scored):,} experiments with one feature, the report draws {len(shown)}: where the movement "
            "shows best, and at most one of a sweep."
        )
        blocks.insert(0, Paragraph(note))
    return blocks


def _curve(experiment: Experiment, key: str) -> Figure:
    curve, best = experiment.curve, experiment.best
    assert curve is not None
    assert best is not None
    bound, origin = float(best.rhs.upper), float(enclose(curve.origin).lower)
    # Far from zero, adding the origin would merge neighbouring points.
    near = abs(origin) <= 1000 * (max(curve.x) - min(curve.x))
    xs = [float(f"{x + origin:.10g}") for x in curve.x] if near else curve.x
    rows: list[Sequence[_Cell]] = [("x" if near else f"x minus {curve.origin}", "f1", "f2", "band_lower", "band_upper")]
    rows += [(x, a, b, a - bound, a + bound) for x, a, b in zip(xs, curve.first, curve.second, strict=True)]
    caption: list[Span] = [
        f"{clipped(experiment.name)}: ",
        *prose(r"the two minimizers, and the band $f_1\pm{}$"),
        up(best.rhs.upper, f"curve-{key}/band"),
        f" within which {clipped(best.inequality)} keeps ",
        *prose("$f_2$. The curves are drawn in floating point."),
        *([] if near else [*prose(" The axis starts from $x_0={}$"), *exact(curve.origin), "."]),
    ]
    pictures = drawing.band("x" if near else "x − x₀", xs, curve.first, curve.second, bound)
    return Figure(f"curve-{key}", caption, *pictures, as_csv(rows))
